//! Reads the files that apply to a workspace and compiles its policy.

mod survey;

use std::cell::Cell;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use assent_policy::{Policy, Protected, real_path};
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::Serialize;

use self::survey::Survey;
use crate::disk::path_text;
use crate::formats::Format;
use crate::formats::agents::AgentsFile;
use crate::formats::contract::ContractFile;
use crate::formats::tool_rules::ToolRulesFile;
use crate::layers::{Agents, Layer};
use crate::shelf::{Shelf, Version};
use crate::trust::TrustList;
use crate::{Disk, Places, ProjectFiles, Settings, Source, project, to_path};

/// How long after its last write a file that is still open counts as half saved.
const MAX_WRITING_PAUSE: Duration = Duration::from_secs(2);

/// A workspace's policy, with what it was made from.
#[derive(Debug)]
pub struct Loaded {
    pub policy: Policy,
    pub report: Report,
    /// The name under which the project is trusted and its rules are remembered.
    pub project: String,
    /// The contracts in force: the first found, the user's while the project is not trusted, and enclosing ones.
    pub contracts: Vec<(PathBuf, Arc<ContractFile>)>,
    /// Every path whose change could change the policy, whether it exists or not.
    pub inputs: Vec<PathBuf>,
    /// For every verdict: what is wrong with Assent's own files.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    /// Every file in force.
    pub files: Vec<String>,
    pub project_files: Vec<String>,
    /// One for each broken file.
    pub problems: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Loader {
    pub places: Places,
    /// Texts that stand in for the files at these paths, to try a change before it is saved.
    pub candidates: HashMap<PathBuf, String>,
    passes: AtomicU64,
    /// By real path, the time of the last write to each file that its writer has not closed.
    open_files: Mutex<HashMap<PathBuf, Instant>>,
    agents: Agents,
    agent_files: Shelf<AgentsFile>,
    tool_rules: Shelf<ToolRulesFile>,
    contracts: Shelf<ContractFile>,
    settings: Shelf<Settings>,
    trust: Shelf<TrustList>,
}

impl Loader {
    pub fn new(places: Places) -> Self {
        Self {
            places,
            candidates: HashMap::default(),
            passes: AtomicU64::new(0),
            open_files: Mutex::default(),
            agents: Agents::default(),
            agent_files: Shelf::default(),
            tool_rules: Shelf::default(),
            contracts: Shelf::default(),
            settings: Shelf::default(),
            trust: Shelf::default(),
        }
    }

    pub fn pass(&self) -> Pass<'_> {
        Pass { loader: self, number: self.passes.fetch_add(1, Ordering::Relaxed), is_unsettled: Cell::new(false) }
    }

    /// Keeps the file's earlier version in force while it is open for writing, since half of it may be valid.
    pub fn set_being_written(&self, real: &Path, is_open: bool) {
        let mut open_files = self.open_files.lock();
        open_files.retain(|path, written| path != real && written.elapsed() < MAX_WRITING_PAUSE);
        open_files.extend(is_open.then(|| (real.into(), Instant::now())));
    }
}

/// One look at the disk, in which each file is read once however many workspaces use it.
pub struct Pass<'a> {
    loader: &'a Loader,
    number: u64,
    is_unsettled: Cell<bool>,
}

impl Pass<'_> {
    /// Whether a file was caught in the middle of a save, so that another pass should follow.
    pub fn is_unsettled(&self) -> bool {
        self.is_unsettled.get()
    }

    pub fn settings(&self) -> Settings {
        self.read(&self.loader.settings, &self.loader.places.settings()).content().copied().unwrap_or_default()
    }

    /// `workspace` is absolute.
    pub fn load(&self, workspace: &str) -> Loaded {
        let Loader { places, agents, .. } = self.loader;
        let (workspace, home) = (project::root(workspace), project::root(&path_text(&places.home)));
        let project = project::identity(&workspace.real);
        let mut survey = Survey::new(self);
        let settings = survey.own_file(&self.loader.settings, &places.settings(), "the default settings apply");
        let trust = survey.own_file(&self.loader.trust, &places.trust_file(), "no project is trusted");
        let is_trusted = trust.content().is_some_and(|list| list.trusted.contains(&project));

        let user = survey.layer(&places.user_files(), true);
        let remembered =
            [places.state_file.clone(), places.project_rules(&project)].map(|file| survey.remembered(&file));
        let user_files = survey.report.files.len();
        let mut own_files = ProjectFiles::of(&to_path(&workspace.given));
        if workspace.real == home.real {
            // The rest are the user's own.
            own_files.contracts.clear();
            own_files.tool_rules.retain(|file| file.ends_with("settings.local.json"));
        }
        let own = survey.layer(&own_files, is_trusted);
        survey.report.project_files = survey.report.files[user_files..].to_vec();

        let (mut enclosing, mut outer_contracts) = (Vec::new(), Vec::new());
        for directory in
            to_path(&workspace.real).ancestors().skip(1).filter(|directory| *directory != to_path(&home.real))
        {
            let holds_policy = project::holds_policy(directory);
            if !holds_policy {
                survey.inputs.extend(project::MARKERS.map(|marker| directory.join(marker)));
            }
            // A checkout around the home directory is a system's configuration, not a project.
            if holds_policy || (project::is_checkout(directory) && !to_path(&home.real).starts_with(directory)) {
                let root = project::root(&path_text(directory));
                let layer = survey.layer(&ProjectFiles::of(directory), false);
                let remembered = [survey.remembered(&places.project_rules(&project::identity(&root.real)))];
                root.real.hash(&mut survey.hasher);
                outer_contracts.extend(layer.good_contract());
                enclosing.push((root, agents.book(&[&layer], &remembered, false)));
            }
        }

        let book = agents.book(&[&user, &own], &remembered, true);
        let declares = |layer: &Layer| {
            layer.agents.iter().flat_map(|file| file.content()).any(|file| file.sections.contains_key("plan"))
        };
        if (user.declares_agents() || own.declares_agents()) && !declares(&user) && !declares(&own) {
            let warning =
                "declaring an agent replaces the built-in ones, so `plan` has no rules; add an [agent.plan] section";
            survey.report.warnings.push(warning.into());
        }
        if !to_path(&workspace.real).is_dir() {
            survey.notes.push("The workspace is not a directory, so it has no policy files of its own.".into());
        }
        let found = [&own, &user].into_iter().filter_map(Layer::good_contract).take(if is_trusted { 1 } else { 2 });
        let contracts = found.chain(outer_contracts).collect();
        let Survey { mut hasher, mut protection, report, inputs, notes, .. } = survey;
        protection.paths.extend(own_directories(places).map(|directory| (directory, Protected::Governing)));
        (&workspace.real, workspace.ignores_case, &home.real, is_trusted, &protection.paths).hash(&mut hasher);
        let policy = Policy {
            without_project: (!own.is_empty()).then(|| agents.book(&[&user], &remembered, true)),
            shell_paths: settings.content().is_none_or(|settings| settings.shell.paths),
            hash: format!("{:016x}", hasher.digest()).into(),
            workspace,
            home,
            book,
            is_trusted,
            enclosing,
            protection,
        };
        Loaded { policy, report, project, contracts, inputs, notes }
    }

    /// Frees what this pass did not need. It must have loaded every workspace that is in use.
    pub fn sweep(self) {
        self.loader.agent_files.sweep(self.number);
        self.loader.tool_rules.sweep(self.number);
        self.loader.contracts.sweep(self.number);
        self.loader.agents.sweep();
    }

    fn read<T: Format>(&self, shelf: &Shelf<T>, path: &Path) -> Arc<Version<T>> {
        let candidate = self.loader.candidates.get(path);
        let read = || candidate.map_or_else(|| Source::read(path), |text| Ok(Some(Source::new(path, text))));
        let is_being_written = || {
            let written = path.canonicalize().ok().and_then(|real| self.loader.open_files.lock().get(&real).copied());
            written.is_some_and(|written| written.elapsed() < MAX_WRITING_PAUSE)
        };
        let (version, is_unsettled) = shelf.get(path, self.number, read, is_being_written);
        self.is_unsettled.update(|earlier| earlier | is_unsettled);
        version
    }
}

/// Assent's and Bcode's directories, under each of their names.
fn own_directories(places: &Places) -> impl Iterator<Item = String> {
    let directories = [
        places.config.join("assent"),
        places.config.join("bcode"),
        places.state.clone(),
        places.state_file.clone(),
        places.runtime.join("agent"),
        places.runtime.join("control"),
    ];
    directories.into_iter().chain(places.clients.governing()).flat_map(|directory| {
        let given = assent_policy::normalise(&path_text(&directory));
        real_path(&Disk, &given).filter(|real| *real != given).into_iter().chain([given])
    })
}
