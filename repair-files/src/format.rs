//! Tells a file's format, and hands the file to its reader.

use std::path::Path;
use std::sync::Arc;

use crate::budget::Budget;
use crate::file::Section;
use crate::{FileError, FileErrorKind, FileOptions};

pub(crate) fn open(
    bytes: Arc<[u8]>,
    options: &FileOptions,
    budget: &Budget,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let name = Path::new(options.name.as_deref().unwrap_or_default());
    let extension = name.extension().unwrap_or_default().to_ascii_lowercase();
    #[cfg(feature = "pdf")]
    if extension == "pdf" || infer::archive::is_pdf(&bytes) {
        return Ok(vec![crate::pdf::open(bytes, options, budget)?]);
    }
    let message = "its format is unknown";
    Err(FileError::new(FileErrorKind::Unsupported, message))
}
