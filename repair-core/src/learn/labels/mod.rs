//! Labelled documents, and the files that hold them. Examples and evaluation both read these.

mod error;
mod file;
mod labelled;

pub use error::Error;
pub(crate) use file::LabelsFile;
pub use labelled::{Drawn, Labelled};
