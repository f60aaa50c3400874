//! The Rust client of the Assent permission daemon.
//!
//! ```no_run
//! use assent_client::{Call, Client, Decision, Places};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let mut assent = Client::start(&Places::from_env()?, "assent").await?;
//! let verdict = assent.evaluate(Call { wait: true, ..Call::shell("cargo test") }).await?;
//! if verdict.decision != Decision::Allow {
//!     println!("{}", verdict.reason);
//! }
//! # Ok(())
//! # }
//! ```

mod client;
mod connection;
mod control;
mod error;

pub use assent_config::Places;
pub use assent_policy::{Call, Decision, Filtered, InvalidCall, Mode, Parent, Verdict};

pub use crate::client::{Client, anchor};
pub use crate::connection::{Connection, Revision};
pub use crate::control::Control;
pub use crate::error::Error;
