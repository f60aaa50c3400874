//! Search output whose lines do not start with their file: those under a heading, and ripgrep's JSON.

use std::ops::Range;

use serde_json::Value;

use super::Form;
use crate::payload::Fields;

#[derive(Debug)]
pub(super) struct Sections<'a> {
    text: &'a str,
    /// The file of each section.
    pub paths: Vec<String>,
    /// The bytes of each section, and the number of results in it.
    extents: Vec<(Range<usize>, usize)>,
}

impl<'a> Sections<'a> {
    /// `exists` says whether a path names a file.
    pub fn parse(text: &'a str, form: Form, mut exists: impl FnMut(&str) -> bool) -> Self {
        let mut sections = Self { text, paths: Vec::new(), extents: Vec::new() };
        let (mut end, mut is_open) = (0, false);
        for whole in text.split_inclusive('\n') {
            let (start, line) = (end, whole.trim_end_matches(['\n', '\r']));
            end += whole.len();
            let heading = match form {
                Form::Sections { before, after } if !line.starts_with(' ') => {
                    line.strip_prefix(before).and_then(|rest| rest.strip_suffix(after))
                }
                Form::Lines if let Some((path, is_match)) = json_record(line) => {
                    sections.paths.push(path);
                    sections.extents.push((start..end, is_match.into()));
                    continue;
                }
                Form::Lines if mark(&text[end..]).is_some() && mark(line).is_none() && exists(line) => Some(line),
                _ => None,
            };
            if let Some(path) = heading {
                sections.paths.push(path.into());
                sections.extents.push((start..end, 0));
                is_open = true;
            } else if let Some((bytes, results)) = sections.extents.last_mut().filter(|_| is_open) {
                // Where other commands may print too, a section lasts only as long as its numbered lines.
                is_open = form != Form::Lines || line == "--" || mark(line).is_some();
                if is_open || line.is_empty() {
                    bytes.end = end;
                    *results += usize::from(mark(line.trim_start_matches([' ', 'L', 'i', 'n', 'e'])) == Some(':'));
                }
            }
        }
        sections
    }

    /// The text without the sections at these ascending indexes, and the number of results that they held.
    pub fn keep(&self, withheld: &[u32]) -> (String, usize) {
        let (mut kept, mut start, mut count) = (String::new(), 0, 0);
        for (bytes, results) in withheld.iter().filter_map(|&index| self.extents.get(index as usize)) {
            kept.push_str(&self.text[start..bytes.start]);
            (start, count) = (bytes.end, count + results);
        }
        (kept + &self.text[start..], count.max(withheld.len().min(1)))
    }
}

/// What follows the number that starts a line: `:` in a result, `-` in its context.
fn mark(line: &str) -> Option<char> {
    let rest = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    rest.chars().next().filter(|mark| rest.len() < line.len() && matches!(mark, ':' | '-'))
}

/// The file that a line of `rg --json` is about, and whether the line is a result.
fn json_record(line: &str) -> Option<(String, bool)> {
    let record: Value = line.starts_with("{\"type\":").then(|| serde_json::from_str(line).ok())??;
    Some((record["data"]["path"]["text"].as_str()?.into(), record.text("type") == "match"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_secret(text: &str, form: Form) -> (String, usize) {
        let sections = Sections::parse(text, form, |path| ["a", "secret"].contains(&path));
        let withheld = (0..).zip(&sections.paths).filter(|(_, path)| *path == "secret").map(|(index, _)| index);
        sections.keep(&withheld.collect::<Vec<_>>())
    }

    #[test]
    fn a_section_goes_with_its_heading() {
        let gemini = Form::Sections { before: "File: ", after: "" };
        let text = "Found\n---\nFile: secret\nL1- x\nL2: y\nL3: File: a\n---\nFile: a\nL1: z\n---";
        assert_eq!(without_secret(text, gemini), ("Found\n---\nFile: a\nL1: z\n---".into(), 2));
        let text = "secret:\n  Line 1: a:\n\n  Line 7: y\n\na:\n  Line 1: z\n";
        assert_eq!(without_secret(text, Form::Sections { before: "", after: ":" }), ("a:\n  Line 1: z\n".into(), 2));
    }

    #[test]
    fn ripgreps_headings_and_json_are_understood() {
        let text = "secret\n1-x\n2:y\n--\n9:y\n\na\n1:z\nsecret\n3:y\nother output\n";
        assert_eq!(without_secret(text, Form::Lines), ("a\n1:z\nother output\n".into(), 3));
        let record = |kind, path| format!("{{\"type\":\"{kind}\",\"data\":{{\"path\":{{\"text\":\"{path}\"}}}}}}\n");
        let text = [record("begin", "secret"), record("match", "secret"), record("match", "a")].concat();
        assert_eq!(without_secret(&text, Form::Lines), (record("match", "a"), 1));
    }
}
