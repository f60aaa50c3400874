//! The log's files: `log.jsonl`, and behind it `log.N.jsonl`, where a higher N is newer.
//!
//! A file is renamed once and never again, so a reader is not misled by a rotation.

use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use memchr::{memchr, memchr_iter, memrchr};

use crate::Options;

/// Dropping the oldest file forgets this share of the history.
const FILES: u64 = 8;

pub fn current(dir: &Path) -> PathBuf {
    dir.join("log.jsonl")
}

/// Each rotated file with its number, oldest first.
pub fn rotated(dir: &Path) -> io::Result<Vec<(u64, PathBuf)>> {
    let number = |path: &Path| path.file_name()?.to_str()?.strip_prefix("log.")?.strip_suffix(".jsonl")?.parse().ok();
    let mut files = Vec::new();
    for entry in fs::read_dir(dir)? {
        let path = entry?.path();
        files.extend(number(&path).map(|number: u64| (number, path)));
    }
    files.sort();
    Ok(files)
}

/// Opens the file anew for each batch, since another process or a person may have moved it.
pub struct Files {
    dir: PathBuf,
    options: Options,
}

impl Files {
    pub fn new(dir: &Path, options: Options) -> Self {
        Self { dir: dir.into(), options }
    }

    /// Appends whole lines, and returns how many of them were lost.
    pub fn append(&self, lines: &[u8]) -> u64 {
        let mut unwritten = lines;
        // The count of lost lines is the report: there is nowhere else to write one.
        let _ = self.store(&mut unwritten);
        if self.options.stderr {
            let _ = io::stderr().write_all(lines);
        }
        memchr_iter(b'\n', unwritten).count() as u64
    }

    fn file_limit(&self) -> u64 {
        self.options.max_bytes / FILES
    }

    fn store(&self, lines: &mut &[u8]) -> io::Result<()> {
        let _turn = self.take_turn()?;
        while !lines.is_empty() {
            let (file, length) = self.open()?;
            let room = usize::try_from(self.file_limit().saturating_sub(length)).unwrap_or(usize::MAX);
            let fitting = memrchr(b'\n', &lines[..room.min(lines.len())]);
            match fitting.or_else(|| memchr(b'\n', lines).filter(|_| length == 0)) {
                Some(last) => write_lines(&file, length, lines, last + 1)?,
                None => self.rotate()?,
            }
        }
        Ok(())
    }

    /// Locks the directory against other writers. One that was stopped while it held the lock is not waited for.
    fn take_turn(&self) -> io::Result<File> {
        let dir = File::open(&self.dir).or_else(|_| {
            DirBuilder::new().recursive(true).mode(0o700).create(&self.dir)?;
            File::open(&self.dir)
        })?;
        for attempt in 0..100 {
            match dir.try_lock() {
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_micros(50 + 100 * attempt)),
                Ok(()) | Err(TryLockError::Error(_)) => break,
            }
        }
        Ok(dir)
    }

    /// The current file, private and ending with a whole line, and its length.
    fn open(&self) -> io::Result<(File, u64)> {
        let mut file = File::options().read(true).append(true).create(true).mode(0o600).open(current(&self.dir))?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.permissions().mode() & 0o077 != 0 {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        let mut last = [b'\n'];
        if let Some(offset) = metadata.len().checked_sub(1) {
            file.read_at(&mut last, offset)?;
        }
        let mended = if last == [b'\n'] { 0 } else { file.write(b"\n")? };
        Ok((file, metadata.len() + mended as u64))
    }

    fn rotate(&self) -> io::Result<()> {
        let mut files = rotated(&self.dir)?;
        let number = files.last().map_or(1, |(last, _)| last.saturating_add(1));
        let path = self.dir.join(format!("log.{number:06}.jsonl"));
        fs::rename(current(&self.dir), &path)?;
        files.push((number, path));
        let mut total = self.file_limit();
        for (_, path) in files.iter().rev() {
            total += fs::metadata(path)?.len();
            if total > self.options.max_bytes {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }
}

/// Moves the first `count` bytes of `lines` to a file that is `length` long. A full disk leaves no half line.
fn write_lines(mut file: &File, length: u64, lines: &mut &[u8], count: usize) -> io::Result<()> {
    let mut written = 0;
    while written < count {
        let error = match file.write(&lines[written..count]) {
            Ok(0) => ErrorKind::WriteZero.into(),
            Ok(more) => {
                written += more;
                continue;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(error) => error,
        };
        let whole = memrchr(b'\n', &lines[..written]).map_or(0, |last| last + 1);
        *lines = &lines[whole..];
        if whole < written {
            file.set_len(length + whole as u64)?;
        }
        return Err(error);
    }
    *lines = &lines[count..];
    Ok(())
}
