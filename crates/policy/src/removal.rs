//! What removing or moving a directory takes along, as far as the rules say where to look.

use crate::action::{Spot, Touch};
use crate::files::Node;
use crate::panel::Panel;
use crate::path::{beneath, parent};
use crate::{ANY_FILE, Axis, Category, GOVERNING_FILES};

impl Panel<'_> {
    /// Adds each guarded path that exists inside a directory of `removal`.
    pub fn add_guarded_contents(&self, removal: &mut Touch) {
        let directories = removal.spots.iter().filter(|spot| spot.path.node == Node::Directory);
        let directories: Vec<String> = directories.flat_map(|spot| spot.path.readings().map(String::from)).collect();
        let by_rules = if directories.is_empty() { Vec::new() } else { self.write_guarded_paths() };
        for directory in &directories {
            let name = directory.rsplit('/').next().unwrap_or_default();
            let governing = GOVERNING_FILES.iter().filter_map(|file| beneath(name, file, false));
            let governing: Vec<_> = governing.map(|rest| format!("{directory}/{rest}")).collect();
            for path in by_rules.iter().chain(&governing).filter(|path| beneath(directory, path, false).is_some()) {
                let known = if path.ends_with(ANY_FILE) { parent(path) } else { path };
                if self.context.files.node(known) != Node::Missing {
                    removal.spots.push(Spot { path: self.locator.locate(path), by_name_only: true });
                }
            }
        }
    }

    /// The paths that an ask or a deny of writing names outright, and a file in each directory that one covers whole.
    fn write_guarded_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for judge in self.judges() {
            let contract = judge.book.contract.as_deref().map(|contract| contract.axis(Axis::Write));
            let sets = judge.sets(Category::Write).map(|(_, set)| set).chain(contract);
            for form in sets.flat_map(|set| set.tightening()).flat_map(|(_, entry)| &entry.pattern.forms) {
                let (head, sample) = (form.outline.head(), form.outline.sample(ANY_FILE));
                let is_whole = head.ends_with('/') && sample.len() == head.len() + ANY_FILE.len();
                if form.is_plain() && (form.outline.is_exact() || is_whole) {
                    paths.push(form.anchor.prefix(judge.root, judge.home) + &sample);
                }
            }
        }
        paths
    }
}
