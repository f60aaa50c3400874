//! Reports what a bash text runs, reads and writes. It holds no rules and does no I/O.

mod step;

pub use step::*;
