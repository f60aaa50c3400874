//! A team's expected decisions, one a line: `deny --agent plan --read .env`.

use std::path::Path;

use assent_config::Fault;
use assent_engine::Engine;
use assent_policy::{Call, Decision, Verdict};
use serde::Serialize;

use crate::trial;

/// The options of `assent check` that name a call's subject, with the tool of each.
pub const SUBJECTS: [(&str, &str); 4] = [
    ("--read", "filesystem.read"),
    ("--write", "filesystem.write"),
    ("--edit", "filesystem.edit"),
    ("--url", "web.fetch"),
];

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub passed: usize,
    pub failures: Vec<Failure>,
}

#[derive(Debug, Serialize)]
pub struct Failure {
    pub file: String,
    pub line: u32,
    pub text: String,
    pub expected: Decision,
    pub verdict: Verdict,
}

impl Outcome {
    /// Judges each call of a file in `workspace`, and logs none.
    pub fn add_file(&mut self, file: &Path, engine: &Engine, workspace: &str) -> Result<(), Fault> {
        let source = trial::read(file)?;
        let mut lines = (1..)
            .zip(source.text.lines().map(str::trim))
            .filter(|(_, text)| !text.is_empty() && !text.starts_with('#'))
            .peekable();
        lines
            .peek()
            .ok_or_else(|| Fault::of_file(file, "it expects nothing; write a line such as `allow git status`"))?;
        for (line, text) in lines {
            let fault = |problem| Fault { file: source.file.clone(), line, text: text.into(), problem };
            let (expected, mut call) = parse(text).map_err(fault)?;
            let parents = call.parents.iter_mut().map(|parent| &mut parent.workspace);
            for directory in parents.chain([&mut call.workspace, &mut call.cwd]) {
                *directory = assent_policy::normalise_from(workspace, directory);
            }
            let verdict = engine.evaluate(&call).map_err(|invalid| fault(invalid.0))?;
            if verdict.decision == expected {
                self.passed += 1;
            } else {
                self.failures.push(Failure {
                    file: source.file.to_string(),
                    line,
                    text: text.into(),
                    expected,
                    verdict,
                });
            }
        }
        Ok(())
    }
}

fn parse(line: &str) -> Result<(Decision, Call), String> {
    let (first, mut rest) = first_word(line);
    let expected = first.parse().map_err(|_| "a line starts with `allow`, `ask` or `deny`, and a space")?;
    if rest.strip_prefix('{').is_some_and(|object| object.trim_start().starts_with('"')) {
        return Ok((expected, serde_json::from_str(rest).map_err(|error| format!("the call is not valid: {error}"))?));
    }
    let mut call = Call::default();
    loop {
        let (word, after) = first_word(rest);
        let (option, operand) =
            word.split_once('=').map_or((word, after), |(option, _)| (option, &rest[option.len() + 1..]));
        let (value, after_value) = first_word(operand);
        let tool = SUBJECTS.iter().find(|(own, _)| *own == option).map(|(_, tool)| *tool);
        let subject =
            match (option, tool) {
                ("--url", _) => Call::fetch(unquoted(operand)),
                (_, Some(tool)) => Call::on_path(tool, unquoted(operand)),
                ("--tool", _) => Call { tool: unquoted(operand).into(), ..Call::default() },
                _ if !option.starts_with("--") => Call::shell(unquoted(rest)),
                _ => {
                    match option {
                        "--agent" => call.agent = unquoted(value).into(),
                        "--cwd" => call.cwd = unquoted(value).into(),
                        "--mode" => call.mode = value.parse().map_err(|_| format!("there is no mode `{value}`"))?,
                        _ => return Err(
                            "the options are --agent, --mode and --cwd, then --read, --write, --edit, --url or --tool"
                                .into(),
                        ),
                    }
                    rest = after_value;
                    continue;
                }
            };
        return Ok((expected, Call { agent: call.agent, cwd: call.cwd, mode: call.mode, ..subject }));
    }
}

/// A word that starts with a quote runs to the closing one.
fn first_word(text: &str) -> (&str, &str) {
    let quote = text.chars().next().filter(|first| matches!(first, '\'' | '"'));
    let end = quote.and_then(|quote| Some(text[1..].find(quote)? + 2)).or(text.find(char::is_whitespace));
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// People copy a subject from `assent check` with its quotes.
fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner: &&str| !inner.contains(quote));
    inside('\'').or(inside('"')).unwrap_or(text)
}
