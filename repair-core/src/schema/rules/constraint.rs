//! What every rule must say of itself.

use super::Sign;
use crate::issue::Code;
use crate::json::{Number, Ordered};
use crate::schema::fingerprint::Digest;
use crate::schema::{Family, Kind, RuleContext};

/// No item has a default, so that a rule cannot leave one out.
pub(crate) trait Constraint {
    /// The types that the rule may stand on. On any other it is a compile error.
    const NEEDS: Fits;

    /// Judges a value. A subject that the rule does not fit keeps it: it is null, or has an issue
    /// of its own.
    fn test(&self, subject: Subject<'_>) -> Ruling;

    /// What an issue says to a subject that breaks the rule.
    fn expectation(&self, subject: Subject<'_>) -> String;

    /// What the prompt says, in a few words.
    fn note(&self, context: RuleContext<'_>) -> Option<String>;

    /// Adds the rule to the value's JSON Schema, as words in its description if need be.
    fn add_keywords(&self, json: &mut Ordered, context: RuleContext<'_>);

    /// Dead letters store fingerprints, so what a released rule writes here never changes.
    fn fingerprint(&self, digest: &mut Digest);
}

/// A value, as much as a rule sees of it.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Bool(bool),
    Number(Number),
    Text(&'a str),
    /// A list or a map, by its length.
    Items(usize),
    Other,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ruling {
    Kept,
    Broken(Code),
    /// It is kept if no element stands twice, which only the reader can tell.
    IfDistinct,
    /// It is kept if the document has the value.
    IfFound(Sign),
    /// It holds another rule, whose breach is no fault to repair.
    Soft,
}

impl Ruling {
    #[inline]
    pub(super) fn unless(holds: bool, code: Code) -> Self {
        if holds {
            Self::Kept
        } else {
            Self::Broken(code)
        }
    }
}

/// What a length counts.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Character,
    Item,
}

/// The types that a rule may stand on.
#[derive(Clone, Copy)]
pub struct Fits {
    /// Empty for any.
    families: &'static [Family],
    /// Whether lists and maps of those will do too.
    at_any_depth: bool,
    /// Ends the compile error "`rule` needs ..".
    what: &'static str,
}

impl Fits {
    pub(super) const ANY: Self = Self::only(&[], "");

    pub(super) const fn only(families: &'static [Family], what: &'static str) -> Self {
        Self {
            families,
            at_any_depth: false,
            what,
        }
    }

    pub(super) const fn or_lists_of_them(self) -> Self {
        Self {
            at_any_depth: true,
            ..self
        }
    }

    pub const fn admits(self, kind: Kind) -> bool {
        self.admits_family(kind.family, kind.innermost().family)
    }

    /// `innermost` is the family inside any lists and maps.
    pub(crate) const fn admits_family(self, own: Family, innermost: Family) -> bool {
        let family = if self.at_any_depth { innermost } else { own };
        self.families.is_empty() || family.among(self.families)
    }

    /// The compile error for an attribute `key` on a type that this does not admit.
    pub const fn complaint(self, key: &str) -> Complaint {
        Complaint::joining(&["`", key, "` needs ", self.what])
    }
}

/// A text put together at compile time, where `panic!` takes only one.
pub struct Complaint {
    bytes: [u8; 256],
    len: usize,
}

impl Complaint {
    const fn joining(mut parts: &[&str]) -> Self {
        let (mut bytes, mut len) = ([0; 256], 0);
        while let [part, rest @ ..] = parts {
            let (_, free) = bytes.split_at_mut(len);
            free.split_at_mut(part.len())
                .0
                .copy_from_slice(part.as_bytes());
            len += part.len();
            parts = rest;
        }
        Self { bytes, len }
    }

    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }
}
