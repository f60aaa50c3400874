//! `PolicyService`, which agents call.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use assent_policy::{Call, Decision, InvalidCall, Verdict};
use assent_proto::v1;
use assent_proto::v1::policy_service_server::PolicyService;
use tokio::runtime::Handle;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

use crate::sockets::caller;
use crate::{Daemon, invalid, process};

/// Filtering this many takes long enough to keep other callers off a core.
const MANY_RESULTS: usize = 500;

pub struct Service(pub Arc<Daemon>);

#[tonic::async_trait]
impl PolicyService for Service {
    type EvaluateStreamStream = Pin<Box<dyn Stream<Item = Result<v1::Verdict, Status>> + Send>>;

    async fn evaluate(&self, request: Request<v1::Call>) -> Result<Response<v1::Verdict>, Status> {
        let (daemon, caller) = (&self.0, caller(&request));
        let call = daemon.read(request.into_inner(), caller).map_err(invalid)?;
        let waiting = call.wait.then(|| (call.clone(), daemon.engine.changes()));
        let mut verdict = daemon.decide(call, caller).await.map_err(invalid)?;
        if let Some((call, changes)) = waiting
            && verdict.decision == Decision::Ask
            && (!call.only_if_attended || daemon.queue.inboxes() > 0)
            && (!call.only_if_by_policy || verdict.is_by_policy())
        {
            let place = daemon.queue.join(call, verdict, daemon.engine.settings().asks);
            // A change between the verdict and the queue has settled the other asks without this one.
            if changes.has_changed().unwrap_or_default() {
                daemon.queue.unsettled.notify_one();
            }
            verdict = place.wait().await;
        }
        Ok(Response::new(verdict.into()))
    }

    async fn evaluate_stream(
        &self,
        request: Request<Streaming<v1::Call>>,
    ) -> Result<Response<Self::EvaluateStreamStream>, Status> {
        let (daemon, caller) = (self.0.clone(), caller(&request));
        let verdicts = request.into_inner().then(move |call| {
            let daemon = daemon.clone();
            async move {
                // One busy stream must leave turns for the other callers.
                tokio::task::coop::consume_budget().await;
                let outcome = match daemon.read(call?, caller) {
                    Ok(call) => daemon.decide(call, caller).await,
                    Err(invalid) => Err(invalid),
                };
                Ok(outcome.map_or_else(Into::into, Into::into))
            }
        });
        Ok(Response::new(Box::pin(verdicts)))
    }

    async fn filter_results(&self, request: Request<v1::FilterRequest>) -> Result<Response<v1::FilterReply>, Status> {
        let caller = caller(&request);
        let v1::FilterRequest { paths, workspace, cwd, agent, session, parents } = request.into_inner();
        let asker = self
            .0
            .read(v1::Call { workspace, cwd, agent, session, parents, ..Default::default() }, caller)
            .map_err(invalid)?;
        let pool = if paths.len() < MANY_RESULTS { &Handle::current() } else { &self.0.background };
        let filtered = self.0.on(pool, move |daemon| daemon.engine.filter(&asker, &paths)).await?;
        Ok(Response::new(filtered.map_err(invalid)?.into()))
    }
}

impl Daemon {
    fn read(&self, call: v1::Call, caller: u32) -> Result<Call, InvalidCall> {
        let mut call = Call::try_from(call).inspect_err(|invalid| self.log.invalid(&invalid.0))?;
        if call.workspace.is_empty() && call.cwd.is_empty() {
            call.cwd = process::directory(caller).unwrap_or_default();
        }
        call.cut_preview();
        Ok(call)
    }

    async fn decide(self: &Arc<Self>, call: Call, caller: u32) -> Result<Verdict, InvalidCall> {
        let started = Instant::now();
        let is_agent_known = call.agent_pid == 0 || self.agents.register(call.agent_pid, caller);
        let (mut outcome, call) = match self.engine.evaluate_if_quick(&call) {
            Some(outcome) => (outcome, call),
            None => {
                let slow = self.aside(|daemon| (daemon.engine.evaluate(&call), call));
                slow.await.map_err(|failure| InvalidCall(failure.message().into()))?
            }
        };
        if let Ok(verdict) = &mut outcome {
            let note = "`agent_pid` was ignored: it is neither the caller nor its ancestor.";
            verdict.notes.extend((!is_agent_known).then(|| note.into()));
            self.decisions.fetch_add(1, Ordering::Relaxed);
            self.feed.decided(&call, verdict);
        }
        assent_engine::record(&self.log, call, outcome, started)
    }
}
