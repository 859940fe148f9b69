//! Where on the page a line could stand: at a printing of its value, beside its label.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::figure::{Figure, Value};
use super::page::Page;
use super::printing::{Amount, Kind, Printing};
use super::spot::{Spot, any_in, gap, hull, pairs};

#[derive(Clone)]
pub(super) struct Place {
    pub value: Spot,
    pub kind: Kind,
    pub label: Option<Spot>,
    /// All that the line covers.
    pub span: Spot,
    /// How many rows lie between the label and the value.
    pub rows: usize,
}

/// The places of lines that read alike.
pub(super) struct Candidates {
    /// Those not yet ruled out, the likeliest last.
    pub open: Vec<Place>,
    /// The fewest rows of any place, ruled out or not.
    pub rows: Option<usize>,
}

/// Lines that read alike share one search, which keeps a list of equal lines linear.
pub(super) struct Places<'a, 'text> {
    page: &'a Page<'text>,
    /// The field whose text tells the lines apart on the page.
    label_key: Option<&'a str>,
    /// Where the lines' labels and the record's totals start, in order.
    fences: Vec<usize>,
    printings: HashMap<Amount, Vec<Printing>>,
    candidates: HashMap<(Amount, Option<Value>), Candidates>,
}

impl<'a, 'text> Places<'a, 'text> {
    pub fn new(page: &'a Page<'text>, change: &Change<'a>, totals: &[usize]) -> Self {
        let label_key = label_key(page, &change.later().collect::<Vec<_>>());
        let lines = change.later().chain(change.gone.iter().copied());
        let mut fences = page.starts(lines.filter_map(|line| line.label(label_key?)));
        fences.extend(totals);
        fences.sort_unstable();
        Self {
            page,
            label_key,
            fences,
            printings: HashMap::new(),
            candidates: HashMap::new(),
        }
    }

    pub fn has_labels(&self) -> bool {
        self.label_key.is_some()
    }

    /// The line's label, unless it is in the model's own words.
    pub fn label(&self, line: &Figure) -> Option<Value> {
        let label = line.label(self.label_key?);
        label.filter(|label| self.page.prints(label))
    }

    pub fn printings(&mut self, line: &Figure) -> &[Printing] {
        let known = self.printings.entry(Amount::of(line, self.page));
        known.or_insert_with_key(|amount| amount.printings(self.page))
    }

    pub fn candidates(&mut self, line: &Figure) -> &mut Candidates {
        let key = (Amount::of(line, self.page), self.label(line));
        self.candidates
            .entry(key)
            .or_insert_with_key(|(amount, label)| {
                let known = self.printings.entry(amount.clone());
                let printings = known.or_insert_with(|| amount.printings(self.page));
                let place = |printing: &Printing, label: Option<&Spot>| {
                    let anchor = label.unwrap_or(&printing.value);
                    Place {
                        value: printing.value.clone(),
                        kind: printing.kind,
                        label: label.cloned(),
                        span: hull(anchor, &printing.span),
                        rows: self.page.rows_apart(anchor.start, printing.value.start),
                    }
                };
                let mut open: Vec<_> = match label {
                    None => printings.iter().map(|one| place(one, None)).collect(),
                    Some(label) => pairs(printings, &self.page.spots(label))
                        .into_iter()
                        .filter(|(one, label)| {
                            gap(&one.value, label).is_some_and(|gap| !any_in(&self.fences, &gap))
                        })
                        .map(|(one, label)| place(one, Some(label)))
                        .collect(),
                };
                open.sort_by_cached_key(|place| Reverse(doubt(self.page, place)));
                let rows = open.iter().map(|place| place.rows).min();
                Candidates { open, rows }
            })
    }
}

/// Ranks places, the likeliest first. A number above a label, or beyond a comma, more often belongs
/// to another line.
fn doubt(page: &Page<'_>, place: &Place) -> impl Ord + use<> {
    let label = place.label.as_ref().unwrap_or(&place.value);
    let is_before = place.value.start < label.start;
    let is_above = is_before && place.rows > 0;
    let is_parted = page.between(label, &place.value).contains(", ");
    (
        is_above,
        place.rows,
        is_parted,
        is_before,
        place.kind,
        place.value.start,
    )
}

/// Of the text fields that the page prints for most lines, the one that is most nearly unique.
fn label_key<'a>(page: &Page<'_>, lines: &[&'a Figure]) -> Option<&'a str> {
    let labelled = lines.iter().find(|line| !line.labels.is_empty())?;
    let ranked = labelled.labels.iter().filter_map(|(key, _)| {
        let labels = lines.iter().filter_map(|line| line.label(key));
        let printed: Vec<_> = labels.filter(|label| page.prints(label)).collect();
        let distinct: HashSet<_> = printed.iter().collect();
        let printings: usize = distinct.iter().map(|label| page.spots(label).len()).sum();
        // A currency that only the heading names tells no lines apart.
        let is_label = 2 * printed.len() >= lines.len() && 2 * printings > printed.len();
        is_label.then_some((key.as_str(), (Reverse(distinct.len()), printings)))
    });
    ranked.min_by_key(|(_, rank)| *rank).map(|(key, _)| key)
}
