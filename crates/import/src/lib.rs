//! Turns another agent's permission rules into Assent's, so that nothing they deny or ask about becomes allowed.
//!
//! Claude Code's precedence is that of a `settings.json`, so its rules become tool rules. OpenCode's can hold
//! exceptions and differ by agent, so they become agent rules.

mod agent_rules;
mod claude;
mod note;
mod opencode;
mod scope;
#[cfg(test)]
mod tests;
mod tool_rules;

use std::path::{Path, PathBuf};

use assent_config::{Fault, Places, Source};
use jsonc_parser::ast::Value;

use crate::agent_rules::AgentRules;
use crate::note::Notes;
pub use crate::note::{Note, Outcome};
pub use crate::scope::Scope;
use crate::tool_rules::ToolRules;

pub struct Import {
    rules: Rules,
    /// The rules that were left out or changed, in the order of their file.
    pub notes: Vec<Note>,
    scope: Scope,
    /// The source is not shared with the project's team.
    is_personal: bool,
}

enum Rules {
    Tools(ToolRules),
    Agents(AgentRules),
}

impl Import {
    /// Without a `scope`, the rules apply where their source does.
    pub fn read(file: &Path, scope: Option<Scope>, places: &Places) -> Result<Self, Fault> {
        let file = std::path::absolute(file).map_err(|error| Fault::of_file(file, error))?;
        Self::of(&Source::read(&file)?.ok_or_else(|| Fault::of_file(&file, "there is no such file"))?, scope, places)
    }

    /// The source's path is absolute, since it anchors some rules.
    fn of(source: &Source, scope: Option<Scope>, places: &Places) -> Result<Self, Fault> {
        let file = PathBuf::from(assent_policy::normalise(&source.file));
        let parsed = jsonc_parser::parse_to_ast(&source.text, &Default::default(), &Default::default())
            .map_err(|error| source.fault(error.range().start, format!("{}; mend the JSON", error.kind())))?;
        let root = parsed.value.as_ref().and_then(Value::as_object);
        let refuse = |problem| Err(Fault::of_file(&file, problem));
        let mut notes = Notes::new(source);
        let (rules, own) = match root.map(|root| (root, claude::is_source(root), opencode::is_source(root))) {
            Some((root, true, false)) => {
                let own = Scope::of_claude(&file, places).or(scope.clone()).unwrap_or(Scope::User);
                let anchor = claude::Anchor::of(&file, &own, &places.home);
                (Rules::Tools(claude::translate(root, &anchor, &mut notes)?), own)
            }
            Some((root, false, true)) => {
                (Rules::Agents(opencode::translate(root, &mut notes)?), Scope::of_opencode(&file, places))
            }
            Some((_, true, true)) => return refuse("it holds both Claude Code's `permissions` and OpenCode's rules"),
            _ => {
                return refuse(
                    "it holds no rules: Claude Code's are under `permissions`, OpenCode's under `permission`",
                );
            }
        };
        let is_personal = file.ends_with("settings.local.json");
        Ok(Self { rules, notes: notes.finish(), scope: scope.unwrap_or(own), is_personal })
    }

    /// The agent whose rules these were.
    pub fn origin(&self) -> &'static str {
        match self.rules {
            Rules::Tools(_) => "Claude Code",
            Rules::Agents(_) => "OpenCode",
        }
    }

    /// The rules as a file of their own: a `settings.json`, or the sections of a `bcode.toml`.
    pub fn text(&self) -> String {
        match &self.rules {
            Rules::Tools(rules) => rules.to_string(),
            Rules::Agents(rules) => rules.to_string(),
        }
    }

    /// The file that [`write`](Self::write) adds to.
    pub fn destination(&self, places: &Places) -> PathBuf {
        match self.rules {
            Rules::Tools(_) => self.scope.settings(self.is_personal, places),
            Rules::Agents(_) => self.scope.remembered(places),
        }
    }

    /// Whether the destination is a file of an untrusted project, where an allow has no effect.
    pub fn needs_trust(&self, places: &Places) -> bool {
        matches!((&self.rules, &self.scope), (Rules::Tools(_), Scope::Project(_)))
            && !self.scope.policy(places).is_trusted
    }

    /// Adds the rules that the destination does not hold yet, all or none, and returns how many.
    pub fn write(&mut self, places: &Places) -> Result<usize, Fault> {
        let file = self.destination(places);
        match &mut self.rules {
            Rules::Tools(rules) => self.scope.check_holds(&file).and_then(|()| rules.add_to(&file)),
            Rules::Agents(rules) => {
                self.notes.extend(rules.yield_to(&self.scope.policy(places)));
                rules.add_to(&file, self.scope.identity().as_deref())
            }
        }
    }
}
