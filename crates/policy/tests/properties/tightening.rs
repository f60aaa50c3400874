//! What may only tighten never loosens a verdict.

use std::cell::Cell;

use assent_policy::*;

use crate::world::{self, Tree, World, judge, policy};

/// `bound` adds something to a policy, and returns how to judge a call with it.
fn never_loosens<J: Fn(&Call) -> Verdict>(bound: impl Fn(&mut World, &mut Policy) -> J) {
    let tightened = Cell::new(0);
    world::each(200, |world, seed| {
        let mut plain = policy(world.book());
        let judge_bound = bound(world, &mut plain);
        for call in world.some(40..41, World::call_in_any_mode) {
            let (before, after) = (judge(&plain, &call), judge_bound(&call));
            // An allow by rule also skips an agent's own prompt.
            let grants = |verdict: &Verdict| verdict.decision == Decision::Allow && verdict.is_by_policy();
            let is_sound = after.decision >= before.decision && grants(&after) <= grants(&before);
            assert!(is_sound, "seed {seed}: {call:?}\nwas {before:?}\nis {after:?}");
            tightened.update(|count| count + usize::from(after.decision > before.decision));
        }
    });
    assert!(tightened.get() > 50, "only {} verdicts changed", tightened.get());
}

#[test]
fn a_contract() {
    never_loosens(|world, plain| {
        plain.book.contract = None;
        let bound = policy(Rulebook { contract: Some(world.contract()), ..plain.book.clone() });
        move |call: &Call| judge(&bound, call)
    });
}

#[test]
fn a_parent() {
    never_loosens(|world, plain| {
        let workspace = Root::plain(world.pick(&["/w", "/w/a", "/", "/elsewhere"]));
        let (own, parent) = (plain.clone(), Policy { workspace, ..policy(world.book()) });
        move |call: &Call| {
            let call = Call { parents: vec![Parent::default()], ..call.clone() };
            evaluate(Context { parents: &[&parent], ..Context::new(&own, &Tree) }, &call).unwrap()
        }
    });
}

#[test]
fn an_untrusted_project() {
    never_loosens(|world, plain| {
        let bound = Policy { without_project: Some(plain.book.clone()), is_trusted: false, ..policy(world.book()) };
        move |call: &Call| judge(&bound, call)
    });
}

#[test]
fn an_enclosing_project() {
    never_loosens(|world, plain| {
        let bound = Policy { enclosing: vec![(Root::plain("/"), world.book())], ..plain.clone() };
        move |call: &Call| judge(&bound, call)
    });
}

#[test]
fn no_mode_lifts_a_deny_or_a_firm_ask() {
    world::each(200, |world, seed| {
        let policy = policy(world.book());
        for call in world.some(40..41, World::call_in_any_mode) {
            let plain = judge(&policy, &Call { mode: Mode::Default, ..call.clone() });
            let holds = plain.decision == Decision::Deny || plain.firm;
            assert!(!holds || judge(&policy, &call).decision >= plain.decision, "seed {seed}: {call:?}");
        }
    });
}

#[test]
fn a_result_is_withheld_exactly_when_reading_it_is_denied() {
    world::each(400, |world, seed| {
        let policy = Policy { without_project: Some(world.book()), is_trusted: false, ..policy(world.book()) };
        let paths = world.some(40..41, |world| world.pick(&["", "./", "../", "~/", "/w/"]).to_string() + &world.path());
        let is_denied = |path: &String| judge(&policy, &Call::on_path("Read", path)).decision == Decision::Deny;
        let denied: Vec<u32> = (0..).zip(&paths).filter(|(_, path)| is_denied(path)).map(|(nth, _)| nth).collect();
        let filtered = filter(Context::new(&policy, &Tree), &Call::default(), &paths);
        assert_eq!(filtered.withheld, denied, "seed {seed}: {paths:?}");
    });
}
