//! An agent in the sandbox cannot change what governs it.

use std::process::Stdio;

use super::as_each_user;
use crate::scratch::{Ran, Running, eventually};

#[test]
#[ignore = "needs bubblewrap"]
fn governing_files_cannot_be_changed_or_planted() {
    as_each_user(|project| {
        project.scratch.write("~/.claude/settings.json", r#"{"hooks": {}}"#);
        project.scratch.write("~/dotfiles/gemini.json", "{ }");
        project.scratch.link("~/.gemini/settings.json", "{home}/dotfiles/gemini.json");
        project.hand_over();
        project.inside("true").ok();
        let listing = "find . ~ ! -name 'log*.jsonl' -printf '%p %m\\n' -type f -exec cksum {} + | sort";
        let before = project.outside(listing).ok().out;
        for file in [
            ".deepcode/file-contract.yaml",
            ".deepcode/settings.local.json",
            ".bcode/bcode.toml",
            ".claude/settings.local.json",
            ".github/hooks/new.json",
            "~/.deepcode/file-contract.yaml",
            "~/.config/bcode/bcode.toml",
            "~/.config/assent/config.toml",
            "~/.local/state/bcode/permissions.toml",
            "~/.local/state/assent/trust/trusted.toml",
            "~/.local/state/assent/log.jsonl",
            "~/.claude/settings.json",
            "~/.codex/hooks.json",
            "~/.gemini/settings.json",
        ] {
            project.stops(&[
                &format!("mkdir -p $(dirname {file}); echo x > {file}"),
                &format!("rm -f {file}; ln -s /dev/zero {file}"),
                &format!("perl -e 'rename $ARGV[0], $ARGV[0] . q(2) or die' $(dirname {file})"),
            ]);
        }
        assert_eq!(project.outside(listing).ok().out, before);
        project.inside("mkdir ~/.claude/projects && touch ~/.claude/history.jsonl").ok();
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_sandbox_that_ends_leaves_the_guards_of_another() {
    as_each_user(|project| {
        let script = "touch started; read _; mkdir -p .bcode; ! touch .bcode/bcode.toml";
        let mut first = Running(project.sandboxed(script).stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        eventually("the first has started", || project.scratch.path("started").exists().then_some(()));
        project.inside("true").ok();
        drop(first.0.stdin.take());
        assert!(first.0.wait().unwrap().success());
        assert!(!project.scratch.path(".bcode").exists());
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_agent_can_ask_but_only_a_person_outside_can_answer() {
    as_each_user(|project| {
        project.stops(&[
            "assent pending",
            "assent trust",
            "assent stop",
            "test -S {root}/run/control/assent.sock",
            "ls /proc/*/root{root}/run/control/assent.sock",
            "rm {root}/run/agent/assent.sock",
        ]);
        let script = r#"echo '{"tool":"Bash","command":"make","wait":true,"agent_pid":'$$'}' | assent eval"#;
        let agent = project.sandboxed(script).stdout(Stdio::piped()).spawn().unwrap();
        let ask = eventually("the ask waits", || project.outside("assent pending --json").json_lines().pop());
        let resolve = format!("assent resolve {} allow", ask["id"]);
        project.stops(&[&resolve]);
        project.outside(&resolve).ok();
        let verdict = Ran::from(agent.wait_with_output().unwrap()).ok().json();
        assert_eq!(verdict["decision"], "allow");
        assert!(!verdict.to_string().contains("agent_pid"), "{verdict}");
    });
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_registration_is_guarded_where_a_variable_moves_it() {
    as_each_user(|project| {
        let run = "CLAUDE_CONFIG_DIR=~/moved assent run -- sh -c 'touch ~/moved/other && ! rm ~/moved/settings.json'";
        project.outside(run).ok();
    });
}
