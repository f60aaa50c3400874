//! The daemon's life: start, serve, stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use assent_config::Places;
use assent_engine::Engine;
use assent_proto::v1::control_service_server::ControlServiceServer;
use assent_proto::v1::policy_service_server::PolicyServiceServer;
use rustix::process::{Resource, Rlimit, getrlimit, getuid, setrlimit};
use sd_notify::NotifyState;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::signal::unix::{SignalKind, signal};
use tonic::server::NamedService;
use tonic::service::{InterceptorLayer, Routes};
use tonic::transport::Server;
use tracing_subscriber::layer::SubscriberExt;

use crate::queue::Queue;
use crate::sockets::{Lock, Socket, Sockets};
use crate::{Daemon, control, policy, watcher};

/// How long the last replies have to reach their callers. Open streams would otherwise hold the daemon for ever.
const DRAIN: Duration = Duration::from_millis(300);

const MAX_THREADS: usize = 32;

pub struct Options {
    pub places: Places,
    /// Whether the log also goes to standard error.
    pub stderr: bool,
}

/// Serves until a signal or a `Stop` call. `on_ready` runs once both sockets take calls.
pub fn run(options: Options, on_ready: impl FnOnce()) -> Result<()> {
    // Each waiting hook holds a descriptor, and the soft limit is often 1,024.
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
    // A decision takes less time than handing it to another thread, so one thread serves and slow work steps aside.
    let runtime = Builder::new_current_thread().enable_all().max_blocking_threads(MAX_THREADS).build()?;
    let background =
        Builder::new_current_thread().on_thread_start(give_way).max_blocking_threads(MAX_THREADS).build()?;
    let outcome = runtime.block_on(serve(options, background.handle().clone(), on_ready));
    [runtime, background].into_iter().for_each(Runtime::shutdown_background);
    outcome.map(drop)
}

/// Only on Linux does a thread have a priority of its own.
fn give_way() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(10);
}

/// Returns the lock, which must outlive everything else.
async fn serve(Options { places, stderr }: Options, background: Handle, on_ready: impl FnOnce()) -> Result<Arc<Lock>> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let mut hang_up = signal(SignalKind::hangup())?;
    // A limit on the size of files would otherwise kill the daemon when its log reaches it.
    let _too_large = signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?;
    let Sockets { agent, control, lock } = Sockets::open(&places)?;
    let (engine, lock) = (Engine::new(places), Arc::new(lock));
    let log = engine.open_log(stderr);
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(log.layer()))?;
    let (feed, agents, answering, stopping, decisions) = Default::default();
    let (queue, started) = (Queue::new(log.clone()), Instant::now());
    let daemon =
        Arc::new(Daemon { engine, log, queue, feed, agents, answering, stopping, started, decisions, background });

    let watcher = watcher::start(daemon.clone()).context("cannot start a thread")?;
    tokio::spawn(daemon.clone().keep_settling());
    let policy_service = PolicyServiceServer::new(policy::Service(daemon.clone()));
    let control_service = ControlServiceServer::new(control::Service(daemon.clone()));
    let (policy_name, control_name) = (name_of(&policy_service), name_of(&control_service));
    let servers = [
        listen(&daemon, &lock, agent, Routes::new(policy_service), policy_name, false).await?,
        listen(&daemon, &lock, control, Routes::new(control_service), control_name, true).await?,
    ];
    tracing::info!(event = "start", version = env!("CARGO_PKG_VERSION"), pid = std::process::id());
    drop(sd_notify::notify(&[NotifyState::Ready]));
    on_ready();

    let mut changes = daemon.engine.changes();
    let cause = loop {
        tokio::select! {
            _ = hang_up.recv() => watcher.reload(),
            _ = changes.changed() => watcher.follow_inputs(),
            _ = terminate.recv() => daemon.stop("SIGTERM"),
            _ = interrupt.recv() => daemon.stop("SIGINT"),
            cause = daemon.stopped() => break cause,
        }
    };
    daemon.queue.close();
    let drained = async {
        for server in servers {
            drop(server.await);
        }
    };
    let _ = tokio::time::timeout(DRAIN, drained).await;
    tracing::info!(event = "stop", cause);
    daemon.log.flush();
    Ok(lock)
}

fn name_of<S: NamedService>(_: &S) -> &'static str {
    S::NAME
}

/// Serves one service, with health and reflection, until the daemon stops.
async fn listen(
    daemon: &Arc<Daemon>,
    lock: &Arc<Lock>,
    socket: Socket,
    routes: Routes,
    name: &str,
    is_for_people: bool,
) -> Result<tokio::task::JoinHandle<Result<(), tonic::transport::Error>>> {
    let (reporter, health) = tonic_health::server::health_reporter();
    reporter.set_service_status(name, tonic_health::ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(assent_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            .with_service_name(name)
            .with_service_name("grpc.health.v1.Health")
    };
    let routes =
        routes.add_service(health).add_service(reflection().build_v1()?).add_service(reflection().build_v1alpha()?);
    let (gate, stopping, uid) = (daemon.clone(), daemon.clone(), getuid().as_raw());
    let admit = move |request| {
        gate.admit(request, uid)
            .and_then(|request| if is_for_people { gate.admit_person(request) } else { Ok(request) })
    };
    // One connection may carry every waiting call of a busy agent, and may withdraw them all at once.
    let server = Server::builder().max_concurrent_streams(None).http2_max_pending_accept_reset_streams(Some(1 << 16));
    let router = server.layer(InterceptorLayer::new(admit)).add_routes(routes);
    let connections = socket.accept(daemon.clone(), lock.clone());
    Ok(tokio::spawn(router.serve_with_incoming_shutdown(connections, async move { drop(stopping.stopped().await) })))
}
