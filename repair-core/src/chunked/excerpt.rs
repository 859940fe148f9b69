//! Some lines of a document as a document of their own, with the way back to the whole.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::document::outline::Outline;
use crate::issue::Evidence;
use crate::message::Document;

/// How far an item is taken to reach past a cut.
const MAX_OVERLAP_LINES: usize = 6;
/// Those of a footer and the next header together.
const MAX_MARGIN_LINES: usize = 18;
/// The bytes that even the smallest part has for the overlap on each side, and for its headings.
const OVERLAP_BYTES: usize = 240;
const CARRIED_BYTES: usize = 1000;

pub(super) struct Excerpt {
    pub outline: Arc<Outline>,
    pub document: Document,
    pub slots: Vec<ExcerptLine>,
    /// From its first own line to its last, in the whole document.
    pub stretch: Range<usize>,
}

/// One line of an excerpt.
pub(super) struct ExcerptLine {
    pub line: usize,
    /// Its bytes in the excerpt.
    pub span: Range<usize>,
    pub role: LineRole,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LineRole {
    Own,
    /// Shown so that an item at the edge is seen whole.
    Overlap,
    /// A heading or a header that the own lines fall under, or the row that prints their date.
    Carried,
}

impl Excerpt {
    /// `lines` are in order, and need not follow each other.
    pub fn new(outline: &Arc<Outline>, lines: &[usize], overlaps: bool) -> Self {
        Self::showing(outline, lines, shown(outline, lines, overlaps))
    }

    /// Without an overlap, and with these further lines to take shared values from.
    pub fn with_carried(outline: &Arc<Outline>, lines: &[usize], carried: &[usize]) -> Self {
        let mut shown = shown(outline, lines, false);
        for &line in carried {
            shown.entry(line).or_insert(LineRole::Carried);
        }
        Self::showing(outline, lines, shown)
    }

    fn showing(outline: &Arc<Outline>, lines: &[usize], shown: BTreeMap<usize, LineRole>) -> Self {
        let mut text = String::new();
        let mut slots = Vec::<ExcerptLine>::new();
        for (line, role) in shown {
            let is_apart = slots.last().is_some_and(|last| last.line + 1 != line);
            if is_apart && !text.ends_with('\n') {
                text.push('\n');
            }
            let start = text.len();
            text.push_str(&outline.text()[outline.lines[line].span.clone()]);
            let span = start..text.len();
            slots.push(ExcerptLine { line, span, role });
        }
        let whole = &outline.document;
        let document = if lines.len() == outline.lines.len() {
            whole.as_excerpt()
        } else {
            let place =
                |slot: &ExcerptLine| (outline.lines[slot.line].span.clone(), slot.span.start);
            outline.words.excerpt(whole, text, slots.iter().map(place))
        };
        Self {
            stretch: outline.span(lines),
            outline: Arc::clone(outline),
            document,
            slots,
        }
    }

    /// The number of the slot that holds this byte of the excerpt.
    pub fn slot_at(&self, at: usize) -> usize {
        let passed = self.slots.partition_point(|slot| slot.span.start <= at);
        passed.saturating_sub(1)
    }

    pub fn shows(&self, line: usize) -> bool {
        self.slots
            .binary_search_by_key(&line, |slot| slot.line)
            .is_ok()
    }

    pub fn own_lines(&self) -> impl Iterator<Item = usize> {
        let own = self.slots.iter().filter(|slot| slot.role == LineRole::Own);
        own.map(|slot| slot.line)
    }

    pub fn role_at(&self, at: usize) -> LineRole {
        self.slots[self.slot_at(at)].role
    }

    /// The bytes of the whole document that these came from.
    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        let moved = |at: usize, within: usize| {
            let slot = &self.slots[self.slot_at(within)];
            let line = &self.outline.lines[slot.line].span;
            (line.start + at - slot.span.start).min(line.end)
        };
        let last = span.end.saturating_sub(1).max(span.start);
        moved(span.start, span.start)..moved(span.end, last)
    }

    /// Evidence in the excerpt, as evidence in the whole document.
    pub fn evidence(&self, evidence: Evidence) -> Evidence {
        let Some(span) = evidence.span() else {
            return evidence;
        };
        let pieces = evidence.spans().iter().map(|piece| self.original(piece));
        let pieces = pieces.filter(|_| evidence.spans().len() > 1).collect();
        let page = self.outline.lines[self.slots[self.slot_at(span.start)].line].page;
        Evidence::at(evidence.path().clone(), self.original(&span), pieces, page)
    }
}

fn shown(outline: &Outline, lines: &[usize], overlaps: bool) -> BTreeMap<usize, LineRole> {
    let mut shown: BTreeMap<_, _> = lines.iter().map(|&line| (line, LineRole::Own)).collect();
    let bytes = outline.bytes(lines);
    for run in lines.chunk_by(|line, next| line + 1 == *next) {
        let mut first = run[0];
        let mut context = Vec::new();
        if overlaps {
            let room = OVERLAP_BYTES.max(bytes / 8);
            let before = (0..first)
                .rev()
                .take_while(|line| !outline.lines[line + 1].starts_anew);
            let after = first + run.len()..outline.lines.len();
            let after = after.take_while(|&line| !outline.lines[line].starts_anew);
            let before = overlap(outline, before, room);
            first = before.last().copied().unwrap_or(first);
            let both = before.into_iter().chain(overlap(outline, after, room));
            context.extend(both.map(|line| (line, LineRole::Overlap)));
            let heads = [first, run[0]].map(|line| outline.lines[line].group_head);
            context.extend(
                heads
                    .into_iter()
                    .flatten()
                    .map(|line| (line, LineRole::Carried)),
            );
        }
        let mut room = CARRIED_BYTES.max(bytes / 2);
        for &line in outline.above(first).iter().rev() {
            if let Some(left) = room.checked_sub(outline.lines[line].span.len()) {
                room = left;
                context.push((line, LineRole::Carried));
            }
        }
        for (line, role) in context {
            shown.entry(line).or_insert(role);
        }
    }
    shown
}

/// The first of the lines beside a cut that fit into `room` bytes. The margins of a page do not
/// count, since an item may go on after them.
fn overlap(outline: &Outline, outward: impl Iterator<Item = usize>, mut room: usize) -> Vec<usize> {
    let mut shown = Vec::new();
    let mut lines_left = MAX_OVERLAP_LINES;
    for index in outward.take(MAX_OVERLAP_LINES + MAX_MARGIN_LINES) {
        let line = &outline.lines[index];
        if !line.is_margin {
            if lines_left == 0 || line.span.len() > room {
                break;
            }
            lines_left -= 1;
            room -= line.span.len();
        }
        shown.push(index);
    }
    shown
}
