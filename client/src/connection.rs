//! Reaches the daemon, and starts it if need be.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use assent_config::Places;
use assent_proto::{REVISION, REVISION_HEADER};
use hyper_util::rt::TokioIo;
use tokio::net::UnixStream;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Status};

use crate::Error;

/// A waiting call has no deadline, so pings tell a hung daemon from a slow person.
const PING_EVERY: Duration = Duration::from_secs(1);
const PING_DEADLINE: Duration = Duration::from_secs(5);
const START_DEADLINE: Duration = Duration::from_secs(10);
/// The largest reply, which is a list of every waiting ask.
pub(crate) const MAX_REPLY_BYTES: usize = 128 << 20;

pub type Connection = InterceptedService<Channel, Revision>;

/// Says which revision of the API the client was built for.
#[derive(Clone, Copy)]
pub struct Revision;

impl Interceptor for Revision {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        request.metadata_mut().insert(REVISION_HEADER, REVISION.into());
        Ok(request)
    }
}

pub(crate) fn stamped(channel: Channel) -> Connection {
    InterceptedService::new(channel, Revision)
}

pub(crate) async fn connect(socket: &Path) -> Result<Channel, Error> {
    let failed =
        |why: &dyn std::fmt::Display| Error::Unreachable(format!("cannot use the socket {}: {why}", socket.display()));
    let stream = UnixStream::connect(socket).await.map_err(|error| match error.kind() {
        // No daemon can listen on a path that is too long, and starting one says so.
        ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::InvalidInput => {
            Error::NotRunning(socket.into())
        }
        ErrorKind::WouldBlock => Error::hung(),
        ErrorKind::PermissionDenied => {
            failed(&"`assent run` hides it, or it belongs to another user and ASSENT_RUNTIME_DIR must name your own")
        }
        _ => failed(&error),
    })?;
    let uid = stream.peer_cred().map_err(|error| failed(&error))?.uid();
    if uid != rustix::process::getuid().as_raw() {
        return Err(failed(&format!("another user (uid {uid}) is listening on it")));
    }
    // A later connection could reach someone else's daemon unchecked, so there is only this one.
    let mut stream = Some(TokioIo::new(stream));
    let connector = tower::service_fn(move |_| {
        std::future::ready(stream.take().ok_or_else(|| io::Error::other("the daemon has stopped")))
    });
    let endpoint = Endpoint::from_static("http://localhost")
        .http2_keep_alive_interval(PING_EVERY)
        .keep_alive_timeout(PING_DEADLINE);
    endpoint.connect_with_connector(connector).await.map_err(|error| failed(&error))
}

pub(crate) async fn connect_or_start(socket: &Path, places: &Places, executable: &OsStr) -> Result<Channel, Error> {
    let (began, mut pause) = (Instant::now(), Duration::ZERO);
    loop {
        match connect(socket).await {
            Err(Error::NotRunning(_)) if began.elapsed() < START_DEADLINE => {}
            outcome => return outcome,
        }
        // After the first round, another daemon holds the lock while it starts or stops.
        tokio::time::sleep(pause).await;
        pause = (pause * 2).clamp(Duration::from_millis(5), Duration::from_millis(200));
        let (places, executable) = (places.clone(), executable.to_owned());
        let launched =
            tokio::time::timeout(START_DEADLINE, tokio::task::spawn_blocking(move || launch(&places, executable)));
        let outcome = launched.await.map_err(|_| Error::hung())?.unwrap_or_else(|error| Err(error.into()));
        outcome.map_err(|error| Error::Unreachable(format!("the daemon did not start: {error}")))?;
    }
}

/// The daemon closes its standard error when it is ready, and writes to it only to say why it is not.
fn launch(places: &Places, executable: OsString) -> io::Result<()> {
    let mut command = Command::new(&executable);
    command.args(["daemon", "--detach"]).envs(places.variables()).current_dir("/");
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let mut daemon =
        spawned.map_err(|error| io::Error::other(format!("cannot run {}: {error}", executable.display())))?;
    let mut complaint = String::new();
    daemon.stderr.take().map(|mut stderr| stderr.read_to_string(&mut complaint)).transpose()?;
    std::thread::spawn(move || daemon.wait());
    if complaint.is_empty() {
        Ok(())
    } else {
        Err(io::Error::other(complaint.trim_start_matches("error: ").trim_end()))
    }
}
