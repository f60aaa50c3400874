//! The immutable, compiled policy of one workspace.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{Agent, Contract, Protection, Root, Rules};

#[derive(Clone, Debug)]
pub struct Policy {
    pub workspace: Root,
    pub home: Root,
    /// The user's files with the project's layered on them.
    pub book: Rulebook,
    /// The user's files alone, if the project has any of its own.
    pub without_project: Option<Rulebook>,
    /// Until this is set, a call gets the stricter of the two books' verdicts.
    pub is_trusted: bool,
    /// The projects around the workspace, whose contracts and denies still apply.
    pub enclosing: Vec<(Root, Rulebook)>,
    pub protection: Protection,
    /// Whether the contract tightens shell commands.
    pub shell_paths: bool,
    /// The content hash of everything above.
    pub hash: Arc<str>,
}

/// The sources of one verdict.
#[derive(Clone, Debug, Default)]
pub struct Rulebook {
    pub agents: BTreeMap<String, Arc<Agent>>,
    /// One for each `settings.json`.
    pub tool_rules: Vec<Arc<Rules>>,
    pub contract: Option<Arc<Contract>>,
    pub broken: Vec<Broken>,
}

/// A file that does not parse or cannot be read.
#[derive(Clone, Debug)]
pub struct Broken {
    /// The file, the line, the offending text and the fix.
    pub message: String,
    pub governs: Governs,
    /// An earlier version is in force, so the file only earns a note.
    pub has_last_good: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Governs {
    EveryCall,
    /// A contract.
    WorkspacePaths,
}

impl Policy {
    /// A policy with one trusted book and no file-system facts.
    pub fn new(workspace: Root, home: Root, book: Rulebook) -> Self {
        Self {
            workspace,
            home,
            book,
            without_project: None,
            is_trusted: true,
            enclosing: Vec::new(),
            protection: Protection::default(),
            shell_paths: true,
            hash: "".into(),
        }
    }

    /// The user's book, where it must be satisfied as well.
    pub(crate) fn untrusted_baseline(&self) -> Option<&Rulebook> {
        self.without_project.as_ref().filter(|_| !self.is_trusted)
    }
}

impl Rulebook {
    /// The message of a broken file with no good version that governs this much.
    pub(crate) fn missing(&self, governs: Governs) -> Option<&str> {
        self.broken
            .iter()
            .find(|broken| !broken.has_last_good && broken.governs == governs)
            .map(|broken| &*broken.message)
    }
}
