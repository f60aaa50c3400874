//! A set of rules that compete with one another, and the calls that meet it.

use assent_config::Disk;
use assent_policy::pattern::{Address, Dialect, Subject};
use assent_policy::{
    Axis, Call, Category, Context, Decision, Entry, Place, Policy, RuleSet, Rules, Source, Verdict, evaluate,
};
use strum::VariantArray;

pub(super) struct Table<'a> {
    pub policy: &'a Policy,
    pub source: Source,
    pub agent: &'a str,
    /// The contract's `execute` axis counts as commands.
    pub category: Category,
    pub set: &'a RuleSet,
}

impl<'a> Table<'a> {
    pub fn all(policy: &'a Policy) -> Vec<Self> {
        let book = &policy.book;
        let of_rules = |source, agent, rules: &'a Rules| {
            Category::VARIANTS.iter().map(move |&category| Self {
                policy,
                source,
                agent,
                category,
                set: &rules[category],
            })
        };
        let agents = book.agents.iter().flat_map(|(name, agent)| of_rules(Source::AgentRule, &**name, &agent.rules));
        let tools = book.tool_rules.iter().flat_map(|rules| of_rules(Source::ToolRule, "build", rules));
        let axes = [(Axis::Read, Category::Read), (Axis::Write, Category::Write), (Axis::Execute, Category::Command)];
        let contract = book.contract.iter().flat_map(|contract| {
            axes.map(|(axis, category)| Self {
                policy,
                source: Source::Contract,
                agent: "build",
                category,
                set: contract.axis(axis),
            })
        });
        agents.chain(tools).chain(contract).filter(|table| !table.set.is_empty()).collect()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.source, self.agent, self.category) == (other.source, other.agent, other.category)
    }

    pub fn holds_paths(&self) -> bool {
        self.source == Source::Contract || Dialect::of(self.category) == Dialect::Path
    }

    /// `text` is a command, a name, a URL or an absolute path.
    pub fn with_subject<T>(&self, text: &str, judge: impl FnOnce(Subject) -> T) -> Option<T> {
        Some(match self.category {
            _ if self.holds_paths() => {
                judge(Subject::Path(&Place::new(text, &self.policy.workspace, &self.policy.home)))
            }
            Category::Web => judge(Subject::Url(&Address::parse(text)?)),
            _ => judge(Subject::Text(text)),
        })
    }

    pub fn matches(&self, entry: &Entry, text: &str) -> bool {
        self.with_subject(text, |subject| entry.pattern.matches(subject)) == Some(true)
    }

    pub fn winner(&self, text: &str) -> Option<&'a Entry> {
        self.with_subject(text, |subject| self.set.winner(subject))?
    }

    pub fn call(&self, text: &str) -> Call {
        let path = || match (self.policy.workspace.relative(text), self.policy.home.relative(text)) {
            (Some(relative), _) if !relative.is_empty() && !relative.starts_with(['~', '-']) => relative.into(),
            (_, Some(relative)) => format!("~/{relative}"),
            _ => text.to_string(),
        };
        let call = match self.category {
            Category::Command if self.holds_paths() => Call::shell(shlex::try_quote(text).unwrap_or_default()),
            Category::Command => Call::shell(text),
            Category::Read => Call::on_path("filesystem.read", path()),
            Category::Write => Call::on_path("filesystem.write", path()),
            Category::Edit => Call::on_path("filesystem.edit", path()),
            Category::Web => Call::fetch(text),
            Category::Tool => Call { tool: text.into(), ..Call::default() },
        };
        Call { agent: self.agent.into(), workspace: self.policy.workspace.given.to_string(), ..call }
    }

    pub fn verdict(&self, text: &str) -> Option<Verdict> {
        evaluate(Context::new(self.policy, &Disk), &self.call(text)).ok()
    }

    /// The call and its decision, if that is one that `shows` the fault.
    pub fn example(&self, text: &str, shows: impl Fn(Decision) -> bool) -> Option<(Call, Decision)> {
        let decision = self.verdict(text)?.decision;
        shows(decision).then(|| (self.call(text), decision))
    }
}
