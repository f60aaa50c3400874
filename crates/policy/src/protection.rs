//! The files that govern agents, which agents must not quietly change.

use crate::path::beneath;

/// The name that stands for whatever a directory holds, when the directory is judged whole.
pub const ANY_FILE: &str = "(any file)";

/// The contract's names, wherever they stand.
pub const CONTRACT_FILES: [&str; 2] = [".deepcode/file-contract.yaml", ".deepcode/file-contract.yml"];

/// The other policy files and the agents' hook registrations, wherever they stand. One that ends in a slash covers
/// everything in it.
pub const GOVERNING_FILES: &[&str] = &[
    ".bcode/bcode.toml",
    ".deepcode/settings.json",
    ".deepcode/settings.local.json",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".copilot/config.json",
    ".copilot/settings.json",
    ".copilot/hooks/",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
    ".github/hooks/",
    ".opencode/plugin/",
    ".opencode/plugins/",
    ".config/opencode/config.json",
    ".config/opencode/plugin/",
    ".config/opencode/plugins/",
    "opencode.json",
    "opencode.jsonc",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Protected {
    /// Writing it is a firm ask.
    Governing,
    /// Writing it is denied.
    Contract,
}

/// The governing files that their names do not give away: Assent's own, and the targets of linked config.
#[derive(Clone, Debug, Default)]
pub struct Protection {
    /// Absolute. A directory covers everything in it.
    pub paths: Vec<(String, Protected)>,
}

impl Protection {
    /// Names are compared without case on every file system, since no honest path differs from one only by that.
    pub fn of(&self, path: &str) -> Option<Protected> {
        let listed = self.paths.iter().filter(|(own, _)| beneath(own, path, true).is_some()).map(|(_, kind)| *kind);
        listed.chain(by_name(path)).max()
    }

    /// What removing or moving `directory` would take along.
    pub(crate) fn within(&self, directory: &str) -> Option<Protected> {
        self.paths.iter().filter(|(own, _)| beneath(directory, own, false).is_some()).map(|(_, kind)| *kind).max()
    }
}

fn by_name(path: &str) -> Option<Protected> {
    // Every name starts with one of these characters, and few segments do.
    let starts = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
    let tails = starts.filter(|tail| tail.starts_with(['.', 'o', 'O'])).map(str::to_ascii_lowercase);
    let kinds = tails.filter_map(|tail| {
        let is_whole = |file: &str| {
            tail.strip_suffix(ANY_FILE).is_some_and(|directory| holder(file) == directory.strip_suffix('/'))
        };
        let is_governing = |file: &&str| match file.strip_suffix('/') {
            Some(directory) => beneath(directory, &tail, false).is_some(),
            // The directory counts, or a link or a copy in its place would plant the file.
            None => tail == *file || holder(file) == Some(&tail) || is_whole(file),
        };
        if CONTRACT_FILES.iter().any(|file| tail == *file || is_whole(file)) {
            return Some(Protected::Contract);
        }
        GOVERNING_FILES.iter().any(is_governing).then_some(Protected::Governing)
    });
    kinds.max()
}

fn holder(file: &str) -> Option<&str> {
    file.rsplit_once('/').map(|(directory, _)| directory)
}
