//! Some lines of a document as a document of their own, with the way back to the whole.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::document::outline::{Outline, Shape};
use crate::issue::Evidence;
use crate::message::Document;

/// How far an item is taken to reach past a cut.
const MAX_OVERLAP_LINES: usize = 6;
/// The bytes that even the smallest part has for the overlap on each side, and for its headings.
const OVERLAP_BYTES: usize = 240;
const CARRIED_BYTES: usize = 1000;

pub(super) struct Excerpt {
    pub outline: Arc<Outline>,
    pub document: Document,
    pub slots: Vec<Slot>,
    /// From its first own line to its last, in the whole document.
    pub stretch: Range<usize>,
}

/// One line of an excerpt.
pub(super) struct Slot {
    pub line: usize,
    /// Its bytes in the excerpt.
    pub span: Range<usize>,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Own,
    /// Shown so that an item at the edge is seen whole.
    Overlap,
    /// A heading or a header that the own lines fall under.
    Carried,
}

impl Excerpt {
    /// `lines` are in order, and need not follow each other.
    pub fn new(outline: &Arc<Outline>, lines: &[usize], overlaps: bool) -> Self {
        let (mut text, mut slots) = (String::new(), Vec::<Slot>::new());
        for (line, role) in shown(outline, lines, overlaps) {
            let is_apart = slots.last().is_some_and(|last| last.line + 1 != line);
            if is_apart && !text.ends_with('\n') {
                text.push('\n');
            }
            let start = text.len();
            text.push_str(&outline.text[outline.lines[line].span.clone()]);
            let span = start..text.len();
            slots.push(Slot { line, span, role });
        }
        let whole = &outline.document;
        let document = if lines.len() == outline.lines.len() {
            whole.as_excerpt()
        } else {
            let place = |slot: &Slot| (outline.lines[slot.line].span.clone(), slot.span.start);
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

    pub fn shape(&self, slot: usize) -> Shape {
        self.outline.shape(self.slots[slot].line)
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

fn shown(outline: &Outline, lines: &[usize], overlaps: bool) -> BTreeMap<usize, Role> {
    let mut shown: BTreeMap<_, _> = lines.iter().map(|&line| (line, Role::Own)).collect();
    let mut show = |lines: &mut dyn Iterator<Item = usize>, role, mut room: usize| {
        let mut last = None;
        for line in lines {
            match room.checked_sub(outline.lines[line].span.len()) {
                Some(left) => room = left,
                None if role == Role::Carried => continue,
                None => break,
            }
            shown.entry(line).or_insert(role);
            last = Some(line);
        }
        last
    };
    let (bytes, all) = (outline.bytes(lines), &outline.lines);
    let reach = if overlaps { MAX_OVERLAP_LINES } else { 0 };
    for run in lines.chunk_by(|line, next| line + 1 == *next) {
        let (first, end, room) = (run[0], run[0] + run.len(), OVERLAP_BYTES.max(bytes / 8));
        let before = (0..first).rev().take(reach);
        let mut before = before.take_while(|line| !all[line + 1].starts_anew);
        let after = (end..all.len()).take(reach);
        let mut after = after.take_while(|&line| !all[line].starts_anew);
        let first = show(&mut before, Role::Overlap, room).unwrap_or(first);
        show(&mut after, Role::Overlap, room);
        let mut above = outline.above(first).iter().rev().copied();
        show(&mut above, Role::Carried, CARRIED_BYTES.max(bytes / 2));
    }
    shown
}
