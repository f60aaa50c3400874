//! Who keeps the remembered rules and the trust list: the daemon if it is running, and otherwise this process.

use std::time::Duration;

use anyhow::{Context, Result};
use assent_client::{Control, Error};
use assent_config::Places;
use assent_engine::Engine;
use assent_policy::remember::SavedRule;
use assent_proto::v1::{Empty, SavedRules, TrustRequest};
use tracing::subscriber::DefaultGuard;
use tracing_subscriber::layer::SubscriberExt;

/// For a daemon that answers pings but is stuck, as on a dead network mount.
const DEADLINE: Duration = Duration::from_secs(30);

pub enum Keeper {
    Daemon(Box<Control>),
    Local { engine: Box<Engine>, _logging: DefaultGuard },
}

/// `None` if no daemon is running.
pub async fn running(places: &Places) -> Result<Option<Control>, Error> {
    match Control::connect(places).await {
        Err(Error::NotRunning(_)) => Ok(None),
        connected => connected.map(Some),
    }
}

/// The reply to a control call.
pub async fn reply<T>(call: impl Future<Output = Result<tonic::Response<T>, tonic::Status>>) -> Result<T> {
    let reply = tokio::time::timeout(DEADLINE, call).await.ok().context("the daemon does not answer")?;
    Ok(reply.map_err(Error::from)?.into_inner())
}

/// Puts a file that this process has just written in force at once. The daemon would see it soon in any case.
pub async fn nudge(places: &Places) {
    if let Ok(Some(mut control)) = running(places).await {
        drop(reply(control.reload(Empty {})).await);
    }
}

impl Keeper {
    pub async fn open(places: &Places) -> Result<Self> {
        let local = || {
            let engine = Box::new(Engine::new(places.clone()));
            let log = engine.open_log(false);
            Self::Local {
                engine,
                _logging: tracing::subscriber::set_default(tracing_subscriber::registry().with(log.layer())),
            }
        };
        Ok(running(places).await?.map_or_else(local, |control| Self::Daemon(Box::new(control))))
    }

    pub async fn list_rules(&mut self) -> Result<Vec<SavedRule>> {
        Ok(match self {
            Self::Daemon(control) => reply(control.list_rules(Empty {})).await?.try_into()?,
            Self::Local { engine, .. } => engine.list_rules()?,
        })
    }

    /// Returns the rules that are new.
    pub async fn add_rules(&mut self, rules: Vec<SavedRule>) -> Result<Vec<SavedRule>> {
        Ok(match self {
            Self::Daemon(control) => reply(control.add_rules(SavedRules::from(rules))).await?.try_into()?,
            Self::Local { engine, .. } => engine.add_rules(rules)?,
        })
    }

    /// Returns the rules that were there.
    pub async fn remove_rules(&mut self, rules: Vec<SavedRule>) -> Result<Vec<SavedRule>> {
        Ok(match self {
            Self::Daemon(control) => reply(control.remove_rules(SavedRules::from(rules))).await?.try_into()?,
            Self::Local { engine, .. } => engine.remove_rules(rules)?,
        })
    }

    /// Returns the directory as it is listed.
    pub async fn set_trust(&mut self, directory: String, trusted: bool) -> Result<String> {
        Ok(match self {
            Self::Daemon(control) => reply(control.set_trust(TrustRequest { directory, trusted })).await?.directory,
            Self::Local { engine, .. } => engine.set_trust(&directory, trusted)?,
        })
    }
}
