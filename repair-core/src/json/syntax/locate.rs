//! Finds the values in a reply, among prose, fences and reasoning, in one pass.

use std::ops::Range;

use super::broken::{self, Broken, Reach};
use super::fault::{Expected, Fault};
use super::reasoning::Tag;
use super::scan::{byte, closing_quote, is_blank, is_in_word, is_json_space};
use super::string::ends_a_string;
use super::{Json, Syntax, Tree, Value};
use crate::issue::{Code, Issue};

/// What stands in a reply that is more than one bare value. Both lists are in the order of the text.
#[derive(Default)]
pub(crate) struct Findings<'a> {
    values: Vec<usize>,
    pub broken: Vec<Broken<'a>>,
}

impl Findings<'_> {
    pub fn values<'t>(
        &self,
        tree: &'t Tree<'_>,
    ) -> impl ExactSizeIterator<Item = Json<'t>> + Clone {
        self.values.iter().map(|&id| tree.json(id))
    }
}

impl<'a> Tree<'a> {
    /// Parses a reply. With findings, the tree has no root until [`Tree::choose`] gives it one.
    pub fn locate(text: &'a str, syntax: Syntax) -> Result<(Self, Option<Findings<'a>>), Issue> {
        if syntax.strict {
            return Ok((Self::parse(text, syntax)?, None));
        }
        let mut tree = Self::empty(text, syntax)?;
        let start = text.len() - text.trim_start_matches(is_json_space).len();
        let is_last = |end| text[end..].chars().all(is_json_space);
        if byte(text.as_bytes(), start) != b'`' && tree.attempt(start, is_last).is_ok() {
            return Ok((tree, None));
        }
        let search = Search {
            tree: &mut tree,
            text,
            found: Findings::default(),
            prose_brackets: Vec::new(),
            damaged: None,
            fragment: None,
            in_reasoning: true,
        };
        let found = search.run()?;
        Ok((tree, Some(found)))
    }

    /// Parses the value at `at`, and leaves no trace of it unless `may_end` accepts its end.
    fn attempt(&mut self, at: usize, may_end: impl Fn(usize) -> bool) -> Result<usize, Fault> {
        let (nodes, flaws) = (self.nodes.len(), self.flaws.len());
        let (decoded, decoded_spans) = (self.decoded.len(), self.decoded_spans.len());
        let fault = match self.value(at) {
            Ok(end) if may_end(end) => return Ok(end),
            Ok(end) => Fault::new(end, Expected::End),
            Err(fault) => fault,
        };
        self.nodes.truncate(nodes);
        self.flaws.truncate(flaws);
        self.decoded.truncate(decoded);
        self.decoded_spans.truncate(decoded_spans);
        Err(fault)
    }
}

struct Search<'t, 'a> {
    tree: &'t mut Tree<'a>,
    text: &'a str,
    found: Findings<'a>,
    /// The brackets of prose that are still open, as indexes into `found.broken`.
    prose_brackets: Vec<usize>,
    /// The latest of `found.broken` that is surely JSON. It may reach further than it seemed to.
    damaged: Option<usize>,
    /// The first value that stands like an element or member. A stray closer shows that it is one.
    fragment: Option<Range<usize>>,
    /// No reasoning has ended yet. A chat template may have opened some before the reply began.
    in_reasoning: bool,
}

impl<'a> Search<'_, 'a> {
    fn run(mut self) -> Result<Findings<'a>, Issue> {
        let mut at = self.line(0);
        while let Some(byte) = self.text.as_bytes().get(at) {
            at = match byte {
                b'{' | b'[' if !is_mentioned(self.text, at) => self.opener(at)?,
                b'}' | b']' if !is_mentioned(self.text, at) => self.closer(at),
                b'"' | b'\'' => self.quote(at),
                b'<' => self.tag(at)?,
                b'\n' => self.line(at + 1),
                _ => at + 1,
            };
        }
        Ok(self.found)
    }

    /// A scalar is a candidate only on a line of its own, since prose is full of numbers and quotes.
    fn line(&mut self, at: usize) -> usize {
        let text = self.text;
        let is_margin = |c| c != '\n' && (c == '`' || is_blank(c));
        let rest = text[at..].trim_start_matches(is_margin);
        let start = text.len() - rest.len();
        if !rest.starts_with(|c| "-0123456789tfnTFN".contains(c) || closing_quote(c).is_some()) {
            return start;
        }
        let id = self.tree.nodes.len();
        let ends_line = |end: usize| text[end..].chars().find(|&c| !is_margin(c));
        match (self.tree).attempt(start, |end| matches!(ends_line(end), None | Some('\n'))) {
            Ok(end) => {
                self.found.values.push(id);
                end
            }
            Err(fault) if rest.starts_with('"') && fault.code(text) == Code::Truncated => {
                self.note(start..text.len(), fault, true, true)
            }
            Err(_) => start,
        }
    }

    fn opener(&mut self, at: usize) -> Result<usize, Issue> {
        let text = self.text;
        let id = self.tree.nodes.len();
        let fault = match self.tree.attempt(at, |end| !members_go_on(&text[end..])) {
            Ok(end) => return Ok(self.value(id, at..end)),
            Err(fault) => fault,
        };
        let code = fault.code(text);
        if code == Code::TooLarge {
            return Err(fault.issue(text, self.tree.syntax));
        }
        if !broken::is_json(text, at, fault) {
            self.prose_brackets.push(self.found.broken.len());
            return Ok(self.note(at..fault.resume_at(), fault, false, code == Code::Truncated));
        }
        let depth = usize::from(fault.is_after_the_end());
        let (end, is_unfinished) = match broken::reach(text, at, depth, fault, self.in_reasoning) {
            Reach::Reasoning(end) => return Ok(self.forget_until(end)),
            Reach::Closed(end) => (end, false),
            Reach::Unfinished => (text.len(), true),
        };
        Ok(self.note(at..end, fault, true, is_unfinished))
    }

    fn value(&mut self, id: usize, span: Range<usize>) -> usize {
        self.found.values.push(id);
        let before = self.text[..span.start].trim_end();
        let in_prose_list = self.prose_brackets.last().filter(|&&open| {
            // In `[1 [2, 3]` all that was lacking is a comma.
            let list = &self.found.broken[open];
            before.ends_with(',') || (list.span.end == span.start && list.text().starts_with('['))
        });
        let in_damaged = self.damaged.filter(|_| before.ends_with("\":"));
        if let Some(holder) = in_prose_list.copied().or(in_damaged) {
            self.extend(holder, span.end);
        } else if ["},", "],", "\",", "\":"]
            .iter()
            .any(|mark| before.ends_with(mark))
            || self.text[span.end..]
                .trim_start()
                .starts_with(|c: char| c == ',' || c.is_ascii_digit())
        {
            self.fragment.get_or_insert(span.clone());
        }
        span.end
    }

    /// In `{"a": "x"} y", "b": 2}` a string ends after the value did, so the value may be a piece.
    fn quote(&mut self, at: usize) -> usize {
        if self.fragment.is_none() && ends_a_string(&self.text[at + 1..]) {
            let latest = self.found.values.last();
            self.fragment = latest.map(|&id| self.tree.json(id).span());
        }
        at + 1
    }

    fn closer(&mut self, at: usize) -> usize {
        let closer = byte(self.text.as_bytes(), at);
        let opener = if closer == b']' { '[' } else { '{' };
        let opens = |index: &mut usize| self.found.broken[*index].text().starts_with(opener);
        if let Some(holder) = self.prose_brackets.pop_if(opens).or(self.damaged) {
            self.extend(holder, at + 1);
        } else if let Some(span) = self.fragment.take() {
            self.note(span, Fault::new(at, Expected::End), true, false);
            self.extend(self.found.broken.len() - 1, at + 1);
        }
        at + 1
    }

    fn tag(&mut self, at: usize) -> Result<usize, Issue> {
        let Some(tag) = Tag::at_start(&self.text.as_bytes()[at..]) else {
            return Ok(at + 1);
        };
        let end = at + tag.len();
        if tag.closes {
            return Ok(self.forget_until(end));
        }
        let Some(len) = tag.closer().end_in(&self.text[end..]) else {
            let expected = "must end its reasoning and then give the JSON";
            return Err(Issue::new(Code::Truncated, expected).with_span(Some(at..end)));
        };
        self.in_reasoning = false;
        Ok(self.line(end + len))
    }

    /// Drops all that was found, as it was reasoning.
    fn forget_until(&mut self, end: usize) -> usize {
        self.found = Findings::default();
        self.prose_brackets.clear();
        (self.damaged, self.fragment) = (None, None);
        self.in_reasoning = false;
        self.line(end)
    }

    fn note(
        &mut self,
        span: Range<usize>,
        fault: Fault,
        is_json: bool,
        is_unfinished: bool,
    ) -> usize {
        let end = span.end;
        if is_json {
            self.damaged = Some(self.found.broken.len());
        }
        self.found.broken.push(Broken {
            reply: self.text,
            span,
            fault,
            is_json,
            is_unfinished,
        });
        end
    }

    /// Stretches a broken value to `end`, over all that was found since it began.
    fn extend(&mut self, index: usize, end: usize) {
        let Findings { values, broken } = &mut self.found;
        let mut holds_json = broken.drain(index + 1..).any(|inner| inner.is_json);
        let holder = &mut broken[index];
        let is_inside = |id: &mut usize| self.tree.json(*id).span().start >= holder.span.start;
        while let Some(id) = values.pop_if(is_inside) {
            holds_json |= !self.tree.json(id).is_aside();
        }
        while self.prose_brackets.pop_if(|open| *open > index).is_some() {}
        self.fragment.take_if(|span| span.start > holder.span.start);
        holder.span.end = end;
        holder.is_json |= holds_json;
        if holder.is_json {
            self.damaged = Some(index);
        }
    }
}

impl Json<'_> {
    /// Whether this reads as part of a sentence, like a footnote's `[2]` or a check box.
    pub(crate) fn is_aside(self) -> bool {
        let is_slight = match self.value() {
            Value::Object(members) => members.is_empty(),
            Value::List(mut items) => {
                items.len() <= 1 && items.all(|item| item.raw().parse::<u8>().is_ok())
            }
            _ => false,
        };
        if !is_slight {
            return false;
        }
        let (text, span) = (self.tree.text, self.span());
        let is_mark = |c: &char| *c == '\n' || !is_blank(*c);
        let before = text[..span.start].chars().rev().find(is_mark);
        let after = text[span.end..].chars().find(is_mark);
        let is_set_off = matches!(before, None | Some('\n' | ':' | '`' | '>'));
        !is_set_off || after.is_some_and(char::is_alphanumeric)
    }
}

/// Whether the bracket at `at` is only being named, as in `"{"`.
fn is_mentioned(text: &str, at: usize) -> bool {
    let mut after = text[at + 1..].chars();
    let quote = after.next().filter(|c| matches!(c, '"' | '\'' | '`'));
    quote.is_some_and(|quote| text[..at].ends_with(quote)) && !after.next().is_some_and(is_in_word)
}

/// Whether a member follows, as in `{"a": 1}, "b": 2}`: the value before it closed too early.
fn members_go_on(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c| matches!(c, '}' | ']') || is_json_space(c));
    let has_comma = rest.starts_with(',');
    let rest = rest[usize::from(has_comma)..].trim_start();
    let Some(quote) = rest.chars().next().filter(|c| matches!(c, '"' | '\'')) else {
        return false;
    };
    let after_key = rest[1..].trim_start_matches(is_in_word);
    let has_colon = (after_key.strip_prefix(quote)).is_some_and(|rest| rest.starts_with(':'));
    has_colon || (has_comma && after_key.is_empty())
}
