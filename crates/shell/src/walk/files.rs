//! Turns a word into the files that it may name.

use std::borrow::Cow;

use super::Walker;
use crate::words::{Word, escape, is_hole};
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
    pub fn file(&mut self, access: Access, word: &Word, whole: bool, standing: &Standing) {
        if self.place.remote || word.text.is_empty() || self.spend(word.text.len()).is_err() {
            return;
        }
        let steps = &mut self.steps;
        let mut report = |target, whole, standing: &Standing| {
            // What is removed is then some file in the directory, not the directory.
            let access = if access == Access::Remove && whole && crate::words::has_hole(&word.text) {
                Access::Write
            } else {
                access
            };
            let effect = Effect::File(FileUse { access, target, whole });
            steps.push(Step { span: word.span.clone(), standing: standing.clone(), effect });
        };
        match (device(&word.text), access) {
            (None, _) | (Some(_), Access::Remove) => {}
            (Some(Device::Descriptor), Access::Write) => return report(Target::Unknown, false, standing),
            (Some(Device::Output), Access::Write) => return self.streams.reopened = Some(word.span.clone()),
            (Some(_), _) => return,
        }
        let name = word.glob.as_deref().unwrap_or(&word.text);
        let hole = name.find(is_hole);
        let is_relative = !name.starts_with('/');
        let certain = hole.is_none() && !(is_relative && self.state.lost);
        if !certain {
            report(Target::Unknown, whole, standing);
        }
        // What is known of an uncertain name can still tighten: the directory before its first hole.
        let Some(name) = hole.map_or(Some(name), |hole| name[..hole].rfind('/').map(|slash| &name[..=slash])) else {
            return;
        };
        let mut elusive = false;
        for directory in self.state.directories(self.setting.cwd).take(if is_relative { usize::MAX } else { 1 }) {
            let directory = if word.glob.is_some() { Cow::Owned(escape(directory)) } else { directory.into() };
            let path = join(&directory, name);
            elusive |= depends_on_process(&path);
            let target = if word.glob.is_some() { Target::Glob(path) } else { Target::Path(path) };
            report(target, whole || hole.is_some(), if certain { standing } else { &Standing::Covered });
        }
        if elusive {
            self.unknown(word.span.clone(), "the path leads through another process's view of the files");
        }
    }

    /// Reports the files that copying `sources` to `target` may write.
    pub fn destination<'a>(&mut self, target: &Word, sources: impl Iterator<Item = &'a Word<'a>>, whole: bool) {
        let name = |source: &'a Word| source.literal()?.trim_end_matches('/').rsplit('/').next().map(str::to_owned);
        let names: Vec<_> = sources.map(|source| name(source).unwrap_or_default()).collect();
        let first = self.steps.len();
        self.file(Access::Write, target, whole, &Standing::Covered);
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
            let joined = join(directory, path);
            let joined = if follows_links { joined } else { normalise(&joined) };
            if !entered.contains(&joined) && joined.len() <= limits::VALUE {
                entered.push(joined);
            }
        }
        if self.visited.is_empty() {
            self.visited.push(self.setting.cwd.to_owned());
        }
        // A blind shell may have `CDPATH` set.
        self.state.lost = entered.is_empty() || is_relative && (self.state.lost || self.state.blind);
        self.state.directories = Some(entered.into());
    }
}
