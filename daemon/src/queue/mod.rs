//! The calls that wait for a person. Each ends exactly once.

mod pending;
#[cfg(test)]
mod tests;

use std::time::Duration;

use assent_config::formats::settings::Asks as Limits;
use assent_log::{How, Log};
use assent_policy::{Call, Decision, Source, Verdict};
use assent_proto::v1::Asks;
use assent_proto::v1::event::Kind;
use parking_lot::Mutex;
use tokio::sync::{Notify, broadcast, oneshot, watch};
use tokio::time::Instant;

use self::pending::{Caller, Outcome, Pending, State};

/// The most text that the waiting calls may hold together, so that a list of them fits in one message.
const MAX_BYTES: usize = 64 << 20;

pub struct Queue {
    state: Mutex<State>,
    attendance: watch::Sender<Attendance>,
    /// Notified when an ask may have missed a change of policy.
    pub unsettled: Notify,
}

#[derive(Clone, Copy, Default)]
struct Attendance {
    inboxes: usize,
    last_left: Option<Instant>,
}

pub struct Answer {
    pub decision: Decision,
    pub message: String,
    pub by: String,
}

/// A caller's place in the queue. Dropping it withdraws the call.
pub struct Place<'a> {
    queue: &'a Queue,
    /// Of the ask, and of this caller's decision.
    ids: (String, String),
    clock: Clock,
    ending: oneshot::Receiver<Verdict>,
    /// What the caller is told if the queue itself is gone.
    asked: Verdict,
}

/// When an ask was made, and how long it may wait.
#[derive(Clone, Copy)]
struct Clock {
    asked: Instant,
    limits: Limits,
}

impl Clock {
    fn deadline(&self, attendance: Attendance) -> Instant {
        let after = |start: Instant, seconds: u32| start + Duration::from_secs(seconds.into());
        let attended = after(self.asked, self.limits.timeout_seconds);
        match attendance {
            Attendance { inboxes: 1.., .. } => attended,
            // An inbox that is closed and opened again finds the asks still there.
            Attendance { last_left: Some(left), .. } if left > self.asked => {
                attended.min(after(left, self.limits.unattended_timeout_seconds))
            }
            _ => after(self.asked, self.limits.unattended_timeout_seconds),
        }
    }
}

impl Queue {
    pub fn new(log: Log) -> Self {
        Self { state: Mutex::new(State::new(log)), attendance: watch::Sender::default(), unsettled: Notify::new() }
    }

    pub fn len(&self) -> usize {
        self.state.lock().len()
    }

    pub fn inboxes(&self) -> usize {
        self.attendance.borrow().inboxes
    }

    /// The asks, oldest first, and every change from then on.
    pub fn subscribe(&self) -> (Asks, broadcast::Receiver<Kind>) {
        let state = self.state.lock();
        (state.snapshot(*self.attendance.borrow()), state.events.subscribe())
    }

    /// An inbox counts as attached until the guard is dropped.
    pub fn attach(&self) -> impl Drop {
        struct Attached<'a>(&'a Queue);
        impl Drop for Attached<'_> {
            fn drop(&mut self) {
                self.0.attendance.send_modify(|known| {
                    *known = Attendance { inboxes: known.inboxes - 1, last_left: Some(Instant::now()) }
                });
            }
        }
        self.attendance.send_modify(|known| known.inboxes += 1);
        Attached(self)
    }

    /// The call that an ask shows.
    pub fn call(&self, id: &str) -> Option<Call> {
        Some(self.state.lock().get(id)?.callers.first()?.call.clone())
    }

    /// `verdict` is the ask that `call` was given, with its id.
    pub fn join(&self, call: Call, verdict: Verdict, limits: Limits) -> Place<'_> {
        let (reply, ending) = oneshot::channel();
        let caller = Caller::new(call, verdict.clone(), reply);
        let mut clock = Clock { asked: caller.since, limits };
        let mut state = self.state.lock();
        let twin = state.twin_of(&caller.call);
        let mut id = verdict.id.clone();
        if state.is_closed {
            let _ = state.end(caller, &shut_down());
        } else if (twin.is_none() && state.len() >= limits.max_pending.get()) || state.bytes + caller.bytes > MAX_BYTES
        {
            let why = format!("The queue of asks is full ({} are waiting), so nobody was asked.", state.len());
            let _ = state.end(caller, &Outcome::unanswered(How::QueueFull, why));
        } else {
            let pending = state.insert(twin, caller, clock);
            (id, clock) = (pending.id.clone(), pending.clock);
            state.announce(&id, *self.attendance.borrow());
        }
        Place { queue: self, ids: (id, verdict.id.clone()), clock, ending, asked: verdict }
    }

    /// Returns what the ask's first caller was told, or `None` if the ask has already ended. `judge` gives a call's
    /// verdict under the current policy, whose deny beats an allow.
    pub fn answer(&self, id: &str, answer: &Answer, judge: impl Fn(&Call) -> Option<Verdict>) -> Option<Verdict> {
        // Judging may be slow, so it is done outside the lock, and again for any caller that joined meanwhile.
        let mut judged = foldhash::HashMap::default();
        loop {
            let mut state = self.state.lock();
            let callers = state.get(id)?.callers.iter().filter(|caller| !judged.contains_key(&caller.verdict.id));
            let unjudged: Vec<_> = callers.map(|caller| (caller.verdict.id.clone(), caller.call.clone())).collect();
            if unjudged.is_empty() {
                let outcome = |caller: &Caller| match judged.remove(&caller.verdict.id).flatten() {
                    Some(now @ Verdict { decision: Decision::Deny, .. }) if answer.decision == Decision::Allow => {
                        Some(Outcome::Settled(now))
                    }
                    _ => Some(Outcome::answered(answer)),
                };
                return state.end_where(id, *self.attendance.borrow(), outcome);
            }
            drop(state);
            judged.extend(unjudged.into_iter().map(|(caller, call)| (caller, judge(&call))));
        }
    }

    /// Ends each call that `judge` no longer asks about.
    pub fn settle(&self, judge: impl Fn(&Call) -> Option<Verdict>) {
        let callers = |pending: &Pending| -> Vec<_> {
            pending
                .callers
                .iter()
                .map(|caller| (pending.id.clone(), caller.verdict.id.clone(), caller.call.clone()))
                .collect()
        };
        let ids: Vec<_> = self.state.lock().all().map(|pending| pending.id.clone()).collect();
        for (id, caller, call) in ids.iter().flat_map(|id| self.state.lock().get(id).map(callers).unwrap_or_default()) {
            match judge(&call) {
                Some(now) if now.decision != Decision::Ask => self.end_one(&id, &caller, Outcome::Settled(now)),
                Some(now) => self.state.lock().restate(&id, &caller, now, *self.attendance.borrow()),
                None => {}
            }
        }
    }

    /// Denies every waiting call, and every later one.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        for id in state.all().map(|pending| pending.id.clone()).collect::<Vec<_>>() {
            state.end_where(&id, *self.attendance.borrow(), |_| Some(shut_down()));
        }
    }

    fn end_one(&self, id: &str, caller: &str, outcome: Outcome) {
        let mut outcome = Some(outcome);
        self.state
            .lock()
            .end_where(id, *self.attendance.borrow(), |other| outcome.take_if(|_| other.verdict.id == caller));
    }
}

fn shut_down() -> Outcome {
    Outcome::unanswered(How::Shutdown, "Assent shut down before anyone answered.".into())
}

impl Place<'_> {
    /// An allow or a deny.
    pub async fn wait(mut self) -> Verdict {
        let mut attendance = self.queue.attendance.subscribe();
        loop {
            let now = *attendance.borrow_and_update();
            tokio::select! {
                biased;
                verdict = &mut self.ending => {
                    return verdict.unwrap_or_else(|_| Verdict { decision: Decision::Deny, source: Source::Queue, ..self.asked.clone() });
                }
                _ = attendance.changed() => {}
                () = tokio::time::sleep_until(self.clock.deadline(now)) => {
                    let inbox = if now.inboxes == 0 { ", and no inbox is open" } else { "" };
                    let why = format!("Nobody answered within {} s{inbox}. This is a time-out, not a refusal.", self.clock.asked.elapsed().as_secs());
                    let timed_out = |_: &_| Some(Outcome::unanswered(How::TimedOut, why.clone()));
                    self.queue.state.lock().end_where(&self.ids.0, now, timed_out);
                }
            }
        }
    }
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let (id, caller) = &self.ids;
        self.queue.end_one(id, caller, Outcome::unanswered(How::Withdrawn, "Its caller left.".into()));
    }
}
