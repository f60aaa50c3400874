//! Whom imported rules apply to, and so which file holds them.

use std::path::{Path, PathBuf};

use assent_config::{Disk, Fault, Loader, Places, ProjectFiles, project};
use assent_policy::{Policy, real_path};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    User,
    /// The directory is absolute.
    Project(PathBuf),
}

impl Scope {
    /// `None` for a file that is in no `.claude` folder.
    pub(crate) fn of_claude(file: &Path, places: &Places) -> Option<Self> {
        let folder = file.parent().filter(|folder| folder.ends_with(".claude"))?;
        Some(Self::of_directory(folder.parent()?, places))
    }

    pub(crate) fn of_opencode(file: &Path, places: &Places) -> Self {
        match file.parent().filter(|folder| !is_same(folder, &places.config.join("opencode"))) {
            Some(folder) => {
                Self::of_directory(folder.parent().filter(|_| folder.ends_with(".opencode")).unwrap_or(folder), places)
            }
            None => Self::User,
        }
    }

    /// The home directory is no project.
    pub fn of_directory(directory: &Path, places: &Places) -> Self {
        if is_same(directory, &places.home) { Self::User } else { Self::Project(directory.into()) }
    }

    /// `is_personal` picks the project's settings file that is not shared with the team.
    pub(crate) fn settings(&self, is_personal: bool, places: &Places) -> PathBuf {
        match self {
            Self::User => places.user_files().tool_rules.swap_remove(0),
            Self::Project(directory) => ProjectFiles::of(directory).tool_rules.swap_remove(is_personal.into()),
        }
    }

    pub(crate) fn remembered(&self, places: &Places) -> PathBuf {
        self.identity().map_or_else(|| places.state_file.clone(), |project| places.project_rules(&project))
    }

    /// The name under which the project's rules are remembered.
    pub(crate) fn identity(&self) -> Option<String> {
        let Self::Project(directory) = self else { return None };
        Some(project::identity(&project::root(&directory.to_string_lossy()).real))
    }

    /// The policy that the rules would join.
    pub(crate) fn policy(&self, places: &Places) -> Policy {
        let directory = match self {
            Self::User => &places.home,
            Self::Project(directory) => directory,
        };
        Loader::new(places.clone()).pass().load(&directory.to_string_lossy()).policy
    }

    /// A cloned project could link its settings to the user's, and so have its rules apply everywhere.
    pub(crate) fn check_holds(&self, file: &Path) -> Result<(), Fault> {
        let Self::Project(directory) = self else { return Ok(()) };
        match (real(file), real(directory)) {
            (Some(file), Some(directory)) if file.starts_with(&directory) => Ok(()),
            _ => Err(Fault::of_file(file, "it is a link that leads out of the project, so nothing was written")),
        }
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    real_path(&Disk, &path.to_string_lossy()).map(PathBuf::from)
}

fn is_same(a: &Path, b: &Path) -> bool {
    a == b || real(a).is_some_and(|a| Some(a) == real(b))
}
