use super::{Imported, try_import};

fn config(members: &str) -> Imported {
    Imported::new("/h/w/opencode.json", format!("{{{members}}}"))
}

fn permission(members: &str) -> Imported {
    config(&format!(r#""permission": {{{members}}}"#))
}

#[test]
fn later_exceptions_survive() {
    permission(r#""bash": {"*": "deny", "git *": "allow", "git push *": "ask", "git push -n": "allow"}"#)
        .assert("deny Bash make \n allow Bash git log \n ask Bash git push \n allow Bash git push -n")
        .assert_notes(&[]);
}

#[test]
fn a_later_deny_wins_over_a_more_specific_allow_only_where_they_meet() {
    permission(
        r#""bash": {"git push origin *": "allow", "* -f*": "deny"}, "edit": {"packages/*": "allow", "*.pem": "deny"}"#,
    )
    .assert("allow Bash git push origin main \n deny Bash git push origin main -f \n deny Bash git push origin -f")
    .assert("allow Write packages/a/b.ts \n deny Write packages/a/b.pem \n deny Edit c.pem")
    .assert_notes(&[]);
}

#[test]
fn a_rule_that_never_applied_is_listed_and_only_a_stricter_one_is_kept() {
    permission("\"bash\": {\"git status\": \"allow\",\n\"rm *\": \"deny\", \"*\": \"ask\"}")
        .assert("ask Bash git status \n deny Bash rm x")
        .assert_notes(&["left out `bash: git status = allow`", "kept `bash: rm * = deny`"]);
}

#[test]
fn a_star_crosses_slashes() {
    permission(r#""read": {"src/*.key": "deny", "*secret*": "deny", "[id]*": "deny"}"#)
        .assert("deny Read src/a/b.key \n allow Read a/src/b.key \n deny Read a/my-secrets/b \n deny Read [id]/a");
}

#[test]
fn what_opencode_asks_by_default_still_asks() {
    permission("").assert("ask Read a/.env \n ask Read .env.local \n allow Read .env.example \n ask Read /etc/hosts");
    config(r#""permission": "allow""#)
        .assert("allow Read .env \n allow Read /etc/hosts \n allow Bash make \n allow mcp__a__b");
}

#[test]
fn a_key_can_name_many_tools() {
    permission(r#""*": "deny", "read": "allow", "grep": "allow", "bash": {"ls *": "allow"}"#)
        .assert(
            "allow Read a \n allow Grep a \n deny Glob a \n deny Write a \n deny WebFetch https://a.test \n deny task",
        )
        .assert("allow Bash ls \n deny Bash make \n deny Read /etc/hosts")
        .assert_notes(&[]);
    config(r#""mcp": {"my_db": {}}, "permission": {"*": "allow", "my_db_drop": "deny", "gh_*": "ask", "websearch": "deny"}"#)
        .assert("deny mcp__my_db__drop \n allow mcp__my_db__list \n ask mcp__gh__merge \n deny WebSearch");
}

#[test]
fn each_agent_adds_to_the_shared_rules() {
    let agents = r#"{"review": {"tools": {"write": false}}, "plan": {"permission": {"bash": "ask"}}}"#;
    config(&format!(r#""permission": {{"bash": {{"ls *": "allow"}}}}, "agent": {agents}"#))
        .assert("allow Bash ls \n ask Edit a \n allow @review Bash ls \n deny @review Edit a")
        .assert("ask @plan Bash ls \n deny @plan Write a");
}

#[test]
fn the_plan_agent_gets_the_shared_denies_and_gains_no_command() {
    permission(r#""read": {"*.key": "deny"}, "bash": {"make *": "allow", "git diff *": "deny"}"#)
        .assert("deny @plan Read a.key \n deny @plan Bash git diff \n ask @plan Bash make \n deny @plan Edit a");
}

#[test]
fn a_key_that_is_set_again_keeps_its_first_place() {
    config(r#""tools": {"bash": true}, "permission": {"*": "ask", "bash": "allow"}"#).assert("ask Bash make");
}

#[test]
fn outside_paths_keep_their_stricter_rules() {
    permission(r#""external_directory": {"~/code/**": "allow", "$HOME/.ssh/*": "deny"}, "edit": "allow""#)
        .assert("ask Read ~/code/a \n deny Read ~/.ssh/a.env.example \n deny Write ~/.ssh/a/b \n allow Write a")
        .assert_notes(&["makes no exceptions"]);
}

#[test]
fn what_assent_cannot_say_is_tightened_or_left_out() {
    permission(
        r#""*": "allow",
           "bash": {"*": "ask", "ls -?": "allow",
                    "rm -?f *": "deny"},
           "edit": {"./build/": "deny"},
           "task": {"review": "deny"},
           "grep": "ask",
           "doom_loop": "deny""#,
    )
    .assert("ask Bash ls -l \n deny Bash rm -rf a \n deny Write build/a \n ask task")
    .assert_notes(&[
        "left out",
        "read as `rm -*f *`",
        "read as `build/*`",
        "every use of it asks",
        "a search",
        "repeated",
    ]);
}

#[test]
fn too_many_rules_are_refused() {
    let rules: Vec<_> = (0..5001).map(|n| format!(r#""a{n}": "deny""#)).collect();
    let error = try_import("/o.json", &format!(r#"{{"permission": {{"bash": {{{}}}}}}}"#, rules.join(","))).err();
    assert!(error.unwrap().contains("limit of 5000 rules"));
}
