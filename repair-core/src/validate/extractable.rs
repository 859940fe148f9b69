use super::options::ReadOptions;
use super::reply::{self, Parsed};
use super::{verify, wire};
use crate::issue::Issues;
use crate::schema::Schema;

/// A type that can be asked of a model, read from its reply and validated.
///
/// Implement it with `#[derive(Extractable)]`. Numbers, strings, collections and the other
/// standard types have it already.
///
/// ```
/// use repair_core::Extractable;
///
/// #[derive(Debug, Extractable)]
/// struct Crate {
///     #[extract(range = 1..=99)]
///     kg: u32,
/// }
///
/// assert_eq!(Crate::from_reply(r#"{"kg": "40"}"#).unwrap().value.kg, 40);
/// assert!(Crate::from_reply(r#"{"kg": 400}"#).is_err());
/// ```
///
/// The manual lists the [attributes](crate::manual::attributes).
///
#[doc = include_str!("field_types.md")]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Extractable`",
    label = "this type cannot be read from a reply",
    note = "add `#[derive(Extractable)]` to it, or turn on the repair-core feature named after its crate",
    note = "for any other type that is `Deserialize`, name its wire type on the field: `#[extract(as = String)]`"
)]
pub trait Extractable: wire::ReadValue {
    /// Reads a reply, mending what has exactly one reading, and checks every rule.
    ///
    #[doc = include_str!("from_reply.md")]
    fn from_reply(text: &str) -> Result<Parsed<Self>, Issues> {
        Self::from_reply_with(text, &ReadOptions::new())
    }

    /// Reads a reply under the given options.
    fn from_reply_with(text: &str, options: &ReadOptions) -> Result<Parsed<Self>, Issues> {
        reply::read(text, options)
    }

    /// Checks the rules of a value that was built or edited in code.
    ///
    /// It skips `grounded`, which needs the source, and rules on `as`, `from` and `try_from`
    /// types, which need the wire.
    fn check_rules(&self) -> Result<(), Issues> {
        self.check_rules_with(&ReadOptions::new()).map(drop)
    }

    /// [`Self::check_rules`] with the clock and the context of `options`. It gives the warnings of a
    /// value that keeps its rules.
    fn check_rules_with(&self, options: &ReadOptions) -> Result<Issues, Issues> {
        verify::check_rules(self, options)
    }
}

#[diagnostic::do_not_recommend]
impl<T: wire::ReadValue> Extractable for T {}

impl Schema {
    /// The schema of `T`.
    pub fn of<T: Extractable>() -> Self {
        wire::schema_of::<T>()
    }
}
