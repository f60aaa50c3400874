//! Turns a word into the files that it may name.

use super::Walker;
use super::state::listed;
use crate::words::{Word, escape, has_hole, is_hole};
use crate::{Access, Effect, FileUse, Standing, Step, Target, limits};

enum Device {
    /// Holds nothing that a rule could guard.
    Empty,
    Output,
    /// Any other open descriptor.
    Descriptor,
}

fn device(path: &str) -> Option<Device> {
    Some(match path.strip_prefix("/dev/")? {
        "null" | "zero" | "tty" | "random" | "urandom" | "fd/6\x01" => Device::Empty,
        "stdout" | "stderr" | "fd/1" | "fd/2" => Device::Output,
        "stdin" => Device::Descriptor,
        other => other.strip_prefix("fd/")?.parse::<u32>().map(|_| Device::Descriptor).ok()?,
    })
}

/// Whether the path leads through a link that differs from process to process, and so cannot be resolved ahead.
fn depends_on_process(path: &str) -> bool {
    (path.contains("proc/") || path.contains("dev/")) && {
        let path = normalise(path);
        let mut parts = path.split('/').skip(1);
        match (parts.next(), parts.next()) {
            (Some("proc"), Some(_)) => {
                parts.any(|part| matches!(part, "cwd" | "root" | "fd")) && parts.next().is_some()
            }
            (Some("dev"), Some("fd" | "stdin" | "stdout" | "stderr")) => true,
            _ => false,
        }
    }
}

/// Removes `.` and `..` from an absolute path as `cd` does, without following links.
fn normalise(path: &str) -> String {
    let mut normal = String::with_capacity(path.len());
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        match part {
            ".." => normal.truncate(normal.rfind('/').unwrap_or(0)),
            _ => normal.extend(["/", part]),
        }
    }
    if normal.is_empty() { "/".to_owned() } else { normal }
}

fn join(directory: &str, path: &str) -> String {
    match path {
        "." => directory.to_owned(),
        _ if path.starts_with('/') => path.to_owned(),
        _ => [directory.trim_end_matches('/'), "/", path].concat(),
    }
}

impl Walker<'_> {
    /// Reports a file that can only tighten the verdict.
    pub fn operand(&mut self, access: Access, word: &Word, whole: bool) {
        self.file(access, word, whole, &Standing::Covered);
    }

    pub fn file(&mut self, access: Access, word: &Word, whole: bool, standing: &Standing) {
        if self.place.remote || word.text.is_empty() || self.spend(word.text.len()).is_err() {
            return;
        }
        match (device(&word.text), access) {
            (None, _) | (Some(_), Access::Remove) => {}
            (Some(Device::Descriptor), Access::Write) => {
                return self.report(access, Target::Unknown, false, word, standing);
            }
            (Some(Device::Output), Access::Write) => return self.streams.reopened = Some(word.span.clone()),
            (Some(_), _) => return,
        }
        let is_whole_name = !has_hole(&word.text);
        if is_whole_name && (word.text.starts_with('/') || !self.state.lost) {
            return self.locate(access, word, whole, standing);
        }
        self.report(access, Target::Unknown, whole, word, standing);
        if is_whole_name {
            self.locate(access, word, whole, &Standing::Covered)
        } else {
            self.guess(access, word, whole)
        }
    }

    /// Reports what is known of a name with holes, which can still tighten.
    fn guess(&mut self, access: Access, word: &Word, whole: bool) {
        let like =
            |text: String, is_glob: bool| Word { glob: is_glob.then(|| text.clone()), ..Word::made(text, &word.span) };
        for candidate in word.value().candidates() {
            let is_glob = candidate.contains(['*', '?']);
            self.operand(access, &like(candidate, is_glob), whole);
        }
        let name = word.glob.clone().unwrap_or_else(|| escape(&word.text));
        let Some(directory) = word.text.split(is_hole).next().and_then(|known| known.rsplit_once('/')) else { return };
        if name.rsplit('/').next().is_some_and(|last| !has_hole(last)) {
            self.locate(access, &like(name.replace(is_hole, "*"), true), whole, &Standing::Covered);
        }
        // What is removed is some file in the directory, not the directory.
        let access = if access == Access::Remove { Access::Write } else { access };
        self.locate(access, &like([directory.0, "/"].concat(), word.glob.is_some()), true, &Standing::Covered);
    }

    /// Reports a name without holes, in each directory that the shell may be in.
    fn locate(&mut self, access: Access, word: &Word, whole: bool, standing: &Standing) {
        let state = self.state.directories.clone();
        let directories = listed(state.as_deref(), self.setting.cwd);
        for directory in directories.take(if word.text.starts_with('/') { 1 } else { usize::MAX }) {
            let path = join(directory, &word.text);
            if depends_on_process(&path) {
                self.unknown(word.span.clone(), "the path leads through another process's view of the files");
            }
            let target = word.glob.as_ref().map_or(Target::Path(path), |glob| Target::Glob {
                pattern: join(&escape(directory), glob),
                leading: glob
                    .starts_with(['*', '?', '['])
                    .then(|| directory.split('/').filter(|name| !name.is_empty()).count()),
            });
            self.report(access, target, whole, word, standing);
        }
    }

    fn report(&mut self, access: Access, target: Target, whole: bool, word: &Word, standing: &Standing) {
        let effect = Effect::File(FileUse { access, target, whole });
        self.steps.push(Step { span: word.span.clone(), standing: standing.clone(), effect });
    }

    /// Reports the files that copying `sources` to `target` may write.
    pub fn destination<'a>(&mut self, target: &Word, sources: impl Iterator<Item = &'a Word<'a>>, whole: bool) {
        let name = |source: &'a Word| source.literal()?.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
        let names: Vec<_> = sources.map(|source| name(source).unwrap_or_default()).collect();
        if self.spend(names.iter().map(|name| 32 + name.len()).sum()).is_err() {
            return;
        }
        let first = self.steps.len();
        self.operand(Access::Write, target, whole);
        for step in &mut self.steps[first..] {
            if let Effect::File(FileUse { target, .. }) = &mut step.effect
                && let Target::Path(path) = target
            {
                *target = Target::Into { path: std::mem::take(path), names: names.clone() };
            }
        }
    }

    /// Returns to some earlier directory, which may be from before this text.
    pub fn go_back(&mut self) {
        self.state.lost = true;
        let mut all: Vec<_> = self.state.directories(self.setting.cwd).map(str::to_owned).collect();
        all.extend(
            self.visited
                .iter()
                .filter(|left| self.state.directories(self.setting.cwd).all(|one| one != *left))
                .cloned(),
        );
        all.truncate(limits::DIRECTORIES);
        self.state.directories = Some(all.into());
    }

    /// Moves to `target`. A program that changes directory follows links first, as `cd -P` does.
    pub fn enter(&mut self, target: &Word, follows_links: bool) {
        let Some(path) = target.literal().filter(|path| path.len() <= limits::VALUE) else {
            return self.state.lost = true;
        };
        let is_relative = !path.starts_with('/');
        let mut entered = Vec::new();
        for directory in self.state.directories(self.setting.cwd) {
            let physical = join(directory, path);
            // `cd` first takes `..` as text, and follows links only if that fails.
            let logical = (!follows_links).then(|| normalise(&physical));
            let physical = (follows_links || path.contains("..")).then_some(physical);
            for one in logical.into_iter().chain(physical) {
                if !entered.contains(&one) {
                    entered.push(one);
                }
            }
        }
        for left in self.state.directories(self.setting.cwd) {
            if self.visited.len() < limits::DIRECTORIES && !self.visited.iter().any(|known| known == left) {
                self.visited.push(left.to_owned());
            }
        }
        let count = entered.len();
        entered.retain(|one| one.len() <= limits::VALUE);
        entered.truncate(limits::DIRECTORIES);
        // A blind shell may have `CDPATH` set.
        self.state.lost = entered.len() < count || self.state.blind || is_relative && self.state.lost;
        self.state.directories = Some(entered.into());
    }
}
