//! The statics by which the derive describes a type.

use crate::schema::{Check, Expr, Rule};

/// The position of `value` among the fields of a `Cited`.
pub(super) const CITED_VALUE: usize = 1;

/// A struct, or one variant of an enum.
pub struct Record {
    /// The wire name of a variant.
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub description: Option<&'static str>,
    pub role: Role,
    pub style: Style,
    /// The fields that are read, so not the skipped ones.
    pub fields: &'static [Field],
    pub checks: &'static [Check],
    /// `deny_unknown_fields`.
    pub closed: bool,
    /// Whether there is any `check` or `required_if`.
    pub has_conditions: bool,
    pub has_flatten: bool,
}

#[derive(Clone, Copy)]
pub enum Role {
    Struct,
    /// A struct that hands its rules on to the field at `CITED_VALUE`.
    Cited,
    /// `under` is the key that holds the variant's fields, where they do not stand in its place.
    Variant {
        under: Option<&'static str>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Named,
    Tuple,
    Newtype,
    Unit,
}

pub struct Field {
    pub wire: &'static str,
    pub aliases: &'static [&'static str],
    pub description: Option<&'static str>,
    pub rules: &'static [Rule],
    pub required_if: Option<&'static Expr>,
    pub flatten: bool,
}

pub struct Enum {
    pub description: Option<&'static str>,
    pub tagging: Tagging,
    /// The tagged variants come first.
    pub variants: &'static [Record],
    pub tagged: usize,
    /// The variant marked `#[serde(other)]`.
    pub other: Option<usize>,
}

#[derive(Clone, Copy)]
pub enum Tagging {
    External,
    Internal {
        tag: &'static str,
    },
    Adjacent {
        tag: &'static str,
        content: &'static str,
    },
}

impl Field {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        let names = std::iter::once(self.wire).chain(self.aliases.iter().copied());
        names.take(if self.flatten { 0 } else { usize::MAX })
    }
}

impl Record {
    /// Whether the field at `index` takes the rules that reach the record.
    pub(super) fn hands_rules_to(&self, index: usize) -> bool {
        matches!(self.role, Role::Cited) && index == CITED_VALUE
    }

    #[inline]
    pub(super) fn is_newtype_struct(&self) -> bool {
        self.style == Style::Newtype && matches!(self.role, Role::Struct)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
