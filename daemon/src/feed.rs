//! Tells the attached inboxes what happens, without ever waiting for one.

use std::sync::Arc;

use assent_policy::{Call, Verdict};
use assent_proto::v1::event::Kind;
use assent_proto::v1::{self, Decided, Event};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use crate::{Daemon, now_in_milliseconds};

const MAX_SUBJECT: usize = 1024;
/// The most decisions a second that the feed carries, which is more than anyone can read.
const MAX_RATE: usize = 200;

pub struct Feed {
    events: broadcast::Sender<Kind>,
    /// The current second, and how many decisions it has carried.
    carried: parking_lot::Mutex<(i64, usize)>,
}

impl Default for Feed {
    fn default() -> Self {
        Self { events: broadcast::Sender::new(MAX_RATE.next_power_of_two()), carried: Default::default() }
    }
}

impl Feed {
    pub fn decided(&self, call: &Call, verdict: &Verdict) {
        if self.events.receiver_count() == 0 {
            return;
        }
        let at = now_in_milliseconds();
        let (second, count) = &mut *self.carried.lock();
        (*second, *count) = (at / 1000, if *second == at / 1000 { *count + 1 } else { 1 });
        if *count > MAX_RATE {
            return;
        }
        let whole = call.subject();
        let subject = &whole[..whole.floor_char_boundary(MAX_SUBJECT)];
        drop(self.events.send(Kind::Decided(Decided {
            at,
            agent: call.agent().into(),
            session: call.session.clone(),
            workspace: verdict.workspace.to_string(),
            tool: call.tool.clone(),
            subject: if subject.len() < whole.len() { format!("{subject}…") } else { subject.into() },
            decision: v1::Decision::from(verdict.decision).into(),
            reason: verdict.reason.clone(),
        })));
    }
}

/// Attaches an inbox for as long as the stream lives.
pub fn watch(daemon: Arc<Daemon>) -> ReceiverStream<Result<Event, Status>> {
    let (sender, receiver) = mpsc::channel(16);
    tokio::spawn(async move {
        let _attached = daemon.queue.attach();
        tokio::select! {
            _ = forward(&daemon, &sender) => {}
            () = sender.closed() => {}
            _ = daemon.stopped() => {}
        }
    });
    ReceiverStream::new(receiver)
}

async fn forward(daemon: &Daemon, inbox: &mpsc::Sender<Result<Event, Status>>) -> Option<()> {
    let (mut decisions, mut changes) = (daemon.feed.events.subscribe(), daemon.engine.changes());
    let send = async |kind| inbox.send(Ok(Event { kind: Some(kind) })).await.ok();
    let (snapshot, mut asks) = daemon.queue.subscribe();
    send(Kind::Snapshot(snapshot)).await?;
    changes.mark_changed();
    loop {
        let kind = tokio::select! {
            biased;
            _ = changes.changed() => Kind::Status(daemon.status()),
            event = asks.recv() => match event {
                Ok(kind) => kind,
                Err(RecvError::Closed) => return None,
                Err(RecvError::Lagged(_)) => {
                    let snapshot;
                    (snapshot, asks) = daemon.queue.subscribe();
                    Kind::Snapshot(snapshot)
                }
            },
            event = decisions.recv() => match event {
                Ok(kind) => kind,
                Err(_) => continue,
            },
        };
        send(kind).await?;
    }
}
