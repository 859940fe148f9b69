//! Reading text from pictures.

#[cfg(feature = "ocr")]
mod session;
#[cfg(feature = "ocr")]
mod tesseract;

use std::time::Duration;

#[cfg(feature = "ocr")]
pub(crate) use self::session::OcrSession;
use crate::{Bounds, FileError, Picture};

/// An engine that reads the words in a picture, such as a cloud service.
///
/// It is called from several threads at once, with one page each.
pub trait Ocr: Send + Sync {
    /// The words in the order of reading. An error leaves the page [`Unread`](crate::Unread).
    fn read(&self, request: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError>;
}

/// What an [`Ocr`] engine is asked to read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OcrRequest<'a> {
    /// The page.
    pub picture: &'a Picture,
    /// The languages that the user named, if any.
    pub languages: &'a [String],
    /// After how long the engine should give up.
    pub timeout: Duration,
}

/// A word that an [`Ocr`] engine has read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OcrWord {
    /// Its letters, in the order of reading.
    pub text: String,
    /// Its box in the picture.
    pub bounds: Bounds,
    /// How sure the engine is, from 0 to 1.
    pub confidence: f32,
}

impl OcrWord {
    /// A word with its box and confidence.
    pub fn new(text: impl Into<String>, bounds: Bounds, confidence: f32) -> Self {
        Self {
            text: text.into(),
            bounds,
            confidence,
        }
    }
}
