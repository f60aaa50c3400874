//! What an analysis reports.

use std::ops::Range;

/// Stands for text that is known only at run time. No argument can hold this character.
pub const HOLE: char = '\0';

/// Where the text will run.
#[derive(Clone, Copy, Debug)]
pub struct Setting<'a> {
    /// Absolute.
    pub cwd: &'a str,
    /// Absolute.
    pub home: &'a str,
    /// Whether to report [`Effect::Compound`], which few policies need.
    pub compounds: bool,
}

/// One thing that the text can do. A command's step comes before the steps of its operands and options.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The bytes of the analysed text that cause this step.
    pub span: Range<usize>,
    pub standing: Standing,
    pub effect: Effect,
}

/// How much of the policy a step must satisfy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Needs an allow of its own: a command, a redirection.
    Own,
    /// Can only tighten the verdict: a file operand, the command inside `sudo` or `ssh`.
    Covered,
    /// Caused by an option of the command at index `step`, such as `-i` or `-exec`. It is covered when that
    /// command's winning rule spells `option`, and otherwise stands on its own.
    Option { step: usize, option: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    Run(Command),
    File(FileUse),
    /// A program that usually reads changes something that is not a named file: `git branch x`, `gh api -f`.
    /// `reader` is the reading form, such as `git branch`.
    Change {
        reader: String,
        /// False if it is not known to write, but may start a program or show secrets.
        writes: bool,
    },
    /// A pipeline, or a command with its redirections, normalised. Only patterns that span commands meet it.
    Compound(String),
    Unknown(Unknown),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Command {
    /// The command as written, with its prefixes and plain wrappers and without its redirections.
    pub written: Spelling,
    /// Other texts that certainly mean the same, from the fullest to the one with every harmless part removed.
    /// May hold a [`HOLE`].
    pub spellings: Vec<Spelling>,
    /// The command with every prefix, wrapper, directory and global option removed, if it has any, and
    /// each command that its own allow covers. These can only tighten. May hold a [`HOLE`].
    pub bare: Vec<String>,
    /// Needs no rule, unless a rule names it.
    pub plumbing: bool,
    /// Known to write, even where no file can be named.
    pub writes: bool,
    /// Runs an Assent verb that answers asks or changes rules, trust, hooks or the daemon.
    pub governs: bool,
    /// The words that a remembered rule may follow with ` *`; none if only the literal is safe to remember.
    pub stem: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    pub text: String,
    /// Where the wrapped program's name ends in a text that starts with a plain wrapper, else zero. An allow must
    /// spell out this many bytes, so that `timeout *` allows nothing that `timeout` wraps.
    pub wrapped: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileUse {
    pub access: Access,
    pub target: Target,
    /// If the target is a directory, everything in it is searched, copied, changed, moved or removed.
    pub whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// A write that takes the path away: `rm`, the source of `mv`.
    Remove,
    Execute,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// Absolute, with `..` and links left for the caller to resolve.
    Path(String),
    Glob {
        /// An absolute bash glob, in which a backslash marks the next character as literal.
        pattern: String,
        /// If the word starts with a wildcard, the index of that segment. A name there may pass for an option.
        leading: Option<usize>,
    },
    /// The path itself or, if that is a directory, these names in it. An empty name is known only at run time.
    Into { path: String, names: Vec<String> },
    /// Known only at run time.
    Unknown,
}

/// Something that the analysis cannot see through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    /// Completes "cannot be judged: ...". Holds none of the analysed text.
    pub why: String,
    /// The text did not parse or passed a limit, so nothing may waive the ask.
    pub firm: bool,
}
