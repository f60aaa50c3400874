//! The agents that Assent can govern.

use serde::Serialize;
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

use crate::adapters::{Adapter, claude, codex, copilot, deepcode, gemini, opencode};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Display, EnumString, IntoStaticStr, VariantArray, VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Copilot,
    OpenCode,
    DeepCode,
}

impl Agent {
    /// Its name on Assent's command line, which is also the name of its own program.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Gemini => "Gemini CLI",
            Self::Copilot => "Copilot CLI",
            Self::OpenCode => "OpenCode",
            Self::DeepCode => "DeepCode",
        }
    }

    pub fn is_on_path(self) -> bool {
        which::which_global(self.name()).is_ok()
    }

    /// Seconds, just under the time-out that the agent gives a hook whose registration names none.
    pub(crate) fn default_deadline(self) -> u64 {
        match self {
            Self::Claude | Self::Codex | Self::OpenCode => 590,
            Self::Gemini | Self::DeepCode => 55,
            Self::Copilot => 25,
        }
    }

    pub(crate) fn adapter(self) -> &'static dyn Adapter {
        match self {
            Self::Claude => &claude::Claude,
            Self::Codex => &codex::Codex,
            Self::Gemini => &gemini::Gemini,
            Self::Copilot => &copilot::Copilot,
            Self::OpenCode => &opencode::OpenCode,
            Self::DeepCode => &deepcode::DeepCode,
        }
    }
}
