//! Turns one use of an agent's tool into the calls that the policy judges.

use std::path::Path;

use anyhow::{Result, ensure};
use assent_policy::{Call, Mode, normalise_from};

use crate::event::Event;
use crate::patch::Patch;
use crate::payload::Fields;
use crate::preview;
use crate::screening::Form;

/// The arguments that can hold a tool's paths.
type Keys = &'static [&'static str];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Tool {
    /// Runs `command`, in the directory under this argument if it has one.
    Shell(Option<&'static str>),
    /// Shows more output of a command that was started earlier.
    ShellOutput,
    Read(Keys),
    /// Reads whatever a list of globs matches.
    ReadMany(Keys),
    Write(Keys),
    Edit(Keys),
    /// Applies the patch under one of these arguments, or the input itself if that is a string.
    Patch(Keys),
    List(Keys),
    Grep(Keys, Form),
    Glob(Keys),
    /// Fetches `url`, and each URL among the words of these arguments.
    Fetch(Keys),
    WebSearch,
    /// The agent talks to its user. A prompt for it is the conversation itself, which no rule or inbox can answer.
    Dialogue,
    /// Judged by its name, and by whatever its arguments appear to touch.
    #[default]
    Other,
}

#[derive(Debug)]
pub(crate) struct Check {
    pub call: Call,
    /// The tool may not really do this, so only a rule that names it counts, and it grants nothing.
    pub inferred: bool,
}

const PATH_ARGUMENTS: Keys = &[
    "path",
    "paths",
    "file",
    "files",
    "file_path",
    "file_paths",
    "filePath",
    "filename",
    "local_path",
    "relative_path",
    "scriptPath",
    "source",
    "destination",
];
const WRITING_WORDS: Keys =
    &["write", "edit", "create", "update", "replace", "insert", "append", "move", "rename", "delete", "remove", "save"];
const RUNNING_WORDS: Keys = &["shell", "bash", "command", "exec", "terminal", "process"];

impl Event {
    /// The directory that the tool's relative paths start from.
    pub fn directory(&self) -> String {
        match self.tool {
            Tool::Shell(Some(key)) => normalise_from(&self.context.cwd, self.input.text(key)),
            _ => self.context.cwd.clone(),
        }
    }

    /// Never empty.
    pub fn checks(&self) -> Result<Vec<Check>> {
        let input = &self.input;
        let files = |tool, keys: Keys, preview| {
            let paths = input.strings(keys)?;
            ensure!(!paths.is_empty(), "`{}` is missing or empty", keys[0]);
            Ok(Call { preview, ..self.on_files(tool, &paths) })
        };
        let search = |tool, keys| input.strings(keys).map(|roots| self.on_files(tool, &roots));
        let call = match self.tool {
            Tool::Shell(_) => self.running(input.required("command")?),
            Tool::Read(keys) | Tool::ReadMany(keys) => files("Read", keys, String::new())?,
            Tool::Write(keys) => files("Write", keys, preview::of_change(input))?,
            Tool::Edit(keys) => files("Edit", keys, preview::of_change(input))?,
            Tool::List(keys) => search("filesystem.list", keys)?,
            Tool::Grep(keys, _) => search("Grep", keys)?,
            Tool::Glob(keys) => search("Glob", keys)?,
            Tool::WebSearch => self.named("WebSearch", true),
            Tool::Dialogue | Tool::ShellOutput => self.named(&self.name, true),
            Tool::Patch(keys) => return self.patch_checks(keys),
            Tool::Fetch(keys) => return self.fetch_checks(keys),
            Tool::Other => return Ok(self.other_checks()),
        };
        Ok(vec![certain(call)])
    }

    fn patch_checks(&self, keys: Keys) -> Result<Vec<Check>> {
        let text = match self.input.as_str() {
            Some(text) => text.into(),
            None => self.input.strings(keys)?.join("\n"),
        };
        let patch = Patch::parse(&text);
        let mut checks = Vec::new();
        for (tool, paths) in [("Edit", patch.edited), ("Write", patch.written), ("Read", patch.moved)] {
            if !paths.is_empty() {
                let call = Call { preview: text.clone(), ..self.on_files(tool, &paths) };
                checks.push(Check { call, inferred: tool == "Read" });
            }
        }
        ensure!(!checks.is_empty(), "the patch names no file");
        Ok(checks)
    }

    fn fetch_checks(&self, keys: Keys) -> Result<Vec<Check>> {
        let mut urls = self.input.strings(&["url"])?;
        let words = self.input.strings(keys)?.into_iter().flat_map(str::split_whitespace);
        urls.extend(words.filter(|word| word.contains("://")));
        ensure!(!urls.is_empty(), "the call names no URL");
        Ok(urls.into_iter().map(|url| certain(Call { url: url.into(), ..self.call("WebFetch") })).collect())
    }

    fn other_checks(&self) -> Vec<Check> {
        let name = self.name.to_lowercase();
        let action = name.rsplit("__").next().unwrap_or_default();
        let mentions = |text: &str, words: Keys| words.iter().any(|word| text.contains(word));
        let arguments = |keys: Keys| keys.iter().flat_map(|key| self.input.strings(&[key]).unwrap_or_default());
        let mut inferred = Vec::new();

        let is_about_files = mentions(action, &["file", "director"]);
        let is_file =
            |path: &&str| !path.contains('\0') && (is_about_files || Path::new(&self.context.cwd).join(path).exists());
        let paths: Vec<_> = arguments(PATH_ARGUMENTS).filter(is_file).collect();
        let writes = mentions(action, WRITING_WORDS);
        if !paths.is_empty() && (writes || action.contains("copy")) {
            inferred.push(self.on_files("Write", &paths));
        }
        if !paths.is_empty() && (!writes || !self.input["source"].is_null()) {
            inferred.push(self.on_files("Read", &paths));
        }
        if mentions(&name, RUNNING_WORDS) {
            inferred.extend(arguments(&["command", "cmd", "input"]).map(|command| self.running(command)));
        }
        let urls =
            arguments(&["url", "urls"]).chain(self.input["ws"]["url"].as_str()).filter(|url| url.contains("://"));
        inferred.extend(urls.map(|url| Call { url: url.into(), ..self.call("WebFetch") }));

        let own = certain(self.named(&self.name, false));
        [own].into_iter().chain(inferred.into_iter().map(|call| Check { call, inferred: true })).collect()
    }

    fn call(&self, tool: &str) -> Call {
        Call { tool: tool.into(), ..self.context.clone() }
    }

    fn named(&self, tool: &str, read_only: bool) -> Call {
        Call { read_only, preview: preview::of_arguments(&self.input), ..self.call(tool) }
    }

    fn running(&self, command: &str) -> Call {
        Call { command: command.into(), cwd: self.directory(), ..self.call("Bash") }
    }

    fn on_files(&self, tool: &str, paths: &[&str]) -> Call {
        let mut call = self.call(tool);
        for &path in paths {
            call.paths.push(path.into());
            // Clients fold `..` before the kernel sees a link, and few of them expand `~`.
            if path.starts_with('~') || path.split('/').any(|segment| segment == "..") {
                call.paths.push(normalise_from(&call.cwd, path));
            }
        }
        // An agent in plan mode writes its plan with the ordinary tools, and knows where that may go.
        if call.mode == Mode::Plan && call.paths.iter().all(|path| is_plan(Path::new(path))) {
            call.mode = Mode::Default;
        }
        call
    }
}

fn certain(call: Call) -> Check {
    Check { call, inferred: false }
}

fn is_plan(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
        && path.parent().is_some_and(|folder| folder.ends_with("plans"))
}
