//! Runs a command under a plan. This process stays outside, and stands for the command towards its caller.

mod arguments;
mod init;
mod order;
mod placeholder;
mod seccomp;

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, bail, ensure};
use assent_config::to_path;
use assent_policy::Policy;
use nix::sys::signal::{SigSet, Signal, raise};
use rustix::fs::{Access, MemfdFlags, access, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::{Resource, Rlimit, setrlimit};

use self::arguments::Setup;
pub use self::init::init;
use self::placeholder::Placeholders;
use crate::{Plan, Request};

/// The signals that are meant for the command. Bubblewrap inherits them blocked, so that Ctrl-C does not end it.
fn relayed() -> SigSet {
    use Signal::*;
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT]
        .into_iter()
        .collect()
}

/// The `bwrap` executable.
pub struct Bubblewrap(PathBuf);

impl Bubblewrap {
    /// One in the workspace is passed over, since a project could ship its own.
    pub fn find(policy: &Policy) -> Result<Self> {
        ensure!(seccomp::IS_SUPPORTED, "the sandbox does not support this kind of processor");
        let workspace = to_path(&policy.workspace.real);
        let is_shipped =
            |path: &Path| path.starts_with(&workspace) && !to_path(&policy.home.real).starts_with(&workspace);
        let search = std::env::var_os("PATH").unwrap_or_default();
        let candidates = std::env::split_paths(&search).filter(|folder| folder.is_absolute() && !is_shipped(folder));
        let mut programs = candidates.map(|folder| folder.join("bwrap"));
        let program = programs.find(|path| path.is_file() && access(path, Access::EXEC_OK).is_ok());
        program.map(Self).context("bubblewrap (`bwrap`) is not on PATH; install it, as with `apt install bubblewrap`")
    }

    /// Returns the command's exit code, or dies of the signal that ended it. No other thread may be running.
    /// `init` are the arguments that make Assent's executable call [`init()`] with the rest.
    pub fn run(&self, request: &Request, plan: &Plan, init: &[&str], command: &[OsString]) -> Result<u8> {
        relayed().thread_block()?;
        let placeholders = Placeholders::create(plan, request.places)?;
        let setup = Setup::new(plan, &placeholders.template)?;
        let (arguments, orders) = (in_memory(&setup.arguments)?, in_memory(&setup.orders)?);
        let filter = in_memory(&seccomp::filter())?;
        let ((signals_in, mut signals), (mut reports, reports_out)) = (std::io::pipe()?, std::io::pipe()?);
        let mut bwrap = Command::new(&self.0)
            .args(["--args".into(), inherited(&arguments)?, "--seccomp".into(), inherited(&filter)?])
            .arg(&request.executable)
            .args(init)
            .args([inherited(&orders)?, inherited(&signals_in)?, inherited(&reports_out)?])
            .args(command)
            .spawn()
            .with_context(|| format!("cannot start {}", self.0.display()))?;
        drop((arguments, orders, filter, signals_in, reports_out));
        std::thread::spawn(
            move || while relayed().wait().is_ok_and(|signal| signals.write_all(&[signal as u8]).is_ok()) {},
        );

        let (mut report, mut status) = ([0; 4], None);
        while reports.read_exact(&mut report).is_ok() {
            match ExitStatus::from_raw(i32::from_ne_bytes(report)) {
                stopped if stopped.stopped_signal().is_some() => raise(Signal::SIGSTOP)?,
                ended => status = Some(ended),
            }
        }
        // Bubblewrap ends only after every process inside, so none can use the moment when the placeholders go.
        let outcome = bwrap.wait()?;
        if outcome.code().is_some() {
            placeholders.remove();
        }
        match status {
            Some(status) => Ok(mirror(status)),
            None if outcome.code() == Some(1) => {
                bail!("the sandbox was not set up, for the reason above; it needs bubblewrap 0.8+ and user namespaces")
            }
            None => bail!("the sandbox ended before its command did ({outcome})"),
        }
    }
}

/// A shell stops a script on Ctrl-C only if its child died of the signal.
fn mirror(status: ExitStatus) -> u8 {
    if let Some(signal) = status.signal().and_then(|number| Signal::try_from(number).ok()) {
        let _ = setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
        let _ = raise(signal).and_then(|()| SigSet::from(signal).thread_unblock());
    }
    status.code().or(status.signal().map(|number| 128 + number)).unwrap_or(1) as u8
}

fn in_memory(bytes: &[u8]) -> Result<File> {
    let mut file = File::from(memfd_create("assent", MemfdFlags::CLOEXEC)?);
    file.write_all(bytes)?;
    file.rewind()?;
    Ok(file)
}

/// Leaves a descriptor open in the next child, and gives its number.
fn inherited(descriptor: &impl AsFd) -> Result<String> {
    fcntl_setfd(descriptor, FdFlags::empty())?;
    Ok(descriptor.as_fd().as_raw_fd().to_string())
}
