//! A type as the readers know it: in statics that the derive writes, or borrowed from a
//! run-time schema.

use super::rules::Computed;
use super::{Check, Expr, Rule, Style, Tagging};

/// The position of `value` among the fields of a `Cited`.
pub(crate) const CITED_VALUE: usize = 1;

/// A struct, or one variant of an enum.
pub struct Record<'r> {
    /// The wire name of a variant.
    pub name: &'r str,
    pub aliases: &'r [&'r str],
    pub description: Option<&'r str>,
    pub role: RecordRole<'r>,
    pub style: Style,
    /// The fields that are read, so not the skipped ones.
    pub fields: &'r [Field<'r>],
    pub checks: &'r [Check],
    /// `deny_unknown_fields`.
    pub closed: bool,
    /// Whether there is any `check`, `required_if` or `when`.
    pub has_conditions: bool,
    pub has_flatten: bool,
}

#[derive(Clone, Copy)]
pub enum RecordRole<'r> {
    Struct,
    /// A struct that hands its rules on to the field at `CITED_VALUE`.
    Cited,
    /// A variant, of an enum with this tagging.
    Tagged(Tagging<&'r str>),
    Untagged,
}

pub struct Field<'r> {
    pub wire: &'r str,
    pub aliases: &'r [&'r str],
    pub description: Option<&'r str>,
    pub rules: &'r [Rule],
    pub required_if: Option<&'r Expr>,
    pub flatten: bool,
}

pub struct Enum<'r> {
    pub description: Option<&'r str>,
    pub tagging: Tagging<&'r str>,
    /// The tagged variants come first.
    pub variants: &'r [Record<'r>],
    pub tagged: usize,
    /// The variant marked `#[serde(other)]`.
    pub other: Option<usize>,
}

impl<'r> Field<'r> {
    pub(crate) fn formula(&self) -> Option<&'r Expr> {
        Computed::formula(self.rules)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'r str> + use<'r> {
        let names = std::iter::once(self.wire).chain(self.aliases.iter().copied());
        names.take(if self.flatten { 0 } else { usize::MAX })
    }
}

impl<'r> Record<'r> {
    /// The key that holds a variant's fields, where they do not stand in its place.
    pub(crate) fn under(&self) -> Option<&'r str> {
        match self.role {
            RecordRole::Tagged(Tagging::External) => Some(self.name),
            RecordRole::Tagged(Tagging::Adjacent { content, .. }) => Some(content),
            _ => None,
        }
    }

    /// Whether the field at `index` takes the rules that reach the record.
    pub(crate) fn hands_rules_to(&self, index: usize) -> bool {
        matches!(self.role, RecordRole::Cited) && index == CITED_VALUE
    }

    #[inline]
    pub(crate) fn is_newtype_struct(&self) -> bool {
        self.style == Style::Newtype && matches!(self.role, RecordRole::Struct)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'r str> + use<'r> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
