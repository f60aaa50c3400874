//! Names for decisions.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// Odd, so that a process visits every id before it repeats one; large, so that neighbours share no prefix.
const STRIDE: u64 = 0x09e3_779b_97f4_a7c1;

/// Twelve letters and digits. Each process starts at a random one of the 2^60 ids.
pub fn new_id() -> String {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| RandomState::new().hash_one(std::process::id()).into());
    let id = NEXT.fetch_add(STRIDE, Ordering::Relaxed);
    (0..12).rev().map(|place| char::from(DIGITS[(id >> (5 * place)) as usize % 32])).collect()
}
