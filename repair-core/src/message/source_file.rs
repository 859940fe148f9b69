//! What a document keeps of the files that it was opened from.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::digest::digest_of_bytes;
use super::{Original, Word};

/// A file that a document was opened from: the original, and what is known of its pages.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) original: Option<Original>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) unread: Vec<Unread>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) ocr_pages: Vec<usize>,
    /// The text that the words' spans point into. A document's parts are public, so it may have
    /// been moved or edited since.
    pub(crate) text: TextMark,
    #[serde(
        default,
        with = "shared_words",
        skip_serializing_if = "<[Word]>::is_empty"
    )]
    pub(crate) words: Arc<[Word]>,
    /// Whether the model is sent the file in place of its text, and so sees what is unread.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_sent_instead: bool,
    /// Whether the text is only some lines of the file's, for a part or an item of a long document.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_excerpt: bool,
}

impl SourceFile {
    /// The file itself, or a reference to it. A redacted letter has neither.
    pub fn original(&self) -> Option<&Original> {
        self.original.as_ref()
    }

    /// What its pages show and the document's text lacks.
    pub fn unread(&self) -> &[Unread] {
        &self.unread
    }

    /// The pages that were read by OCR, from 1.
    pub fn ocr_pages(&self) -> &[usize] {
        &self.ocr_pages
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SourceFile")
            .field("original", &self.original)
            .field("unread", &self.unread)
            .field("ocr_pages", &self.ocr_pages)
            .finish_non_exhaustive()
    }
}

/// Something that a file shows and that could not be read, such as a scan when OCR is missing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Unread {
    /// Its page, from 1.
    pub page: usize,
    /// What it is, and why it was not read.
    pub cause: String,
}

impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "page {} was not read in full: {}", self.page, self.cause)
    }
}

/// Recognises a text at the start of a part, whatever white space or other text follows it.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct TextMark {
    size: usize,
    digest: String,
}

impl TextMark {
    pub fn begins(&self, part: &str) -> bool {
        let start = part.as_bytes().get(..self.size);
        start.is_some_and(|start| digest_of_bytes(start) == self.digest)
    }
}

impl From<&str> for TextMark {
    fn from(text: &str) -> Self {
        let text = text.trim_end().as_bytes();
        Self {
            size: text.len(),
            digest: digest_of_bytes(text),
        }
    }
}

/// Takes no part in comparisons, so that a document equals any other with the same content.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct SourceFiles(pub Vec<SourceFile>);

impl SourceFiles {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl PartialEq for SourceFiles {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for SourceFiles {}

impl Hash for SourceFiles {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A document has many thousands of words, so each is stored as a list without keys.
mod shared_words {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serializer};

    use super::Word;
    use crate::issue::PageBox;

    /// Start, end, page, the edges from the left one clockwise, confidence, and whether it is doubtful.
    type StoredWord = (usize, usize, usize, [u16; 4], Option<u8>, bool);

    pub(super) fn serialize<S: Serializer>(words: &[Word], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(words.iter().map(|word| -> StoredWord {
            let PageBox {
                page,
                left,
                top,
                right,
                bottom,
            } = word.bounds;
            let edges = [left, top, right, bottom];
            (
                word.span.start,
                word.span.end,
                page,
                edges,
                word.confidence,
                word.is_doubtful,
            )
        }))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Arc<[Word]>, D::Error> {
        let word = |(start, end, page, [left, top, right, bottom], confidence, is_doubtful): StoredWord| Word {
            span: start..end,
            bounds: PageBox {
                page,
                left,
                top,
                right,
                bottom,
            },
            confidence,
            is_doubtful,
        };
        Ok(Vec::<StoredWord>::deserialize(from)?
            .into_iter()
            .map(word)
            .collect())
    }
}
