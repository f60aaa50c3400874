//! Reads the output of `rg --json`.

use assent_config::to_text;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;

/// One line of the output.
#[derive(Debug, Default)]
pub struct Message {
    /// The file that it is about.
    pub path: Option<String>,
    pub is_match: bool,
}

#[derive(Deserialize)]
struct Line<'a> {
    r#type: &'a str,
    data: Data,
}

#[derive(Deserialize)]
struct Data {
    path: Option<Name>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Name {
    Text(String),
    Bytes(String),
}

impl Message {
    /// Gives no reason, since the parser's own could quote a line that must be withheld.
    pub fn parse(line: &str) -> Option<Self> {
        let line: Line = serde_json::from_str(line).ok()?;
        let path = match line.data.path {
            Some(Name::Text(path)) => Some(path),
            Some(Name::Bytes(encoded)) => Some(to_text(&BASE64_STANDARD.decode(encoded).ok()?).into()),
            None => None,
        };
        Some(Self { path, is_match: line.r#type == "match" })
    }
}
