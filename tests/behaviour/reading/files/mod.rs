//! `Document::open` on all but PDFs, and what becomes of a file in the loop.

mod letters;
mod limits;
mod mail;
mod scans;
mod sheets;
mod support;
mod text;
mod word;

use serde::Deserialize;

#[derive(Deserialize)]
struct FileCase {
    file: String,
    contains: Vec<String>,
    lacks: Vec<String>,
    why: String,
}

#[test]
fn each_case_has_the_text_that_it_shows() {
    for line in include_str!("cases/cases.jsonl").lines() {
        let case: FileCase = serde_json::from_str(line).unwrap();
        let bytes = support::fixture(&format!("cases/{}", case.file));
        let text = support::collapsed(&support::text(&case.file, bytes));
        let is_in_text = |words: &String| text.contains(words);
        assert!(case.contains.iter().all(is_in_text), "{}: {text}", case.why);
        assert!(!case.lacks.iter().any(is_in_text), "{}: {text}", case.why);
    }
}
