//! Where calls are judged: in the daemon, or in this process.

use anyhow::Result;
use assent_client::{Client, Error, anchor};
use assent_config::Places;
use assent_engine::Engine;
use assent_log::Log;
use assent_policy::{Call, Decision, Filtered, Verdict};

#[derive(clap::Args)]
pub struct Route {
    /// Judge in this process, without the daemon
    #[arg(long)]
    no_daemon: bool,
}

impl Route {
    /// Starts the daemon if it is wanted and not running.
    pub async fn open(&self, places: &Places) -> Result<Evaluator> {
        if self.no_daemon {
            return Ok(Evaluator::local(places));
        }
        Ok(Evaluator::Daemon(Box::new(Client::start(places, std::env::current_exe()?).await?)))
    }
}

pub enum Evaluator {
    Daemon(Box<Client>),
    Local(Box<Engine>, Log),
}

impl Evaluator {
    pub fn local(places: &Places) -> Self {
        let engine = Engine::new(places.clone());
        let log = engine.open_log(false);
        Self::Local(Box::new(engine), log)
    }

    pub async fn evaluate(&mut self, mut call: Call) -> Result<Verdict, Error> {
        match self {
            Self::Daemon(client) => client.evaluate(call).await,
            Self::Local(engine, log) => {
                anchor(&mut call)?;
                let waits = call.wait && !call.only_if_attended;
                let mut verdict = engine.decide(call, log)?;
                if waits && verdict.decision == Decision::Ask {
                    verdict.notes.push("The call did not wait, since only the daemon can ask a person.".into());
                }
                Ok(verdict)
            }
        }
    }

    /// The directories of `asker` are absolute.
    pub async fn filter(&mut self, asker: &Call, paths: &[impl AsRef<str>]) -> Result<Filtered, Error> {
        match self {
            Self::Daemon(client) => client.filter(asker, paths).await,
            Self::Local(engine, _) => Ok(engine.filter(asker, paths)?),
        }
    }
}
