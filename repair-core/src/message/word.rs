//! The words of a document's pages: where each one stands, and how sure OCR is of it.

use std::ops::Range;

use super::document::PART_SEPARATOR;
use super::{Document, Part};
use crate::issue::{Evidence, PageBox};

/// A word of a PDF or a picture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Word {
    /// Its bytes in [`Document::text`].
    pub span: Range<usize>,
    /// Where its page shows it. The page is counted in the word's own file.
    pub bounds: PageBox,
    /// How sure OCR is of it, in percent. `None` if the file holds it as text.
    pub confidence: Option<u8>,
    /// Whether OCR is so unsure of it that a value which rests on it goes to a person.
    pub is_doubtful: bool,
}

impl Word {
    /// The same word, where the text that began at `from` now begins at `to`.
    fn moved(&self, from: usize, to: usize) -> Self {
        let moved = |at: usize| at.saturating_sub(from).saturating_add(to);
        Self {
            span: moved(self.span.start)..moved(self.span.end),
            ..self.clone()
        }
    }
}

impl Document {
    /// The words of the PDFs and pictures that it was opened from, in the order of its text.
    ///
    /// A file whose text has been edited since has none.
    pub fn words(&self) -> Vec<Word> {
        WordIndex::of(self).words
    }
}

/// Finds the words at any bytes of a document's text.
#[derive(Debug, Default)]
pub(crate) struct WordIndex {
    words: Vec<Word>,
    /// Whether a text with doubtful words was edited, so that any word of the document may be one.
    has_lost_doubts: bool,
}

impl WordIndex {
    pub fn of(document: &Document) -> Self {
        let mut index = Self::default();
        let mut files: Vec<_> = document
            .files()
            .filter(|file| !file.words.is_empty())
            .collect();
        let mut start = 0;
        for text in document.parts.iter().filter_map(Part::as_text) {
            if let Some(position) = files.iter().position(|file| file.text.begins(text)) {
                let words = files.remove(position).words.iter();
                index.words.extend(words.map(|word| word.moved(0, start)));
            }
            start += text.len() + PART_SEPARATOR.len();
        }
        let mut lost = files.iter().flat_map(|file| file.words.iter());
        index.has_lost_doubts = lost.any(|word| word.is_doubtful);
        index
    }

    pub fn doubtful(&self) -> impl Iterator<Item = &Word> {
        self.words.iter().filter(|word| word.is_doubtful)
    }

    pub fn has_doubts(&self) -> bool {
        self.has_lost_doubts || self.doubtful().next().is_some()
    }

    pub fn is_doubtful(&self, spans: &[Range<usize>]) -> bool {
        let mut words = spans.iter().flat_map(|span| self.within(span));
        (self.has_lost_doubts && !spans.is_empty()) || words.any(|word| word.is_doubtful)
    }

    /// Gives the evidence a box around its words on each line.
    pub fn add_boxes(&self, evidence: &mut Evidence) {
        let mut boxes: Vec<PageBox> = Vec::new();
        for word in evidence.spans().iter().flat_map(|span| self.within(span)) {
            match boxes.last_mut() {
                Some(last) if let Some(joined) = last.joined(word.bounds) => *last = joined,
                _ => boxes.push(word.bounds),
            }
        }
        evidence.set_boxes(boxes);
    }

    /// The words that overlap these bytes.
    fn within(&self, span: &Range<usize>) -> impl Iterator<Item = &Word> + use<'_> {
        let first = self
            .words
            .partition_point(|word| word.span.end <= span.start);
        let end = span.end;
        self.words[first..]
            .iter()
            .take_while(move |word| word.span.start < end)
    }
}

#[cfg(feature = "extractor")]
impl Document {
    /// The whole document as the only part of a long one. What is unread is left out, since it is
    /// reported once for the whole, and says nothing against any one item.
    pub(crate) fn as_excerpt(&self) -> Self {
        self.with_only(self.parts.clone())
    }

    fn with_only(&self, parts: Vec<Part>) -> Self {
        let mut files = self.files.clone();
        for file in &mut files.0 {
            file.unread.retain(|_| file.is_sent_instead);
            file.is_excerpt = true;
        }
        Self {
            id: self.id.clone(),
            parts,
            markup: self.markup,
            locale: self.locale.clone(),
            files,
        }
    }
}

#[cfg(feature = "extractor")]
impl WordIndex {
    /// An [excerpt](Document::as_excerpt) whose `text` is made of lines of `whole`, with their words.
    ///
    /// `lines` gives each line's bytes in `whole`, and where it starts in `text`.
    pub fn excerpt(
        &self,
        whole: &Document,
        text: String,
        lines: impl IntoIterator<Item = (Range<usize>, usize)>,
    ) -> Document {
        let mut excerpt = whole.with_only(Vec::new());
        // Words that do not fit the excerpt's text make all of it doubtful, as they do in `whole`.
        if !self.has_lost_doubts {
            let words = lines.into_iter().flat_map(|(line, start)| {
                let words = self.within(&line);
                words.map(move |word| word.moved(line.start, start))
            });
            let mut words = Some(words.collect());
            for file in &mut excerpt.files.0 {
                file.text = text.as_str().into();
                file.words = words.take().unwrap_or_default();
            }
        }
        excerpt.with_part(text)
    }
}
