//! Goes through the whole log on every core, a block at a time.

use std::io;
use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};

use assent_log::{Decided, Ended, How, Reader, Record, lines};
use assent_policy::Decision;
use foldhash::HashMap;
use memchr::memmem;

use crate::Selection;

/// Each thread has a tally of its own, so this bounds memory.
const MAX_THREADS: usize = 8;

/// The decisions that a report is about.
pub struct History<'a> {
    pub reader: &'a Reader,
    pub selection: &'a Selection,
    /// Called after each step of a pass, with how many steps there are.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

/// What one thread has gathered. Decisions reach it in no particular order.
pub(crate) trait Tally: Default + Send {
    fn merge(&mut self, other: Self);
}

/// How an ask that waited ended.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    pub decision: Decision,
    pub how: How,
    pub waited_ms: u64,
}

/// By the id of the decision that asked.
pub(crate) type Outcomes = HashMap<Box<str>, Outcome>;

impl Tally for Outcomes {
    fn merge(&mut self, other: Self) {
        self.extend(other);
    }
}

impl<T: Tally> Tally for (T, u64) {
    fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
        self.1 += other.1;
    }
}

impl History<'_> {
    /// Tallies the selected decisions, and counts the lines that cannot be read.
    pub(crate) fn tally<T: Tally>(&self, add: impl Fn(&mut T, &Decided) + Sync) -> io::Result<(T, u64)> {
        self.each_block(self.progress, |(tally, unreadable): &mut (T, u64), block| {
            for line in lines(block).filter(|line| !line.is_empty()) {
                match Record::parse(line) {
                    Some(Record::Decided(decided)) if self.selection.holds(&decided) => add(tally, &decided),
                    Some(_) => {}
                    None => *unreadable += 1,
                }
            }
        })
    }

    /// Few asks wait, so a text search finds their endings far sooner than parsing would.
    pub(crate) fn outcomes(&self) -> io::Result<Outcomes> {
        let finder = memmem::Finder::new("\"waited_ms\"");
        self.each_block(&|_| {}, |outcomes: &mut Outcomes, block| {
            for line in lines_with(&finder, block) {
                if let Some(Record::Ended(Ended { ask, outcome, how, waited_ms, .. })) = Record::parse(line) {
                    outcomes.insert(ask.into(), Outcome { decision: outcome, how, waited_ms });
                }
            }
        })
    }

    fn each_block<T: Tally>(
        &self,
        progress: &(dyn Fn(usize) + Sync),
        add: impl Fn(&mut T, &[u8]) + Sync,
    ) -> io::Result<T> {
        let blocks = self.reader.blocks();
        let next = AtomicUsize::new(0);
        let work = || {
            let (mut tally, mut buffer) = (T::default(), Vec::new());
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                let Some(block) = blocks.get(index) else { return io::Result::Ok(tally) };
                add(&mut tally, block.read(&mut buffer)?);
                progress(blocks.len());
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(blocks.len());
        std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let mut total = work()?;
            for other in others {
                total.merge(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
            }
            Ok(total)
        })
    }
}

/// The lines of a block that hold the finder's text.
pub(crate) fn lines_with<'a>(finder: &memmem::Finder, mut block: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    std::iter::from_fn(move || {
        let found = finder.find(block)?;
        let start = memchr::memrchr(b'\n', &block[..found]).map_or(0, |previous| previous + 1);
        let (line, rest) = block.split_at(found + memchr::memchr(b'\n', &block[found..])?);
        block = &rest[1..];
        Some(&line[start..])
    })
}
