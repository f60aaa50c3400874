//! Assent's log: JSON Lines, with secrets masked, in private files of bounded total size.

mod batch;
mod files;
mod id;
mod layer;
mod line;
mod mask;
mod reader;
mod record;
mod redact;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use assent_policy::{Call, Decision, Verdict};
use jiff::Timestamp;
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::registry::LookupSpan;

use crate::batch::Batcher;
use crate::files::Files;
pub use crate::id::new_id;
pub use crate::line::to_json;
pub use crate::mask::{has_mark, masked};
pub use crate::reader::{Block, Reader, lines};
pub use crate::record::{Decided, Ended, Event, How, LoggedPart, LoggedRule, Record, VERSION};

/// Roughly the memory that a waiting record takes, besides its long texts.
const RECORD_BYTES: usize = 512;

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether each line also goes to standard error.
    pub stderr: bool,
    /// The most that all of the log's files may hold together.
    pub max_bytes: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self { stderr: false, max_bytes: 1 << 30 }
    }
}

/// How a call that waited came to its end.
#[derive(Clone, Debug)]
pub struct Ending {
    /// The id of the decision that asked.
    pub id: String,
    pub decision: Decision,
    pub how: How,
    /// Who answered.
    pub by: String,
    pub waited: Duration,
    pub message: String,
}

/// The writing end of the log. Any number of threads and processes may write to one directory.
#[derive(Clone)]
pub struct Log {
    file: Arc<PathBuf>,
    batcher: Arc<Batcher>,
}

impl Log {
    /// Touches no file until the first record. Records that cannot be written are counted by [`Log::lost`].
    pub fn open(dir: &Path, options: Options) -> Self {
        Self { file: Arc::new(files::current(dir)), batcher: Arc::new(Batcher::new(Files::new(dir, options))) }
    }

    pub fn decision(&self, call: Call, verdict: &Verdict, took: Duration) {
        let (verdict, time) = (verdict.clone(), Timestamp::now());
        let parts = verdict.parts.iter().map(|part| part.subject.len() + RECORD_BYTES / 2);
        let bytes = RECORD_BYTES + call.size() + parts.sum::<usize>();
        self.batcher.push(bytes, Box::new(move |out| to_json(out, &redact::decided(&call, &verdict, time, took))));
    }

    pub fn ending(&self, ending: Ending) {
        let time = Timestamp::now();
        self.batcher.push(RECORD_BYTES, Box::new(move |out| to_json(out, &redact::ended(&ending, time))));
    }

    /// Records a call that could not be judged.
    pub fn invalid(&self, error: &str) {
        self.write(Event::now("invalid", [("error".into(), redact::text(error).into())].into_iter().collect()));
    }

    /// Writes each of Assent's tracing events of level INFO and up as a record.
    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        layer::to(self.clone())
    }

    /// How many records could not be written.
    pub fn lost(&self) -> u64 {
        self.batcher.lost()
    }

    /// The file that holds the newest records.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Returns when every record so far is written or counted as lost.
    pub fn flush(&self) {
        self.batcher.flush();
    }

    fn write(&self, event: Event) {
        self.batcher.push(RECORD_BYTES, Box::new(move |out| to_json(out, &event)));
    }
}
