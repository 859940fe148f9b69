//! Counts the fields that need a value against the times that the page prints it.

use std::collections::{HashMap, HashSet};

use super::figure::{Figure, Value};
use super::page::Page;
use crate::issue::Path;

pub(super) struct Claims<'a, 'text> {
    pub page: &'a Page<'text>,
    owners: HashMap<&'a Value, HashSet<&'a Path>>,
}

impl<'a, 'text> Claims<'a, 'text> {
    pub fn new(page: &'a Page<'text>, figures: impl Iterator<Item = &'a Figure>) -> Self {
        let mut owners: HashMap<_, HashSet<_>> = HashMap::new();
        for figure in figures {
            owners
                .entry(&figure.value)
                .or_default()
                .insert(figure.owner());
        }
        Self { page, owners }
    }

    /// Whether some field accounts for each printing of the value.
    pub fn cover(&self, value: &Value) -> bool {
        self.count(value) >= self.page.spots(value).len()
    }

    /// Whether the page prints the value, and often enough for all that hold it.
    pub fn are_met(&self, value: &Value) -> bool {
        let spots = self.page.spots(value);
        // A negative number that is printed without its sign competes with the positive one.
        let rival = value
            .negated()
            .filter(|rival| self.page.spots(rival).first() == spots.first());
        let claims = self.count(value) + rival.map_or(0, |rival| self.count(&rival));
        claims.max(1) <= spots.len()
    }

    fn count(&self, value: &Value) -> usize {
        self.owners.get(value).map_or(0, HashSet::len)
    }
}
