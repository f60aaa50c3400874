//! The variables and settings that the shell or a known program reads, from `table/variables.txt`.

use std::sync::LazyLock;

use foldhash::HashMap;
use strum::EnumString;

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Class {
    /// Changes only how output looks or how much work is done.
    Harmless,
    /// Holds a command that will be run.
    Command,
    /// Bash evaluates its value as arithmetic.
    Evaluated,
    /// Bash expands its value.
    Prompt,
    /// Changes how bash expands words or finds directories.
    Expansion,
    /// Makes a name stand for some other command.
    Alias,
    Sensitive,
}

#[derive(Default)]
struct Classes {
    names: HashMap<&'static str, Class>,
    /// The text before and after a `*`.
    patterns: Vec<(&'static str, &'static str, Class)>,
}

static CLASSES: LazyLock<Classes> = LazyLock::new(|| {
    let mut classes = Classes::default();
    for (mut header, body) in super::sections(include_str!("table/variables.txt")) {
        let class = header.next().and_then(|name| name.parse().ok()).unwrap_or(Class::Sensitive);
        for name in body.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace) {
            match name.split_once('*') {
                Some((head, tail)) => classes.patterns.push((head, tail, class)),
                None => _ = classes.names.insert(name, class),
            }
        }
    }
    classes
});

pub fn class(name: &str) -> Option<Class> {
    let by_pattern = || {
        let fits = |head: &str, tail: &str| {
            name.bytes().zip(head.bytes()).all(|(a, b)| a == b) && name.len() >= head.len() && name.ends_with(tail)
        };
        CLASSES.patterns.iter().find(|(head, tail, _)| fits(head, tail)).map(|&(.., class)| class)
    };
    CLASSES.names.get(name).copied().or_else(by_pattern)
}
