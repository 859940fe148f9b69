//! The tape: every value and key in the order of the text, each container before its contents.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use super::fault::{Expected, Fault};
use super::{Json, MAX_BYTES, Syntax};
use crate::issue::Issue;

/// Parsed JSON that borrows from its text, and keeps number text, duplicate keys and spans.
pub(crate) struct Tree<'a> {
    pub(super) text: &'a str,
    pub(super) syntax: Syntax,
    pub(super) nodes: Vec<Node>,
    /// The strings that had escapes, decoded and laid end to end.
    pub(super) decoded: String,
    /// Where each of them stands in `decoded`.
    pub(super) decoded_spans: Vec<Span>,
    pub(super) flaws: Vec<Flaw>,
    pub(super) root: usize,
}

/// A reply may have a node for every two bytes, so most of the memory that it takes goes to these.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub span: Span,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub(super) enum Content {
    Null,
    Bool(bool),
    Number,
    /// A string that stands as it is between its quotes.
    Quoted,
    /// A key without quotes.
    Bare,
    /// A string, by its index in [`Tree::decoded_spans`].
    Decoded(u32),
    /// `end` is the first node that is not inside it.
    List {
        end: u32,
    },
    /// Keys and values take turns on the tape.
    Object {
        end: u32,
    },
}

/// Text that is not JSON and has one reading. It becomes a `Mend` if its value is the answer.
#[derive(Clone, Copy)]
pub(super) struct Flaw {
    pub span: Span,
    pub fix: Fix,
}

#[derive(Clone, Copy)]
pub(super) enum Fix {
    Skipped,
    /// A trailing comma was skipped in the list or object with this node.
    Comma {
        container: u32,
    },
    /// It was read as this node.
    ReadAs(u32),
}

/// A range of bytes, at half the size of a `Range<usize>`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        let (start, end) = (narrow(start), narrow(end));
        Self { start, end }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline]
    pub fn without_quotes(self) -> Range<usize> {
        self.start as usize + 1..self.end as usize - 1
    }
}

#[inline]
#[expect(
    clippy::cast_possible_truncation,
    reason = "text has at most MAX_BYTES"
)]
pub(super) fn narrow(offset: usize) -> u32 {
    offset as u32
}

impl<'a> Tree<'a> {
    /// Parses one value with nothing but blanks around it.
    pub fn parse(text: &'a str, syntax: Syntax) -> Result<Self, Issue> {
        let mut tree = Self::empty(text, syntax)?;
        match tree.whole_text() {
            Ok(()) => Ok(tree),
            Err(fault) => Err(fault.issue(text, syntax)),
        }
    }

    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The value that was parsed.
    #[inline]
    pub fn root(&self) -> Json<'_> {
        self.json(self.root)
    }

    #[inline]
    pub(super) fn json(&self, index: usize) -> Json<'_> {
        Json { tree: self, index }
    }

    pub(super) fn empty(text: &'a str, syntax: Syntax) -> Result<Self, Issue> {
        // Compact records have a node for every six bytes or so.
        const BYTES_PER_NODE: usize = 5;
        const MAX_RESERVED: usize = 1 << 22;

        if text.len() > MAX_BYTES {
            return Err(super::fault::too_long(MAX_BYTES));
        }
        let mut nodes = SPARE_TAPE.try_with(Cell::take).unwrap_or_default();
        nodes.reserve((text.len() / BYTES_PER_NODE + 1).min(MAX_RESERVED));
        Ok(Self {
            text,
            syntax,
            nodes,
            decoded: String::new(),
            decoded_spans: Vec::new(),
            flaws: Vec::new(),
            root: 0,
        })
    }

    pub(super) fn whole_text(&mut self) -> Result<(), Fault> {
        let start = self.blanks(0)?;
        let end = self.value(start)?;
        match self.blanks(end)? {
            end if end == self.text.len() => Ok(()),
            end => Err(Fault::new(end, Expected::End)),
        }
    }
}

thread_local! {
    /// Allocating a tape for each small reply would add a tenth to the time of reading it.
    static SPARE_TAPE: Cell<Vec<Node>> = const { Cell::new(Vec::new()) };
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        const MAX_KEPT: usize = 1 << 12;

        if self.nodes.capacity() <= MAX_KEPT {
            self.nodes.clear();
            _ = SPARE_TAPE.try_with(|spare| spare.set(mem::take(&mut self.nodes)));
        }
    }
}
