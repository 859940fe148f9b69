//! Reads and describes derived types, from the statics that the derive emits.

mod convert;
mod custom;
mod describe;
mod fields;
mod keys;
mod positions;
mod tagged;
mod untagged;

pub use convert::{Missing, converted, describe_any, describe_foreign, foreign, verified};
pub(super) use custom::report_custom;
pub use custom::{reach, validated};
pub use describe::{describe_enum, describe_record};
pub use fields::{Fields, read_named};
pub(super) use keys::Claims;
pub use positions::{read_newtype, read_tuple, read_unit};
pub use tagged::read_enum;
pub(super) use untagged::Choices;

use super::check::{Check, Expr};
use super::view::{Inspect, Opaque, Remains, View};
use crate::schema::Rule;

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
    fn names(&self) -> impl Iterator<Item = &'static str> {
        let names = std::iter::once(self.wire).chain(self.aliases.iter().copied());
        names.take(if self.flatten { 0 } else { usize::MAX })
    }
}

impl Record {
    #[inline]
    pub(super) fn is_newtype_struct(&self) -> bool {
        self.style == Style::Newtype && matches!(self.role, Role::Struct)
    }

    /// What is left of a value of this record when some field could not be read.
    pub fn remains(&'static self, fields: &mut [Remains]) -> Remains {
        let fields = fields.iter_mut().map(std::mem::take).collect();
        Remains::of(PartlyRead {
            record: self,
            fields,
        })
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

struct PartlyRead {
    record: &'static Record,
    fields: Vec<Remains>,
}

impl Inspect for PartlyRead {
    fn view(&self) -> View<'_> {
        View::Record(self.record, self)
    }

    fn field(&self, index: usize) -> &dyn Inspect {
        self.fields.get(index).map_or(&Opaque, |field| field)
    }
}

/// The position of the one candidate that passes, and `None` when there are two.
fn only<T>(candidates: &[T], passes: impl Fn(&T) -> bool) -> Option<usize> {
    let mut passing = candidates
        .iter()
        .enumerate()
        .filter(|(_, candidate)| passes(candidate));
    passing
        .next()
        .filter(|_| passing.next().is_none())
        .map(|(index, _)| index)
}
