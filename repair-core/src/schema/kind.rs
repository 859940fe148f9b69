//! What is known of a type at compile time, so that a rule that cannot fit is a compile error.

use std::ops::Bound;

use serde::{Deserialize, Serialize};

use super::{Literal, Shared};
use crate::json::{Arithmetic, Number};

/// Types that rules and checks treat alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Bool,
    Number,
    Text,
    Date,
    Time,
    LocalDateTime,
    Instant,
    Enum,
    List,
    Map,
    Record,
    Other,
    /// Fits everything, so that a mistake already reported causes no second error.
    Unknown,
}

impl Family {
    /// Whether this is one of `families`.
    pub const fn among(self, families: &[Self]) -> bool {
        match (self, families) {
            (Self::Unknown, _) => true,
            (_, []) => false,
            (_, [first, rest @ ..]) => self as u8 == *first as u8 || self.among(rest),
        }
    }

    pub const fn compares_with(self, other: Self, ordered: bool) -> bool {
        use Family::{Bool, Date, Enum, Instant, LocalDateTime, Number, Text, Time, Unknown};
        let alike = self.among(&[other]);
        matches!(other, Unknown)
            || alike && self.among(&[Number, Text, Date, Time, LocalDateTime, Instant])
            || alike && !ordered && self.among(&[Bool, Enum])
    }

    /// The family of `self <operator> other`, where there is one.
    pub const fn combined(self, operator: Arithmetic, other: Self) -> Option<Self> {
        use Arithmetic::{Add, Subtract};
        match (self, operator, other) {
            (Self::Unknown, _, _) | (_, _, Self::Unknown) => Some(Self::Unknown),
            (Self::Number, _, Self::Number) | (Self::Date, Subtract, Self::Date) => {
                Some(Self::Number)
            }
            (Self::Date, Add | Subtract, Self::Number) => Some(Self::Date),
            _ => None,
        }
    }

    pub const fn or_unknown(family: Option<Self>) -> Self {
        match family {
            Some(family) => family,
            None => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Kind {
    pub family: Family,
    /// Whether it may be `None`.
    pub optional: bool,
    /// Whether the Rust value hides what was read, as after `try_from`.
    pub opaque: bool,
    integer: Option<(Number, Number)>,
    /// The greatest magnitude of a type that is no integer.
    largest: f64,
    element: Option<&'static Kind>,
    /// The `T` of a `Cited<T>`.
    cited: Option<&'static Kind>,
    /// The wire names of an enum's variants, or of a struct's own fields.
    names: &'static [&'static str],
    has_unwritable_key: bool,
}

impl Kind {
    pub const UNKNOWN: Self = Self {
        optional: true,
        ..Self::of(Family::Unknown)
    };

    pub const fn of(family: Family) -> Self {
        Self {
            family,
            optional: false,
            opaque: false,
            integer: None,
            largest: f64::INFINITY,
            element: None,
            cited: None,
            names: &[],
            has_unwritable_key: false,
        }
    }

    pub const fn enumeration(variants: &'static [&'static str]) -> Self {
        Self {
            names: variants,
            ..Self::of(Family::Enum)
        }
    }

    pub const fn record(keys: &'static [&'static str]) -> Self {
        Self {
            names: keys,
            ..Self::of(Family::Record)
        }
    }

    pub(crate) const fn float(largest: f64) -> Self {
        Self {
            largest,
            ..Self::of(Family::Number)
        }
    }

    pub(crate) const fn integer(min: Number, max: Number) -> Self {
        Self {
            integer: Some((min, max)),
            ..Self::of(Family::Number)
        }
    }

    pub(crate) const fn list(element: &'static Self) -> Self {
        Self {
            element: Some(element),
            ..Self::of(Family::List)
        }
    }

    pub(crate) const fn map(key: Self, value: &'static Self) -> Self {
        Self {
            has_unwritable_key: matches!(
                key.family,
                Family::List | Family::Map | Family::Record | Family::Other
            ),
            element: Some(value),
            ..Self::of(Family::Map)
        }
    }

    pub(crate) const fn citing(self, value: &'static Self) -> Self {
        Self {
            cited: Some(value),
            ..self
        }
    }

    pub(crate) const fn or_none(self) -> Self {
        Self {
            optional: true,
            ..self
        }
    }

    #[must_use]
    pub const fn hidden(self) -> Self {
        Self {
            opaque: true,
            ..self
        }
    }

    /// A string with a date or time format is compared as what it spells.
    #[must_use]
    pub const fn spelling(self, family: Family) -> Self {
        if self.is_cited() {
            return self;
        }
        Self { family, ..self }
    }

    pub(crate) const fn is_cited(self) -> bool {
        self.cited.is_some()
    }

    /// The kind that a field's rules apply to: that of a `Cited` is its value's.
    #[must_use]
    pub const fn ruled(self) -> Self {
        match self.cited {
            Some(value) => value.ruled(),
            None => self,
        }
    }

    /// Whether it is a condition by being there or not. A `Cited` is there even when it says no.
    pub const fn tells_by_presence(self) -> bool {
        self.optional && !self.is_cited()
    }

    /// Whether it, or anything in its lists and maps, may be `None`.
    pub const fn may_hold_null(self) -> bool {
        self.optional || self.is_collection() && self.element().may_hold_null()
    }

    pub(crate) const fn is_collection(self) -> bool {
        self.element.is_some()
    }

    #[must_use]
    pub const fn element(self) -> Self {
        match self.element {
            Some(element) => *element,
            None => Self::UNKNOWN,
        }
    }

    /// The kind inside any lists and maps.
    #[must_use]
    pub const fn innermost(self) -> Self {
        match self.element {
            Some(element) => Self {
                opaque: self.opaque || element.opaque,
                ..*element
            }
            .innermost(),
            None => self,
        }
    }

    /// Whether every map in the type has keys that can be written as strings.
    pub(crate) const fn fits_json(self) -> bool {
        let kind = self.ruled();
        !kind.has_unwritable_key && (!kind.is_collection() || kind.element().fits_json())
    }

    /// Whether a bound lies within the type. A bound just past it is in order when it is excluded.
    pub const fn reaches(self, bound: Bound<Number>) -> bool {
        let Some((min, max)) = self.integer else {
            let (Bound::Included(number) | Bound::Excluded(number)) = bound else {
                return true;
            };
            return number.to_f64().is_infinite() || number.to_f64().abs() <= self.largest;
        };
        match bound {
            Bound::Included(number) => number.is_within(Bound::Included(min), Bound::Included(max)),
            Bound::Excluded(number) => {
                min.to_f64() - 1.0 <= number.to_f64() && number.to_f64() <= max.to_f64() + 1.0
            }
            Bound::Unbounded => true,
        }
    }

    /// Whether any value of the type lies between the bounds.
    pub const fn has_value_in(self, low: Bound<Number>, high: Bound<Number>) -> bool {
        if let Some((min, max)) = self.integer
            && (!max.is_within(low, Bound::Unbounded) || !min.is_within(Bound::Unbounded, high))
        {
            return false;
        }
        if let (Some(_), Bound::Included(low)) = (self.integer, low)
            && !low.is_whole()
        {
            return Number::Double(low.to_f64().ceil()).is_within(Bound::Unbounded, high);
        }
        match (low, high) {
            (Bound::Included(low), high) => low.is_within(Bound::Unbounded, high),
            (Bound::Excluded(low), Bound::Included(high) | Bound::Excluded(high)) => {
                low.is_within(Bound::Unbounded, Bound::Excluded(high))
            }
            _ => true,
        }
    }

    /// Whether a value of the type could be written as `literal`.
    pub const fn admits(self, literal: &Literal) -> bool {
        use Family::{Bool, Date, Enum, Instant, List, LocalDateTime, Other, Text, Time};
        match literal {
            Literal::Bool(_) => self.family.among(&[Bool, Enum, Other]),
            Literal::Number(number) => {
                self.family.among(&[Family::Number, Enum, Other])
                    && (self.integer.is_none()
                        || number.is_whole() && self.reaches(Bound::Included(*number)))
            }
            Literal::Text(Shared::Constant(text)) => {
                self.family
                    .among(&[Text, Date, Time, LocalDateTime, Instant, Other])
                    || matches!(self.family, Enum)
                        && (self.names.is_empty() || self.has_variant(text))
            }
            Literal::List(Shared::Constant(items)) => {
                self.family.among(&[List, Other]) && self.element().admits_all(items)
            }
            // Only the derive asks, and it writes constants.
            Literal::Text(Shared::Owned(_)) | Literal::List(Shared::Owned(_)) => false,
        }
    }

    const fn admits_all(self, literals: &[Literal]) -> bool {
        match literals {
            [] => true,
            [first, rest @ ..] => self.admits(first) && self.admits_all(rest),
        }
    }

    pub const fn has_variant(self, name: &str) -> bool {
        matches!(self.family, Family::Enum) && self.count_shared(&[name]) > 0
    }

    /// Whether both are enums, and not the same one.
    pub const fn is_another_enum(self, other: Self) -> bool {
        matches!((self.family, other.family), (Family::Enum, Family::Enum))
            && (self.names.len() != other.names.len()
                || self.count_shared(other.names) < other.names.len())
    }

    /// Whether both are structs, and have a wire name in common.
    pub const fn shares_key(self, other: Self) -> bool {
        matches!(
            (self.family, other.family),
            (Family::Record, Family::Record)
        ) && self.count_shared(other.names) > 0
    }

    const fn count_shared(self, mut others: &[&str]) -> usize {
        let mut count = 0;
        while let [other, rest @ ..] = others {
            let mut names = self.names;
            while let [name, rest @ ..] = names {
                if same_bytes(name.as_bytes(), other.as_bytes()) {
                    count += 1;
                }
                names = rest;
            }
            others = rest;
        }
        count
    }
}

// `==` on strings is not yet `const`.
const fn same_bytes(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
