//! Rules that win or lose where their author would not expect it.

use assent_policy::{Decision, Entry, Source};

use super::table::Table;
use super::witness::Shape;
use super::{Check, Warning};

/// How many made-up texts the evaluator is asked about, for one pair of rules.
const MAX_TRIES: usize = 4;

/// An allow that lies within a deny is an exception to it. One that only crosses it is probably an accident.
pub(super) fn outranked_denies(table: &Table) -> Vec<Warning> {
    let (mut allows, mut warnings) = (Vec::new(), Vec::new());
    for entry in table.set.entries().iter().filter(|entry| !entry.is_remembered && !entry.pattern.is_catch_all) {
        match entry.decision() {
            Decision::Allow if !entry.pattern.is_exact => allows.push(Shape::of(table, entry)),
            Decision::Deny => {
                let deny = Shape::of(table, entry);
                let mut crossing = allows.iter().filter_map(|allow| {
                    let texts = allow
                        .shared(&deny, table)
                        .filter(|text| table.winner(text).is_some_and(|won| won.rule == allow.entry.rule));
                    let example =
                        texts.take(MAX_TRIES).find_map(|text| table.example(&text, |got| got != Decision::Deny))?;
                    // One that covers the whole deny is reported as a rule that never wins.
                    let is_crossing = !is_exception(table, allow) && !deny.is_within(allow.entry, table);
                    is_crossing.then_some((allow.entry, example))
                });
                let Some((allow, example)) = crossing.next() else { continue };
                let others = if crossing.next().is_some() { ", and so do others" } else { "" };
                let message = format!(
                    "is outranked where the allow `{}` matches too{others}; add a deny that is more specific than the allow",
                    allow.rule.pattern
                );
                warnings.push(Warning::new(Check::OutrankedDeny, entry, message, example).against(allow));
            }
            Decision::Allow | Decision::Ask => {}
        }
    }
    warnings
}

fn is_exception(table: &Table, allow: &Shape) -> bool {
    let mut denies = table.set.entries().iter().filter(|entry| entry.tightens_by_name());
    denies.any(|deny| allow.is_within(deny, table))
}

/// `declared` is `table` without its remembered rules.
pub(super) fn lifted_denies(table: &Table, declared: &Table) -> Vec<Warning> {
    let denies = declared.set.entries().iter().filter(|entry| entry.decision() == Decision::Deny);
    let denies: Vec<_> = denies.map(|entry| Shape::of(declared, entry)).collect();
    let remembered =
        table.set.entries().iter().filter(|entry| entry.is_remembered && entry.decision() != Decision::Deny);
    let lifting = remembered.filter_map(|entry| {
        let shape = Shape::of(table, entry);
        denies.iter().find_map(|deny| {
            let was_denied = |text: &String| declared.winner(text).is_some_and(|won| won.rule == deny.entry.rule);
            let wins = |text: &String| table.winner(text).is_some_and(|won| won.rule == entry.rule);
            let mut texts = shape.shared(deny, table).filter(was_denied).filter(wins).take(MAX_TRIES);
            let example = texts.find_map(|text| table.example(&text, |got| got != Decision::Deny))?;
            let message = format!(
                "was remembered, and beats the deny `{}`; forget it with `assent permission remove`",
                deny.entry.rule.pattern
            );
            Some(Warning::new(Check::RememberedOverDeny, entry, message, example).against(deny.entry))
        })
    });
    lifting.collect()
}

/// A rule with another decision covers all that this one matches, and outranks it or is stricter in another file.
pub(super) fn never_wins(table: &Table, entry: &Entry, tables: &[Table]) -> Option<Warning> {
    let shape = Shape::of(table, entry);
    let text = shape.texts(table).next()?;
    let covers = |other: &&Entry| other.decision() != entry.decision() && shape.is_within(other, table);
    // An agent's rules bind only that agent, so a shared rule may still serve another.
    let is_rival = |other: &&Table| {
        other.category == table.category && other.source != Source::AgentRule && table.source != Source::Contract
    };
    let stricter = || {
        tables.iter().filter(is_rival).find_map(|rival| {
            let winner = rival.winner(&text).filter(|winner| winner.decision() > entry.decision()).filter(covers)?;
            let mut above = rival.set.entries().iter().take_while(|other| other.rule != winner.rule);
            let is_gap = |other: &Entry| {
                other.decision() <= entry.decision() && shape.shared(&Shape::of(rival, other), table).next().is_some()
            };
            (!above.any(is_gap)).then_some(winner)
        })
    };
    let winner = table.winner(&text).filter(|winner| !winner.is_remembered).filter(covers).or_else(stricter)?;
    let example = table.example(&text, |got| got != entry.decision()).filter(|_| !entry.pattern.is_catch_all)?;
    let message =
        format!("can never win, since the {} `{}` decides all that it matches", winner.decision(), winner.rule.pattern);
    Some(Warning::new(Check::NeverWins, entry, message, example).against(winner))
}
