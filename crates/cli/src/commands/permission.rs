//! `assent permission`

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use assent_config::{Places, project};
use assent_policy::remember::{SavedRule, Scope};
use assent_policy::{Category, Decision, printable};

use crate::asker::{one_of, workspace};
use crate::keeper::Keeper;
use crate::output::{DIM, painted, print_json, shown, stdout, tell};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    verb: Verb,
    /// Print one JSON object for each rule
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Remember a rule
    #[command(mut_arg("category", |arg| arg.required(true)), mut_arg("pattern", |arg| arg.required(true)))]
    #[command(mut_arg("action", |arg| arg.required(true)))]
    Add(Which),
    /// List the remembered rules
    List(Which),
    /// Forget the rules with a pattern, in every scope that applies to the workspace
    #[command(mut_arg("pattern", |arg| arg.required(true)))]
    Remove(Which),
}

#[derive(clap::Args)]
struct Which {
    /// The agent whose rule it is [default: build; any, for list]
    #[arg(long, value_name = "NAME")]
    agent: Option<String>,
    /// What the pattern is matched against
    #[arg(long, value_parser = one_of::<Category>())]
    category: Option<Category>,
    /// As it would stand in bcode.toml, such as 'cargo *' or 'src/**'
    #[arg(long, allow_hyphen_values = true)]
    pattern: Option<String>,
    /// What the rule decides
    #[arg(long, value_parser = one_of::<Decision>())]
    action: Option<Decision>,
    /// Where the rule applies [default: always, for add; otherwise any]
    #[arg(long, value_parser = one_of::<Scope>())]
    scope: Option<Scope>,
    /// The project of a project or session rule [default: this one; any, for list]
    #[arg(long, value_name = "DIR")]
    workspace: Option<String>,
    /// The session of a session rule
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Which {
    fn project(&self, places: &Places) -> Result<String> {
        Ok(project::identity(&project::root(&workspace(self.workspace.as_deref(), places)?).real))
    }

    /// Leaves out the workspace.
    fn selects(&self, rule: &SavedRule) -> bool {
        fn fits<T: PartialEq>(wanted: &Option<T>, own: &T) -> bool {
            wanted.as_ref().is_none_or(|wanted| wanted == own)
        }
        fits(&self.agent, &rule.agent)
            && fits(&self.category, &rule.category)
            && fits(&self.pattern, &rule.pattern)
            && fits(&self.action, &rule.decision)
            && fits(&self.scope, &rule.scope)
            && fits(&self.session, &rule.session)
    }
}

pub async fn run(args: Args, places: &Places) -> Result<ExitCode> {
    let mut keeper = Keeper::open(places).await?;
    let applies = |rule: &SavedRule, project: &str| rule.scope == Scope::Always || rule.workspace == project;
    let (rules, heading, if_none) = match args.verb {
        Verb::Add(which) => {
            (add(which, &mut keeper, places).await?, "Remembered:\n", "That rule is already remembered.")
        }
        Verb::List(which) => {
            let project = which.workspace.is_some().then(|| which.project(places)).transpose()?;
            let mut rules = keeper.list_rules().await?;
            rules.retain(|rule| which.selects(rule) && project.as_ref().is_none_or(|project| applies(rule, project)));
            (rules, "", "No rules are remembered.")
        }
        Verb::Remove(mut which) => {
            let project = which.project(places)?;
            which.agent.get_or_insert("build".into());
            let selected = keeper.list_rules().await?.into_iter().filter(|rule| which.selects(rule));
            let (here, elsewhere): (Vec<_>, Vec<_>) = selected.partition(|rule| applies(rule, &project));
            match (here.is_empty(), elsewhere.first()) {
                (true, Some(rule)) => {
                    bail!("that rule is remembered for another project; add `--workspace {}`", rule.workspace)
                }
                (true, None) => bail!("no such rule is remembered; `assent permission list` shows those that are"),
                (false, _) => (keeper.remove_rules(here).await?, "Removed:\n", "That rule is already gone."),
            }
        }
    };
    if args.json {
        rules.iter().try_for_each(print_json)?;
    } else if rules.is_empty() {
        tell(if_none);
    } else {
        let mut out = stdout();
        write!(out, "{heading}")?;
        write_rules(&mut out, &rules, places)?;
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn add(which: Which, keeper: &mut Keeper, places: &Places) -> Result<Vec<SavedRule>> {
    let scope = which.scope.unwrap_or(Scope::Always);
    if scope == Scope::Session && !matches!(keeper, Keeper::Daemon(_)) {
        bail!("a session's rules live in the daemon, and none is running");
    }
    // A rule that was meant for one place must not quietly apply everywhere.
    if (scope == Scope::Always && which.workspace.is_some()) || (scope != Scope::Session && which.session.is_some()) {
        bail!("`--workspace` needs `--scope project` or `session`, and `--session` needs `--scope session`");
    }
    let workspace = if scope == Scope::Always { String::new() } else { which.project(places)? };
    let (Some(category), Some(pattern), Some(decision)) = (which.category, which.pattern, which.action) else {
        bail!("a rule needs `--category`, `--pattern` and `--action`");
    };
    let (agent, session) = (which.agent.unwrap_or_default(), which.session.unwrap_or_default());
    keeper
        .add_rules(vec![SavedRule {
            scope,
            agent,
            category,
            pattern,
            decision,
            workspace,
            session,
            file: String::new(),
        }])
        .await
}

pub fn write_rules(out: &mut impl Write, rules: &[SavedRule], places: &Places) -> io::Result<()> {
    for SavedRule { scope, agent, category, pattern, decision, workspace, session, .. } in rules {
        let reach = match scope {
            Scope::Always => "always".into(),
            Scope::Project => format!("project {}", shown(workspace, places)),
            Scope::Session => format!("session {} in {}", printable(session), shown(workspace, places)),
        };
        let (agent, pattern) = (printable(agent), printable(pattern));
        writeln!(out, "{} {category:7} {pattern:32}  {DIM}{agent}, {reach}{DIM:#}", painted(*decision))?;
    }
    Ok(())
}
