//! Lowers a call to the list of things that it does.

use std::borrow::Cow;
use std::ops::Range;

use assent_shell::{Access, Command, Effect, FileUse, Setting, Standing, Target, Unknown};

use crate::call::canonical_tool;
use crate::files::{Located, Locator, MAX_GLOB_ENTRIES, Node};
use crate::pattern::Address;
use crate::protection::ANY_FILE;
use crate::{Act, Call, Category, ToolKind};

pub(crate) struct Action {
    pub deed: Deed,
    /// An [`Standing::Option`] names another action by its index.
    pub standing: Standing,
    pub span: Option<Range<usize>>,
}

pub(crate) enum Deed {
    /// Using the tool at all.
    Tool,
    Run(Command),
    Compound(String),
    Change {
        reader: String,
        writes: bool,
    },
    Touch(Touch),
    /// Touching a file that is known only at run time.
    TouchUnknown(Use),
    /// `None` if the URL does not parse.
    Fetch(Option<Address>),
    Unknown(Unknown),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Write,
    Edit,
    Remove,
    Execute,
}

impl Use {
    pub fn category(self) -> Option<Category> {
        match self {
            Self::Read => Some(Category::Read),
            Self::Write | Self::Remove => Some(Category::Write),
            Self::Edit => Some(Category::Edit),
            Self::Execute => None,
        }
    }

    pub fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Remove)
    }
}

/// One path, or the paths of one glob.
pub(crate) struct Touch {
    pub usage: Use,
    /// A glob as it was written, since its matches may be files that must not be named.
    pub glob: Option<String>,
    /// Never empty.
    pub spots: Vec<Spot>,
}

pub(crate) struct Spot {
    pub path: Located,
    /// Only a deny or an ask that names it counts: the catch-all is left to another spot of the same path.
    pub by_name_only: bool,
}

impl Touch {
    pub fn one(usage: Use, path: Located) -> Self {
        Self { usage, glob: None, spots: vec![Spot { path, by_name_only: false }] }
    }

    /// Adds a path with all that it holds. If `as_contents`, it stands or falls with a file inside it.
    fn add_whole(&mut self, path: Located, as_contents: bool) {
        let inside = matches!(path.node, Node::Directory | Node::Missing).then(|| path.join(ANY_FILE));
        self.spots.push(Spot { path, by_name_only: as_contents });
        self.spots.extend(inside.map(|path| Spot { path, by_name_only: !as_contents }));
    }
}

/// The first action is always [`Deed::Tool`].
pub(crate) fn lower(call: &Call, locator: &Locator, compounds: bool) -> Vec<Action> {
    let kind = call.kind();
    let action =
        |deed, is_own| Action { deed, standing: if is_own { Standing::Own } else { Standing::Covered }, span: None };
    let mut actions = Vec::with_capacity(2 + call.paths.len());
    actions.push(action(Deed::Tool, kind == ToolKind::Other));
    if kind == ToolKind::Command {
        let steps =
            assent_shell::analyse(&call.command, Setting { cwd: locator.cwd, home: &locator.home.given, compounds });
        let mut doubts = Vec::new();
        actions.extend(steps.into_iter().map(|step| Action {
            deed: lower_effect(step.effect, locator, &mut doubts),
            standing: match step.standing {
                Standing::Option { step, option } => Standing::Option { step: step + 1, option },
                other => other,
            },
            span: Some(step.span),
        }));
        if compounds {
            actions.extend(as_written(&call.command, &actions));
        }
        actions.extend(doubts.into_iter().map(|doubt| action(Deed::Unknown(doubt), true)));
    }
    // Paths and a URL that come with another kind of tool can only tighten.
    let (usage, takes_paths) = match kind {
        ToolKind::Read => (Use::Read, true),
        ToolKind::Write => (Use::Write, true),
        ToolKind::Edit => (Use::Edit, true),
        ToolKind::Other if !call.read_only => (Use::Write, false),
        ToolKind::Other | ToolKind::Command | ToolKind::Web => (Use::Read, false),
    };
    let here = (takes_paths && call.paths.is_empty()).then_some(".");
    for path in call.paths.iter().map(String::as_str).chain(here) {
        let mut touch = Touch { usage, glob: None, spots: Vec::with_capacity(1) };
        match canonical_tool(&call.tool) {
            "filesystem.grep" => touch.add_whole(locator.locate(path), false),
            _ => touch.spots.push(Spot { path: locator.locate(path), by_name_only: false }),
        }
        actions.push(action(Deed::Touch(touch), takes_paths));
        // An unknown tool that does not only read may still read.
        if kind == ToolKind::Other && !call.read_only {
            actions.push(action(Deed::Touch(Touch::one(Use::Read, locator.locate(path))), false));
        }
    }
    if !call.url.is_empty() {
        let address = Address::parse(&call.url);
        let file = address.as_ref().and_then(Address::file);
        let doubt = (address.is_some() && Address::is_ambiguous(&call.url)).then_some(Deed::Fetch(None));
        actions.extend([Deed::Fetch(address)].into_iter().chain(doubt).map(|deed| action(deed, kind == ToolKind::Web)));
        actions.extend(file.map(|file| action(Deed::Touch(Touch::one(Use::Read, locator.locate(&file))), true)));
    }
    actions
}

/// A rule such as `*>~/.zshrc` or `cd * && rm *` is spelled like the text, not like a normalised compound.
fn as_written(text: &str, actions: &[Action]) -> Vec<Action> {
    let compounds = actions.iter().filter(|action| matches!(action.deed, Deed::Compound(_)));
    // Later lines may be a heredoc, which is data.
    let whole = (!text.trim().contains('\n')).then_some(0..text.len());
    let mut spans: Vec<_> = compounds.filter_map(|action| action.span.clone()).chain(whole).collect();
    spans.dedup();
    let action = |span: Range<usize>| {
        let deed = Deed::Compound(text.get(span.clone())?.trim().into());
        Some(Action { deed, standing: Standing::Covered, span: Some(span) })
    };
    spans.into_iter().filter_map(action).collect()
}

fn lower_effect(effect: Effect, locator: &Locator, doubts: &mut Vec<Unknown>) -> Deed {
    match effect {
        Effect::Run(command) => Deed::Run(command),
        Effect::File(file) => lower_file(file, locator, doubts),
        Effect::Change { reader, writes } => Deed::Change { reader, writes },
        Effect::Compound(text) => Deed::Compound(text),
        Effect::Unknown(unknown) => Deed::Unknown(unknown),
    }
}

fn lower_file(file: FileUse, locator: &Locator, doubts: &mut Vec<Unknown>) -> Deed {
    let usage = match file.access {
        Access::Read => Use::Read,
        Access::Write => Use::Write,
        Access::Remove => Use::Remove,
        Access::Execute => Use::Execute,
    };
    let mut touch = Touch { usage, glob: None, spots: Vec::with_capacity(1) };
    let mut add = |given: &str| match locator.locate(given) {
        path if file.whole => {
            let is_directory = path.node == Node::Directory || path.node == Node::Missing && given.ends_with('/');
            touch.add_whole(path, is_directory);
        }
        path => touch.spots.push(Spot { path, by_name_only: false }),
    };
    match file.target {
        Target::Unknown => return Deed::TouchUnknown(usage),
        Target::Path(path) => add(&path),
        Target::Into { path, names } => {
            let node = locator.locate(&path).node;
            let inside = |name: &str| [&*path, "/", if name.is_empty() { ANY_FILE } else { name }].concat();
            if node == Node::Directory && !names.is_empty() {
                names.iter().for_each(|name| add(&inside(name)));
                // With `-n` or `-T`, a link to a directory is replaced itself.
                let link = Some(locator.locate(&path)).filter(|path| path.real.is_some());
                touch.spots.extend(link.map(|path| Spot { path, by_name_only: true }));
            } else {
                add(&path);
                // An earlier command may make the directory.
                let made = names.iter().filter(|_| node == Node::Missing).map(|name| locator.locate(&inside(name)));
                touch.spots.extend(made.map(|path| Spot { path, by_name_only: true }));
            }
        }
        Target::Glob { pattern: glob, leading } => {
            let Some(paths) = locator.expand(&glob) else {
                let why = format!("its globs cover more than {MAX_GLOB_ENTRIES} directory entries");
                return Deed::Unknown(Unknown { why, firm: true });
            };
            let is_option =
                |path: &String| leading.and_then(|at| path.split('/').nth(at + 1)?.strip_prefix('-')).is_some();
            if paths.iter().any(is_option) {
                let why = "a file that it matches could pass for an option; start the glob with `./`".into();
                doubts.push(Unknown { why, firm: false });
            }
            // With no match, bash passes the glob on as it stands.
            if paths.is_empty() {
                add(&glob.replace('\\', ""))
            } else {
                paths.iter().for_each(|path| add(path))
            }
            touch.glob = Some(crate::path::normalise(&glob));
        }
    }
    Deed::Touch(touch)
}

impl Action {
    pub fn act(&self) -> Act {
        match &self.deed {
            Deed::Tool => Act::Tool,
            Deed::Run(_) | Deed::Compound(_) | Deed::Change { .. } => Act::Run,
            Deed::Touch(Touch { usage, .. }) | Deed::TouchUnknown(usage) => match usage {
                Use::Read => Act::Read,
                Use::Write | Use::Remove => Act::Write,
                Use::Edit => Act::Edit,
                Use::Execute => Act::Execute,
            },
            Deed::Fetch(_) => Act::Fetch,
            Deed::Unknown(_) => Act::Unknown,
        }
    }

    /// What a person would call the thing that is acted on.
    pub fn subject<'a>(&'a self, call: &'a Call, locator: &Locator) -> Cow<'a, str> {
        match &self.deed {
            Deed::Tool => call.tool.as_str().into(),
            Deed::Fetch(_) => call.url.as_str().into(),
            Deed::Run(command) => command.written.text.as_str().into(),
            Deed::Touch(touch) => {
                let path = touch.glob.as_ref().unwrap_or(&touch.spots[0].path.text);
                match (locator.workspace.relative(path), locator.home.relative(path)) {
                    (Some(""), _) => ".".into(),
                    (Some(relative), _) => relative.into(),
                    (None, Some(relative)) => ["~/", relative].concat().into(),
                    (None, None) => path.as_str().into(),
                }
            }
            Deed::Compound(_) | Deed::Change { .. } | Deed::TouchUnknown(_) | Deed::Unknown(_) => {
                self.span.clone().and_then(|span| call.command.get(span)).unwrap_or(&call.command).into()
            }
        }
    }
}
