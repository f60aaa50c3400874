//! A scratch home with a policy, and the processes that run in it.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use assent_config::Places;
use assent_proto::v1::policy_service_client::PolicyServiceClient;
use tempfile::TempDir;
use tonic::transport::Channel;

use crate::workload::{Workload, rules_file};

pub type Service = PolicyServiceClient<Channel>;

pub struct Site {
    pub places: Places,
    _home: TempDir,
}

/// A process that listens on a socket until this is dropped.
pub struct Server {
    process: Child,
    pub socket: PathBuf,
}

impl Site {
    pub fn with_rules(count: usize) -> Result<Self> {
        let home = TempDir::with_prefix_in("as", "/tmp")?;
        let site =
            Self { places: Places::from_variables(|name| (name == "HOME").then(|| home.path().into()))?, _home: home };
        site.write(&site.places.user_files().agents, &rules_file(count))?;
        Ok(site)
    }

    /// `path` is absolute, or relative to the home.
    pub fn write(&self, path: impl AsRef<Path>, text: &str) -> Result<PathBuf> {
        let path = self.places.home.join(path);
        fs::create_dir_all(path.parent().context("no parent")?)?;
        fs::write(&path, text)?;
        Ok(path)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(std::env::vars_os().filter(|(name, _)| name == "PATH"));
        command.env("HOME", &self.places.home).current_dir(&self.places.home);
        command
    }

    pub fn daemon(&self, workload: &Workload) -> Result<Server> {
        Server::start(self.command(&workload.assent).arg("daemon"), self.places.agent_socket())
    }
}

impl Server {
    pub fn start(command: &mut Command, socket: PathBuf) -> Result<Self> {
        let process = command.stderr(Stdio::null()).spawn().with_context(|| format!("cannot run {command:?}"))?;
        let mut server = Self { process, socket };
        while UnixStream::connect(&server.socket).is_err() {
            if let Some(status) = server.process.try_wait()? {
                bail!("{command:?} ended: {status}");
            }
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(server)
    }

    pub async fn connect(&self) -> Result<Service> {
        Ok(Service::connect(format!("unix://{}", self.socket.display())).await?.max_decoding_message_size(usize::MAX))
    }

    pub fn resident_megabytes(&self) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
        Ok(kilobytes.context("no VmRSS")?.trim().parse::<f64>()? / 1024.0)
    }

    /// Of the threads that are alive.
    pub fn processor_time(&self) -> Result<Duration> {
        let of_thread = |thread: std::io::Result<fs::DirEntry>| {
            let counts = fs::read_to_string(thread?.path().join("schedstat"))?;
            Ok(Duration::from_nanos(counts.split(' ').next().context("no time")?.parse()?))
        };
        fs::read_dir(format!("/proc/{}/task", self.process.id()))?.map(of_thread).sum()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        drop((self.process.kill(), self.process.wait()));
    }
}

/// Runs a command to its end. It must not write much before it has read `input`.
pub fn feed(command: &mut Command, input: &str) -> Result<Output> {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    // A program that ignores its input may have gone already.
    drop(child.stdin.take().context("no stdin")?.write_all(input.as_bytes()));
    Ok(child.wait_with_output()?)
}
