//! Traces lines to their files by their text, for output that may have lost the names: `grep -rh`, `| cut`,
//! `| xargs cat`.

use std::collections::{BTreeSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use anyhow::Result;

const MAX_ENTRIES: usize = 50_000;
const MAX_FILE_BYTES: u64 = 1 << 20;
/// A shorter text is in some file by chance.
const MIN_CLUE_BYTES: usize = 6;
const MAX_CLUE_BYTES: usize = 200;
const MAX_COLONS: usize = 8;

/// The files that a search may have read.
#[derive(Debug, Default)]
pub(super) struct Origins {
    pub denied: Vec<PathBuf>,
    pub readable: Vec<PathBuf>,
}

/// The files under `roots`, the shallowest first.
pub(super) fn files_under(roots: &[PathBuf]) -> Vec<PathBuf> {
    let (mut folders, mut files, mut room) = (VecDeque::from(roots.to_vec()), Vec::new(), MAX_ENTRIES);
    while let Some(folder) = folders.pop_front().filter(|_| room > 0) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten().take(room) {
            room -= 1;
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && entry.file_name() != ".git" => folders.push_back(entry.path()),
                Ok(kind) if kind.is_file() || kind.is_symlink() && entry.path().is_file() => files.push(entry.path()),
                _ => {}
            }
        }
    }
    files
}

impl Origins {
    /// `text` without the lines that stand in a denied file and in no readable one, and the number of those.
    pub fn keep(&self, text: &str) -> Result<(String, usize)> {
        let suspects = found_in(&self.denied, &text.lines().flat_map(clues).collect())?;
        let secrets = &suspects - &found_in(&self.readable, &suspects)?;
        let (withheld, kept): (Vec<_>, Vec<_>) =
            text.split_inclusive('\n').partition(|line| clues(line).any(|clue| secrets.contains(clue)));
        Ok((kept.concat(), withheld.len()))
    }
}

/// The parts of a line that may be a file's own text: what follows a name, a number, a count or a diff's mark.
fn clues(line: &str) -> impl Iterator<Item = &str> {
    let tails = line.match_indices(':').take(MAX_COLONS).map(|(colon, _)| &line[colon + 1..]);
    let unmarked = line.trim_start_matches(|mark: char| mark.is_ascii_digit() || " \t-+<>".contains(mark));
    let texts = [line, unmarked].into_iter().chain(tails).map(str::trim);
    texts.filter(|text| text.len() >= MIN_CLUE_BYTES).map(|text| &text[..text.floor_char_boundary(MAX_CLUE_BYTES)])
}

fn found_in<'t>(files: &[PathBuf], clues: &BTreeSet<&'t str>) -> Result<BTreeSet<&'t str>> {
    let clues = Vec::from_iter(clues.iter().copied());
    let automaton = AhoCorasick::new(&clues)?;
    let (mut found, mut content) = (BTreeSet::new(), Vec::new());
    for file in files {
        if found.len() == clues.len() {
            break;
        }
        content.clear();
        // The search could not read it either.
        if File::open(file).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut content)).is_ok() {
            found.extend(automaton.find_overlapping_iter(&content).map(|hit| clues[hit.pattern()]));
        }
    }
    Ok(found)
}
