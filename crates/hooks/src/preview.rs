//! An excerpt of what a tool will do, for the person who answers an ask.

use serde_json::Value;

use crate::payload::Fields;

const MAX_BYTES: usize = 16 << 10;
const OLD: [&str; 3] = ["old_string", "oldString", "old_str"];
const NEW: [&str; 6] = ["new_string", "newString", "new_str", "new_source", "content", "file_text"];

/// The text that a write or edit removes and adds, as the lines of a diff.
pub(crate) fn of_change(input: &Value) -> String {
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let mut diff = String::new();
    for edit in edits {
        for (sign, keys) in [('-', &OLD[..]), ('+', &NEW[..])] {
            for line in keys.iter().flat_map(|key| edit.text(key).lines()) {
                diff.push(sign);
                diff.push_str(line);
                diff.push('\n');
                if diff.len() > MAX_BYTES {
                    return of_text(&diff);
                }
            }
        }
    }
    diff
}

pub(crate) fn of_arguments(input: &Value) -> String {
    if input.is_null() { String::new() } else { of_text(&format!("{input:#}")) }
}

pub(crate) fn of_text(text: &str) -> String {
    shortened(text, MAX_BYTES)
}

/// At most `limit` bytes, ending in `…` if anything was cut.
pub(crate) fn shortened(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(limit - '…'.len_utf8())])
}
