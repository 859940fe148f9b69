use super::prelude::*;
use crate::schema::{Format, Shape};

/// `grounded`, or with `true` `grounded(abs)`. On a list it holds for each element.
#[derive(Clone, Debug)]
pub struct Grounded(pub bool);

impl Grounded {
    /// What `grounded(abs)` may stand on.
    pub const ABS: Fits = Fits::only(
        &[Family::Number],
        "a number or a list of them, since nothing else has a sign",
    )
    .or_lists_of_them();
}

impl Constraint for Grounded {
    const NEEDS: Fits = Fits::only(
        &[
            Family::Text,
            Family::Number,
            Family::Date,
            Family::Time,
            Family::LocalDateTime,
            Family::Instant,
        ],
        "a string, a number, a date or a list of them; in a struct, mark its fields",
    )
    .or_lists_of_them();

    #[inline]
    fn test(&self, _: Subject<'_>) -> Ruling {
        Ruling::IfFound { abs: self.0 }
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        "must stand in the document, and does not".to_owned()
    }

    /// Only a text is copied: a number or a date is written in JSON's way, however it is printed.
    fn note(&self, site: Site<'_>) -> Option<String> {
        let note = match site.leaf() {
            (Shape::Text(_), format) if !format.is_some_and(Format::is_moment) => "copied in full",
            _ if self.0 => "from the document, which may omit its sign",
            _ => "from the document",
        };
        Some(note.to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: Site<'_>) {
        let sign = if self.0 { ", with either sign" } else { "" };
        append(json, [format!("Must stand in the source{sign}.")]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word(if self.0 { "grounded(abs)" } else { "grounded" });
    }
}
