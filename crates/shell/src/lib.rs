//! Reports what a bash text runs, reads and writes. It holds no rules and does no I/O.
//!
//! `syntax` finds the commands, `walk` follows them in the order that bash would, `words` expands their words, and
//! `command` says what each one does, from the table in `programs`.

mod command;
mod limits;
mod programs;
mod scripts;
mod step;
mod syntax;
mod walk;
mod words;

pub use command::runs_anything;
pub use step::*;

/// Everything that `text` can do. Whatever cannot be seen through is an [`Effect::Unknown`].
pub fn analyse(text: &str, setting: Setting) -> Vec<Step> {
    walk::Walker::new(text, setting).analyse(text)
}

/// Runs the parser alone on all of `text`, and says whether it accepts it: what a benchmark compares [`analyse`]
/// with. It has none of the limits, so it is not for text that may be hostile.
pub fn parses(text: &str) -> bool {
    syntax::parse(text, limits::DEPTH).1.is_ok()
}
