use assent_proto::v1::event::Kind;
use assent_proto::v1::{Asks, Decided, Decision, Ended, ResolveReply, ResolveRequest, Verdict, WorkspaceStatus};
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::{Change, FEED_LENGTH, Request, Tab, Update};
use crate::fixture::{Inbox, ask, key, project, saved};

fn three() -> Inbox {
    Inbox::with([ask("1", "git push"), ask("2", "make"), ask("3", "git tag")])
}

#[track_caller]
fn answer(requests: impl IntoIterator<Item = Request>) -> ResolveRequest {
    match &requests.into_iter().collect::<Vec<_>>()[..] {
        [Request::Resolve(answer, _)] => answer.clone(),
        other => panic!("not one answer: {other:?}"),
    }
}

fn resolved(id: &str, outcome: Result<ResolveReply, &str>) -> Update {
    let outcome = outcome.map(Box::new).map_err(Into::into);
    Update::Resolved { id: id.into(), subject: "git push".into(), decision: Decision::Allow, outcome }
}

fn verdict(decision: Decision) -> Option<Verdict> {
    Some(Verdict { decision: decision.into(), reason: "a new rule".into(), ..Verdict::default() })
}

#[test]
fn one_key_answers_the_selected_ask() {
    let allow = answer(three().keys("ja"));
    assert_eq!((&*allow.id, allow.decision(), &*allow.remember), ("2", Decision::Allow, ""));
    let deny = answer(three().keys("Gd"));
    assert_eq!((&*deny.id, deny.decision()), ("3", Decision::Deny));
    let told = answer(three().keys("mask a dev\n"));
    assert_eq!((&*told.id, told.decision(), &*told.message), ("1", Decision::Deny, "ask a dev"));
}

#[test]
fn the_selection_stays_on_its_ask() {
    let mut inbox = three();
    inbox.keys("j");
    inbox.event(Kind::Asked(ask("4", "ls").into()));
    inbox.end("1");
    inbox.event(Kind::Snapshot(Asks { asks: vec![ask("0", "id"), ask("5", "id"), ask("2", "make")] }));
    assert_eq!(answer(inbox.after(300, key('a'))).id, "2");
}

#[test]
fn a_key_meant_for_an_ask_that_just_ended_approves_nothing() {
    let mut inbox = three();
    inbox.draw();
    inbox.end("1");
    assert_eq!(inbox.after(600, key('a')), None);
    inbox.assert_shows(&["Nothing done"]);
    assert_eq!(answer(inbox.keys("a")).id, "2");
}

#[test]
fn an_ask_that_was_never_drawn_cannot_be_approved() {
    let mut inbox = Inbox::with([]);
    inbox.draw();
    inbox.event(Kind::Asked(ask("1", "rm x").into()));
    let much_later = std::time::Instant::now() + std::time::Duration::from_secs(60);
    assert_eq!(inbox.model.on_input(&key('a'), much_later), None);
}

#[test]
fn a_held_key_answers_one_ask() {
    let mut inbox = three();
    assert_eq!(answer(inbox.keys("a")).id, "1");
    inbox.end("1");
    assert_eq!(inbox.after(660, key('a')), None);
    assert!((0..100).all(|_| inbox.after(30, key('a')).is_none()));
}

#[test]
fn a_paste_a_chord_another_tab_and_a_tiny_window_approve_nothing() {
    let mut inbox = three();
    assert_eq!(inbox.after(1000, Event::Paste("a".into())), None);
    assert_eq!(inbox.after(1000, Event::Key(KeyEvent::new(KeyCode::Char('a'), KeyModifiers::CONTROL))), None);
    assert_eq!(inbox.keys("2a?a\x1b1"), []);
    assert_eq!(inbox.after(50, key('a')), None);
    inbox.size = (20, 5);
    assert_eq!(inbox.keys("a"), []);
}

#[test]
fn typing_on_after_the_ask_has_ended_answers_no_other() {
    let mut inbox = three();
    inbox.keys("mnot th");
    inbox.end("1");
    assert_eq!(inbox.keys("at, and add a test"), []);
    inbox.assert_shows(&["This ask has ended. Timed out."]);
    assert_eq!(inbox.keys("\n"), []);
    assert_eq!(inbox.selected(), "2");
}

#[test]
fn allowing_a_command_that_runs_off_the_screen_takes_a_second_look() {
    let long = || Inbox::with([ask("1", &format!("echo hi{}&& rm -rf ~", "\n".repeat(40)))]);
    let mut inbox = long();
    assert_eq!(inbox.keys("a"), []);
    inbox.assert_shows(&["There is more below", "more lines", "run rm -rf ~"]);
    assert_eq!(answer(inbox.keys("a")).id, "1");
    assert_eq!(answer(long().keys("      a")).id, "1");
    assert_eq!(answer(long().keys("d")).id, "1");
}

#[test]
fn remembering_saves_exactly_the_rules_on_screen() {
    let mut inbox = three();
    inbox.remember(&[]);
    inbox.assert_shows(&["[project]", "[usual]", "allow command literal", "allow command usual"]);
    assert_eq!(inbox.keys("lje *\nkxa"), []);
    inbox.assert_shows(&["[always]", "[wide]", "allow command wide *", "in every project"]);
    let sent = answer(inbox.keys("\n\n"));
    assert_eq!((&*sent.remember, sent.rules), ("always", vec![saved("always", "wide *")]));
}

#[test]
fn nothing_is_saved_before_its_rules_were_seen() {
    let mut inbox = three();
    assert_eq!(inbox.keys("A\n\x1b"), [Request::Propose("1".into(), Decision::Allow)]);
    inbox.remember(&[]);
    assert_eq!(inbox.after(100, key('\n')), None);
    inbox.keys("l");
    assert_eq!(inbox.after(100, key('\n')), None);
}

#[test]
fn a_scope_that_cannot_hold_the_answer_says_why() {
    let mut inbox = three();
    inbox.remember(&["project", "always"]);
    inbox.assert_shows(&["[session]", "Not offered (project, always): the contract asks every time"]);
    assert_eq!(inbox.keys("a\n"), []);
    assert_eq!(answer(inbox.keys("s\n")).remember, "session");
}

#[test]
fn a_failed_save_is_shown_and_can_be_tried_again() {
    let mut inbox = three();
    inbox.remember(&[]);
    inbox.keys("\n");
    inbox.update(resolved("1", Err("disk full")));
    inbox.assert_shows(&["Nothing was saved", "disk full"]);
    assert!(!inbox.model.can_undo());
    assert_eq!(answer(inbox.keys("s\n")).remember, "session");
}

#[test]
fn undo_removes_what_was_saved_and_restores_what_was_revoked() {
    let rules = vec![saved("project", "git *")];
    let undo = |change| [Request::Change { change, undoing: true }];
    let mut inbox = three();
    inbox.remember(&[]);
    inbox.keys("\n");
    inbox.end("1");
    inbox.update(resolved("1", Ok(ResolveReply { verdict: verdict(Decision::Allow), saved: rules.clone() })));
    inbox.assert_shows(&["Allowed. Saved the rule `git *`", "u undo"]);
    assert_eq!(inbox.keys("uu"), undo(Change::Remove(rules.clone())));

    assert_eq!(inbox.keys("3"), [Request::ListRules]);
    inbox.update(Update::Rules(rules.clone()));
    let revoke = Change::Remove(rules.clone());
    assert_eq!(inbox.keys("x"), [Request::Change { change: revoke.clone(), undoing: false }]);
    assert_eq!(inbox.update(Update::Changed { change: revoke, undoing: false }), Some(Request::ListRules));
    assert_eq!(inbox.keys("u"), undo(Change::Add(rules.clone())));
    inbox.update(Update::Failed { why: "disk full".into(), undoing: Some(Change::Add(rules.clone())) });
    assert_eq!(inbox.keys("u"), undo(Change::Add(rules)));
}

#[test]
fn an_allow_that_lost_to_a_new_deny_says_so() {
    let mut inbox = three();
    inbox.update(resolved("1", Ok(ResolveReply { verdict: verdict(Decision::Deny), saved: Vec::new() })));
    inbox.assert_shows(&["Denied, as the policy changed: a new rule"]);
}

#[test]
fn trust_follows_a_review_of_the_asking_project() {
    let mut inbox = three();
    inbox.projects(vec![project("/home/me/blog"), project("/home/me/shop")]);
    inbox.assert_shows(&["Not trusted yet: ~/shop"]);
    assert_eq!(inbox.keys("ty"), [Request::Review(project("/home/me/shop"))]);
    let files = vec![("/home/me/shop/bcode.toml".into(), Ok("\"*\" = \"allow\"".into()))];
    inbox.update(Update::Review { directory: "/home/me/shop".into(), files });
    inbox.assert_shows(&["Trust ~/shop?", "│ \"*\" = \"allow\""]);
    let change = Change::Trust("/home/me/shop".into(), true);
    assert_eq!(inbox.keys("ay"), [Request::Change { change, undoing: false }]);
}

#[test]
fn only_a_new_ask_is_announced() {
    let mut inbox = three();
    assert_eq!(inbox.model.arrival.take().unwrap(), "build in shop is waiting for you");
    inbox.event(Kind::Asked(ask("2", "make").into()));
    inbox.event(Kind::Snapshot(Asks { asks: vec![ask("2", "make")] }));
    assert_eq!((inbox.model.waiting(), &inbox.model.arrival), (1, &None));
    inbox.event(Kind::Asked(ask("4", "make").into()));
    assert!(inbox.model.arrival.is_some());
}

#[test]
fn losing_the_daemon_drops_its_asks() {
    let mut inbox = three();
    inbox.keys("mno");
    inbox.update(Update::Offline("The daemon has stopped.".into()));
    inbox.assert_shows(&["Reconnecting"]);
    inbox.event(Kind::Snapshot(Asks { asks: vec![ask("1", "another call with an old id")] }));
    assert_eq!(inbox.keys("\n"), []);
    assert!(!inbox.screen().contains("Reconnecting"));
}

#[test]
fn a_filter_limits_what_can_be_selected() {
    let mut inbox = three();
    assert_eq!(answer(inbox.keys("/GIT shop\nja")).id, "3");
    inbox.assert_shows(&["hides 1", "2 of 2"]);
    assert_eq!(inbox.keys("/ nothing\na"), []);
    assert_eq!(answer(inbox.keys("\x1bja")).id, "2");
}

#[test]
fn the_feed_is_bounded_and_holds_still_while_it_is_read() {
    let mut inbox = three();
    let decided = |at| Kind::Decided(Decided { at, subject: "ls".into(), ..Decided::default() });
    inbox.keys("2");
    (0..2000).for_each(|at| inbox.event(decided(at)));
    assert_eq!((inbox.model.list(Tab::Decisions).rows().len(), &*inbox.selected()), (FEED_LENGTH, "1999 ls"));
    inbox.keys("j");
    inbox.event(decided(2000));
    assert_eq!(inbox.selected(), "1998 ls");
}

#[test]
fn an_answer_is_sent_once_and_its_ending_joins_the_feed() {
    let mut inbox = three();
    assert_eq!(answer(inbox.keys("ada")).id, "1");
    inbox.update(resolved("1", Ok(ResolveReply { verdict: verdict(Decision::Allow), saved: Vec::new() })));
    inbox.event(Kind::Ended(Ended { id: "1".into(), decision: Decision::Allow.into(), reason: "By a person.".into() }));
    inbox.assert_shows(&["Allowed: git push"]);
    inbox.keys("2");
    inbox.assert_shows(&["allow build   shop       run   git push", "By a person."]);
}

#[test]
fn the_feed_shows_each_change_of_a_policy() {
    let mut inbox = three();
    for policy in ["a", "a", "b"] {
        inbox.projects(vec![WorkspaceStatus { policy: policy.into(), ..project("/w") }]);
    }
    inbox.keys("2");
    inbox.assert_shows(&["The policy changed", "1 of 1"]);
}
