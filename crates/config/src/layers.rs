//! Lays the user's files, a project's and the remembered rules on one another.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use assent_policy::{Agent, Rulebook, Section};
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::formats::agents::AgentsFile;
use crate::formats::contract::ContractFile;
use crate::formats::tool_rules::ToolRulesFile;
use crate::shelf::Version;

/// The files of the user or of one project that exist.
#[derive(Default)]
pub(crate) struct Layer {
    pub agents: Option<Arc<Version<AgentsFile>>>,
    pub tool_rules: Vec<Arc<Version<ToolRulesFile>>>,
    pub contract: Option<Arc<Version<ContractFile>>>,
    pub broken: Vec<assent_policy::Broken>,
}

impl Layer {
    pub fn is_empty(&self) -> bool {
        self.agents.is_none() && self.tool_rules.is_empty() && self.contract.is_none()
    }

    pub fn good_contract(&self) -> Option<(PathBuf, Arc<ContractFile>)> {
        let file = self.contract.as_ref()?;
        Some((file.path.clone(), file.good.as_ref()?.0.clone()))
    }

    pub fn declares_agents(&self) -> bool {
        self.agents.iter().any(|file| file.content().is_some_and(|content| !content.sections.is_empty()))
    }
}

/// An agent's name and the files that its sections come from, by path and content hash.
type Recipe = (String, Vec<(PathBuf, u64)>);

/// Compiles an agent once for all the workspaces in which it has the same sections.
#[derive(Default)]
pub(crate) struct Agents(Mutex<HashMap<Recipe, Weak<Agent>>>);

impl Agents {
    /// Later `layers` outrank earlier ones. The built-in agents are for a book that starts with the user's layer.
    pub fn book(&self, layers: &[&Layer], remembered: &[Layer], is_users: bool) -> Rulebook {
        let undeclared = Section::default();
        let mut sections = BTreeMap::<&str, Vec<(&Section, Option<&Version<AgentsFile>>)>>::new();
        let has_built_ins = is_users && !layers.iter().any(|layer| layer.declares_agents());
        let built_in = if has_built_ins { Section::built_in() } else { BTreeMap::new() };
        sections.extend(built_in.iter().map(|(name, section)| (name.as_str(), vec![(section, None)])));
        for (layer, is_remembered) in
            layers.iter().map(|layer| (*layer, false)).chain(remembered.iter().map(|layer| (layer, true)))
        {
            let file = layer.agents.as_deref();
            for (name, section) in file.and_then(Version::content).into_iter().flat_map(|content| &content.sections) {
                let stack = sections.entry(name).or_insert_with(|| vec![(&undeclared, None)]);
                if !is_remembered {
                    stack.clear();
                }
                stack.push((section, file));
            }
        }
        let tool_rules = layers.iter().flat_map(|layer| &layer.tool_rules);
        let contracts = layers.iter().rev().filter_map(|layer| layer.contract.as_ref()?.content());
        Rulebook {
            agents: sections.into_iter().map(|(name, stack)| (name.into(), self.agent(name, &stack))).collect(),
            tool_rules: tool_rules.filter_map(|file| Some(file.content()?.rules.clone())).collect(),
            contract: contracts.map(|file| file.contract.clone()).next(),
            broken: layers.iter().copied().chain(remembered).flat_map(|layer| layer.broken.clone()).collect(),
        }
    }

    /// The first section is declared, and the others are remembered.
    fn agent(&self, name: &str, stack: &[(&Section, Option<&Version<AgentsFile>>)]) -> Arc<Agent> {
        let origin = |(section, file): &(&Section, Option<&Version<AgentsFile>>)| {
            let hash = file.and_then(|file| file.good.as_ref()).map_or(section.entries.len() as u64, |(_, hash)| *hash);
            (file.map(|file| file.path.clone()).unwrap_or_default(), hash)
        };
        let recipe = (name.into(), stack.iter().map(origin).collect());
        if let Some(agent) = self.0.lock().get(&recipe).and_then(Weak::upgrade) {
            return agent;
        }
        let mut merged = stack[0].0.clone();
        for (section, _) in &stack[1..] {
            let mut section = Section::clone(section);
            section.entries.iter_mut().for_each(|(_, entry)| entry.is_remembered = true);
            merged.merge(&section);
        }
        let agent = Arc::new(Agent::new(merged));
        self.0.lock().insert(recipe, Arc::downgrade(&agent));
        agent
    }

    pub fn sweep(&self) {
        self.0.lock().retain(|_, agent| agent.strong_count() > 0);
    }
}
