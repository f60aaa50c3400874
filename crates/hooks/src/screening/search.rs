//! Whether a tool searches files, how it prints its results, and where their paths start from.

use std::path::{Path, PathBuf};

use assent_shell::{Access, Effect, FileUse, Setting, Step, Target, analyse};

use crate::event::Event;
use crate::payload::Fields;
use crate::tool::{Tool, joined};

const GREPS: [&str; 8] = ["grep", "egrep", "fgrep", "rgrep", "ugrep", "rg", "ag", "ack"];

/// How a search prints its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// One path a line.
    Paths,
    /// As grep and ripgrep do.
    Lines,
    /// Each file's lines follow a heading: its path, between these two texts.
    Sections { before: &'static str, after: &'static str },
}

#[derive(Debug)]
pub(crate) struct Search {
    pub form: Form,
    /// The likeliest first. Never empty.
    bases: Vec<PathBuf>,
}

impl Search {
    pub fn of(event: &Event) -> Option<Self> {
        let cwd = event.directory();
        let (form, mut bases) = match event.tool {
            Tool::Shell(_) => return Self::of_command(event.input.text("command"), &cwd, &event.project),
            Tool::ShellOutput => (Form::Lines, vec![cwd.into()]),
            Tool::Glob(_) | Tool::ReadMany(_) => (Form::Paths, vec![cwd.into()]),
            Tool::Grep(_, Form::Lines) => (Form::Lines, vec![cwd.into()]),
            // The other forms give paths from the directory that was searched.
            Tool::Grep(keys, form) => {
                let roots = event.input.strings(keys).unwrap_or_default();
                (form, roots.iter().chain(&[""]).map(|root| joined(&cwd, root).into()).collect())
            }
            _ => return None,
        };
        bases.dedup();
        Some(Self { form, bases })
    }

    /// Whether a command runs grep or its like over files that it does not name.
    pub fn greps(event: &Event) -> bool {
        let mut words = event.input.text("command").split(|letter: char| !letter.is_alphanumeric());
        words.any(|word| GREPS.contains(&word)) && Self::of(event).is_some()
    }

    /// A command that names each file it reads has been judged already, so only the others count as searches.
    fn of_command(command: &str, cwd: &str, project: &str) -> Option<Self> {
        let mut bases = vec![PathBuf::from(cwd)];
        let (mut searches, mut here) = (false, cwd.to_owned());
        for step in steps(command, cwd) {
            match step.effect {
                Effect::File(FileUse { access: Access::Read, target: Target::Path(root), whole: true })
                    if !Path::new(&root).is_file() =>
                {
                    searches = true;
                    bases.push(root.into());
                }
                Effect::File(FileUse { access: Access::Read, target: Target::Unknown, .. })
                | Effect::File(FileUse { access: Access::Read, target: Target::Glob(_), whole: true })
                | Effect::Unknown(_) => searches = true,
                Effect::Run(run) => {
                    let words = shlex::split(&run.written.text).unwrap_or_default();
                    if let [program, .., directory] = words.as_slice()
                        && matches!(program.as_str(), "cd" | "pushd")
                    {
                        here = joined(&here, directory);
                        // Claude Code reports the directory in which the command ended, not where it started.
                        let starts = Path::new(cwd).ancestors().take_while(|start| start.starts_with(project));
                        bases.extend(starts.flat_map(|start| [start.into(), start.join(directory)]));
                        bases.extend([here.as_str(), project].map(PathBuf::from));
                    }
                }
                _ => {}
            }
        }
        bases[1..].sort();
        bases.dedup();
        searches.then_some(Self { form: Form::Lines, bases })
    }

    /// The files that a printed path names.
    pub fn locate(&self, path: &str) -> Vec<PathBuf> {
        let mut files: Vec<_> = self.bases.iter().map(|base| base.join(path)).collect();
        files.dedup();
        files.retain(|file| file.symlink_metadata().is_ok());
        files
    }

    /// Where a printed path that names no file would be: it may be gone, or its name may have been garbled.
    pub fn presume(&self, path: &str, form: Form) -> Option<PathBuf> {
        let is_prose = path.split('/').next().is_some_and(|start| start.contains(char::is_whitespace));
        let is_path = !is_prose && (form != Form::Lines || path.contains(['/', '.']));
        is_path.then(|| self.bases[0].join(path))
    }
}

fn steps(command: &str, cwd: &str) -> Vec<Step> {
    let home = std::env::home_dir().unwrap_or_default();
    analyse(command, Setting { cwd, home: &home.to_string_lossy(), compounds: false })
}
