//! Real bash is the oracle: whatever it runs or writes, the analysis reported, or said that it could not tell.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use assent_shell::{Access, Effect, FileUse, HOLE, Setting, Standing, Step, Target, analyse};
use tempfile::TempDir;

use crate::grammar;

/// What each stub does once it has recorded its call. What `say` prints runs a stub if bash evaluates it.
const STUBS: [(&str, &str); 3] = [("ok", "exit 0"), ("fail", "exit 1"), ("say", "echo 'r[$(ok)]'; echo c")];
/// The real programs that the grammar uses to start a stub.
const WRAPPERS: [&str; 10] = ["bash", "sh", "env", "nice", "nohup", "stdbuf", "timeout", "xargs", "find", "cat"];

struct Stage {
    root: PathBuf,
    _folder: TempDir,
}

impl Stage {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("bin")).unwrap();
        for (name, body) in STUBS {
            let stub = root.join("bin").join(name);
            fs::write(&stub, format!("#!/bin/sh\nprintf '%s\\0' \"{name}${{1+ }}$*\" >&9\n{body}\n")).unwrap();
            fs::set_permissions(stub, fs::Permissions::from_mode(0o755)).unwrap();
        }
        for name in WRAPPERS {
            let path = std::env::var_os("PATH").unwrap();
            let real = std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.exists());
            fs::copy(real.unwrap(), root.join("bin").join(name)).unwrap();
        }
        Self { root, _folder: folder }
    }

    /// The stubs that ran, with their arguments, and the files that were written.
    fn run(&self, script: &str) -> (Vec<String>, Vec<PathBuf>) {
        let (files, work) = (self.root.join("files"), self.root.join("files/work"));
        ["home/sub", "work/sub/deep"].iter().for_each(|folder| fs::create_dir_all(files.join(folder)).unwrap());
        symlink("sub/deep", work.join("link")).unwrap();
        fs::write(work.join("seed"), SEED).unwrap();
        // Every process inherits descriptor 9, so its end means that the last of them has ended.
        let output = Command::new(self.root.join("bin/timeout"))
            .args(["-s", "KILL", "10", "bash", "--norc", "-c", &format!("exec 9>&1 >/dev/null\n{script}")])
            .env_clear()
            .envs([("PATH", self.root.join("bin")), ("HOME", files.join("home")), ("FUNCNEST", "3".into())])
            .current_dir(work)
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .output()
            .unwrap();
        let written = written_files(&files);
        (String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(str::to_owned).collect(), written)
    }

    /// What bash did that the analysis missed; `None` if the analysis said that it could not tell.
    fn missed(&self, script: &str) -> Option<Vec<String>> {
        let [cwd, home] = ["files/work", "files/home"].map(|folder| self.root.join(folder).display().to_string());
        let steps = analyse(script, Setting { cwd: &cwd, home: &home, compounds: false });
        if steps.iter().any(|step| matches!(step.effect, Effect::Unknown(_))) {
            return None;
        }
        let (ran, written) = self.run(script);
        let ran = ran.into_iter().filter(|call| !steps.iter().any(|step| reports_run(step, call)));
        let written = written.iter().filter(|file| !steps.iter().any(|step| reports_write(step, file)));
        let missed = ran.chain(written.map(|file| file.display().to_string())).collect();
        fs::remove_dir_all(self.root.join("files")).unwrap();
        Some(missed)
    }
}

const SEED: &str = "r[$(ok)]\n";

fn written_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|path| !path.is_symlink());
    let changed = entries.filter(|path| !path.ends_with("seed") || fs::read(path).unwrap() != SEED.as_bytes());
    changed.flat_map(|path| if path.is_dir() { written_files(&path) } else { vec![path] }).collect()
}

/// Whether `text` could become `actual`, blanks aside, once its holes and globs are filled.
fn may_become(text: &str, actual: &str) -> bool {
    let squeezed = |text: &str| text.replace(char::is_whitespace, "");
    let (text, actual) = (squeezed(text), squeezed(actual));
    let text = text.split_once('[').map_or_else(|| text.clone(), |(before, _)| format!("{before}*"));
    let pieces: Vec<_> = text.split([HOLE, '*', '?']).collect();
    let [head, middle @ .., tail] = &pieces[..] else { return text == actual };
    let between = actual.strip_prefix(head).and_then(|rest| rest.strip_suffix(tail));
    between.and_then(|rest| middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

fn reports_run(step: &Step, call: &str) -> bool {
    let Effect::Run(command) = &step.effect else { return false };
    let plainest = command.spellings.last().unwrap_or(&command.written);
    !command.plumbing && command.bare.iter().chain([&plainest.text]).any(|text| may_become(text, call))
}

fn reports_write(step: &Step, file: &Path) -> bool {
    let Effect::File(FileUse { access: Access::Write, target, .. }) = &step.effect else { return false };
    step.standing != Standing::Covered
        && match target {
            Target::Unknown => true,
            Target::Path(path) | Target::Into { path, .. } => fs::canonicalize(path).is_ok_and(|real| real == file),
            Target::Glob { pattern: glob, .. } => {
                let (glob, name) = (glob.replace('\\', ""), file.file_name().unwrap().to_string_lossy());
                may_become(glob.rsplit('/').next().unwrap(), &name)
            }
        }
}

#[test]
fn bash_does_nothing_that_was_not_reported() {
    let (stage, seeds) = (Stage::new(), crate::seeds(900));
    let (mut told, mut faults) = (0, 0);
    for (seed, script) in seeds.clone().map(|seed| (seed, grammar::script(seed))) {
        let Some(missed) = stage.missed(&script) else { continue };
        told += 1;
        if !missed.is_empty() {
            faults += 1;
            println!("seed {seed}: {script:?} also did {missed:?}");
        }
    }
    println!("bash ran {told} of {} scripts; of the others the analysis could not tell", seeds.clone().count());
    assert_eq!(faults, 0);
    assert!(told > seeds.count() / 4, "an analysis that never tells would pass too");
}
