//! What is known of a type at compile time, so that a rule that cannot fit is a compile error.

use std::ops::Bound;

pub use repair_grammar::Family;

use super::rules::Grounded;
use super::{Literal, Shared};
use crate::json::Number;

#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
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
    /// The kinds of a struct's flattened fields, whose keys are its own too.
    flattened: &'static [Kind],
    /// The Rust names of an enum's variants, in the order of `names`.
    idents: &'static [&'static str],
    has_unwritable_key: bool,
    /// Whether it is a newtype that says itself whether it is `grounded`.
    settles_grounding: bool,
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
            flattened: &[],
            idents: &[],
            has_unwritable_key: false,
            settles_grounding: false,
        }
    }

    pub const fn enumeration(
        names: &'static [&'static str],
        idents: &'static [&'static str],
    ) -> Self {
        Self {
            names,
            idents,
            ..Self::of(Family::Enum)
        }
    }

    /// An enum with untagged variants, which may be JSON of any shape.
    #[must_use]
    pub const fn untagged(self) -> Self {
        Self {
            family: Family::Other,
            ..self
        }
    }

    #[must_use]
    pub const fn settling_grounding(self) -> Self {
        Self {
            settles_grounding: true,
            ..self
        }
    }

    /// Whether a `grounded` on a type reaches a field of this kind.
    pub const fn takes_grounding(self) -> bool {
        match self.element {
            _ if self.settles_grounding => false,
            Some(element) => element.takes_grounding(),
            None => Grounded::FITS.admits(self),
        }
    }

    pub const fn record(keys: &'static [&'static str], flattened: &'static [Self]) -> Self {
        Self {
            names: keys,
            flattened,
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

    /// How many lists and maps it is, each inside the last.
    pub(crate) const fn lists(self) -> u8 {
        match self.element {
            Some(element) => element.lists() + 1,
            None => 0,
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

    pub const fn has_variant_named(self, ident: &str) -> bool {
        matches!(self.family, Family::Unknown) || self.position_of(ident).is_some()
    }

    /// The wire name of the variant with this Rust name.
    pub const fn wire_name_of(self, ident: &'static str) -> &'static str {
        match self.position_of(ident) {
            Some(position) => self.names[position],
            None => ident,
        }
    }

    const fn position_of(self, ident: &str) -> Option<usize> {
        let mut position = 0;
        while position < self.idents.len() {
            if same_bytes(self.idents[position].as_bytes(), ident.as_bytes()) {
                return Some(position);
            }
            position += 1;
        }
        None
    }

    /// Whether both are enums, and not the same one.
    pub const fn is_another_enum(self, other: Self) -> bool {
        matches!((self.family, other.family), (Family::Enum, Family::Enum))
            && (self.names.len() != other.names.len()
                || self.count_shared(other.names) < other.names.len())
    }

    /// Whether both are structs, and have a wire name in common at any depth of flattening.
    pub const fn shares_key(self, other: Self) -> bool {
        matches!(
            (self.family, other.family),
            (Family::Record, Family::Record)
        ) && (self.count_shared(other.names) > 0
            || self.shares_key_with_any(other.flattened)
            || other.shares_key_with_any(self.flattened))
    }

    const fn shares_key_with_any(self, others: &[Self]) -> bool {
        match others {
            [first, rest @ ..] => self.shares_key(*first) || self.shares_key_with_any(rest),
            [] => false,
        }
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
