//! What operators do with the log and the policy. Each tool returns a report, and prints nothing.

pub mod expectations;
mod history;
pub mod lint;
mod listing;
pub mod replay;
mod selection;
pub mod suggest;
pub mod summary;
mod trial;

pub use history::History;
pub use listing::{Listing, find};
pub use selection::{Selection, parse_time};
pub use trial::{Candidate, Trial};
