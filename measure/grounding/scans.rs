//! Scans of receipts, read by OCR.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use repair_files::{File, FileOptions, Page, WordOrigin};

/// The lower ends of the bands of confidence, in percent.
const BANDS: [u8; 6] = [0, 50, 70, 80, 85, 90];

/// For each band of confidence, the numbers that OCR read and those that the transcript lacks.
#[derive(Default)]
pub struct Misreadings(BTreeMap<u8, [usize; 2]>);

impl Misreadings {
    pub fn add(&mut self, page: &Page, transcript: &str) {
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit() && c != '.', "");
        let printed: Vec<_> = transcript.lines().map(digits).collect();
        for word in &page.words {
            let number = digits(&page.text[word.span.clone()]);
            let number = number.trim_matches('.');
            if let WordOrigin::Ocr { confidence } = word.origin
                && number.len() > 2
                && let Some(&band) = BANDS
                    .iter()
                    .rfind(|&&it| f32::from(it) <= confidence * 100.0)
            {
                let [read, wrong] = self.0.entry(band).or_default();
                *read += 1;
                *wrong += usize::from(!printed.iter().any(|line| line.contains(number)));
            }
        }
    }

    pub fn print(&self) {
        if !self.0.is_empty() {
            println!("\n| Confidence from | Numbers | Misread |\n| --- | --- | --- |");
        }
        for (band, [read, wrong]) in &self.0 {
            println!("| {band}% | {read} | {wrong} |");
        }
    }
}

/// The page of `receipt-ID.jpg`, if the folder has that file.
pub fn read(folder: &Path, id: &str) -> Result<Option<Page>, Box<dyn Error>> {
    let path = folder.join(format!("receipt-{id}.jpg"));
    if !path.exists() {
        return Ok(None);
    }
    let page = File::open(fs::read(path)?, &FileOptions::new())?
        .pages()?
        .remove(0);
    for unread in &page.unread {
        eprintln!("receipt {id}: {}", unread.cause);
    }
    Ok(Some(page))
}

/// The text with its doubtful words struck out, which leaves what can pass without a person.
pub fn sure_text(page: &Page) -> String {
    let mut text = page.text.clone();
    for word in page.words.iter().filter(|word| word.is_doubtful()) {
        text.replace_range(word.span.clone(), &"?".repeat(word.span.len()));
    }
    text
}
