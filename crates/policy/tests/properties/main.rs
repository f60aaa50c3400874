//! Seeded property tests of the evaluator.

mod matching;
mod reference;
mod remembering;
mod tightening;
mod world;
