//! The policy as it would be with other files, which are never saved.

use std::path::{Path, PathBuf};

use assent_config::formats::Format;
use assent_config::formats::agents::AgentsFile;
use assent_config::formats::contract::ContractFile;
use assent_config::formats::tool_rules::ToolRulesFile;
use assent_config::{Fault, Loader, Places, ProjectFiles, Source, project, to_path};
use assent_engine::Engine;
use assent_policy::{Agent, Rulebook};

/// A policy file that a person named.
pub struct Candidate {
    path: PathBuf,
    source: Source,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Agents,
    ToolRules,
    Contract,
}

impl Kind {
    /// The last known extension counts, so that `bcode.toml.new` is understood.
    fn of(path: &Path) -> Result<Self, Fault> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let kind = name.rsplit('.').find_map(|extension| match extension {
            "toml" => Some(Self::Agents),
            "json" => Some(Self::ToolRules),
            "yaml" | "yml" => Some(Self::Contract),
            _ => None,
        });
        let fix =
            "its name does not say what it is; use .toml for agent rules, .json for tool rules or .yaml for a contract";
        kind.ok_or_else(|| Fault::of_file(path, fix))
    }
}

impl Candidate {
    /// `path` is absolute.
    pub fn read(path: &Path) -> Result<Self, Fault> {
        Ok(Self { source: read(path)?, kind: Kind::of(path)?, path: path.into() })
    }

    pub(crate) fn name(&self) -> String {
        self.source.file.to_string()
    }

    /// A book of this file alone, and its parser's warnings.
    pub(crate) fn compile(&self) -> Result<(Rulebook, Vec<String>), Fault> {
        let (mut book, mut warnings) = (Rulebook::default(), Vec::new());
        match self.kind {
            Kind::Agents => {
                let sections = AgentsFile::parse(&self.source)?.sections.into_iter();
                book.agents.extend(sections.map(|(name, section)| (name, Agent::new(section).into())));
            }
            Kind::ToolRules => {
                let file = ToolRulesFile::parse(&self.source)?;
                warnings = file.warnings().into();
                book.tool_rules.push(file.rules);
            }
            Kind::Contract => {
                let file = ContractFile::parse(&self.source)?;
                warnings = file.warnings().into();
                book.contract = Some(file.contract);
            }
        }
        Ok((book, warnings))
    }
}

pub(crate) fn read(path: &Path) -> Result<Source, Fault> {
    Source::read(path)?.ok_or_else(|| Fault::of_file(path, "there is no such file"))
}

/// Changes to the files that apply to one workspace.
pub struct Trial {
    loader: Loader,
    own: ProjectFiles,
    project: String,
}

impl Trial {
    /// `workspace` is absolute.
    pub fn new(places: &Places, workspace: &str) -> Self {
        let project = project::identity(&project::root(workspace).real);
        Self { loader: Loader::new(places.clone()), own: ProjectFiles::of(&to_path(workspace)), project }
    }

    /// Puts a file in place of `target`, or else of the project's file of its kind if there is one, or else of the
    /// user's. Returns the path that it stands for.
    pub fn substitute(&mut self, candidate: Candidate, target: Option<PathBuf>) -> Result<PathBuf, Fault> {
        candidate.compile()?;
        let user = self.loader.places.user_files();
        let is_alike = |path: &&PathBuf| Kind::of(path).is_ok_and(|kind| kind == candidate.kind);
        let alike: Vec<_> = self.own.all().chain(user.all()).filter(is_alike).collect();
        let target = match target {
            Some(target) if alike.contains(&&target) => target,
            Some(target) => {
                let known: Vec<_> = alike.iter().map(|path| path.to_string_lossy()).collect();
                return Err(Fault::of_file(
                    &target,
                    format!("no such rules are read from there; name one of {}", known.join(", ")),
                ));
            }
            None => {
                let itself = alike.iter().find(|path| ***path == candidate.path);
                let in_force = itself.or(alike.iter().find(|path| path.exists())).copied();
                in_force.or(user.all().find(is_alike)).cloned().unwrap_or_default()
            }
        };
        self.loader.candidates.insert(target.clone(), candidate.source.text);
        Ok(target)
    }

    /// An author asks what the project's files say, also in a fresh clone.
    pub fn trusting(mut self) -> Self {
        let list = format!("trusted = [{}]", toml::Value::from(&*self.project));
        self.loader.candidates.insert(self.loader.places.trust_file(), list);
        self
    }

    pub fn without_remembered_rules(self) -> Self {
        let places = &self.loader.places;
        let files = [places.state_file.clone(), places.project_rules(&self.project)];
        self.emptying(files)
    }

    pub fn without_user_files(self) -> Self {
        let files: Vec<_> = self.loader.places.user_files().all().cloned().collect();
        self.emptying(files).without_remembered_rules()
    }

    fn emptying(mut self, files: impl IntoIterator<Item = PathBuf>) -> Self {
        self.loader.candidates.extend(files.into_iter().map(|file| (file, String::new())));
        self
    }

    pub fn engine(self) -> Engine {
        Engine::with_loader(self.loader)
    }
}
