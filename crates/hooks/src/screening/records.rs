//! Search output whose lines do not start with their file: those under a heading, and ripgrep's JSON.

use assent_policy::hits::Hits;

use super::Form;
use crate::ripgrep::Message;

/// Each line of `text`, with the file that its heading or its JSON names.
pub(super) fn hits(text: &str, form: Form) -> Hits<'_> {
    let mut heading = None;
    Hits::of_records(text.split_inclusive('\n').map(|whole| {
        let line = whole.trim_end_matches(['\n', '\r']);
        let (file, is_result) = match form {
            Form::Sections { before, after } => {
                let own = line.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
                heading = own.filter(|_| !line.starts_with(' ')).or(heading);
                (heading.map(String::from), is_result(line))
            }
            Form::Lines | Form::Paths => {
                let message = line.starts_with('{').then(|| Message::parse(line)).flatten().unwrap_or_default();
                (message.path, message.is_match)
            }
        };
        (whole, file, !is_result)
    }))
}

/// `L7: text` or `  Line 7: text`, where a context line has `-`.
fn is_result(line: &str) -> bool {
    let numbered = line.strip_prefix("  Line ").or(line.strip_prefix('L'));
    numbered.is_some_and(|rest| rest.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with(':'))
}
