//! Finds what would keep a registered hook from governing its agent.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use assent_config::Places;
use assent_policy::CONTRACT_FILES;
use serde_json::Value;

use super::document::{Dialect, Document};
use super::{Registration, format, is_this_executable};
use crate::Agent;
use crate::ruling::BY_POLICY;

#[derive(Clone, Debug)]
pub struct Fault {
    pub what: String,
    pub fix: String,
}

impl Registration {
    /// `None` if the hook is not registered here. The sample call runs only a command that is this executable, as a
    /// project's file may come from anyone.
    pub fn inspect(&self, places: &Places, directory: &Path) -> Option<Vec<Fault>> {
        let (text, words) = match self.registered() {
            Ok(registered) => registered?,
            Err(error) => return Some(vec![Fault { what: format!("{error:#}"), fix: "Repair the file.".into() }]),
        };
        let mut faults = Vec::new();
        let option = |name| words.iter().skip_while(|word| *word != name).nth(1);
        let mut install = vec!["assent", "install", self.agent.name()];
        install.extend(self.is_project.then_some("--project"));
        install.extend(option("--agent").into_iter().flat_map(|name| ["--agent", name]));
        let fix = format!("Run `{}`.", shlex::try_join(install).unwrap_or_default());
        let mut reinstall = |what: String| faults.push(Fault { what, fix: fix.clone() });

        if self
            .edited(Some(&text), Some(&words))
            .is_ok_and(|current| !self.is_read_alike(&text, &current.unwrap_or_default()))
        {
            reinstall("an event, the time-out or the fail-closed switch is not as Assent registers it".into());
        }
        match option("--runtime-dir") {
            Some(pinned) if Path::new(pinned) == places.runtime => {}
            Some(pinned) => reinstall(format!("it looks for the daemon in {pinned}, not {}", places.runtime.display())),
            None => reinstall("it does not pin the daemon's socket".into()),
        }
        if let Err(error) = self.try_sample(&words, directory) {
            reinstall(format!("{error:#}"));
        }
        faults.extend(self.switched_off(&text, places, directory));
        Some(faults)
    }

    /// The file's text, and the command in it.
    fn registered(&self) -> Result<Option<(String, Vec<String>)>> {
        let Some(text) = self.read()?.filter(|text| text.contains("assent")) else { return Ok(None) };
        let words = match format::dialect(self.agent) {
            Some(dialect) => {
                let document = Document::parse(&text, dialect)
                    .with_context(|| format!("{} cannot read the file", self.agent.title()))?;
                let mut commands =
                    document.entries().into_iter().filter_map(|(entry, _)| format::handler_words(&entry.handler));
                commands.find(|words| self.is_hook(words))
            }
            None => Some(format::own_file_words(&text).context("the file is not as Assent wrote it")?),
        };
        Ok(words.map(|words| (text, words)))
    }

    fn is_read_alike(&self, text: &str, other: &str) -> bool {
        let skips_mark = matches!(self.agent, Agent::Claude | Agent::OpenCode);
        let text = if skips_mark { text.trim_start_matches('\u{feff}') } else { text };
        text.lines().eq(other.lines())
    }

    /// Every policy denies a write to a contract, so the answer is known and nobody is asked.
    fn try_sample(&self, words: &[String], directory: &Path) -> Result<()> {
        let (program, arguments) = words.split_first().context("its command is empty")?;
        let found =
            which::which(program).with_context(|| format!("it runs {program}, which is missing or not executable"))?;
        ensure!(is_this_executable(&found), "it runs {program}, which is not this `assent`");
        ensure!(arguments.first().is_some_and(|verb| verb == "hook"), "it does not run `assent hook`");
        let sample = self.agent.adapter().sample(&directory.to_string_lossy(), CONTRACT_FILES[0]);
        let mut hook = Command::new(found)
            .args(arguments)
            .current_dir(directory)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {program}"))?;
        // A hook that exits before it reads is reported by its output, below.
        let _ = hook.stdin.take().map(|mut input| input.write_all(sample.to_string().as_bytes()));
        let output = hook.wait_with_output()?;
        let said = String::from_utf8_lossy(if output.status.success() { &output.stdout } else { &output.stderr });
        ensure!(
            output.status.success() && said.contains("\"deny\"") && said.contains(BY_POLICY),
            "a sample call was not denied by the policy: {}",
            said.lines().next().unwrap_or("the hook said nothing")
        );
        Ok(())
    }

    /// The agent's own settings that keep a sound registration from running.
    fn switched_off(&self, text: &str, places: &Places, directory: &Path) -> Vec<Fault> {
        if self.agent == Agent::Codex {
            return self.distrusted_by_codex(text, places).into_iter().collect();
        }
        let mut folders =
            [format::user_folder(self.agent, places).into(), format::project_folder(self.agent, directory)];
        folders[1].extend((self.agent == Agent::Copilot).then_some("copilot"));
        let files = folders
            .iter()
            .flat_map(|folder| ["settings.json", "settings.local.json", "config.json"].map(|name| folder.join(name)));
        let switches = files.filter_map(|file| {
            let settings = Document::parse(&fs::read_to_string(&file).ok()?, Dialect::Comments).ok()?.value();
            let gemini = &settings["hooksConfig"];
            let switch = match () {
                () if settings["disableAllHooks"] == true => "disableAllHooks",
                () if gemini["enabled"] == false => "hooksConfig.enabled",
                () if gemini["disabled"].as_array()?.contains(&Value::from("assent")) => "hooksConfig.disabled",
                () => return None,
            };
            Some(Fault {
                what: format!("`{switch}` turns the hook off"),
                fix: format!("Remove it from {}.", file.display()),
            })
        });
        switches.collect()
    }

    fn distrusted_by_codex(&self, text: &str, places: &Places) -> Option<Fault> {
        let file = places.clients.codex.join("config.toml");
        let config: Value =
            fs::read_to_string(&file).ok().and_then(|text| toml::from_str(&text).ok()).unwrap_or_default();
        if let Some(name) = ["hooks", "codex_hooks"].iter().find(|name| config["features"][name] == false) {
            return Some(Fault {
                what: format!("`features.{name}` turns the hook off"),
                fix: format!("Remove it from {}.", file.display()),
            });
        }
        let entries = Document::parse(text, Dialect::Strict).ok()?.entries();
        let is_trusted =
            entries.iter().filter(|(entry, _)| self.is_handler(&entry.handler)).all(|(entry, (group, index))| {
                let event = entry
                    .event
                    .replace("Tool", "_tool")
                    .replace("Use", "_use")
                    .replace("Request", "_request")
                    .to_lowercase();
                let state = &config["hooks"]["state"][format!("{}:{event}:{group}:{index}", self.file.display())];
                state["trusted_hash"].is_string() && state["enabled"] != false
            });
        (!is_trusted).then(|| Fault {
            what: "Codex has not been told to trust the hooks".into(),
            fix: format::starting_step(self.agent, self.is_project),
        })
    }
}
