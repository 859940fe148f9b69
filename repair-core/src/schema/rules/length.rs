use std::ops::Bound::{self, Excluded, Included, Unbounded};

use super::Unit;
use super::prelude::*;
use crate::json::Number;
use crate::schema::Shape;

/// `length = 1..=10`: the code points of a string, or the items of a collection.
#[derive(Clone, Copy, Debug)]
pub struct Length(pub Counts);

/// Both ends are included.
#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub min: usize,
    pub max: Option<usize>,
}

impl Constraint for Length {
    const NEEDS: Fits = Fits::only(
        &[Family::Text, Family::List, Family::Map],
        "a string, a list or a map; use `range` for a number",
    );

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let (min, max) = (self.0.min, self.0.max.unwrap_or(usize::MAX));
        let holds = match subject {
            // A character takes one to four bytes, which mostly settles it without counting.
            Subject::Text(text) if min <= text.len().div_ceil(4) && text.len() <= max => true,
            Subject::Text(text) => (min..=max).contains(&text.chars().count()),
            Subject::Items(count) => (min..=max).contains(&count),
            _ => true,
        };
        Ruling::unless(holds, Code::Length)
    }

    fn expectation(&self, subject: Subject<'_>) -> String {
        let (length, unit) = match subject {
            Subject::Text(text) => (text.chars().count(), Unit::Character),
            Subject::Items(count) => (count, Unit::Item),
            _ => (0, Unit::Item),
        };
        format!("{}, not {length}", self.0.expectation(unit))
    }

    fn note(&self, context: RuleContext<'_>) -> Option<String> {
        (self.0.min > 0 || self.0.max.is_some()).then(|| self.0.words(context.unit()))
    }

    fn add_keywords(&self, json: &mut Ordered, context: RuleContext<'_>) {
        let (fewest, most) = match context.target() {
            Shape::List(_) | Shape::Tuple(_) => ("minItems", "maxItems"),
            Shape::Map { .. } => ("minProperties", "maxProperties"),
            _ => ("minLength", "maxLength"),
        };
        if self.0.min > 0 {
            require(json, fewest, self.0.min);
        }
        if let Some(max) = self.0.max {
            require(json, most, max);
        }
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("length", [self.0.min].into_iter().chain(self.0.max));
    }
}

impl Counts {
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "the casts saturate, as lengths do"
    )]
    pub const fn within(low: Bound<Number>, high: Bound<Number>) -> Self {
        let min = match low {
            Included(low) => low.to_f64() as usize,
            Excluded(low) => (low.to_f64() + 1.0) as usize,
            Unbounded => 0,
        };
        let max = match high {
            Included(high) => Some(high.to_f64() as usize),
            Excluded(high) => Some((high.to_f64() - 1.0) as usize),
            Unbounded => None,
        };
        Self { min, max }
    }

    pub(crate) const fn exactly(count: usize) -> Self {
        Self {
            min: count,
            max: Some(count),
        }
    }

    pub(crate) fn expectation(self, unit: Unit) -> String {
        format!("must have {}", self.words(unit))
    }

    fn words(self, unit: Unit) -> String {
        let Self { min, max } = self;
        let count = match (min, max) {
            (_, None) => format!("at least {min}"),
            (_, Some(max)) if max == min => format!("exactly {max}"),
            (0, Some(max)) => format!("at most {max}"),
            (_, Some(max)) => format!("{min} to {max}"),
        };
        let unit = match unit {
            Unit::Character => "character",
            Unit::Item => "item",
        };
        let plural = if max.unwrap_or(min) == 1 { "" } else { "s" };
        format!("{count} {unit}{plural}")
    }
}
