use std::cmp::Ordering;
use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::Rule;
use super::prelude::*;
use crate::json::Number;

/// `range = 1..=10`, and `positive` as an excluded 0.
#[derive(Clone, Copy, Debug)]
pub struct Range(pub Bound<Number>, pub Bound<Number>);

impl Constraint for Range {
    const NEEDS: Fits = Fits::only(
        &[Family::Number],
        "a number; use `length` for a string or a list, and `each(..)` for a list's elements",
    );

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Number(number) = subject else {
            return Ruling::Kept;
        };
        Ruling::unless(number.is_within(self.0, self.1), Code::OutOfRange)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        match self {
            Self(Included(low), Included(high)) => format!("must be from {low} to {high}"),
            _ => format!("must be {}", self.words()),
        }
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(self.words()).filter(|words| !words.is_empty())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        let ends = [
            (self.0, "minimum", "exclusiveMinimum"),
            (self.1, "maximum", "exclusiveMaximum"),
        ];
        for (bound, included, excluded) in ends {
            match bound {
                Included(number) => json.set(included, number),
                Excluded(number) => json.set(excluded, number),
                Unbounded => {}
            }
        }
    }

    fn fingerprint(&self, digest: &mut Digest) {
        for bound in [self.0, self.1] {
            match bound {
                Included(number) => digest.tagged("included", [number]),
                Excluded(number) => digest.tagged("excluded", [number]),
                Unbounded => digest.word("unbounded"),
            }
        }
    }
}

impl Range {
    pub(crate) const ALL: Self = Self(Unbounded, Unbounded);

    /// The bounds of an integer type that an everyday value could pass.
    pub(crate) fn telling(min: Number, max: Number) -> Self {
        let near = |bound: Number| {
            if bound.to_f64().abs() <= u16::MAX.into() {
                Included(bound)
            } else {
                Unbounded
            }
        };
        Self(near(min), near(max))
    }

    /// `rules` with their ranges and this one made into one range, which comes first.
    pub(crate) fn joined(mut self, rules: &[Rule]) -> Vec<Rule> {
        let mut others = Vec::new();
        for rule in rules {
            if let Rule::Range(Self(low, high)) = *rule {
                self.0 = tighter(self.0, low, Ordering::Greater);
                self.1 = tighter(self.1, high, Ordering::Less);
            } else {
                others.push(rule.clone());
            }
        }
        others.insert(0, Rule::Range(self));
        others
    }

    fn words(&self) -> String {
        if let Self(Included(low), Included(high)) = self {
            return format!("{low} to {high}");
        }
        let ends = [
            (self.0, "at least", "greater than"),
            (self.1, "at most", "less than"),
        ];
        let ends = ends
            .into_iter()
            .filter_map(|(bound, within, beyond)| match bound {
                Included(number) => Some(format!("{within} {number}")),
                Excluded(number) => Some(format!("{beyond} {number}")),
                Unbounded => None,
            });
        ends.collect::<Vec<_>>().join(" and ")
    }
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
