//! The options that say how files are opened.

use std::env;

use clap::Args;
use repair_core::{Locale, OpenOptions, Pictures};

use crate::setup::with;

#[derive(Args, Clone)]
pub struct Opening {
    /// Send a PDF that needs OCR as it is, beside its text, to a model that reads scans
    #[arg(long, help_heading = "Files")]
    scans: bool,
    /// Send only the text of an image, to a model that does not see
    #[arg(long, conflicts_with_all = ["scans", "no_ocr"], help_heading = "Files")]
    text_only: bool,
    /// The languages for OCR, as Tesseract names them, such as deu,eng [default: eng]
    #[arg(
        long,
        value_name = "CODES",
        value_delimiter = ',',
        help_heading = "Files"
    )]
    ocr_language: Vec<String>,
    /// Run no OCR
    #[arg(long, conflicts_with = "ocr_language", help_heading = "Files")]
    no_ocr: bool,
    #[expect(clippy::doc_markdown, reason = "it is the help text")]
    /// The password of encrypted PDFs [default: $REPAIR_PASSWORD]
    #[arg(long, value_name = "TEXT", help_heading = "Files")]
    password: Option<String>,
    /// The documents' language and country, as in de-CH, which settles 1,250 and 03/04/2026
    #[arg(long, value_name = "TAG", value_parser = locale, help_heading = "Reading")]
    pub locale: Option<Locale>,
}

impl Opening {
    pub fn options(&self) -> OpenOptions {
        let pictures = match (self.scans, self.text_only) {
            (true, _) => Pictures::ImagesAndScans,
            (_, true) => Pictures::None,
            _ => Pictures::Images,
        };
        let options = OpenOptions::new()
            .pictures(pictures)
            .languages(&self.ocr_language);
        let options = if self.no_ocr {
            options.without_ocr()
        } else {
            options
        };
        let password = self
            .password
            .clone()
            .or_else(|| env::var("REPAIR_PASSWORD").ok());
        with(options, password, OpenOptions::password)
    }
}

fn locale(tag: &str) -> Result<Locale, &'static str> {
    Locale::new(tag).ok_or("it must name a known language and country, as de-CH does")
}
