//! A compiled file contract.

use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::rule_set::{Entry, Precedence, RuleSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, VariantArray, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Axis {
    Read,
    Write,
    Execute,
}

/// Who is responsible for a path. It shapes the wording of a verdict, and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Owner {
    Human,
    Agent,
    Shared,
}

#[derive(Debug)]
pub struct Contract([RuleSet; 3]);

impl Contract {
    /// `rules` are in the order of their file. Each of `defaults` is a catch-all that every rule outranks.
    pub fn new(rules: &[(Axis, Entry)], defaults: &[(Axis, Entry)]) -> Self {
        Self([Axis::Read, Axis::Write, Axis::Execute].map(|axis| {
            let on_axis = |all: &[(Axis, Entry)]| -> Vec<Entry> {
                all.iter().filter(|(own, _)| *own == axis).map(|(_, entry)| entry.clone()).collect()
            };
            let mut entries = Precedence::Contract.sorted(on_axis(rules));
            entries.extend(on_axis(defaults));
            RuleSet::ranked(entries)
        }))
    }

    pub fn axis(&self, axis: Axis) -> &RuleSet {
        &self.0[axis as usize]
    }
}
