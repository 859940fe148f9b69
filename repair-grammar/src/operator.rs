//! The operators and functions of an expression. Stored schemas hold these names, so they never change.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    pub(crate) const ALL: [Self; 6] = [
        Self::Equal,
        Self::NotEqual,
        Self::Less,
        Self::LessOrEqual,
        Self::Greater,
        Self::GreaterOrEqual,
    ];

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }

    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }

    pub(crate) fn needs_order(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

/// A function of single values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Function {
    /// `round(x, places)`, with halves away from zero.
    Round,
    Abs,
    StartsWith,
    Today,
    /// `min(a, b)`.
    Min,
    /// `max(a, b)`.
    Max,
    /// The length of a string that is no field.
    Len,
}

impl Function {
    /// The most decimal places that `round` takes, which is all that a decimal has.
    pub const MAX_PLACES: u8 = 28;

    pub(crate) const ALL: [Self; 7] = [
        Self::Len,
        Self::Round,
        Self::Abs,
        Self::StartsWith,
        Self::Today,
        Self::Min,
        Self::Max,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Round => "round",
            Self::Abs => "abs",
            Self::StartsWith => "starts_with",
            Self::Today => "today",
            Self::Len => "len",
            Self::Min => "min",
            Self::Max => "max",
        }
    }

    pub(crate) fn takes(self, arguments: usize) -> bool {
        match self {
            Self::Today => arguments == 0,
            Self::Abs | Self::Len => arguments == 1,
            Self::Round | Self::StartsWith => arguments == 2,
            Self::Min | Self::Max => arguments >= 2,
        }
    }

    pub(crate) fn usage(self) -> &'static str {
        match self {
            Self::Round => "round(tax, 2)",
            Self::Abs => "abs(total)",
            Self::StartsWith => "starts_with(vat_id, country)",
            Self::Today => "today()",
            Self::Len => "len(lines)",
            Self::Min => "min(fee, cap)",
            Self::Max => "max(fee, 0)",
        }
    }
}

/// A function of all the rows of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Reducer {
    Sum,
    Count,
    Min,
    Max,
    All,
    Any,
    First,
    Last,
}

impl Reducer {
    pub(crate) const ALL: [Self; 8] = [
        Self::Sum,
        Self::Count,
        Self::Min,
        Self::Max,
        Self::All,
        Self::Any,
        Self::First,
        Self::Last,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Count => "count",
            Self::Min => "min",
            Self::Max => "max",
            Self::All => "all",
            Self::Any => "any",
            Self::First => "first",
            Self::Last => "last",
        }
    }

    pub(crate) fn usage(self) -> String {
        match self {
            Self::Count => "count(lines, when = lines.amount > 0)".to_owned(),
            Self::All | Self::Any => format!("{}(lines.amount > 0)", self.name()),
            _ => format!("{}(lines.amount)", self.name()),
        }
    }
}
