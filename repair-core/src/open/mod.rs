//! Documents from files.

mod error;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use repair_files::FileOptions;

pub use error::{OpenError, OpenErrorKind};

use crate::message::{Document, Markup, Part};

const MAX_BYTES: usize = 32 << 20;

impl Document {
    /// Reads a file of up to 32 MiB, and names the document after it. This blocks.
    ///
    /// It needs the feature `pdf`.
    ///
    /// | File | Becomes |
    /// | --- | --- |
    /// | PDF | Its text layer, laid out in rows and columns, with a form feed between pages |
    /// | Text, Markdown or HTML, in UTF-8 or in UTF-16 with a byte order mark | Its text, with the [`Markup`] that its extension names |
    /// | PNG, JPEG, WebP, GIF | An image |
    ///
    /// The PDF itself is not sent, so a model that reads only text will do.
    ///
    /// ```no_run
    /// use repair_core::{Document, OpenErrorKind, Part};
    ///
    /// let document = match Document::open("invoice.pdf") {
    ///     Err(scan) if scan.kind() == OpenErrorKind::NoText => {
    ///         Part::pdf(std::fs::read("invoice.pdf")?).into()
    ///     }
    ///     opened => opened?,
    /// };
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let file = File::open(path).map_err(OpenError::io);
        let part = file.and_then(|file| part(file, extension == "pdf"));
        let part = part.map_err(|error| error.of_file(path))?;
        let name = path.file_name().unwrap_or(path.as_os_str());
        let mut document = Self::from(part).with_id(name.to_string_lossy());
        document.markup = match extension.to_str() {
            Some("md" | "markdown") => Some(Markup::Markdown),
            Some("html" | "htm" | "xhtml") => Some(Markup::Html),
            _ => None,
        };
        Ok(document)
    }

    /// Reads an upload or a stream as [`open`](Self::open) reads a file. It names no id or markup.
    ///
    /// It needs the feature `pdf`.
    pub fn read(bytes: impl Read) -> Result<Self, OpenError> {
        part(bytes, false).map(Self::from)
    }
}

fn part(file: impl Read, is_named_pdf: bool) -> Result<Part, OpenError> {
    let mut bytes = Vec::new();
    let read = file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(OpenError::io)? > MAX_BYTES {
        return Err(OpenError::too_large("it"));
    }
    if is_named_pdf || bytes.starts_with(b"%PDF-") {
        return pdf_text(bytes).map(Part::Text);
    }
    // Text is tried first, since "GIFT CARD" begins as a GIF does.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if !is_malformed && !text.contains('\0') {
        if text.trim().is_empty() {
            return Err(OpenError::new(OpenErrorKind::NoText, "it is empty"));
        }
        return Ok(text.replace("\r\n", "\n").into());
    }
    match infer::get(&bytes).map(|kind| kind.mime_type()) {
        Some("application/pdf") => pdf_text(bytes).map(Part::Text),
        Some(kind @ ("image/png" | "image/jpeg" | "image/webp" | "image/gif")) => {
            Ok(Part::image(kind, bytes))
        }
        _ => Err(OpenError::new(
            OpenErrorKind::Unsupported,
            "it is not a PDF, a PNG, JPEG, WebP or GIF image, \
             or text in UTF-8 or in UTF-16 with a byte order mark",
        )),
    }
}

/// The text of each page, with a form feed between them.
fn pdf_text(bytes: Vec<u8>) -> Result<String, OpenError> {
    let file = repair_files::File::open(bytes, &FileOptions::new().name("file.pdf"));
    let pages = file
        .and_then(|file| file.pages())
        .map_err(OpenError::of_reader)?;
    let texts: Vec<_> = pages.iter().map(|page| page.text.as_str()).collect();
    let text = texts.join("\x0c");
    if text.len() > MAX_BYTES {
        return Err(OpenError::too_large("the PDF's text"));
    }
    if text.trim().is_empty() {
        let message = "the PDF has no text layer, as in a scan: \
                       run OCR on it, or send the PDF itself to a model that reads scans";
        return Err(OpenError::new(OpenErrorKind::NoText, message));
    }
    match pages.into_iter().flat_map(|page| page.unread).next() {
        Some(unread) => Err(OpenError::of_reader(unread.cause)),
        None => Ok(text),
    }
}
