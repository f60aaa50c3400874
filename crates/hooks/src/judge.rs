//! Gets verdicts from the daemon, or from the same engine in this process when no daemon answers.

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use anyhow::{Result, anyhow};
use assent_client::{Client, Error};
use assent_config::Places;
use assent_engine::{Engine, record};
use assent_policy::{Call, Decision, Filtered, Verdict};

pub(crate) const INTERNAL_ERROR: &str = "an internal error occurred";

pub(crate) struct Judge {
    places: Places,
    daemon: Daemon,
    engine: Arc<OnceLock<Engine>>,
}

enum Daemon {
    Untried,
    Connected(Client),
    Absent,
    /// It hung, died, is of another version or would not start, and is not tried again.
    Lost,
}

impl Judge {
    pub fn new(places: Places) -> Self {
        Self { places, daemon: Daemon::Untried, engine: Arc::default() }
    }

    /// Starts the daemon only for an ask that must wait. If that fails, the ask is returned.
    pub async fn evaluate(&mut self, mut call: Call) -> Result<Verdict> {
        if let Some(verdict) = self.by_daemon(async |client| client.evaluate(call.clone()).await).await? {
            return Ok(verdict);
        }
        let started = Instant::now();
        assent_client::anchor(&mut call)?;
        let (outcome, call) = self.locally(|engine| (engine.evaluate(&call), call)).await?;
        let asks = outcome.as_ref().is_ok_and(|verdict| verdict.decision == Decision::Ask && verdict.is_by_policy());
        if asks && call.wait && !call.only_if_attended && matches!(self.daemon, Daemon::Absent) {
            let client = Client::start(&self.places, std::env::current_exe()?).await;
            self.daemon = client.map_or(Daemon::Lost, Daemon::Connected);
            if let Some(verdict) = self.by_daemon(async |client| client.evaluate(call.clone()).await).await? {
                return Ok(verdict);
            }
        }
        let logged = self.locally(move |engine| {
            let log = engine.open_log(false);
            let outcome = record(&log, call, outcome, started);
            log.flush();
            outcome
        });
        Ok(logged.await??)
    }

    pub async fn filter(&mut self, asker: &Call, paths: Vec<String>) -> Result<Filtered> {
        if let Some(filtered) = self.by_daemon(async |client| client.filter(asker, &paths).await).await? {
            return Ok(filtered);
        }
        let asker = asker.clone();
        Ok(self.locally(move |engine| engine.filter(&asker, &paths)).await??)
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
            Ok(reply) => Ok(Some(reply)),
            Err(Error::Invalid(invalid)) => Err(invalid.into()),
            Err(Error::NotRunning(_) | Error::Unreachable(_) | Error::Refused(_)) => {
                self.daemon = Daemon::Lost;
                Ok(None)
            }
        }
    }

    /// On a thread of its own, so that the deadline holds even if the file system hangs.
    async fn locally<T: Send + 'static>(&self, work: impl FnOnce(&Engine) -> T + Send + 'static) -> Result<T> {
        let (engine, places) = (self.engine.clone(), self.places.clone());
        let working = tokio::task::spawn_blocking(move || work(engine.get_or_init(|| Engine::new(places))));
        working.await.map_err(|_| anyhow!(INTERNAL_ERROR))
    }
}
