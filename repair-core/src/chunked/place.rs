//! Where each entry of a list stands in the whole document, and which lines it accounts for.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::entry::Entry;
use super::excerpt::{Excerpt, Role};
use super::seating::{Anchored, Spot, anchor_all};
use crate::document::outline::Shape;
use crate::document::source::is_amount;
use crate::grounding::words;
use crate::issue::{Evidence, Path};

/// How many lines from its row an item's other values may stand.
const REACH: usize = 12;

pub(super) enum Place {
    Seat(Seat),
    /// Nothing shows where it stands.
    Loose,
    /// It is a repeat, or another part owns its row.
    Surplus,
}

#[derive(Clone)]
pub(super) struct Seat {
    /// The first byte of its anchor, and of each of its own values.
    pub anchor: usize,
    pub spots: Vec<usize>,
    /// The line that has most of its values, and what an item like it would look like.
    pub row: usize,
    pub shape: Shape,
    /// The lines that it accounts for, in order, and the others that it takes a value from.
    pub lines: Vec<usize>,
    pub borrowed: Vec<usize>,
    pub evidence: Vec<Evidence>,
    /// Whether it has an amount that only another row prints.
    pub is_astray: bool,
}

pub(super) fn place_all(excerpt: &Excerpt, entries: &[Entry]) -> Vec<Place> {
    let anchored = anchor_all(excerpt, entries);
    let rows: Vec<_> = (anchored.iter())
        .map(|one| match one {
            Anchored::At(spots) => row(excerpt, spots),
            _ => None,
        })
        .collect();
    let mut table = Table {
        excerpt,
        rows: rows.iter().flatten().copied().collect(),
        columns: HashMap::new(),
    };
    for (one, row) in anchored.iter().zip(&rows) {
        let Anchored::At(spots) = one else { continue };
        for spot in spots {
            let (on_row, all) = table.columns.entry(spot.value.path.column()).or_default();
            (*on_row, *all) = (*on_row + usize::from(Some(spot.slot) == *row), *all + 1);
        }
    }
    let mut previous = None;
    let mut places = Vec::with_capacity(entries.len());
    for (number, (entry, one)) in entries.iter().zip(&anchored).enumerate() {
        let place = match (one, rows[number]) {
            (Anchored::At(spots), Some(row)) => {
                previous = Some(row);
                table.place(entry, spots, row)
            }
            (Anchored::Repeat, _) => Place::Surplus,
            _ if entry.is_sound => Place::Loose,
            _ => {
                let next = rows[number..].iter().flatten().next().copied();
                table.vacancy(entry, previous, next)
            }
        };
        places.push(place);
    }
    places
}

fn row(excerpt: &Excerpt, spots: &[Spot<'_>]) -> Option<usize> {
    let anchor = spots.iter().find(|spot| spot.is_anchor)?.slot;
    let mut counts = HashMap::<usize, usize>::new();
    for spot in spots {
        *counts.entry(spot.slot).or_default() += 1;
    }
    let held = spots.iter().filter(|spot| holds(spot, anchor));
    (held.map(|spot| spot.slot))
        .max_by_key(|&slot| (counts[&slot], excerpt.shape(slot).richness(), Reverse(slot)))
}

/// Whether the spot shows that its line is part of the item around the slot `near`.
fn holds(spot: &Spot<'_>, near: usize) -> bool {
    spot.is_anchor || (spot.is_own && spot.value.is_grounded && spot.slot.abs_diff(near) <= REACH)
}

struct Table<'a> {
    excerpt: &'a Excerpt,
    rows: HashSet<usize>,
    /// How many values of each field stand on their item's row, and how many there are.
    columns: HashMap<Path, (usize, usize)>,
}

impl Table<'_> {
    fn place(&self, entry: &Entry, spots: &[Spot<'_>], row: usize) -> Place {
        let excerpt = self.excerpt;
        if excerpt.slots[row].role != Role::Own {
            let is_sure = |spot: &Spot<'_>| spot.is_anchor && spot.value.is_grounded;
            let is_sure = entry.is_all_printed() || spots.iter().any(is_sure);
            return if is_sure {
                Place::Surplus
            } else {
                Place::Loose
            };
        }
        let mut seat = self.seat(row);
        let mut lines = BTreeSet::from([seat.row]);
        for spot in spots {
            let one = spot.occurrence;
            let span = excerpt.original(&(one.start..one.end));
            let is_astray = self.is_astray(spot, row, &excerpt.outline.text[span.clone()]);
            seat.is_astray |= is_astray;
            if holds(spot, row) && !is_astray && !self.is_other_row(spot, row) {
                let held = spot.slot..=excerpt.slot_at(one.end.saturating_sub(1));
                lines.extend(held.map(|slot| excerpt.slots[slot].line));
                seat.spots.push(span.start);
            } else if spot.value.is_grounded && !is_astray {
                seat.borrowed.push(excerpt.slots[spot.slot].line);
            }
            if spot.is_anchor {
                seat.anchor = span.start;
            }
            // In an item of one line, what looks like a label may differ from row to row.
            if spot.is_own && (1..=REACH).contains(&spot.slot.abs_diff(row)) {
                seat.shape = excerpt.shape(row);
            }
            if spot.value.is_grounded {
                let (path, pieces) = (spot.value.path.clone(), one.pieces.to_vec());
                let evidence = Evidence::at(path, one.start..one.end, pieces, 0);
                seat.evidence.push(excerpt.evidence(evidence));
            }
        }
        seat.lines = lines.into_iter().collect();
        Place::Seat(seat)
    }

    /// Whether the value's line is more likely a row of its own than a second line of this item.
    fn is_other_row(&self, spot: &Spot<'_>, row: usize) -> bool {
        let shape = self.excerpt.shape(row);
        spot.slot != row
            && shape.has_figure()
            && self.excerpt.shape(spot.slot).looks_like(shape)
            && self.columns[&spot.value.path.column()].0 > 0
    }

    /// Rows share dates and names, but each has its own amount.
    fn is_astray(&self, spot: &Spot<'_>, row: usize, printed: &str) -> bool {
        self.is_other_row(spot, row) && spot.value.is_grounded && is_amount(printed) && {
            let (on_row, all) = self.columns[&spot.value.path.column()];
            self.excerpt.shape(row).is_table_row() && on_row * 2 >= all
        }
    }

    /// Seats an entry whose values were not found on the likeliest free line between its neighbours.
    fn vacancy(&mut self, entry: &Entry, previous: Option<usize>, next: Option<usize>) -> Place {
        let excerpt = self.excerpt;
        let shapes = self.rows.iter().map(|&row| excerpt.shape(row).unlabelled());
        let usual = shapes.reduce(Shape::common).unwrap_or_default();
        let given: HashSet<_> = words(&entry.json).into_iter().collect();
        let shared = |slot: usize| {
            let line = excerpt.outline.lines[excerpt.slots[slot].line].span.clone();
            let printed = words(&excerpt.outline.text[line]);
            printed.iter().filter(|word| given.contains(*word)).count()
        };
        let between = previous.map_or(0, |row| row + 1)..next.unwrap_or(excerpt.slots.len());
        let free = between.filter(|slot| {
            let is_shown = excerpt.slots[*slot].role != Role::Carried;
            is_shown && !self.rows.contains(slot) && excerpt.shape(*slot).looks_like(usual)
        });
        let rank = |&slot: &usize| {
            (
                excerpt.shape(slot).is_table_row(),
                shared(slot),
                Reverse(slot),
            )
        };
        let Some(row) = free.take(REACH).max_by_key(rank) else {
            return Place::Loose;
        };
        self.rows.insert(row);
        match excerpt.slots[row].role {
            Role::Own => Place::Seat(self.seat(row)),
            _ => Place::Surplus,
        }
    }

    fn seat(&self, row: usize) -> Seat {
        let line = self.excerpt.slots[row].line;
        Seat {
            anchor: self.excerpt.outline.lines[line].span.start,
            spots: Vec::new(),
            row: line,
            shape: self.excerpt.shape(row).unlabelled(),
            lines: vec![line],
            borrowed: Vec::new(),
            evidence: Vec::new(),
            is_astray: false,
        }
    }
}
