//! Turns rules of which the last match wins into rules of which the most specific does.

use std::collections::HashMap;
use std::sync::Arc;

use assent_policy::pattern::Dialect;
use assent_policy::{Category, Decision, Entry, Precedence};

use super::shape::Shape;
use crate::note::{Notes, Outcome, Written};

/// The most rules that are added to keep one looser rule in its place.
const MAX_GUARDS: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Rule {
    pub shape: Shape,
    pub decision: Decision,
    pub written: Written,
    /// It comes from a default, or from a key that names many tools, and so is meant to be overridden.
    pub is_general: bool,
    /// It matches nothing that its source does not. Only then may it make an exception to an earlier rule.
    pub is_faithful: bool,
}

/// The rules of one category, earliest first.
#[derive(Default)]
pub(super) struct Ranking(Vec<Rule>);

impl Ranking {
    pub fn push(&mut self, new: Rule, notes: &mut Notes) {
        let is_stricter = |old: &&Rule| old.decision > new.decision && old.shape.overlaps(&new.shape);
        let mut restated = Vec::new();
        for old in self.0.iter().filter(|_| !new.is_faithful).filter(is_stricter) {
            let shapes = old.shape.meet(&new.shape).unwrap_or_else(|| vec![new.shape.clone()]);
            restated.extend(shapes.into_iter().map(|shape| Rule { shape, ..old.clone() }));
        }
        for new in [new].into_iter().chain(restated) {
            self.0.retain(|old| !new.replaces(old, notes));
            self.0.push(new);
        }
    }

    /// What the whole category gets where nothing more specific applies.
    pub fn catch_all(&self) -> Option<Decision> {
        self.0.iter().find(|rule| rule.shape.is_catch_all()).map(|rule| rule.decision)
    }

    pub fn rules(&self) -> &[Rule] {
        &self.0
    }

    /// No call gets a looser decision from these than from the last rule that matches it.
    pub fn entries(&self, category: Category, notes: &mut Notes) -> Vec<Entry> {
        let mut ranked = Ranked { category, later: Vec::new(), entries: Vec::new() };
        for rule in self.0.iter().rev() {
            ranked.add(rule, notes);
        }
        // Two rules can come to share a pattern, and the stricter is always safe.
        let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
        for entry in ranked.entries.into_iter().rev() {
            let place = *places.entry(entry.rule.pattern.clone()).or_insert(entries.len());
            match entries.get_mut(place) {
                Some(old) if old.decision() < entry.decision() => *old = entry,
                Some(_) => {}
                None => entries.push(entry),
            }
        }
        entries
    }
}

impl Rule {
    fn replaces(&self, old: &Self, notes: &mut Notes) -> bool {
        if (!self.is_faithful && self.decision < old.decision) || !self.shape.covers(&old.shape) {
            return false;
        }
        if old.is_general || old.decision == self.decision || old.shape.text == self.shape.text {
            return true;
        }
        let is_looser = old.decision < self.decision;
        let why = format!("in OpenCode the later `{}` always overrides it", self.written.text);
        notes.add(&old.written, if is_looser { Outcome::LeftOut } else { Outcome::Kept }, why);
        is_looser
    }
}

/// The rules that have been placed so far, latest first.
struct Ranked<'a> {
    category: Category,
    later: Vec<(&'a Rule, Entry)>,
    entries: Vec<Entry>,
}

impl<'a> Ranked<'a> {
    fn add(&mut self, rule: &'a Rule, notes: &mut Notes) {
        let entry = match self.guarded(&rule.shape, rule.decision) {
            Ok(mut entries) => {
                let entry = entries.pop();
                self.entries.append(&mut entries);
                entry
            }
            Err(why) if rule.decision == Decision::Allow => return notes.add(&rule.written, Outcome::LeftOut, why),
            Err(why) => {
                let denying = self.compile(&rule.shape, Decision::Deny).ok();
                let what = if denying.is_some() { "it denies" } else { "the whole category asks" };
                notes.add(&rule.written, Outcome::Changed, format!("{why}, so {what}"));
                denying.or_else(|| self.compile(&Shape::new("*"), Decision::Ask).ok())
            }
        };
        let Some(entry) = entry else { return };
        for (later, theirs) in self.later.iter().filter(|_| !rule.is_general) {
            let is_shadowed = theirs.decision() < entry.decision() && outranks(&entry, theirs);
            if is_shadowed && later.shape.overlaps(&rule.shape) && !later.shape.covers(&rule.shape) {
                let why = format!("it makes no exception to `{}`, which is more specific", rule.written.text);
                notes.add(&later.written, Outcome::Changed, why);
            }
        }
        self.entries.push(entry.clone());
        self.later.push((rule, entry));
    }

    /// The rule comes last. Before it stand the guards that let each later, stricter rule win where the two meet.
    fn guarded(&self, shape: &Shape, decision: Decision) -> Result<Vec<Entry>, String> {
        let entry = self.compile(shape, decision)?;
        let mut guards = Vec::new();
        for (later, theirs) in &self.later {
            if theirs.decision() <= decision || !outranks(&entry, theirs) || !later.shape.overlaps(shape) {
                continue;
            }
            let outranked = || format!("it would outrank the later `{}`", later.written.text);
            for meeting in shape.meet(&later.shape).ok_or_else(outranked)? {
                guards.extend(self.guarded(&meeting, theirs.decision()).map_err(|_| outranked())?);
                if guards.len() > MAX_GUARDS || guards.last().is_some_and(|guard| !outranks(guard, &entry)) {
                    return Err(outranked());
                }
            }
        }
        guards.push(entry);
        Ok(guards)
    }

    fn compile(&self, shape: &Shape, decision: Decision) -> Result<Entry, String> {
        let dialect = Dialect::of(self.category);
        let pattern =
            if dialect == Dialect::Path { shape.glob(decision == Decision::Allow) } else { shape.text.clone() };
        let rule = assent_policy::Rule { pattern, decision, file: "".into(), line: 0, reason: String::new() };
        let rule = Arc::new(rule);
        Entry::new(rule.clone(), dialect, &rule.pattern).map_err(|why| format!("Assent cannot read it, as {why}"))
    }
}

fn outranks(a: &Entry, b: &Entry) -> bool {
    Precedence::Specific.compare(a, b).is_lt()
}
