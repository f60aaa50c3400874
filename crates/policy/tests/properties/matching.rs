//! The compiled, indexed matchers pick the same rule as the reference.

use assent_policy::pattern::{Dialect, Subject};
use assent_policy::{Decision, Place, Precedence, Root, RuleSet};

use crate::reference;
use crate::world::{self, World, entry};

fn agree(dialect: Dialect, precedence: Precedence, text: fn(&mut World) -> String) {
    let (workspace, home) = (Root::plain("/w"), Root::plain("/home"));
    let matched = std::cell::Cell::new(0);
    world::each(300, |world, seed| {
        // Small sets are tried rule by rule, and large ones through the index.
        let most = world.pick(&[2, 6, 60]);
        let patterns = world.some(1..most, |world| world.pattern(dialect));
        let patterns: Vec<_> = patterns.iter().map(String::as_str).collect();
        let set = RuleSet::new(patterns.iter().map(|text| entry(dialect, text, Decision::Deny)).collect(), precedence);
        for text in world.some(30..31, text) {
            let absolute = format!("/w/{text}");
            let place = Place::new(&absolute, &workspace, &home);
            let subject = if dialect == Dialect::Command { Subject::Text(&text) } else { Subject::Path(&place) };
            let expected = reference::winner(dialect, &patterns, &text).map(|nth| patterns[nth]);
            let found = set.winner(subject).map(|entry| &*entry.rule.pattern);
            assert_eq!(found, expected, "seed {seed}: {text:?} against {patterns:?}");
            matched.update(|matched| matched + usize::from(found.is_some()));
        }
    });
    assert!(matched.get() > 1500, "only {} texts matched a rule", matched.get());
}

#[test]
fn path_globs() {
    agree(Dialect::Path, Precedence::Specific, World::path);
}

#[test]
fn contract_globs() {
    agree(Dialect::Contract, Precedence::Contract, World::path);
}

#[test]
fn command_patterns() {
    agree(Dialect::Command, Precedence::Specific, World::command);
}
