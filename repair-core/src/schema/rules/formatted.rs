use std::sync::LazyLock;

use super::Rule;
use super::prelude::*;
use crate::schema::{Format, Moment, Pattern};

/// `format = "date"`. The pattern is what a string of the format looks like.
#[derive(Clone, Debug)]
pub struct Formatted(pub Format, pub Shared<Pattern>);

impl Constraint for Formatted {
    const NEEDS: Fits = Fits::only(
        &[Family::Text, Family::Date, Family::Time, Family::Instant],
        "a string; use `each(..)` for a list's elements",
    );

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn test(&self, subject: Subject<'_>) -> Ruling {
        let Subject::Text(text) = subject else {
            return Ruling::Kept;
        };
        Ruling::unless(self.admits(text), Code::Format)
    }

    fn expectation(&self, _: Subject<'_>) -> String {
        let expectation = match self.0 {
            Format::DateTime => {
                "must be a date and time as YYYY-MM-DDTHH:MM:SS, with Z or ±HH:MM only if the \
                 document gives the offset"
            }
            format => format.expectation(),
        };
        expectation.to_owned()
    }

    fn note(&self, _: RuleContext<'_>) -> Option<String> {
        Some(self.0.note().to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: RuleContext<'_>) {
        if let Some(name) = self.0.standard_name() {
            require(json, "format", name);
        }
        let words = match self.0 {
            Format::Iban => Some("An IBAN, whose check digits must hold."),
            Format::Isin => Some("An ISIN, whose check digit must hold."),
            Format::Currency => Some("A currency code of ISO 4217."),
            Format::Country => Some("A country code of ISO 3166."),
            _ => None,
        };
        append(json, words.map(str::to_owned));
        // Most validators take `format` as a remark, so the pattern goes too.
        require(json, "pattern", self.1.source());
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("format", [self.0.name()]);
    }
}

impl Formatted {
    /// `None` for a format that only a type can have.
    pub(crate) fn new(format: Format) -> Option<Self> {
        static ALL: LazyLock<Vec<Formatted>> = LazyLock::new(|| {
            let rule = |declared: repair_grammar::Format| {
                let source = Shared::from(&*declared.pattern());
                let pattern = Pattern::new(source.clone(), source);
                Formatted(declared.into(), Shared::new(pattern))
            };
            repair_grammar::Format::ALL.map(rule).into()
        });
        ALL.iter().find(|rule| rule.0 == format).cloned()
    }

    /// The format that `rule` asks for, if it does.
    #[inline]
    pub(crate) fn of(rule: &Rule) -> Option<Format> {
        let Rule::Formatted(Self(format, _)) = rule else {
            return None;
        };
        Some(*format)
    }

    pub(crate) fn admits(&self, text: &str) -> bool {
        self.1.is_match(text)
            && match self.0 {
                format if format.is_moment() => Moment::from_iso(text, format).is_some(),
                format => format.declarable().is_none_or(|it| it.confirms(text)),
            }
    }
}
