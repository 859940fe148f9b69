//! The text layer of a PDF.

mod canvas;
mod damage;
mod layout;

use std::fmt::Display;
use std::sync::Arc;

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::canvas::Canvas;
use crate::budget::Budget;
use crate::file::Section;
use crate::{FileError, FileErrorKind, FileOptions, Page};

pub(crate) fn open(
    bytes: Arc<[u8]>,
    options: &FileOptions,
    budget: &Budget,
) -> Result<Box<dyn Section>, FileError> {
    let ending = damage::check_ending(&bytes);
    let password = options.password.as_deref().unwrap_or_default();
    let pdf = Pdf::new_with_password(Arc::new(bytes), password).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => {
            let message = "the PDF is encrypted: save a copy without its password";
            FileError::new(FileErrorKind::Encrypted, message)
        }
        LoadPdfError::Invalid => broken("it is cut off, damaged, or no PDF at all"),
    })?;
    ending?;
    damage::check(&pdf, budget)?;

    let cache = InterpreterCache::new();
    let (mut pages, mut scans, mut has_ocr) = (Vec::new(), Vec::new(), false);
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let canvas = Canvas::of(page, &cache, budget);
        let is_picture = canvas.is_mostly_pictures();
        has_ocr |= canvas.has_ocr;
        let mut page = Page::from(layout::page(canvas.glyphs));
        if is_illegible(&page.text) {
            let why =
                format!("the fonts on page {number} of the PDF give no text for their glyphs");
            page.unread.push(needs_ocr(why).into());
        }
        if is_picture && page.text.trim().is_empty() {
            scans.push(number);
        }
        pages.push(page);
    }
    // After OCR, a page that still has no text is blank.
    for number in scans.into_iter().filter(|_| !has_ocr) {
        let why = format!("page {number} of the PDF is a scan or picture with no text layer");
        pages[number - 1].unread.push(needs_ocr(why).into());
    }
    Ok(Box::new(pages))
}

fn is_illegible(page: &str) -> bool {
    let printed = page.chars().filter(|it| !it.is_whitespace()).count();
    page.matches(char::REPLACEMENT_CHARACTER).count() > printed / 4
}

fn needs_ocr(why: impl Display) -> FileError {
    let message =
        format!("{why}: run OCR on it, or send the PDF itself to a model that reads scans");
    FileError::new(FileErrorKind::NoOcr, message)
}

fn broken(why: impl Display) -> FileError {
    FileError::new(FileErrorKind::Broken, format!("the PDF is broken: {why}"))
}
