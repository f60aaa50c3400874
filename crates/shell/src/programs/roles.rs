//! The words that the table may use. `docs/shell.md` shows them at work.

use std::ops::{BitOr, BitOrAssign};

use strum::{EnumString, FromRepr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, FromRepr)]
#[strum(serialize_all = "kebab-case")]
#[repr(u8)]
pub enum Role {
    // What an operand, or the value of an option, is.
    Read,
    Write,
    Remove,
    /// A script file.
    Execute,
    /// Where the other operands are copied or moved: a new name, or a directory.
    Destination,
    /// A path, or `REVISION:PATH`.
    Revision,
    /// Text in which `@PATH` names a file to send.
    Upload,
    /// Where the program works.
    Directory,
    /// Added to a file's name to name its backup.
    Suffix,
    /// The name of a program to start.
    Program,
    /// Text for a shell.
    Script,
    /// Text that the current shell runs at some later time.
    Deferred,
    /// A shell variable that is set.
    Variable,
    Arithmetic,
    /// A format for `printf`.
    Format,
    /// A name for `set -o`.
    Mode,
    /// `NAME=value`, for the environment of what is started.
    Environment,
    /// `key=value`, for the program's own configuration.
    Setting,
    Sed,
    Awk,
    Jq,
    /// An HTTP method.
    Method,
    /// A field of an HTTP request.
    Field,
    /// Read, or written if the other operands are read into it.
    Archive,
    /// A format for output, which keeps what it prints to names if it holds only hashes and names.
    Layout,
    /// A kind of Kubernetes object, which may be a secret.
    Resource,
    /// Stands for the input in the wrapped command.
    Placeholder,

    // Operands that take all the words from there on.
    Command,
    Subcommand,
    /// Not options, whatever they look like.
    Rest,

    // What a program is, or an option makes it.
    /// Writing is its job, so the rule that allows it covers the files that it names.
    Writes,
    /// Cancels `writes`, as a dry run does.
    Reads,
    /// A reader changes something that is not a named file.
    Changes,
    /// A reader starts a program that is not named, or shows or sends secrets.
    Exceeds,
    /// Makes the shell run something that the text does not show.
    Unseen,
    /// Runs any code that its arguments choose.
    Runs,
    /// Destroys or reaches the network, so only its literal is remembered.
    Careful,
    Governs,
    Plumbing,
    /// Directories are taken with all that they hold.
    Whole,
    /// With no file operand it takes the working directory.
    Here,
    /// The option stands in for the first operand.
    First,
    /// The option stands in for the last operand.
    Last,
    /// A global option that an allow may ignore.
    Neutral,
    /// The option prints something and ends the program.
    Stops,

    // How it wraps. A wrapper that is not plain needs its own allow.
    Plain,
    Remote,
    /// The command is remembered with the wrapper before it.
    Stems,
    /// The words of the command are joined and given to a shell.
    Joins,
    /// Its input becomes more arguments of the command.
    Appends,
    /// What it runs is run by the current shell.
    Inline,
    /// Its scripts are for bash, not for any `sh`.
    Bash,
    /// With no script or command, it runs its input as a shell script.
    Shell,
    /// With no script, it runs its input.
    Interprets,

    // How its options are written.
    /// Every option is listed, so any other is in doubt.
    Closed,
    /// Long options take one dash, and there are no clusters.
    SingleDash,
    /// The first word is a cluster even without a dash.
    Bundled,
    /// So is every other word.
    Clustered,
    /// A letter takes the next word as its value, even in a cluster.
    Detached,
    /// Options end at the first operand.
    Ordered,
    /// Paths, then an expression.
    Find,

    // What it prints.
    Counts,
    /// Names of files or other things, which the text does not choose.
    Names,
    /// Some of the lines of its input.
    Filters,
    /// Its input without some characters.
    Trims,
    /// Its arguments.
    Echoes,
    /// Cancels the above.
    Formats,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Roles(u128);

impl Roles {
    pub const NONE: Self = Self(0);
    /// The roles that say what one value is.
    pub const VALUES: Self = Self((1 << Role::Command as u8) - 1);
    pub const FILES: Self = Self::of(&[Role::Read, Role::Write, Role::Remove, Role::Revision]);
    /// Those that write a file or start something.
    pub const HARMFUL: Self = Self::of(&[
        Role::Write,
        Role::Remove,
        Role::Program,
        Role::Script,
        Role::Sed,
        Role::Awk,
        Role::Variable,
        Role::Command,
        Role::Unseen,
    ]);
    /// Those by which a reader does more than read.
    pub const BEYOND_READING: Self = Self(Self::HARMFUL.0 | Self::of(&[Role::Changes, Role::Exceeds, Role::Method]).0);
    pub const TAILS: Self = Self::of(&[Role::Command, Role::Subcommand, Role::Rest]);

    pub const fn of(roles: &[Role]) -> Self {
        match roles {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u8 | Self::of(rest).0),
        }
    }

    pub fn has(self, role: Role) -> bool {
        self.meets(role.into())
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn iter(mut self) -> impl Iterator<Item = Role> {
        std::iter::from_fn(move || {
            let lowest = self.0.trailing_zeros() as u8;
            self.0 &= self.0.wrapping_sub(1);
            Role::from_repr(lowest)
        })
    }

    /// Reads `read+whole`. `text` and `flag` stand for no role.
    pub fn parse(text: &str) -> Option<Self> {
        let mut names = text.split('+').filter(|name| !matches!(*name, "text" | "flag"));
        names.try_fold(Self::NONE, |roles, name| Some(roles | name.parse::<Role>().ok()?))
    }
}

impl From<Role> for Roles {
    fn from(role: Role) -> Self {
        Self(1 << role as u8)
    }
}

impl<T: Into<Roles>> BitOr<T> for Roles {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Roles>> BitOrAssign<T> for Roles {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}
