//! Gives each line of the later answer a place of its own on the page.
//!
//! A line that finds none was made up. A dropped line whose place stays empty was a real one.

use std::collections::{HashMap, HashSet};

use super::change::Change;
use super::figure::{Figure, Value};
use super::layout::{Amounts, Layout};
use super::page::Page;
use super::places::{Place, Places};
use super::printing::{Kind, Printing};
use super::spot::around;
use crate::issue::Path;

/// One column of a list.
pub(super) struct Table<'a, 'text> {
    page: &'a Page<'text>,
    places: Places<'a, 'text>,
    layout: Layout,
    /// For each byte of the page, whether a line covers it.
    taken: Vec<bool>,
    taken_rows: HashSet<usize>,
    /// How the page shows each new line that found a place.
    arrivals: HashMap<&'a Path, Kind>,
    successors: HashMap<Name, Place>,
    readings: HashSet<Reading<'a>>,
    named: HashMap<Value, bool>,
}

/// What stays of a line when its value is corrected.
#[derive(PartialEq, Eq, Hash)]
enum Name {
    Label(Value),
    Position(Path),
}

type Reading<'a> = (&'a Value, &'a [(String, String)], &'a [Value]);

fn reading(line: &Figure) -> Reading<'_> {
    (&line.value, &line.labels, &line.numbers)
}

impl<'a, 'text> Table<'a, 'text> {
    /// `totals` are where the record's other figures start, in order.
    pub fn new(page: &'a Page<'text>, change: &Change<'a>, totals: Vec<usize>) -> Self {
        let mut table = Self {
            page,
            places: Places::new(page, change, &totals),
            layout: Layout::learn(page, &[], Vec::new(), 0),
            taken: vec![false; page.len()],
            taken_rows: HashSet::new(),
            arrivals: HashMap::new(),
            successors: HashMap::new(),
            readings: change.later().map(reading).collect(),
            named: HashMap::new(),
        };
        let kept = change.kept.iter();
        let settled: Vec<_> = kept
            .filter_map(|line| Some((*line, table.take(line)?)))
            .collect();
        let unsettled = change.new.len().max(change.gone.len());
        table.layout = Layout::learn(page, &settled, totals, unsettled);
        let known: HashSet<_> = change.gone.iter().map(|line| &line.labels).collect();
        for line in &change.new {
            let place = table.take(line);
            if let Some(place) =
                place.filter(|place| known.contains(&line.labels) || !table.is_heading(place))
            {
                table.arrivals.insert(&line.path, place.kind);
                table.successors.insert(table.name(line), place);
            }
        }
        table
    }

    /// How the page shows a new line, if it has a place for it.
    pub fn shows(&self, new: &Figure) -> Option<Kind> {
        self.arrivals.get(&new.path).copied()
    }

    /// Whether the earlier answer listed a line more often than the page does.
    pub fn is_copy(&mut self, old: &'a Figure) -> bool {
        self.readings.contains(&reading(old))
            && self.places.candidates(old).rows.is_some()
            && !self.is_missed(old)
    }

    /// Whether the page backs a line though it does not print its amount.
    pub fn implies(&mut self, old: &Figure) -> bool {
        if self.successors.contains_key(&self.name(old)) {
            self.layout.amounts == Amounts::Implied && self.places.candidates(old).rows.is_some()
        } else {
            self.is_missed(old)
        }
    }

    /// Whether the line now has its own value, where it had one from another row or column.
    pub fn is_corrected(&mut self, old: &Figure) -> bool {
        let Some(new) = self.successors.get(&self.name(old)) else {
            return false;
        };
        let (page, layout) = (self.page, &self.layout);
        let rows = self.places.candidates(old).rows;
        if rows.is_none_or(|rows| rows > layout.reach) {
            return true;
        }
        let is_factor =
            |old: &Printing| new.kind != Kind::Plain && new.span.contains(&old.value.start);
        let is_earlier_column = |old: &Printing| {
            layout.is_last_column
                && old.value.end <= new.value.start
                && page.rows_apart(old.value.start, new.value.start) == 0
                && page.ends_row(&new.value)
                // With no other line to go by, a number after more words may be the total.
                && (layout.extent.is_some() || !page.between(&old.value, &new.value).contains(char::is_alphabetic))
        };
        let mut near = around(self.places.printings(old), new.value.start).iter();
        near.any(|old| old.kind == Kind::Plain && (is_factor(old) || is_earlier_column(old)))
    }

    /// Whether the table has the line's value or its label where no line stands.
    fn is_missed(&mut self, old: &Figure) -> bool {
        let is_named = self.places.label(old).is_some_and(|label| {
            *self.named.entry(label).or_insert_with_key(|label| {
                let is_free =
                    |at: usize| !self.taken[at] && self.layout.holds(self.page, at, Kind::Plain);
                self.page.spots(label).iter().any(|at| is_free(at.start))
            })
        });
        is_named || self.vacancy(old).is_some()
    }

    /// Whether only a number above the first line speaks for a line, while the others have labels.
    fn is_heading(&self, place: &Place) -> bool {
        let is_above = self
            .layout
            .extent
            .as_ref()
            .is_some_and(|extent| place.value.start < extent.start);
        is_above && place.kind == Kind::Plain && place.label.is_none() && self.places.has_labels()
    }

    fn take(&mut self, line: &Figure) -> Option<Place> {
        let place = self.vacancy(line)?;
        self.taken[place.span.clone()].fill(true);
        self.taken_rows.insert(self.page.row(place.value.start));
        Some(place)
    }

    fn vacancy(&mut self, line: &Figure) -> Option<Place> {
        let is_taken = |place: &Place| {
            let shares_row = || self.taken_rows.contains(&self.page.row(place.value.start));
            self.taken[place.value.start]
                || match &place.label {
                    Some(label) => self.taken[label.start],
                    None => self.layout.has_row_per_line && shares_row(),
                }
        };
        let is_ruled_out =
            |place: &mut Place| is_taken(place) || !self.layout.fits(self.page, place);
        let open = &mut self.places.candidates(line).open;
        while open.pop_if(is_ruled_out).is_some() {}
        open.last().cloned()
    }

    fn name(&self, line: &Figure) -> Name {
        let label = self.places.label(line);
        label.map_or_else(|| Name::Position(line.path.clone()), Name::Label)
    }
}
