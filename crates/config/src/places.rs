//! Where every file lives.

use std::io;
use std::os::unix::net::SocketAddr;
use std::path::{Path, PathBuf};

use assent_policy::CONTRACT_FILES;
use xxhash_rust::xxh3::xxh3_128;

/// The user's directories. All are absolute.
#[derive(Clone, Debug)]
pub struct Places {
    pub home: PathBuf,
    /// `$XDG_CONFIG_HOME`.
    pub config: PathBuf,
    /// Assent's own state directory, which holds the log.
    pub state: PathBuf,
    /// Holds the directories of the two sockets.
    pub runtime: PathBuf,
    /// Bcode's file of remembered rules.
    pub state_file: PathBuf,
    pub clients: ClientFolders,
}

/// Where the agents' clients keep their settings, and with them Assent's hook.
#[derive(Clone, Debug)]
pub struct ClientFolders {
    pub claude: PathBuf,
    pub codex: PathBuf,
    pub gemini: PathBuf,
    pub copilot: PathBuf,
    pub opencode: PathBuf,
    pub deepcode: PathBuf,
}

impl ClientFolders {
    /// What can register a hook or turn one off. A moved or linked file has no name that gives it away.
    pub fn governing(&self) -> impl Iterator<Item = PathBuf> {
        let own = [
            self.claude.join("settings.json"),
            self.codex.join("hooks.json"),
            self.codex.join("config.toml"),
            self.gemini.join("settings.json"),
            self.copilot.join("hooks"),
            self.copilot.join("config.json"),
            self.copilot.join("settings.json"),
            self.opencode.join("plugins"),
        ];
        let managed = ["/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/github-copilot", "/etc/opencode"];
        own.into_iter().chain(managed.map(PathBuf::from))
    }
}

impl Places {
    pub fn from_env() -> io::Result<Self> {
        Self::from_variables(|name| std::env::var_os(name).map(PathBuf::from))
    }

    pub fn from_variables(variable: impl Fn(&str) -> Option<PathBuf>) -> io::Result<Self> {
        // The XDG specification says to ignore a relative path.
        let standard = |name| variable(name).filter(|path| path.is_absolute());
        let own = |name| variable(name).and_then(|path| std::path::absolute(path).ok());
        let home = standard("HOME").or_else(std::env::home_dir).filter(|home| home.is_absolute());
        let home = home.ok_or_else(|| io::Error::other("there is no home directory; set HOME to an absolute path"))?;
        let states = standard("XDG_STATE_HOME").unwrap_or_else(|| home.join(".local/state"));
        let bcode_state = own("BCODE_STATE_DIR").unwrap_or_else(|| states.join("bcode"));
        let runtime = own("ASSENT_RUNTIME_DIR").or_else(|| Some(standard("XDG_RUNTIME_DIR")?.join("assent")));
        let config = standard("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
        Ok(Self {
            clients: ClientFolders {
                claude: own("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")),
                codex: own("CODEX_HOME").unwrap_or_else(|| home.join(".codex")),
                gemini: own("GEMINI_CLI_HOME").as_ref().unwrap_or(&home).join(".gemini"),
                copilot: own("COPILOT_HOME").unwrap_or_else(|| home.join(".copilot")),
                opencode: config.join("opencode"),
                deepcode: home.join(".deepcode"),
            },
            config,
            state: states.join("assent"),
            runtime: runtime.unwrap_or_else(|| states.join("assent")),
            state_file: own("BCODE_PERMISSIONS_STATE").unwrap_or_else(|| bcode_state.join("permissions.toml")),
            home,
        })
    }

    /// The variables under which another process finds these places, whatever its directory.
    pub fn variables(&self) -> [(&str, &Path); 5] {
        [
            ("HOME", &self.home),
            ("XDG_CONFIG_HOME", &self.config),
            ("XDG_STATE_HOME", self.state.parent().unwrap_or(&self.state)),
            ("ASSENT_RUNTIME_DIR", &self.runtime),
            ("BCODE_PERMISSIONS_STATE", &self.state_file),
        ]
    }

    pub fn agent_socket(&self) -> PathBuf {
        self.runtime.join("agent/assent.sock")
    }

    pub fn control_socket(&self) -> PathBuf {
        self.runtime.join("control/assent.sock")
    }

    pub fn check_socket_length(&self) -> io::Result<()> {
        let longest = self.control_socket();
        let too_long =
            |_| format!("the path {} is too long; set ASSENT_RUNTIME_DIR to a shorter one", longest.display());
        SocketAddr::from_pathname(&longest).map(drop).map_err(too_long).map_err(io::Error::other)
    }

    /// The daemon holds it for as long as it runs.
    pub fn lock_file(&self) -> PathBuf {
        self.runtime.join("control/daemon.lock")
    }

    /// Assent's own settings.
    pub fn settings(&self) -> PathBuf {
        self.config.join("assent/config.toml")
    }

    /// In a directory of its own, so that watching it does not wake the daemon for each write to the log.
    pub fn trust_file(&self) -> PathBuf {
        self.state.join("trust/trusted.toml")
    }

    /// Holds the rules that are remembered for one project.
    pub fn projects(&self) -> PathBuf {
        self.state.join("projects")
    }

    /// `project` is as [`crate::project::identity`] gives it.
    pub fn project_rules(&self, project: &str) -> PathBuf {
        let name = project.rsplit('/').next().unwrap_or_default();
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
        self.projects().join(format!("{name}-{:032x}.toml", xxh3_128(project.as_bytes())))
    }

    pub fn user_files(&self) -> ProjectFiles {
        ProjectFiles {
            agents: self.config.join("bcode/bcode.toml"),
            tool_rules: vec![self.home.join(".deepcode/settings.json")],
            contracts: ProjectFiles::of(&self.home).contracts,
        }
    }
}

/// The policy files that a project, or the user, may have.
#[derive(Clone, Debug)]
pub struct ProjectFiles {
    pub agents: PathBuf,
    pub tool_rules: Vec<PathBuf>,
    /// The first that exists applies.
    pub contracts: Vec<PathBuf>,
}

impl ProjectFiles {
    pub fn of(root: &Path) -> Self {
        Self {
            agents: root.join(".bcode/bcode.toml"),
            tool_rules: vec![root.join(".deepcode/settings.json"), root.join(".deepcode/settings.local.json")],
            contracts: CONTRACT_FILES.map(|name| root.join(name)).into(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.agents].into_iter().chain(&self.tool_rules).chain(&self.contracts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(variables: &[(&str, &str)]) -> Places {
        let all = [variables, &[("HOME", "/h")]].concat();
        Places::from_variables(|name| all.iter().find(|(own, _)| *own == name).map(|(_, path)| path.into())).unwrap()
    }

    #[test]
    fn the_state_file_has_four_locations() {
        let all = [("BCODE_PERMISSIONS_STATE", "/a.toml"), ("BCODE_STATE_DIR", "/b"), ("XDG_STATE_HOME", "/c")];
        let files =
            ["/a.toml", "/b/permissions.toml", "/c/bcode/permissions.toml", "/h/.local/state/bcode/permissions.toml"];
        for (unset, file) in files.iter().enumerate() {
            assert_eq!(places(&all[unset..]).state_file, Path::new(file));
        }
    }

    #[test]
    fn an_empty_variable_counts_as_unset() {
        let places = places(&[("BCODE_STATE_DIR", ""), ("XDG_CONFIG_HOME", ""), ("ASSENT_RUNTIME_DIR", "")]);
        assert_eq!(places.state_file, Path::new("/h/.local/state/bcode/permissions.toml"));
        assert_eq!(places.config, Path::new("/h/.config"));
        assert_eq!(places.runtime, Path::new("/h/.local/state/assent"));
    }
}
