//! `assent doctor`

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use assent_client::{Client, Control};
use assent_config::Places;
use assent_engine::Engine;
use assent_hooks::{Agent, Registration};
use assent_policy::{Decision, printable};
use assent_proto::v1::{Status, StatusRequest, WorkspaceStatus};
use serde::Serialize;
use strum::{Display, VariantArray};

use crate::asker::workspace;
use crate::keeper::reply;
use crate::output::{DIM, plural, print_json, shown, stdout, style_of};

#[derive(Clone, Copy, PartialEq, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
enum Health {
    Ok,
    Warning,
    Fault,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Health,
    detail: String,
    fix: String,
}

struct Doctor<'a> {
    places: &'a Places,
    project: String,
    findings: Vec<Finding>,
}

pub async fn run(json: bool, places: &Places) -> Result<ExitCode> {
    let mut doctor = Doctor { places, project: workspace(None, places)?, findings: Vec::new() };
    let engine = Engine::new(places.clone());
    engine.policy_at(&doctor.project)?;
    let local = assent_daemon::status_at_rest(&engine, &engine.open_log(false));
    let served = doctor.daemon(&local).await;
    doctor.sockets(served.is_some()).await;
    for workspace in &local.workspaces {
        doctor.policy(workspace, served.as_ref());
    }
    doctor.agents();
    if json {
        doctor.findings.iter().try_for_each(print_json)?;
    } else {
        print(&doctor.findings)?;
    }
    Ok(ExitCode::from(u8::from(doctor.findings.iter().any(|finding| finding.status == Health::Fault))))
}

impl Doctor<'_> {
    fn note(&mut self, check: &'static str, status: Health, detail: impl Into<String>, fix: &str) {
        self.findings.push(Finding { check, status, detail: detail.into(), fix: fix.into() });
    }

    /// Starts the daemon, since nothing else shows that it can start.
    async fn daemon(&mut self, local: &Status) -> Option<Status> {
        let asked = async {
            let mut control = Control::start(self.places, std::env::current_exe()?).await?;
            reply(control.get_status(StatusRequest { cwd: self.project.clone() })).await
        };
        let status = match asked.await {
            Ok(status) => status,
            Err(error) => {
                let fix = "Run `assent daemon` in a terminal of your own to see why.";
                self.note("daemon", Health::Fault, format!("{error:#}"), fix);
                return None;
            }
        };
        let running = format!("version {} is running as pid {}", status.version, status.pid);
        if status.version == local.version {
            self.note("daemon", Health::Ok, running, "");
        } else {
            self.note(
                "daemon",
                Health::Fault,
                format!("{running}, but this is {}", local.version),
                "Run `assent stop`.",
            );
        }
        if status.lost_log_records > 0 {
            let lost = plural(status.lost_log_records as usize, "record");
            let fix = format!("Make room for {}, or make it writable.", status.log_file);
            self.note("log", Health::Fault, format!("{lost} could not be written"), &fix);
        }
        Some(status)
    }

    async fn sockets(&mut self, is_served: bool) {
        let before = self.findings.len();
        let sockets = [self.places.agent_socket(), self.places.control_socket()];
        for directory in sockets.iter().filter_map(|socket| socket.parent()) {
            if directory.metadata().is_ok_and(|facts| facts.permissions().mode() & 0o077 != 0) {
                let name = shown(directory, self.places);
                self.note(
                    "sockets",
                    Health::Fault,
                    format!("other users can enter {name}"),
                    &format!("Run `chmod 700 {name}`."),
                );
            }
        }
        if is_served && let Err(error) = Client::connect(self.places).await {
            self.note("sockets", Health::Fault, error.to_string(), "Run `assent stop`.");
        }
        if is_served && self.findings.len() == before {
            self.note("sockets", Health::Ok, format!("private, in {}", shown(&self.places.runtime, self.places)), "");
        }
    }

    fn policy(&mut self, local: &WorkspaceStatus, served: Option<&Status>) {
        for problem in &local.problems {
            self.note("policy", Health::Fault, problem, "Correct the file; saving it is enough.");
        }
        for warning in &local.warnings {
            self.note("policy", Health::Warning, warning, "");
        }
        if local.files.is_empty() {
            self.note(
                "policy",
                Health::Warning,
                "there are no policy files",
                "Run `assent init` for a starting policy.",
            );
        } else if local.problems.is_empty() {
            let files: Vec<_> = local.files.iter().map(|file| shown(file, self.places)).collect();
            self.note("policy", Health::Ok, files.join(", "), "");
        }
        let theirs = served.and_then(|status| status.workspaces.iter().find(|theirs| theirs.path == local.path));
        if theirs.is_some_and(|theirs| theirs.files != local.files) {
            let detail = "the daemon reads other files than this shell would, as `assent status` shows";
            self.note(
                "policy",
                Health::Warning,
                detail,
                "Run `assent stop`; it starts again with the environment of its next caller.",
            );
        }
        let project = shown(&local.path, self.places);
        if local.trusted {
            self.note("trust", Health::Ok, format!("{project} is trusted"), "");
        } else if !local.project_files.is_empty() {
            let detail = format!("{project} is not trusted, so its own files only tighten");
            self.note("trust", Health::Warning, detail, "Read them, and run `assent trust` if they may grant rights.");
        }
    }

    fn agents(&mut self) {
        let (before, project) = (self.findings.len(), Path::new(&self.project).to_owned());
        for &agent in Agent::VARIANTS {
            let mut all =
                [None, Some(&*project)].map(|project| Registration::new(agent, project, self.places)).to_vec();
            all.dedup_by(|own, user| own.file == user.file);
            let mut is_registered = false;
            for registration in all {
                let Some(faults) = registration.inspect(self.places, &project) else { continue };
                is_registered = true;
                let file = shown(&registration.file, self.places);
                if faults.is_empty() {
                    self.note(agent.name(), Health::Ok, format!("{file}: a sample call was judged"), "");
                }
                for fault in faults {
                    self.note(agent.name(), Health::Fault, format!("{file}: {}", fault.what), &fault.fix);
                }
            }
            if !is_registered && agent.is_on_path() {
                let detail = format!("{} is installed, and Assent does not govern it", agent.title());
                self.note(agent.name(), Health::Warning, detail, &format!("Run `assent install {agent}`."));
            }
        }
        if self.findings.len() == before {
            self.note("agents", Health::Warning, "no agent has Assent's hook", "Run `assent install AGENT`.");
        }
    }
}

fn print(findings: &[Finding]) -> std::io::Result<()> {
    let mut out = stdout();
    for Finding { check, status, detail, fix } in findings {
        let style = style_of(match status {
            Health::Ok => Decision::Allow,
            Health::Warning => Decision::Ask,
            Health::Fault => Decision::Deny,
        });
        writeln!(out, "{style}{status:8}{style:#}{check:9} {}", printable(detail))?;
        if !fix.is_empty() {
            writeln!(out, "{:18}{DIM}{}{DIM:#}", "", printable(fix))?;
        }
    }
    out.flush()
}
