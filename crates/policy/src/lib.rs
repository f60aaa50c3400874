//! Assent's rules, matchers and evaluator. Nothing here does I/O or reads a clock.

mod action;
mod agent;
mod call;
mod contract;
mod evaluate;
mod files;
mod filter;
mod finding;
pub mod hits;
mod judge;
mod panel;
mod path;
pub mod pattern;
mod policy;
mod printable;
mod protection;
pub mod remember;
mod rule;
mod rule_set;
mod settle;
mod verdict;

pub use agent::{Agent, Rules, Section};
pub use call::{Call, InvalidCall, Mode, Parent, ToolKind, canonical_tool};
pub use contract::{Axis, Contract, Owner};
pub use evaluate::{check_contract, evaluate};
pub use files::{FileSystem, NoFiles, Node, real_path};
pub use filter::filter;
pub use panel::Context;
pub use path::{Anchor, Place, Root, normalise};
pub use policy::{Broken, Governs, Policy, Rulebook};
pub use printable::{is_hidden, printable};
pub use protection::{ANY_FILE, CONTRACT_FILES, GOVERNING_FILES, Protected, Protection};
pub use rule::{Category, Decision, Rule};
pub use rule_set::{Entry, Precedence, RuleSet};
pub use verdict::{Act, Filtered, Part, Source, Verdict};
