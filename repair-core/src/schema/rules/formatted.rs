use std::sync::LazyLock;

use super::Rule;
use super::prelude::*;
use crate::schema::{Format, Moment, Pattern};

// The derive writes the same patterns into a type.
const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?";
const OFFSET: &str = "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const MAILBOX_WORD: &str = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const DOMAIN_LABEL: &str = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
const URI: &str = r"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})+";
const UUID: &str = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}";
/// Check digits are never 00, 01 or 99, though those leave the same remainders as 97, 98 and 02.
const CHECK_DIGITS: &str = "(0[2-9]|[1-8][0-9]|9[0-8])";
/// A space, as typed or as typeset.
const SPACE: &str = r"[ \u00A0\u2009\u202F]";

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
    /// `None` for a format that only a type can have.
    pub(crate) fn new(format: Format) -> Option<Self> {
        static ALL: LazyLock<[Formatted; 7]> = LazyLock::new(|| {
            let email =
                format!(r"{MAILBOX_WORD}(\.{MAILBOX_WORD})*@({DOMAIN_LABEL}\.)+{DOMAIN_LABEL}");
            let iban = format!("[A-Z]{{2}}{SPACE}?{CHECK_DIGITS}({SPACE}?[A-Z0-9]){{11,30}}");
            let bodies = [
                (Format::Date, DATE.to_owned()),
                (Format::Time, format!("{TIME}{OFFSET}?")),
                (Format::DateTime, format!("{DATE}[Tt]{TIME}{OFFSET}?")),
                (Format::Email, email),
                (Format::Uri, URI.to_owned()),
                (Format::Uuid, UUID.to_owned()),
                (Format::Iban, iban),
            ];
            bodies.map(|(format, body)| {
                let source = Shared::from(&*format!("^{body}$"));
                Formatted(format, Shared::new(Pattern::new(source.clone(), source)))
            })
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
