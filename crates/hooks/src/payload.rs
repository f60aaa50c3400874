//! Reads the JSON that an agent sends.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const MAX_MIB: u64 = 64;

pub(crate) fn read(input: impl Read) -> Result<Value> {
    let mut bytes = Vec::with_capacity(4096);
    input.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes).context("cannot read the hook's input")?;
    ensure!(bytes.len() as u64 <= MAX_MIB << 20, "the hook's input is larger than {MAX_MIB} MiB");
    let payload = parse(&String::from_utf8_lossy(&bytes)).context("the hook's input is not JSON")?;
    ensure!(payload.is_object(), "the hook's input is not a JSON object");
    Ok(payload)
}

pub(crate) fn parse(text: &str) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

/// JavaScript writes half a character when it cuts a text short, and passes it to the system as U+FFFD.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |escape: &str| u16::from_str_radix(escape.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut repaired = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        repaired.push_str(&rest[..start]);
        rest = &rest[start..];
        let (length, lone) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, false),
            (Some(0xD800..=0xDFFF), _) => (6, true),
            _ => (1 + usize::from(rest.starts_with("\\\\")), false),
        };
        repaired.push_str(if lone { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    repaired + rest
}

pub(crate) trait Fields {
    /// Empty if the field is missing or is not a string.
    fn text(&self, key: &str) -> &str;
    fn required(&self, key: &str) -> Result<&str>;
    /// The non-empty strings under all of `keys`, each of which may hold one string or a list.
    fn strings(&self, keys: &[&str]) -> Result<Vec<&str>>;
    fn take_field(&mut self, key: &str) -> Value;
}

impl Fields for Value {
    fn text(&self, key: &str) -> &str {
        self[key].as_str().unwrap_or_default()
    }

    fn required(&self, key: &str) -> Result<&str> {
        let text = self.text(key);
        ensure!(!text.is_empty(), "`{key}` is missing, empty or not a string");
        Ok(text)
    }

    fn strings(&self, keys: &[&str]) -> Result<Vec<&str>> {
        let mut found = Vec::new();
        for key in keys {
            let field = &self[key];
            for item in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice) {
                match item {
                    Self::String(text) if !text.is_empty() => found.push(text.as_str()),
                    Self::String(_) | Self::Null => {}
                    _ => bail!("`{key}` is not a string or a list of strings"),
                }
            }
        }
        Ok(found)
    }

    fn take_field(&mut self, key: &str) -> Value {
        self.get_mut(key).map(Self::take).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_is_replaced_and_the_rest_is_kept() {
        let value = parse(r#""\ud83d \ud83d\ude00 \\ud83d \ude00\ud83d\n\u00e9""#).unwrap();
        assert_eq!(value, "\u{fffd} 😀 \\ud83d \u{fffd}\u{fffd}\né");
    }

    #[test]
    fn cut_escapes_are_errors() {
        for text in ["\"\\", "\"\\u", "\"\\ud8", "\"\\ud83d\\", "\"\\uéé", "\"\\é\""] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
