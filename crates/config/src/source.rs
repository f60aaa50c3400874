//! The text of one file, read without blocking or growing past a limit.

use std::cell::OnceCell;
use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::OFlags;

use crate::fault::{Fault, excerpt};

pub(crate) const MAX_FILE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct Source {
    pub file: Arc<str>,
    /// Without a byte-order mark.
    pub text: String,
    line_starts: OnceCell<Vec<usize>>,
}

impl Source {
    pub fn new(file: &Path, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').into();
        Self { file: file.to_string_lossy().into(), text, line_starts: OnceCell::new() }
    }

    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Fault> {
        let fault = |problem: &str| Fault::of_file(path, problem);
        let unreadable = |error| fault(&format!("it cannot be read: {error}"));
        // Opening a FIFO would wait for a writer.
        let file = match File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                let dangles = path.ancestors().take(2).any(|link| link.is_symlink() && !link.exists());
                return if dangles {
                    Err(fault("it is behind a link to nothing; mend or remove the link"))
                } else {
                    Ok(None)
                };
            }
            opened => opened.map_err(unreadable)?,
        };
        let facts = file.metadata().map_err(unreadable)?;
        if !facts.is_file() {
            let kind = if facts.is_dir() { "a directory" } else { "a FIFO or a device" };
            return Err(fault(&format!("it is {kind}; replace it with a regular file")));
        }
        if facts.len() > MAX_FILE_BYTES as u64 {
            return Err(fault(&format!("it is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let mut bytes = Vec::with_capacity(facts.len() as usize + 1);
        file.take(2 * MAX_FILE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        let not_text = |at: usize| Fault {
            line: 1 + bytes[..at].iter().filter(|byte| **byte == b'\n').count() as u32,
            ..fault("it is not UTF-8 text; save it as UTF-8")
        };
        let text = str::from_utf8(&bytes).map_err(|error| not_text(error.valid_up_to()))?;
        text.find('\0').map_or_else(|| Ok(Some(Self::new(path, text))), |at| Err(not_text(at)))
    }

    fn line_starts(&self) -> &[usize] {
        let later = || self.text.match_indices('\n').map(|(end, _)| end + 1);
        self.line_starts.get_or_init(|| [0].into_iter().chain(later()).collect())
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line(&self, offset: usize) -> u32 {
        self.line_starts().partition_point(|start| *start <= offset) as u32
    }

    /// The text before and after `offset` on its line.
    pub(crate) fn around(&self, offset: usize) -> (&str, &str) {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line(offset) as usize;
        let end = self.line_starts().get(line).copied().unwrap_or(self.text.len());
        (&self.text[self.line_starts()[line - 1]..offset], &self.text[offset..end])
    }

    pub fn fault(&self, offset: usize, problem: impl Display) -> Fault {
        let (before, after) = self.around(offset);
        // A whole table may stand on one line.
        let before = if before.len() > 80 { "…" } else { before };
        let text = excerpt([before, &after[..after.floor_char_boundary(1024)]].concat().trim());
        Fault { file: self.file.clone(), line: self.line(offset), text, problem: problem.to_string() }
    }
}
