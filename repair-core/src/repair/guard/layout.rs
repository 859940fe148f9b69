//! How a page lays out one column of a list, as learned from the lines that a repair left alone.

use std::collections::HashSet;

use super::figure::{Figure, Value};
use super::page::Page;
use super::places::Place;
use super::printing::Kind;
use super::spot::{Spot, any_in, around, hull};

pub(super) struct Layout {
    /// From the first settled line to the last.
    pub extent: Option<Spot>,
    /// The most rows between a line's label and its value.
    pub reach: usize,
    pub amounts: Amounts,
    /// Whether each value is the last number on its row.
    pub is_last_column: bool,
    pub has_row_per_line: bool,
    /// Whether even whole amounts have cents or a currency, unlike an order number.
    is_money: bool,
    /// Where the record's other figures, such as its total, start, in order.
    totals: Vec<usize>,
    /// How many lines may lie above or below the settled ones.
    unsettled: usize,
}

/// Whether the page multiplies quantity and price, or leaves that to the reader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Amounts {
    Printed,
    Implied,
    Unknown,
}

impl Layout {
    pub fn learn(
        page: &Page<'_>,
        settled: &[(&Figure, Place)],
        totals: Vec<usize>,
        unsettled: usize,
    ) -> Self {
        let places = || settled.iter().map(|(_, place)| place);
        let rows: HashSet<_> = places().map(|at| page.row(at.value.start)).collect();
        let whole = || settled.iter().filter(|(line, _)| line.value.is_whole());
        let is_multiple =
            |line: &Figure| !line.numbers.is_empty() && !line.numbers.iter().any(Value::is_one);
        let amounts = if places().any(|at| at.kind == Kind::Implied) {
            Amounts::Implied
        } else if settled
            .iter()
            .any(|(line, at)| is_multiple(line) && !any_in(&totals, &at.value))
        {
            Amounts::Printed
        } else {
            Amounts::Unknown
        };
        Self {
            extent: places()
                .map(|at| at.value.clone())
                .reduce(|a, b| hull(&a, &b)),
            reach: places().map(|at| at.rows).max().unwrap_or(usize::MAX),
            amounts,
            is_last_column: settled.iter().all(|(line, at)| ends_row(page, line, at)),
            has_row_per_line: settled.len() > 1 && rows.len() == settled.len(),
            is_money: whole().next().is_some() && whole().all(|(_, at)| page.is_money(&at.value)),
            totals,
            unsettled,
        }
    }

    /// Whether a line here would look like the settled ones, and lie in their table.
    pub fn fits(&self, page: &Page<'_>, place: &Place) -> bool {
        let is_alike = match place.kind {
            Kind::Worked => true,
            Kind::Implied => self.amounts != Amounts::Printed,
            Kind::Plain => !self.is_money || page.is_money(&place.value),
        };
        is_alike && place.rows <= self.reach && self.holds(page, place.value.start, place.kind)
    }

    /// A table runs on to the total below it. Anywhere else it grows only by rows that touch it, or
    /// that show a quantity and a price.
    pub fn holds(&self, page: &Page<'_>, place: usize, kind: Kind) -> bool {
        let Some(extent) = &self.extent else {
            return true;
        };
        let gap = place.min(extent.end)..place.max(extent.start);
        let is_above_total = place >= extent.end && any_in(&self.totals, &(place..usize::MAX));
        let touches = page.rows_apart(gap.start, gap.end) <= (self.reach + 1) * self.unsettled;
        extent.contains(&place)
            || (!any_in(&self.totals, &gap) && (is_above_total || touches || kind != Kind::Plain))
    }
}

/// A single item prints its value twice, as its price and then as its amount.
fn ends_row(page: &Page<'_>, line: &Figure, place: &Place) -> bool {
    let spots = page.spots(&line.value);
    let mut near = around(&spots, place.value.end).iter();
    near.any(|spot| page.rows_apart(spot.start, place.value.start) == 0 && page.ends_row(spot))
}
