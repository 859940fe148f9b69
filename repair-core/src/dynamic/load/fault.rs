//! Why a schema is refused, and where.

use std::fmt;

use crate::issue::{excerpt, printable};
use crate::json::Ordered;

/// Why a text cannot be used as a schema.
///
/// It displays as `#/properties/total/not: this keyword cannot be enforced`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaError {
    path: String,
    why: String,
}

impl SchemaError {
    pub(crate) fn of_whole(why: impl fmt::Display) -> Self {
        Self {
            path: "#".to_owned(),
            why: printable(&why.to_string()).into_owned(),
        }
    }

    /// Where the fault is, as a JSON Pointer after `#`. Long keys are cut short.
    pub fn path(&self) -> &str {
        &self.path
    }
}

impl fmt::Display for SchemaError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.path, self.why)
    }
}

impl std::error::Error for SchemaError {}

pub(super) type LoadResult<'a, T> = Result<T, LoadFault<'a>>;

/// A refusal of one value of the document. Its path is looked for only once it is needed.
pub(super) struct LoadFault<'a> {
    at: &'a Ordered,
    why: String,
}

impl<'a> LoadFault<'a> {
    pub fn at(at: &'a Ordered, why: impl Into<String>) -> Self {
        let why = why.into();
        Self { at, why }
    }

    pub fn placed_in(self, document: &Ordered) -> SchemaError {
        SchemaError {
            path: format!("#{}", pointer(document, self.at).unwrap_or_default()),
            ..SchemaError::of_whole(self.why)
        }
    }
}

pub(super) fn refuse<T>(at: &Ordered, why: impl Into<String>) -> LoadResult<'_, T> {
    Err(LoadFault::at(at, why))
}

fn pointer(from: &Ordered, to: &Ordered) -> Option<String> {
    match from {
        _ if std::ptr::eq(from, to) => Some(String::new()),
        Ordered::List(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| Some(format!("/{index}{}", pointer(item, to)?))),
        Ordered::Object(members) => members.iter().find_map(|(key, member)| {
            let below = pointer(member, to)?;
            let key = excerpt(key).replace('~', "~0").replace('/', "~1");
            Some(format!("/{key}{below}"))
        }),
        _ => None,
    }
}
