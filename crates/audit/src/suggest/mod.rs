//! Finds the few rules that would have saved the most prompts.

mod evidence;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io;

use assent_config::Disk;
use assent_engine::{Engine, Scene};
use assent_log::has_mark;
use assent_policy::remember::{Answer, Breadth, Proposed, Scope, runs_its_input, with_rules};
use assent_policy::{Act, Call, Category, Context, Decision, Part, Policy, Section, Source, evaluate, is_hidden};
use foldhash::HashMap;
use serde::Serialize;

use self::evidence::Evidence;
use crate::History;

/// A rule for a prompt that came once is only clutter.
const MIN_PROMPTS: u64 = 2;
/// What one prompt is worth. Whole numbers add up the same in any order.
const SHARES: u64 = 840;
/// Stands for the file of a rule that is being tried.
const TRIED: &str = "suggested";

#[derive(Debug, Serialize)]
pub struct Suggestions {
    /// The asks in the log.
    pub prompts: u64,
    /// Those that the policy would still ask.
    pub still_asked: u64,
    /// Those that the rules together would save.
    pub saved: u64,
    pub rules: Vec<Suggestion>,
}

#[derive(Debug, Serialize)]
pub struct Suggestion {
    pub agent: String,
    pub category: Category,
    pub pattern: String,
    /// The saved prompts that needed this rule. One prompt may need several.
    pub prompts: u64,
}

/// An agent, and a rule for it.
type Pick<'a> = (&'a str, &'a Proposed);

/// A call that still asks, and only because no rule names it.
struct Prompt<'a> {
    call: &'a Call,
    times: u64,
    scene: Scene,
    /// For each part that asks, the rules that could settle it.
    needs: Vec<Vec<Proposed>>,
}

pub fn suggest(history: &History, engine: &Engine, limit: usize) -> io::Result<Suggestions> {
    let evidence = Evidence::gather(history)?;
    let (mut prompts, mut settled) = (Vec::new(), 0);
    for (call, &times) in &evidence.asked {
        let Ok(scene) = engine.scene(call) else { continue };
        let Ok(verdict) = scene.evaluate(call, &Disk) else { continue };
        if verdict.decision != Decision::Ask {
            settled += times;
        } else if verdict.parts.iter().all(|part| part.decision == Decision::Allow || lacks_rule(part)) {
            prompts.push(Prompt::new(call, times, scene));
        }
    }
    let loaded = engine.loaded();
    let policies: Vec<_> = loaded.iter().map(|loaded| &loaded.policy).collect();
    let is_safe = |prompt: &Prompt, rule: &Proposed| {
        let is_pasteable = |text: &str| !text.contains(is_hidden) && !has_mark(text);
        is_pasteable(&rule.pattern)
            && is_pasteable(prompt.call.agent())
            && !(rule.category == Category::Command && runs_its_input(&rule.pattern))
            && prompt.answer(&policies, |answer| answer.lifted_deny(rule).is_ok_and(|deny| deny.is_none()))
            && !evidence.speaks_against(prompt.call.agent(), rule, &prompt.scene.own.policy.home)
    };
    let mut picks = pick(&prompts, limit, is_safe);
    loop {
        let (saved, counts) = try_out(&prompts, &picks);
        let tried = picks.len();
        picks.retain(|pick| counts.get(pick).is_some_and(|count| *count >= MIN_PROMPTS));
        if picks.len() == tried {
            picks.sort_by_key(|pick| Reverse(counts[pick]));
            let rules = picks.iter().map(|pick @ (agent, rule)| Suggestion {
                agent: agent.to_string(),
                category: rule.category,
                pattern: rule.pattern.clone(),
                prompts: counts[pick],
            });
            let still_asked = evidence.prompts - settled;
            return Ok(Suggestions { prompts: evidence.prompts, still_asked, saved, rules: rules.collect() });
        }
    }
}

/// An ask that a rule names is one that somebody wanted.
fn lacks_rule(part: &Part) -> bool {
    let is_catch_all = part.rule.as_ref().is_some_and(|rule| matches!(&*rule.pattern, "*" | "**"));
    part.source == Source::Fallback || part.source == Source::AgentRule && is_catch_all
}

impl<'a> Prompt<'a> {
    fn new(call: &'a Call, times: u64, scene: Scene) -> Self {
        let mut prompt = Self { call, times, scene, needs: Vec::new() };
        let choices = prompt.answer(&[], |answer| answer.choices(Breadth::Usual));
        prompt.needs =
            choices.into_iter().map(|(literals, broader)| broader.into_iter().chain(literals).collect()).collect();
        prompt
    }

    fn answer<T>(&self, others: &[&Policy], ask: impl FnOnce(Answer) -> T) -> T {
        let (call, decision, scope) = (self.call, Decision::Allow, Scope::Always);
        self.scene.with_context(&Disk, |context| ask(Answer { context, call, decision, scope, others }))
    }
}

/// Takes the best rule, again and again. A prompt's worth is shared among the parts that it still needs rules for.
fn pick<'a>(prompts: &'a [Prompt], limit: usize, is_safe: impl Fn(&Prompt, &Proposed) -> bool) -> Vec<Pick<'a>> {
    let (mut picks, mut vetted) = (Vec::new(), HashMap::default());
    while picks.len() < limit {
        let mut worth = HashMap::<Pick, (u64, &Prompt)>::default();
        for prompt in prompts {
            let agent = prompt.call.agent();
            let is_open = |need: &&Vec<Proposed>| need.iter().all(|rule| !picks.contains(&(agent, rule)));
            let open: Vec<_> = prompt.needs.iter().filter(is_open).collect();
            for rule in open.iter().copied().flatten() {
                worth.entry((agent, rule)).or_insert((0, prompt)).0 += prompt.times * SHARES / open.len() as u64;
            }
        }
        let mut ranked: Vec<_> = worth.into_iter().filter(|(_, (worth, _))| *worth > SHARES / 2).collect();
        // Of two that are worth the same, the one with a star is what "always allow" would add to the literal.
        ranked.sort_by_key(|&(pick, (worth, _))| (Reverse(worth), !pick.1.pattern.ends_with(" *"), pick));
        let best = ranked
            .into_iter()
            .find(|&(pick, (_, prompt))| *vetted.entry(pick).or_insert_with(|| is_safe(prompt, pick.1)));
        let Some((pick, _)) = best else { break };
        picks.push(pick);
    }
    picks
}

/// Judges each prompt with the rules added. Returns how many are saved, and how many of those needed each rule.
fn try_out<'a>(prompts: &[Prompt], picks: &[Pick<'a>]) -> (u64, BTreeMap<Pick<'a>, u64>) {
    let (mut saved, mut counts, mut policies) = (0, BTreeMap::new(), HashMap::default());
    for Prompt { call, times, scene, .. } in prompts {
        let own = || picks.iter().filter(|(agent, _)| *agent == call.agent());
        let policy = policies.entry((&call.workspace, call.agent())).or_insert_with(|| {
            let entries = own().flat_map(|(_, rule)| rule.compile(Decision::Allow, TRIED)).collect();
            with_rules(&scene.own.policy, call.agent(), &Section { entries, ..Section::default() })
        });
        let verdict = scene.with_context(&Disk, |context| evaluate(Context { policy, ..context }, call));
        let Some(verdict) = verdict.ok().filter(|verdict| verdict.decision == Decision::Allow) else { continue };
        saved += times;
        let is_used = |rule: &Proposed| {
            let mut parts = verdict.parts.iter().filter(|part| category(part) == rule.category);
            parts
                .any(|part| part.rule.as_ref().is_some_and(|used| &*used.file == TRIED && used.pattern == rule.pattern))
        };
        own().filter(|(_, rule)| is_used(rule)).for_each(|pick| *counts.entry(*pick).or_default() += times);
    }
    (saved, counts)
}

fn category(part: &Part) -> Category {
    match part.action {
        Act::Run | Act::Unknown | Act::Execute => Category::Command,
        Act::Read => Category::Read,
        Act::Write => Category::Write,
        Act::Edit => Category::Edit,
        Act::Fetch => Category::Web,
        Act::Tool => Category::Tool,
    }
}
