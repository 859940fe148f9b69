//! One untyped way to look at any value, whole or partly read, for rules and checks.

use std::borrow::Cow;
use std::ops::ControlFlow;

use super::check::Sum;
use super::derived::Record;
use super::kind::Member;
use super::types::Moment;
use crate::issue::Issues;
use crate::schema::Number;

pub trait Inspect {
    fn view(&self) -> View<'_>;

    /// A field of the [`View::Record`] that this value gives.
    fn field(&self, _index: usize) -> &dyn Inspect {
        &Opaque
    }

    /// Adds the numbers at `members` to a sum. No type overrides this: each gets its own copy, in
    /// which its view is known.
    fn add_to(&self, sum: &mut Sum, members: &[Member]) -> ControlFlow<()> {
        sum.add(self.view(), members)
    }

    /// Runs the user's functions for a field, or with `None` those for the whole value.
    fn validate(&self, _field: Option<usize>) -> Issues {
        Issues::new()
    }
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
    Record(&'static Record, &'a dyn Inspect),
}

type Sequence<'a, T> = Box<dyn ExactSizeIterator<Item = T> + 'a>;

impl<'a> View<'a> {
    pub(super) fn list<T: Inspect + 'a>(items: impl ExactSizeIterator<Item = &'a T> + 'a) -> Self {
        Self::List(Box::new(items.map(|item| item as &dyn Inspect)))
    }

    pub(super) fn map<K: Inspect + 'a, V: Inspect + 'a>(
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
}

/// The parts that were read of a value that could not be built, so that checks still run on them.
#[derive(Default)]
pub struct Remains(Option<Box<dyn Inspect>>);

impl Remains {
    pub(super) const NOTHING: Self = Self(None);

    pub(super) fn of(parts: impl Inspect + 'static) -> Self {
        Self(Some(Box::new(parts)))
    }
}

impl Inspect for Remains {
    fn view(&self) -> View<'_> {
        self.0.as_deref().map_or(View::Unread, Inspect::view)
    }
}

impl<T: Inspect> Inspect for Result<T, Remains> {
    fn view(&self) -> View<'_> {
        self.as_ref().map_or_else(Remains::view, T::view)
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
