//! The README's commands do what it says, for a user with an empty home.

use std::path::Path;

use crate::scratch::{ASSENT, PROJECT, Ran, Scratch};

fn blocks(language: &str) -> Vec<String> {
    let readme = std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap();
    readme.split("```").filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into())).collect()
}

#[test]
fn its_commands_succeed_and_print_what_it_shows() {
    let scratch = Scratch::new();
    let path = format!("{}:{}", Path::new(ASSENT).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let run = |line: &str| Ran::from(scratch.program("sh").env("PATH", &path).args(["-c", line]).output().unwrap());
    // Cargo has built what is tested, and the inbox has a test with a terminal.
    let commands = blocks("sh").concat();
    let commands = commands.lines().filter(|line| !line.starts_with("cargo ") && !line.starts_with("assent inbox"));
    let ran: Vec<_> = commands.map(|line| run(line).ok()).collect();
    assert!(ran.len() > 1);

    let shown = blocks("console").concat();
    let examples: Vec<_> = shown.split("$ ").filter_map(|example| example.split_once('\n')).collect();
    assert!(!examples.is_empty());
    for (line, output) in examples {
        assert_eq!(run(line).out.trim_end(), output.trim_end(), "{line}");
    }
}

#[test]
fn it_links_every_page_of_the_manual() {
    let readme = std::fs::read_to_string(format!("{PROJECT}/README.md")).unwrap();
    for page in std::fs::read_dir(format!("{PROJECT}/docs")).unwrap() {
        let link = format!("(docs/{})", page.unwrap().file_name().display());
        assert!(readme.contains(&link), "{link}");
    }
}
