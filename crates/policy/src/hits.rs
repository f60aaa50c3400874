//! Search output, and the files that each of its lines may come from.

use std::collections::HashSet;

use crate::Filtered;

/// No path is longer, so no separator past this point ends one.
const MAX_PATH_LEN: usize = 4096;

/// How a search prints its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One path a line.
    Paths,
    /// `path:line:text` and `path:text`, with `-` in context lines; or a bare path.
    Grep,
}

/// The lines of a search's output. A line is withheld if any file that it may come from is.
#[derive(Debug)]
pub struct Hits<'a> {
    lines: Vec<Line<'a>>,
    /// The paths to filter.
    pub paths: Vec<String>,
}

#[derive(Debug)]
struct Line<'a> {
    /// With its line ending.
    text: &'a str,
    /// The end of this line's run of `paths`.
    end: usize,
    /// A context line goes with its hit, and is not counted as a result.
    is_context: bool,
}

impl<'a> Hits<'a> {
    /// `exists` says whether a path names a file, which tells a separator from the same character in a name.
    pub fn parse(output: &'a str, layout: Layout, mut exists: impl FnMut(&str) -> bool) -> Self {
        let (mut lines, mut paths) = (Vec::new(), Vec::<String>::new());
        for text in output.split_inclusive('\n') {
            let line = without_colour(text.trim_end_matches(['\n', '\r']));
            let mut is_context = false;
            match layout {
                _ if line.is_empty() || (layout == Layout::Grep && line == "--") => {}
                Layout::Paths => paths.push(line.into_owned()),
                Layout::Grep => {
                    let sources = sources(&line, &mut exists);
                    is_context = sources.iter().all(|source| line[source.len()..].starts_with('-'));
                    paths.extend(sources.into_iter().map(String::from));
                    paths.extend(binary_match(&line).map(String::from));
                }
            }
            lines.push(Line { text, end: paths.len(), is_context });
        }
        Self { lines, paths }
    }

    /// The output without the lines that `filtered` withholds, and the number of results that were removed.
    pub fn keep(&self, filtered: &Filtered) -> (String, usize) {
        let withheld: HashSet<usize> = filtered.withheld.iter().map(|&index| index as usize).collect();
        let (mut kept, mut start) = (String::new(), 0);
        let (mut results, mut context_lines) = (0, 0);
        // A `--` is kept only between two groups that are, or it would tell where the withheld ones were.
        let mut separator = None;
        for line in &self.lines {
            if (start..line.end).any(|index| withheld.contains(&index)) {
                *(if line.is_context { &mut context_lines } else { &mut results }) += 1;
            } else if !withheld.is_empty() && without_colour(line.text.trim_end()) == "--" {
                separator = (!kept.is_empty()).then_some(line.text);
            } else {
                kept.extend(separator.take().into_iter().chain([line.text]));
            }
            start = line.end;
        }
        (kept, if results > 0 { results } else { context_lines })
    }
}

/// The prefixes of a line that may be its file: those that exist, or failing that, those that look like one.
fn sources<'l>(line: &'l str, exists: &mut impl FnMut(&str) -> bool) -> Vec<&'l str> {
    let head = &line[..line.floor_char_boundary(MAX_PATH_LEN)];
    let ends =
        || head.match_indices([':', '-', '=', '\0']).map(|(end, _)| end).chain([head.len()]).filter(|&end| end > 0);
    // A name may hold separators, but few hold many; the text after it may hold any number.
    let existing: Vec<_> = ends().take(64).map(|end| &line[..end]).filter(|prefix| exists(prefix)).collect();
    if !existing.is_empty() {
        return existing;
    }
    let is_numbered = |end: &usize| {
        let mut rest = line[*end..].chars();
        let separator = rest.next();
        let after = rest.as_str().trim_start_matches(|digit: char| digit.is_ascii_digit());
        after.len() < rest.as_str().len() && after.chars().next() == separator
    };
    let first_colon = head.find(':').unwrap_or(head.len());
    let last = ends().find(|end| is_numbered(end) && line[*end..].starts_with(':')).unwrap_or(first_colon);
    let has_number = ends().any(|end| end <= last && is_numbered(&end));
    let likely = |end: &usize| is_numbered(end) || *end == first_colon || !has_number;
    ends().take_while(|&end| end <= last).filter(likely).take(64).map(|end| &line[..end]).collect()
}

/// The file in grep's notice that a binary file matches, or that one cannot be read.
fn binary_match(line: &str) -> Option<&str> {
    let old_style = line.strip_prefix("Binary file ").and_then(|rest| rest.strip_suffix(" matches"));
    old_style.or_else(|| Some(line.strip_prefix("grep: ").or(line.strip_prefix("rg: "))?.rsplit_once(": ")?.0))
}

/// Drops the escape sequences of `--color=always`.
fn without_colour(line: &str) -> std::borrow::Cow<'_, str> {
    if !line.contains("\x1b[") {
        return line.into();
    }
    let mut pieces = line.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(|end: char| end.is_ascii_alphabetic()).map_or("", |(_, text)| text));
    [first].into_iter().chain(rest).collect()
}
