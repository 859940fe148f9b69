//! Gives each entry of a list an anchor: an occurrence of one of its values that is its alone.
//!
//! The anchor lies on the line that has most of the entry's values. The fullest entries choose first,
//! each before any copy of one does, and a copy for which none is left is a repeat.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::entry::{Entry, Value};
use super::excerpt::{Excerpt, Role};
use crate::document::source::Occurrence;
use crate::issue::Path;

/// How many of its rarest values an entry tries as its anchor.
const MAX_TRIED: usize = 3;
/// A shorter value that need not be printed may well be by chance.
const SHORTEST_TELLING: usize = 3;
/// An occurrence counts as this many lines further away if it is taken, and twice as many if it is
/// on the wrong side.
const FURTHER: usize = 4;
/// How many of an entry's values show the order of the fields.
const MAX_ORDERED: usize = 12;

/// Where one value of an entry stands.
pub(super) struct Spot<'a> {
    pub value: &'a Value,
    pub occurrence: &'a Occurrence,
    pub slot: usize,
    /// False for a value that entries share, as they do a heading.
    pub is_own: bool,
    pub is_anchor: bool,
}

pub(super) enum Anchored<'a> {
    At(Vec<Spot<'a>>),
    Repeat,
    Nowhere,
}

pub(super) fn anchor_all<'a>(excerpt: &'a Excerpt, entries: &'a [Entry]) -> Vec<Anchored<'a>> {
    let fullest = entries.iter().map(|it| it.given).max().unwrap_or(0);
    let mut seating = Seating {
        excerpt,
        fullest,
        order: order(excerpt, entries),
        demand: HashMap::new(),
        taken: HashSet::new(),
        anchors: HashSet::new(),
        rows: HashSet::new(),
    };
    let mut seen = HashSet::new();
    let copies: Vec<_> = entries.iter().map(|it| !seen.insert(&it.json)).collect();
    for (entry, _) in (entries.iter().zip(&copies)).filter(|&(it, &copy)| it.is_sound && !copy) {
        for id in entry.values.iter().map(Value::id).collect::<HashSet<_>>() {
            *seating.demand.entry(id).or_default() += 1;
        }
    }
    let mut all: Vec<_> = entries.iter().map(|_| Anchored::Nowhere).collect();
    let turn = |entry: &Entry, is_copy| (!entry.is_sound, entry.given < fullest, is_copy);
    let turns = entries
        .iter()
        .zip(&copies)
        .map(|(entry, &is_copy)| turn(entry, is_copy));
    for now in turns.collect::<BTreeSet<_>>() {
        let mut previous = 0;
        for ((entry, &is_copy), anchored) in entries.iter().zip(&copies).zip(&mut all) {
            if turn(entry, is_copy) == now {
                *anchored = seating.seat(entry, is_copy, previous);
            }
            if let Anchored::At(spots) = anchored {
                let anchor = spots.iter().find(|spot| spot.is_anchor);
                previous = anchor.map_or(previous, |spot| spot.occurrence.start);
            }
        }
    }
    all
}

/// Where items take several lines: how many more of them print the second field below the first than
/// above it. Without this, a value could be taken from the next item, which may be nearer.
fn order(excerpt: &Excerpt, entries: &[Entry]) -> HashMap<(Path, Path), isize> {
    let mut order = HashMap::new();
    for entry in entries {
        let sure = entry
            .values
            .iter()
            .filter(|value| value.occurrences.len() == 1);
        let sure = sure.map(|value| (&value.path, excerpt.slot_at(value.occurrences[0].start)));
        let sure: Vec<_> = sure.take(MAX_ORDERED).collect();
        for (first, at) in &sure {
            for (second, other) in sure.iter().filter(|(_, other)| other != at) {
                let votes = order.entry((first.column(), second.column())).or_default();
                *votes += if other > at { 1 } else { -1 };
            }
        }
    }
    order
}

struct Seating<'a> {
    excerpt: &'a Excerpt,
    /// The most values that an entry has. One with fewer may be an item that the excerpt cuts off.
    fullest: usize,
    order: HashMap<(Path, Path), isize>,
    /// How many different entries have each value.
    demand: HashMap<(usize, usize, usize), usize>,
    /// The first bytes of the occurrences in use, of each entry's anchors, and the anchors' slots.
    taken: HashSet<usize>,
    anchors: HashSet<(&'a str, usize)>,
    rows: HashSet<usize>,
}

/// How many of an entry's values a line has: `grounded` ones, and all.
type Company = (usize, usize);

impl<'a> Seating<'a> {
    fn seat(&mut self, entry: &'a Entry, is_copy: bool, previous: usize) -> Anchored<'a> {
        let values = entry.values.iter();
        let values: Vec<_> = values.map(|it| (it, self.is_own(entry, it))).collect();
        let Some((key, is_own, best)) = self.key_value(entry, &values) else {
            return Anchored::Nowhere;
        };
        let is_open = |one: &&Occurrence| {
            let (company, is_free) = (self.company(entry, one), !self.taken.contains(&one.start));
            if !entry.is_sound {
                let has_room = company.1 > 1 || !self.rows.contains(&self.slot(one));
                is_own && is_free && has_room && (!is_copy || company == best)
            } else if is_copy {
                let is_new = !self.anchors.contains(&(&*entry.json, one.start));
                company == best && is_new && (is_free || !is_own)
            } else {
                company.0 == best.0
            }
        };
        let unlikely = if entry.given < self.fullest {
            Role::Own
        } else {
            Role::Carried
        };
        let rank = |one: &&Occurrence| {
            let spread = values.iter().map(|&it| self.nearest(it, key, one).0);
            (
                self.taken.contains(&one.start),
                self.excerpt.slots[self.slot(one)].role == unlikely,
                Reverse(self.company(entry, one)),
                spread.fold(0, usize::saturating_add),
                one.start < previous,
            )
        };
        let anchor = key.occurrences.iter().filter(is_open).min_by_key(rank);
        // Entries that share a heading and nothing else are not told apart by it.
        let is_shared = self.demand.get(&key.id()) > Some(&key.occurrences.len());
        match anchor {
            Some(anchor) if is_shared && self.is_in_heading(anchor) => Anchored::Nowhere,
            Some(anchor) => Anchored::At(self.take(entry, &values, key, anchor)),
            None if is_copy && (key.is_grounded || entry.is_all_printed()) => Anchored::Repeat,
            None => Anchored::Nowhere,
        }
    }

    /// The value that best tells where the entry stands, whether it is own, and its best company.
    fn key_value(
        &self,
        entry: &Entry,
        values: &[(&'a Value, bool)],
    ) -> Option<(&'a Value, bool, Company)> {
        let worth = |&(value, is_own): &(&Value, bool)| {
            let (start, end, _) = value.id();
            let tells = value.is_grounded || end - start >= SHORTEST_TELLING;
            (is_own && tells, value.is_grounded)
        };
        let most = values.iter().map(worth).max()?;
        let mut tried: Vec<_> = values.iter().filter(|it| worth(it) == most).collect();
        tried.sort_by_key(|(value, _)| value.occurrences.len());
        let rated = tried.into_iter().take(MAX_TRIED).map(|&(value, is_own)| {
            let all = value.occurrences.iter();
            let companies: Vec<_> = all.map(|one| self.company(entry, one)).collect();
            let best = companies.iter().copied().max().unwrap_or_default();
            let count = companies.iter().filter(|&&it| it == best).count();
            // What entries share stands above them, so of two values the later is the entry's own.
            ((best, Reverse(count), value.id()), (value, is_own, best))
        });
        Some(rated.max_by_key(|(rating, _)| *rating)?.1)
    }

    fn take(
        &mut self,
        entry: &'a Entry,
        values: &[(&'a Value, bool)],
        key: &Value,
        anchor: &'a Occurrence,
    ) -> Vec<Spot<'a>> {
        self.taken.insert(anchor.start);
        self.anchors.insert((&entry.json, anchor.start));
        self.rows.insert(self.slot(anchor));
        let mut spots = Vec::with_capacity(values.len());
        for &(value, is_own) in values {
            let is_anchor = value.number == key.number;
            let nearest = || self.nearest((value, is_own), key, anchor).1;
            let occurrence = if is_anchor { anchor } else { nearest() };
            let slot = self.slot(occurrence);
            if slot == self.slot(anchor) || (is_own && value.is_grounded) {
                self.taken.insert(occurrence.start);
            }
            spots.push(Spot {
                value,
                occurrence,
                slot,
                is_own,
                is_anchor,
            });
        }
        spots
    }

    /// The occurrence that goes with this anchor, and how many lines away it counts. A shared value
    /// may stand anywhere above.
    fn nearest(
        &self,
        (value, is_own): (&'a Value, bool),
        key: &Value,
        anchor: &Occurrence,
    ) -> (usize, &'a Occurrence) {
        let row = self.slot(anchor);
        let is_out_of_order = |slot: usize| {
            let fields = (key.path.column(), value.path.column());
            // With no sure entry to go by, fields are printed in the order of the type.
            let declared = value.number.cmp(&key.number);
            let usual = self
                .order
                .get(&fields)
                .map_or(declared, |votes| votes.cmp(&0));
            value.is_grounded && usual == row.cmp(&slot)
        };
        let rank = |one: &Occurrence| {
            let (slot, is_taken) = (self.slot(one), self.taken.contains(&one.start));
            let lines = match (slot.abs_diff(row), is_own) {
                (0, _) => 0,
                (lines, true) => {
                    lines
                        + (usize::from(is_taken) + 2 * usize::from(is_out_of_order(slot))) * FURTHER
                }
                (_, false) if slot < row => 1,
                (_, false) => self.excerpt.slots.len(),
            };
            let is_spent = is_taken && slot == row;
            (lines, is_spent, one.start.abs_diff(anchor.start))
        };
        let around = value.around(anchor.start).iter();
        let nearest = around.min_by_key(|one| rank(one));
        let nearest = nearest.unwrap_or(&value.occurrences[0]);
        (rank(nearest).0, nearest)
    }

    /// Whether the value is printed outside headings, and often enough for all that have it.
    fn is_own(&self, entry: &Entry, value: &Value) -> bool {
        let demand = self.demand.get(&value.id()).unwrap_or(&0) + usize::from(!entry.is_sound);
        let all = &value.occurrences;
        demand <= all.len() && !all.iter().all(|one| self.is_in_heading(one))
    }

    fn company(&self, entry: &Entry, occurrence: &Occurrence) -> Company {
        let span = &self.excerpt.slots[self.slot(occurrence)].span;
        let near = entry.values.iter().filter(|value| value.stands_in(span));
        near.fold((0, 0), |(grounded, all), value| {
            (grounded + usize::from(value.is_grounded), all + 1)
        })
    }

    fn is_in_heading(&self, occurrence: &Occurrence) -> bool {
        let slot = self.slot(occurrence);
        self.excerpt.slots[slot].role == Role::Carried || self.excerpt.shape(slot).is_heading()
    }

    fn slot(&self, occurrence: &Occurrence) -> usize {
        self.excerpt.slot_at(occurrence.start)
    }
}
