use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

use super::prelude::*;
use crate::json::syntax::Members;
use crate::schema::Style;
use crate::schema::record::{CITED_VALUE, Field, Record, RecordRole};
use crate::schema::rules::{Grounded, Quotation, Sign};
use crate::validate::derived::{describe_record, read_named};
use crate::validate::member::{NamedField, name_hash};
use crate::validate::probe::Probe;
use crate::validate::wire::Codec;

/// A value that the document does not give verbatim, with the words that show it.
///
/// It suits a category, a yes or no, or a summary. The quotation must stand in the document, and
/// gets its [`Evidence`](crate::Evidence). The rules of a `Cited` field apply to `value`.
///
/// ```
/// use repair_core::{Cited, Extractable, ReadOptions};
///
/// #[derive(Debug, Extractable)]
/// struct Lease {
///     pets_allowed: Cited<bool>,
/// }
///
/// let options = ReadOptions::new().source("The tenant may keep no animals.");
/// let read = |reply| Lease::from_reply_with(reply, &options);
///
/// let lease = read(r#"{"pets_allowed": {"quote": "may keep no animals", "value": false}}"#);
/// assert!(!lease.unwrap().value.pets_allowed.value);
/// assert!(read(r#"{"pets_allowed": {"quote": "pets are welcome", "value": true}}"#).is_err());
/// ```
///
/// The quotation shows where the value is from. It does not prove that the value follows.
///
/// - On a `Vec<Cited<T>>`, `length` counts the list, `each(..)` applies to each value, and `unique`
///   compares the values alone.
/// - A check names the part, as in `months.value >= 12`. It cannot reach further into `T`.
/// - A quotation with no letter or digit is a `length` issue.
/// - An `Option<Cited<T>>` whose `value` is null is `None`, with a mend. To have a quotation for an
///   absence, use `Cited<Option<T>>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Cited<T> {
    /// The document's words. They come first, so that a model finds them before it decides.
    pub quote: String,
    /// What the words show.
    pub value: T,
}

const QUOTE: &str = "quote";
const VALUE: &str = "value";

const FIELD: Field<'_> = Field {
    wire: VALUE,
    aliases: &[],
    description: None,
    rules: &[],
    required_if: None,
    flatten: false,
};

static RECORD: Record<'_> = Record {
    name: "Cited",
    aliases: &[],
    description: None,
    role: RecordRole::Cited,
    style: Style::Named,
    fields: &[
        Field {
            wire: QUOTE,
            rules: &[
                Rule::Quotation(Quotation),
                Rule::Grounded(Grounded(Sign::Plain)),
            ],
            ..FIELD
        },
        FIELD,
    ],
    checks: &[],
    closed: false,
    has_conditions: false,
    has_flatten: false,
};

impl<T: ReadValue> ReadValue for Cited<T> {
    const KIND: Kind = Kind::record(&[QUOTE, VALUE], &[]).citing(&T::KIND);
    type Members = CitedMembers<T>;
    const MEMBERS: Self::Members = CitedMembers(PhantomData);

    fn describe(definitions: &mut Definitions) -> Form {
        definitions.define::<Self>(|definitions| {
            describe_record(
                definitions,
                &RECORD,
                &[&Probe::<String>::CODEC, &Probe::<T>::CODEC],
            )
        })
    }

    fn read(json: Json<'_>, at: &Place<'_>, reader: &mut Reader<'_>) -> Read<Self> {
        read_named::<Self, 2>(&RECORD, json, at, reader, |fields| {
            let text = Probe::<String>::CODEC;
            let ruled = Codec {
                read: |json, at, reader| T::read(json, &at.inheriting(), reader),
                ..Probe::<T>::CODEC
            };
            match (fields.read(0, &text), fields.read(CITED_VALUE, &ruled)) {
                (Ok(quote), Ok(value)) => Ok(Self { quote, value }),
                (quote, value) => Err(RECORD.remains(&mut [text.keep(quote), ruled.keep(value)])),
            }
        })
    }
}

impl<T: Inspect> Inspect for Cited<T> {
    fn view(&self) -> View<'_> {
        View::Record(&RECORD, self)
    }

    fn field(&self, index: usize) -> &dyn Inspect {
        match index {
            CITED_VALUE => &self.value,
            _ => &self.quote,
        }
    }
}

/// Lets a `check` name the two fields.
pub struct CitedMembers<T>(PhantomData<T>);

impl<T: ReadValue> CitedMembers<T> {
    #[expect(clippy::unused_self, reason = "the derive calls it on a constant")]
    pub const fn find(&self, path: &[u64]) -> NamedField {
        match path {
            [name] if *name == name_hash(QUOTE) => NamedField::new(0, Some(QUOTE), String::KIND),
            [name] if *name == name_hash(VALUE) => {
                NamedField::new(CITED_VALUE, Some(VALUE), T::KIND)
            }
            _ => NamedField::NONE,
        }
    }
}

/// Whether an object says, in the shape of a `Cited`, that there is no value.
pub(super) fn has_null_value(members: Members<'_>) -> bool {
    let mut values = members.filter(|member| member.name == VALUE).peekable();
    values.peek().is_some() && values.all(|member| member.value.is_null())
}
