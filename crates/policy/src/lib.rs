//! Assent's rules, matchers and evaluator. Nothing here does I/O or reads a clock.

mod call;
mod printable;
mod rule;
mod verdict;

pub use call::{Call, InvalidCall, Mode, Parent, ToolKind};
pub use printable::{is_hidden, printable};
pub use rule::{Category, Decision, Rule};
pub use verdict::{Act, Filtered, Part, Source, Verdict};
