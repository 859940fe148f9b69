//! The PDFs in `cases/`, each with what its text must and must not have.

use std::path::Path;

use repair_files::{FileErrorKind, FileOptions, Page};
use serde::Deserialize;

use super::{collapsed, read};

/// These show text that only OCR can read.
const SCANS: [&str; 3] = ["scan-with-stamp-a", "scan-beside-ocr-a", "outlined-page-a"];

#[derive(Deserialize)]
struct Case {
    id: String,
    file: String,
    contains: Vec<String>,
    lacks: Vec<String>,
    why: String,
    #[serde(default)]
    refusal_ok: bool,
}

impl Case {
    fn all() -> impl Iterator<Item = Self> {
        let lines = include_str!("cases/cases.jsonl").lines();
        lines.map(|line| serde_json::from_str(line).unwrap())
    }

    fn bytes(&self) -> Vec<u8> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("reading/pdf/cases");
        std::fs::read(folder.join(&self.file)).unwrap()
    }

    fn check(&self, pages: &[Page]) {
        let texts: Vec<_> = pages.iter().map(|page| collapsed(&page.text)).collect();
        let text = texts.join(" ");
        let is_right = self.contains.iter().all(|part| text.contains(part))
            && !self.lacks.iter().any(|part| text.contains(part))
            && pages.iter().all(|page| page.unread.is_empty());
        assert!(is_right, "{}: {}\n{pages:#?}", self.id, self.why);
    }
}

#[test]
fn each_case_is_read_as_shown_or_says_what_it_lacks() {
    for case in Case::all() {
        let pages = read(case.bytes(), &FileOptions::new().without_ocr());
        if case.refusal_ok {
            assert!(pages.unwrap_err().to_string().contains("XFA"));
        } else if SCANS.contains(&&*case.id) {
            let pages = pages.unwrap();
            assert_eq!(pages[0].unread, [], "{}", case.id);
            assert_eq!(pages[1].unread[0].cause.kind(), FileErrorKind::NoOcr);
        } else {
            case.check(&pages.unwrap());
        }
    }
}

#[test]
#[ignore = "needs Tesseract: tests/system/ocr"]
fn tesseract_reads_the_cases_that_are_scans() {
    for case in Case::all().filter(|case| SCANS.contains(&&*case.id)) {
        case.check(&read(case.bytes(), &FileOptions::new()).unwrap());
    }
}
