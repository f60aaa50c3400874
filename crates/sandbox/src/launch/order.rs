//! The mounts that are made from inside: those that bubblewrap has no option for, or is too slow for.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Context, Result};
use nix::sched::{CloneFlags, unshare};
use rustix::fs::{CWD, StatVfsMountFlags, statvfs};
use rustix::mount::{
    MountFlags, MoveMountFlags, OpenTreeFlags, mount, mount_bind, mount_bind_recursive, mount_remount, move_mount,
    open_tree,
};
use strum::FromRepr;

use crate::Mount;

/// Where the second view of the disk is mounted and covered.
pub(super) const PINS: &str = "/dev/.assent";

#[derive(Clone, Copy, Debug, PartialEq, Eq, FromRepr)]
#[repr(u8)]
pub(super) enum Order {
    Pin = 1,
    HideFile,
    HideDirectory,
    FreezeFile,
    NoExecute,
    HoldLink,
}

impl Order {
    /// From inside, limits can be added but not lifted.
    pub fn instead_of(mount: &Mount) -> Option<Self> {
        match (mount.limits.hidden, mount.is_directory) {
            _ if mount.is_placeholder || !mount.limits.includes(mount.above) => None,
            (true, true) => Some(Self::HideDirectory),
            (true, false) => Some(Self::HideFile),
            (false, false) if mount.limits.read_only => Some(Self::FreezeFile),
            (false, _) => None,
        }
    }

    fn carry_out(self, path: &Path) -> rustix::io::Result<()> {
        match self {
            Self::Pin => cover(&Path::new(PINS).join(path.strip_prefix("/").unwrap_or(path))),
            Self::HideDirectory => cover(path),
            Self::HideFile => {
                mount_bind("/dev/null", path).and_then(|()| restrict(path, MountFlags::RDONLY | MountFlags::NODEV))
            }
            Self::FreezeFile => mount_bind(path, path).and_then(|()| restrict(path, MountFlags::RDONLY)),
            Self::NoExecute => restrict(path, MountFlags::NOEXEC),
            Self::HoldLink => {
                let itself = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_SYMLINK_NOFOLLOW;
                move_mount(open_tree(CWD, path, itself)?, "", CWD, path, MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH)
            }
        }
    }
}

/// Each order is its number, its path and a NUL. Pins come first.
pub(super) fn carry_out(orders: &[u8]) -> Result<()> {
    let Some(orders) = orders.strip_suffix(&[0]) else { return Ok(()) };
    let cwd = std::env::current_dir()?;
    unshare(CloneFlags::CLONE_NEWNS).context(
        "this policy needs mounts that are made inside the sandbox, which the system (AppArmor, for one) forbids",
    )?;
    mount_bind_recursive("/", PINS)?;
    for order in orders.split(|byte| *byte == 0) {
        let (kind, path) = order.split_first().context("an order is empty")?;
        let (order, path) =
            (Order::from_repr(*kind).context("an order is unknown")?, Path::new(OsStr::from_bytes(path)));
        order.carry_out(path).with_context(|| format!("cannot protect {}", path.display()))?;
    }
    cover(Path::new(PINS))?;
    // The old working directory may lie beneath a new mount.
    std::env::set_current_dir(&cwd).with_context(|| format!("cannot enter {}", cwd.display()))
}

fn cover(directory: &Path) -> rustix::io::Result<()> {
    mount("assent", directory, "tmpfs", MountFlags::RDONLY, c"mode=0")
}

/// A remount must repeat the flags that the mount already has.
fn restrict(path: &Path, mut flags: MountFlags) -> rustix::io::Result<()> {
    let present = statvfs(path)?.f_flag;
    for (seen, flag) in [
        (StatVfsMountFlags::RDONLY, MountFlags::RDONLY),
        (StatVfsMountFlags::NOSUID, MountFlags::NOSUID),
        (StatVfsMountFlags::NODEV, MountFlags::NODEV),
        (StatVfsMountFlags::NOEXEC, MountFlags::NOEXEC),
    ] {
        flags.set(flag, flags.contains(flag) || present.contains(seen));
    }
    mount_remount(path, flags | MountFlags::BIND, "")
}
