//! The two sockets: who may listen on them, and who may call.

use std::fs::{self, File, Permissions, TryLockError};
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use assent_config::{Places, atomic};
use assent_proto::{REVISION, REVISION_HEADER};
use listenfd::ListenFd;
use rustix::process::getuid;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::UdsConnectInfo;
use tonic::{Request, Status};

use crate::{Daemon, process};

/// How often the daemon looks whether its sockets are still there.
const CHECK_EVERY: Duration = Duration::from_secs(1);
/// A failed accept, as when descriptors run out, would fail again at once.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("a daemon is already running in {}", .0.display())]
pub struct AlreadyRunning(PathBuf);

pub struct Sockets {
    pub agent: Socket,
    pub control: Socket,
    pub lock: Lock,
}

/// Only its holder may touch the socket files.
pub struct Lock {
    file: File,
    path: PathBuf,
}

pub struct Socket {
    path: PathBuf,
    listener: UnixListener,
    /// A socket that the service manager passed in is not ours to remove.
    is_own: bool,
}

impl Sockets {
    pub fn open(places: &Places) -> Result<Self> {
        let (agent, control) = (places.agent_socket(), places.control_socket());
        places.check_socket_length()?;
        for socket in [&agent, &control] {
            prepare_directory(&places.runtime, socket.parent().unwrap_or(socket))?;
        }
        let path = places.lock_file();
        let file = File::create(&path).with_context(|| format!("cannot create {}", path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(AlreadyRunning(places.runtime.clone())),
            locked => locked.with_context(|| format!("cannot lock {}", path.display()))?,
        }
        let mut passed = ListenFd::from_env();
        let passed = (0..passed.len()).filter_map(|nth| passed.take_unix_listener(nth).transpose());
        let mut passed = passed.collect::<Result<Vec<_>, _>>().context("the service manager passed a bad socket")?;
        let mut open = |path: PathBuf| {
            let is_there = |listener: &mut std::os::unix::net::UnixListener| {
                listener.local_addr().is_ok_and(|address| address.as_pathname() == Some(&path))
            };
            let Some(listener) = passed.extract_if(.., is_there).next() else { return Socket::bind(path) };
            listener.set_nonblocking(true)?;
            Ok(Socket { path, listener: UnixListener::from_std(listener)?, is_own: false })
        };
        // Clients take the agent socket to mean that both are there.
        let (control, agent) = (open(control)?, open(agent)?);
        ensure!(passed.is_empty(), "the service manager passed a socket outside {}", places.runtime.display());
        Ok(Self { agent, control, lock: Lock { file, path } })
    }
}

fn prepare_directory(runtime: &Path, directory: &Path) -> Result<()> {
    let check_owner = |directory: &Path| match fs::metadata(directory) {
        // In a shared, sticky directory such as /tmp, nobody can replace what is ours.
        Ok(facts) if facts.uid() != getuid().as_raw() && !(facts.uid() == 0 && facts.mode() & 0o1000 != 0) => bail!(
            "{} belongs to another user (uid {}); set ASSENT_RUNTIME_DIR to a directory of your own",
            directory.display(),
            facts.uid()
        ),
        _ => Ok(()),
    };
    check_owner(runtime)?;
    atomic::create_private_directory(directory).with_context(|| format!("cannot create {}", directory.display()))?;
    check_owner(directory)?;
    Ok(fs::set_permissions(directory, Permissions::from_mode(0o700))?)
}

impl Lock {
    fn is_in_place(&self) -> bool {
        let inode = |facts: std::io::Result<fs::Metadata>| facts.map(|facts| facts.ino()).ok();
        inode(fs::metadata(&self.path)) == inode(self.file.metadata())
    }
}

impl Socket {
    fn bind(path: PathBuf) -> Result<Self> {
        if let Ok(stale) = fs::symlink_metadata(&path) {
            ensure!(stale.file_type().is_socket(), "{} is not a socket; move it away", path.display());
            fs::remove_file(&path)?;
        }
        let listener = UnixListener::bind(&path).with_context(|| format!("cannot listen on {}", path.display()))?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        Ok(Self { path, listener, is_own: true })
    }

    /// The connections, until the daemon stops. A deleted socket is made again, which keeps the asks and sessions.
    pub fn accept(mut self, daemon: Arc<Daemon>, lock: Arc<Lock>) -> ReceiverStream<std::io::Result<UnixStream>> {
        let (sender, receiver) = mpsc::channel(64);
        tokio::spawn(async move {
            let (mut check, mut is_failing) = (tokio::time::interval(CHECK_EVERY), false);
            loop {
                tokio::select! {
                    accepted = self.listener.accept() => match accepted {
                        Ok((stream, _)) => {
                            is_failing = false;
                            drop(sender.send(Ok(stream)).await);
                        }
                        Err(error) => {
                            if !std::mem::replace(&mut is_failing, true) {
                                tracing::warn!(event = "accept", %error);
                            }
                            tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                        }
                    },
                    _ = check.tick() => if !lock.is_in_place() {
                        daemon.stop("its runtime directory was removed");
                    } else if !self.path.exists() {
                        match Self::bind(self.path.clone()) {
                            Ok(socket) => self = socket,
                            Err(error) => daemon.stop(format!("{error:#}")),
                        }
                    },
                    _ = daemon.stopped() => break,
                }
            }
            if self.is_own && lock.is_in_place() {
                drop(fs::remove_file(&self.path));
            }
        });
        ReceiverStream::new(receiver)
    }
}

/// The pid of the process that connected; zero if it is not known.
pub fn caller<T>(request: &Request<T>) -> u32 {
    credentials(request).and_then(|peer| peer.pid()).unwrap_or_default() as u32
}

fn credentials<T>(request: &Request<T>) -> Option<tokio::net::unix::UCred> {
    request.extensions().get::<UdsConnectInfo>()?.peer_cred
}

impl Daemon {
    /// Lets in the daemon's own user, with a client that it understands.
    pub(crate) fn admit(&self, request: Request<()>, own_uid: u32) -> Result<Request<()>, Status> {
        let uid = credentials(&request).map(|peer| peer.uid());
        if uid != Some(own_uid) {
            tracing::warn!(event = "refused", cause = "another user", uid, pid = caller(&request));
            return Err(Status::permission_denied("this daemon belongs to another user"));
        }
        let revision =
            request.metadata().get(REVISION_HEADER).and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
        if revision.is_some_and(|revision| revision > REVISION) {
            return Err(Status::failed_precondition(
                "the daemon is older than this client; run `assent stop` to restart it",
            ));
        }
        Ok(request)
    }

    /// Keeps an agent from unblocking itself.
    pub(crate) fn admit_person(&self, request: Request<()>) -> Result<Request<()>, Status> {
        let pid = caller(&request);
        let Some(agent) = self.agents.above(pid).filter(|_| !self.engine.settings().asks.agents_may_answer) else {
            return Ok(request);
        };
        tracing::warn!(
            event = "refused",
            cause = "an agent's process",
            caller = process::describe(pid),
            agent_pid = agent
        );
        Err(Status::permission_denied(format!(
            "this process runs under an agent (pid {agent}), and agents may not control Assent"
        )))
    }
}
