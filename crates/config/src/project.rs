//! Finds the project that a directory belongs to.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use assent_policy::{Root, normalise, real_path};

use crate::disk::path_text;
use crate::placeholder::is_placeholder;
use crate::{Disk, Source, to_path};

pub(crate) const MARKERS: [&str; 2] = [".bcode", ".deepcode"];

pub(crate) fn holds_policy(directory: &Path) -> bool {
    let is_marker = |path: &Path| path.symlink_metadata().is_ok_and(|facts| !facts.is_file()) && !is_placeholder(path);
    MARKERS.iter().any(|marker| is_marker(&directory.join(marker)))
}

pub(crate) fn is_checkout(directory: &Path) -> bool {
    directory.join(".git").exists()
}

/// The nearest ancestor of an absolute `cwd` that holds policy, else its git root, else `cwd`.
pub fn find(cwd: &str, home: &Path) -> String {
    let given = normalise(cwd);
    let nearest = |from: &str, marks: &dyn Fn(&Path) -> bool| {
        to_path(from).ancestors().find(|directory| marks(directory)).map(|root| path_text(root).into_owned())
    };
    // A directory that is entered through a link belongs to the project that really holds it.
    let real = real_path(&Disk, cwd).filter(|real| *real != given);
    let under_either = |marks: &dyn Fn(&Path) -> bool| {
        let by_real = real.as_ref().and_then(|real| nearest(real, marks));
        by_real.or_else(|| nearest(&given, marks))
    };
    under_either(&|directory| holds_policy(directory) && !is_same(directory, home))
        .or_else(|| under_either(&is_checkout))
        .unwrap_or(given)
}

/// A directory under each of its names.
pub fn root(directory: &str) -> Root {
    let given = normalise(directory);
    let real = real_path(&Disk, &given).unwrap_or_else(|| given.clone());
    Root { ignores_case: ignores_case(&to_path(&real)), given: given.into(), real: real.into() }
}

/// The name under which a project is trusted and its rules are remembered: its real path, in the main checkout if it
/// is in a git worktree.
pub fn identity(real: &str) -> String {
    let path = to_path(real);
    let checkout = path.ancestors().find(|directory| is_checkout(directory));
    let in_main = checkout.and_then(|checkout| Some(main_checkout(checkout)?.join(path.strip_prefix(checkout).ok()?)));
    in_main.map_or_else(|| real.into(), |path| normalise(&path_text(&path)))
}

fn main_checkout(worktree: &Path) -> Option<PathBuf> {
    let pointer = |file: &Path, prefix: &str| {
        let text = Source::read(file).ok()??.text;
        file.parent()?.join(text.strip_prefix(prefix)?.trim_end_matches(['\r', '\n'])).canonicalize().ok()
    };
    let record = pointer(&worktree.join(".git"), "gitdir: ")?;
    let repository = record.parent().filter(|all| all.ends_with("worktrees"))?.parent()?;
    // Anyone can ship a `.git` file that names a trusted repository; only git makes that repository point back.
    (pointer(&record.join("gitdir"), "")?.parent()? == worktree).then_some(())?;
    // A bare repository stands for its worktrees itself.
    Some(repository.parent().filter(|_| repository.ends_with(".git")).unwrap_or(repository).into())
}

pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    let inode = |path| fs::metadata(path).map(|facts| (facts.dev(), facts.ino())).ok();
    inode(a).is_some_and(|a| Some(a) == inode(b))
}

/// Looks a name up in the other case: one inside the directory if possible, since ext4 folds case per directory.
fn ignores_case(directory: &Path) -> bool {
    let inside =
        [".git", MARKERS[0], MARKERS[1]].into_iter().map(|name| directory.join(name)).find(|path| path.exists());
    let mut probes = inside.as_deref().unwrap_or(directory).ancestors();
    let flipped = probes.find_map(|probe| {
        let name = probe.file_name()?.to_str()?;
        let other = [name.to_ascii_uppercase(), name.to_ascii_lowercase()].into_iter().find(|other| other != name)?;
        Some((probe, probe.with_file_name(other)))
    });
    flipped.is_some_and(|(probe, other)| is_same(probe, &other))
}
