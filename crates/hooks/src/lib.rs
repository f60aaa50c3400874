//! Adapts the hooks of coding agents to Assent, and registers them.

mod adapters;
mod agent;
mod event;
mod hook;
mod judge;
mod patch;
mod payload;
mod preview;
mod process;
mod registration;
pub mod ripgrep;
mod ruling;
mod screening;
mod tool;

pub use agent::Agent;
pub use hook::Hook;
pub use registration::{Change, Fault, Launch, Registration};
