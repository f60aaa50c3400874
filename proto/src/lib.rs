//! The gRPC API of the Assent daemon, and its conversions to and from the evaluator's types.

mod convert;

pub use convert::{parse_decision, parse_name};

pub mod v1 {
    tonic::include_proto!("assent.v1");
}

/// The encoded descriptors that gRPC reflection serves.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
