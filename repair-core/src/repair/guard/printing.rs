//! The ways in which a page shows a line's amount: as it is, or as a quantity and a price.

use super::figure::{Figure, Value};
use super::page::Page;
use super::spot::{Placed, Spot, around, hull, pairs};

#[derive(Clone)]
pub(super) struct Printing {
    /// The amount, or the price where the amount is implied.
    pub value: Spot,
    /// The value with its quantity and price.
    pub span: Spot,
    pub kind: Kind,
}

/// The surest sign of a line comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// `3 x 80.00 = 240.00`
    Worked,
    /// `3 x 80.00`
    Implied,
    /// `240.00`
    Plain,
}

impl Placed for Printing {
    fn start(&self) -> usize {
        self.value.start
    }
}

/// A line's amount, and the number beside it that may be its quantity.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Amount {
    value: Value,
    quantity: Option<Value>,
}

impl Amount {
    pub fn of(line: &Figure, page: &Page<'_>) -> Self {
        let divides = |quantity: &&Value| {
            let price = line.value.divided_by(quantity);
            page.prints(quantity) && price.is_some_and(|price| page.prints(&price))
        };
        let others = line.numbers.iter().filter(|other| **other != line.value);
        Self {
            value: line.value.clone(),
            quantity: others
                .filter(divides)
                .min_by_key(|other| other.is_one())
                .cloned(),
        }
    }

    /// In the order of the page.
    pub fn printings(&self, page: &Page<'_>) -> Vec<Printing> {
        let mut printings = self.products(page);
        printings.sort_by_key(Placed::start);
        let amounts = page.spots(&self.value);
        let plain = amounts.iter().filter(|amount| {
            let mut near = around(&printings, amount.start).iter();
            !near.any(|product| product.span.contains(&amount.start))
        });
        let plain = plain.map(|amount| Printing {
            value: amount.clone(),
            span: amount.clone(),
            kind: Kind::Plain,
        });
        printings.extend(plain.collect::<Vec<_>>());
        printings.sort_by_key(Placed::start);
        printings
    }

    fn products(&self, page: &Page<'_>) -> Vec<Printing> {
        let Some(quantity) = &self.quantity else {
            return Vec::new();
        };
        let prices = self.value.divided_by(quantity);
        let prices = prices.map(|price| page.spots(&price)).unwrap_or_default();
        let amounts = page.spots(&self.value);
        // The price of a single item looks like its amount, so only their order tells them apart.
        let is_ordered = |a: &Spot, b: &Spot| !quantity.is_one() || a.end <= b.start;
        let product = |(count, price): (&Spot, &Spot)| {
            let factors = hull(count, price);
            let rows_to = |other: &Spot| page.rows_apart(other.start, price.start);
            if rows_to(count) > 0 || !is_ordered(count, price) || !page.are_neighbours(count, price)
            {
                return None;
            }
            let results = around(&amounts, factors.end).iter().rev();
            let results =
                results.filter(|at| is_ordered(&factors, at) && page.are_neighbours(&factors, at));
            let (value, kind) = match results.min_by_key(|at| rows_to(at)) {
                Some(amount) => (amount.clone(), Kind::Worked),
                None if quantity.is_one() => return None,
                None => (price.clone(), Kind::Implied),
            };
            let span = hull(&factors, &value);
            Some(Printing { value, span, kind })
        };
        pairs(&page.spots(quantity), &prices)
            .into_iter()
            .filter_map(product)
            .collect()
    }
}
