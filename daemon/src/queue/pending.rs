//! The queue's entries, and the one way out of it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use assent_log::{Ending, How, Log};
use assent_policy::{Call, Decision, Source, Verdict, canonical_tool};
use assent_proto::v1::event::Kind;
use assent_proto::v1::{self, Asks};
use foldhash::HashMap;
use tokio::sync::{broadcast, oneshot};
use tokio::time::Instant;

use super::{Answer, Attendance, Clock};
use crate::now_in_milliseconds;

pub(super) struct State {
    /// By order of arrival.
    asks: BTreeMap<u64, Pending>,
    arrivals: u64,
    by_id: HashMap<String, u64>,
    /// By the hash of their question.
    by_question: HashMap<u64, u64>,
    pub bytes: usize,
    pub is_closed: bool,
    pub events: broadcast::Sender<Kind>,
    log: Log,
}

/// One ask, shared by identical calls.
pub(super) struct Pending {
    pub id: String,
    pub clock: Clock,
    /// Never empty.
    pub callers: Vec<Caller>,
    asked_at: i64,
    question: u64,
}

pub(super) struct Caller {
    pub call: Call,
    pub verdict: Verdict,
    pub since: Instant,
    pub bytes: usize,
    reply: oneshot::Sender<Verdict>,
}

pub(super) enum Outcome {
    /// The policy now decides the call.
    Settled(Verdict),
    Told {
        decision: Decision,
        how: How,
        reason: String,
        by: String,
        message: String,
    },
}

impl Outcome {
    pub fn unanswered(how: How, reason: String) -> Self {
        Self::Told { decision: Decision::Deny, how, reason, by: String::new(), message: String::new() }
    }

    pub fn answered(Answer { decision, message, by }: &Answer) -> Self {
        let verb = if *decision == Decision::Allow { "allowed" } else { "denied" };
        let reason = if message.is_empty() {
            format!("A person {verb} this call.")
        } else {
            format!("A person {verb} this call: {message}")
        };
        Self::Told { decision: *decision, how: How::Answered, reason, by: by.clone(), message: message.clone() }
    }
}

impl Caller {
    pub fn new(mut call: Call, verdict: Verdict, reply: oneshot::Sender<Verdict>) -> Self {
        call.workspace = verdict.workspace.to_string();
        call.agent = call.agent().into();
        if call.cwd.is_empty() {
            call.cwd.clone_from(&call.workspace);
        }
        let parts = verdict.parts.iter().map(|part| part.subject.len() + part.reason.len() + 256);
        Self { bytes: call.size() + parts.sum::<usize>(), since: Instant::now(), call, verdict, reply }
    }
}

/// What a person is asked: the call, whoever made it. The preview counts, or one answer would pass an unseen edit.
fn question(call: &Call) -> impl std::hash::Hash + PartialEq {
    let Call { tool, command, paths, url, read_only, workspace, cwd, agent, mode, parents, preview, .. } = call;
    (canonical_tool(tool), command, paths, url, read_only, workspace, cwd, agent, mode, parents, preview)
}

impl State {
    pub fn new(log: Log) -> Self {
        let (asks, arrivals, by_id, by_question, bytes, is_closed) = Default::default();
        Self { asks, arrivals, by_id, by_question, bytes, is_closed, events: broadcast::Sender::new(1024), log }
    }

    pub fn len(&self) -> usize {
        self.asks.len()
    }

    pub fn all(&self) -> impl Iterator<Item = &Pending> {
        self.asks.values()
    }

    pub fn get(&self, id: &str) -> Option<&Pending> {
        self.asks.get(self.by_id.get(id)?)
    }

    pub fn snapshot(&self, attendance: Attendance) -> Asks {
        Asks { asks: self.all().map(|pending| pending.to_wire(attendance)).collect() }
    }

    /// The arrival number of the ask that is identical to `call`.
    pub fn twin_of(&self, call: &Call) -> Option<u64> {
        let arrival = *self.by_question.get(&self.by_question.hasher().hash_one(question(call)))?;
        (question(&self.asks.get(&arrival)?.callers[0].call) == question(call)).then_some(arrival)
    }

    pub fn insert(&mut self, twin: Option<u64>, caller: Caller, clock: Clock) -> &Pending {
        self.arrivals += 1;
        self.bytes += caller.bytes;
        let pending = self.asks.entry(twin.unwrap_or(self.arrivals)).or_insert_with(|| {
            let (id, question) =
                (caller.verdict.id.clone(), self.by_question.hasher().hash_one(question(&caller.call)));
            self.by_id.insert(id.clone(), self.arrivals);
            self.by_question.insert(question, self.arrivals);
            Pending { id, clock, callers: Vec::new(), asked_at: now_in_milliseconds(), question }
        });
        pending.callers.push(caller);
        pending
    }

    /// Tells the inboxes an ask's current state.
    pub fn announce(&self, id: &str, attendance: Attendance) {
        if let Some(pending) = self.get(id).filter(|_| self.events.receiver_count() > 0) {
            drop(self.events.send(Kind::Asked(pending.to_wire(attendance).into())));
        }
    }

    /// Keeps the reason for an ask current.
    pub fn restate(&mut self, id: &str, caller: &str, now: Verdict, attendance: Attendance) {
        let pending = self.by_id.get(id).and_then(|arrival| self.asks.get_mut(arrival));
        let caller = pending.and_then(|pending| pending.callers.iter_mut().find(|other| other.verdict.id == caller));
        if let Some(Caller { verdict, .. }) =
            caller.filter(|caller| (&caller.verdict.parts, &caller.verdict.notes) != (&now.parts, &now.notes))
        {
            *verdict = Verdict { id: std::mem::take(&mut verdict.id), ..now };
            self.announce(id, attendance);
        }
    }

    /// Ends those of an ask's callers that are given an outcome, and the ask with the last of them. Returns what the
    /// first was told.
    pub fn end_where(
        &mut self,
        id: &str,
        attendance: Attendance,
        mut outcome: impl FnMut(&Caller) -> Option<Outcome>,
    ) -> Option<Verdict> {
        let arrival = *self.by_id.get(id)?;
        let mut pending = self.asks.remove(&arrival)?;
        let mut first = None;
        for caller in std::mem::take(&mut pending.callers) {
            let Some(outcome) = outcome(&caller) else {
                pending.callers.push(caller);
                continue;
            };
            self.bytes -= caller.bytes;
            first = first.or(Some(self.end(caller, &outcome)));
        }
        if let Some(told) = first.as_ref().filter(|_| pending.callers.is_empty()) {
            self.by_id.remove(id);
            self.by_question.remove(&pending.question);
            let decision = v1::Decision::from(told.decision).into();
            drop(self.events.send(Kind::Ended(v1::Ended { id: id.into(), decision, reason: told.reason.clone() })));
        } else {
            self.asks.insert(arrival, pending);
            first.iter().for_each(|_| self.announce(id, attendance));
        }
        first
    }

    /// Tells a caller how its call ended, and logs that.
    pub fn end(&self, Caller { verdict: asked, since, reply, .. }: Caller, outcome: &Outcome) -> Verdict {
        let (told, how, by, message) = match outcome {
            Outcome::Settled(now) => {
                let reason = format!("A change of policy settled this ask. {}", now.reason);
                (Verdict { reason, id: asked.id, ..now.clone() }, How::Settled, String::new(), String::new())
            }
            Outcome::Told { decision, how, reason, by, message } => {
                let (source, reason) = match how {
                    How::Answered => (Source::Person, reason.clone()),
                    _ => (Source::Queue, format!("{reason} {}", asked.reason)),
                };
                (
                    Verdict { decision: *decision, reason, source, firm: false, ..asked },
                    *how,
                    by.clone(),
                    message.clone(),
                )
            }
        };
        self.log.ending(Ending {
            id: told.id.clone(),
            decision: told.decision,
            how,
            by,
            waited: since.elapsed(),
            message,
        });
        drop(reply.send(told.clone()));
        told
    }
}

impl Pending {
    fn to_wire(&self, attendance: Attendance) -> v1::Ask {
        v1::Ask {
            id: self.id.clone(),
            call: Some(self.callers[0].call.clone().into()),
            verdict: Some(self.callers[0].verdict.clone().into()),
            asked_at: self.asked_at,
            expires_at: self.asked_at + (self.clock.deadline(attendance) - self.clock.asked).as_millis() as i64,
            callers: self.callers.len() as u32,
        }
    }
}
