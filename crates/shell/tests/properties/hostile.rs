//! No text makes the analysis panic, overflow the stack of an ordinary thread, or report without bound.

use assent_shell::{Effect, Setting, Step, analyse};
use fastrand::Rng;

use crate::grammar;

fn analyse_on_small_stack(text: &str) -> Vec<Step> {
    let setting = Setting { cwd: "/work", home: "/home", compounds: true };
    let steps = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(2 << 20);
        thread.spawn_scoped(scope, || analyse(text, setting)).unwrap().join()
    });
    let steps = steps.unwrap_or_else(|_| panic!("{text:?}"));
    assert!(steps.iter().all(|step| text.get(step.span.clone()).is_some()), "a span is not in {text:?}");
    steps
}

fn is_refused(text: &str) -> bool {
    analyse_on_small_stack(text).iter().any(|step| matches!(&step.effect, Effect::Unknown(unknown) if unknown.firm))
}

#[rustfmt::skip]
const NESTINGS: &[(&str, &str)] = &[
    ("$(", ")"), ("\"$(", ")\""), ("$((", "))"), ("$(( $(", ") ))"), ("$[", "]"), ("${x:-", "}"), ("\"${x:-", "}\""),
    ("${x[", "]}"), ("${x/a/", "}"), ("${x:", "}"), ("<(", ")"), ("( ", " )"), ("{ ", "; }"), ("x=(a $(", "))"),
    ("if ", "; then :; fi"), ("while ", "; do :; done"), ("for x in a b; do ", "; done"), ("case a in a) ", ";; esac"),
    ("case $(", ") in a) esac"), ("f() { ", "; }; f"), ("[[ $(", ") ]]"), ("eval ", ""), ("env ", ""), ("sudo ", ""),
    ("xargs ", ""), ("find -exec ", ""), ("time ", ""), ("coproc ", ""), ("ssh a ", ""), ("$(: ')'; ", ")"),
    ("$(cat <<E\n", "\nE\n)"), ("x[$(", ")]=1"), ("$\"$(", ")\""), ("time ( ", " )"), ("time\n", ""), ("case a in +(", ")) esac"), ("$(( (", ") ))"), ("(( $(", ") ))"),
];

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in NESTINGS {
        for depth in [4, 7, 11, 15, 23] {
            analyse_on_small_stack(&[&open.repeat(depth), "a", &close.repeat(depth)].concat());
        }
        for depth in [100, 2000] {
            assert!(is_refused(&[&open.repeat(depth), "a", &close.repeat(depth)].concat()), "{depth} of {open}");
            assert!(is_refused(&(open.repeat(depth) + "a")), "{depth} of {open}, left open");
        }
    }
}

#[test]
fn work_that_multiplies_is_refused() {
    let doubling: String = (1..40).map(|n| format!("f{n}() {{ f{m}; f{m}; }}; ", m = n - 1)).collect();
    for text in [&doubling, "f() { f; f; }; f", "x='eval $x; eval $x'; eval \"$x\"; f() { f | f & }; f"] {
        assert!(is_refused(text), "{text}");
    }
    assert!(is_refused(&format!("read{}", " a".repeat(20_000))));
    assert!(is_refused(&format!("x=({})", "{ ".repeat(20_000))));
    assert!(is_refused(&"a;".repeat(60_000)));
    assert!(is_refused(&"a".repeat(5 << 20)));
}

#[test]
fn damaged_scripts_are_analysed() {
    for seed in crate::seeds(2000) {
        let mut rng = Rng::with_seed(seed);
        let mut text: Vec<_> = grammar::script(seed).chars().collect();
        for _ in 0..rng.usize(1..5) {
            let (from, to) = (rng.usize(..=text.len()), rng.usize(..=text.len()));
            let piece: Vec<_> = text[from..].iter().copied().take(rng.usize(..12)).collect();
            text.splice(to..(to + rng.usize(..3)).min(text.len()), piece);
        }
        analyse_on_small_stack(&text.into_iter().collect::<String>());
    }
}
