//! Spells a plan as bubblewrap's arguments, and as orders for what bubblewrap cannot do.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use assent_config::{Disk, path_text, to_bytes};
use assent_policy::{FileSystem, join};

use super::order::{Order, PINS};
use crate::mark::holds;
use crate::{Mount, Plan};

/// Bubblewrap refuses more than 9,000, and the command's own count too.
const MAX_ARGUMENTS: usize = 8000;
/// Bubblewrap reads the whole mount table again for each mount, so a thousand take it more than a second.
const MAX_QUICK_MOUNTS: usize = 150;
const MAX_QUICK_PINS: usize = 500;

/// A new `/dev` has no disks, and none of the user's other terminals. These are passed through, by their start.
const DEVICES: &[&str] =
    &["accel", "bus", "dri", "dxg", "fuse", "kfd", "kvm", "log", "nvidia", "shm", "snd", "ttyACM", "ttyUSB", "video"];

/// Each text ends in a NUL.
#[derive(Default)]
pub(super) struct Setup {
    pub arguments: Vec<u8>,
    pub orders: Vec<u8>,
}

impl Setup {
    pub fn new(plan: &Plan, template: &Path) -> Result<Self> {
        let mut setup = Self::default();
        setup.isolate()?;
        let has_many_pins = plan.pins.len() > MAX_QUICK_PINS;
        if has_many_pins {
            plan.pins.iter().rev().for_each(|pin| setup.order(Order::Pin, pin));
        }
        let mut to_close = Vec::new();
        for (nth, mount) in plan.mounts.iter().enumerate() {
            let is_leaf = plan.mounts.get(nth + 1).is_none_or(|next| !holds(&mount.path, &next.path));
            match Order::instead_of(mount).filter(|_| is_leaf && plan.mounts.len() > MAX_QUICK_MOUNTS) {
                Some(order) => setup.order(order, &mount.path),
                None => {
                    setup.mount(mount, is_leaf, &path_text(template));
                    to_close.extend((mount.limits.hidden && mount.is_directory).then_some(&mount.path));
                }
            }
        }
        to_close.into_iter().for_each(|path| setup.add(&["--remount-ro", path]));
        if !has_many_pins {
            setup.pin(&plan.pins);
        }
        let unrunnable = plan.mounts.iter().filter(|mount| mount.limits.no_execute && !mount.limits.hidden);
        unrunnable.for_each(|mount| setup.order(Order::NoExecute, &mount.path));
        plan.links.iter().for_each(|link| setup.order(Order::HoldLink, link));
        if !setup.orders.is_empty() {
            setup.add(&["--cap-add", "CAP_SYS_ADMIN"]);
        }
        ensure!(
            setup.arguments.iter().filter(|byte| **byte == 0).count() <= MAX_ARGUMENTS,
            "the rules make more exceptions and read-only folders than bubblewrap can mount; name whole folders"
        );
        Ok(setup)
    }

    fn isolate(&mut self) -> Result<()> {
        // In a namespace of its own, a process could drop the mounts and then remove the files beneath them.
        self.add(&["--unshare-user", "--disable-userns", "--cap-drop", "ALL"]);
        self.add(&["--unshare-pid", "--as-pid-1", "--die-with-parent"]);
        self.add(&["--dev-bind", "/", "/", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys"]);
        self.add(&["--dev", "/dev", "--dir", PINS]);
        for name in
            Disk.names("/dev", usize::MAX).iter().filter(|name| DEVICES.iter().any(|kind| name.starts_with(kind)))
        {
            let device = join("/dev", name);
            self.add(&["--dev-bind-try", &device, &device]);
        }
        self.add(&["--chdir", &path_text(&std::env::current_dir().context("cannot find the current directory")?)]);
        Ok(())
    }

    fn mount(
        &mut self,
        Mount { path, limits, is_directory, is_placeholder, .. }: &Mount,
        is_leaf: bool,
        template: &str,
    ) {
        match (limits.hidden, *is_directory) {
            (true, true) => self.add(&["--perms", if is_leaf { "0" } else { "555" }, "--tmpfs", path]),
            // The mount allows no devices, so opening it fails.
            (true, false) => self.add(&["--ro-bind", "/dev/null", path]),
            (false, true) if *is_placeholder => self.add(&["--ro-bind", template, path]),
            (false, _) => self.add(&[if limits.read_only { "--ro-bind" } else { "--bind" }, path, path]),
        }
    }

    /// A folder cannot be renamed while anything is mounted on it. A mount in plain sight would also stop files from
    /// being renamed into it, so the mounts are made in a second view of the disk, which is then covered.
    fn pin(&mut self, folders: &[String]) {
        self.add(&["--ro-bind", "/", PINS]);
        let outside_dev = folders.iter().rev().filter(|folder| *folder != "/dev");
        outside_dev.for_each(|folder| self.add(&["--tmpfs", &[PINS, folder].concat()]));
        self.add(&["--tmpfs", PINS]);
    }

    fn add(&mut self, arguments: &[&str]) {
        for argument in arguments {
            self.arguments.extend(to_bytes(argument).iter().chain(&[0]));
        }
    }

    fn order(&mut self, order: Order, path: &str) {
        self.orders.extend([order as u8].iter().chain(&*to_bytes(path)).chain(&[0]));
    }
}
