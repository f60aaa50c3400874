//! What is known at one point of a script, whichever way it was reached.

use std::rc::Rc;

use crate::limits;
use crate::words::{NAME, Value, is_number};

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub body: Rc<str>,
    /// False if the name may still mean something else.
    pub certain: bool,
}

/// Cloning is cheap, and most scripts never allocate one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub variables: Option<Rc<Vec<(String, Value)>>>,
    pub functions: Vec<Function>,
    /// The directories that the shell may be in. None stands for the one that it started in.
    pub directories: Option<Rc<[String]>>,
    /// It may also be in a directory that is known only at run time.
    pub lost: bool,
    /// Variables may change or expand in ways that are not followed, as after `declare -n` or `IFS=`.
    pub blind: bool,
    /// The shell has exited.
    pub ended: bool,
}

pub fn listed<'a>(directories: Option<&'a [String]>, start: &'a str) -> impl Iterator<Item = &'a str> {
    directories.into_iter().flatten().map(String::as_str).chain(directories.is_none().then_some(start))
}

impl State {
    fn variables(&self) -> &[(String, Value)] {
        self.variables.as_deref().map_or(&[], Vec::as_slice)
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.variables().iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        let value = if value.text.len() > limits::VALUE { Value::unknown() } else { value };
        let variables = Rc::make_mut(self.variables.get_or_insert_default());
        match variables.iter().position(|(known, _)| known == name) {
            Some(at) => variables[at].1 = value,
            // These two have a value even when they are not listed.
            None if variables.len() < limits::NAMES || matches!(name, "HOME" | "PWD") => {
                variables.push((name.to_owned(), value));
            }
            None => self.blind = true,
        }
    }

    /// Keeps of each value only whether it may be an option.
    pub fn blur(&mut self) {
        for (_, value) in self.variables.iter_mut().flat_map(Rc::make_mut) {
            *value = value.blurred();
        }
    }

    pub fn forget(&mut self, wanted: impl Fn(&str) -> bool) {
        for (name, value) in self.variables.iter_mut().flat_map(Rc::make_mut) {
            if wanted(name) {
                *value = value.obscured();
            }
        }
    }

    pub fn forget_variables(&mut self) {
        self.forget(|_| true);
    }

    pub fn forget_parameters(&mut self) {
        if let Some(variables) = &mut self.variables {
            Rc::make_mut(variables).retain(|(name, _)| !is_number(name));
        }
    }

    pub fn directories<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a str> {
        listed(self.directories.as_deref(), start)
    }

    /// Keeps only what also holds in `other`.
    pub fn merge(&mut self, other: &State, start: &str) {
        if other.ended || self == other {
            return;
        }
        if self.ended {
            return self.clone_from(other);
        }
        self.lost |= other.lost;
        self.blind |= other.blind;
        if self.variables != other.variables {
            let inherited = Value::hole(NAME);
            for (name, ours) in self.variables.iter_mut().flat_map(Rc::make_mut) {
                *ours = ours.either(other.get(name).unwrap_or(&inherited));
            }
            for (name, theirs) in other.variables() {
                if self.get(name).is_none() {
                    self.set(name, theirs.either(&inherited));
                }
            }
        }
        if self.directories != other.directories {
            let mut all: Vec<_> = self.directories(start).map(str::to_owned).collect();
            let new = other.directories(start).filter(|theirs| self.directories(start).all(|ours| ours != *theirs));
            all.extend(new.map(str::to_owned));
            self.lost |= all.len() > limits::DIRECTORIES;
            all.truncate(limits::DIRECTORIES);
            self.directories = Some(all.into());
        }
        self.functions.iter_mut().for_each(|ours| ours.certain &= other.functions.contains(ours));
        for theirs in &other.functions {
            if !self.functions.iter().any(|ours| ours.name == theirs.name && ours.body == theirs.body) {
                self.functions.push(Function { certain: false, ..theirs.clone() });
            }
        }
    }

    /// The bytes that cloning or merging it may touch.
    pub fn weight(&self) -> usize {
        let variables: usize = self
            .variables()
            .iter()
            .map(|(name, value)| name.len() + value.text.len() / 16 + 4 * value.hints.len())
            .sum();
        let directories: usize = self.directories("").map(|directory| directory.len() / 4).sum();
        variables + directories + self.functions.iter().map(|function| 16 + function.name.len()).sum::<usize>()
    }
}
