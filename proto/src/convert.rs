//! Wire types stop here.

use std::str::FromStr;
use std::sync::Arc;

use assent_policy::remember::SavedRule;
use assent_policy::{Call, Decision, Filtered, InvalidCall, Mode, Parent, Part, Rule, Verdict};

use crate::v1;

/// Reads an enum that travels by name.
pub fn parse_name<T: FromStr>(field: &str, name: &str) -> Result<T, InvalidCall> {
    name.parse().map_err(|_| InvalidCall(format!("unknown {field} `{name}`")))
}

pub fn parse_decision(number: i32) -> Result<Decision, InvalidCall> {
    match v1::Decision::try_from(number) {
        Ok(v1::Decision::Allow) => Ok(Decision::Allow),
        Ok(v1::Decision::Ask) => Ok(Decision::Ask),
        Ok(v1::Decision::Deny) => Ok(Decision::Deny),
        Ok(v1::Decision::Unspecified) | Err(_) => Err(InvalidCall(format!("unknown decision {number}"))),
    }
}

impl From<Decision> for v1::Decision {
    fn from(decision: Decision) -> Self {
        match decision {
            Decision::Allow => Self::Allow,
            Decision::Ask => Self::Ask,
            Decision::Deny => Self::Deny,
        }
    }
}

impl From<Parent> for v1::Parent {
    fn from(Parent { workspace, agent }: Parent) -> Self {
        Self { workspace, agent }
    }
}

impl From<v1::Parent> for Parent {
    fn from(v1::Parent { workspace, agent }: v1::Parent) -> Self {
        Self { workspace, agent }
    }
}

impl From<Call> for v1::Call {
    fn from(call: Call) -> Self {
        Self {
            tool: call.tool,
            command: call.command,
            paths: call.paths,
            url: call.url,
            read_only: call.read_only,
            workspace: call.workspace,
            cwd: call.cwd,
            agent: call.agent,
            mode: if call.mode == Mode::Default { String::new() } else { call.mode.to_string() },
            session: call.session,
            parents: call.parents.into_iter().map(Into::into).collect(),
            wait: call.wait,
            agent_pid: call.agent_pid,
            preview: call.preview,
            only_if_attended: call.only_if_attended,
            only_if_by_policy: call.only_if_by_policy,
        }
    }
}

impl TryFrom<v1::Call> for Call {
    type Error = InvalidCall;

    fn try_from(call: v1::Call) -> Result<Self, InvalidCall> {
        Ok(Self {
            mode: if call.mode.is_empty() { Mode::Default } else { parse_name("mode", &call.mode)? },
            parents: call.parents.into_iter().map(Into::into).collect(),
            tool: call.tool,
            command: call.command,
            paths: call.paths,
            url: call.url,
            read_only: call.read_only,
            workspace: call.workspace,
            cwd: call.cwd,
            agent: call.agent,
            session: call.session,
            wait: call.wait,
            agent_pid: call.agent_pid,
            preview: call.preview,
            only_if_attended: call.only_if_attended,
            only_if_by_policy: call.only_if_by_policy,
        })
    }
}

fn rule_to_wire(rule: Arc<Rule>) -> v1::Rule {
    v1::Rule {
        pattern: rule.pattern.clone(),
        file: rule.file.to_string(),
        line: rule.line,
        decision: v1::Decision::from(rule.decision).into(),
        reason: rule.reason.clone(),
    }
}

fn rule_from_wire(rule: v1::Rule) -> Result<Arc<Rule>, InvalidCall> {
    let v1::Rule { pattern, file, line, decision, reason } = rule;
    Ok(Arc::new(Rule { pattern, file: file.into(), line, decision: parse_decision(decision)?, reason }))
}

impl From<Part> for v1::Part {
    fn from(part: Part) -> Self {
        let span = part.span.unwrap_or_default();
        Self {
            action: <&str>::from(part.action).into(),
            subject: part.subject,
            start: span.start as u32,
            end: span.end as u32,
            decision: v1::Decision::from(part.decision).into(),
            source: <&str>::from(part.source).into(),
            rule: part.rule.map(rule_to_wire),
            reason: part.reason,
        }
    }
}

impl TryFrom<v1::Part> for Part {
    type Error = InvalidCall;

    fn try_from(part: v1::Part) -> Result<Self, InvalidCall> {
        Ok(Self {
            action: parse_name("action", &part.action)?,
            subject: part.subject,
            span: (part.end > 0).then_some(part.start as usize..part.end as usize),
            decision: parse_decision(part.decision)?,
            source: parse_name("source", &part.source)?,
            rule: part.rule.map(rule_from_wire).transpose()?,
            reason: part.reason,
        })
    }
}

impl From<Verdict> for v1::Verdict {
    fn from(verdict: Verdict) -> Self {
        Self {
            decision: v1::Decision::from(verdict.decision).into(),
            reason: verdict.reason,
            rule: verdict.rule.map(rule_to_wire),
            notes: verdict.notes,
            source: <&str>::from(verdict.source).into(),
            firm: verdict.firm,
            by_mode: verdict.by_mode,
            parts: verdict.parts.into_iter().map(Into::into).collect(),
            workspace: verdict.workspace.to_string(),
            policy: verdict.policy.to_string(),
            id: verdict.id,
            error: String::new(),
        }
    }
}

impl From<InvalidCall> for v1::Verdict {
    fn from(InvalidCall(error): InvalidCall) -> Self {
        Self { decision: v1::Decision::Deny.into(), error, ..Self::default() }
    }
}

impl TryFrom<v1::Verdict> for Verdict {
    type Error = InvalidCall;

    fn try_from(verdict: v1::Verdict) -> Result<Self, InvalidCall> {
        if !verdict.error.is_empty() {
            return Err(InvalidCall(verdict.error));
        }
        Ok(Self {
            decision: parse_decision(verdict.decision)?,
            reason: verdict.reason,
            rule: verdict.rule.map(rule_from_wire).transpose()?,
            notes: verdict.notes,
            source: parse_name("source", &verdict.source)?,
            firm: verdict.firm,
            by_mode: verdict.by_mode,
            parts: verdict.parts.into_iter().map(TryInto::try_into).collect::<Result<_, _>>()?,
            workspace: verdict.workspace.into(),
            policy: verdict.policy.into(),
            id: verdict.id,
        })
    }
}

impl From<SavedRule> for v1::SavedRule {
    fn from(rule: SavedRule) -> Self {
        let SavedRule { scope, agent, category, pattern, decision, workspace, session, file } = rule;
        let (scope, category, decision) =
            (scope.to_string(), category.to_string(), v1::Decision::from(decision).into());
        Self { scope, agent, category, pattern, decision, workspace, session, file }
    }
}

impl TryFrom<v1::SavedRule> for SavedRule {
    type Error = InvalidCall;

    fn try_from(rule: v1::SavedRule) -> Result<Self, InvalidCall> {
        let v1::SavedRule { scope, agent, category, pattern, decision, workspace, session, file } = rule;
        let (scope, category) = (parse_name("scope", &scope)?, parse_name("category", &category)?);
        Ok(Self { scope, agent, category, pattern, decision: parse_decision(decision)?, workspace, session, file })
    }
}

impl From<Vec<SavedRule>> for v1::SavedRules {
    fn from(rules: Vec<SavedRule>) -> Self {
        Self { rules: rules.into_iter().map(Into::into).collect() }
    }
}

impl TryFrom<v1::SavedRules> for Vec<SavedRule> {
    type Error = InvalidCall;

    fn try_from(saved: v1::SavedRules) -> Result<Self, InvalidCall> {
        saved.rules.into_iter().map(TryInto::try_into).collect()
    }
}

impl From<Filtered> for v1::FilterReply {
    fn from(filtered: Filtered) -> Self {
        let count_line = filtered.count_line(filtered.withheld.len()).unwrap_or_default();
        Self { count_line, withheld: filtered.withheld, by_other_rules: filtered.by_other_rules, notes: filtered.notes }
    }
}

impl From<v1::FilterReply> for Filtered {
    fn from(reply: v1::FilterReply) -> Self {
        Self { withheld: reply.withheld, by_other_rules: reply.by_other_rules, notes: reply.notes }
    }
}
