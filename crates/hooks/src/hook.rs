//! Answers one event of an agent. Most agents run the tool when a hook fails, so every failure here is a deny.

use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{Result, anyhow};
use assent_config::Places;
use assent_policy::{normalise_from, printable};
use serde_json::Value;

use crate::adapters::working_directory;
use crate::event::{Answer, Event, Stage};
use crate::judge::{INTERNAL_ERROR, Judge};
use crate::process::Process;
use crate::{Agent, payload, ruling, screening};

#[derive(Clone, Debug)]
pub struct Hook {
    pub agent: Agent,
    /// The `[agent.NAME]` whose rules apply, if not the default.
    pub policy_agent: Option<String>,
    pub places: Places,
    /// In seconds. By default it is just under the agent's own default time-out.
    pub deadline: Option<u64>,
}

impl Hook {
    /// The reply to the event in `input`; `None` says nothing.
    pub fn respond(&self, input: impl Read) -> Option<Value> {
        let adapter = self.agent.adapter();
        let refusal = |error| format!("Assent could not judge this call: {}.", printable(&format!("{error:#}")));
        let mut event = match guarded(|| self.read(input)) {
            Ok(event) => event?,
            Err(error) => return adapter.answer(Stage::Before, &Answer::Deny(refusal(error))),
        };
        guarded(|| self.judge(&mut event)).unwrap_or_else(|error| match event.stage {
            Stage::After => adapter.replace(screening::blank(adapter, &event, &refusal(error))),
            stage => adapter.answer(stage, &Answer::Deny(refusal(error))),
        })
    }

    fn read(&self, input: impl Read) -> Result<Option<Event>> {
        let process = Process::of(self.agent);
        let Some(mut event) = self.agent.adapter().read(payload::read(input)?, &process)? else { return Ok(None) };
        let context = &mut event.context;
        if !context.cwd.starts_with('/') {
            context.cwd = normalise_from(&working_directory(), &context.cwd);
        }
        context.agent_pid = process.id;
        context.agent = self.policy_agent.clone().unwrap_or_default();
        for parent in context.parents.iter_mut().filter(|parent| parent.agent.is_empty()) {
            parent.agent.clone_from(&context.agent);
        }
        Ok(Some(event))
    }

    fn judge(&self, event: &mut Event) -> Result<Option<Value>> {
        event.anchor(&self.places.home);
        let seconds = self.deadline.unwrap_or(self.agent.default_deadline());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let reply = runtime.block_on(async {
            tokio::time::timeout(Duration::from_secs(seconds), self.reply(event, &mut Judge::new(self.places.clone())))
                .await
        });
        runtime.shutdown_background();
        reply.map_err(|_| anyhow!("no answer came within {seconds} s"))?
    }

    async fn reply(&self, event: &Event, judge: &mut Judge) -> Result<Option<Value>> {
        let adapter = self.agent.adapter();
        if event.stage == Stage::After {
            return Ok(screening::screen(adapter, event, judge).await?.and_then(|output| adapter.replace(output)));
        }
        let answer = ruling::rule(event, judge).await?;
        let reply = adapter.answer(event.stage, &answer);
        let may_run = event.stage == Stage::Before && !matches!(answer, Answer::Deny(_));
        Ok(if may_run { adapter.amend(event, reply) } else { reply })
    }
}

fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!(INTERNAL_ERROR)))
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    struct Panicking;

    impl Read for Panicking {
        fn read(&mut self, _: &mut [u8]) -> std::io::Result<usize> {
            panic!("a bug")
        }
    }

    #[test]
    fn a_panic_is_a_deny() {
        for &agent in Agent::VARIANTS {
            let places = Places::from_variables(|_| Some("/nowhere".into())).unwrap();
            let hook = Hook { agent, policy_agent: None, places, deadline: None };
            let reply = hook.respond(Panicking).unwrap().to_string();
            assert!(reply.contains("\"deny\"") && reply.contains("internal error"), "{reply}");
        }
    }
}
