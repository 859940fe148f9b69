//! The text layer of a PDF.

mod canvas;
mod damage;
mod layout;

use std::fmt::Display;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};

use self::canvas::Canvas;
use super::{MAX_BYTES, OpenError, OpenErrorKind};

const MAX_TIME: Duration = Duration::from_secs(30);

/// The parser recurses into nested objects and forms, with large frames in a debug build.
const STACK_BYTES: usize = 64 << 20;

/// The text of each page, with a form feed between them.
///
/// A thread of its own keeps a panic or an endless loop of the parser from the caller.
pub(super) fn text(bytes: Vec<u8>) -> Result<String, OpenError> {
    let deadline = Instant::now() + MAX_TIME;
    let (sender, receiver) = mpsc::channel();
    let reader = thread::Builder::new().stack_size(STACK_BYTES);
    let reader = reader.spawn(move || drop(sender.send(read(bytes, deadline))));
    let reader = reader.map_err(OpenError::io)?;
    match receiver.recv_timeout(MAX_TIME) {
        Ok(text) => text,
        Err(RecvTimeoutError::Timeout) => Err(too_slow()),
        Err(RecvTimeoutError::Disconnected) => {
            let limit = reader.join().err().and_then(|it| it.downcast().ok());
            Err(limit.map_or_else(|| broken("the parser failed on it"), |limit| *limit))
        }
    }
}

fn read(bytes: Vec<u8>, deadline: Instant) -> Result<String, OpenError> {
    let ending = damage::check_ending(&bytes);
    let pdf = Pdf::new(bytes).map_err(|cause| match cause {
        LoadPdfError::Decryption(_) => {
            let message = "the PDF is encrypted: save a copy without its password";
            OpenError::new(OpenErrorKind::Encrypted, message)
        }
        LoadPdfError::Invalid => broken("it is cut off, damaged, or no PDF at all"),
    })?;
    ending?;
    damage::check(&pdf)?;

    let cache = InterpreterCache::new();
    let (mut text, mut first_scan, mut has_ocr) = (String::new(), None, false);
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let canvas = Canvas::of(page, &cache, deadline);
        let is_picture = canvas.is_mostly_pictures();
        has_ocr |= canvas.has_ocr;
        let page = layout::page(canvas.glyphs);
        if is_illegible(&page) {
            return Err(no_text(format_args!(
                "the fonts on page {number} of the PDF give no text for their glyphs"
            )));
        }
        if is_picture && page.trim().is_empty() {
            first_scan.get_or_insert(number);
        }
        text.extend((number > 1).then_some('\x0c'));
        text.push_str(&page);
        if text.len() > MAX_BYTES {
            return Err(OpenError::too_large("the PDF's text"));
        }
    }
    match first_scan {
        _ if text.trim().is_empty() => Err(no_text("the PDF has no text layer, as in a scan")),
        // After OCR, a page that still has no text is blank.
        Some(number) if !has_ocr => Err(no_text(format_args!(
            "page {number} of the PDF is a scan or picture with no text layer"
        ))),
        _ => Ok(text),
    }
}

fn is_illegible(page: &str) -> bool {
    let printed = page.chars().filter(|it| !it.is_whitespace()).count();
    page.matches(char::REPLACEMENT_CHARACTER).count() > printed / 4
}

fn no_text(why: impl Display) -> OpenError {
    let message =
        format!("{why}: run OCR on it, or send the PDF itself to a model that reads scans");
    OpenError::new(OpenErrorKind::NoText, message)
}

fn broken(why: impl Display) -> OpenError {
    OpenError::new(OpenErrorKind::Broken, format!("the PDF is broken: {why}"))
}

fn too_slow() -> OpenError {
    let message = format!("the PDF takes more than {MAX_TIME:?} to read");
    OpenError::new(OpenErrorKind::TooLarge, message)
}
