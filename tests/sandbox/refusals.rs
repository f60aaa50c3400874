//! The plan is shown on request, and the command is never run without it.

use super::{Project, as_each_user};
use crate::scratch::CONTRACT;

#[test]
fn a_folder_that_is_denied_whole_is_one_mount() {
    let project = Project::new(None);
    (0..20).for_each(|nth| project.scratch.write(&format!("secrets/{nth}/.env"), ""));
    let plan = project.outside("assent run --explain --json").ok().json();
    let secrets = project.scratch.fill("{ws}/secrets");
    let mounts = plan["mounts"].as_array().unwrap().iter();
    let own =
        mounts.filter_map(|mount| Some((mount["path"].as_str()?.strip_prefix(&secrets)?, mount["hidden"] == true)));
    assert_eq!(own.collect::<Vec<_>>(), [("", true), ("/README", false)]);

    let shown = project.outside("assent run --explain").ok().out;
    assert!(shown.contains("hidden      ~/.ssh/  `~/.ssh/**` in ~/.config/bcode/bcode.toml:2"), "{shown}");
    assert!(!project.scratch.path(".bcode").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn without_bubblewrap_nothing_runs() {
    let project = Project::new(None);
    project
        .outside("mv bin/deploy bin/bwrap; PATH={root}/bin:{ws}/bin assent run -- /bin/touch ran")
        .fails_with("install it");
    assert!(!project.scratch.path("ran").exists());
}

#[test]
#[ignore = "needs bubblewrap"]
fn without_user_namespaces_or_a_sound_policy_nothing_runs() {
    as_each_user(|project| {
        project.inside("true").ok();
        let confined = "bwrap --unshare-user --disable-userns --dev-bind / / assent run -- touch ran";
        project.outside(confined).fails_with("user namespaces");
        project.outside("assent run --agent biuld -- touch ran").fails_with("[agent.biuld]");
        project.scratch.write(CONTRACT, "version: 1\nrules: [{ glob: a, read: never }]");
        project.inside("touch ran").fails_with("file-contract.yaml:2");
        assert!(!project.scratch.path("ran").exists());
    });
}
