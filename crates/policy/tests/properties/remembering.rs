//! The three promises of remembering an answer.

use std::cell::Cell;

use assent_policy::pattern::{Dialect, Subject, literal};
use assent_policy::remember::{Answer, Breadth, Scope, with_rules};
use assent_policy::*;

use crate::world::{self, Tree, World, entry, judge, policy};

/// Answers many asks with "always", and gives `check` the call and the policy before and after.
fn remembered(decision: Decision, check: impl Fn(&mut World, &Call, &Policy, &Policy) -> Result<(), String>) {
    let offers = Cell::new(0);
    world::each(300, |world, seed| {
        let before = policy(world.book());
        for call in world.some(12..13, World::call) {
            let context = Context::new(&before, &Tree);
            let answer = Answer { context, call: &call, decision, scope: Scope::Always, others: &[] };
            let is_asked = judge(&before, &call).decision == Decision::Ask;
            let offer = answer.propose(world.pick(&[Breadth::Exact, Breadth::Usual, Breadth::Wide]));
            let Some(rules) = offer.ok().filter(|_| is_asked) else { continue };
            let entries = rules.iter().map(|rule| rule.compile(decision, "state").unwrap()).collect();
            let after = with_rules(&before, "build", &Section { entries, ..Section::default() });
            if let Err(fault) = check(world, &call, &before, &after) {
                panic!("seed {seed}: after saving {rules:?} for {:?}, {fault}", call.subject());
            }
            offers.update(|offers| offers + 1);
        }
    });
    assert!(offers.get() > 500, "only {} answers could be remembered", offers.get());
}

#[test]
fn the_same_call_does_not_ask_again() {
    for decision in [Decision::Allow, Decision::Deny] {
        remembered(decision, |_, call, _, after| match judge(after, call) {
            verdict if verdict.decision == decision => Ok(()),
            verdict => Err(verdict.reason),
        });
    }
}

#[test]
fn no_deny_is_lifted() {
    remembered(Decision::Allow, |world, call, before, after| {
        let alike = world.some(20..21, |world| {
            let tail = world.command();
            Call::shell(format!("{} {}", call.subject(), tail.split_once(' ').map_or("", |(_, arguments)| arguments)))
        });
        for probe in alike.into_iter().chain(world.some(60..61, World::call)) {
            let (was, is) = (judge(before, &probe), judge(after, &probe));
            if was.decision == Decision::Deny && is.decision != Decision::Deny {
                return Err(format!(
                    "{:?} is no longer denied.\nwas: {}\nis: {}",
                    probe.subject(),
                    was.reason,
                    is.reason
                ));
            }
        }
        Ok(())
    });
}

#[test]
fn a_saved_literal_matches_only_itself() {
    let (workspace, home) = (Root::plain("/w"), Root::plain("/w/a"));
    let pieces = ["a", "b", "*", "**", "?", "[ab]", "{a,b}", "\\", "\\*", " *", "~", "!", "é", "a/b"];
    world::each(300, |world, seed| {
        let texts = world.some(30..31, |world| world.some(1..4, |world| world.pick(&pieces)).concat());
        for (category, own) in [Category::Command, Category::Write].into_iter().zip(&texts) {
            let pattern = entry(Dialect::of(category), &literal(category, own), Decision::Allow).pattern;
            for text in &texts {
                let absolute = format!("/w/{text}");
                let place = Place::new(&absolute, &workspace, &home);
                let subject = if category == Category::Command { Subject::Text(text) } else { Subject::Path(&place) };
                assert_eq!(pattern.matches(subject), text == own, "seed {seed}: {:?} and {text:?}", pattern.text);
            }
        }
    });
}
