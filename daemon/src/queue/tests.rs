use assent_log::Options;
use assent_policy::{Context, NoFiles, Policy, Root, Rulebook, evaluate};
use tempfile::TempDir;

use super::*;

struct Fixture {
    queue: Queue,
    log: Log,
    _folder: TempDir,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let log = Log::open(folder.path(), Options::default());
        Self { queue: Queue::new(log.clone()), log, _folder: folder }
    }

    fn join(&self, path: &str) -> Place<'_> {
        self.join_with(Call::on_path("Write", path), Limits::default())
    }

    fn join_with(&self, call: Call, limits: Limits) -> Place<'_> {
        let verdict = Verdict { id: assent_log::new_id(), ..judged(&call, Decision::Ask).unwrap() };
        self.queue.join(call, verdict, limits)
    }

    fn answer(&self, id: &str, decision: Decision, message: &str) -> Option<Verdict> {
        let answer = Answer { decision, message: message.into(), by: "a test".into() };
        self.queue.answer(id, &answer, |call| judged(call, Decision::Ask))
    }

    /// How each call ended, by the log.
    fn endings(&self) -> Vec<String> {
        self.log.flush();
        let text = std::fs::read_to_string(self.log.file()).unwrap();
        text.lines().map(|line| line.split("\"how\":\"").nth(1).unwrap().split('"').next().unwrap().into()).collect()
    }
}

fn judged(call: &Call, decision: Decision) -> Option<Verdict> {
    let policy = Policy::new(Root::plain("/w"), Root::plain("/h"), Rulebook::default());
    Some(Verdict { decision, ..evaluate(Context::new(&policy, &NoFiles), call).unwrap() })
}

#[tokio::test(start_paused = true)]
async fn the_first_answer_wins_and_carries_its_message() {
    let fixture = Fixture::new();
    let place = fixture.join("a");
    let (snapshot, mut events) = fixture.queue.subscribe();
    let id = &snapshot.asks[0].id;
    assert!(fixture.answer(id, Decision::Deny, "use b").is_some());
    assert!(fixture.answer(id, Decision::Allow, "").is_none());
    let verdict = place.wait().await;
    assert_eq!((verdict.decision, verdict.source), (Decision::Deny, Source::Person));
    assert!(verdict.reason.ends_with("use b"));
    assert!(matches!(events.try_recv(), Ok(Kind::Ended(ended)) if ended.id == *id));
    assert_eq!(fixture.endings(), ["answered"]);
}

#[tokio::test(start_paused = true)]
async fn of_two_racing_answers_exactly_one_is_told_to_the_caller() {
    let fixture = &Fixture::new();
    for _ in 0..100 {
        let place = fixture.join("a");
        let id = &place.ids.0.clone();
        let told = std::thread::scope(|scope| {
            [Decision::Allow, Decision::Deny]
                .map(|decision| scope.spawn(move || fixture.answer(id, decision, "")))
                .map(|racer| racer.join().unwrap())
        });
        assert_eq!(told.into_iter().flatten().collect::<Vec<_>>(), [place.wait().await]);
    }
    assert_eq!(fixture.endings().len(), 100);
}

#[tokio::test(start_paused = true)]
async fn an_ask_times_out_soon_with_no_inbox_and_late_with_one() {
    let fixture = Fixture::new();
    let start = Instant::now();
    let verdict = fixture.join("a").wait().await;
    assert_eq!((verdict.decision, verdict.source, start.elapsed().as_secs()), (Decision::Deny, Source::Queue, 30));
    assert!(verdict.reason.starts_with("Nobody answered"));

    let _inbox = fixture.queue.attach();
    assert_eq!(fixture.join("a").wait().await.decision, Decision::Deny);
    assert_eq!(start.elapsed().as_secs(), 630);
    assert_eq!(fixture.endings(), ["timed_out", "timed_out"]);
}

#[tokio::test(start_paused = true)]
async fn an_inbox_that_comes_and_goes_moves_the_deadline() {
    let fixture = Fixture::new();
    let start = Instant::now();
    let visit = async {
        tokio::time::sleep(Duration::from_secs(20)).await;
        let _inbox = fixture.queue.attach();
        tokio::time::sleep(Duration::from_secs(100)).await;
    };
    let (verdict, ()) = tokio::join!(fixture.join("a").wait(), visit);
    assert_eq!((verdict.decision, start.elapsed().as_secs()), (Decision::Deny, 150));
}

#[tokio::test(start_paused = true)]
async fn identical_calls_share_an_ask_until_the_last_leaves() {
    let fixture = Fixture::new();
    let other_session = Call { session: "s2".into(), ..Call::on_path("filesystem.write", "a") };
    let other_edit = Call { preview: "+ unseen".into(), ..Call::on_path("Write", "a") };
    let (first, second) = (fixture.join("a"), fixture.join_with(other_session, Limits::default()));
    let third = fixture.join_with(other_edit, Limits::default());
    let callers = || fixture.queue.subscribe().0.asks.iter().map(|ask| ask.callers).collect::<Vec<_>>();
    assert_eq!(callers(), [2, 1]);
    let id = first.ids.0.clone();
    drop((first, third));
    assert_eq!(callers(), [1]);
    assert!(fixture.answer(&id, Decision::Allow, "").is_some());
    assert_eq!(second.wait().await.decision, Decision::Allow);
    assert_eq!(fixture.endings(), ["withdrawn", "withdrawn", "answered"]);
    assert_eq!(fixture.queue.state.lock().bytes, 0);
}

#[tokio::test(start_paused = true)]
async fn a_change_of_policy_settles_only_what_it_decides() {
    let fixture = Fixture::new();
    let (allowed, denied, _open) = (fixture.join("allow"), fixture.join("deny"), fixture.join("ask"));
    fixture.queue.settle(|call| judged(call, call.paths[0].parse().unwrap()));
    assert_eq!((allowed.wait().await.decision, denied.wait().await.decision), (Decision::Allow, Decision::Deny));
    assert_eq!((fixture.queue.len(), fixture.endings()), (1, vec!["settled".into(); 2]));
}

#[tokio::test(start_paused = true)]
async fn a_deny_loaded_meanwhile_beats_an_allow() {
    let fixture = Fixture::new();
    let place = fixture.join("a");
    let answer = Answer { decision: Decision::Allow, message: String::new(), by: String::new() };
    let told = fixture.queue.answer(&place.ids.0, &answer, |call| judged(call, Decision::Deny)).unwrap();
    assert_eq!((told.decision, place.wait().await.decision), (Decision::Deny, Decision::Deny));
}

#[tokio::test(start_paused = true)]
async fn a_full_or_closed_queue_denies_and_says_why() {
    let fixture = Fixture::new();
    let one = Limits { max_pending: 1.try_into().unwrap(), ..Limits::default() };
    let waiting = fixture.join_with(Call::on_path("Write", "a"), one);
    let refused = fixture.join_with(Call::on_path("Write", "b"), one).wait().await;
    assert!(refused.decision == Decision::Deny && refused.reason.contains("full"));
    fixture.queue.close();
    for verdict in [waiting.wait().await, fixture.join("c").wait().await] {
        assert!(verdict.decision == Decision::Deny && verdict.reason.contains("shut down"));
    }
    assert_eq!(fixture.endings(), ["queue_full", "shutdown", "shutdown"]);
}
