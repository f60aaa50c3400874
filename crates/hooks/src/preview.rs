//! What a tool will do, for the person who answers an ask.

use serde_json::Value;

use crate::payload::Fields;

const OLD: [&str; 3] = ["old_string", "oldString", "old_str"];
const NEW: [&str; 6] = ["new_string", "newString", "new_str", "new_source", "content", "file_text"];

/// The text that a write or edit removes and adds, as the lines of a diff.
pub(crate) fn of_change(input: &Value) -> String {
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let mut diff = String::new();
    for edit in edits {
        for (sign, keys) in [("-", &OLD[..]), ("+", &NEW[..])] {
            diff.extend(keys.iter().flat_map(|key| edit.text(key).lines()).flat_map(|line| [sign, line, "\n"]));
        }
    }
    diff
}

pub(crate) fn of_arguments(input: &Value) -> String {
    if input.is_null() { String::new() } else { format!("{input:#}") }
}
