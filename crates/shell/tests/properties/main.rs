//! Seeded property tests. `ASSENT_SCRIPTS=FROM..TO` chooses the seeds, for a longer run.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod grammar;
mod hostile;
#[cfg(target_os = "linux")]
mod oracle;

use std::ops::Range;

fn seeds(usual: u64) -> Range<u64> {
    let Ok(chosen) = std::env::var("ASSENT_SCRIPTS") else { return 0..usual };
    let (from, to) = chosen.split_once("..").unwrap();
    from.parse().unwrap()..to.parse().unwrap()
}
