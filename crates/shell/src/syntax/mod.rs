//! Finds where the commands of a text are.
//!
//! The parser is trusted with the grammar alone. It reads some words, substitutions and heredocs differently from
//! bash without saying so, and is slow or overflows on deep ones. So it is given a skeleton without them, they are
//! read from the source, and [`Audit`] checks that the two readings agree.

mod audit;
mod cursor;
mod heredoc;
mod skeleton;

use std::panic::catch_unwind;

pub use audit::Audit;
pub use cursor::{Cursor, is_blank, is_name, is_name_byte, is_operator};
pub use heredoc::Heredoc;
pub use shuck_ast as tree;
use shuck_parser::parser::{Parser, ShellDialect, ShellProfile};

pub use skeleton::{skeleton, substitution_length};

/// Why a text gets a firm ask. Completes "cannot be judged: ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal(pub &'static str);

pub const INVALID: Refusal = Refusal("it does not parse as bash");
pub const AMBIGUOUS: Refusal = Refusal("shells and parsers read this syntax in different ways");

pub type Reading<T = ()> = Result<T, Refusal>;

/// The commands that could be made out, and whether they are all of a valid text.
pub fn parse(text: &str, depth: usize) -> (Vec<tree::Stmt>, Reading) {
    let fuel = 10_000 + 2 * text.len();
    let profile = ShellProfile::native(ShellDialect::Bash);
    match catch_unwind(|| Parser::with_limits_and_profile(text, depth, fuel, profile).parse()) {
        Ok(parsed) => {
            let validity = if parsed.is_ok() { Ok(()) } else { Err(INVALID) };
            (parsed.file.body.stmts, validity)
        }
        Err(_) => (Vec::new(), Err(INVALID)),
    }
}

/// Whether a skeleton is one simple command, in which the parser would have nothing to find.
pub fn is_one_command(skeleton: &str) -> bool {
    let first = skeleton.split_ascii_whitespace().next();
    let joins = |byte| byte == b'#' || byte != b'>' && is_operator(byte);
    !skeleton.trim_end_matches(" >&1").bytes().any(joins)
        && first.is_some_and(|first| !is_keyword(first) && first != "time")
}

pub fn is_keyword(word: &str) -> bool {
    matches!(word, "!" | "{" | "}" | "[[" | "]]" | "if" | "then" | "elif" | "else" | "fi" | "case" | "esac" | "in")
        || matches!(word, "for" | "select" | "while" | "until" | "do" | "done" | "function" | "coproc")
}
