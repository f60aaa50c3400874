//! Adds Assent's handlers to a JSON settings file or takes them out, and keeps everything else as it is.

use std::collections::HashSet;

use anyhow::{Context, Result, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

/// How much an agent tolerates in its settings. It ignores a file that holds more, and our hook with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    Comments,
}

/// One handler of one event.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Value,
}

pub(super) struct Document {
    root: CstRootNode,
    top: CstObject,
}

impl Document {
    /// A byte-order mark is dropped, since most agents cannot read past one.
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self> {
        let options = ParseOptions {
            allow_comments: dialect == Dialect::Comments,
            allow_loose_object_property_names: false,
            allow_trailing_commas: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        let text = text.trim_start_matches('\u{feff}');
        let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &options)?;
        let top = root.object_value_or_create().context("it does not hold a JSON object")?;
        refuse_repeats(&top)?;
        if let Some(hooks) = top.get("hooks") {
            refuse_repeats(&hooks.object_value().context("`hooks` is not an object")?)?;
        }
        Ok(Self { root, top })
    }

    pub fn value(&self) -> Value {
        self.root.to_serde_value().unwrap_or_default()
    }

    /// Every handler, with the position of its group and its own position in the group.
    pub fn entries(&self) -> Vec<(Entry, (usize, usize))> {
        self.handlers().into_iter().map(|(entry, position, _)| (entry, position)).collect()
    }

    /// Leaves exactly `wanted` of the handlers that are `ours`. One that is there already keeps its place, since
    /// Codex trusts a hook by its position.
    pub fn set(&self, wanted: &[Entry], is_ours: impl Fn(&Value) -> bool) -> Result<()> {
        let mut missing: Vec<_> = wanted.iter().collect();
        for (entry, _, node) in self.handlers().into_iter().filter(|(entry, ..)| is_ours(&entry.handler)) {
            match missing.iter().position(|wanted| (&wanted.event, &wanted.matcher) == (&entry.event, &entry.matcher)) {
                Some(index) => {
                    let wanted = &missing.remove(index).handler;
                    if *wanted != entry.handler {
                        node.replace_with(input(wanted));
                    }
                }
                None => remove_with_empty_holders(node.into()),
            }
        }
        for Entry { event, matcher, handler } in missing {
            let groups = self.top.object_value_or_set("hooks").array_value_or_create(event);
            let groups = groups.with_context(|| format!("`hooks.{event}` is not a list"))?;
            let matcher = matcher.iter().map(|matcher| ("matcher".into(), matcher.as_str().into()));
            groups.append(CstInputValue::Object(matcher.chain([("hooks".into(), input(&json!([handler])))]).collect()));
        }
        Ok(())
    }

    fn handlers(&self) -> Vec<(Entry, (usize, usize), CstObject)> {
        let objects = |list: Option<CstArray>| {
            let elements = list.map(|list| list.elements()).unwrap_or_default();
            elements.into_iter().enumerate().filter_map(|(index, node)| Some((index, node.as_object()?)))
        };
        let mut found = Vec::new();
        for event in self.top.object_value("hooks").map(|hooks| hooks.properties()).unwrap_or_default() {
            for (group_index, group) in objects(event.array_value()) {
                let matcher =
                    group.get("matcher").and_then(|matcher| matcher.value()?.as_string_lit()?.decoded_value().ok());
                for (index, handler) in objects(group.array_value("hooks")) {
                    let entry = Entry {
                        event: event.decoded_name().unwrap_or_default(),
                        matcher: matcher.clone(),
                        handler: handler.to_serde_value().unwrap_or_default(),
                    };
                    found.push((entry, (group_index, index), handler));
                }
            }
        }
        found
    }
}

impl std::fmt::Display for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.root.fmt(formatter)
    }
}

/// An agent reads the last of two equal keys, and an edit would change the first.
fn refuse_repeats(object: &CstObject) -> Result<()> {
    let mut seen = HashSet::new();
    match object.properties().iter().filter_map(|key| key.decoded_name()).find(|key| !seen.insert(key.clone())) {
        Some(key) => bail!("the key `{key}` is given twice"),
        None => Ok(()),
    }
}

/// Removes a handler, then its group, its event and `hooks` itself, for as long as each is left with nothing.
fn remove_with_empty_holders(handler: CstNode) {
    let holders: Vec<_> = handler.ancestors().map(CstNode::from).collect();
    let is_empty = |node: &CstNode| {
        node.children().iter().all(|child| !child.is_comment() && (child.is_trivia() || child.is_token()))
    };
    handler.remove();
    let [handlers, _, group, groups, event, events, hooks, ..] = holders.as_slice() else { return };
    for (content, holder) in [(handlers, group), (groups, event), (events, hooks)] {
        if !is_empty(content) {
            return;
        }
        holder.clone().remove();
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, field)| (key.clone(), input(field))).collect())
        }
    }
}
