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
///
/// The default engine is the program `tesseract`. It reads as many pages at once as there are cores,
/// and only those pages' pictures are in memory. A debug build draws a scan many times more slowly than
/// a release build, unless you set `opt-level = 2` under `[profile.dev.package."*"]`.
///
/// ```
/// use repair_files::{Bounds, FileError, Ocr, OcrRequest, OcrWord};
///
/// struct Cloud;
///
/// impl Ocr for Cloud {
///     fn read(&self, request: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
///         // Send `request.picture.png`, and give up after `request.timeout`.
///         // Boxes are fractions of the picture.
///         let bounds = Bounds { left: 0.1, top: 0.1, right: 0.2, bottom: 0.12 };
///         Ok(vec![OcrWord::new("Total", bounds, 0.98)])
///     }
/// }
/// ```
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
