//! A document's text without its markup.

use std::ops::Range;
use std::sync::Arc;

#[cfg(feature = "markup")]
use super::markup;
use super::rewrite::{Edits, Offsets};
use super::{csv, glyphs};
use crate::message::Markup;

/// Markup is edited out and nothing is laid out anew, so columns stay where they were.
pub(crate) struct Plain {
    text: Arc<str>,
    /// The length of the running text. After it stand the addresses of links and the like.
    body: usize,
    passes: Vec<Offsets>,
}

impl Plain {
    pub(crate) fn new(text: Arc<str>, markup: Option<Markup>) -> Self {
        let mut plain = Self {
            body: text.len(),
            text,
            passes: Vec::new(),
        };
        #[cfg(feature = "markup")]
        if markup != Some(Markup::Plain) {
            plain.edit(markup::colours);
            if markup != Some(Markup::Html) {
                plain.edit(|text| markup::markdown(text, markup.is_some()));
            }
            plain.edit(|text| markup::tags(text, markup == Some(Markup::Html)));
            plain.edit(markup::entities);
        }
        plain.edit(glyphs::edits);
        if markup.is_none() {
            plain.edit(csv::edits);
        }
        plain
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn body(&self) -> &str {
        &self.text[..self.body]
    }

    /// The bytes of the original that `span` of this text came from.
    pub(crate) fn original(&self, span: Range<usize>) -> Range<usize> {
        self.passes
            .iter()
            .rev()
            .fold(span, |span, pass| pass.back(span))
    }

    fn edit(&mut self, pass: impl FnOnce(&str) -> Edits) {
        if let Some((text, offsets)) = pass(&self.text).apply(&self.text) {
            (self.text, self.body) = (text.into(), offsets.forward(self.body));
            self.passes.push(offsets);
        }
    }
}
