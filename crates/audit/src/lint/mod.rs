//! Finds rules that probably do not do what their author meant. The evaluator confirms each with an example call.

mod precedence;
mod reach;
mod table;
mod witness;

use std::sync::Arc;

use assent_config::{Places, path_text, project};
use assent_policy::{Call, Decision, Entry, InvalidCall, Policy, Rule};
use serde::Serialize;

use self::table::Table;
use crate::{Candidate, Trial};

#[derive(Debug, Default, Serialize)]
pub struct Lint {
    pub files: Vec<String>,
    /// One for each file that cannot be used.
    pub errors: Vec<String>,
    /// What the parsers remarked.
    pub notices: Vec<String>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct Warning {
    pub check: Check,
    pub rule: Arc<Rule>,
    /// What is wrong, and the fix.
    pub message: String,
    /// The rule that it clashes with.
    pub other: Option<Arc<Rule>>,
    pub example: Call,
    /// What the example gets.
    pub decision: Decision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    OutrankedDeny,
    RememberedOverDeny,
    NeverWins,
    GlobMisses,
    RunsAnything,
}

/// Checks the files that apply to an absolute `workspace`, as if it were trusted.
pub fn in_force(places: &Places, workspace: &str) -> Result<Lint, InvalidCall> {
    let load = |trial: Trial| trial.trusting().engine().scene(&Call { workspace: workspace.into(), ..Call::default() });
    let all = load(Trial::new(places, workspace))?.own;
    let declared = load(Trial::new(places, workspace).without_remembered_rules())?.own;
    let report = all.report.clone();
    // The list of trusted projects is a stand-in here.
    let files = report.files.into_iter().filter(|file| *file != path_text(&places.trust_file())).collect();
    Ok(Lint {
        files,
        errors: report.problems,
        notices: report.warnings,
        warnings: check(&all.policy, &declared.policy),
    })
}

impl Lint {
    /// Checks a file by itself, as if it were the only one of an absolute `workspace`.
    pub fn add_file(&mut self, candidate: &Candidate, places: &Places, workspace: &str) {
        self.files.push(candidate.name());
        match candidate.compile() {
            Ok((book, notices)) => {
                let policy = Policy::new(project::root(workspace), project::root(&path_text(&places.home)), book);
                self.notices.extend(notices);
                self.warnings.extend(check(&policy, &policy));
            }
            Err(fault) => self.errors.push(fault.to_string()),
        }
    }
}

/// `declared` is `policy` without its remembered rules.
fn check(policy: &Policy, declared: &Policy) -> Vec<Warning> {
    let (mut warnings, declared) = (Vec::new(), Table::all(declared));
    let tables = Table::all(policy);
    for table in &tables {
        warnings.extend(precedence::outranked_denies(table));
        warnings.extend(
            declared.iter().filter(|old| old.is_like(table)).flat_map(|old| precedence::lifted_denies(table, old)),
        );
        for entry in table.set.entries().iter().filter(|entry| entry.rule.line > 0) {
            let found = reach::misses(table, entry).or_else(|| precedence::never_wins(table, entry, &tables));
            warnings.extend(found.or_else(|| reach::runs_anything(table, entry)));
        }
    }
    // One line of a file can be a rule on several axes.
    let place = |Warning { rule, check, .. }: &Warning| (rule.file.clone(), rule.line, rule.pattern.clone(), *check);
    warnings.sort_by_cached_key(place);
    warnings.dedup_by_key(|warning| place(warning));
    warnings
}

impl Warning {
    fn new(check: Check, entry: &Entry, message: String, (example, decision): (Call, Decision)) -> Self {
        Self { check, rule: entry.rule.clone(), message, other: None, example, decision }
    }

    fn against(self, other: &Entry) -> Self {
        Self { other: Some(other.rule.clone()), ..self }
    }
}
