//! The pages of a document's text, each with the page of the file that it was read from.

use std::ops::Range;

use super::document::PART_SEPARATOR;
use super::{Document, Part, SourceFile};

/// One page of a [`Document`]'s text. A sheet is a page, and so is a text that has no form feed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DocumentPage {
    /// Its bytes in [`Document::text`].
    pub span: Range<usize>,
    /// The position among [`Document::files`] of the file that it is of.
    pub file: Option<usize>,
    /// Its number in that file, or else in its text, from 1.
    pub number: usize,
}

impl Document {
    /// The pages of its text, in order. A text that was edited since it was read is of no file.
    pub fn pages(&self) -> Vec<DocumentPage> {
        let mut files: Vec<_> = self.files().enumerate().collect();
        let has_one_file = files.len() == 1;
        let mut pages = Vec::new();
        let mut start = 0;
        for text in self.parts.iter().filter_map(Part::as_text) {
            let own = files.iter().position(|(_, file)| file.text.begins(text));
            // Only its words tell where an excerpt is from, and they do not tell from which file.
            let own = own
                .map(|at| files.remove(at))
                .filter(|(_, file)| !file.is_excerpt || (has_one_file && !file.words.is_empty()));
            let spans = match own {
                Some((_, file)) if file.is_excerpt => pages_of_words(text, file),
                _ => pages_between_form_feeds(text),
            };
            pages.extend(spans.into_iter().map(|(number, span)| DocumentPage {
                span: start + span.start..start + span.end,
                file: own.map(|(position, _)| position),
                number,
            }));
            start += text.len() + PART_SEPARATOR.len();
        }
        pages
    }
}

fn pages_between_form_feeds(text: &str) -> Vec<(usize, Range<usize>)> {
    let mut start = 0;
    let spans = text.split('\x0c').map(|page| {
        let span = start..start + page.len();
        start = span.end + 1;
        span
    });
    (1..).zip(spans).collect()
}

fn pages_of_words(text: &str, file: &SourceFile) -> Vec<(usize, Range<usize>)> {
    let mut pages: Vec<(usize, Range<usize>)> = Vec::new();
    for words in file.words.chunk_by(|a, b| a.bounds.page == b.bounds.page) {
        let start = pages.last_mut().map_or(0, |(_, last)| {
            last.end = text
                .floor_char_boundary(words[0].span.start)
                .max(last.start);
            last.end
        });
        pages.push((words[0].bounds.page, start..text.len()));
    }
    pages
}
