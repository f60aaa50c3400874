//! The list of projects whose own files may grant rights.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::formats::{Format, from_toml};
use crate::{Fault, Places, Source, atomic};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct TrustList {
    /// As [`crate::project::identity`] gives them.
    pub trusted: BTreeSet<String>,
}

impl Format for TrustList {
    fn parse(source: &Source) -> Result<Self, Fault> {
        from_toml(source)
    }
}

pub fn list(places: &Places) -> Result<TrustList, Fault> {
    Source::read(&places.trust_file())?.as_ref().map_or_else(|| Ok(TrustList::default()), TrustList::parse)
}

pub fn set(places: &Places, project: &str, is_trusted: bool) -> Result<(), Fault> {
    atomic::update(&places.trust_file(), |source| {
        let mut list = TrustList::parse(source)?;
        let is_changed = if is_trusted { list.trusted.insert(project.into()) } else { list.trusted.remove(project) };
        is_changed.then(|| toml::to_string_pretty(&list).map_err(|error| source.fault(0, error))).transpose()
    })
}
