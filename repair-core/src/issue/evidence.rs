use std::ops::Range;
use std::slice;

use serde::{Deserialize, Serialize};

use super::{PageBox, Path};

/// Where a `grounded` value stands in the source.
///
#[doc = include_str!("evidence.md")]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    path: Path,
    span: Option<Range<usize>>,
    /// Empty for a value in one piece.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    spans: Vec<Range<usize>>,
    /// `None` on the first page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    boxes: Vec<PageBox>,
}

impl Evidence {
    pub(crate) fn at(
        path: Path,
        span: Range<usize>,
        spans: Vec<Range<usize>>,
        page_breaks: usize,
    ) -> Self {
        let page = (page_breaks > 0).then_some(page_breaks + 1);
        Self {
            path,
            span: Some(span),
            spans,
            page,
            boxes: Vec::new(),
        }
    }

    pub(crate) fn unverified(path: Path) -> Self {
        Self {
            path,
            span: None,
            spans: Vec::new(),
            page: None,
            boxes: Vec::new(),
        }
    }

    pub(crate) fn set_boxes(&mut self, boxes: Vec<PageBox>) {
        self.boxes = boxes;
    }

    /// The same place, for the value at another path.
    #[cfg(feature = "extractor")]
    pub(crate) fn moved_to(self, path: Path) -> Self {
        Self { path, ..self }
    }

    /// The value's path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The bytes of the source text from the value's start to its end, or `None` when it is unverified.
    pub fn span(&self) -> Option<Range<usize>> {
        self.span.clone()
    }

    /// The bytes that spell the value: several pieces for a text that runs down a column, and none
    /// when it is unverified.
    pub fn spans(&self) -> &[Range<usize>] {
        match &self.span {
            Some(span) if self.spans.is_empty() => slice::from_ref(span),
            _ => &self.spans,
        }
    }

    /// The page on which the value begins, from 1, or `None` when it is unverified. A form feed ends a page.
    pub fn page(&self) -> Option<usize> {
        self.span.as_ref().map(|_| self.page.unwrap_or(1))
    }

    /// Where the page shows the value: a box for each line of it. There are none unless the document
    /// was opened from a PDF or a picture.
    pub fn boxes(&self) -> &[PageBox] {
        &self.boxes
    }

    /// False when there was no source text to look in, as with an image.
    pub fn is_verified(&self) -> bool {
        self.span.is_some()
    }
}
