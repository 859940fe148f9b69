//! What is not JSON but has exactly one reading: comments, bare keys, other quotes and literals.

use std::ops::Range;

use super::Tree;
use super::fault::{Expected, Fault};
use super::scan::{self, closing_quote, is_blank, is_json_space, word};
use super::tree::{Content, Fix, Flaw, Span, narrow};

const LITERALS: [(&str, Content); 9] = [
    ("true", Content::Bool(true)),
    ("True", Content::Bool(true)),
    ("TRUE", Content::Bool(true)),
    ("false", Content::Bool(false)),
    ("False", Content::Bool(false)),
    ("FALSE", Content::Bool(false)),
    ("null", Content::Null),
    ("None", Content::Null),
    ("NULL", Content::Null),
];

impl Tree<'_> {
    /// Records a flaw. Every mend passes through here, which is how strict reading makes none.
    pub(super) fn forgive(
        &mut self,
        bytes: Range<usize>,
        fix: Fix,
        otherwise: Expected,
    ) -> Result<(), Fault> {
        if self.syntax.strict {
            return Err(Fault::new(bytes.start, otherwise));
        }
        if self.flaws.capacity() == 0 {
            // A model that slips once mostly does so throughout.
            self.flaws.reserve(32);
        }
        self.flaws.push(Flaw {
            span: Span::new(bytes.start, bytes.end),
            fix,
        });
        Ok(())
    }

    pub(super) fn as_next_node(&self) -> Fix {
        Fix::ReadAs(narrow(self.nodes.len()))
    }

    #[cold]
    pub(super) fn unusual_key(&mut self, at: usize) -> Result<usize, Fault> {
        if let Some(string) = self.unusual_string(at) {
            return string;
        }
        let end = at + word(&self.text[at..]).len();
        if end == at {
            return Err(Fault::new(at, Expected::Key));
        }
        self.forgive(at..end, self.as_next_node(), Expected::Key)?;
        Ok(self.push(at, end, Content::Bare))
    }

    #[cold]
    pub(super) fn unusual_scalar(&mut self, at: usize) -> Result<usize, Fault> {
        if let Some(string) = self.unusual_string(at) {
            return string;
        }
        if let Err(lack) = scan::number(self.text.as_bytes(), at)
            && lack > at
        {
            return Err(Fault::new(lack, Expected::Digit));
        }
        let word = word(&self.text[at..]);
        let end = at + word.len();
        if let Some(&(_, content)) = LITERALS.iter().find(|(name, _)| *name == word) {
            self.forgive(at..end, self.as_next_node(), Expected::Value)?;
            return Ok(self.push(at, end, content));
        }
        let is_cut = end == self.text.len() && LITERALS.iter().any(|l| l.0.starts_with(word));
        Err(Fault::new(if is_cut { end } else { at }, Expected::Value))
    }

    fn unusual_string(&mut self, at: usize) -> Option<Result<usize, Fault>> {
        let opening = self.text[at..].chars().next()?;
        let closing = closing_quote(opening).filter(|_| opening == '"' || !self.syntax.strict)?;
        Some(self.decode_string(at, opening, closing))
    }

    #[cold]
    pub(super) fn unusual_blanks(&mut self, mut at: usize) -> Result<usize, Fault> {
        loop {
            let rest = self.text[at..].trim_start_matches(is_json_space);
            at = self.text.len() - rest.len();
            let len = match rest.len() - rest.trim_start_matches(is_blank).len() {
                0 => self.comment(at)?,
                len => len,
            };
            if len == 0 {
                return Ok(at);
            }
            self.forgive(at..at + len, Fix::Skipped, Expected::NoComment)?;
            at += len;
        }
    }

    /// The length of the comment at `at`, or 0 when there is none.
    fn comment(&self, at: usize) -> Result<usize, Fault> {
        let (before, rest) = self.text.split_at(at);
        let cut_off = Fault::new(self.text.len(), Expected::Value);
        let len = match rest.as_bytes() {
            // A `#` needs its space, or `[#fff]` would be an empty list.
            [b'/', b'/', ..] | [b'#', b' ', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").ok_or(cut_off)? + 4,
            [b'/' | b'#'] => return Err(cut_off),
            _ => return Ok(0),
        };
        let comment = &rest[..len];

        // In `"use "//" here"` the comment is the rest of a string with unescaped quotes.
        let mut quotes = ['"', '\''].into_iter();
        if quotes.any(|quote| before.ends_with(quote) && comment.contains(quote)) {
            return Err(Fault::new(at, Expected::EscapedQuote).seen_to(at + len));
        }
        // `// ... 20 more rows` admits that the value is not whole.
        let words = comment.trim_matches(['/', '*', '#', ' ', '\t', '(', ')']);
        let mut ellipses = ["...", "…"].into_iter();
        if ellipses.any(|dots| words.starts_with(dots) || words.ends_with(dots)) {
            return Err(Fault::new(at, Expected::NoOmission).seen_to(at + len));
        }
        Ok(len)
    }
}
