//! Brace expansion, on marked text.

use super::fields::characters;
use crate::limits;

/// The words that `marked` expands to, or none if they are too many or depend on the version of bash.
pub fn expand(marked: &str) -> Option<Vec<String>> {
    let mut pending = vec![marked.to_owned()];
    let mut words = Vec::new();
    while let Some(word) = pending.pop() {
        match first_group(&word)? {
            Some((open, close, choices)) => {
                pending.extend(choices.iter().rev().map(|choice| [&word[..open], choice, &word[close + 1..]].concat()));
            }
            None => words.push(word),
        }
        if words.len() + pending.len() > limits::COPIES {
            return None;
        }
    }
    Some(words)
}

/// Whether `marked` has the makings of a brace expansion.
pub fn may_expand(marked: &str) -> bool {
    if !marked.contains('{') {
        return false;
    }
    let mut wanted = ['{', ',', '}'].into_iter().peekable();
    for (at, c, special) in characters(marked) {
        let c = if marked[at..].starts_with("..") { ',' } else { c };
        wanted.next_if(|&next| special && next == c);
    }
    wanted.peek().is_none()
}

type Group = (usize, usize, Vec<String>);

fn first_group(marked: &str) -> Option<Option<Group>> {
    if !may_expand(marked) {
        return Some(None);
    }
    let mut depth = 0;
    let mut cuts = Vec::new();
    for (at, c, _) in characters(marked).filter(|&(.., special)| special) {
        match c {
            '{' if depth == 0 => (depth, cuts) = (1, vec![at]),
            '{' => depth += 1,
            ',' if depth == 1 => cuts.push(at),
            '}' if depth == 1 => {
                cuts.push(at);
                let parts: Vec<_> = cuts.windows(2).map(|cut| marked[cut[0] + 1..cut[1]].to_owned()).collect();
                let choices = if let [only] = &parts[..] { sequence(only)? } else { parts };
                return Some(Some((cuts[0], at, choices)));
            }
            '}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    None
}

fn sequence(text: &str) -> Option<Vec<String>> {
    let (first, last) = text.split_once("..")?;
    let number = |text: &str| text.parse::<u32>().ok().filter(|number| number.to_string() == text);
    let (from, to, letters) = match (first.as_bytes(), last.as_bytes()) {
        (&[a @ b'a'..=b'z'], &[b @ b'a'..=b'z']) | (&[a @ b'A'..=b'Z'], &[b @ b'A'..=b'Z']) => {
            (a.into(), b.into(), true)
        }
        _ => match (number(first), number(last)) {
            (Some(from), Some(to)) if from.abs_diff(to) < limits::COPIES as u32 => (from, to, false),
            _ if text.chars().all(|c| c.is_ascii_digit() || c == '.') => return Some(vec![super::NUMBER.into(); 2]),
            _ => return None,
        },
    };
    let spell = |n: u32| if letters { char::from_u32(n).into_iter().collect() } else { n.to_string() };
    Some(if from <= to { (from..=to).map(spell).collect() } else { (to..=from).rev().map(spell).collect() })
}
