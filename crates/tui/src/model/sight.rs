//! Makes sure that a key acts only on what the person has had time to see.

use std::time::{Duration, Instant};

/// How long something that the person chose must be on screen before a key acts on it.
pub const CHOSEN: Duration = Duration::from_millis(250);
/// The same for something that took the selection by itself. It outlasts the delay before a held key repeats.
pub const IMPOSED: Duration = Duration::from_millis(700);
/// Presses closer than this come from a held key or an unbracketed paste.
const REPEAT: Duration = Duration::from_millis(120);

#[derive(Default)]
pub struct Sight {
    delay: Duration,
    shown_at: Option<Instant>,
    pressed_at: Option<Instant>,
}

impl Sight {
    /// The next key would act on something else. Its time starts when it is drawn.
    pub fn restart(&mut self, delay: Duration) {
        (self.delay, self.shown_at) = (delay, None);
    }

    pub fn drawn(&mut self, now: Instant) {
        self.shown_at.get_or_insert(now);
    }

    /// Records a key that would act, and says whether it may.
    pub fn admits(&mut self, now: Instant) -> bool {
        let repeated = self.pressed_at.replace(now).is_some_and(|before| now < before + REPEAT);
        !repeated && self.shown_at.is_some_and(|shown| now >= shown + self.delay)
    }
}

/// The pane that scrolls. The view records what fitted into it.
#[derive(Default)]
pub struct Pane {
    pub top: usize,
    pub height: usize,
    /// Some of what a key would approve is below the screen's edge.
    pub cut: bool,
    /// The person has been told so.
    pub warned: bool,
}

impl Pane {
    /// The view stops it at the end of the text.
    pub fn scroll(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines);
    }

    pub fn page(&self) -> isize {
        self.height.saturating_sub(1).max(1).cast_signed()
    }
}
