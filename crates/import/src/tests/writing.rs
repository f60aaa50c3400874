use std::fs;
use std::path::{Path, PathBuf};

use assent_config::{Loader, Places};
use assent_policy::{Context, Decision, NoFiles, evaluate};
use tempfile::TempDir;

use super::{call, places};
use crate::Import;

const CLAUDE: &str = r#"{"permissions": {"allow": ["Bash(make:*)"], "deny": ["Bash(rm:*)"]}}"#;
const OPENCODE: &str = r#"{"permission": {"bash": {"git push origin *": "allow", "make *": "allow", "rm *": "deny"}}}"#;

struct Home(TempDir, Places);

impl Home {
    fn new() -> Self {
        let directory = TempDir::new().unwrap();
        let places = places(directory.path());
        Self(directory, places)
    }

    fn put(&self, name: &str, text: &str) -> PathBuf {
        let file = self.0.path().join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    }

    fn import(&self, name: &str, text: &str) -> Import {
        Import::read(&self.put(name, text), None, &self.1).unwrap()
    }

    fn decide(&self, project: &str, command: &str) -> Decision {
        let loaded = Loader::new(self.1.clone()).pass().load(self.0.path().join(project).to_str().unwrap());
        evaluate(Context::new(&loaded.policy, &NoFiles), &call("Bash", command)).unwrap().decision
    }
}

#[test]
fn rules_apply_where_their_source_did_and_are_added_once() {
    for (name, text, is_everywhere) in [
        (".claude/settings.json", CLAUDE, true),
        ("w/.claude/settings.json", CLAUDE, false),
        (".config/opencode/opencode.json", OPENCODE, true),
        ("w/opencode.jsonc", OPENCODE, false),
        ("w/.opencode/opencode.json", OPENCODE, false),
    ] {
        let home = Home::new();
        assert!(home.import(name, text).write(&home.1).unwrap() > 0);
        assert_eq!(home.import(name, text).write(&home.1), Ok(0), "{name}");
        assert_eq!(home.decide("w", "rm x"), Decision::Deny, "{name}");
        assert_eq!(home.decide("other", "rm x") == Decision::Deny, is_everywhere, "{name}");
    }
}

#[test]
fn personal_settings_stay_personal() {
    let home = Home::new();
    let file = home.import("w/.claude/settings.local.json", CLAUDE).destination(&home.1);
    assert!(file.ends_with("w/.deepcode/settings.local.json"));
}

#[test]
fn what_the_destination_holds_is_kept_and_a_broken_one_is_left_alone() {
    let home = Home::new();
    let file = home.put(
        ".deepcode/settings.json",
        "{\n  // mine\n  \"model\": 1,\n  \"permissions\": {\"deny\": [\"Bash(id)\"]}\n}",
    );
    assert_eq!(home.import(".claude/settings.json", CLAUDE).write(&home.1), Ok(2));
    assert!(fs::read_to_string(&file).unwrap().starts_with("{\n  // mine\n  \"model\": 1,"));
    assert_eq!([home.decide("w", "id"), home.decide("w", "make")], [Decision::Deny, Decision::Allow]);

    for (name, text) in [(".claude/settings.json", CLAUDE), (".config/opencode/opencode.json", OPENCODE)] {
        let mut import = home.import(name, text);
        let file = home.put(import.destination(&home.1).to_str().unwrap(), "{ broken");
        assert!(import.write(&home.1).is_err());
        assert_eq!(fs::read_to_string(file).unwrap(), "{ broken");
    }
}

#[test]
fn no_deny_in_force_is_lifted() {
    let home = Home::new();
    home.put(".config/bcode/bcode.toml", "[agent.build.permission.command]\n'git push *' = 'deny'\n'rm a' = 'allow'");
    let mut import = home.import(".config/opencode/opencode.json", OPENCODE);
    import.write(&home.1).unwrap();
    assert_eq!([home.decide("w", "git push origin a"), home.decide("w", "make")], [Decision::Deny, Decision::Allow]);
    let notes: Vec<_> = import.notes.iter().map(ToString::to_string).collect();
    assert!(notes[0].contains("would lift the deny `git push *`") && notes[1].contains("`rm a`"), "{notes:?}");
}

#[test]
fn a_projects_link_cannot_carry_its_rules_into_the_users_settings() {
    let home = Home::new();
    let own = home.put(".deepcode/settings.json", "{}");
    let mut import = home.import("w/.claude/settings.json", CLAUDE);
    std::os::unix::fs::symlink(Path::new("../.deepcode"), home.0.path().join("w/.deepcode")).unwrap();
    assert!(import.write(&home.1).unwrap_err().problem.contains("out of the project"));
    assert_eq!(fs::read_to_string(own).unwrap(), "{}");
}
