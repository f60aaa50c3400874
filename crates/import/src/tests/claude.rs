use serde_json::{Value, json};

use super::Imported;

fn project(permissions: Value) -> Imported {
    Imported::new("/h/w/.claude/settings.json", json!({"permissions": permissions}))
}

#[test]
fn a_deny_beats_an_ask_and_an_ask_an_allow_however_specific() {
    project(json!({"allow": ["Bash(git push origin main)", "Bash(git:*)"], "ask": ["Bash(git push *)"], "deny": ["Bash(* -f)"]}))
        .assert("allow Bash git status \n ask Bash git push origin main \n deny Bash git push -f \n ask Bash gitk")
        .assert_notes(&[]);
}

#[test]
fn an_allowed_command_is_no_wider_than_it_was() {
    project(json!({"allow": ["Bash(gh * --help *)", "Bash(tsc a*:*)", r"Bash(node -e 'f\(1\)')", "Bash(command:*)"]}))
        .assert("allow Bash gh pr --help x \n ask Bash gh pr --help \n ask Bash tsc ab \n allow Bash node -e 'f(1)'")
        .assert_notes(&[]);
}

#[test]
fn each_anchor_keeps_its_place() {
    project(json!({"deny": ["Edit(//etc/**)", "Edit(~/.zshrc)", "Edit(/docs/**)", "Edit(a/b)"], "allow": ["Edit"]}))
        .assert(
            "deny Write /etc/hosts \n allow Write etc/hosts \n deny Edit /h/.zshrc \n allow Edit .zshrc
         deny Edit docs/a \n allow Edit /docs/a \n allow Edit x/docs/a \n deny Edit a/b/c \n allow Edit x/a/b",
        );
}

#[test]
fn a_single_slash_in_the_users_settings_starts_at_their_folder() {
    let rules = json!({"permissions": {"allow": ["Edit(/plans/**)"], "deny": ["Read(/etc/**)"]}});
    Imported::new("/h/.claude/settings.json", rules)
        .assert("allow Edit ~/.claude/plans/a \n ask Edit plans/a \n ask Edit /plans/a")
        .assert("deny Read ~/.claude/etc/a \n deny Read /etc/a \n allow Read etc/a")
        .assert_notes(&["changed `Read(/etc/**)`"]);
}

#[test]
fn a_denied_name_matches_at_any_depth_with_its_contents_and_cannot_be_written() {
    project(
        json!({"deny": ["Read(./.env)", "Read(secrets/**)", "Read(keys)"], "allow": ["Edit(src/**)", "Edit(*.md)"]}),
    )
    .assert(
        "deny Read a/.env \n deny Write src/.env \n deny Read a/secrets/b \n deny Grep keys/a/b \n allow Read a.env
         allow Write src/a \n ask Write a/src/b \n allow Edit a/b.md \n ask Edit /tmp/b.md",
    );
}

#[test]
fn a_deny_that_claude_code_ignores_is_read_as_it_was_meant() {
    let deny = [
        "Bash(npm publish)*",
        "Bash(command=*printenv*)",
        "Read(file_path=**/*.pem)",
        "Write(uv.lock)",
        "bash(sudo:*)",
        "Bash(dd if=:*)",
        "Bash(git push * :*)",
        "Read(*.{key,p12})",
        "Read(a[b)",
        "WebFetch(https://a.test/x)",
    ];
    project(json!({"allow": ["Bash(*)", "Edit", "WebFetch"], "deny": deny}))
        .assert(
            "deny Bash npm publish --tag a \n deny Bash printenv A \n deny Read a/b.pem \n deny Edit uv.lock
             deny Bash sudo id \n deny Bash dd if=a \n deny Bash git push origin :main \n allow Bash git push origin main
             deny Read a.p12 \n deny Read a[b \n deny WebFetch https://a.test/x",
        )
        .assert_notes(&["changed"; 10]);
}

#[test]
fn paths_that_are_listed_under_a_tools_name_only_tighten() {
    project(json!({"read": {"deny": ["**/*.pem"]}, "write": {"allow": ["src/**"], "deny": ["uv.lock"]}}))
        .assert("deny Read a/b.pem \n deny Write uv.lock \n allow Read uv.lock \n ask Write src/a")
        .assert_notes(&["left out `Edit(src/**)`", "changed `Edit(uv.lock)`", "changed `Read(**/*.pem)`"]);
}

#[test]
fn an_allow_that_claude_code_ignores_or_that_would_grow_is_left_out() {
    let allow = json!([
        "Bash(make)*",
        "Bash()",
        "bash(make)",
        "Write(a)",
        "*",
        "mcp__*",
        "Skill(x)",
        "NotebookEdit",
        "Grep",
        "Edit(../**)",
        "WebFetch(a.test)",
        "WebFetch(domain:a.*)",
        "Stop Task",
        "",
        7,
    ]);
    let imported = project(json!({"allow": allow}));
    imported.assert_notes(&["left out"; 15]);
    assert!(!imported.import.text().contains("allow"));
}

#[test]
fn a_rule_on_arguments_that_assent_cannot_see_holds_an_allow_back() {
    project(json!({"allow": ["Agent", "mcp__db"], "deny": ["Task(Explore)", "mcp__db__query(sql:DROP*)", "Skill(x)"]}))
        .assert("ask Agent \n ask mcp__db__query \n allow mcp__db__list")
        .assert_notes(&["left out `Skill(x)`", "every use of `Agent` asks", "every use of `mcp__db__query` asks"]);
}

#[test]
fn names_and_domains_match_as_they_did() {
    project(
        json!({"allow": ["mcp__a__get_*", "WebFetch(domain:*.a.test)", "Edit"], "ask": ["Wr*"], "deny": ["mcp__b"]}),
    )
    .assert(
        "allow mcp__a__get_x \n ask mcp__a__put \n deny mcp__b__x \n ask Write a
         allow WebFetch https://x.a.test/ \n ask WebFetch https://a.test/ \n ask WebFetch https://b.test/x.a.test",
    );
    project(json!({"allow": ["Bash", "Read"], "deny": ["*"]})).assert("deny Bash ls \n deny Read a \n deny mcp__a__b");
}

#[test]
fn what_is_no_rule_is_listed_with_its_line() {
    let text = "{\"permissions\": {\n\"defaultMode\": \"plan\",\n\"Deny\": [],\n\"ask\": [\"Bash(timeout:9)\", \"Read(!\\u001b)\"]}}";
    Imported::new("/s.json", text).assert_notes(&[
        "line 2: left out",
        "line 3: left out `Deny`",
        "that option",
        "`Read(!\\u{1b})`",
    ]);
}
