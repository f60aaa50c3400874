//! One entry of the table.

use super::{Role, Roles};

#[derive(Debug, Default)]
pub struct Program {
    pub traits: Roles,
    /// Sorted by name.
    options: Vec<Switch>,
    /// The usual operands, then those that options choose. Of two that are chosen, the later wins.
    operands: Vec<Operands>,
    /// The roles of all its options and operands.
    pub possible: Roles,
    /// The roles of the options that do not start with a dash, such as `of=` and `+o`, if it has any.
    pub keywords: Option<Roles>,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch {
    pub name: &'static str,
    pub takes: Takes,
    pub roles: Roles,
    /// The index of the operands that it chooses, or zero.
    pub operands: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    /// A value, but only in the same word: `--color?`.
    Attached,
    /// `-o=`.
    One,
    /// `--arg==`. The role is that of the second.
    Two,
}

#[derive(Clone, Debug, Default)]
pub struct Operands {
    pub roles: Vec<Roles>,
    /// Which role takes any number of operands.
    pub repeated: Option<usize>,
}

static NO_OPERANDS: Operands = Operands { roles: Vec::new(), repeated: None };

impl Program {
    /// The error is the line that could not be read.
    pub fn parse(body: &'static str) -> Result<Self, &'static str> {
        let mut program = Self { operands: vec![Operands::default()], ..Self::default() };
        program.add_lines(body)?;
        program.possible |= program.operands.iter().fold(Roles::NONE, |all, operands| all | operands.all());
        program.options.sort_by_key(|switch| switch.name);
        program.options.dedup_by(|later, first| {
            let same = later.name == first.name;
            if same {
                first.roles |= later.roles;
                first.operands = first.operands.max(later.operands);
                first.takes = if first.takes == Takes::Nothing { later.takes } else { first.takes };
            }
            same
        });
        Ok(program)
    }

    fn add_lines(&mut self, body: &'static str) -> Result<(), &'static str> {
        let mut lines = body.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        lines.try_for_each(|line| self.add_line(line).ok_or(line))
    }

    fn add_line(&mut self, line: &'static str) -> Option<()> {
        let (key, rest) = line.split_once(' ')?;
        match key {
            "like" => self.add_lines(super::body(rest.trim())?).ok()?,
            "is" => {
                self.traits =
                    rest.split_whitespace().try_fold(self.traits, |all, one| Some(all | Roles::parse(one)?))?
            }
            "operands" => match rest.split_once(" if ") {
                None => self.operands[0] = Operands::parse(rest)?,
                Some((roles, options)) => {
                    self.add_options(options, Roles::NONE, self.operands.len());
                    self.operands.push(Operands::parse(roles)?);
                }
            },
            roles => self.add_options(rest, Roles::parse(roles)?, 0),
        }
        Some(())
    }

    fn add_options(&mut self, options: &'static str, roles: Roles, operands: usize) {
        self.possible |= roles;
        for option in options.split_whitespace() {
            let endings = [("==", Takes::Two), ("=", Takes::One), ("?", Takes::Attached)];
            let marked = endings.iter().find_map(|&(ending, takes)| Some((option.strip_suffix(ending)?, takes)));
            let (name, takes) = marked.unwrap_or((option, Takes::Nothing));
            if !name.starts_with('-') {
                *self.keywords.get_or_insert_default() |= roles;
            }
            self.options.push(Switch { name, takes, roles, operands });
        }
    }

    pub fn option(&self, name: &str) -> Option<Switch> {
        // Names are short, so this beats a call to `memcmp`.
        let at = self.options.binary_search_by(|switch| switch.name.bytes().cmp(name.bytes())).ok()?;
        Some(self.options[at])
    }

    /// The options that `prefix` could stand for, as one.
    pub fn abbreviated(&self, prefix: &str) -> Option<Switch> {
        let from = self.options.partition_point(|switch| switch.name < prefix);
        let candidates = self.options[from..].iter().copied().take_while(|switch| switch.name.starts_with(prefix));
        candidates.reduce(|all, next| {
            let telling = if all.roles == Roles::NONE && all.operands == 0 { next } else { all };
            Switch { roles: all.roles | next.roles, ..telling }
        })
    }

    pub fn operands(&self, index: usize) -> &Operands {
        self.operands.get(index).unwrap_or(&NO_OPERANDS)
    }

    pub fn wraps(&self) -> bool {
        self.operands(0).all().has(Role::Command)
    }

    pub fn has_subcommands(&self) -> bool {
        self.operands(0).all().has(Role::Subcommand)
    }
}

impl Operands {
    fn parse(text: &str) -> Option<Self> {
        let roles = text.split_whitespace().map(|word| Roles::parse(word.trim_end_matches("...")));
        let repeated = text.split_whitespace().position(|word| word.ends_with("..."));
        Some(Self { roles: roles.collect::<Option<_>>()?, repeated })
    }

    pub fn all(&self) -> Roles {
        self.roles.iter().fold(Roles::NONE, |all, &roles| all | roles)
    }

    /// The role of the operand at `index` of `count`. The roles after the repeated one go to the last operands.
    pub fn role(&self, index: usize, count: usize) -> Roles {
        let at = match self.repeated {
            Some(repeated) if index > repeated => self.roles.len().saturating_sub(count - index).max(repeated),
            _ => index,
        };
        self.roles.get(at).copied().unwrap_or_default()
    }
}
