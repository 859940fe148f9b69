use super::Sign;
use super::prelude::*;
use crate::schema::{Format, Shape};

/// `grounded`, `grounded(abs)` or `grounded(signed)`. On a list it holds for each element.
#[derive(Clone, Debug)]
pub struct Grounded(pub Sign);

impl Grounded {
    /// What `grounded(abs)` and `grounded(signed)` may stand on.
    pub const WITH_SIGN: Fits = Fits::only(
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
        Ruling::IfFound(self.0)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        let sign = if self.0 == Sign::Signed {
            " with this sign"
        } else {
            ""
        };
        format!("must stand in the document{sign}, and does not")
    }

    /// Only a text is copied: a number or a date is written in JSON's way, however it is printed.
    fn note(&self, context: RuleContext<'_>) -> Option<String> {
        let note = match context.leaf() {
            (Shape::Text(_), format) if !format.is_some_and(Format::is_moment) => "copied in full",
            _ if self.0 == Sign::Abs => "from the document, which may omit its sign",
            _ if self.0 == Sign::Signed => {
                "from the document, with the sign that its minus, debit/credit marker or column gives it"
            }
            _ => "from the document",
        };
        Some(note.to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        let sign = match self.0 {
            Sign::Plain => "",
            Sign::Abs => ", with either sign",
            Sign::Signed => {
                ", with the sign that its minus, debit/credit marker or column gives it"
            }
        };
        append(json, [format!("Must stand in the source{sign}.")]);
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.word(self.0.attribute());
    }
}
