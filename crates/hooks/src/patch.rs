//! The files that an `apply_patch` text changes.

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Patch<'a> {
    /// Added, deleted, or either end of a move.
    pub written: Vec<&'a str>,
    pub edited: Vec<&'a str>,
    /// Their content reappears under another name.
    pub moved: Vec<&'a str>,
}

impl<'a> Patch<'a> {
    /// Takes every line that some client would read as a header, since a header that is missed is a file unjudged.
    pub fn parse(text: &'a str) -> Self {
        let mut patch = Self::default();
        let mut updated = Vec::new();
        for line in text.lines() {
            let Some((header, path)) = line.trim_start().strip_prefix("*** ").and_then(|rest| rest.split_once(':'))
            else {
                continue;
            };
            match header {
                "Add File" | "Delete File" => patch.written.extend(trimmed(path)),
                "Update File" => {
                    updated = trimmed(path);
                    patch.edited.extend(&updated);
                }
                "Move to" => {
                    patch.written.extend(&updated);
                    patch.written.extend(trimmed(path));
                    patch.moved.append(&mut updated);
                }
                _ => {}
            }
        }
        patch
    }
}

/// The path as Rust trims it, and as JavaScript does if that differs.
fn trimmed(path: &str) -> Vec<&str> {
    let is_space = |character: char| character == '\u{feff}' || character.is_whitespace() && character != '\u{85}';
    let mut paths = vec![path.trim(), path.trim_matches(is_space)];
    paths.dedup();
    paths.retain(|path| !path.is_empty());
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_header_is_found() {
        let text = "*** Begin Patch\r\n  *** Add File: new file \r\n+*** Add File: content\n*** Update File:a:b\n\
                    *** Move to: c\n@@\n-x\n+y\n*** End of File\n*** Delete File: old\n*** Update File: d\n*** End Patch";
        let expected =
            Patch { written: vec!["new file", "a:b", "c", "old"], edited: vec!["a:b", "d"], moved: vec!["a:b"] };
        assert_eq!(Patch::parse(text), expected);
    }

    #[test]
    fn a_path_that_clients_trim_differently_is_taken_both_ways() {
        assert_eq!(Patch::parse("*** Add File: \u{feff}.env").written, ["\u{feff}.env", ".env"]);
    }
}
