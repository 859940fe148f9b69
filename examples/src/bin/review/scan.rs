//! Stands in for OCR, so that the scan's letter is the same on every machine.

use std::path::Path;

use repair_core::files::{Bounds, FileError, Ocr, OcrRequest, OcrWord};

/// The width and height of the picture that was read.
const PIXELS: (f32, f32) = (720.0, 860.0);

/// What Tesseract read: each word, its edges in pixels, and its confidence.
pub struct RecordedOcr(Vec<(String, [f32; 4], f32)>);

impl RecordedOcr {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Ok(Self(serde_json::from_slice(&std::fs::read(path)?)?))
    }
}

impl Ocr for RecordedOcr {
    fn read(&self, _: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
        let (width, height) = PIXELS;
        let words = self.0.iter().map(|(text, edges, confidence)| {
            let [left, top, right, bottom] = edges;
            let bounds = Bounds {
                left: left / width,
                top: top / height,
                right: right / width,
                bottom: bottom / height,
            };
            OcrWord::new(text, bounds, *confidence)
        });
        Ok(words.collect())
    }
}
