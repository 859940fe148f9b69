//! What `#[extract(...)]` says about one value. Each rule is a file that implements `Constraint`.

mod computed;
mod conflict;
mod constraint;
mod each;
mod example;
mod formatted;
mod grounded;
mod hint;
mod length;
mod max_digits;
mod multiple_of;
mod one_of;
mod quotation;
mod range;
mod regex;
mod soft;
mod unique;
mod unique_by;
mod when;

pub use constraint::Fits;
pub(crate) use constraint::{Constraint, Ruling, Subject, Unit};
pub use length::Counts;
pub use repair_grammar::{Severity, Sign};

use super::RuleContext;
use super::fingerprint::Digest;
use crate::json::Ordered;

macro_rules! rules {
    ($($module:ident::$name:ident,)+) => {
        $(
            pub use $module::$name;

            impl $name {
                pub const FITS: Fits = <Self as Constraint>::NEEDS;
            }
        )+

        #[derive(Clone, Debug)]
        #[repr(u8)] // A tag of its own is far quicker to test than one hidden in a bound.
        pub enum Rule {
            $($name($name),)+
        }

        impl Rule {
            // Inlined where the subject's kind is known, it comes down to the few rules of that kind.
            #[cfg_attr(not(debug_assertions), inline(always))]
            pub(crate) fn test(&self, subject: Subject<'_>) -> Ruling {
                match self { $(Self::$name(rule) => rule.test(subject),)+ }
            }

            pub(crate) fn needs(&self) -> Fits {
                match self { $(Self::$name(_) => $name::FITS,)+ }
            }

            pub(crate) fn expectation(&self, subject: Subject<'_>) -> String {
                match self { $(Self::$name(rule) => rule.expectation(subject),)+ }
            }

            pub(super) fn note(&self, context: RuleContext<'_>) -> Option<String> {
                match self { $(Self::$name(rule) => rule.note(context),)+ }
            }

            pub(super) fn add_keywords(&self, json: &mut Ordered, context: RuleContext<'_>) {
                match self { $(Self::$name(rule) => rule.add_keywords(json, context),)+ }
            }

            pub(super) fn fingerprint(&self, digest: &mut Digest) {
                match self { $(Self::$name(rule) => rule.fingerprint(digest),)+ }
            }
        }
    };
}

rules! {
    range::Range,
    multiple_of::MultipleOf,
    max_digits::MaxDigits,
    length::Length,
    regex::Regex,
    formatted::Formatted,
    one_of::OneOf,
    unique::Unique,
    each::Each,
    example::Example,
    hint::Hint,
    grounded::Grounded,
    conflict::Conflict,
    quotation::Quotation,
    unique_by::UniqueBy,
    when::When,
    soft::Soft,
    computed::Computed,
}

impl Rule {
    /// The rules directly inside this one.
    pub(crate) fn inner(&self) -> &[Self] {
        match self {
            Self::Each(Each(rules)) | Self::When(When(_, rules)) => rules,
            Self::Soft(Soft(_, rule)) => std::slice::from_ref(rule),
            _ => &[],
        }
    }

    /// These rules, and all those inside them.
    pub(crate) fn all(rules: &[Self]) -> impl Iterator<Item = &Self> {
        let mut pending: Vec<_> = rules.iter().collect();
        std::iter::from_fn(move || pending.pop().inspect(|rule| pending.extend(rule.inner())))
    }

    /// Whether the rule goes through lists and maps to the values inside, as `grounded` does.
    pub(crate) fn reaches_elements(&self) -> bool {
        match self {
            Self::Soft(Soft(_, rule)) => matches!(**rule, Self::Grounded(_)),
            rule => matches!(rule, Self::Grounded(_)),
        }
    }
}

/// What the file of a rule names.
mod prelude {
    pub(super) use super::{Constraint, Fits, Ruling, Subject};
    pub(super) use crate::issue::Code;
    pub(super) use crate::json::Ordered;
    pub(super) use crate::schema::fingerprint::Digest;
    pub(super) use crate::schema::keywords::{append, require};
    pub(super) use crate::schema::{Family, RuleContext, Shared};
}
