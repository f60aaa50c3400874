//! Reads the log in blocks, which can be taken forwards, backwards or side by side.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::Range;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use memchr::{memchr_iter, memrchr};

use crate::files;

/// Small enough to stay in a core's cache while it is parsed.
const BLOCK: u64 = 256 << 10;

/// The log as it was when it was opened or last advanced. Rotation does not disturb it.
pub struct Reader {
    dir: PathBuf,
    segments: Vec<Segment>,
    newest_rotated: u64,
}

struct Segment {
    file: File,
    inode: u64,
    range: Range<u64>,
}

/// The lines that end within a range of one file. A line that is still being written has no end yet.
pub struct Block<'a> {
    file: &'a File,
    range: Range<u64>,
}

impl Reader {
    /// A log that does not exist yet is empty.
    pub fn open(dir: &Path) -> io::Result<Self> {
        let mut reader = Self { dir: dir.into(), segments: Vec::new(), newest_rotated: 0 };
        reader.advance()?;
        Ok(reader)
    }

    /// Moves on to what has been written since, in whichever files that now is.
    pub fn advance(&mut self) -> io::Result<()> {
        let last = self.segments.pop();
        self.segments = self.open_new_files()?;
        if let Some(Segment { file, inode, range }) = last {
            self.segments.retain(|segment| segment.inode != inode);
            let mut rest = Segment::of(file)?;
            let was_truncated = rest.range.end < range.end;
            rest.range.start = if was_truncated { 0 } else { range.end };
            self.segments.insert(0, rest);
        }
        Ok(())
    }

    /// The current file is opened first, so if it is rotated meanwhile it shows up in the list.
    fn open_new_files(&mut self) -> io::Result<Vec<Segment>> {
        let current = if_found(File::open(files::current(&self.dir)))?.map(Segment::of).transpose()?;
        let mut segments = Vec::new();
        for (number, path) in if_found(files::rotated(&self.dir))?.unwrap_or_default() {
            if number > self.newest_rotated {
                self.newest_rotated = number;
                segments.extend(if_found(File::open(path))?.map(Segment::of).transpose()?);
            }
        }
        let current = current.filter(|current| segments.iter().all(|rotated| rotated.inode != current.inode));
        segments.extend(current);
        Ok(segments)
    }

    /// Oldest first.
    pub fn blocks(&self) -> Vec<Block<'_>> {
        let blocks = self.segments.iter().flat_map(|Segment { file, range, .. }| {
            let starts = range.clone().step_by(BLOCK as usize);
            starts.map(|start| Block { file, range: start..range.end.min(start + BLOCK) })
        });
        blocks.collect()
    }
}

impl Segment {
    fn of(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self { file, inode: metadata.ino(), range: 0..metadata.len() })
    }
}

impl Block<'_> {
    /// The block's whole lines, each with its newline.
    pub fn read<'b>(&self, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]> {
        let mut reach = 4 << 10;
        loop {
            let from = self.range.start.saturating_sub(reach);
            buffer.resize((self.range.end - from) as usize, 0);
            match self.file.read_exact_at(buffer, from) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(&[]),
                other => other?,
            }
            let (before, own) = buffer.split_at((self.range.start - from) as usize);
            let Some(end) = memrchr(b'\n', own).map(|last| before.len() + last + 1) else { return Ok(&[]) };
            match memrchr(b'\n', before) {
                Some(previous) => return Ok(&buffer[previous + 1..end]),
                None if from == 0 => return Ok(&buffer[..end]),
                None => reach *= 8,
            }
        }
    }
}

/// The lines of what [`Block::read`] gave, without their newlines.
pub fn lines(block: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    memchr_iter(b'\n', block).map(move |end| &block[std::mem::replace(&mut start, end + 1)..end])
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
