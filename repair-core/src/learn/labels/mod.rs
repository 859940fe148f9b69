//! Labelled documents, and the files that hold them. Examples and evaluation both read these.
//!
//! A `file` of any format is a list of `entry`s. A `table` has no types, so its `cells` get their
//! shape once the schema is known.

mod cells;
mod entry;
mod error;
mod file;
mod labelled;
mod opener;
mod table;

pub use error::Error;
pub(crate) use file::LabelsFile;
pub use labelled::{Drawn, Labelled};
pub(crate) use opener::Opener;
