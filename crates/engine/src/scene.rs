//! The snapshots that one call is judged by.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use assent_config::Loaded;
use assent_policy::{Call, Context, FileSystem, InvalidCall, Rules, Verdict};

use crate::Engine;

const MAX_DIRECTORY_LEN: usize = 4096;

pub struct Scene {
    pub own: Arc<Loaded>,
    parents: Vec<Arc<Loaded>>,
    session: Option<Arc<Rules>>,
}

impl Scene {
    pub fn with_context<T>(&self, files: &dyn FileSystem, judge: impl FnOnce(Context) -> T) -> T {
        let parents: Vec<_> = self.parents.iter().map(|parent| &parent.policy).collect();
        judge(Context { policy: &self.own.policy, parents: &parents, session: self.session.as_deref(), files })
    }

    pub fn evaluate(&self, call: &Call, files: &dyn FileSystem) -> Result<Verdict, InvalidCall> {
        let evaluate = || self.with_context(files, |context| assent_policy::evaluate(context, call));
        // One call's panic must not end the stream that carries it and many others.
        let panicked = |_| InvalidCall("Assent failed while judging this call, which is a bug".into());
        let mut verdict = catch_unwind(AssertUnwindSafe(evaluate)).map_err(panicked)??;
        verdict.notes.extend_from_slice(&self.own.notes);
        Ok(verdict)
    }
}

impl Engine {
    /// It may block to load the call's workspaces.
    pub fn scene(&self, call: &Call) -> Result<Scene, InvalidCall> {
        check_directories(call)?;
        let scene = self.scene_from(call, |workspace| Some(self.load(workspace)));
        scene.ok_or_else(|| InvalidCall("the call has neither a `workspace` nor a `cwd`".into()))
    }

    pub(crate) fn scene_if_loaded(&self, call: &Call) -> Option<Scene> {
        check_directories(call).ok()?;
        self.scene_from(call, |workspace| self.workspaces.get(workspace))
    }

    fn scene_from(&self, call: &Call, policy_of: impl Fn(&str) -> Option<Arc<Loaded>>) -> Option<Scene> {
        let own = match (&*call.workspace, &*call.cwd) {
            ("", "") => None,
            ("", cwd) => policy_of(&self.workspaces.holding(cwd, &self.places().home)),
            (workspace, _) => policy_of(workspace),
        }?;
        let parents = call
            .parents
            .iter()
            .map(|parent| if parent.workspace.is_empty() { Some(own.clone()) } else { policy_of(&parent.workspace) });
        let parents: Vec<_> = parents.collect::<Option<_>>()?;
        let session = self.sessions.rules(&own.project, parents.iter().map(|parent| &*parent.project), call);
        Some(Scene { parents, session, own })
    }
}

fn check_directories(call: &Call) -> Result<(), InvalidCall> {
    call.check_size()?;
    let parents = call.parents.iter().map(|parent| ("a parent's `workspace`", &parent.workspace));
    let all = [("`workspace`", &call.workspace), ("`cwd`", &call.cwd)].into_iter().chain(parents);
    let is_sound = |path: &str| {
        path.is_empty() || (path.starts_with('/') && path.len() <= MAX_DIRECTORY_LEN && !path.contains('\0'))
    };
    match all.into_iter().find(|(_, path)| !is_sound(path)) {
        Some((field, _)) => {
            Err(InvalidCall(format!("{field} must be an absolute path of at most {MAX_DIRECTORY_LEN} bytes")))
        }
        None => Ok(()),
    }
}
