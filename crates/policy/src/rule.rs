//! A rule, as a person wrote it.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// Ordered by strictness, so the strictest of several is their `max`.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    Allow,
    Ask,
    Deny,
}

/// What a rule's pattern is matched against.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Category {
    Command,
    Read,
    Write,
    Edit,
    Web,
    Tool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    /// As written in its file.
    pub pattern: String,
    pub decision: Decision,
    /// A path, or `built-in` or `session` for a rule that is in no file.
    pub file: std::sync::Arc<str>,
    /// From 1; zero for a rule that is in no file.
    pub line: u32,
    /// A contract rule's own words.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
}
