//! Tells a file's format, and hands the file to its reader.

use std::path::Path;
use std::sync::Arc;

use crate::budget::Budget;
use crate::embedded::Embedded;
use crate::file::Section;
use crate::{FileError, FileOptions, text};

const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";

/// The family of formats that a file belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileFormat {
    /// A PDF.
    Pdf,
    /// PNG, JPEG, WebP, GIF, TIFF or BMP, with its media type, such as `image/png`.
    Picture(&'static str),
    /// A ZIP archive, as DOCX, XLSX, ODT and ODS are.
    Zip,
    /// A compound file, as XLS and MSG are.
    Compound,
    /// Rich Text Format.
    Rtf,
    /// Internet mail.
    Mail,
    /// Anything else, which is read as text if it can be.
    Text,
}

impl FileFormat {
    /// Tells the format from the content, and else from the extension of the file's name.
    pub fn of(bytes: &[u8], name: &str) -> Self {
        let start = text::start_of(bytes);
        let extension = extension(name);
        match infer::get(bytes).map(|kind| kind.mime_type()) {
            // "GIFT CARD" begins as a GIF does, but no text has a zero byte.
            Some(
                kind @ ("image/png" | "image/jpeg" | "image/webp" | "image/gif" | "image/tiff"
                | "image/bmp"),
            ) if bytes.contains(&0) => Self::Picture(kind),
            _ if bytes.starts_with(b"PK\x03\x04") => Self::Zip,
            _ if bytes.starts_with(COMPOUND_FILE) => Self::Compound,
            _ if start.starts_with(b"{\\rtf") => Self::Rtf,
            _ if start.starts_with(b"%PDF-") || extension == "pdf" => Self::Pdf,
            _ if is_mail(start, &extension) => Self::Mail,
            Some("application/pdf") if str::from_utf8(bytes).is_err() => Self::Pdf,
            _ => Self::Text,
        }
    }
}

fn extension(name: &str) -> String {
    let extension = Path::new(name).extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

/// Mail begins with its headers. A note that begins with `From:` and `Subject:` is only text.
fn is_mail(bytes: &[u8], extension: &str) -> bool {
    let lines = bytes
        .split(|&byte| byte == b'\n')
        .take_while(|line| !line.trim_ascii().is_empty());
    // A line that begins with a blank continues a header, and a mailbox has a line of its own first.
    let headers =
        lines.filter(|line| !line[0].is_ascii_whitespace() && !line.starts_with(b"From "));
    let mut names = headers.map_while(|line| {
        let name = &line[..line.iter().position(|&byte| byte == b':')?];
        name.iter()
            .all(u8::is_ascii_graphic)
            .then(|| name.to_ascii_lowercase())
    });
    names.any(|name| match &name[..] {
        b"mime-version" | b"content-transfer-encoding" => true,
        b"from" | b"to" | b"subject" | b"content-type" => extension == "eml",
        _ => false,
    })
}

#[cfg_attr(not(feature = "pdf"), expect(clippy::needless_pass_by_value))]
pub(crate) fn open(
    bytes: Arc<[u8]>,
    options: &FileOptions,
    budget: &Budget,
) -> Result<Vec<Box<dyn Section>>, FileError> {
    let name = options.name.as_deref().unwrap_or_default();
    let embedded = Embedded::new(options, budget);
    match FileFormat::of(&bytes, name) {
        FileFormat::Text => text::open(&bytes, &extension(name), embedded),
        #[cfg(feature = "pdf")]
        FileFormat::Pdf => Ok(vec![crate::pdf::open(bytes, options, budget)?]),
        #[cfg(not(feature = "pdf"))]
        FileFormat::Pdf => Err(needs_feature("pdf")),
        #[cfg(feature = "ocr")]
        FileFormat::Picture(_) => Ok(vec![crate::picture::open(&bytes, budget)?]),
        #[cfg(not(feature = "ocr"))]
        FileFormat::Picture(_) => Ok(unread_picture()),
        #[cfg(feature = "files")]
        FileFormat::Zip => crate::office::open_zip(&bytes, embedded),
        #[cfg(feature = "files")]
        FileFormat::Compound => crate::compound::open(&bytes, embedded),
        #[cfg(feature = "files")]
        FileFormat::Rtf => crate::office::rtf::open(text::start_of(&bytes), embedded),
        #[cfg(feature = "files")]
        FileFormat::Mail => crate::mail::eml::open(text::start_of(&bytes), embedded),
        #[cfg(not(feature = "files"))]
        FileFormat::Mail if !has_base64(&bytes) => text::open(&bytes, "", embedded),
        #[cfg(not(feature = "files"))]
        _ => Err(needs_feature("files")),
    }
}

#[cfg(not(feature = "ocr"))]
fn unread_picture() -> Vec<Box<dyn Section>> {
    let cause = FileError::new(crate::FileErrorKind::NoOcr, "OCR needs the feature `files`");
    let mut page = crate::Page::default();
    page.unread.push(cause.into());
    vec![Box::new(vec![page])]
}

/// Mail that has no encoded part can be read as the text that it is.
#[cfg(not(feature = "files"))]
fn has_base64(mail: &[u8]) -> bool {
    mail.windows(6)
        .any(|word| word.eq_ignore_ascii_case(b"base64"))
}

#[cfg(not(feature = "files"))]
fn needs_feature(feature: &str) -> FileError {
    let message = format!("its format needs the feature `{feature}`");
    FileError::new(crate::FileErrorKind::Unsupported, message)
}
