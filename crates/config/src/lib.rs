//! Finds, parses and layers the policy files, and writes the ones that Assent keeps.

pub mod atomic;
mod disk;
mod fault;
pub mod formats;
mod layers;
mod listings;
mod loader;
pub mod placeholder;
mod places;
pub mod project;
pub mod remembered;
mod shelf;
mod source;
pub mod trust;

pub use disk::{Disk, path_text, to_bytes, to_path, to_text};
pub use fault::Fault;
pub use formats::contract::RECOMMENDED_CONTRACT;
pub use formats::settings::Settings;
pub use listings::Listings;
pub use loader::{Loaded, Loader, Pass, Report};
pub use places::{ClientFolders, Places, ProjectFiles};
pub use shelf::GRACE;
pub use source::Source;
