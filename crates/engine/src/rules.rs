//! Changes that a person makes: remembered rules and trust. Each is on disk and in force when it returns.

use std::collections::BTreeMap;
use std::path::Path;

use assent_config::{Disk, Fault, project, remembered, trust};
use assent_policy::remember::{Answer, Breadth, Proposed, SavedRule, Scope};
use assent_policy::{Call, Decision};

use crate::Engine;

/// Why a change was not made.
#[derive(Debug, thiserror::Error)]
pub enum Unsaved {
    #[error("{0}")]
    Refused(String),
    #[error("nothing was saved: {0}")]
    File(#[from] Fault),
}

type EditFile = fn(&Path, &[SavedRule]) -> Result<Vec<SavedRule>, Fault>;

impl Engine {
    pub fn list_rules(&self) -> Result<Vec<SavedRule>, Fault> {
        Ok([self.sessions.list(), remembered::list(self.places())?].concat())
    }

    /// Returns the rules that are new.
    pub fn add_rules(&self, rules: Vec<SavedRule>) -> Result<Vec<SavedRule>, Unsaved> {
        let rules = rules.into_iter().map(|mut rule| {
            Proposed { category: rule.category, pattern: rule.pattern.clone() }.compile(rule.decision, "")?;
            rule.workspace = if rule.scope == Scope::Always { String::new() } else { project_of(&rule.workspace)? };
            Ok(rule)
        });
        let rules = rules.collect::<Result<_, _>>().map_err(Unsaved::Refused)?;
        self.change_rules("add", rules, |rules| self.sessions.add(rules), remembered::add)
    }

    /// Takes rules as [`Engine::list_rules`] gives them, and returns those that were there.
    pub fn remove_rules(&self, rules: Vec<SavedRule>) -> Result<Vec<SavedRule>, Unsaved> {
        self.change_rules("remove", rules, |rules| self.sessions.remove(rules), remembered::remove)
    }

    /// Returns the directory as it is listed.
    pub fn set_trust(&self, directory: &str, is_trusted: bool) -> Result<String, Unsaved> {
        let project = project_of(directory).map_err(Unsaved::Refused)?;
        if is_trusted && !Path::new(directory).is_dir() {
            return Err(Unsaved::Refused(format!("{directory} is not a directory")));
        }
        trust::set(self.places(), &project, is_trusted)?;
        self.refresh();
        tracing::info!(event = "trust", workspace = project, trusted = is_trusted);
        Ok(project)
    }

    /// The rules that remembering an answer to `call` saves, or why there are none. `edited` rules, if any, are
    /// checked and taken in place of the usual ones.
    pub fn propose(
        &self,
        call: &Call,
        decision: Decision,
        scope: Scope,
        breadth: Breadth,
        edited: Vec<Proposed>,
    ) -> Result<Vec<SavedRule>, String> {
        let scene = self.scene(call).map_err(|invalid| invalid.0)?;
        let mut loaded = self.loaded();
        if scope == Scope::Always && decision == Decision::Allow {
            // The rule will also reach the projects in which no agent is at work now.
            let (pass, known) = (self.loader.pass(), trust::list(self.places()).unwrap_or_default());
            let idle = known.trusted.iter().filter(|project| self.workspaces.get(project).is_none());
            loaded.extend(idle.map(|project| pass.load(project).into()));
        }
        let reached = loaded.iter().filter(|other| scope == Scope::Always || other.project == scene.own.project);
        let others: Vec<_> = reached.map(|other| &other.policy).collect();
        let proposed = scene.with_context(&Disk, |context| {
            let answer = Answer { context, call, decision, scope, others: &others };
            if edited.is_empty() { answer.propose(breadth) } else { answer.vet(&edited).map(|()| edited) }
        })?;
        let saved = |Proposed { category, pattern }| {
            let (workspace, session) = (scene.own.project.clone(), call.session.clone());
            self.placed(SavedRule {
                scope,
                agent: call.agent().into(),
                category,
                pattern,
                decision,
                workspace,
                session,
                file: String::new(),
            })
        };
        proposed.into_iter().map(saved).collect()
    }

    fn change_rules(
        &self,
        change: &str,
        rules: Vec<SavedRule>,
        in_memory: impl Fn(&[SavedRule]) -> Vec<SavedRule>,
        on_disk: EditFile,
    ) -> Result<Vec<SavedRule>, Unsaved> {
        let mut by_file = BTreeMap::<String, Vec<SavedRule>>::new();
        for rule in rules {
            let rule = self.placed(rule).map_err(Unsaved::Refused)?;
            by_file.entry(rule.file.clone()).or_default().push(rule);
        }
        let mut changed = Vec::new();
        // Sessions come last, since only files can fail.
        let outcome = by_file.iter().rev().try_for_each(|(file, rules)| {
            changed.extend(if file.is_empty() { in_memory(rules) } else { on_disk(file.as_ref(), rules)? });
            Ok(())
        });
        self.refresh();
        self.changes.send_replace(());
        for SavedRule { scope, agent, category, pattern, decision, workspace, .. } in &changed {
            tracing::info!(event = "rule", change, %scope, agent, %category, pattern, action = %decision, workspace);
        }
        outcome.map(|()| changed)
    }

    /// Fills in the rule's file, and clears what its scope does not use.
    fn placed(&self, rule: SavedRule) -> Result<SavedRule, String> {
        let agent = if rule.agent.is_empty() { "build".into() } else { rule.agent };
        let (workspace, session, file) = match rule.scope {
            Scope::Session if rule.session.is_empty() => return Err("there is no session id to remember it for".into()),
            Scope::Session => (rule.workspace, rule.session, Default::default()),
            Scope::Project => (rule.workspace.clone(), String::new(), self.places().project_rules(&rule.workspace)),
            Scope::Always => (String::new(), String::new(), self.places().state_file.clone()),
        };
        let file = file.into_os_string().into_string().map_err(|file| format!("the path {file:?} is not UTF-8"))?;
        Ok(SavedRule { agent, workspace, session, file, ..rule })
    }
}

fn project_of(directory: &str) -> Result<String, String> {
    let project = directory.starts_with('/').then(|| project::identity(&project::root(directory).real));
    project.ok_or_else(|| format!("the project `{directory}` must be an absolute path"))
}
