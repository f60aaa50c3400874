//! Turns a record into one line that is safe to print.

use std::io::{self, Write};

use assent_policy::is_hidden;
use serde::Serialize;
use serde_json::ser::Formatter;

/// Writes `value` as one line of JSON that holds no character which a terminal would act on or hide.
pub fn to_json(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut out, Inert))?;
    out.write_all(b"\n")
}

/// JSON itself escapes only the characters below the space.
struct Inert;

impl Formatter for Inert {
    #[inline]
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        // A fold has no early exit, so it is vectorised.
        let plain = fragment.bytes().fold(0, u8::max) < 0x7f;
        if plain { out.write_all(fragment.as_bytes()) } else { write_escaped(out, fragment) }
    }
}

#[cold]
fn write_escaped<W: ?Sized + Write>(out: &mut W, fragment: &str) -> io::Result<()> {
    for character in fragment.chars() {
        if is_hidden(character) {
            character.encode_utf16(&mut [0; 2]).iter().try_for_each(|unit| write!(out, "\\u{unit:04x}"))?;
        } else {
            out.write_all(character.encode_utf8(&mut [0; 4]).as_bytes())?;
        }
    }
    Ok(())
}
