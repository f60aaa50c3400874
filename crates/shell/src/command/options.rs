//! The one option parser: clusters, `--x=y`, abbreviations and `--`, for whatever program the table describes.

use crate::programs::{self, Program, Role, Roles, Switch, Takes};
use crate::words::{NAME, Word, has_hole};

/// The roles that an option has only where it is surely itself.
const SAFER: Roles = Roles::of(&[Role::Reads, Role::Stops, Role::Neutral]);

/// An operand, or an option that has a role.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub roles: Roles,
    /// The option that it is, or that gave the operand its role. Empty for a plain operand.
    pub option: &'static str,
    pub is_operand: bool,
    pub word: usize,
    /// Where the value starts in that word, if there is one.
    pub value: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub arguments: Vec<Argument>,
    /// Those of the program, its options and its operands.
    pub traits: Roles,
    /// The index of the first word of the command, subcommand or other rest, with its role.
    pub tail: Option<(usize, Roles)>,
    /// The first word that may turn into an option at run time.
    pub hidden: Option<usize>,
    /// The first option that the table does not list.
    pub unlisted: Option<usize>,
    /// Some word before the tail may be any number of words.
    pub shifts: bool,
    /// Every option is neutral.
    pub neutral: bool,
    /// The operands that an option chose, and that option.
    chosen: (usize, &'static str),
}

struct Parser<'a, 't> {
    program: &'static Program,
    words: &'a [Word<'t>],
    at: usize,
    parsed: Parsed,
}

/// `words` are those after the name, and `path` is the table's name for the program.
pub fn parse(program: &'static Program, path: &str, words: &[Word]) -> Parsed {
    let parsed = Parsed { traits: program.traits, neutral: true, ..Parsed::default() };
    let mut parser = Parser { program, words, at: 0, parsed };
    parser.read(path);
    parser.give_roles();
    parser.parsed
}

impl Parser<'_, '_> {
    fn read(&mut self, path: &str) {
        let (mut operands, mut ended, mut is_open) = (0, false, false);
        while let Some(word) = self.words.get(self.at) {
            let skipped = usize::from(self.parsed.traits.has(Role::First));
            let next = self.program.operands(self.parsed.chosen.0).roles.get(operands + skipped).copied();
            let tail = next.filter(|roles| roles.meets(Roles::TAILS));
            let text = &*word.text;
            let is_option = !ended && text.len() > 1 && text.starts_with('-');
            let is_subcommand = || programs::find(&[path, " ", text].concat()).is_some();
            if tail.is_some_and(|roles| {
                roles.has(Role::Rest) || is_option && roles.has(Role::Subcommand) && is_subcommand()
            }) {
                return self.parsed.tail = tail.map(|roles| (self.at, roles));
            }
            let (start, was_open) = (self.at, std::mem::take(&mut is_open));
            if is_option && text == "--" {
                // The option before it may take this word as its value.
                ended = !was_open;
            } else if is_option || self.is_bare_cluster(text) {
                let is_listed = self.read_option(text);
                // A value that expands to nothing leaves the option to take the next word.
                is_open = !is_listed && !text.contains('=') || self.at > start && self.words[self.at].splits;
                if self.value_may_displace(start) {
                    self.parsed.hidden.get_or_insert(self.at);
                }
            } else if ended || !self.read_keyword(text) {
                if let Some(roles) = tail.filter(|roles| !(roles.has(Role::Environment) && text.contains('='))) {
                    return self.parsed.tail = Some((self.at, roles));
                }
                let may_be_keyword = self.program.keywords.is_some_and(|roles| roles.meets(Roles::BEYOND_READING))
                    && word.text.starts_with(NAME);
                if !ended && (word.may_hide_option() || may_be_keyword) {
                    self.parsed.hidden.get_or_insert(self.at);
                }
                let roles = if tail.is_some() { Role::Environment.into() } else { Roles::NONE };
                let operand = Argument { roles, option: "", is_operand: tail.is_none(), word: self.at, value: Some(0) };
                self.parsed.arguments.push(operand);
                operands += usize::from(tail.is_none());
                ended |= self.program.traits.has(Role::Ordered);
            }
            for (word, at) in self.words[start..=self.at].iter().zip(start..) {
                self.parsed.shifts |= word.may_shift();
                if !ended && word.may_be_anything() {
                    self.parsed.hidden.get_or_insert(at);
                }
            }
            self.at += 1;
        }
    }

    /// Whether the value of the option at `start` may be several words or none, where an operand's place matters.
    fn value_may_displace(&self, start: usize) -> bool {
        let value = &self.words[self.at];
        (value.may_shift() || self.at > start && value.splits && value.text.len() == 1)
            && self.program.operands(0).all().meets(Roles::BEYOND_READING.without(Role::Command.into()))
    }

    /// Whether `word` is an option by which a reader does more than read.
    fn is_harmful_option(&self, word: &Word) -> bool {
        let mut alone = Parser { words: std::slice::from_ref(word), at: 0, parsed: Parsed::default(), ..*self };
        if word.text.starts_with('-') && word.text != "--" {
            alone.read_option(&word.text);
        }
        alone.parsed.arguments.iter().any(|one| one.roles.meets(Roles::BEYOND_READING))
    }

    fn is_bare_cluster(&self, text: &str) -> bool {
        let traits = self.program.traits;
        (traits.has(Role::Clustered) || self.at == 0 && traits.has(Role::Bundled)) && !has_hole(text)
    }

    /// Says whether the table lists it.
    fn read_option(&mut self, text: &str) -> bool {
        let single_dash = self.program.traits.has(Role::SingleDash);
        if !text.starts_with("--") && !single_dash {
            return self.read_cluster(text);
        }
        let (name, value) = text.split_once('=').map_or((text, None), |(name, _)| (name, Some(name.len() + 1)));
        let name = if single_dash && name.starts_with("--") { &name[1..] } else { name };
        if let Some(mut switch) = self.program.option(name) {
            // `--dry-run=false`
            if value.is_some() && switch.takes == Takes::Nothing {
                switch.roles = switch.roles.without(SAFER);
            }
            self.take(switch, value);
            return true;
        }
        let Some(mut switch) = self.program.abbreviated(name).filter(|_| !single_dash) else {
            return self.not_listed(name);
        };
        // It may be the whole name of a flag that is not listed, so it is not trusted to make anything safer.
        if !self.program.traits.has(Role::Closed) {
            switch.roles = switch.roles.without(SAFER) | Role::Formats;
            if switch.roles == Role::Formats.into()
                || self.words.get(self.at + 1).is_some_and(|next| next.text.starts_with('-'))
            {
                switch.takes = Takes::Attached;
            }
        }
        self.take(switch, value);
        switch.takes != Takes::Attached
    }

    fn read_cluster(&mut self, text: &str) -> bool {
        let has_dash = text.starts_with('-');
        let mut listed = true;
        for (at, letter) in text.char_indices().skip(has_dash.into()) {
            let name = [b'-', if letter.is_ascii_digit() { b'0' } else { u8::try_from(letter).unwrap_or(b'?') }];
            let exact = [b'-', u8::try_from(letter).unwrap_or(b'?')];
            let find = |name: &[u8]| self.program.option(str::from_utf8(name).ok()?);
            let bare = if has_dash { None } else { find(&exact[1..]) };
            let any_digit = || find(&name).filter(|switch| switch.roles == Roles::NONE);
            let Some(switch) = bare.or_else(|| find(&exact)).or_else(any_digit) else {
                listed = self.not_listed(letter.encode_utf8(&mut [0; 4]));
                continue;
            };
            let attaches = has_dash && !self.program.traits.has(Role::Detached);
            let attached = attaches && switch.takes != Takes::Nothing && at + 1 < text.len();
            // A letter that is not listed may take the rest of the word, and then this one takes nothing.
            let takes = if listed || switch.roles != Roles::NONE { switch.takes } else { Takes::Attached };
            self.take(Switch { takes, ..switch }, attached.then_some(at + 1));
            if attached {
                break;
            }
        }
        listed
    }

    /// Reads `of=FILE`, `+o NAME` or `+nightly`, and says whether it did.
    fn read_keyword(&mut self, text: &str) -> bool {
        if self.program.keywords.is_none() {
            return false;
        }
        let (name, value) = text.split_once('=').map_or((text, None), |(name, _)| (name, Some(name.len() + 1)));
        // `cargo +nightly` is neutral, and `cargo +/some/path` is not.
        let fits = |any: &Switch| text.starts_with('+') && !(any.roles.has(Role::Neutral) && text.contains('/'));
        let any = || self.program.option("+").filter(fits);
        self.program.option(name).or_else(any).map(|switch| self.take(switch, value)).is_some()
    }

    fn not_listed(&mut self, name: &str) -> bool {
        self.parsed.neutral = false;
        let first = if has_hole(name) { &mut self.parsed.hidden } else { &mut self.parsed.unlisted };
        first.get_or_insert(self.at);
        false
    }

    fn take(&mut self, switch: Switch, attached: Option<usize>) {
        let following = match switch.takes {
            Takes::Nothing | Takes::Attached => 0,
            Takes::One => usize::from(attached.is_none()),
            Takes::Two => 1 + usize::from(attached.is_none()),
        };
        let mut value = attached.filter(|_| following == 0);
        // Some version of the program may take no value here, so a value that means nothing hides no option.
        let is_idle = !switch.roles.meets(Roles::VALUES) && !self.program.wraps();
        let taken = self.words.get(self.at + following).filter(|_| following > 0);
        if taken.is_some_and(|word| !(is_idle && following == 1 && self.is_harmful_option(word))) {
            (self.at, value) = (self.at + following, Some(0));
        } else if switch.roles.has(Role::Suffix) && self.words.get(self.at + 1).is_some_and(|next| next.text.is_empty())
        {
            // BSD's `-i ''`.
            self.at += 1;
        }
        self.parsed.traits |= switch.roles.without(Roles::VALUES);
        let word = self.at;
        if switch.roles.has(Role::Command) {
            self.at += self.words[word + 1..].iter().take_while(|word| word.text != ";").count();
        }
        self.parsed.neutral &= switch.roles.has(Role::Neutral);
        if switch.operands > self.parsed.chosen.0 {
            self.parsed.chosen = (switch.operands, switch.name);
        }
        if switch.roles != Roles::NONE {
            let (roles, option) = (switch.roles, switch.name);
            self.parsed.arguments.push(Argument { roles, option, is_operand: false, word, value });
        }
    }

    fn give_roles(&mut self) {
        let Parsed { arguments, traits, chosen: (chosen, option), .. } = &mut self.parsed;
        let operands = self.program.operands(*chosen);
        let skipped = usize::from(traits.has(Role::First));
        let given = arguments.iter().filter(|argument| argument.is_operand).count();
        let count = skipped + given + usize::from(traits.has(Role::Last));
        let stand_in = arguments.iter().find(|one| one.roles.has(Role::First)).map(|one| one.word);
        let mut names_files = false;
        for (argument, index) in arguments.iter_mut().filter(|argument| argument.is_operand).zip(skipped..) {
            (argument.roles, argument.option) = (operands.role(index, count), *option);
            // BSD's programs read no option after an operand, such as the `-e` of `sed SCRIPT -e x`.
            if stand_in.is_some_and(|option| argument.word < option) && index == skipped {
                argument.roles |= operands.role(0, count);
            }
            // A word that splits may also fill the places after its own.
            if self.words[argument.word].may_shift() {
                argument.roles |= operands.role(index + 1, count + 1).without(Roles::TAILS);
            }
            names_files |= argument.roles.meets(Roles::FILES);
            *traits |= argument.roles.without(Roles::VALUES | Role::Whole);
        }
        if traits.has(Role::Here) && !names_files {
            let roles = operands.roles.last().copied().unwrap_or_default();
            arguments.push(Argument { roles, option, is_operand: true, word: usize::MAX, value: None });
        }
        if traits.has(Role::Reads) {
            *traits = traits.without(Role::Writes.into());
        }
    }
}
