//! Tells a line's own amount from a number that stands elsewhere on the page.
//!
//! Nothing here knows a layout. It is learned from the lines that a repair left alone.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::figure::{Figure, Value};
use super::page::{Page, Spot};

/// How many lines from each end of a list show its layout.
const SAMPLE: usize = 8;

/// The place of one column of a list on the page.
pub(super) struct Table<'a, 'text> {
    page: &'a Page<'text>,
    /// The field whose text tells the lines apart on the page.
    label_key: Option<&'a str>,
    /// The most rows between a line's label and its value.
    reach: usize,
    /// Where the lines' labels start, in order.
    labels: Vec<usize>,
    /// Where the record's other figures, such as its total, start, in order.
    totals: Vec<usize>,
    /// From the first settled line to the last.
    extent: Option<Spot>,
    /// Whether each settled line's value is the last number on its row.
    is_last_column: bool,
}

/// A printing of a line's value, with the printing of the line's label that it belongs to.
struct Place {
    value: Spot,
    label: Option<Spot>,
}

impl<'a, 'text> Table<'a, 'text> {
    /// `settled` are the lines that both answers agree on, and `lines` those of both answers.
    pub fn new(
        page: &'a Page<'text>,
        settled: &[&'a Figure],
        lines: &[&'a Figure],
        totals: &[&Figure],
    ) -> Self {
        let label_key = label_key(page, if settled.is_empty() { lines } else { settled });
        let labels = lines.iter().filter_map(|line| line.label(label_key?));
        let mut table = Self {
            page,
            label_key,
            reach: usize::MAX,
            labels: starts(page, labels),
            totals: starts(page, totals.iter().map(|total| total.value.clone())),
            extent: None,
            is_last_column: true,
        };
        let mut reach = None;
        let middle = SAMPLE..settled.len().saturating_sub(SAMPLE);
        for (_, line) in settled
            .iter()
            .enumerate()
            .filter(|(at, _)| !middle.contains(at))
        {
            let places = table.places(line);
            let Some(nearest) = places.iter().min_by_key(|place| table.rows(place)) else {
                continue;
            };
            reach = reach.max(Some(table.rows(nearest)));
            table.is_last_column &= places.iter().any(|place| page.ends_row(&place.value));
            let so_far = table.extent.take().unwrap_or(nearest.value.clone());
            table.extent =
                Some(so_far.start.min(nearest.value.start)..so_far.end.max(nearest.value.end));
        }
        table.reach = reach.unwrap_or(usize::MAX);
        table
    }

    /// How many lines like this one the table prints, when `added` lines are new to the answer.
    pub fn count(&self, line: &Figure, added: usize) -> usize {
        let places = self.places(line).into_iter();
        let inside = places.filter(|place| self.holds(place.value.start, added));
        let lines: HashSet<_> = inside
            .map(|place| place.label.unwrap_or(place.value))
            .collect();
        lines.len()
    }

    /// Whether `old` was taken from another row, or from another column than that of `new`.
    pub fn corrects(&self, old: &Figure, new: &Figure) -> bool {
        let label = |line: &Figure| line.label(self.label_key?);
        let ends_row = |line| {
            self.places(line)
                .iter()
                .any(|at| self.page.ends_row(&at.value))
        };
        label(old).is_some_and(|old| Some(old) == label(new))
            && (self.places(old).is_empty()
                || (self.is_last_column && ends_row(new) && !ends_row(old)))
    }

    /// The printings of the line's value that stand with its label, with no other line or total
    /// in between.
    fn places(&self, line: &Figure) -> Vec<Place> {
        let values = self.page.spots(&line.value);
        let Some(key) = self.label_key else {
            let place = |value: &Spot| Place {
                value: value.clone(),
                label: None,
            };
            return values.iter().map(place).collect();
        };
        let Some(labels) = line.label(key).map(|label| self.page.spots(&label)) else {
            return Vec::new();
        };
        let place = |value: &Spot| {
            let next = labels.partition_point(|label| label.start < value.start);
            let neighbours = labels[next.saturating_sub(1)..].iter().take(2);
            let beside = neighbours.filter(|label| {
                let gap = label.end.min(value.end)..label.start.max(value.start);
                gap.start <= gap.end && !any_in(&self.labels, &gap) && !any_in(&self.totals, &gap)
            });
            let places = beside.map(|label| Place {
                value: value.clone(),
                label: Some(label.clone()),
            });
            places.min_by_key(|place| self.rows(place))
        };
        let places = values.iter().filter_map(place);
        places
            .filter(|place| self.rows(place) <= self.reach)
            .collect()
    }

    fn rows(&self, place: &Place) -> usize {
        let label = place.label.as_ref().unwrap_or(&place.value);
        self.page.rows_apart(label.start, place.value.start)
    }

    /// A table runs on to the total below it. Anywhere else it grows only by rows that touch it.
    fn holds(&self, place: usize, added: usize) -> bool {
        let Some(extent) = &self.extent else {
            return true;
        };
        let gap = place.min(extent.end)..place.max(extent.start);
        let is_above_total = place >= extent.end && any_in(&self.totals, &(place..usize::MAX));
        let touches = || self.page.rows_apart(gap.start, gap.end) <= (self.reach + 1) * added;
        extent.contains(&place) || (!any_in(&self.totals, &gap) && (is_above_total || touches()))
    }
}

/// Of the text fields that the page prints for most lines, the one that is most nearly unique.
fn label_key<'a>(page: &Page<'_>, lines: &[&'a Figure]) -> Option<&'a str> {
    let keys = lines.first()?.labels.iter().map(|(key, _)| key.as_str());
    let ranked = keys.filter_map(|key| {
        let labels = lines.iter().filter_map(|line| line.label(key));
        let printed: Vec<_> = labels.filter(|label| page.prints(label)).collect();
        let distinct: HashSet<_> = printed.iter().collect();
        let printings: usize = distinct.iter().map(|label| page.spots(label).len()).sum();
        (2 * printed.len() >= lines.len()).then_some((key, (Reverse(distinct.len()), printings)))
    });
    ranked.min_by_key(|(_, rank)| *rank).map(|(key, _)| key)
}

fn starts(page: &Page<'_>, values: impl Iterator<Item = Value>) -> Vec<usize> {
    let mut starts = Vec::new();
    for value in values.collect::<HashSet<_>>() {
        starts.extend(page.spots(&value).iter().map(|spot| spot.start));
    }
    starts.sort_unstable();
    starts
}

fn any_in(sorted: &[usize], range: &Spot) -> bool {
    let first = sorted.partition_point(|place| *place < range.start);
    sorted.get(first).is_some_and(|place| *place < range.end)
}
