//! `assent run` holds the policy's file denies against any program, and changes nothing else.

mod files;
mod governing;
mod process;
mod refusals;

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::scratch::{ASSENT, CONTRACT, Ran, Scratch};

const NOBODY: u32 = 65534;
const SECRET: &str = "s3cret";

/// A project with a file of each kind, and the user who works in it.
struct Project {
    scratch: Scratch,
    other_user: Option<u32>,
}

/// Runs `test` as this user, and if that is root, as an ordinary user too.
fn as_each_user(test: impl Fn(&Project)) {
    test(&Project::new(None));
    if rustix::process::getuid().is_root() {
        test(&Project::new(Some(NOBODY)));
    }
}

impl Project {
    fn new(other_user: Option<u32>) -> Self {
        let scratch = Scratch::with_rules(r#"read = { "~/.ssh/**" = "deny" }"#);
        let contract = "version: 1\nrules:
  - { glob: '**/.env', read: deny }
  - { glob: 'secrets/**', read: deny }
  - { glob: 'secrets/README', read: allow }
  - { glob: 'app/conf/key', read: deny }
  - { glob: 'app/lock.json', write: deny }
  - { glob: 'vendor/**', write: deny }
  - { glob: 'bin/deploy', execute: deny }
  - { glob: 'notes.md', write: ask }\n";
        scratch.write(CONTRACT, contract);
        scratch.write(".deepcode/settings.json", r#"{"permissions": {"deny": ["Read(*.pem)"]}}"#);
        for secret in [".env", "secrets/token", "app/conf/key", "app/é tls.pem", "~/.ssh/id"] {
            scratch.write(secret, SECRET);
        }
        for plain in ["app/lock.json", "vendor/lib.c", "notes.md", "secrets/README", "app/main.c"] {
            scratch.write(plain, "plain");
        }
        // Another user may be unable to reach the build directory.
        let own = scratch.path_in_folder("{root}/bin/assent");
        fs::hard_link(ASSENT, &own).or_else(|_| fs::copy(ASSENT, &own).map(drop)).unwrap();
        let project = Self { scratch, other_user };
        project.hand_over();
        project.outside("mkdir bin; printf '#!/bin/sh\\necho ran' > bin/deploy; chmod +x bin/deploy").ok();
        project
    }

    /// Gives the user every file that the test has written.
    fn hand_over(&self) {
        let Some(user) = self.other_user else { return };
        let mut find = Command::new("find");
        find.arg(&self.scratch.root).args(["!", "-path", &self.scratch.fill("{root}/bin/*")]);
        assert!(find.args(["-exec", "chown", "-h", &format!("{user}:{user}"), "{}", "+"]).status().unwrap().success());
    }

    fn command(&self, program: &str, args: &[&str]) -> Command {
        let mut command = self.scratch.program(self.scratch.fill(program));
        command.args(args.iter().map(|arg| self.scratch.fill(arg)));
        command.env("PATH", self.scratch.fill("{root}/bin:/usr/local/bin:/usr/bin:/bin"));
        if let Some(user) = self.other_user {
            command.uid(user).gid(user);
        }
        command
    }

    fn sandboxed(&self, script: &str) -> Command {
        self.command("{root}/bin/assent", &["run", "--", "sh", "-c", script])
    }

    fn outside(&self, script: &str) -> Ran {
        self.command("sh", &["-c", script]).output().unwrap().into()
    }

    fn inside(&self, script: &str) -> Ran {
        self.sandboxed(script).output().unwrap().into()
    }

    /// Asserts that each script fails in a sandbox that did start, and that none prints the secret.
    #[track_caller]
    fn stops(&self, scripts: &[&str]) {
        let tries = scripts.iter().enumerate().map(|(nth, script)| format!("({script}) >&2 && echo {nth}\n"));
        let ran = self.inside(&format!("{} true", tries.collect::<String>())).ok();
        let worked: Vec<_> = ran.out.lines().map(|nth| scripts[nth.parse::<usize>().unwrap()]).collect();
        assert!(worked.is_empty() && !ran.err.contains(SECRET), "{worked:?} as {:?}: {}", self.other_user, ran.err);
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        drop(self.command("sh", &["-c", "assent stop"]).output());
    }
}
