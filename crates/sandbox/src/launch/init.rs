//! The sandbox's first process. It starts the command, passes signals in and reports how the command ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{BufReader, ErrorKind, Read, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use assent_policy::printable;
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use nix::unistd::{Pid, getpgid};
use rustix::process::{DumpableBehavior, WaitOptions, set_dumpable_behavior, wait};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::{order, relayed};

/// `arguments` are the descriptors of the orders, the signals and the reports, and then the command.
/// When this returns and the process ends, the kernel ends every other process in the sandbox.
pub fn init(arguments: &[OsString]) -> Result<()> {
    ensure!(std::process::id() == 1, "this command is a step of `assent run`");
    let [orders, signals, reports, program, arguments @ ..] = arguments else { bail!("there is no command") };
    let mut list = Vec::new();
    take(orders, false)?.read_to_end(&mut list)?;
    let (signals, mut reports) = (take(signals, false)?, take(reports, true)?);
    order::carry_out(&list)?;
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;

    // The command inherits the mask. No signal can end a namespace's first process meanwhile.
    relayed().thread_unblock()?;
    let child = Command::new(program).args(arguments).spawn();
    relayed().thread_block()?;
    let command = match child {
        Ok(child) => Pid::from_raw(child.id().try_into()?),
        Err(error) => {
            eprintln!("assent: cannot run {}: {error}", printable(&program.to_string_lossy()));
            let code: i32 = if error.kind() == ErrorKind::NotFound { 127 } else { 126 };
            return Ok(reports.write_all(&(code << 8).to_ne_bytes())?);
        }
    };
    std::thread::spawn(move || relay(signals, command));
    loop {
        // Orphans are reaped here too.
        let Some((pid, status)) = wait(WaitOptions::UNTRACED)? else { continue };
        if pid.as_raw_pid() == command.as_raw() {
            reports.write_all(&status.as_raw().to_ne_bytes())?;
            if !status.stopped() {
                return Ok(());
            }
        }
    }
}

/// Passes on each signal that the outer process got, unless the command got it too.
fn relay(signals: File, command: Pid) -> Result<()> {
    for number in BufReader::new(signals).bytes() {
        let signal = Signal::try_from(i32::from(number?))?;
        // This process is in the same group as the outer one, so it has whatever a terminal sent to that group.
        let pending = SignalFd::with_flags(&SigSet::from(signal), SfdFlags::SFD_NONBLOCK | SfdFlags::SFD_CLOEXEC)?;
        let was_for_group = pending.read_signal()?.is_some();
        if !was_for_group || getpgid(Some(command))? != getpgid(None)? {
            kill(command, signal)?;
        }
    }
    Ok(())
}

/// Opens an inherited descriptor anew and closes the old one, so that the command inherits neither.
fn take(number: &OsString, to_write: bool) -> Result<File> {
    let file = File::options().read(!to_write).write(to_write).open(Path::new("/proc/self/fd").join(number))?;
    nix::unistd::close(number.to_str().context("a descriptor is not a number")?.parse::<i32>()?)?;
    Ok(file)
}
