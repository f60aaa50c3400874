//! Fits text to the screen. Everything that an agent or a file wrote is escaped here, and nothing is cut without a sign.

use assent_policy::printable;
use assent_proto::v1::Decision;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

// Three of the terminal's own colours that read well on light and dark themes. No meaning rests on colour alone.
pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().add_modifier(Modifier::BOLD);
pub const DIM: Style = Style::new().add_modifier(Modifier::DIM);
pub const CHOSEN: Style = BOLD.add_modifier(Modifier::REVERSED);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const ASKING: Style = BOLD.fg(Color::Magenta);

pub fn decision_style(decision: Decision) -> Style {
    match decision {
        Decision::Allow => GOOD,
        Decision::Deny => BAD,
        Decision::Ask | Decision::Unspecified => ASKING,
    }
}

/// `text`, escaped, in at most `width` columns, ending in `…` if it was cut.
pub fn clip(text: &str, width: usize) -> String {
    // Only the start of a long text can show, so only that is escaped.
    let end = text.grapheme_indices(true).nth(width + 1).map_or(text.len(), |(index, _)| index);
    let shown = printable(&text[..end]);
    if end == text.len() && shown.width() <= width {
        return shown.into();
    }
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used < width
    };
    shown.graphemes(true).take_while(fits).chain((width > 0).then_some("…")).collect()
}

/// What stands before a value, in a column of its own.
pub fn label(name: &str) -> Span<'static> {
    Span::styled(format!("{name:<9}"), DIM)
}

/// Lines of a fixed width, built from the top.
pub struct Page {
    pub lines: Vec<Line<'static>>,
    pub width: usize,
    /// How many of the lines a person should see before approving.
    pub essential: usize,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { lines: Vec::new(), width, essential: 0 }
    }

    /// Leaves one blank line between what came before and what comes next.
    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.spans.is_empty()) {
            self.lines.push(Line::default());
        }
    }

    pub fn mark_essential(&mut self) {
        self.essential = self.lines.len();
    }

    pub fn say(&mut self, text: &str, style: Style) {
        self.wrap(Span::raw(""), "", [(text, style)]);
    }

    /// A labelled value; nothing if the value is empty.
    pub fn field(&mut self, name: &str, text: &str) {
        if !text.is_empty() {
            self.labelled(label(name), [(text, PLAIN)]);
        }
    }

    pub fn labelled<'a>(&mut self, label: Span<'static>, pieces: impl IntoIterator<Item = (&'a str, Style)>) {
        let indent = " ".repeat(label.width());
        self.wrap(label, &indent, pieces);
    }

    /// A file's or a preview's lines, behind a gutter, so that they cannot pass for the inbox's own words.
    pub fn quote(&mut self, text: &str, style_of: impl Fn(&str) -> Style) {
        for line in text.lines() {
            self.wrap(Span::styled("│ ", DIM), "│↪", [(&*line.replace('\t', "    "), style_of(line))]);
        }
    }

    /// One line of text after `lead`, broken at spaces where it can be, and going on after `continuation`. Every
    /// character is kept.
    pub fn wrap<'a>(
        &mut self,
        lead: Span<'static>,
        continuation: &str,
        pieces: impl IntoIterator<Item = (&'a str, Style)>,
    ) {
        let room = self.width.saturating_sub(continuation.width()).max(2);
        let mut left = self.width.saturating_sub(lead.width());
        let mut line = Line::from(lead);
        for (text, style) in pieces {
            for word in printable(text).split_inclusive(' ') {
                let whole = (word.width() <= room).then_some(word);
                for chunk in whole.into_iter().chain(word.graphemes(true).take_while(|_| whole.is_none())) {
                    if chunk.width() > left {
                        let next = Line::from(Span::styled(continuation.to_owned(), DIM));
                        self.lines.push(std::mem::replace(&mut line, next));
                        left = room;
                    }
                    left = left.saturating_sub(chunk.width());
                    match line.spans.last_mut() {
                        Some(span) if span.style == style => span.content.to_mut().push_str(chunk),
                        _ => line.push_span(Span::styled(chunk.to_owned(), style)),
                    }
                }
            }
        }
        self.lines.push(line);
    }
}

/// A text field's content, with its cursor.
pub fn with_cursor(input: &tui_input::Input) -> [(&str, Style); 3] {
    let text = input.value();
    let (before, rest) = text.split_at(text.char_indices().nth(input.cursor()).map_or(text.len(), |(index, _)| index));
    let (under, after) = rest.split_at(rest.graphemes(true).next().map_or(0, str::len));
    [(before, PLAIN), (if under.is_empty() { " " } else { under }, CHOSEN), (after, PLAIN)]
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
