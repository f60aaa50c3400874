//! Black-box tests of the real executable: one file for each promise, in one binary so that it is linked once.

#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod asks;
mod audit;
mod cases;
mod commands;
mod daemon;
mod deploy;
mod doctor;
mod events;
mod faults;
mod faults_as_root;
mod hook;
mod hook_filtering;
mod import;
mod inbox;
mod init;
mod install;
mod limits;
mod readme;
mod reload;
mod sandbox;
mod scratch;
