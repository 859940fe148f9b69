//! Documents from files, which the crate `repair-files` reads.

mod error;
mod options;
mod pages;

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use repair_files::{FileErrorKind, FileFormat, Page};

pub use error::{OpenError, OpenErrorKind};
pub use options::{OpenOptions, Pictures};

use crate::message::{Document, Markup, Original, Part};

const MAX_BYTES: usize = 32 << 20;

/// The formats of picture that models take.
const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "image/gif"];

impl Document {
    /// Reads a file of up to 32 MiB, and names the document after it. This blocks.
    ///
    /// | File | Becomes | Feature |
    /// | --- | --- | --- |
    /// | PDF | Its text, laid out in rows and columns, with a form feed between pages | `pdf`, and `files` for OCR |
    /// | Text, CSV, Markdown or HTML, in any encoding | Its text, with the [`Markup`] that its extension names | `pdf` |
    /// | PNG, JPEG, WebP, GIF | An image, with the text that OCR finds in it | `pdf`, and `files` for OCR |
    /// | TIFF, BMP | The text that OCR finds in it | `files` |
    /// | DOCX, XLSX, XLS, ODT, ODS, RTF, EML, MSG | Its text, and then that of its pictures and attachments | `files` |
    ///
    /// A PDF itself is not sent, so a model that reads only text will do. If a part of the file is
    /// left [unread](crate::SourceFile::unread), no record from the document is valid.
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
        Self::open_with(path, &OpenOptions::new())
    }

    /// [Opens](Self::open) a file with a password, other languages for OCR, or other options.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self, OpenError> {
        let path = path.as_ref();
        let name = path.file_name().unwrap_or(path.as_os_str());
        let options = options.clone().name(name.to_string_lossy());
        let file = File::open(path).map_err(OpenError::io);
        let document = file.and_then(|file| read(file, Some(path), &options));
        document.map_err(|error| error.of_file(path))
    }

    /// Reads an upload or a stream as [`open`](Self::open) reads a file. It names no id or markup.
    ///
    /// It needs the feature `pdf`.
    pub fn read(bytes: impl Read) -> Result<Self, OpenError> {
        Self::read_with(bytes, &OpenOptions::new())
    }

    /// [Reads](Self::read) an upload with its name, a password, or other options.
    pub fn read_with(bytes: impl Read, options: &OpenOptions) -> Result<Self, OpenError> {
        read(bytes, None, options)
    }
}

fn read(
    file: impl Read,
    path: Option<&Path>,
    options: &OpenOptions,
) -> Result<Document, OpenError> {
    let bytes = bytes_of(file)?;
    let name = options.name.as_deref().unwrap_or_default();
    let format = FileFormat::of(&bytes, name);
    let opened = repair_files::File::open(Arc::clone(&bytes), &options.file.clone().name(name));
    let pages = match opened.and_then(|file| file.pages()) {
        // A model may still make out an image that our decoder cannot.
        Err(cause)
            if is_sent_as_image(format, options) && cause.kind() != FileErrorKind::TooLarge =>
        {
            let mut page = Page::default();
            page.unread.push(cause.into());
            vec![page]
        }
        pages => pages.map_err(OpenError::of_reader)?,
    };
    let text = pages::text(&pages);
    if text.len() > MAX_BYTES {
        return Err(OpenError::too_large("its text"));
    }
    let mut file = pages::source_file(&pages, &text);
    let has_text = !text.trim().is_empty();

    let is_scan = format == FileFormat::Pdf && (!has_text || pages.iter().any(pages::needs_ocr));
    let picture = match format {
        FileFormat::Picture(kind) if is_sent_as_image(format, options) => {
            Some(Part::image(kind, Arc::clone(&bytes)))
        }
        _ if is_scan && options.pictures == Pictures::ImagesAndScans => {
            Some(Part::pdf(Arc::clone(&bytes)))
        }
        _ => None,
    };
    let mut document = match picture {
        Some(picture) if has_text && file.unread.is_empty() => {
            Document::from(picture).with_transcript(text)
        }
        // A part of the text is no transcript, since a value could be printed in the rest.
        Some(picture) => {
            file.words = Arc::default();
            file.is_sent_instead = true;
            picture.into()
        }
        None if has_text => text.into(),
        None => return Err(no_text(&pages, format)),
    };

    document.id.clone_from(&options.name);
    document.markup = markup(name).filter(|_| format == FileFormat::Text);
    let is_only_text = format == FileFormat::Text && pages.len() == 1 && file.unread.is_empty();
    if !is_only_text {
        file.original = Some(Original::new(bytes, options.name.as_deref(), path));
        document.files.0.push(file);
    }
    Ok(document)
}

fn bytes_of(file: impl Read) -> Result<Arc<[u8]>, OpenError> {
    let mut bytes = Vec::new();
    let read = file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(OpenError::io)? > MAX_BYTES {
        return Err(OpenError::too_large("it"));
    }
    Ok(bytes.into())
}

fn is_sent_as_image(format: FileFormat, options: &OpenOptions) -> bool {
    let is_taken = matches!(format, FileFormat::Picture(kind) if IMAGE_TYPES.contains(&kind));
    is_taken && options.pictures != Pictures::None
}

fn no_text(pages: &[Page], format: FileFormat) -> OpenError {
    let what = match format {
        FileFormat::Pdf => "the PDF has no text layer",
        FileFormat::Text => "it is empty",
        _ => "it has no text",
    };
    let message = match pages.iter().flat_map(|page| &page.unread).next() {
        Some(unread) => format!("{what}: {}", unread.cause),
        None => what.to_owned(),
    };
    OpenError::new(OpenErrorKind::NoText, message)
}

fn markup(name: &str) -> Option<Markup> {
    match Path::new(name).extension()?.to_ascii_lowercase().to_str()? {
        "md" | "markdown" => Some(Markup::Markdown),
        "html" | "htm" | "xhtml" => Some(Markup::Html),
        _ => None,
    }
}
