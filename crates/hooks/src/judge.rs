//! Gets verdicts from the daemon, or from the same engine in this process when no daemon answers.

use std::time::Instant;

use anyhow::Result;
use assent_client::{Client, Error};
use assent_config::Places;
use assent_engine::{Engine, record};
use assent_policy::{Call, Decision, Filtered, Verdict};

pub(crate) struct Judge {
    places: Places,
    daemon: Daemon,
    engine: Option<Engine>,
}

enum Daemon {
    Untried,
    Connected(Client),
    Absent,
    /// It hung, died or would not start, and is not tried again.
    Lost,
}

impl Judge {
    pub fn new(places: Places) -> Self {
        Self { places, daemon: Daemon::Untried, engine: None }
    }

    /// Starts the daemon only for an ask that must wait. If that fails, the ask is returned.
    pub async fn evaluate(&mut self, mut call: Call) -> Result<Verdict> {
        if let Some(verdict) = self.by_daemon(async |client| client.evaluate(call.clone()).await).await? {
            return Ok(verdict);
        }
        let started = Instant::now();
        let outcome = assent_client::anchor(&mut call).and_then(|()| self.engine().evaluate(&call));
        let asks = outcome.as_ref().is_ok_and(|verdict| verdict.decision == Decision::Ask && verdict.is_by_policy());
        if asks && call.wait && !call.only_if_attended && matches!(self.daemon, Daemon::Absent) {
            let client = Client::start(&self.places, std::env::current_exe()?).await;
            self.daemon = client.map_or(Daemon::Lost, Daemon::Connected);
            if let Some(verdict) = self.by_daemon(async |client| client.evaluate(call.clone()).await).await? {
                return Ok(verdict);
            }
        }
        let log = self.engine().open_log(false);
        let outcome = record(&log, call, outcome, started);
        log.flush();
        Ok(outcome?)
    }

    pub async fn filter(&mut self, asker: &Call, paths: &[String]) -> Result<Filtered> {
        match self.by_daemon(async |client| client.filter(asker, paths).await).await? {
            Some(filtered) => Ok(filtered),
            None => Ok(self.engine().filter(asker, paths)?),
        }
    }

    /// `None` if no daemon answers.
    async fn by_daemon<T>(&mut self, request: impl AsyncFnOnce(&mut Client) -> Result<T, Error>) -> Result<Option<T>> {
        if let Daemon::Untried = self.daemon {
            self.daemon = match Client::connect(&self.places).await {
                Ok(client) => Daemon::Connected(client),
                Err(Error::NotRunning(_)) => Daemon::Absent,
                Err(_) => Daemon::Lost,
            };
        }
        let Daemon::Connected(client) = &mut self.daemon else { return Ok(None) };
        match request(client).await {
            Err(Error::NotRunning(_) | Error::Unreachable(_)) => {
                self.daemon = Daemon::Lost;
                Ok(None)
            }
            outcome => Ok(Some(outcome?)),
        }
    }

    fn engine(&mut self) -> &Engine {
        self.engine.get_or_insert_with(|| Engine::new(self.places.clone()))
    }
}
