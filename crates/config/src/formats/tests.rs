use std::path::Path;

use super::Format;
use super::agents::AgentsFile;
use super::contract::{ContractFile, RECOMMENDED_CONTRACT};
use super::settings::Settings;
use super::tool_rules::ToolRulesFile;
use crate::Source;

fn parse<T: Format>(text: &str) -> Result<T, crate::Fault> {
    T::parse(&Source::new(Path::new("/f"), text))
}

/// Each case is a text, the line at fault, and words of the message.
fn assert_faults<T: Format>(cases: &[(&str, u32, &str)]) {
    for (text, line, words) in cases {
        let fault = parse::<T>(text).err().unwrap_or_else(|| panic!("{text:?} parsed"));
        assert!(fault.line == *line && fault.to_string().contains(words), "{text:?} gave {fault}");
    }
}

#[test]
fn a_broken_agents_file_names_the_line_and_the_fix() {
    assert_faults::<AgentsFile>(&[
        ("[agents.build.permission]\n", 1, "[agent.NAME.permission]"),
        ("[Agent.build]\n", 1, "[agent.NAME.permission]"),
        ("[permission]\ncommand = { \"rm *\" = \"deny\" }\n", 1, "would be ignored"),
        ("[build.permission.read]\n\".env\" = \"deny\"\n", 1, "would be ignored"),
        ("[agent.build.permissions]\n", 1, "write `permission`"),
        ("[agent.build.permission]\nreed = {}\n", 2, "write `read`"),
        ("[agent.build.permission]\nread = \"deny\"\n", 2, "read = { \"**\""),
        ("[agent.build.permission.read]\na = \"Deny\"\n", 2, "write `deny`"),
        ("[agent.build.permission.read]\nsecret.txt = \"deny\"\n", 2, "\"secret.txt\""),
        ("[agent.build.permission.read]\n\"a[\" = \"deny\"\n", 2, "never closed"),
        ("[agent.build.permission.read]\na = \"deny\"\na = \"allow\"\n", 3, "keep one"),
        ("[agent.build.permission]\nexternal_directory = false\n", 2, "must be"),
        ("[agent.build.tools]\nbash = false\n", 2, "\"shell.run\""),
        ("[agent.build.tools]\nwrite = false\n", 2, "\"filesystem.write\""),
        ("[agent.build.tools]\n\"filesystem.wirte\" = false\n", 2, "\"filesystem.write\""),
        ("[agent.build.tools]\nshell.run = false\n", 2, "needs quotes"),
        ("[agent.build.tools]\n\"shell.run\" = \"false\"\n", 2, "without quotes"),
    ]);
}

#[test]
fn the_rest_of_a_bcode_file_is_ignored() {
    let file: AgentsFile =
        parse("[model]\nname = 'x'\n[tools.shell]\nmode = 'ask'\n[agent.a]\naccent = 'red'\n").unwrap();
    assert_eq!(file.sections.keys().collect::<Vec<_>>(), ["a"]);
}

#[test]
fn a_broken_contract_names_the_line_and_the_fix() {
    assert_faults::<ContractFile>(&[
        ("rules:\n  - glob: **/.env\n    read: deny\n", 2, "quote it: `glob: '**/.env'`"),
        ("# é é é é é é é é é é é é é é é é é é\nrules:\n  - glob: *.pem\n    read: deny\n", 3, "quote it"),
        ("rules:\n  - glob: {a,b}.md\n    read: deny\n", 2, "quote it"),
        ("rules:\n  - glob: a\n    read: never\n", 3, "`allow`, `ask`, `deny`"),
        ("rules:\n  - glob: a\n    write: deny\n    read:\n", 4, "`allow`, `ask`, `deny`"),
        ("rules:\n  - glob: a\n    raed: deny\n", 3, "raed"),
        ("rules:\n  - glob: a\n    read: deny\n    glob: b\n", 2, "duplicate"),
        ("rules:\n  - read: deny\n", 2, "glob"),
        ("rules:\n  - {glob: a, read: ask}\n  - glob: b\n    owner: human\n", 3, "decides nothing"),
        ("rules:\n\t- glob: a\n", 2, "spaces"),
        ("rule: []\n", 1, "rules"),
        ("\nversion: 2\n", 2, "version: 1"),
        ("rules: []\n---\nrules: []\n", 0, "more than one document"),
        (&"[".repeat(100_000), 1, "nest"),
    ]);
}

#[test]
fn aliases_cannot_inflate_a_contract() {
    let text =
        format!("rules:\n- &a {{glob: a, read: deny, reason: {}}}\n{}", "x".repeat(1 << 20), "- *a\n".repeat(50_000));
    assert!(parse::<ContractFile>(&text).unwrap_err().problem.contains("limit"));
}

#[test]
fn a_contract_rule_knows_its_line() {
    let text = "# glob: a\nrules:\n  - reason: 'see glob: z'\n    glob: first/long/enough\n    read: ask\n  - {glob: b, read: ask}\n";
    let lines: Vec<_> = parse::<ContractFile>(text).unwrap().rules.iter().map(|rule| rule.line).collect();
    assert_eq!(lines, [4, 6]);
}

#[test]
fn a_broken_settings_file_names_the_line_and_the_fix() {
    assert_faults::<ToolRulesFile>(&[
        ("{\n\"permission\": {}}", 2, "write `permissions`"),
        ("{\"permissions\": {\n\"Deny\": []}}", 2, "write `deny`"),
        ("{\"permissions\": {\"deny\": \"Bash\"}}", 1, "must be a list"),
        ("{\"permissions\": {\"deny\": [\n\"Bash(rm\"]}}", 2, "must end in `)`"),
        ("{\"permissions\": {\"deny\": [\"bash(rm:*)\"]}}", 1, "write `Bash`"),
        ("{\"permissions\": {\"deny\": [\"rm -rf\"]}}", 1, "not a tool's name"),
        ("{\"permissions\": {\"deny\": [1]}}", 1, "must be a string"),
        ("{\"permissions\": {\n", 1, "JSON"),
        ("[]", 1, "must be an object"),
    ]);
    assert_faults::<Settings>(&[("[shell]\npath = false\n", 2, "`paths`")]);
}

#[test]
fn an_empty_file_is_valid() {
    for (text, comment) in [("", ""), ("\u{feff}\r\n", "\u{feff}\r\n"), ("# nothing\n", "// nothing\n")] {
        assert!(parse::<AgentsFile>(text).unwrap().sections.is_empty());
        assert!(parse::<ContractFile>(text).unwrap().rules.is_empty());
        assert_eq!(parse::<ToolRulesFile>(comment).unwrap().rules.entries().count(), 0);
    }
    assert!(!parse::<ContractFile>(RECOMMENDED_CONTRACT).unwrap().rules.is_empty());
}
