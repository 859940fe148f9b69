//! Values that do not parse: how far they reach, and what they seem to be.

use std::ops::Range;

use super::Tree;
use super::fault::Fault;
use super::reasoning::Tag;
use super::scan::{closing_quote, is_in_word};
use super::string::ends_a_string;
use crate::issue::Issue;

/// Text that opens like a value and is not one. Nothing inside it is a candidate.
pub(crate) struct Broken<'a> {
    pub(super) reply: &'a str,
    pub(super) span: Range<usize>,
    pub(super) fault: Fault,
    /// False for brackets that prose could as well have, as in `{depot}` or `[see above]`.
    pub is_json: bool,
    /// The value never ends, so more of it may have been on the way.
    pub is_unfinished: bool,
}

impl<'a> Broken<'a> {
    pub fn text(&self) -> &'a str {
        &self.reply[self.span.clone()]
    }

    /// The words that stand before a colon, at any depth.
    pub fn keys(&self) -> impl Iterator<Item = &'a str> {
        let pieces = self.text().split_inclusive(':');
        pieces.filter_map(|piece| {
            let is_quote = |c| closing_quote(c).is_some() || c == '\\';
            let piece = piece.strip_suffix(':')?.trim_end();
            match piece.trim_end_matches(is_quote) {
                bare if bare == piece => bare.rsplit(|c| !is_in_word(c)).next(),
                quoted => quoted.rsplit(|c| is_quote(c) || "{,".contains(c)).next(),
            }
        })
    }

    pub fn issue(&self, tree: &Tree<'_>) -> Issue {
        self.fault.issue(self.reply, tree.syntax)
    }
}

/// Whether the parser got far enough past the bracket at `start` to rule out prose.
pub(super) fn is_json(text: &str, start: usize, fault: Fault) -> bool {
    let is_structure = |c| matches!(c, '{' | '[') || closing_quote(c).is_some();
    let (read, rest) = text[start + 1..].split_at(fault.resume_at() - start - 1);
    read.contains(|c| c == ':' || is_structure(c))
        || (read.trim().is_empty() && rest.starts_with(is_structure))
}

/// Where a broken value stops.
pub(super) enum Reach {
    /// Its brackets balance before this offset.
    Closed(usize),
    /// It was a draft in reasoning, whose closing tag ends before this offset.
    Reasoning(usize),
    Unfinished,
}

/// Follows a broken value from its bracket at `start`, with `depth` more thought open around it.
///
/// `in_reasoning` says that the reply may still turn out to have begun with reasoning.
pub(super) fn reach(
    text: &str,
    start: usize,
    mut depth: usize,
    fault: Fault,
    in_reasoning: bool,
) -> Reach {
    let mut closing = None;
    let mut last = ' ';
    let mut chars = text[start..].char_indices();
    while let Some((offset, c)) = chars.next() {
        let at = start + offset;
        let after = at + c.len_utf8();
        if let Some(tag) = Tag::at_start(&text.as_bytes()[at..]).filter(|tag| tag.closes) {
            let end = at + tag.len();
            let is_quoted = closing.is_some() || at < fault.resume_at();
            if !is_quoted || (in_reasoning && cannot_be_quoted(&text[..at], &text[end..])) {
                return Reach::Reasoning(end);
            }
        }
        match (closing, c) {
            (Some(_), '\\') => _ = chars.next(),
            // The damage may be an unescaped quote, so a string ends only where one could.
            (Some(quote), _) if c == quote && ends_a_string(&text[after..]) => closing = None,
            (None, '{' | '[') => depth += 1,
            (None, '}' | ']') => {
                depth = depth.saturating_sub(1);
                if depth == 0 && at >= fault.resume_at() {
                    return Reach::Closed(after);
                }
            }
            (None, _) if "{[,:".contains(last) => closing = closing_quote(c),
            _ => {}
        }
        if !c.is_whitespace() {
            last = c;
        }
    }
    Reach::Unfinished
}

/// Whether a tag has something beside it that a JSON string would have escaped.
fn cannot_be_quoted(before: &str, after: &str) -> bool {
    let opens_json = ["{\"", "[{\""].map(|json| after.trim_start().starts_with(json));
    before.ends_with('\n') || after.starts_with(['\n', '\r']) || opens_json.contains(&true)
}
