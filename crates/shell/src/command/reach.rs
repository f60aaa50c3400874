//! How far an allow with a wildcard reaches.

use super::options::{self, Argument};
use crate::programs::{self, Role, Roles};
use crate::words::Word;

/// Whether allowing `<prefix> *` amounts to allowing any code, as it does for `python`, `sudo` and `npx`.
pub fn runs_anything(prefix: &str) -> bool {
    let words: Vec<_> = prefix.split_whitespace().map(|word| Word::made(word, &(0..0))).collect();
    let mut rest = &words[words.iter().take_while(|word| word.text.contains('=')).count()..];
    let mut parent: Option<String> = None;
    while let Some((first, arguments)) = rest.split_first() {
        let found = match parent.take() {
            Some(parent) => {
                Some(format!("{parent} {}", first.text)).and_then(|path| Some((programs::find(&path)?, path)))
            }
            None => {
                first.text.rsplit('/').next().and_then(programs::identify).map(|(path, known)| (known, path.into()))
            }
        };
        let Some((program, path)) = found else { return false };
        let parsed = options::parse(program, &path, arguments);
        let chosen = |one: &Argument| one.value.is_some() && one.roles.meets(Roles::of(&[Role::Execute, Role::Script]));
        match parsed.tail {
            _ if parsed.traits.has(Role::Stops) || parsed.arguments.iter().any(chosen) => return false,
            Some((at, roles)) if !roles.has(Role::Rest) => {
                (rest, parent) = (&arguments[at..], roles.has(Role::Subcommand).then_some(path));
            }
            _ => {
                return program.wraps()
                    || parsed.traits.has(Role::Runs)
                    || program.has_subcommands() && programs::has_runner(&path);
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::runs_anything;

    #[test]
    fn interpreters_wrappers_and_their_parents_run_anything() {
        for prefix in ["python3", "python -c", "/bin/bash", "sudo -u x", "A=1 npx", "uv run", "docker", "sudo env node"]
        {
            assert!(runs_anything(prefix), "{prefix}");
        }
        for prefix in ["ls", "git log", "python -m pytest", "bash x.sh", "sudo ls", "command -v", "node --version", ""]
        {
            assert!(!runs_anything(prefix), "{prefix}");
        }
    }
}
