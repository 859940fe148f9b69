//! Finds the bytes of the files that a letter's document was opened from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use repair_core::{Document, Original, Part, SourceFile};

use super::pictures::{self, PictureSource};

/// The images that hold no script, which an SVG can.
const SAFE_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

pub(crate) struct ViewFile {
    pub name: Option<String>,
    pub data: Option<Arc<[u8]>>,
    pub(super) pictures: Option<Arc<PictureSource>>,
    /// Whether each of its pages has a fixed layout, even one without words.
    pub(super) is_printed: bool,
    /// Why there is no data.
    pub(super) notice: Option<String>,
}

/// An image or a PDF among a document's parts.
pub(crate) struct MediaFile<'a> {
    /// `None` for a type that is not safe to show in a browser.
    pub media_type: Option<&'static str>,
    pub data: &'a Arc<[u8]>,
}

impl ViewFile {
    /// This blocks.
    pub(super) fn find(file: &SourceFile, document: &Document, folders: &[PathBuf]) -> Self {
        let name = file.original().and_then(Original::name);
        let found = file.original().map(|it| bytes_of(it, document, folders));
        let notice = match &found {
            Some(Ok(_)) => None,
            Some(Err(cause)) => Some(format!(
                "{} cannot be opened here: {cause}.",
                name.unwrap_or("The file")
            )),
            None => Some("The original file was not kept, so only its text is shown.".to_owned()),
        };
        let data = found.and_then(Result::ok);
        let file_name = name.unwrap_or_default();
        Self {
            name: name.map(str::to_owned),
            pictures: data
                .as_ref()
                .and_then(|it| PictureSource::new(it, file_name)),
            is_printed: data
                .as_ref()
                .is_some_and(|it| pictures::is_printed(it, file_name)),
            data,
            notice,
        }
    }
}

/// From the letter, from one of its parts, from where it was read, or from one of the `folders`.
fn bytes_of(
    original: &Original,
    document: &Document,
    folders: &[PathBuf],
) -> std::io::Result<Arc<[u8]>> {
    let mut parts = document.parts.iter().filter_map(MediaFile::of);
    if let Some(part) = parts.find(|part| original.matches(part.data)) {
        return Ok(Arc::clone(part.data));
    }
    original.load().or_else(|cause| {
        let mut found = folders
            .iter()
            .filter_map(|folder| original.load_below(folder).ok());
        found.next().ok_or(cause)
    })
}

impl<'a> MediaFile<'a> {
    pub fn of(part: &'a Part) -> Option<Self> {
        let (media_type, data) = match part {
            Part::Pdf { data, .. } => (Some("application/pdf"), data),
            Part::Image {
                media_type, data, ..
            } => {
                let is_it = |safe: &&str| safe.eq_ignore_ascii_case(media_type);
                (SAFE_IMAGES.into_iter().find(is_it), data)
            }
            _ => return None,
        };
        Some(Self { media_type, data })
    }
}

/// In small letters, and empty if there is none.
pub(super) fn extension(name: Option<&str>) -> String {
    let extension = name.and_then(|name| Path::new(name).extension());
    extension
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}
