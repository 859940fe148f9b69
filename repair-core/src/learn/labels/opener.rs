//! Opens the files that labels name.

use std::fs;
use std::path::Path;

use crate::issue::printable;
use crate::message::Document;

#[derive(Clone, Default)]
pub(crate) struct Opener {
    #[cfg(feature = "pdf")]
    options: crate::open::OpenOptions,
}

#[cfg(feature = "pdf")]
impl Opener {
    pub fn new(options: &crate::open::OpenOptions) -> Self {
        let options = options.clone();
        Self { options }
    }

    pub(super) fn open(&self, path: &Path) -> Result<Document, String> {
        Document::open_with(path, &self.options).map_err(|error| error.to_string())
    }
}

#[cfg(not(feature = "pdf"))]
impl Opener {
    #[expect(clippy::unused_self, reason = "it has options with the feature")]
    pub(super) fn open(&self, path: &Path) -> Result<Document, String> {
        let text = String::from_utf8(bytes(path)?).ok();
        let text = text.filter(|text| !text.starts_with("%PDF-") && !text.contains('\0'));
        let text = text.ok_or(format!(
            "{} is not UTF-8 text, so it needs repair-core's feature `pdf`",
            name(path)
        ))?;
        Ok(text
            .trim_start_matches('\u{feff}')
            .replace("\r\n", "\n")
            .into())
    }
}

pub(super) fn bytes(path: &Path) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("cannot read {}: {error}", name(path)))
}

pub(super) fn name(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}
