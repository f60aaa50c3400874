//! Takes note of each file that goes into one policy.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assent_policy::{Broken, Governs, Protected, Protection, real_path};
use xxhash_rust::xxh3::Xxh3;

use super::{Loader, Pass, Report};
use crate::disk::path_text;
use crate::formats::Format;
use crate::layers::Layer;
use crate::shelf::{Shelf, Version};
use crate::{Disk, Fault, ProjectFiles};

pub(super) struct Survey<'a> {
    pass: &'a Pass<'a>,
    pub hasher: Xxh3,
    pub report: Report,
    pub inputs: Vec<PathBuf>,
    pub notes: Vec<String>,
    pub protection: Protection,
}

impl<'a> Survey<'a> {
    pub fn new(pass: &'a Pass<'a>) -> Self {
        let (report, inputs, notes, protection) = Default::default();
        Self { pass, hasher: Xxh3::new(), report, inputs, notes, protection }
    }

    pub fn layer(&mut self, files: &ProjectFiles, is_trusted: bool) -> Layer {
        let Loader { agent_files, tool_rules, contracts, .. } = self.pass.loader;
        let mut broken = Vec::new();
        let mut candidates = files.contracts.iter();
        Layer {
            agents: self.policy_file(agent_files, &files.agents, Governs::EveryCall, is_trusted, &mut broken),
            tool_rules: (files.tool_rules.iter())
                .filter_map(|file| self.policy_file(tool_rules, file, Governs::EveryCall, is_trusted, &mut broken))
                .collect(),
            contract: candidates
                .find_map(|file| self.policy_file(contracts, file, Governs::WorkspacePaths, is_trusted, &mut broken)),
            broken,
        }
    }

    pub fn remembered(&mut self, file: &Path) -> Layer {
        let mut broken = Vec::new();
        let agents = self.policy_file(&self.pass.loader.agent_files, file, Governs::EveryCall, true, &mut broken);
        Layer { agents, broken, ..Layer::default() }
    }

    /// `None` if there is no such file.
    fn policy_file<T: Format>(
        &mut self,
        shelf: &Shelf<T>,
        path: &Path,
        governs: Governs,
        is_trusted: bool,
        broken: &mut Vec<Broken>,
    ) -> Option<Arc<Version<T>>> {
        let version = self.note(shelf, path);
        // A file that is missing could be planted through the target of its linked directory.
        if version.exists() || path.parent().is_some_and(Path::is_symlink) {
            let given = path_text(path);
            let real = real_path(&Disk, &given).filter(|real| *real != given);
            let kind = if governs == Governs::WorkspacePaths { Protected::Contract } else { Protected::Governing };
            self.protection.paths.extend(real.into_iter().chain([given.into()]).map(|path| (path, kind)));
        }
        if let Some(fault) = &version.fault {
            // A stranger's link could have any secret quoted as the offending text.
            let message = if !is_trusted && fault.line > 0 && path.ancestors().take(2).any(Path::is_symlink) {
                let problem = "it does not parse, and a linked file is quoted only in a trusted project".into();
                Fault { text: String::new(), problem, ..fault.clone() }.to_string()
            } else {
                fault.to_string()
            };
            self.report.problems.push(message.clone());
            broken.push(Broken { message, governs, has_last_good: version.good.is_some() });
        }
        version.exists().then_some(version)
    }

    /// A file whose absence is the strictest state, so that it need not stop any call when it is broken.
    pub fn own_file<T: Format>(&mut self, shelf: &Shelf<T>, path: &Path, without: &str) -> Arc<Version<T>> {
        let version = self.note(shelf, path);
        if let Some(fault) = &version.fault {
            let outcome = if version.good.is_some() { "its last good version is in force" } else { without };
            self.report.problems.push(fault.to_string());
            self.notes.push(format!("A file of Assent's is broken, so {outcome}: {fault}."));
        }
        version
    }

    fn note<T: Format>(&mut self, shelf: &Shelf<T>, path: &Path) -> Arc<Version<T>> {
        let version = self.pass.read(shelf, path);
        self.inputs.push(path.into());
        if version.exists() {
            (path, version.seen, version.good.as_ref().map(|(_, hash)| hash)).hash(&mut self.hasher);
            self.report.files.push(path.to_string_lossy().into());
            self.report.warnings.extend_from_slice(version.content().map_or(&[], T::warnings));
        }
        version
    }
}
