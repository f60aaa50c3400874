//! Whether a tool searches files, how it prints its results, and where their paths start from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assent_policy::hits::Layout;
use assent_policy::normalise_from;
use assent_shell::{Access, Effect, FileUse, Setting, Step, Target, analyse};

use crate::event::Event;
use crate::payload::Fields;
use crate::tool::Tool;

const GREPS: [&str; 8] = ["grep", "egrep", "fgrep", "rgrep", "ugrep", "rg", "ag", "ack"];
/// Like [`GREPS`], these print no file's line without its name, unless they have one of [`NAMELESS_OPTIONS`].
const NAME_KEEPERS: [&str; 11] = ["cd", "echo", "find", "head", "ls", "pushd", "pwd", "sort", "tail", "true", "wc"];
const NAMELESS_OPTIONS: [&str; 7] =
    ["--no-filename", "--nofilename", "--heading", "--group", "--pretty", "-exec", "-execdir"];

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

impl Form {
    /// `None` if no line starts with its file.
    pub(super) fn layout(self) -> Option<Layout> {
        match self {
            Self::Paths => Some(Layout::Paths),
            Self::Lines => Some(Layout::Grep),
            Self::Sections { .. } => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Search {
    pub form: Form,
    /// The likeliest first. Never empty.
    bases: Vec<PathBuf>,
    /// The directories whose files' lines it may print without their names.
    pub unnamed: Vec<PathBuf>,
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
                (form, roots.iter().chain(&[""]).map(|root| normalise_from(&cwd, root).into()).collect())
            }
            _ => return None,
        };
        bases.dedup();
        Some(Self { form, bases, unnamed: Vec::new() })
    }

    /// Whether a command runs grep or its like over files that it does not name.
    pub fn greps(event: &Event) -> bool {
        let mut words = event.input.text("command").split(|letter: char| !letter.is_alphanumeric());
        words.any(|word| GREPS.contains(&word)) && Self::of(event).is_some()
    }

    /// A command that names each file it reads has been judged already, so only the others count as searches.
    fn of_command(command: &str, cwd: &str, project: &str) -> Option<Self> {
        let (mut bases, mut roots) = (BTreeSet::new(), BTreeSet::new());
        let (mut here, mut keeps_names) = (cwd.to_owned(), true);
        for step in steps(command, cwd) {
            match step.effect {
                Effect::File(FileUse { access: Access::Read, target: Target::Path(root), whole: true })
                    if !Path::new(&root).is_file() =>
                {
                    roots.insert(PathBuf::from(root));
                }
                Effect::File(FileUse {
                    access: Access::Read,
                    target: Target::Glob { pattern: glob, .. },
                    whole: true,
                }) => {
                    let is_literal = |start: &&Path| start.is_dir();
                    roots.extend(Path::new(&glob).ancestors().find(is_literal).map(PathBuf::from));
                }
                Effect::File(FileUse { access: Access::Read, target: Target::Unknown, .. }) | Effect::Unknown(_) => {
                    roots.insert(PathBuf::from(&here));
                    keeps_names = false;
                }
                Effect::Run(run) => {
                    let words = shlex::split(&run.written.text).unwrap_or_default();
                    keeps_names &= prints_names(&words);
                    // Its operands may be revisions, which stand for the whole tree.
                    if words.first().is_some_and(|program| program == "git") && words.iter().any(|word| word == "grep")
                    {
                        roots.insert(PathBuf::from(&here));
                    }
                    if let [program, .., directory] = words.as_slice()
                        && matches!(program.as_str(), "cd" | "pushd")
                    {
                        here = normalise_from(&here, directory);
                        // Claude Code reports the directory in which the command ended, not where it started.
                        let starts = Path::new(cwd).ancestors().take_while(|start| start.starts_with(project));
                        bases.extend(starts.flat_map(|start| [start.into(), start.join(directory)]));
                        bases.extend([here.as_str(), project].map(PathBuf::from));
                    }
                }
                _ => {}
            }
        }
        let unnamed = if keeps_names { Vec::new() } else { roots.iter().cloned().collect() };
        let bases = [cwd.into()].into_iter().chain(&bases | &roots).collect();
        (!roots.is_empty()).then_some(Self { form: Form::Lines, bases, unnamed })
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

fn prints_names(words: &[String]) -> bool {
    let is_nameless = |word: &String| {
        let letters = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        NAMELESS_OPTIONS.contains(&word.as_str()) || letters.is_some_and(|letters| letters.contains(['h', 'I', 'p']))
    };
    let is_keeper = |program: &String| GREPS.iter().chain(&NAME_KEEPERS).any(|keeper| keeper == program);
    words.first().is_some_and(is_keeper) && !words.iter().any(is_nameless)
}

fn steps(command: &str, cwd: &str) -> Vec<Step> {
    let home = std::env::home_dir().unwrap_or_default();
    analyse(command, Setting { cwd, home: &home.to_string_lossy(), compounds: false })
}
