//! JSON's own grammar, without recursion. Whatever else it meets goes to `lenient`.
//!
//! Each method takes the offset where its token starts and returns the offset after it.

#![expect(
    clippy::inline_always,
    reason = "one loop keeps its offset in a register"
)]

use super::Tree;
use super::fault::{Expected, Fault};
use super::scan::{self, byte};
use super::tree::{Content, Fix, Node, Span, narrow};

/// The innermost open container. Until one is closed, its node's `end` names the container around
/// it, so the parser needs no stack.
#[derive(Clone, Copy)]
struct Open {
    node: usize,
    closer: u8,
}

impl Tree<'_> {
    /// Appends the value at `at` to the tape.
    pub(super) fn value(&mut self, mut at: usize) -> Result<usize, Fault> {
        let bytes = self.text.as_bytes();
        let mut depth = 0;
        let mut open = Open {
            node: self.nodes.len(),
            closer: 0,
        };
        loop {
            if let opener @ (b'[' | b'{') = byte(bytes, at) {
                if depth == self.syntax.max_depth {
                    return Err(Fault::new(at, Expected::LessDepth));
                }
                depth += 1;
                open = self.open(at, opener, open);
                at = self.skip(bytes, at + 1)?;
                if byte(bytes, at) != open.closer {
                    at = self.entry(bytes, at, open)?;
                    continue;
                }
            } else {
                at = match self.scalar(bytes, at) {
                    Some(end) => end,
                    None => self.unusual_scalar(at)?,
                };
            }
            loop {
                if depth == 0 {
                    return Ok(at);
                }
                if byte(bytes, at) != b',' {
                    at = self.skip(bytes, at)?;
                }
                if byte(bytes, at) == b',' {
                    let comma = at;
                    at = self.skip(bytes, at + 1)?;
                    if byte(bytes, at) != open.closer {
                        at = self.entry(bytes, at, open)?;
                        break;
                    }
                    let fix = Fix::Comma {
                        container: narrow(open.node),
                    };
                    self.forgive(comma..comma + 1, fix, Expected::NoTrailingComma)?;
                } else if byte(bytes, at) != open.closer {
                    return Err(Fault::new(at, Expected::CommaOr(open.closer)));
                }
                at += 1;
                depth -= 1;
                open = self.close(at, open);
            }
        }
    }

    /// Skips white space, and comments unless strict.
    pub(super) fn blanks(&mut self, at: usize) -> Result<usize, Fault> {
        self.skip(self.text.as_bytes(), at)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, start: usize, end: usize, content: Content) -> usize {
        let span = Span::new(start, end);
        self.nodes.push(Node { span, content });
        end
    }

    #[inline(always)]
    fn open(&mut self, at: usize, opener: u8, outer: Open) -> Open {
        let node = self.nodes.len();
        let end = narrow(outer.node);
        let (content, closer) = match opener {
            b'[' => (Content::List { end }, b']'),
            _ => (Content::Object { end }, b'}'),
        };
        self.push(at, at, content);
        Open { node, closer }
    }

    /// Finishes the node of `open`, and returns the container around it.
    #[inline(always)]
    fn close(&mut self, at: usize, open: Open) -> Open {
        let next = narrow(self.nodes.len());
        let node = &mut self.nodes[open.node];
        node.span = Span::new(node.span.range().start, at);
        let (Content::List { end } | Content::Object { end }) = &mut node.content else {
            unreachable!("only containers are opened")
        };
        let node = std::mem::replace(end, next) as usize;
        let closer = match self.nodes[node].content {
            Content::List { .. } => b']',
            _ => b'}',
        };
        Open { node, closer }
    }

    /// Begins an element, or a member with its key and colon.
    #[inline(always)]
    fn entry(&mut self, bytes: &[u8], mut at: usize, open: Open) -> Result<usize, Fault> {
        if open.closer == b']' {
            return Ok(at);
        }
        at = match self.string(bytes, at) {
            Some(end) => end,
            None => self.unusual_key(at)?,
        };
        if byte(bytes, at) != b':' {
            at = self.blanks(at)?;
            if byte(bytes, at) != b':' {
                return Err(Fault::new(at, Expected::Colon));
            }
        }
        self.skip(bytes, at + 1)
    }

    #[inline(always)]
    fn scalar(&mut self, bytes: &[u8], at: usize) -> Option<usize> {
        let spells = |literal: &[u8]| bytes[at..].starts_with(literal);
        let (end, content) = match byte(bytes, at) {
            b'"' => return self.string(bytes, at),
            b'-' | b'0'..=b'9' => (scan::number(bytes, at).ok()?, Content::Number),
            b't' if spells(b"true") => (at + 4, Content::Bool(true)),
            b'f' if spells(b"false") => (at + 5, Content::Bool(false)),
            b'n' if spells(b"null") => (at + 4, Content::Null),
            _ => return None,
        };
        Some(self.push(at, end, content))
    }

    /// A string that can be borrowed as it stands.
    #[inline(always)]
    fn string(&mut self, bytes: &[u8], at: usize) -> Option<usize> {
        if byte(bytes, at) != b'"' {
            return None;
        }
        let end = scan::plain_text(bytes, at + 1);
        (byte(bytes, end) == b'"').then(|| self.push(at, end + 1, Content::Quoted))
    }

    #[inline(always)]
    fn skip(&mut self, bytes: &[u8], mut at: usize) -> Result<usize, Fault> {
        loop {
            match GAPS[usize::from(byte(bytes, at))] {
                Gap::No => break,
                Gap::Space => at += 1,
                Gap::Perhaps => {
                    at = self.unusual_blanks(at)?;
                    break;
                }
            }
        }
        Ok(at)
    }
}

/// Whether a byte begins a gap between tokens.
#[derive(Clone, Copy)]
enum Gap {
    No,
    Space,
    /// A comment, or white space that JSON does not know.
    Perhaps,
}

const GAPS: [Gap; 256] = {
    let mut gaps = [Gap::No; 256];
    let mut byte = 0;
    while byte < u8::MAX {
        gaps[byte as usize] = match byte {
            b' ' | b'\n' | b'\r' | b'\t' => Gap::Space,
            b'/' | b'#' | 0x0b | 0x0c | 0x80.. => Gap::Perhaps,
            _ => Gap::No,
        };
        byte += 1;
    }
    gaps
};
