//! Takes the results that name denied files out of a tool's output, and keeps the output's shape.

mod records;
mod search;
mod trace;

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use assent_config::to_text;
use assent_policy::Filtered;
use assent_policy::hits::Hits;
use serde_json::Value;

use crate::adapters::Adapter;
use crate::event::Event;
use crate::judge::Judge;
pub(crate) use search::{Form, Search};
use trace::Origins;

/// What the agents call the places where they save long outputs. No other file is ever rewritten.
const OVERFLOW_MARKS: [&str; 2] = ["tool-results/", "tool-output"];

struct Screen<'a> {
    event: &'a Event,
    search: Search,
    judge: &'a mut Judge,
    /// The files that each printed path names.
    located: HashMap<String, Vec<PathBuf>>,
    origins: Option<Origins>,
    causes: Filtered,
}

/// The output to show instead, if anything is withheld.
pub(crate) async fn screen(adapter: &dyn Adapter, event: &Event, judge: &mut Judge) -> Result<Option<Value>> {
    let Some(search) = Search::of(event) else { return Ok(None) };
    let mut screen =
        Screen { event, search, judge, located: HashMap::new(), origins: None, causes: Filtered::default() };
    let overflow = adapter.overflow(&event.output).filter(|file| OVERFLOW_MARKS.iter().any(|mark| file.contains(mark)));
    if let Some(file) = overflow {
        screen.file(file).await.with_context(|| format!("cannot filter {file}"))?;
    }
    let mut output = event.output.clone();
    let mut changed = false;
    for pointer in adapter.shown() {
        changed |= match output.pointer_mut(pointer) {
            Some(Value::String(text)) => screen.text(text).await?,
            Some(Value::Array(items)) => screen.list(items).await?,
            _ => false,
        };
    }
    Ok(changed.then_some(output))
}

/// The output with `notice` in place of all that it shows, for a search that could not be screened.
pub(crate) fn blank(adapter: &dyn Adapter, event: &Event, notice: &str) -> Value {
    let mut output = event.output.clone();
    for pointer in adapter.shown() {
        match output.pointer_mut(pointer) {
            Some(Value::String(text)) if !text.is_empty() => *text = notice.into(),
            Some(Value::Array(items)) if !items.is_empty() => *items = vec![notice.into()],
            _ => {}
        }
    }
    output
}

/// Codex cuts the middle out of a long output. What follows the cut is the end of a line from an unknown file.
fn remove_fragment(text: &mut String) -> bool {
    let cut = " tokens truncated…";
    let Some(start) = text.find(cut).map(|at| at + cut.len()) else { return false };
    let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
    text.drain(start..end).count() > 0
}

/// The items at these ascending indexes, and the others.
fn split<T>(items: Vec<T>, indexes: &[u32]) -> (Vec<T>, Vec<T>) {
    let mut next = 0..;
    items.into_iter().partition(|_| next.next().is_some_and(|index| indexes.binary_search(&index).is_ok()))
}

impl Screen<'_> {
    async fn file(&mut self, file: &str) -> Result<()> {
        let mut text = String::from_utf8_lossy(&fs::read(file)?).into_owned();
        if self.text(&mut text).await? {
            fs::write(file, text)?;
        }
        Ok(())
    }

    async fn text(&mut self, text: &mut String) -> Result<bool> {
        let form = self.search.form;
        let had_fragment = remove_fragment(text);
        let (mut kept, mut count) = self.sift(records::hits(text, form), Form::Paths).await?;
        if let Some(layout) = form.layout() {
            let hits = Hits::parse(&kept, layout, |path| self.locate(path).iter().any(|file| !file.is_dir()));
            let (rest, by_name) = self.sift(hits, form).await?;
            let (rest, by_text) = self.trace(rest).await?;
            (kept, count) = (rest, count + by_name + by_text);
        }
        let Some(ending) = self.ending(count) else { return Ok(had_fragment) };
        if !kept.is_empty() && !kept.ends_with('\n') {
            kept.push('\n');
        }
        *text = kept + &ending;
        Ok(true)
    }

    async fn sift(&mut self, hits: Hits<'_>, form: Form) -> Result<(String, usize)> {
        Ok(hits.keep(&Filtered { withheld: self.withheld(&hits.paths, form).await?, ..Filtered::default() }))
    }

    async fn trace(&mut self, text: String) -> Result<(String, usize)> {
        if self.origins.is_none() && !text.is_empty() {
            let files = trace::files_under(&self.search.unnamed);
            let denied = self.denied(&files).await?;
            let (denied, readable) = split(files, &denied);
            self.origins = Some(Origins { denied, readable });
        }
        match &self.origins {
            Some(origins) if !origins.denied.is_empty() => origins.keep(&text),
            _ => Ok((text, 0)),
        }
    }

    /// Each item is a path, or a file's content under the line `--- PATH ---`.
    async fn list(&mut self, items: &mut Vec<Value>) -> Result<bool> {
        let path = |item: &Value| {
            let text = item.as_str().unwrap_or_default();
            text.strip_prefix("--- ").and_then(|rest| rest.split_once(" ---\n")).map_or(text, |(path, _)| path).into()
        };
        let paths: Vec<String> = items.iter().map(path).collect();
        let withheld = self.withheld(&paths, Form::Paths).await?;
        let Some(ending) = self.ending(withheld.len()) else { return Ok(false) };
        *items = split(std::mem::take(items), &withheld).1;
        items.push(ending.into());
        Ok(true)
    }

    /// The indexes of the printed paths that name a denied file, ascending.
    async fn withheld(&mut self, paths: &[String], form: Form) -> Result<Vec<u32>> {
        let (mut files, mut owners) = (Vec::new(), Vec::new());
        for path in paths.iter().map(String::as_str).filter(|path| !path.is_empty()).collect::<BTreeSet<_>>() {
            let mut named = self.locate(path).to_vec();
            if named.is_empty() {
                named.extend(self.search.presume(path, form));
            }
            owners.extend(named.iter().map(|_| path));
            files.extend(named);
        }
        let denied = self.denied(&files).await?;
        let denied = BTreeSet::from_iter(split(owners, &denied).0);
        Ok((0..).zip(paths).filter(|(_, path)| denied.contains(path.as_str())).map(|(index, _)| index).collect())
    }

    /// The indexes of the files that may not be read, ascending.
    async fn denied(&mut self, files: &[PathBuf]) -> Result<Vec<u32>> {
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let paths = files.iter().map(|file| to_text(file.as_os_str().as_encoded_bytes()).into_owned()).collect();
        let mut filtered = self.judge.filter(&self.event.context, paths).await?;
        let denied = std::mem::take(&mut filtered.withheld);
        self.causes.extend(filtered, 0);
        Ok(denied)
    }

    fn locate(&mut self, path: &str) -> &[PathBuf] {
        self.located.entry(path.into()).or_insert_with(|| self.search.locate(path))
    }

    fn ending(&self, count: usize) -> Option<String> {
        let count_line = self.causes.count_line(count)?;
        Some([self.causes.notes.as_slice(), &[count_line]].concat().join("\n"))
    }
}
