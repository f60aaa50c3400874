//! One module for each command. Each only reads its arguments, calls a library and prints.

mod check;
mod contract;
mod daemon;
mod doctor;
mod eval;
mod filter;
mod hook;
mod import;
mod inbox;
mod init;
mod install;
mod lint;
mod log;
mod manual;
mod pending;
mod permission;
mod replay;
mod resolve;
mod run;
mod status;
mod suggest;
mod test;
mod trust;

use std::process::ExitCode;

use anyhow::Result;
use assent_config::Places;

use crate::block_on;

// Deferred, so that a hook does not pay to build the options of every other command.
#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Write the recommended rules, unless you have some already
    Init(init::Args),
    /// Judge one call and explain each part. Exits 0 for allow, 1 for deny, 3 for ask and 2 on an error
    Check(check::Args),
    /// Judge calls given as JSON Lines, and reply to each in order
    Eval(eval::Args),
    /// Pass on the paths or search hits that may be read
    Filter(filter::Args),
    /// Answer every agent's asks in one terminal
    Inbox,
    /// List the asks that are waiting
    Pending(pending::Args),
    /// Answer an ask
    Resolve(resolve::Args),
    /// Write, show or try the file contract
    Contract(contract::Args),
    /// Add, list or remove remembered rules
    Permission(permission::Args),
    /// Let a project's own policy files grant rights, not only tighten
    Trust(trust::Args),
    /// Stop trusting a project's own policy files
    Untrust(trust::Args),
    /// Register Assent's hook with an agent
    Install(install::Args),
    /// Take Assent's hook out of an agent's settings
    Uninstall(install::Target),
    /// Answer one event of an agent, given on standard input. Agents run this; people run `install`
    Hook(hook::Args),
    /// Check the daemon, the policy and each agent's hook, and say how to fix what is wrong. Exits 1 on a fault
    Doctor(status::Args),
    /// Show, follow, explain or summarise the logged decisions
    Log(log::Args),
    /// Find the mistakes in the policy files. Exits 1 on an error
    Lint(lint::Args),
    /// Check a file of expected decisions against the policy. Exits 1 if one fails
    Test(test::Args),
    /// Judge the logged calls again, and show which verdicts would change
    Replay(replay::Args),
    /// Propose the few safe rules that would have saved the most prompts
    Suggest(suggest::Args),
    /// Run a command in a sandbox that enforces the policy's file denies
    Run(run::Args),
    /// Turn the rules of a Claude Code settings.json or an OpenCode config into Assent's
    Import(import::Args),
    /// Run the daemon in the foreground
    Daemon(daemon::Args),
    /// Show the daemon and the policy files in force
    Status(status::Args),
    /// Read every policy file again. Exits 1 if one is broken
    Reload(status::Args),
    /// Deny the waiting asks and stop the daemon
    Stop(status::Args),
    /// Print the script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a directory
    #[command(hide = true)]
    ManPages { directory: std::path::PathBuf },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let places = &Places::from_env()?;
        match self {
            Self::Init(args) => block_on(init::run(args, places)),
            Self::Check(args) => block_on(check::run(args, places)),
            Self::Eval(args) => block_on(eval::run(args, places)),
            Self::Filter(args) => block_on(filter::run(args, places)),
            Self::Inbox => block_on(inbox::run(places)),
            Self::Pending(args) => block_on(pending::run(args, places)),
            Self::Resolve(args) => block_on(resolve::run(args, places)),
            Self::Contract(args) => block_on(contract::run(args, places)),
            Self::Permission(args) => block_on(permission::run(args, places)),
            Self::Trust(args) => block_on(trust::run(args, true, places)),
            Self::Untrust(args) => block_on(trust::run(args, false, places)),
            Self::Install(args) => install::install(args, places),
            Self::Uninstall(target) => install::uninstall(&target, places),
            Self::Hook(args) => hook::run(args, places),
            Self::Doctor(args) => block_on(doctor::run(args.json, places)),
            Self::Log(args) => log::run(args, places),
            Self::Lint(args) => lint::run(args, places),
            Self::Test(args) => test::run(args, places),
            Self::Replay(args) => replay::run(args, places),
            Self::Suggest(args) => suggest::run(args, places),
            Self::Run(args) => run::run(args, places),
            Self::Import(args) => block_on(import::run(args, places)),
            Self::Daemon(args) => daemon::run(args, places),
            Self::Status(args) => block_on(status::show(args, places)),
            Self::Reload(args) => block_on(status::reload(args, places)),
            Self::Stop(args) => block_on(daemon::stop(args.json, places)),
            Self::Completions { shell } => manual::completions(shell),
            Self::ManPages { directory } => manual::man_pages(&directory),
        }
    }
}
