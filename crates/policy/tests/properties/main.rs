//! Seeded property tests of the evaluator.
#![cfg(test)]

mod matching;
mod reference;
mod remembering;
mod tightening;
mod world;
