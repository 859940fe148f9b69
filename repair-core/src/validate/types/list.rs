//! Lists, arrays and sets. An element is never dropped, neither a bad one nor a repeated one.

use std::collections::{BTreeSet, HashSet, LinkedList, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::prelude::*;
use crate::json::syntax::Items;
use crate::schema::rules::{Counts, Unit};
use crate::validate::reader::A_LIST;
use crate::validate::view::Opaque;

/// The most room that a list gets on the strength of its length alone.
const MAX_RESERVED_BYTES: usize = 1 << 20;
/// A long list may have this much for each element, as the tape has taken no less already.
const RESERVED_BYTES_EACH: usize = 16;

/// Implements `ReadValue` for a collection that `$build` makes from the elements that were read.
macro_rules! collection {
    ([$($generics:tt)*] $ty:ty, $form:expr, $build:expr) => {
        impl<$($generics)*> ReadValue for $ty {
            const KIND: Kind = Kind::list(&T::KIND);
            type Members = T::Members;
            const MEMBERS: T::Members = T::MEMBERS;

            fn describe(definitions: &mut Definitions) -> Form {
                $form(Box::new(T::describe(definitions)))
            }

            #[inline]
            fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
                read_list(json, at, reader, $build)
            }
        }

        impl<$($generics)*> Inspect for $ty {
            fn view(&self) -> View<'_> {
                View::list(self.iter())
            }
        }
    };
}

collection!([T: ReadValue] Vec<T>, Form::List, collect);
collection!([T: ReadValue] VecDeque<T>, Form::List, collect);
collection!([T: ReadValue] LinkedList<T>, Form::List, collect);
collection!([T: ReadValue] Box<[T]>, Form::List, collect);
collection!([T: ReadValue] Rc<[T]>, Form::List, collect);
collection!([T: ReadValue] Arc<[T]>, Form::List, collect);
collection!([T: ReadValue, const N: usize] [T; N], |item| Form::Array(item, N), to_array);
collection!([T: ReadValue + Ord] BTreeSet<T>, Form::Set, |elements, list, at, reader| to_set(elements, list, at, reader, BTreeSet::insert));
collection!(
    [T: ReadValue + Hash + Eq, S: BuildHasher + Default + 'static] HashSet<T, S>,
    Form::Set,
    |elements, list, at, reader| to_set(elements, list, at, reader, HashSet::insert)
);
#[cfg(feature = "indexmap")]
collection!(
    [T: ReadValue + Hash + Eq, S: BuildHasher + Default + 'static] indexmap::IndexSet<T, S>,
    Form::Set,
    |elements, list, at, reader| to_set(elements, list, at, reader, indexmap::IndexSet::insert)
);

/// Makes a collection of the elements, or gives them back for the checks that name them.
type Build<T, C> = fn(Elements<T>, Json<'_>, &Place<'_>, &mut Reader<'_>) -> Result<C, Elements<T>>;

/// Failures are kept apart, or each `0` in place of a large struct would take the struct's room.
struct Elements<T> {
    built: Vec<T>,
    /// With their positions in the list.
    failed: Vec<(usize, PartialValue)>,
}

impl<T> Elements<T> {
    #[inline]
    fn whole(self) -> Result<Vec<T>, Self> {
        if self.failed.is_empty() {
            Ok(self.built)
        } else {
            Err(self)
        }
    }
}

impl<T: Inspect> Inspect for Elements<T> {
    fn view(&self) -> View<'_> {
        let built = View::list(self.built.iter());
        if self.failed.is_empty() {
            built
        } else {
            with_failures(built, &self.failed)
        }
    }
}

fn with_failures<'a>(built: View<'a>, failed: &'a [(usize, PartialValue)]) -> View<'a> {
    let View::List(mut built) = built else {
        return built;
    };
    let positions = 0..built.len() + failed.len();
    let mut failed = failed.iter().peekable();
    View::List(Box::new(positions.map(move |position| {
        match failed.next_if(|(index, _)| *index == position) {
            Some((_, remains)) => remains,
            None => built.next().unwrap_or(&Opaque),
        }
    })))
}

#[inline]
fn read_list<T: ReadValue, C>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    build: Build<T, C>,
) -> Read<C> {
    let Value::List(items) = json.value() else {
        return reader.decode(json, at, A_LIST, &mut |json, reader| {
            read_list(json, at, reader, build)
        });
    };
    let elements = read_elements(items, at, reader);
    rules::apply(&elements, Some(json), at, reader);
    build(elements, json, at, reader).map_err(PartialValue::of)
}

#[inline]
fn read_elements<T: ReadValue>(
    items: Items<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Elements<T> {
    let len = items.len();
    let bytes = MAX_RESERVED_BYTES.max(len.saturating_mul(RESERVED_BYTES_EACH));
    let mut built = Vec::with_capacity(len.min(bytes / size_of::<T>().max(1)));
    let mut failed = Vec::new();
    for (index, item) in items.enumerate() {
        match T::read(item, &at.element(index), reader) {
            Ok(element) => built.push(element),
            Err(remains) => failed.push((index, remains)),
        }
    }
    Elements { built, failed }
}

#[inline]
fn collect<T, C: FromIterator<T>>(
    elements: Elements<T>,
    _: Json<'_>,
    _: &Place<'_>,
    _: &mut Reader<'_>,
) -> Result<C, Elements<T>> {
    Ok(elements.whole()?.into_iter().collect())
}

fn to_array<T, const N: usize>(
    elements: Elements<T>,
    list: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) -> Result<[T; N], Elements<T>> {
    if !matches!(list.value(), Value::List(items) if items.len() == N) {
        report_length(N, list, at, reader);
    }
    let array = elements.whole()?.try_into();
    array.map_err(|built| Elements {
        built,
        failed: Vec::new(),
    })
}

fn to_set<T, C: Default>(
    elements: Elements<T>,
    list: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    insert: fn(&mut C, T) -> bool,
) -> Result<C, Elements<T>> {
    let elements = elements.whole()?;
    let mut set = C::default();
    let repeats = elements
        .into_iter()
        .enumerate()
        .filter_map(|(index, element)| (!insert(&mut set, element)).then_some(index));
    if let (Some(index), Value::List(mut items), false) =
        (repeats.min(), list.value(), is_declared_unique(at))
    {
        rules::report_repeat(index, items.nth(index), at, reader);
    }
    Ok(set)
}

pub(crate) fn report_length(due: usize, list: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) {
    reader.refuse(list, at, Code::Length, || {
        Counts::exactly(due).expectation(Unit::Item)
    });
}

/// Whether a rule reports the repeats of a set already.
pub(crate) fn is_declared_unique(at: &Place<'_>) -> bool {
    let found = at.find_rule(|rule| matches!(rule, Rule::Unique(_)).then_some(()));
    found.is_some()
}
