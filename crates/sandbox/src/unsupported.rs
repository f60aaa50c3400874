//! Other systems have no bubblewrap, and a command is never run unprotected.

use std::ffi::OsString;

use anyhow::{Result, bail};
use assent_policy::Policy;

use crate::{Plan, Request};

const REFUSAL: &str = "the sandbox needs Linux";

pub enum Bubblewrap {}

impl Bubblewrap {
    pub fn find(_: &Policy) -> Result<Self> {
        bail!(REFUSAL)
    }

    pub fn run(&self, _: &Request, _: &Plan, _: &[&str], _: &[OsString]) -> Result<u8> {
        match *self {}
    }
}

pub fn init(_: &[OsString]) -> Result<()> {
    bail!(REFUSAL)
}
