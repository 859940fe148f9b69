//! One untyped way to look at any value, whole or partly read, for rules and checks.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::sum::{NoValue, Sum};
use super::validation::Validation;
use crate::json::Number;
use crate::schema::record::Record;
use crate::schema::rules::Subject;
use crate::schema::{Moment, Step};

/// `Ok` whenever a value could be built, even one that breaks a rule: issues go to the reader.
pub type Read<T> = Result<T, PartialValue>;

pub trait Inspect {
    fn view(&self) -> View<'_>;

    /// A field of the [`View::Record`] that this value gives.
    fn field(&self, _index: usize) -> &dyn Inspect {
        &Opaque
    }

    /// Adds the numbers at `steps` to a sum. No type overrides this: each gets its own copy, in
    /// which its view is known.
    fn add_to(&self, sum: &mut Sum, steps: &[Step]) -> ControlFlow<()> {
        self.view().add_to(sum, steps)
    }

    /// Runs the user's functions for a field, or with `None` those for the whole value.
    fn validate(&self, _field: Option<usize>, _validation: &mut Validation) {}
}

#[repr(u8)] // Quicker to match on, and to drop.
pub enum View<'a> {
    /// It could not be read, and an issue says so.
    Unread,
    /// It was read into a type that cannot be looked into.
    Opaque,
    Null,
    Bool(bool),
    Number(Number),
    Text(Cow<'a, str>),
    Moment(Moment),
    List(Sequence<'a, &'a dyn Inspect>),
    Map(Sequence<'a, (&'a dyn Inspect, &'a dyn Inspect)>),
    /// A derived struct, or the variant that a derived enum holds.
    Record(&'a Record<'a>, &'a dyn Inspect),
}

type Sequence<'a, T> = Box<dyn ExactSizeIterator<Item = T> + 'a>;

impl<'a> View<'a> {
    pub(crate) fn list<T: Inspect + 'a>(items: impl ExactSizeIterator<Item = &'a T> + 'a) -> Self {
        Self::List(Box::new(items.map(|item| item as &dyn Inspect)))
    }

    pub(crate) fn map<K: Inspect + 'a, V: Inspect + 'a>(
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)> + 'a,
    ) -> Self {
        Self::Map(Box::new(
            entries.map(|(key, value)| (key as &dyn Inspect, value as &dyn Inspect)),
        ))
    }

    /// The view inside any newtype structs.
    #[inline]
    pub(super) fn plain(mut self) -> Self {
        while let Self::Record(record, value) = self
            && record.is_newtype_struct()
        {
            self = value.field(0).view();
        }
        self
    }

    #[inline]
    pub(super) fn subject(&self) -> Subject<'_> {
        match self {
            Self::Bool(value) => Subject::Bool(*value),
            Self::Number(number) => Subject::Number(*number),
            Self::Text(text) => Subject::Text(text),
            Self::List(items) => Subject::Items(items.len()),
            Self::Map(entries) => Subject::Items(entries.len()),
            _ => Subject::Other,
        }
    }

    /// Follows `steps`, into every element of each list on the way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn add_to(self, sum: &mut Sum, steps: &[Step]) -> ControlFlow<()> {
        match self {
            Self::Number(number) if steps.is_empty() => sum.add(number),
            Self::Record(record, value) if record.is_newtype_struct() => {
                value.field(0).add_to(sum, steps)
            }
            Self::Record(_, value) if let [step, rest @ ..] = steps => {
                value.field(step.index).add_to(sum, rest)
            }
            Self::List(mut items) => items.try_for_each(|item| item.add_to(sum, steps)),
            Self::Map(mut entries) => entries.try_for_each(|(_, item)| item.add_to(sum, steps)),
            Self::Null => sum.add_null(),
            _ => sum.stop(NoValue::Unread),
        }
    }
}

/// The parts that were read of a value that could not be built, so that checks still run on them.
#[derive(Default)]
pub struct PartialValue(Option<Box<dyn Inspect>>);

impl PartialValue {
    pub(crate) const NOTHING: Self = Self(None);

    pub(super) fn of(parts: impl Inspect + 'static) -> Self {
        Self(Some(Box::new(parts)))
    }
}

impl Inspect for PartialValue {
    fn view(&self) -> View<'_> {
        self.0.as_deref().map_or(View::Unread, Inspect::view)
    }
}

impl<T: Inspect> Inspect for Result<T, PartialValue> {
    fn view(&self) -> View<'_> {
        self.as_ref().map_or_else(PartialValue::view, T::view)
    }
}

impl Record<'static> {
    /// What is left of a value of this record when some field could not be read.
    pub fn remains(&'static self, fields: &mut [PartialValue]) -> PartialValue {
        let fields = fields.iter_mut().map(std::mem::take).collect();
        PartialValue::of(PartlyRead {
            record: self,
            fields,
        })
    }
}

struct PartlyRead {
    record: &'static Record<'static>,
    fields: Vec<PartialValue>,
}

impl Inspect for PartlyRead {
    fn view(&self) -> View<'_> {
        View::Record(self.record, self)
    }

    fn field(&self, index: usize) -> &dyn Inspect {
        self.fields.get(index).map_or(&Opaque, |field| field)
    }
}

pub struct Opaque;

impl Inspect for Opaque {
    fn view(&self) -> View<'_> {
        View::Opaque
    }
}

/// Shows of a foreign value only whether it is there, which is all that `required_if` asks.
pub fn presence<T>(value: &Option<T>) -> &dyn Inspect {
    if value.is_some() { &Opaque } else { &() }
}
