//! Talks to the daemon in the background, so that no key ever waits for it.

use std::fs::{self, File};
use std::io::{self, Read};
use std::time::Duration;

use assent_client::{Control, Error, Places};
use assent_proto::v1::{Empty, Event, ProposeRequest, SavedRules, TrustRequest};
use tokio::sync::{mpsc, watch};
use tonic::{Status, Streaming};

use crate::model::{BREADTHS, Change, Proposals, Request, SCOPES, Update};

const RETRY: Duration = Duration::from_millis(250);
/// When this many updates are unread, the daemon sees a slow watcher and sends a snapshot later.
const BACKLOG: usize = 256;
/// The largest file that a review shows.
const REVIEW_BYTES: u64 = 1 << 20;

pub struct Connection {
    control: watch::Receiver<Control>,
    sender: mpsc::Sender<Update>,
    updates: mpsc::Receiver<Update>,
}

impl Connection {
    pub async fn open(mut control: Control, places: Places) -> Result<Self, Error> {
        let events = control.watch(Empty {}).await?.into_inner();
        let (current, control) = watch::channel(control);
        let (sender, updates) = mpsc::channel(BACKLOG);
        tokio::spawn(follow(places, events, current, sender.clone()));
        Ok(Self { control, sender, updates })
    }

    pub async fn next(&mut self) -> Update {
        self.updates.recv().await.unwrap_or_else(|| Update::Offline("The connection has closed.".into()))
    }

    /// The outcome arrives as an update.
    pub fn send(&self, request: Request) {
        let (control, sender) = (self.control.borrow().clone(), self.sender.clone());
        tokio::spawn(async move {
            let undoing =
                if let Request::Change { change, undoing: true } = &request { Some(change.clone()) } else { None };
            let failed = |status: Status| Update::Failed { why: Error::from(status).to_string(), undoing };
            sender.send(perform(control, request).await.unwrap_or_else(failed)).await
        });
    }
}

/// Forwards events, across restarts of the daemon. It never starts one, since that would undo `assent stop`.
async fn follow(
    places: Places,
    mut events: Streaming<Event>,
    current: watch::Sender<Control>,
    updates: mpsc::Sender<Update>,
) -> Result<(), mpsc::error::SendError<Update>> {
    loop {
        while let Ok(Some(Event { kind })) = events.message().await {
            if let Some(kind) = kind {
                updates.send(Update::Event(kind)).await?;
            }
        }
        updates.send(Update::Offline("The daemon has stopped. The next agent to call it starts it.".into())).await?;
        events = loop {
            tokio::time::sleep(RETRY).await;
            let Ok(mut control) = Control::connect(&places).await else { continue };
            match control.watch(Empty {}).await.map_err(Error::from) {
                Ok(events) => {
                    current.send_replace(control);
                    break events.into_inner();
                }
                Err(error) => updates.send(Update::Offline(format!("Cannot attach to the daemon: {error}"))).await?,
            }
        };
    }
}

async fn perform(mut control: Control, request: Request) -> Result<Update, Status> {
    Ok(match request {
        Request::Resolve(answer, subject) => {
            let (id, decision) = (answer.id.clone(), answer.decision());
            let outcome = control.resolve_ask(answer).await.map(|reply| Box::new(reply.into_inner()));
            let outcome = outcome.map_err(|status| Error::from(status).to_string());
            Update::Resolved { id, subject, decision, outcome }
        }
        Request::Propose(id, decision) => {
            let mut proposals = Box::<Proposals>::default();
            for (scope, row) in SCOPES.into_iter().zip(proposals.iter_mut()) {
                for (breadth, proposal) in BREADTHS.into_iter().zip(row) {
                    let (id, scope, breadth) = (id.clone(), scope.into(), breadth.into());
                    match control.propose_rules(ProposeRequest { id, decision: decision.into(), scope, breadth }).await
                    {
                        Ok(reply) => *proposal = reply.into_inner(),
                        Err(status) => proposal.refusal = status.message().into(),
                    }
                }
            }
            Update::Proposed { id, decision, proposals }
        }
        Request::ListRules => Update::Rules(control.list_rules(Empty {}).await?.into_inner().rules),
        Request::Change { change, undoing } => {
            let change = match change {
                Change::Add(rules) => Change::Add(control.add_rules(SavedRules { rules }).await?.into_inner().rules),
                Change::Remove(rules) => {
                    Change::Remove(control.remove_rules(SavedRules { rules }).await?.into_inner().rules)
                }
                Change::Trust(directory, trusted) => {
                    let reply = control.set_trust(TrustRequest { directory, trusted }).await?;
                    Change::Trust(reply.into_inner().directory, trusted)
                }
            };
            Update::Changed { change, undoing }
        }
        Request::Review(project) => {
            let read = |path: &String| (path.clone(), read_for_review(path).map_err(|error| error.to_string()));
            let files = project.project_files.iter().map(read).collect();
            Update::Review { directory: project.path, files }
        }
    })
}

/// A cloned project chooses what its files are, so this opens no pipe or device and reads a bounded amount.
fn read_for_review(path: &str) -> io::Result<String> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    if File::open(path)?.take(REVIEW_BYTES + 1).read_to_end(&mut bytes)? as u64 > REVIEW_BYTES {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}
