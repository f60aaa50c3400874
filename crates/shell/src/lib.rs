//! Reports what a bash text runs, reads and writes. It holds no rules and does no I/O.

mod step;

pub use step::*;

/// Lists what a bash text can do. Nothing is understood yet, so nothing is ever allowed.
pub fn analyse(text: &str, _: Setting) -> Vec<Step> {
    let unknown = Unknown { why: "shell text is not analysed".into(), firm: true };
    vec![Step { span: 0..text.len(), standing: Standing::Own, effect: Effect::Unknown(unknown) }]
}
