//! The one range that a number's type and its rules leave.

use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::{Number, Rule};

pub(super) type Bounds = (Bound<Number>, Bound<Number>);

/// `bounds`, narrowed by each range among `rules`.
pub(super) fn narrowed(bounds: Bounds, rules: &[&Rule]) -> Bounds {
    rules.iter().fold(bounds, |(low, high), rule| match **rule {
        Rule::Range(min, max) => (
            tighter(low, min, Ordering::Greater),
            tighter(high, max, Ordering::Less),
        ),
        _ => (low, high),
    })
}

fn tighter(old: Bound<Number>, new: Bound<Number>, inwards: Ordering) -> Bound<Number> {
    match (old, new) {
        (_, Unbounded) => old,
        // JSON has no infinity, and such a bound excludes nothing.
        (_, Included(number) | Excluded(number)) if !number.to_f64().is_finite() => old,
        (Unbounded, _) => new,
        (Included(a) | Excluded(a), Included(b) | Excluded(b)) => match b.compare(a) {
            Some(Ordering::Equal) if matches!(new, Excluded(_)) => new,
            Some(order) if order == inwards => new,
            _ => old,
        },
    }
}
