//! What Linux tells about another process. Elsewhere there is no `/proc`, and nothing is known.

use std::fs;

/// A pid is reused, but not with the same start time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Process {
    pub pid: u32,
    started: u64,
}

impl Process {
    /// In a sandbox, a process knows itself by another pid.
    pub fn goes_by(self, pid: u32) -> bool {
        let innermost = || {
            let status = fs::read(format!("/proc/{}/status", self.pid)).ok()?;
            String::from_utf8_lossy(&status)
                .lines()
                .find(|line| line.starts_with("NSpid:"))?
                .rsplit('\t')
                .next()?
                .parse()
                .ok()
        };
        self.pid == pid || innermost() == Some(pid)
    }
}

/// The process with this pid, then its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = Process> {
    std::iter::successors(read(pid), |(_, parent)| read(*parent)).map(|(process, _)| process).take(4096)
}

pub fn is_alive(process: Process) -> bool {
    lineage(process.pid).next() == Some(process)
}

pub fn directory(pid: u32) -> Option<String> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()?.into_os_string().into_string().ok()
}

/// Who is calling, for the log.
pub fn describe(pid: u32) -> String {
    let command = fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let command = String::from_utf8_lossy(&command);
    let mut words = command.split('\0');
    let program = words.next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let verb = words.next().filter(|word| word.chars().all(char::is_alphabetic)).unwrap_or_default();
    let uid = rustix::process::getuid().as_raw();
    format!("{} (pid {pid}, uid {uid})", [program, verb].join(" ").trim())
}

/// With the pid of its parent.
fn read(pid: u32) -> Option<(Process, u32)> {
    let stat = fs::read(format!("/proc/{pid}/stat")).ok()?;
    // The name comes first, in brackets, and may hold anything.
    let stat = String::from_utf8_lossy(&stat);
    let mut fields = stat.rsplit_once(") ")?.1.split(' ');
    let parent = fields.nth(1)?.parse().ok()?;
    Some((Process { pid, started: fields.nth(17)?.parse().ok()? }, parent))
}
