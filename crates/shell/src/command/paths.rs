//! The files that a program's arguments name.

use super::options::Argument;
use super::{Call, Draft};
use crate::programs::Role;
use crate::walk::Walker;
use crate::words::{HOLE, Word};
use crate::{Access, Standing};

/// The file in `@PATH`, `name=@PATH` or `name=<PATH;type=...`.
fn uploaded(text: &str) -> Option<&str> {
    let at = text.find(['@', '<']).filter(|&at| at == 0 || text[..at].ends_with('='))?;
    text[at + 1..].split(';').next().filter(|&file| file != "-")
}

impl Walker<'_> {
    /// Moves to where the program works.
    pub(super) fn enter_directories(&mut self, call: &Call) {
        for directory in call.values(Role::Directory) {
            self.operand(Access::Read, &directory, false);
            self.enter(&directory, true);
        }
    }

    /// Reports `value`, if `role` makes it a file.
    pub(super) fn path(&mut self, call: &Call, argument: &Argument, role: Role, value: &Word, draft: &Draft) {
        let whole = call.is(Role::Whole) && argument.is_operand || argument.roles.has(Role::Whole);
        let is_stream = value.text == "-" && (!call.is(Role::Writes) || role == Role::Archive);
        match role {
            _ if is_stream => {}
            Role::Read => self.operand(Access::Read, value, whole),
            Role::Write | Role::Remove if call.is(Role::Reads) && argument.is_operand => {
                self.operand(Access::Read, value, whole);
            }
            Role::Write | Role::Remove => {
                let standing =
                    if call.is_reader() { self.caused_by(argument.option, draft) } else { Standing::Covered };
                self.file(if role == Role::Write { Access::Write } else { Access::Remove }, value, whole, &standing);
            }
            Role::Execute => {
                self.operand(Access::Execute, value, false);
                self.operand(Access::Read, value, false);
            }
            Role::Destination => {
                let sources = call.operands().filter(|one| !one.roles.has(role));
                self.destination(value, sources.filter_map(|one| call.words.get(one.word)), whole);
            }
            Role::Revision => match value.text.rfind(':') {
                Some(colon) => self.operand(Access::Read, &value.tail(colon + 1), whole),
                None => self.operand(Access::Read, value, whole),
            },
            Role::Archive => {
                let packs = call.is(Role::Writes) && !call.is(Role::Here);
                self.operand(if packs { Access::Write } else { Access::Read }, value, false);
            }
            Role::Upload if let Some(file) = uploaded(&value.text) => {
                self.operand(Access::Read, &Word::made(file, &value.span), false);
            }
            // The backup may then be anywhere.
            Role::Suffix if value.text.contains(['/', HOLE]) => {
                self.file(Access::Write, &Word::made("\0", &value.span), false, &self.caused_by("", draft));
            }
            _ => {}
        }
    }
}
