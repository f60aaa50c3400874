//! The Assent daemon: two sockets, their services, hot reload and the queue of asks.

mod agents;
mod control;
mod feed;
mod policy;
mod process;
mod queue;
mod server;
mod sockets;
mod status;
mod watcher;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Instant;

use assent_engine::Engine;
use assent_log::Log;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tonic::Status;

use crate::agents::Agents;
use crate::feed::Feed;
use crate::queue::Queue;
pub use crate::server::{Options, run};
pub use crate::sockets::AlreadyRunning;
pub use crate::status::status_at_rest;

/// What the two services share.
struct Daemon {
    engine: Engine,
    log: Log,
    queue: Queue,
    feed: Feed,
    agents: Agents,
    /// Held from the start of an answer to its end, so that only the answer that wins saves rules.
    answering: Mutex<()>,
    /// Why the daemon is stopping, once it is.
    stopping: watch::Sender<Option<String>>,
    started: Instant,
    decisions: AtomicU64,
    /// Its blocking threads give way to every other.
    background: Handle,
}

impl Daemon {
    /// Runs work that may block, off the thread that serves every caller.
    async fn aside<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, Status> {
        self.on(&Handle::current(), work).await
    }

    async fn on<T: Send + 'static>(
        self: &Arc<Self>,
        pool: &Handle,
        work: impl FnOnce(&Self) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let daemon = self.clone();
        pool.spawn_blocking(move || work(&daemon)).await.map_err(|error| Status::internal(error.to_string()))
    }

    fn stop(&self, cause: impl Into<String>) {
        self.stopping.send_modify(|known| {
            known.get_or_insert(cause.into());
        });
    }

    async fn stopped(&self) -> String {
        self.stopping
            .subscribe()
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|cause| cause.clone())
            .unwrap_or_default()
    }
}

fn invalid(error: assent_policy::InvalidCall) -> Status {
    Status::invalid_argument(error.0)
}

fn now_in_milliseconds() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
