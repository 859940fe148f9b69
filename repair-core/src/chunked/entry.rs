//! An element of a list that a model gave, with the occurrences of its values.

use std::collections::HashSet;
use std::ops::Range;

use crate::document::source::{Occurrence, Occurrences, Source};
use crate::grounding::Claim;
use crate::issue::Path;
use crate::json::Ordered;

pub(super) struct Entry {
    /// As compact JSON, with its mends made.
    pub json: String,
    /// Those that the excerpt prints.
    pub values: Vec<Value>,
    /// False if a `grounded` value was not found.
    pub is_sound: bool,
    /// How many values it has, printed or not.
    pub given: usize,
}

pub(super) struct Value {
    /// Its place among the entry's values, of which the `grounded` ones come first.
    pub number: usize,
    pub path: Path,
    /// Never empty.
    pub occurrences: Occurrences,
    pub is_grounded: bool,
}

impl Entry {
    /// The element `tree`, which stands at `path`. Its other values are looked up too, since they
    /// tell apart rows that have the same `grounded` ones.
    pub fn new(
        tree: &Ordered,
        path: Path,
        claims: Vec<Claim>,
        is_sound: bool,
        source: Option<&Source>,
    ) -> Self {
        let mut values = Vec::new();
        for claim in claims {
            values.push(Value {
                number: values.len(),
                path: claim.path,
                occurrences: claim.occurrences.unwrap_or_default(),
                is_grounded: true,
            });
        }
        let grounded: HashSet<_> = values.iter().map(|value| value.path.clone()).collect();
        tree.for_each_scalar(path, &mut |path, value| {
            if !grounded.contains(&path) && !matches!(value, Ordered::Bool(_)) {
                values.push(Value {
                    number: values.len(),
                    occurrences: source.map(|it| find(it, value)).unwrap_or_default(),
                    is_grounded: false,
                    path,
                });
            }
        });
        let given = values.len();
        values.retain(|value| !value.occurrences.is_empty());
        Self {
            json: tree.to_string(),
            given,
            values,
            is_sound,
        }
    }

    pub fn is_all_printed(&self) -> bool {
        self.values.len() == self.given
    }
}

impl Value {
    /// The same for equal values.
    pub fn id(&self) -> (usize, usize, usize) {
        let first = &self.occurrences[0];
        (first.start, first.end, self.occurrences.len())
    }

    pub fn stands_in(&self, span: &Range<usize>) -> bool {
        let next = self.occurrences.get(self.before(span.start));
        next.is_some_and(|next| next.start < span.end)
    }

    /// The few occurrences on either side of this byte.
    pub fn around(&self, at: usize) -> &[Occurrence] {
        const FEW: usize = 4;
        let next = self.before(at);
        &self.occurrences[next.saturating_sub(FEW)..(next + FEW).min(self.occurrences.len())]
    }

    fn before(&self, at: usize) -> usize {
        self.occurrences.partition_point(|one| one.start < at)
    }
}

/// Where a source prints a value that need not stand in it.
pub(super) fn find(source: &Source, value: &Ordered) -> Occurrences {
    match value {
        Ordered::Number(number) => source.find_number(number),
        Ordered::Text(text) => match text.parse() {
            Ok(date) if text.contains('-') => source.find_date(date),
            _ => source.find_text(text),
        },
        _ => Occurrences::default(),
    }
}
