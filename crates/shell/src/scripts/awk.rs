//! `awk`, which writes with `print >`, reads with `getline <`, and runs with `system` and `|`.

use super::Finding;
use crate::syntax::{Cursor, is_name_byte};
use crate::words::{HOLE, NAME, NUMBER};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token<'t> {
    /// Also a number or a regular expression.
    Name(&'t str),
    Text(&'t str),
    Sign(&'t str),
}

use Token::{Name, Sign, Text};

/// None if the program cannot be read with certainty.
pub fn awk(program: &str) -> Option<Vec<Finding>> {
    if program.contains([HOLE, NAME]) {
        return None;
    }
    let tokens = tokens(program)?;
    let mut findings = Vec::new();
    // The depth of parentheses, and that at which the current `print` or `getline` stands.
    let (mut depth, mut print, mut getline) = (0usize, None, None);
    for (at, &token) in tokens.iter().enumerate() {
        let after = &tokens[at + 1..];
        match token {
            Name("print" | "printf") => print = Some(depth),
            Name("getline") => getline = Some(depth),
            Name("system") => findings.push(Finding::Run(literal(after.get(1..)?))),
            Name("ENVIRON") if matches!(after, [Sign("["), Text(_), Sign("]"), ..]) => {}
            // Changing `ARGV` opens other files, and gawk opens sockets by name.
            Name("ENVIRON" | "ARGV" | "SYMTAB" | "extension") | Sign("@") => findings.push(Finding::Exceeds),
            Sign("(" | "[") => depth += 1,
            Sign(")" | "]") => {
                depth = depth.checked_sub(1)?;
                getline = getline.filter(|&level| level <= depth);
            }
            Sign(";" | "\n" | "}") => (print, getline) = (None, None),
            Sign(">" | ">>") if print == Some(depth) => findings.push(file(Finding::Write, after)),
            Sign("<") if getline.take_if(|level| *level == depth).is_some() => {
                findings.push(file(Finding::Read, after))
            }
            Sign("|" | "|&") => findings.push(Finding::Run(match (&tokens[..at], after) {
                ([.., Sign("(" | "{" | ";" | "\n"), Text(command)], [Name("getline"), ..]) => literal(&[Text(command)]),
                (_, [Name("getline"), ..]) => HOLE.into(),
                _ => literal(after),
            })),
            _ => {}
        }
    }
    Some(findings)
}

fn file(finding: fn(String) -> Finding, tokens: &[Token]) -> Finding {
    match literal(tokens) {
        path if path.starts_with("/inet")
            || path.starts_with(HOLE) && finding(String::new()) == Finding::Read(String::new()) =>
        {
            Finding::Exceeds
        }
        path => finding(path),
    }
}

/// The expression that `tokens` start with, if it is one plain string, else a hole.
fn literal(tokens: &[Token]) -> String {
    match tokens {
        [Text(text)] | [Text(text), Sign(";" | "\n" | "}" | ")"), ..] if !text.contains('\\') => (*text).to_owned(),
        _ => HOLE.into(),
    }
}

fn tokens(program: &str) -> Option<Vec<Token<'_>>> {
    let mut cursor = Cursor::new(program);
    let mut tokens = Vec::new();
    // For each open parenthesis, whether it holds the condition of a statement.
    let (mut conditions, mut after_condition) = (Vec::new(), false);
    loop {
        cursor.skip_blanks();
        let start = cursor.at;
        let Some(c) = cursor.next_char() else { return Some(tokens) };
        let last = tokens.last().copied();
        let token = match c {
            '#' => {
                cursor.take_while(|byte| byte != b'\n');
                continue;
            }
            '\n' if matches!(last, Some(Sign("," | "&&" | "||" | "?" | ":" | "\n"))) => continue,
            '"' => {
                skip_through(&mut cursor, '"')?;
                Text(&program[start + 1..cursor.at - 1])
            }
            '/' if starts_regex(last, after_condition)? => {
                skip_through(&mut cursor, '/')?;
                Name("/")
            }
            '0'..='9' | NUMBER => {
                // `1system("x")` is a number and a call.
                cursor.take_while(|byte| byte.is_ascii_digit() || byte == b'.');
                Name("0")
            }
            'a'..='z' | 'A'..='Z' | '_' => {
                cursor.take_while(is_name_byte);
                let name = cursor.since(start);
                let exponent = name.trim_start_matches(|c: char| c.is_ascii_hexdigit() || matches!(c, 'x' | 'X'));
                if last == Some(Name("0"))
                    && !program[..start].ends_with([' ', '\t'])
                    && exponent.len() > 2
                    && exponent != name
                {
                    return None;
                }
                Name(name)
            }
            '\\' => return None,
            _ => {
                let pairs = ["||", "&&", "|&", ">>", ">=", "<=", "++", "--"];
                cursor.at += usize::from(pairs.iter().any(|pair| program[start..].starts_with(pair)));
                Sign(cursor.since(start))
            }
        };
        after_condition = token == Sign(")") && conditions.pop()?;
        if token == Sign("(") {
            conditions.push(matches!(last, Some(Name("if" | "while" | "for"))));
        }
        tokens.push(token);
    }
}

/// Whether a slash starts a regular expression. None where the awks disagree.
fn starts_regex(last: Option<Token>, after_condition: bool) -> Option<bool> {
    match last {
        Some(Sign("++" | "--" | "$" | ".") | Name("length" | "getline" | "case")) => None,
        Some(Sign(")")) if after_condition => None,
        Some(Sign(")" | "]") | Text(_)) => Some(false),
        Some(Name(name)) => Some(matches!(name, "print" | "printf" | "return" | "else" | "do" | "in" | "exit")),
        Some(Sign(_)) | None => Some(true),
    }
}

fn skip_through(cursor: &mut Cursor, close: char) -> Option<()> {
    loop {
        match cursor.next_char()? {
            c if c == close => return Some(()),
            '\n' => return None,
            '\\' => _ = cursor.next_char()?,
            // Only some awks let brackets hold a bare slash. The others then fail on the open bracket.
            '[' if close == '/' => {
                let inside = super::sed::bracket(cursor)?;
                if inside.ends_with("\\]") && !inside.ends_with("\\\\]") {
                    cursor.take_while(|byte| !matches!(byte, b']' | b'/'));
                    cursor.eat("]").then_some(())?;
                }
            }
            _ => {}
        }
    }
}
