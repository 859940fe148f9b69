//! The types of the language. The methods are `const`, so that the compiler can run them for the derive.

use crate::operator::Arithmetic;

/// Types that rules and checks treat alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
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
