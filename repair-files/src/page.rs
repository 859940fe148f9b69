use std::ops::Range;

use crate::FileError;

/// Below this confidence a word is doubtful. On receipts, Tesseract misreads one number in four
/// between 0.7 and 0.9, and one in sixty above that.
const MIN_CONFIDENCE: f32 = 0.9;

/// What one page shows. In a format without pages, this is a sheet, a message or the whole text.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Page {
    /// The text, with rows kept as rows and cells two or more spaces apart. It has no form feed.
    pub text: String,
    /// The words in the order of the text. There are none in a format that has no fixed layout.
    pub words: Vec<Word>,
    /// What the page shows and the text lacks.
    pub unread: Vec<Unread>,
    /// A sheet's cells, row by row, if they were [asked for](crate::FileOptions::with_cells).
    pub cells: Vec<SheetCell>,
}

/// A cell of a sheet that shows something.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SheetCell {
    /// Its row, from 0.
    pub row: usize,
    /// Its column, from 0.
    pub column: usize,
    /// What it holds, with its line breaks.
    pub text: String,
}

impl Page {
    /// Whether OCR read any of its words, now or when the file was made.
    pub fn is_ocr(&self) -> bool {
        self.words
            .iter()
            .any(|word| word.origin != WordOrigin::Text)
    }
}

impl From<String> for Page {
    /// A page that has no fixed layout.
    fn from(text: String) -> Self {
        Self {
            text,
            ..Self::default()
        }
    }
}

/// A word, and where its page shows it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Word {
    /// Its bytes in [`Page::text`].
    pub span: Range<usize>,
    /// Its box on the page.
    pub bounds: Bounds,
    /// How it was read.
    pub origin: WordOrigin,
}

impl Word {
    /// Whether OCR is so unsure of it that a person should look at a value that rests on it.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.origin, WordOrigin::Ocr { confidence } if confidence < MIN_CONFIDENCE)
    }
}

/// How a [`Word`] was read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WordOrigin {
    /// The file holds it as text.
    Text,
    /// It is in the invisible layer that earlier OCR laid over a scan, which records no confidence.
    OcrLayer,
    /// OCR read it from the page's picture.
    Ocr {
        /// How sure the engine is, from 0 to 1.
        confidence: f32,
    },
}

/// A box in fractions of a picture's width and height, from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The left edge, from 0 to 1.
    pub left: f32,
    /// The top edge.
    pub top: f32,
    /// The right edge.
    pub right: f32,
    /// The bottom edge.
    pub bottom: f32,
}

/// Something that a page shows and that could not be read, such as a scan when OCR is missing.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unread {
    /// What it is, and why it was not read.
    pub cause: FileError,
    /// Where it is, if it is only a part of a page with a fixed layout.
    pub bounds: Option<Bounds>,
}

impl From<FileError> for Unread {
    fn from(cause: FileError) -> Self {
        let bounds = None;
        Self { cause, bounds }
    }
}

/// A picture of a page, turned as a viewer shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The picture as a PNG file.
    pub png: Vec<u8>,
    /// Its width in pixels.
    pub width: u32,
    /// Its height in pixels.
    pub height: u32,
}
