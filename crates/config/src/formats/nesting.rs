//! Bounds how deep a YAML text can nest before it is parsed, since the scanner pays that depth for every token.
//!
//! Whether a bracket is syntax or text is known only to the parser. So each is taken for syntax, and counts towards
//! the limit unless it then surely closes soon.

use crate::{Fault, Source};

const MAX_DEPTH: usize = 128;
/// How far, and through how many inner brackets, a closing one is looked for.
const NEAR_BYTES: usize = 8192;
const NEAR_DEPTH: usize = 8;

pub fn check(source: &Source) -> Result<(), Fault> {
    let openings = source.text.match_indices(['[', '{']).map(|(at, _)| at);
    match openings.filter(|at| closes_soon(&source.text.as_bytes()[*at..]).is_none()).nth(MAX_DEPTH) {
        Some(at) => Err(source.fault(at, format!("its brackets may nest deeper than the limit of {MAX_DEPTH}"))),
        None => Ok(()),
    }
}

/// `None` as soon as there is doubt: a comment, a tag, or a quote that may be part of a plain text.
fn closes_soon(text: &[u8]) -> Option<()> {
    let mut bytes = text.iter().copied().take(NEAR_BYTES).peekable();
    let (mut depth, mut may_quote, mut previous) = (0, true, 0);
    loop {
        let byte = bytes.next()?;
        match byte {
            b'[' | b'{' if depth < NEAR_DEPTH => depth += 1,
            b']' | b'}' if depth == 1 => return Some(()),
            b']' | b'}' => depth -= 1,
            // A doubled single quote reads as two quoted texts in a row.
            b'\'' if may_quote || previous == byte => _ = bytes.find(|next| *next == byte)?,
            b'"' if may_quote => {
                while bytes.find(|next| matches!(next, b'"' | b'\\'))? == b'\\' {
                    bytes.next();
                }
            }
            b'[' | b'{' | b'\'' | b'"' | b'#' | b'!' => return None,
            _ => {}
        }
        may_quote = match byte {
            b':' => matches!(previous, b'\'' | b'"') || bytes.peek().is_some_and(u8::is_ascii_whitespace),
            _ => matches!(byte, b'[' | b'{' | b',') || (may_quote && byte.is_ascii_whitespace()),
        };
        previous = byte;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(piece: &str) -> bool {
        check(&Source::new("contract".as_ref(), &piece.repeat(1000))).is_ok()
    }

    #[test]
    fn a_closing_bracket_that_is_text_does_not_count() {
        for piece in
            ["[", r#"["]","#, "[']',", r#"["\"]","#, "[ # ]\n", "[!<]> a,", "[&a ']',", "['a'']',", "[a:', ']',"]
        {
            assert!(!passes(piece), "{piece}");
        }
    }

    #[test]
    fn any_number_of_ordinary_rules_pass() {
        for piece in [
            "- { glob: '**/*.{a,b}', read: deny, reason: 'It''s #1!' }\n",
            r#"{"glob":"app/[id]/**","reason":"a \"b\""},"#,
            "- glob: 'app/[id]/{a,b}'\n  read: deny\n",
        ] {
            assert!(passes(piece), "{piece}");
        }
    }
}
