//! `ControlService`, which people call.

use std::sync::Arc;

use assent_engine::Unsaved;
use assent_policy::remember::{Breadth, Proposed, SavedRule};
use assent_policy::{Decision, InvalidCall};
use assent_proto::v1::control_service_server::ControlService;
use assent_proto::v1::{self, Empty};
use assent_proto::{parse_decision, parse_name};
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status};

use crate::queue::Answer;
use crate::sockets::caller;
use crate::{Daemon, feed, invalid, process};

/// The longest message to an agent, in bytes.
const MAX_MESSAGE: usize = 4096;

pub struct Service(pub Arc<Daemon>);

type Reply<T> = Result<Response<T>, Status>;

#[tonic::async_trait]
impl ControlService for Service {
    type WatchStream = ReceiverStream<Result<v1::Event, Status>>;

    async fn list_asks(&self, _: Request<Empty>) -> Reply<v1::Asks> {
        Ok(self.0.queue.subscribe().0.into())
    }

    async fn watch(&self, _: Request<Empty>) -> Reply<Self::WatchStream> {
        Ok(feed::watch(self.0.clone()).into())
    }

    async fn propose_rules(&self, request: Request<v1::ProposeRequest>) -> Reply<v1::Proposal> {
        let v1::ProposeRequest { id, decision, scope, breadth } = request.into_inner();
        let (decision, scope) = (answer_of(decision)?, parse_name("scope", &scope).map_err(invalid)?);
        let breadth =
            if breadth.is_empty() { Breadth::Usual } else { parse_name("breadth", &breadth).map_err(invalid)? };
        let call = self.0.queue.call(&id).ok_or_else(|| ended(&id))?;
        let proposal =
            match self.0.aside(move |daemon| daemon.engine.propose(&call, decision, scope, breadth, Vec::new())).await?
            {
                Ok(rules) => v1::Proposal { rules: v1::SavedRules::from(rules).rules, refusal: String::new() },
                Err(refusal) => v1::Proposal { rules: Vec::new(), refusal },
            };
        Ok(proposal.into())
    }

    async fn resolve_ask(&self, request: Request<v1::ResolveRequest>) -> Reply<v1::ResolveReply> {
        let by = process::describe(caller(&request));
        Ok(self.0.aside(move |daemon| daemon.resolve(request.into_inner(), by)).await??.into())
    }

    async fn list_rules(&self, _: Request<Empty>) -> Reply<v1::SavedRules> {
        self.rules(|daemon| Ok(daemon.engine.list_rules()?)).await
    }

    async fn add_rules(&self, request: Request<v1::SavedRules>) -> Reply<v1::SavedRules> {
        let rules = request.into_inner().try_into().map_err(invalid)?;
        self.rules(|daemon| daemon.engine.add_rules(rules)).await
    }

    async fn remove_rules(&self, request: Request<v1::SavedRules>) -> Reply<v1::SavedRules> {
        let rules = request.into_inner().try_into().map_err(invalid)?;
        self.rules(|daemon| daemon.engine.remove_rules(rules)).await
    }

    async fn set_trust(&self, request: Request<v1::TrustRequest>) -> Reply<v1::TrustReply> {
        let v1::TrustRequest { directory, trusted } = request.into_inner();
        let directory =
            self.0.aside(move |daemon| daemon.engine.set_trust(&directory, trusted)).await?.map_err(unsaved)?;
        Ok(v1::TrustReply { directory }.into())
    }

    async fn get_status(&self, request: Request<v1::StatusRequest>) -> Reply<v1::Status> {
        let cwd = request.into_inner().cwd;
        let status = self.0.aside(move |daemon| {
            if !cwd.is_empty() {
                daemon.engine.policy_at(&cwd).map_err(invalid)?;
            }
            daemon.log.flush();
            Ok(daemon.status().into())
        });
        status.await?
    }

    async fn reload(&self, _: Request<Empty>) -> Reply<v1::Status> {
        self.0.aside(|daemon| daemon.engine.reload()).await?;
        Ok(self.0.status().into())
    }

    async fn stop(&self, request: Request<Empty>) -> Reply<Empty> {
        self.0.stop(format!("asked by {}", process::describe(caller(&request))));
        Ok(Empty {}.into())
    }
}

impl Service {
    async fn rules(
        &self,
        work: impl FnOnce(&Daemon) -> Result<Vec<SavedRule>, Unsaved> + Send + 'static,
    ) -> Reply<v1::SavedRules> {
        Ok(Response::new(self.0.aside(work).await?.map_err(unsaved)?.into()))
    }
}

impl Daemon {
    fn resolve(&self, request: v1::ResolveRequest, by: String) -> Result<v1::ResolveReply, Status> {
        let v1::ResolveRequest { id, decision, message, remember, rules } = request;
        let decision = answer_of(decision)?;
        if message.len() > MAX_MESSAGE {
            return Err(Status::invalid_argument(format!("the message is longer than {MAX_MESSAGE} bytes")));
        }
        let scope = (!remember.is_empty()).then(|| parse_name("scope", &remember)).transpose().map_err(invalid)?;
        let edited = rules
            .into_iter()
            .map(|rule| Ok(Proposed { category: parse_name("category", &rule.category)?, pattern: rule.pattern }));
        let edited = edited.collect::<Result<_, InvalidCall>>().map_err(invalid)?;

        let _answering = self.answering.lock();
        let call = self.queue.call(&id).ok_or_else(|| ended(&id))?;
        // A deny that was saved a moment ago must not lose to this answer.
        self.engine.refresh();
        let judge = |call: &_| self.engine.evaluate(call).ok();
        let mut saved = Vec::new();
        if let Some(scope) = scope.filter(|_| judge(&call).is_some_and(|verdict| verdict.decision == Decision::Ask)) {
            let refused = |why| {
                Status::failed_precondition(format!("this answer cannot be remembered for the scope `{scope}`: {why}"))
            };
            let rules = self.engine.propose(&call, decision, scope, Breadth::Usual, edited).map_err(refused)?;
            saved = self.engine.add_rules(rules).map_err(unsaved)?;
        }
        let verdict =
            self.queue.answer(&id, &Answer { decision, message, by }, judge).ok_or_else(|| match saved.len() {
                0 => ended(&id),
                _ => Status::not_found(format!(
                    "the ask {id} ended just before this answer, whose rules were saved all the same"
                )),
            })?;
        Ok(v1::ResolveReply { verdict: Some(verdict.into()), saved: v1::SavedRules::from(saved).rules })
    }

    /// Ends each waiting ask that a change of policy decides.
    pub(crate) async fn keep_settling(self: Arc<Self>) {
        let mut changes = self.engine.changes();
        loop {
            tokio::select! {
                _ = changes.changed() => {}
                () = self.queue.unsettled.notified() => {}
            }
            if self.queue.len() > 0 {
                let settling = self.aside(|daemon| {
                    let _answering = daemon.answering.lock();
                    daemon.queue.settle(|call| daemon.engine.evaluate(call).ok());
                });
                drop(settling.await);
            }
        }
    }
}

fn answer_of(decision: i32) -> Result<Decision, Status> {
    let answer = parse_decision(decision).ok().filter(|decision| *decision != Decision::Ask);
    answer.ok_or_else(|| Status::invalid_argument("an answer is an allow or a deny"))
}

fn ended(id: &str) -> Status {
    Status::not_found(format!("no ask with the id `{id}` is waiting; it may have ended already"))
}

fn unsaved(error: Unsaved) -> Status {
    match error {
        Unsaved::Refused(why) => Status::invalid_argument(why),
        Unsaved::File(_) => Status::failed_precondition(error.to_string()),
    }
}
