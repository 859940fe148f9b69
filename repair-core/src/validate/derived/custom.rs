//! Runs the functions that `validate = path` names.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::Deref;

use crate::issue::{Issues, Path};
use crate::json::syntax::Json;
use crate::schema::rules::Severity;
use crate::validate::context::Context;
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::validation::Validation;
use crate::validate::verify::run_validators;
use crate::validate::view::Read;
use crate::validate::wire::ReadFn;

/// Reads a value, and shows it to the user's functions if it passed its declared rules.
pub fn validated<T>(
    json: Json<'_>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
    read: ReadFn<T>,
    validate: fn(&T, &mut Validation),
) -> Read<T> {
    let faults_before = reader.tally.faults;
    let value = read(json, at, reader)?;
    if reader.runs_rules()
        && reader.options.calls_validators
        && reader.tally.faults == faults_before
    {
        run_validators(
            &|validation| validate(&value, validation),
            Some(json),
            at,
            reader,
        );
    }
    Ok(value)
}

/// Calls `function` on the parts of `value` that are of the type it takes.
#[allow(
    clippy::needless_pass_by_value,
    reason = "the derive passes the user's function as written"
)]
pub fn reach<T, U, Via, Signature>(
    value: &T,
    function: impl Validator<U, Signature>,
    name: &'static str,
    severity: Severity,
    validation: &mut Validation,
) where
    T: Reach<U, Via> + ?Sized,
    U: ?Sized,
{
    value.visit(&Path::root(), &mut |path, part| {
        let issues = function.issues(part, validation.context());
        validation.add(name, severity, path, issues);
    });
}

/// A function that `validate` can name. `Signature` keeps the impls apart, and is always inferred.
#[diagnostic::on_unimplemented(
    message = "this function cannot validate",
    note = "a validator is a `fn(&T) -> Result<(), E>` or a `fn(&T, &Context) -> Result<(), E>`, where `E` is `String`, `Issue` or `Issues`"
)]
pub trait Validator<U: ?Sized, Signature> {
    fn issues(&self, value: &U, context: &Context) -> Issues;
}

impl<F: Fn(&U) -> Result<(), E>, U: ?Sized, E: Into<Issues>> Validator<U, fn() -> E> for F {
    fn issues(&self, value: &U, _: &Context) -> Issues {
        self(value).map_or_else(Into::into, |()| Issues::new())
    }
}

impl<F, U: ?Sized, E: Into<Issues>> Validator<U, fn(Context) -> E> for F
where
    F: Fn(&U, &Context) -> Result<(), E>,
{
    fn issues(&self, value: &U, context: &Context) -> Issues {
        self(value, context).map_or_else(Into::into, |()| Issues::new())
    }
}

/// Leads from a field to what a function takes, so that `fn(&str)` suits an `Option<String>`.
///
/// `Via` spells out the way, which keeps the impls apart and is always inferred.
#[diagnostic::on_unimplemented(
    message = "this function takes `&{U}`, but the value to validate is `{Self}`",
    note = "a validator is a `fn(&T) -> Result<(), E>`, where `E` is `String`, `Issue` or `Issues`"
)]
pub trait Reach<U: ?Sized, Via> {
    fn visit(&self, path: &Path, visit: &mut dyn FnMut(&Path, &U));
}

pub struct Itself;
pub struct Behind<Via>(PhantomData<Via>);
pub struct Within<Via>(PhantomData<Via>);

impl<T: ?Sized> Reach<T, Itself> for T {
    fn visit(&self, path: &Path, visit: &mut dyn FnMut(&Path, &T)) {
        visit(path, self);
    }
}

impl<T: Deref<Target: Reach<U, Via>>, U: ?Sized, Via> Reach<U, Behind<Via>> for T {
    fn visit(&self, path: &Path, visit: &mut dyn FnMut(&Path, &U)) {
        (**self).visit(path, visit);
    }
}

impl<T: Reach<U, Via>, U: ?Sized, Via> Reach<U, Within<Via>> for Option<T> {
    fn visit(&self, path: &Path, visit: &mut dyn FnMut(&Path, &U)) {
        if let Some(value) = self {
            value.visit(path, visit);
        }
    }
}

macro_rules! reach_elements {
    ($([$($generics:tt)*] $list:ty),*) => {$(
        impl<T: Reach<U, Via>, U: ?Sized, Via, $($generics)*> Reach<U, Within<Via>> for $list {
            fn visit(&self, path: &Path, visit: &mut dyn FnMut(&Path, &U)) {
                for (index, element) in self.iter().enumerate() {
                    element.visit(&path.index(index), visit);
                }
            }
        }
    )*};
}

reach_elements!([] [T], [const N: usize] [T; N], [] VecDeque<T>, [] BTreeSet<T>, [S] HashSet<T, S>);
