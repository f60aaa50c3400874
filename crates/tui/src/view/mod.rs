//! Draws the model, and records in it what fitted on the screen.

mod bars;
mod details;
mod dialog;
mod table;
#[cfg(test)]
mod tests;
mod text;

use std::env;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use ratatui::Frame;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};

use crate::model::{Answer, Dialog, Model, Pane, Tab};
use text::{ASKING, BOLD, DIM, PLAIN, Page, clip, plural};

const MIN_WIDTH: u16 = 48;
const MIN_HEIGHT: u16 = 16;

/// What the view takes from its surroundings.
pub struct Look {
    pub home: Option<PathBuf>,
    pub zone: TimeZone,
    pub colour: bool,
}

impl Look {
    pub fn from_env() -> Self {
        let colour = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { home: env::home_dir(), zone: TimeZone::system(), colour }
    }

    fn path(&self, path: &str) -> String {
        match self.home.as_ref().and_then(|home| Path::new(path).strip_prefix(home).ok()) {
            Some(rest) => format!("~/{}", rest.display()),
            None => path.into(),
        }
    }

    fn time(&self, milliseconds: i64) -> String {
        let moment = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
        self.zone.to_datetime(moment).strftime("%H:%M:%S").to_string()
    }
}

pub fn draw(frame: &mut Frame, model: &mut Model, look: &Look, now: Timestamp) {
    let area = frame.area();
    model.cramped = area.width < MIN_WIDTH || area.height < MIN_HEIGHT;
    if model.cramped {
        let mut page = Page::new(area.width.into());
        page.say(&format!("{} waiting.", plural(model.waiting(), "ask")), BOLD);
        page.say(&format!("The inbox needs {MIN_WIDTH}x{MIN_HEIGHT}."), PLAIN);
        return frame.render_widget(Paragraph::new(page.lines), area);
    }
    let width = usize::from(area.width);
    let (above, below) = (bars::above(model, width, look), bars::below(model, width));
    let [top, middle, bottom] =
        Layout::vertical([Length(above.len() as u16), Fill(1), Length(below.len() as u16)]).areas(area);
    frame.render_widget(Paragraph::new(above), top);
    frame.render_widget(Paragraph::new(below), bottom);
    body(frame, middle, model, look, now);

    if !look.colour {
        // Left to crossterm, each dropped colour would also reset bold and reverse.
        frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
    }
}

fn body(frame: &mut Frame, mut area: Rect, model: &mut Model, look: &Look, now: Timestamp) {
    let mut page = page_for(area);
    let title = match &model.dialog {
        Some(Dialog::Help) => dialog::help(&mut page),
        Some(Dialog::Review { directory, files }) => dialog::review(&mut page, directory, files, look),
        Some(Dialog::Answer(answer)) => return answering(frame, area, answer, &mut model.pane, look),
        None | Some(Dialog::Filter(_)) => {
            // The split depends on the window alone, so a new ask does not move the one being read.
            let tab = model.tab;
            let height = if tab == Tab::Asks { area.height / 3 + 1 } else { area.height * 3 / 5 };
            let [list, rest] = Layout::vertical([Length(height), Fill(1)]).areas(area);
            table::draw(frame, list, tab, model.list_mut(tab), look, now);
            area = rest;
            match model.selected() {
                Some(row) => details::row(&mut page, row, inner_height(area), look),
                None => {
                    page.say(nothing_here(model), DIM);
                    String::new()
                }
            }
        }
    };
    pane(frame, area, &title, page, &mut model.pane);
}

/// The ask, with its form below it.
fn answering(frame: &mut Frame, area: Rect, answer: &Answer, scrolled: &mut Pane, look: &Look) {
    let mut form = page_for(area);
    let (form_title, focus) = dialog::answer(&mut form, answer, look);
    let height = (form.lines.len() + 2).min(usize::from(area.height).saturating_sub(5));
    let [top, bottom] = Layout::vertical([Fill(1), Length(height as u16)]).areas(area);

    let mut page = page_for(area);
    let title = details::ask(&mut page, &answer.ask, inner_height(top), look);
    pane(frame, top, &title, page, scrolled);
    let mut following = Pane { top: focus.saturating_sub(inner_height(bottom)), ..Pane::default() };
    pane(frame, bottom, &form_title, form, &mut following);
    scrolled.cut |= following.cut;
}

/// Shows a page from where it is scrolled to, with a sign for the lines above and below.
fn pane(frame: &mut Frame, area: Rect, title: &str, mut page: Page, pane: &mut Pane) {
    pane.height = inner_height(area);
    pane.top = pane.top.min(page.lines.len().saturating_sub(pane.height));
    let end = page.lines.len().min(pane.top + pane.height);
    pane.cut = end < page.essential;

    let mut block = boxed(&clip(title, page.width.saturating_sub(12)));
    if pane.top > 0 {
        block = block.title(Line::from(format!(" ↑ {} ", pane.top)).right_aligned());
    }
    if end < page.lines.len() {
        let sign = format!(" ↓ {} (space) ", plural(page.lines.len() - end, "more line"));
        block = block.title_bottom(Line::styled(sign, if pane.cut { ASKING.not_dim() } else { PLAIN }).right_aligned());
    }
    let lines: Vec<_> = page.lines.drain(pane.top..end).collect();
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

fn nothing_here(model: &Model) -> &'static str {
    match model.tab {
        tab if !model.list(tab).rows().is_empty() => "Nothing matches the filter. Press esc to clear it.",
        _ if model.offline.is_some() => "Waiting for the daemon.",
        Tab::Asks => "Nothing is waiting. When an agent needs your answer, it appears here.",
        Tab::Decisions => "Decisions appear here as they are made. For earlier ones, run `assent log`.",
        Tab::Rules => "Nothing is remembered yet. Answer an ask with A or D to save a rule.",
        Tab::Projects => "A project appears here once an agent has made a call in it.",
    }
}

fn boxed(title: &str) -> Block<'static> {
    let block = Block::bordered().border_type(BorderType::Rounded).border_style(DIM).padding(Padding::horizontal(1));
    if title.is_empty() { block } else { block.title(Span::styled(format!(" {title} "), BOLD.not_dim())) }
}

fn page_for(area: Rect) -> Page {
    Page::new(boxed("").inner(area).width.into())
}

fn inner_height(area: Rect) -> usize {
    boxed("").inner(area).height.into()
}
