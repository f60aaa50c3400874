//! Assent's own `config.toml`.

use std::num::{NonZeroU32, NonZeroUsize};

use serde::Deserialize;

use super::{Format, from_toml};
use crate::{Fault, Source};

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub shell: Shell,
    pub asks: Asks,
    pub log: Log,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shell {
    /// Whether the contract tightens shell commands.
    pub paths: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Asks {
    /// How long an ask waits while an inbox is attached.
    pub timeout_seconds: u32,
    /// How long it waits while none is.
    pub unattended_timeout_seconds: u32,
    pub max_pending: NonZeroUsize,
    /// Lets an agent's processes use the control socket, for an agent that supervises others.
    pub agents_may_answer: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    /// The most that the log's files hold together.
    pub max_megabytes: NonZeroU32,
}

impl Default for Shell {
    fn default() -> Self {
        Self { paths: true }
    }
}

impl Default for Asks {
    fn default() -> Self {
        let max_pending = NonZeroUsize::MIN.saturating_add(4095);
        Self { timeout_seconds: 600, unattended_timeout_seconds: 30, max_pending, agents_may_answer: false }
    }
}

impl Default for Log {
    fn default() -> Self {
        Self { max_megabytes: NonZeroU32::MIN.saturating_add(1023) }
    }
}

impl Format for Settings {
    fn parse(source: &Source) -> Result<Self, Fault> {
        from_toml(source)
    }
}
