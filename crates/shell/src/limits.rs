//! The bounds that keep an analysis quick and within a 2 MiB stack.

use crate::syntax::Refusal;

/// Bytes of text.
pub const LENGTH: usize = 4 << 20;
/// Compound commands, substitutions, wrappers and scripts inside one another.
pub const DEPTH: usize = 24;
pub const STEPS: usize = 50_000;
/// Words from one brace expansion, and walks of one loop body. Past it the values are unknown.
pub const COPIES: usize = 256;
/// Bytes in a variable's value. Past it the value is unknown.
pub const VALUE: usize = 4096;
/// Texts that are kept for what an unknown value may be, and the bytes in each.
pub const HINTS: usize = 16;
pub const HINT: usize = 256;
/// Variables, and functions, that are followed. Later ones are unknown.
pub const NAMES: usize = 64;
/// Directories that a command may be in. Past it the directory is unknown.
pub const DIRECTORIES: usize = 8;

pub const TOO_DEEP: Refusal = Refusal("it is nested too deeply");
pub const TOO_COMPLEX: Refusal = Refusal("it takes too much work to follow");

/// The bytes that an analysis may read or produce, counting each time that a loop or function is walked again.
pub fn budget(text: &str) -> usize {
    (2 << 20) + 16 * text.len()
}

pub fn check(text: &str) -> Result<(), Refusal> {
    if text.len() > LENGTH {
        return Err(Refusal("it is longer than 4 MiB"));
    }
    if text.bytes().fold(u8::MAX, u8::min) <= crate::words::LAST_MARK {
        return Err(Refusal("it holds a control character"));
    }
    Ok(())
}
