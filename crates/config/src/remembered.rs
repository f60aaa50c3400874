//! Edits the files of remembered rules, keeping whatever a person wrote in them.

use std::path::{Path, PathBuf};

use assent_policy::remember::{SavedRule, Scope};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::formats::Format;
use crate::formats::agents::AgentsFile;
use crate::source::MAX_FILE_BYTES;
use crate::{Fault, Places, Source, atomic};

/// The top-level key that says which project a file is for.
const PROJECT_KEY: &str = "project";

/// The rules in the state file and in every project's file.
pub fn list(places: &Places) -> Result<Vec<SavedRule>, Fault> {
    let entries = std::fs::read_dir(places.projects()).into_iter().flatten().flatten();
    let mut projects: Vec<PathBuf> =
        entries.map(|entry| entry.path()).filter(|file| file.extension() == Some("toml".as_ref())).collect();
    projects.sort();
    let files = projects.iter().map(|file| (Scope::Project, file)).chain([(Scope::Always, &places.state_file)]);
    let mut rules = Vec::new();
    for (scope, file) in files {
        let Some(source) = Source::read(file)? else { continue };
        let document = document(&source)?;
        let project = document.get(PROJECT_KEY).and_then(Item::as_str).filter(|_| scope == Scope::Project);
        for (agent, section) in AgentsFile::parse(&source)?.sections {
            rules.extend(section.entries.iter().map(|(category, entry)| SavedRule {
                scope,
                agent: agent.clone(),
                category: *category,
                pattern: entry.rule.pattern.clone(),
                decision: entry.decision(),
                workspace: project.unwrap_or_default().into(),
                session: String::new(),
                file: source.file.to_string(),
            }));
        }
    }
    Ok(rules)
}

/// Saves rules that share a file, all or none. Returns those that it did not hold yet.
pub fn add(file: &Path, rules: &[SavedRule]) -> Result<Vec<SavedRule>, Fault> {
    let project = rules.iter().find(|rule| rule.scope == Scope::Project).map(|rule| &*rule.workspace);
    edit_each(file, project, rules, |document, rule| {
        set(document, &keys(rule), &rule.pattern, rule.decision.to_string().into())
    })
}

/// Removes rules that share a file. Returns those that it held.
pub fn remove(file: &Path, rules: &[SavedRule]) -> Result<Vec<SavedRule>, Fault> {
    edit_each(file, None, rules, |document, rule| {
        table(document, &keys(rule), false).is_some_and(|table| {
            let is_held = table.get(&rule.pattern).and_then(Item::as_str) == Some(rule.decision.into());
            is_held && table.remove(&rule.pattern).is_some()
        })
    })
}

fn edit_each(
    file: &Path,
    project: Option<&str>,
    rules: &[SavedRule],
    change: impl Fn(&mut DocumentMut, &SavedRule) -> bool,
) -> Result<Vec<SavedRule>, Fault> {
    let mut changed = Vec::new();
    edit(file, project, |document| {
        changed.extend(rules.iter().filter(|rule| change(document, rule)).cloned());
        !changed.is_empty()
    })?;
    Ok(changed)
}

/// Replaces the file if `change` says that it changed something. `project` names whose file it is.
pub fn edit(file: &Path, project: Option<&str>, change: impl FnOnce(&mut DocumentMut) -> bool) -> Result<(), Fault> {
    atomic::update(file, |source| {
        AgentsFile::parse(source)?;
        let mut document = document(source)?;
        // In a file of comments alone, they would otherwise follow the new tables.
        let heading = if document.is_empty() { document.to_string() } else { String::new() };
        if !heading.is_empty() {
            document.set_trailing("");
        }
        if let Some(project) = project {
            document.entry(PROJECT_KEY).or_insert_with(|| toml_edit::value(project));
        }
        let is_changed = change(&mut document);
        let separator = if heading.is_empty() || heading.ends_with('\n') { "" } else { "\n" };
        let text = format!("{heading}{separator}{document}");
        if text.len() > MAX_FILE_BYTES {
            return Err(Fault::of_file(file, format!("it would pass the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        AgentsFile::parse(&Source::new(file, &text))?;
        Ok(is_changed.then_some(text))
    })
}

/// Sets a string or a boolean in the table under `keys`, keeping its comment. Says whether that changed it.
pub fn set(document: &mut DocumentMut, keys: &[&str], key: &str, mut new: Value) -> bool {
    let Some(table) = table(document, keys, true) else { return false };
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if (old.as_str(), old.as_bool()) == (new.as_str(), new.as_bool()) => return false,
        Some(old) => {
            new.decor_mut().clone_from(old.decor());
            *old = new;
        }
        None => drop(table.insert(key, Item::Value(new))),
    }
    true
}

fn document(source: &Source) -> Result<DocumentMut, Fault> {
    source
        .text
        .parse()
        .map_err(|error: toml_edit::TomlError| source.fault(error.span().unwrap_or_default().start, error.message()))
}

fn keys(rule: &SavedRule) -> [&str; 4] {
    ["agent", &rule.agent, "permission", rule.category.into()]
}

fn table<'a>(document: &'a mut DocumentMut, keys: &[&str], creates: bool) -> Option<&'a mut dyn TableLike> {
    keys.iter().try_fold(document.as_table_mut() as &mut dyn TableLike, |table, key| {
        if creates && !table.contains_key(key) {
            let mut new = Table::new();
            new.set_implicit(true);
            table.insert(key, Item::Table(new));
        }
        table.get_mut(key)?.as_table_like_mut()
    })
}
