//! The gRPC API of the Assent daemon, and its conversions to and from the evaluator's types.

mod convert;

pub use convert::{parse_decision, parse_name};

#[allow(clippy::allow_attributes_without_reason, reason = "the code is generated")]
pub mod v1 {
    tonic::include_proto!("assent.v1");
}

/// A client may send this header with the [`REVISION`] that it was built for. An older daemon refuses the call, since
/// it would skip the fields that it does not know.
pub const REVISION_HEADER: &str = "assent-revision";
/// Grows whenever a request gains a field that can tighten a verdict.
pub const REVISION: u32 = 1;

/// The encoded descriptors that gRPC reflection serves.
pub const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
