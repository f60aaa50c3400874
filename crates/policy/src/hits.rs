//! Search output, and the files that each of its lines may come from.

use std::ops::Range;

use crate::Filtered;

/// No path is longer, so no separator past this point ends one.
const MAX_PATH_LEN: usize = 4096;
/// A name may hold separators, but few hold many; the text after it may hold any number.
const MAX_SEPARATORS: usize = 128;
/// The most lines that one name is looked for across.
const MAX_NAME_LINES: usize = 4;

/// How a search prints its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// One path a line.
    Paths,
    /// `path:line:text` and `path:text`, with `-` in context lines; or a bare path.
    Grep,
}

/// The lines of a search's output. A line is withheld if any file that it may come from is.
#[derive(Debug, Default)]
pub struct Hits<'a> {
    lines: Vec<Line<'a>>,
    /// The paths to filter.
    pub paths: Vec<String>,
    /// For each of `paths`, the lines that may come from it.
    owners: Vec<Range<usize>>,
}

#[derive(Debug)]
struct Line<'a> {
    /// With its line ending.
    text: &'a str,
    /// A context line or a heading goes with its hit, and is not counted as a result.
    is_context: bool,
}

impl<'a> Hits<'a> {
    /// For output that says which file each record is about. A record is its text, that file, and whether it only
    /// goes with a hit.
    pub fn of_records(records: impl IntoIterator<Item = (&'a str, Option<String>, bool)>) -> Self {
        let mut hits = Self::default();
        for (text, path, is_context) in records {
            hits.lines.push(Line { text, is_context });
            hits.attribute(1, path);
        }
        hits
    }

    /// `exists` says whether a path names a file other than a directory, which tells a separator from the same character in a name.
    pub fn parse(output: &'a str, layout: Layout, mut exists: impl FnMut(&str) -> bool) -> Self {
        let mut hits = Self::default();
        // The last line that was a bare path, under which `rg --heading` lists that file's hits; and whether it exists.
        let mut heading: Option<(usize, String, bool)> = None;
        let (mut start, mut lines_since_unfound) = (0, MAX_NAME_LINES);
        for text in output.split_inclusive('\n') {
            let line = without_colour(text.trim_end_matches(['\n', '\r']));
            let is_blank = line.is_empty() || (layout == Layout::Grep && line == "--");
            let found = if is_blank { Vec::new() } else { existing(&line, layout, &mut exists) };
            lines_since_unfound = if found.is_empty() { 0 } else { lines_since_unfound + 1 };
            let is_found = !found.is_empty();
            let sources = match layout {
                _ if is_blank || is_found => found,
                Layout::Paths => vec![&*line],
                Layout::Grep => likely(&line),
            };
            let follows = |separator| sources.iter().any(|source| line[source.len()..].starts_with(separator));
            let mut is_context = layout == Layout::Grep && (is_blank || (follows('-') && !follows(':')));
            let after_number = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
            let is_numbered = after_number.len() < line.len() && after_number.starts_with([':', '-']);
            let is_under = |(_, _, is_there): &&(_, _, bool)| is_numbered || (*is_there && !is_found && !is_blank);
            let headed = heading.as_ref().filter(is_under).map(|(at, path, _)| {
                hits.lines[*at].is_context = true;
                is_context = is_numbered && after_number.starts_with('-');
                path.clone()
            });
            if layout == Layout::Grep && headed.is_none() && line != "--" {
                heading = sources.contains(&&*line).then(|| (hits.lines.len(), line.to_string(), is_found));
            }
            hits.lines.push(Line { text, is_context });
            let named = sources.into_iter().chain(binary_match(&line).filter(|_| layout == Layout::Grep));
            let named = named.chain(further_in(&line, is_found, &mut exists));
            hits.attribute(1, named.map(String::from).chain(headed).chain(unquoted(&line)));
            start += text.len();
            if lines_since_unfound < 2 {
                hits.rejoin(&output[..start], layout, &mut exists);
            }
        }
        hits
    }

    /// A name that holds a newline is spread over several lines, of which the last has just been added.
    fn rejoin(&mut self, output: &str, layout: Layout, exists: &mut impl FnMut(&str) -> bool) {
        let mut lengths = self.lines.iter().rev().map(|line| line.text.len());
        let last = lengths.next().unwrap_or_default();
        let before: Vec<usize> = lengths.take(MAX_NAME_LINES - 1).collect();
        let mut head = 0;
        for (count, length) in (2..).zip(before) {
            head += length;
            let joined = without_colour(output[output.len() - last - head..].trim_end_matches('\n'));
            let Some(end) = joined.rfind('\n').filter(|_| head < MAX_PATH_LEN) else { return };
            let names = existing(&joined, layout, &mut |path: &str| path.len() > end && exists(path));
            self.attribute(count, names.into_iter().map(String::from));
        }
    }

    /// Says that the last `count` lines may come from each of `paths`.
    fn attribute(&mut self, count: usize, paths: impl IntoIterator<Item = String>) {
        self.paths.extend(paths);
        self.owners.resize(self.paths.len(), self.lines.len() - count..self.lines.len());
    }

    /// The lines that `filtered` does not withhold, and the number of results that were removed.
    pub fn kept(&self, filtered: &Filtered) -> (Vec<&'a str>, usize) {
        let mut is_withheld = vec![false; self.lines.len()];
        for lines in filtered.withheld.iter().filter_map(|&index| self.owners.get(index as usize)) {
            is_withheld[lines.clone()].fill(true);
        }
        let (mut kept, mut results, mut context_lines) = (Vec::with_capacity(self.lines.len()), 0, 0);
        // A `--` is kept only between two groups that are, or it would tell where the withheld ones were.
        let mut separator = None;
        for (line, is_withheld) in self.lines.iter().zip(is_withheld) {
            if is_withheld {
                *(if line.is_context { &mut context_lines } else { &mut results }) += 1;
            } else if !filtered.withheld.is_empty() && without_colour(line.text.trim_end()) == "--" {
                separator = (!kept.is_empty()).then_some(line.text);
            } else {
                kept.extend(separator.take().into_iter().chain([line.text]));
            }
        }
        (kept, if results > 0 { results } else { context_lines })
    }

    /// As [`Hits::kept`], in one text.
    pub fn keep(&self, filtered: &Filtered) -> (String, usize) {
        let (kept, withheld) = self.kept(filtered);
        (kept.concat(), withheld)
    }
}

/// Where a path at the start of a line may end.
fn ends(line: &str) -> impl Iterator<Item = usize> {
    let head = &line[..line.floor_char_boundary(MAX_PATH_LEN)];
    head.match_indices([':', '-', '=', '\0']).map(|(end, _)| end).chain([head.len()]).filter(|&end| end > 0)
}

/// The prefixes of a line that name a file.
fn existing<'l>(line: &'l str, layout: Layout, exists: &mut impl FnMut(&str) -> bool) -> Vec<&'l str> {
    if layout == Layout::Paths {
        return Vec::from_iter(exists(line).then_some(line));
    }
    ends(line).take(MAX_SEPARATORS).map(|end| &line[..end]).filter(|prefix| exists(prefix)).collect()
}

/// The files that a line names in another way: between the NULs of `grep -lZ`, after the revision of `git grep`, or
/// before the text of a hit in what should be a list of paths.
fn further_in<'l>(line: &'l str, is_found: bool, exists: &mut impl FnMut(&str) -> bool) -> Vec<&'l str> {
    if line.contains('\0') {
        return line
            .split('\0')
            .filter(|name| !name.is_empty() && name.len() <= MAX_PATH_LEN && exists(name))
            .collect();
    }
    let Some((first, rest)) = line.split_once(':').filter(|_| !is_found) else { return Vec::new() };
    let mut names = existing(rest, Layout::Grep, exists);
    if !is_numbered(&line[first.len()..]) {
        names.extend(likely(rest).into_iter().filter(|name| is_numbered(&rest[name.len()..])));
    }
    names.extend(exists(first).then_some(first));
    names
}

/// Whether `rest` starts with a line number between two of the same separator.
fn is_numbered(rest: &str) -> bool {
    let mut rest = rest.chars();
    let separator = rest.next();
    let after = rest.as_str().trim_start_matches(|digit: char| digit.is_ascii_digit());
    after.len() < rest.as_str().len() && after.chars().next() == separator
}

/// The prefixes of a line that look like its file, for when none exists.
fn likely(line: &str) -> Vec<&str> {
    let is_numbered = |end: &usize| is_numbered(&line[*end..]);
    let first_colon =
        ends(line).find(|end| line[*end..].starts_with(':')).unwrap_or(line.floor_char_boundary(MAX_PATH_LEN));
    let last = ends(line).find(|end| is_numbered(end) && line[*end..].starts_with(':')).unwrap_or(first_colon);
    let has_number = ends(line).any(|end| end <= last && is_numbered(&end));
    let is_likely = |end: &usize| is_numbered(end) || *end == first_colon || !has_number;
    ends(line).take_while(|&end| end <= last).filter(is_likely).take(MAX_SEPARATORS).map(|end| &line[..end]).collect()
}

/// The path at the start of a line, if git has quoted it for holding an unusual character.
fn unquoted(line: &str) -> Option<String> {
    let (mut rest, mut path) = (line.strip_prefix('"')?.bytes().take(4 * MAX_PATH_LEN), Vec::new());
    loop {
        let byte = match rest.next()? {
            b'"' => return Some(String::from_utf8_lossy(&path).into_owned()),
            b'\\' => match rest.next()? {
                first @ b'0'..=b'3' => {
                    [rest.next()?, rest.next()?].iter().fold(first & 7, |byte, digit| byte << 3 | digit & 7)
                }
                letter => b"abtnvfr".iter().position(|known| *known == letter).map_or(letter, |nth| 7 + nth as u8),
            },
            plain => plain,
        };
        path.push(byte);
    }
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
