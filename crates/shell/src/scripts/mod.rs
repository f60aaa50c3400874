//! Scans the little languages that a reader takes as an argument, for what goes beyond reading its input.

mod awk;
mod sed;

pub use awk::awk;
pub use sed::sed;

use crate::syntax::{Cursor, is_name_byte};
use crate::words::{HOLE, NAME};

/// The text may be a hole.
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    Read(String),
    Write(String),
    Run(String),
    /// Reads the environment, loads code, or does something else that cannot be named.
    Exceeds,
}

fn reads_more(name: &str) -> bool {
    matches!(name, "env" | "ENV" | "strenv" | "envsubst" | "import" | "include" | "eval" | "system")
        || name.starts_with("load")
}

/// Whether a filter for `jq` or `yq` may read the environment or other files.
pub fn jq_reads_more(filter: &str) -> bool {
    let mut cursor = Cursor::new(filter);
    // One entry for each open string, holding the open parentheses of the `\(...)` in it.
    let mut strings: Vec<usize> = Vec::new();
    while cursor.peek().is_some() {
        if strings.last() != Some(&0) {
            let is_field = cursor.since(0).ends_with('.') && !cursor.since(0).ends_with("..");
            let name = cursor.take_while(is_name_byte);
            let is_key = cursor.rest().starts_with(':')
                && cursor.since(0)[..cursor.at - name.len()].trim_end().ends_with(['{', ',']);
            if reads_more(name) && !is_field && (!is_key || name == "ENV") {
                return true;
            }
        }
        match (cursor.next_char(), strings.last_mut()) {
            (Some(HOLE), _) => return true,
            (Some('\\'), Some(open @ 0)) => *open = usize::from(cursor.next_char() == Some('(')),
            (Some('"'), Some(0)) => _ = strings.pop(),
            (_, Some(0)) => {}
            (Some(NAME), _) => return true,
            // Where a comment ends differs between versions, so all that follows it is taken for code.
            (Some('#'), _) => {
                let mut names = cursor.rest().split(|c| !u8::try_from(c).is_ok_and(is_name_byte));
                return names.any(reads_more) || cursor.rest().contains([HOLE, NAME]);
            }
            (Some('"'), _) => strings.push(0),
            (Some('('), Some(open)) => *open += 1,
            (Some(')'), Some(open)) => *open -= 1,
            _ => {}
        }
    }
    false
}
