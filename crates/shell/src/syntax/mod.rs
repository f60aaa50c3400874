//! Finds where the commands of a text are.
//!
//! The parser is trusted with the grammar alone. It reads some words, substitutions and heredocs differently from
//! bash without saying so, so those are read from the source, and [`Audit`] checks that the two readings agree.

mod audit;
mod cursor;
mod extent;

use std::borrow::Cow;
use std::panic::catch_unwind;

pub use audit::Audit;
pub use cursor::{Cursor, is_blank, is_name, is_name_byte, is_operator};
pub use extent::{heredoc_body, substitution_length};
pub use shuck_ast as tree;
use shuck_parser::parser::{Parser, ShellDialect, ShellProfile};

use crate::limits;

/// Why a text gets a firm ask. Completes "cannot be judged: ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal(pub &'static str);

pub const INVALID: Refusal = Refusal("it does not parse as bash");
pub const AMBIGUOUS: Refusal = Refusal("shells and parsers read this syntax in different ways");

pub type Reading<T = ()> = Result<T, Refusal>;

/// The commands that could be made out, and whether they are all of a valid text.
pub fn parse(text: &str) -> (Vec<tree::Stmt>, Reading) {
    let fuel = 10_000 + 2 * text.len();
    let text = &*simplified(text);
    let profile = ShellProfile::native(ShellDialect::Bash);
    match catch_unwind(|| Parser::with_limits_and_profile(text, limits::DEPTH, fuel, profile).parse()) {
        Ok(parsed) => {
            let validity = if parsed.is_ok() { Ok(()) } else { Err(INVALID) };
            (parsed.file.body.stmts, validity)
        }
        Err(_) => (Vec::new(), Err(INVALID)),
    }
}

/// The text with stand-ins of the same length for what trips the parser up, as only its offsets are used.
fn simplified(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    if !text.is_ascii() {
        text = text.bytes().map(|byte| if byte.is_ascii() { byte.into() } else { '%' }).collect();
    }
    for (awkward, stand_in) in [("\\{}", "\\%%"), ("expand_aliases", "expand-aliases")] {
        if text.contains(awkward) {
            text = text.replace(awkward, stand_in).into();
        }
    }
    text
}

pub fn is_keyword(word: &str) -> bool {
    matches!(word, "!" | "{" | "}" | "[[" | "]]" | "if" | "then" | "elif" | "else" | "fi" | "case" | "esac" | "in")
        || matches!(word, "for" | "select" | "while" | "until" | "do" | "done" | "function" | "coproc")
}
