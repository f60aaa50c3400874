//! `assent eval`

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::pin::pin;
use std::process::ExitCode;
use std::task::Poll;

use anyhow::{Context, Result};
use assent_client::{Error, anchor};
use assent_config::Places;
use assent_policy::{Call, Decision, InvalidCall, Verdict};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use crate::asker::absolute;
use crate::evaluator::{Evaluator, Route};

/// Escapes can make a line several times as long as its call.
const MAX_LINE_BYTES: u64 = 16 << 20;
/// How many lines may be on their way at once.
const WINDOW: usize = 1024;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    route: Route,
    /// Accepted for symmetry; the replies are always JSON
    #[arg(long)]
    json: bool,
}

/// Where the reply to a line comes from.
enum Turn {
    Invalid(InvalidCall),
    Streamed,
    /// Later lines are not read until the sender is dropped, since the answer may save a rule that decides them.
    Waiting(Box<Call>, oneshot::Sender<()>),
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut evaluator = args.route.open(places).await?;
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let Evaluator::Daemon(client) = &mut evaluator else {
        let mut lines = Lines::new();
        while let Some(call) = lines.next()? {
            let outcome = async { evaluator.evaluate(call?).await }.await;
            reply(&mut out, outcome)?;
            if !lines.has_more() {
                out.flush()?;
            }
        }
        out.flush()?;
        return Ok(ExitCode::SUCCESS);
    };
    let ((calls, streamed), (turns, mut order)) = (mpsc::channel(WINDOW), mpsc::channel(WINDOW));
    let mut verdicts = client.evaluate_stream(ReceiverStream::new(streamed)).await?;
    let reader = tokio::task::spawn_blocking(move || read_calls(&calls, &turns));
    while let Some(turn) = flush_before_waiting(&mut out, order.recv()).await? {
        let outcome = match turn {
            Turn::Invalid(invalid) => Err(invalid.into()),
            Turn::Streamed => {
                let stopped = || Err(Error::Unreachable("the daemon has stopped".into()));
                flush_before_waiting(&mut out, verdicts.next()).await?.unwrap_or_else(stopped)
            }
            Turn::Waiting(call, _done) => flush_before_waiting(&mut out, client.evaluate(*call)).await?,
        };
        reply(&mut out, outcome)?;
    }
    out.flush()?;
    reader.await??;
    Ok(ExitCode::SUCCESS)
}

fn read_calls(calls: &mpsc::Sender<Call>, turns: &mpsc::Sender<Turn>) -> Result<()> {
    let mut lines = Lines::new();
    while let Some(call) = lines.next()? {
        let (done, answered) = oneshot::channel();
        let turn = match call {
            Err(invalid) => Turn::Invalid(invalid),
            Ok(call) if call.wait => Turn::Waiting(Box::new(call), done),
            Ok(call) => {
                // If the stream has ended, this turn's reply says so.
                drop(calls.blocking_send(call));
                Turn::Streamed
            }
        };
        let is_waiting = matches!(turn, Turn::Waiting(..));
        turns.blocking_send(turn).ok().context("the replies have ended")?;
        if is_waiting {
            let _ = answered.blocking_recv();
        }
    }
    Ok(())
}

/// Each reply reaches the reader as soon as no other is ready to go with it.
async fn flush_before_waiting<T>(out: &mut impl Write, next: impl Future<Output = T>) -> io::Result<T> {
    let mut next = pin!(next);
    std::future::poll_fn(|context| match next.as_mut().poll(context) {
        Poll::Ready(value) => Poll::Ready(Ok(value)),
        Poll::Pending => out.flush().map_or_else(|error| Poll::Ready(Err(error)), |()| Poll::Pending),
    })
    .await
}

/// A call that fails for any reason is denied. Only a malformed one lets the stream go on.
fn reply(out: &mut impl Write, outcome: Result<Verdict, Error>) -> Result<()> {
    match &outcome {
        Ok(verdict) => assent_log::to_json(out, verdict)?,
        Err(error) => assent_log::to_json(out, &json!({ "decision": Decision::Deny, "error": error.to_string() }))?,
    }
    match outcome {
        Ok(_) | Err(Error::Invalid(_)) => Ok(()),
        Err(fatal) => Err(fatal.into()),
    }
}

struct Lines {
    input: BufReader<io::StdinLock<'static>>,
    line: Vec<u8>,
    /// For the calls that name no directory.
    here: String,
}

impl Lines {
    fn new() -> Self {
        Self {
            input: BufReader::with_capacity(64 << 10, io::stdin().lock()),
            line: Vec::new(),
            here: absolute(".").unwrap_or_default(),
        }
    }

    /// Whether the next line can be read without waiting.
    fn has_more(&self) -> bool {
        self.input.buffer().contains(&b'\n')
    }

    fn next(&mut self) -> io::Result<Option<Result<Call, InvalidCall>>> {
        self.line.clear();
        let length = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        if length as u64 == MAX_LINE_BYTES && !self.line.ends_with(b"\n") {
            self.input.skip_until(b'\n')?;
            return Ok(Some(Err(InvalidCall(format!(
                "the line is longer than the limit of {} MiB",
                MAX_LINE_BYTES >> 20
            )))));
        }
        Ok((length > 0).then(|| self.parse()))
    }

    fn parse(&self) -> Result<Call, InvalidCall> {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii();
        if !line.starts_with(b"{") {
            return Err(InvalidCall(
                r#"a line must be one JSON object, such as {"tool":"shell.run","command":"ls"}"#.into(),
            ));
        }
        let mut call: Call =
            serde_json::from_slice(line).map_err(|error| InvalidCall(error.to_string().chars().take(500).collect()))?;
        if call.workspace.is_empty() && call.cwd.is_empty() {
            call.cwd.clone_from(&self.here);
        }
        anchor(&mut call).map(|()| call)
    }
}
