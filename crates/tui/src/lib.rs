//! The inbox: every agent's asks in one terminal.
//!
//! The connection turns the daemon's messages into updates, the model turns updates and keys into state and requests,
//! and the view draws that state. Only the connection and the terminal do I/O.

mod connection;
#[cfg(test)]
mod fixture;
mod model;
mod terminal;
mod view;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use assent_client::{Control, Places};
use crossterm::event::EventStream;
use jiff::Timestamp;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{self, MissedTickBehavior};
use tokio_stream::StreamExt;

use crate::connection::Connection;
use crate::model::Model;
use crate::terminal::Terminal;
use crate::view::Look;

/// A flood of updates is drawn at this pace. A key is drawn at once.
const FRAME: Duration = Duration::from_millis(50);
/// The pace of the countdowns.
const TICK: Duration = Duration::from_secs(1);

/// Runs the inbox until the person quits or a signal ends it. Runs `executable` as the daemon if none is running.
pub async fn run(places: &Places, executable: &Path) -> Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "the inbox needs a terminal; in a script, use `assent pending` and `assent resolve`"
    );
    let mut connection = Connection::open(Control::start(places, executable).await?, places.clone()).await?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let mut quit = signal(SignalKind::quit())?;
    let mut terminal = Terminal::enter().context("cannot set up the terminal")?;
    let mut input = EventStream::new();
    let mut ticks = time::interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);

    let look = Look::from_env();
    let mut model = Model::default();
    let mut drawn_at = Instant::now();
    let mut draw_at = Some(drawn_at);
    while !model.quit {
        let request = tokio::select! {
            biased;
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            _ = hangup.recv() => break,
            _ = quit.recv() => break,
            event = input.next() => {
                let Some(event) = event else { break };
                draw_at = Some(drawn_at);
                model.on_input(&event.context("cannot read the terminal")?, Instant::now())
            }
            () = until(draw_at) => {
                terminal.draw(|frame| view::draw(frame, &mut model, &look, Timestamp::now()))?;
                terminal.announce(model.waiting(), model.arrival.take())?;
                (drawn_at, draw_at) = (Instant::now(), None);
                model.sight.drawn(drawn_at);
                None
            }
            _ = ticks.tick() => {
                draw_at = Some(drawn_at);
                model.refresh()
            }
            update = connection.next() => {
                if model.shows(&update) {
                    draw_at.get_or_insert(drawn_at + FRAME);
                }
                model.on_update(update, Timestamp::now())
            }
        };
        if let Some(request) = request {
            connection.send(request);
        }
    }
    Ok(())
}

async fn until(moment: Option<Instant>) {
    match moment {
        Some(moment) => time::sleep_until(moment.into()).await,
        None => std::future::pending().await,
    }
}
