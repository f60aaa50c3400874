//! Takes the terminal over, and gives it back however the inbox ends.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::time::{Duration, Instant};

use assent_policy::printable;
use crossterm::cursor::Show;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::SetTitle;
use ratatui::{DefaultTerminal, Frame};

const SAVE_TITLE: &str = "\x1b[22;0t";
const RESTORE_TITLE: &str = "\x1b[23;0t";
/// A burst of asks rings once.
const QUIET: Duration = Duration::from_secs(2);

pub struct Terminal {
    /// Its own destructor panics if the terminal has hung up.
    screen: ManuallyDrop<DefaultTerminal>,
    titled: Option<usize>,
    rang_at: Option<Instant>,
}

impl Terminal {
    pub fn enter() -> io::Result<Self> {
        let terminal = Self { screen: ManuallyDrop::new(ratatui::try_init()?), titled: None, rang_at: None };
        // Without bracketed paste, each `a` in a stray paste would be a key.
        execute!(io::stdout(), Print(SAVE_TITLE), EnableBracketedPaste)?;
        Ok(terminal)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.screen.draw(render).map(drop)
    }

    /// Keeps the count in the window's title, and tells of a new ask with a notification (OSC 9) and the bell.
    pub fn announce(&mut self, waiting: usize, arrival: Option<String>) -> io::Result<()> {
        let mut out = io::stdout();
        if self.titled.replace(waiting) != Some(waiting) {
            let count = if waiting == 0 { String::new() } else { format!("({waiting}) ") };
            execute!(out, SetTitle(format!("{count}Assent")))?;
        }
        if let Some(arrival) = arrival.filter(|_| self.rang_at.is_none_or(|at| at.elapsed() >= QUIET)) {
            self.rang_at = Some(Instant::now());
            write!(out, "\x1b]9;Assent: {:.200}\x1b\\\x07", printable(&arrival))?;
        }
        out.flush()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // These fail only if the terminal is gone, and then there is nobody to tell.
        let _ = execute!(io::stdout(), DisableBracketedPaste, Print(RESTORE_TITLE), Show);
        let _ = ratatui::try_restore();
    }
}
