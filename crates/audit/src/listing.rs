//! Lists decisions in their order, and finds one by its id.

use std::collections::VecDeque;
use std::io;

use assent_log::{Reader, Record, lines};
use assent_policy::Decision;
use foldhash::HashSet;
use memchr::memmem;

use crate::Selection;
use crate::history::lines_with;

/// An ending is shown if its ask is among this many of the last asks shown.
const MAX_OPEN_ASKS: usize = 100_000;

/// Picks the selected decisions and their endings out of a log.
pub struct Listing<'a> {
    selection: &'a Selection,
    /// Whether reloads and the like are listed too.
    events: bool,
    asks: HashSet<String>,
    asks_in_order: VecDeque<String>,
    /// Lines that were passed over as damaged or of a later version.
    pub unreadable: u64,
}

impl<'a> Listing<'a> {
    pub fn new(selection: &'a Selection, events: bool) -> Self {
        let (asks, asks_in_order) = Default::default();
        Self { selection, events, asks, asks_in_order, unreadable: 0 }
    }

    /// Shows what `reader` holds, or only from the `last` so many entries on. Returns how many entries it showed.
    pub fn list(
        &mut self,
        reader: &Reader,
        last: Option<usize>,
        mut show: impl FnMut(&Record) -> io::Result<()>,
    ) -> io::Result<usize> {
        let blocks = reader.blocks();
        let mut buffer = Vec::new();
        let (mut first_block, mut found) = (if last.is_some() { blocks.len() } else { 0 }, 0);
        while first_block > 0 && Some(found) < last {
            first_block -= 1;
            let records = lines(blocks[first_block].read(&mut buffer)?).filter_map(Record::parse);
            found += records.filter(|record| self.is_entry(record)).count();
        }
        let mut surplus = last.map_or(0, |last| found.saturating_sub(last));
        let mut shown = 0;
        for block in &blocks[first_block..] {
            for line in lines(block.read(&mut buffer)?).filter(|line| !line.is_empty()) {
                let Some(record) = Record::parse(line) else {
                    self.unreadable += 1;
                    continue;
                };
                if surplus > 0 {
                    surplus -= usize::from(self.is_entry(&record));
                } else if self.admit(&record) {
                    shown += usize::from(self.is_entry(&record));
                    show(&record)?;
                }
            }
        }
        Ok(shown)
    }

    fn is_entry(&self, record: &Record) -> bool {
        match record {
            Record::Decided(decided) => self.selection.holds(decided),
            Record::Event(event) => self.events && self.selection.spans(event.time),
            Record::Ended(_) => false,
        }
    }

    fn admit(&mut self, record: &Record) -> bool {
        match record {
            Record::Ended(ended) => self.asks.remove(&*ended.ask),
            _ if !self.is_entry(record) => false,
            Record::Decided(decided) if decided.decision == Decision::Ask => {
                self.asks.insert(decided.id.to_string());
                self.asks_in_order.push_back(decided.id.to_string());
                if self.asks_in_order.len() > MAX_OPEN_ASKS {
                    self.asks_in_order.pop_front().map(|oldest| self.asks.remove(&oldest));
                }
                true
            }
            _ => true,
        }
    }
}

/// The lines of the decisions whose id starts with `prefix`, and of their endings, oldest first.
/// The search stops once it has a decision of exactly that id, or two decisions.
pub fn find(reader: &Reader, prefix: &str) -> io::Result<Vec<Vec<u8>>> {
    let needle = format!("\"{prefix}");
    let finder = memmem::Finder::new(&needle);
    let (mut found, mut buffer) = (Vec::new(), Vec::new());
    let mut decisions = 0;
    for block in reader.blocks().iter().rev() {
        let lines: Vec<_> = lines_with(&finder, block.read(&mut buffer)?).collect();
        for line in lines.into_iter().rev() {
            match Record::parse(line) {
                Some(Record::Ended(ended)) if ended.ask.starts_with(prefix) => found.insert(0, line.to_vec()),
                Some(Record::Decided(decided)) if decided.id.starts_with(prefix) => {
                    found.insert(0, line.to_vec());
                    decisions += 1;
                    if decided.id == prefix || decisions == 2 {
                        return Ok(found);
                    }
                }
                _ => {}
            }
        }
    }
    Ok(found)
}
