//! Walks the workspace, and the parts of the home directory that rules name, and marks where the limits change.

use std::fs::{self, DirEntry, Metadata};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirEntryExt, FileTypeExt, MetadataExt};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use assent_config::{Disk, to_path, to_text};
use assent_policy::{ANY_FILE, Axis, Call, Denies, Policy, Region, join, parent, real_path};
use foldhash::HashMap;
use rayon::prelude::*;
use rustix::fs::Access;

use crate::governing;
use crate::mark::{Cause, EXCEPTION, Found, Layer, Limits, Mark, State, holds, may};

/// Through how many links in a row a denied name is followed.
const MAX_HOPS: u8 = 3;
/// The sandbox has its own, or they hold no files.
const KERNEL_DIRECTORIES: [&str; 3] = ["/dev", "/proc", "/sys"];

/// By inode: the device and the limits of a denied file that has other names.
type Twins = HashMap<u64, (u64, Limits)>;

pub(crate) fn survey(policy: &Policy, agent: &str) -> Result<Found> {
    let asker = Call { agent: agent.into(), ..Call::default() };
    let denies = Denies::new(policy, &asker);
    let mut regions = denies.regions();
    regions.push(Region { start: policy.workspace.real.to_string(), depth: usize::MAX });
    let mut walk = Walk { policy, denies, twins: Twins::default(), new_twins: Mutex::default() };
    let run = |pool: &rayon::ThreadPool| {
        let found = pool.install(|| walk.regions(&regions))?;
        // Only a hard link to a denied file costs a second walk.
        walk.twins = std::mem::take(walk.new_twins.get_mut().unwrap_or_else(PoisonError::into_inner));
        if walk.twins.is_empty() { Ok(found) } else { pool.install(|| walk.regions(&regions)) }
    };
    // No thread may outlive the walk, or it would take the signals that are meant for the command.
    rayon::ThreadPoolBuilder::new().build_scoped(rayon::ThreadBuilder::run, run)?
}

struct Walk<'a> {
    policy: &'a Policy,
    denies: Denies<'a>,
    twins: Twins,
    new_twins: Mutex<Twins>,
}

/// A file or folder, and how the walk came to it.
struct Visit {
    /// The name that the rules judge.
    name: String,
    /// Where it is, if a link led here.
    real: Option<String>,
    layer: Layer,
    /// The limits of its folder; `None` where a walk starts.
    above: Option<Limits>,
    depth: usize,
    hops: u8,
}

impl Visit {
    fn path(&self) -> &str {
        self.real.as_deref().unwrap_or(&self.name)
    }

    fn mark(&self, is_directory: bool, (limits, cause): (Limits, Cause)) -> Mark {
        Mark { path: self.path().into(), is_directory, limits, cause, layer: self.layer.clone(), state: State::Present }
    }
}

impl Walk<'_> {
    fn regions(&self, regions: &[Region]) -> Result<Found> {
        let deep: Vec<_> = regions.iter().filter(|region| region.depth == usize::MAX).collect();
        let mut found = Found::default();
        for (nth, Region { start, depth }) in regions.iter().enumerate() {
            let Some(real) = real_path(&Disk, start) else { continue };
            let is_walked = deep.iter().any(|other| other.start != *start && holds(&other.start, start))
                || regions[nth + 1..].iter().any(|other| other.start == *start && other.depth >= *depth);
            if real != *start {
                self.through_link(start, *depth, 0, &mut found)?;
            } else if !is_walked && let Ok(facts) = to_path(start).metadata() {
                let (name, layer) = (start.clone(), Layer::Rules);
                self.start(Visit { name, real: None, layer, above: None, depth: *depth, hops: 0 }, &facts, &mut found)?;
            }
        }
        Ok(found)
    }

    fn start(&self, visit: Visit, facts: &Metadata, found: &mut Found) -> Result<()> {
        if facts.is_dir() {
            found.append(self.directory(&visit)?);
        } else if !facts.file_type().is_char_device() {
            self.file(&visit, facts.ino(), || Some(facts.clone()), found);
        }
        Ok(())
    }

    /// Finds what a link's name denies of the file or folder behind it.
    fn through_link(&self, name: &str, depth: usize, hops: u8, found: &mut Found) -> Result<()> {
        let Ok(facts) = to_path(name).metadata() else { return Ok(()) };
        let inside = |path: &str| if facts.is_dir() { join(path, ANY_FILE) } else { path.into() };
        let (limits, _) = self.limits(&inside(name));
        if limits == Limits::NONE && !facts.is_dir() {
            return Ok(());
        }
        let Some(real) = real_path(&Disk, name) else { return Ok(()) };
        let holds_all = holds(&real, &self.policy.workspace.real) || holds(&real, &self.policy.home.real);
        let is_kernel = KERNEL_DIRECTORIES.iter().any(|kernel| holds(kernel, &real)) && !holds("/dev/shm", &real);
        if holds_all || is_kernel || hops == MAX_HOPS {
            return Ok(());
        }
        let is_walked = self.policy.workspace.relative(&real).is_some();
        let is_news = !is_walked || !self.limits(&inside(&real)).0.includes(limits);
        let depth = if limits.hidden && is_news { usize::MAX } else { depth };
        let visit = Visit {
            name: name.into(),
            real: Some(real),
            layer: Layer::Of(name.into()),
            above: None,
            depth,
            hops: hops + 1,
        };
        let mut behind = Found::default();
        self.start(visit, &facts, &mut behind)?;
        if behind.marks.iter().any(|mark| mark.limits != Limits::NONE) {
            found.hold(name);
            found.append(behind);
        }
        Ok(())
    }

    /// A folder has the limits that a new file in it would have.
    fn directory(&self, visit: &Visit) -> Result<Found> {
        let mut found = Found::default();
        let (limits, cause) = self.limits(&join(&visit.name, ANY_FILE));
        if visit.above != Some(limits) {
            found.marks.push(visit.mark(true, (limits, cause)));
        } else if limits.no_execute && !limits.hidden && is_mount_point(visit.path()) {
            found.marks.push(Mark { state: State::MountPoint, ..visit.mark(true, (limits, cause)) });
        }
        if visit.depth == 0 || KERNEL_DIRECTORIES.contains(&visit.path()) {
            return Ok(found);
        }
        let entries = match fs::read_dir(to_path(visit.path())).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
            Ok(entries) => entries,
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(Found::default());
            }
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::NotConnected) => {
                let unseen = (Limits::HIDDEN, Cause::Reason("it cannot be listed, so it may hold denied files"));
                let marks = may(visit.path(), Access::EXEC_OK).then(|| visit.mark(true, unseen));
                return Ok(Found { marks: marks.into_iter().collect(), ..Found::default() });
            }
            Err(error) => return Err(error).with_context(|| format!("cannot list {}", visit.path())),
        };
        let below = entries
            .par_iter()
            .try_fold(Found::default, |mut found, entry| self.entry(visit, limits, entry, &mut found).map(|()| found));
        found.append(below.try_reduce(Found::default, |mut all, more| {
            all.append(more);
            Ok(all)
        })?);
        Ok(found)
    }

    fn entry(&self, folder: &Visit, above: Limits, entry: &DirEntry, found: &mut Found) -> Result<()> {
        let (Ok(kind), name) = (entry.file_type(), entry.file_name()) else { return Ok(()) };
        let name = to_text(name.as_bytes());
        let visit = Visit {
            name: join(&folder.name, &name),
            real: folder.real.as_ref().map(|real| join(real, &name)),
            layer: folder.layer.clone(),
            above: Some(above),
            depth: folder.depth - 1,
            hops: folder.hops,
        };
        if governing::is_named(&name) && visit.real.is_none() && self.policy.workspace.relative(&visit.name).is_some() {
            found.governing.push(visit.name.clone());
        }
        if kind.is_dir() {
            found.append(self.directory(&visit)?);
        } else if kind.is_symlink() {
            let is_denied = self.limits(&visit.name).0.read_only;
            found.links.extend((is_denied && !above.read_only).then(|| visit.path().into()));
            // One level is enough for a rule such as `**/.aws/credentials`, and a link may lead to a whole disk.
            self.through_link(&visit.name, usize::from(visit.hops == 0), visit.hops, found)?;
        } else {
            self.file(&visit, entry.ino(), || entry.metadata().ok(), found);
        }
        Ok(())
    }

    fn file(&self, visit: &Visit, inode: u64, facts: impl Fn() -> Option<Metadata>, found: &mut Found) {
        let (limits, cause) = self.limits(&visit.name);
        let differs = visit.above != Some(limits);
        if (limits.hidden || differs && limits.read_only)
            && let Some(facts) = facts().filter(|facts| facts.nlink() > 1)
        {
            let mut twins = self.new_twins.lock().unwrap_or_else(PoisonError::into_inner);
            let (_, known) = twins.entry(inode).or_insert((facts.dev(), limits));
            *known = known.and(limits);
        }
        if differs {
            found.marks.push(visit.mark(false, (limits, cause)));
        }
        if let Some(&(device, limits)) = self.twins.get(&inode).filter(|(_, theirs)| !limits.includes(*theirs))
            && facts().is_some_and(|facts| facts.dev() == device)
        {
            let mark = visit.mark(false, (limits, Cause::Reason("a hard link to a denied file")));
            found.marks.push(Mark { layer: Layer::Of(mark.path.as_str().into()), ..mark });
        }
    }

    fn limits(&self, path: &str) -> (Limits, Cause) {
        let rule = |axis| self.denies.rule(path, axis);
        if let Some(rule) = rule(Axis::Read) {
            return (Limits::HIDDEN, Cause::Rule(rule.clone()));
        }
        let (write, execute) = (rule(Axis::Write), rule(Axis::Execute));
        let limits = Limits { hidden: false, read_only: write.is_some(), no_execute: execute.is_some() };
        (limits, write.or(execute).cloned().map_or(EXCEPTION, Cause::Rule))
    }
}

fn is_mount_point(directory: &str) -> bool {
    let device = |path: &str| to_path(path).metadata().map(|facts| facts.dev()).ok();
    device(directory) != device(parent(directory))
}
