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
        self.0.expectation().to_owned()
    }

    fn note(&self, _: Site<'_>) -> Option<String> {
        Some(self.0.note().to_owned())
    }

    fn add_keywords(&self, json: &mut Ordered, _: Site<'_>) {
        if let Some(name) = self.0.standard_name() {
            require(json, "format", name);
        }
        if self.0 == Format::Iban {
            append(json, ["An IBAN, whose check digits must hold.".to_owned()]);
        }
        // Most validators take `format` as a remark, so the pattern goes too.
        require(json, "pattern", self.1.source());
    }

    fn fingerprint(&self, digest: &mut Digest) {
        digest.tagged("format", [self.0.name()]);
    }
}

impl Formatted {
    /// The format that `rule` asks for, if it does.
    #[inline]
    pub(crate) fn of(rule: &Rule) -> Option<Format> {
        let Rule::Formatted(Self(format, _)) = rule else {
            return None;
        };
        Some(*format)
    }

    fn admits(&self, text: &str) -> bool {
        self.1.is_match(text)
            && match self.0 {
                Format::Iban => check_digits_hold(text),
                format => !format.is_moment() || Moment::from_iso(text, format).is_some(),
            }
    }
}

/// ISO 13616: with its first four characters moved to the end, and A to Z as 10 to 35, an IBAN
/// leaves 1 when divided by 97.
fn check_digits_hold(iban: &str) -> bool {
    let values = || iban.chars().filter_map(|c| c.to_digit(36));
    let moved = values().skip(4).chain(values().take(4));
    moved.fold(0_u32, |rest, value| {
        (rest * if value < 10 { 10 } else { 100 } + value) % 97
    }) == 1
}
