//! Reads any bytes as a PDF or a picture, and as what a page draws.

#![no_main]

use std::time::Duration;

use repair_files::{File, FileLimits, FileOptions};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut limits = FileLimits::default();
    limits.unpacked_bytes = 4 << 20;
    limits.pixels = 4 << 20;
    limits.time = Duration::from_secs(2);
    limits.ocr_time = Duration::from_secs(2);
    let options = FileOptions::new().name("a.pdf").without_ocr().limits(limits);
    for file in [bytes.to_vec(), drawn_on_a_page(bytes)] {
        let pages = File::open(file, &options).and_then(|file| file.pages());
        for page in pages.unwrap_or_default() {
            assert!(!page.text.contains('\x0c'));
            let mut end = 0;
            for word in page.words {
                assert!(page.text[end..word.span.start].trim().is_empty());
                end = word.span.end;
                let bounds = word.bounds;
                assert!(0.0 <= bounds.left && bounds.left <= bounds.right && bounds.right <= 1.0);
                assert!(0.0 <= bounds.top && bounds.top <= bounds.bottom && bounds.bottom <= 1.0);
            }
        }
    }
});

/// Random bytes are seldom a PDF, but often get some way as its drawing commands or annotations.
fn drawn_on_a_page(bytes: &[u8]) -> Vec<u8> {
    let head = format!(
        "%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /MediaBox [0 0 99 99] /Contents 4 0 R /Annots [5 0 R] >> endobj
4 0 obj << /Length {} >> stream\n",
        bytes.len()
    );
    let between = b"\nendstream endobj\n5 0 obj << /Subtype /Widget /Rect [9 9 90 30] ";
    let end = b" >> endobj\ntrailer << /Root 1 0 R >>";
    [head.as_bytes(), bytes, between, bytes, end].concat()
}
