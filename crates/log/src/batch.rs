//! Gathers records so that a decision waits for no masking, encoding, system call or wake-up.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::files::Files;

/// How long a line waits for others.
const TICK: Duration = Duration::from_millis(2);
/// After this many ticks with no line, the writer sleeps until it is woken.
const IDLE_TICKS: u32 = 25;
/// Past this, callers wait for the writer.
const MAX_PENDING: usize = 2 << 20;
/// A disk that takes nothing for this long is not worth stopping every agent for.
const PATIENCE: Duration = Duration::from_secs(5);

/// Appends one record's line.
type Encoder = Box<dyn FnOnce(&mut Vec<u8>) -> std::io::Result<()> + Send>;

/// Writes what is left when it is dropped.
pub struct Batcher(Arc<Shared>);

struct Shared {
    queue: Mutex<Queue>,
    /// Locked before `queue`, and held until a batch is written, so that batches keep their order.
    output: Mutex<(Files, Vec<u8>)>,
    work: Condvar,
    room: Condvar,
    lost: AtomicU64,
}

#[derive(Default)]
struct Queue {
    records: Vec<Encoder>,
    /// Roughly what they hold.
    bytes: usize,
    writer: Writer,
    stalled: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Writer {
    /// The caller writes the first line itself, so a process that logs one call starts no thread.
    #[default]
    Unneeded,
    Absent,
    Ticking,
    Asleep,
    Dismissed,
}

impl Batcher {
    pub fn new(files: Files) -> Self {
        Self(Arc::new(Shared {
            queue: Mutex::default(),
            output: Mutex::new((files, Vec::new())),
            work: Condvar::new(),
            room: Condvar::new(),
            lost: AtomicU64::new(0),
        }))
    }

    pub fn push(&self, bytes: usize, record: Encoder) {
        let Some(mut queue) = self.0.queue_with_room() else {
            self.0.lost.fetch_add(1, Ordering::Relaxed);
            return;
        };
        queue.records.push(record);
        queue.bytes += bytes;
        match queue.writer {
            Writer::Ticking | Writer::Dismissed => {}
            Writer::Asleep => {
                queue.writer = Writer::Ticking;
                self.0.work.notify_one();
            }
            Writer::Absent if self.start_writer() => queue.writer = Writer::Ticking,
            Writer::Absent | Writer::Unneeded => {
                queue.writer = Writer::Absent;
                drop(queue);
                self.flush();
            }
        }
    }

    pub fn flush(&self) {
        self.0.write_batch();
    }

    pub fn lost(&self) -> u64 {
        self.0.lost.load(Ordering::Relaxed)
    }

    fn start_writer(&self) -> bool {
        let shared = Arc::clone(&self.0);
        std::thread::Builder::new().name("log".into()).spawn(move || shared.keep_writing()).is_ok()
    }
}

impl Drop for Batcher {
    fn drop(&mut self) {
        lock(&self.0.queue).writer = Writer::Dismissed;
        self.0.work.notify_one();
        self.flush();
    }
}

impl Shared {
    fn queue_with_room(&self) -> Option<MutexGuard<'_, Queue>> {
        let is_full = |queue: &Queue| queue.bytes >= MAX_PENDING;
        let mut queue = lock(&self.queue);
        if is_full(&queue) && !queue.stalled {
            let waited = self.room.wait_timeout_while(queue, PATIENCE, |queue| is_full(queue));
            queue = waited.unwrap_or_else(PoisonError::into_inner).0;
            queue.stalled = is_full(&queue);
        }
        (!queue.stalled).then_some(queue)
    }

    fn keep_writing(&self) {
        loop {
            let mut idle_ticks = 0;
            while idle_ticks < IDLE_TICKS {
                std::thread::sleep(TICK);
                idle_ticks = if self.write_batch() { 0 } else { idle_ticks + 1 };
            }
            let mut queue = lock(&self.queue);
            if queue.writer == Writer::Ticking && queue.records.is_empty() {
                queue.writer = Writer::Asleep;
            }
            let woken = self.work.wait_while(queue, |queue| queue.writer == Writer::Asleep);
            if woken.unwrap_or_else(PoisonError::into_inner).writer == Writer::Dismissed {
                return;
            }
        }
    }

    /// Whether there was anything to write.
    fn write_batch(&self) -> bool {
        let (files, lines) = &mut *lock(&self.output);
        let mut queue = lock(&self.queue);
        let records = std::mem::take(&mut queue.records);
        (queue.bytes, queue.stalled) = (0, false);
        drop(queue);
        if records.is_empty() {
            return false;
        }
        self.room.notify_all();
        lines.clear();
        for record in records {
            let whole = lines.len();
            // One record must not end the log.
            if !matches!(catch_unwind(AssertUnwindSafe(|| record(lines))), Ok(Ok(()))) {
                lines.truncate(whole);
                self.lost.fetch_add(1, Ordering::Relaxed);
            }
        }
        self.lost.fetch_add(files.append(lines), Ordering::Relaxed);
        true
    }
}

/// Every state behind these locks is valid, so a panic elsewhere need not end the log.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
