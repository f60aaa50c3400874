//! Cedar, in this process: one policy for each rule.

use anyhow::Result;
use assent_policy::Decision;
use cedar_policy::{Authorizer, Context, Entities, PolicySet, Request, RestrictedExpression};

use crate::workload::{Glob, path_rules};

pub struct Cedar {
    policies: PolicySet,
    authorizer: Authorizer,
    entities: Entities,
}

impl Cedar {
    pub fn with_rules(count: usize) -> Result<Self> {
        let policy = |(glob, decision)| {
            let like = |pattern: String| format!("context.path like \"{pattern}\"");
            let condition = match glob {
                Glob::Beneath(directory) => like(format!("{directory}/*")),
                Glob::Literal(path) => format!("context.path == \"{path}\""),
                Glob::Extension(extension) => like(format!("*.{extension}")),
                Glob::Directory(name) => [format!("{name}/*"), format!("*/{name}/*")].map(like).join(" || "),
                Glob::TypeScriptBeneath(top) => [format!("{top}/*.ts"), format!("{top}/*.tsx")].map(like).join(" || "),
            };
            let effect = if decision == Decision::Allow { "permit" } else { "forbid" };
            format!("{effect}(principal, action, resource) when {{ {condition} }};\n")
        };
        let policies = path_rules(count).map(policy).collect::<String>().parse()?;
        Ok(Self { policies, authorizer: Authorizer::new(), entities: Entities::empty() })
    }

    pub fn request(path: &str) -> Result<Request> {
        let context = Context::from_pairs([("path".into(), RestrictedExpression::new_string(path.into()))])?;
        Ok(Request::new(
            r#"Agent::"build""#.parse()?,
            r#"Action::"read""#.parse()?,
            r#"File::"any""#.parse()?,
            context,
            None,
        )?)
    }

    pub fn decide(&self, request: &Request) -> Option<Decision> {
        let response = self.authorizer.is_authorized(request, &self.policies, &self.entities);
        let decision =
            if response.decision() == cedar_policy::Decision::Allow { Decision::Allow } else { Decision::Deny };
        response.diagnostics().reason().next().map(|_| decision)
    }
}
