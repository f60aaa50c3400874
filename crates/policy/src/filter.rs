//! Withholds a search result exactly when reading its path would be denied in the default mode.

use assent_shell::Standing;

use crate::action::{Action, Deed, Touch, Use};
use crate::finding::Strictest;
use crate::panel::{Context, Panel};
use crate::{Call, Decision, Filtered, Mode, Source};

/// Of `asker`, only the agent, the directory and the parents count.
pub fn filter<'p, S: AsRef<str>>(context: Context, asker: &Call, paths: &'p [S]) -> Filtered {
    let call = Call {
        tool: "filesystem.read".into(),
        agent: asker.agent.clone(),
        cwd: asker.cwd.clone(),
        parents: asker.parents.clone(),
        mode: Mode::Default,
        ..Call::default()
    };
    let panel = Panel::new(context, &call);
    let broken = panel.judges().flat_map(|judge| &judge.book.broken).find(|broken| !broken.has_last_good);
    if broken.is_some() || denier(&panel, Deed::Tool).is_some() {
        let note =
            broken.map(|broken| format!("Every result is withheld while a policy file is broken: {}.", broken.message));
        return Filtered {
            withheld: (0..paths.len() as u32).collect(),
            by_other_rules: true,
            notes: note.into_iter().collect(),
        };
    }

    let mut filtered = Filtered::default();
    // A search lists the hits of one file together, and the files of one directory.
    let (mut last, mut directory) = (None, ("", panel.locator.locate(".")));
    let mut locate = |path: &'p str| {
        let (head, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        if head != directory.0 {
            directory = (head, panel.locator.locate(head));
        }
        let near = (path != "~").then(|| panel.locator.locate_in(&directory.1, name)).flatten();
        near.unwrap_or_else(|| panel.locator.locate(path))
    };
    for (index, path) in (0..).zip(paths.iter().map(AsRef::as_ref)) {
        let source = match last {
            Some((same, source)) if same == path => source,
            _ => denier(&panel, Deed::Touch(Touch::one(Use::Read, locate(path)))),
        };
        last = Some((path, source));
        if let Some(source) = source {
            filtered.withheld.push(index);
            filtered.by_other_rules |= source != Source::Contract;
        }
    }
    filtered
}

fn denier(panel: &Panel, deed: Deed) -> Option<Source> {
    let action = Action { deed, standing: Standing::Covered, span: None };
    let found: Strictest = panel.judges().filter_map(|judge| judge.judge(&action.deed, false, |_| {})).collect();
    let by_session = || {
        let entry = panel.session_rule(panel.context.session?, &action)?;
        (entry.decision() == Decision::Deny).then_some(Source::Session)
    };
    found.0.filter(|finding| finding.decision == Decision::Deny).map(|finding| finding.source).or_else(by_session)
}
