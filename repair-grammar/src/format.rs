//! The formats that `format = ".."` can name.

use crate::codes::{COUNTRIES, CURRENCIES};

const DATE: &str = "[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?";
const OFFSET: &str = "([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])";
const MAILBOX_WORD: &str = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
const DOMAIN_LABEL: &str = "[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?";
const URI: &str = r"[A-Za-z][A-Za-z0-9+.-]*:([A-Za-z0-9._~:/?#@!$&'()*+,;=\[\]-]|%[0-9A-Fa-f]{2})+";
const UUID: &str = "[0-9A-Fa-f]{8}(-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}";
/// An IBAN's are never 00, 01 or 99, though those leave the same remainders as 97, 98 and 02.
const CHECK_DIGITS: &str = "(0[2-9]|[1-8][0-9]|9[0-8])";
/// A space, as typed or as typeset.
const SPACE: &str = r"[ \u00A0\u2009\u202F]";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Date,
    Time,
    DateTime,
    Email,
    Uri,
    Uuid,
    Iban,
    Isin,
    Currency,
    Country,
}

impl Format {
    pub const ALL: [Self; 10] = [
        Self::Date,
        Self::Time,
        Self::DateTime,
        Self::Email,
        Self::Uri,
        Self::Uuid,
        Self::Iban,
        Self::Isin,
        Self::Currency,
        Self::Country,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Date => "date",
            Self::Time => "time",
            Self::DateTime => "date-time",
            Self::Email => "email",
            Self::Uri => "uri",
            Self::Uuid => "uuid",
            Self::Iban => "iban",
            Self::Isin => "isin",
            Self::Currency => "currency",
            Self::Country => "country",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.name() == name)
    }

    /// The regex for what a string of the format looks like.
    pub fn pattern(self) -> String {
        let body = match self {
            Self::Date => DATE.to_owned(),
            Self::Time => format!("{TIME}{OFFSET}?"),
            Self::DateTime => format!("{DATE}[Tt]{TIME}{OFFSET}?"),
            Self::Email => {
                format!(r"{MAILBOX_WORD}(\.{MAILBOX_WORD})*@({DOMAIN_LABEL}\.)+{DOMAIN_LABEL}")
            }
            Self::Uri => URI.to_owned(),
            Self::Uuid => UUID.to_owned(),
            Self::Iban => format!("[A-Z]{{2}}{SPACE}?{CHECK_DIGITS}({SPACE}?[A-Z0-9]){{11,30}}"),
            Self::Isin => "[A-Z]{2}[A-Z0-9]{9}[0-9]".to_owned(),
            Self::Currency => "[A-Z]{3}".to_owned(),
            Self::Country => "[A-Z]{2}".to_owned(),
        };
        format!("^{body}$")
    }

    /// Tests what a regex cannot, on a text that matches the [pattern](Self::pattern).
    #[inline]
    pub fn confirms(self, text: &str) -> bool {
        match self {
            Self::Date | Self::DateTime => is_in_calendar(text),
            Self::Iban => iban_digits_hold(text),
            Self::Isin => isin_digit_holds(text),
            // No code matches across a space, since the pattern has fixed its length.
            Self::Currency => CURRENCIES.contains(text),
            Self::Country => COUNTRIES.contains(text),
            Self::Time | Self::Email | Self::Uri | Self::Uuid => true,
        }
    }
}

/// Whether the month of `date`, which begins as [`DATE`] does, has its day.
fn is_in_calendar(date: &str) -> bool {
    let number = |part| date.get(part).and_then(|digits: &str| digits.parse().ok());
    let [year, month, day] = [0..4, 5..7, 8..10].map(|part| number(part).unwrap_or(0_u16));
    let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    day <= match month {
        2 => 28 + u16::from(is_leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// ISO 13616: with its first four characters moved to the end, and A to Z as 10 to 35, an IBAN
/// leaves 1 when divided by 97.
fn iban_digits_hold(iban: &str) -> bool {
    let values = || iban.chars().filter_map(|c| c.to_digit(36));
    let moved = values().skip(4).chain(values().take(4));
    let append = |rest: u32, value: u32| (rest * if value < 10 { 10 } else { 100 } + value) % 97;
    moved.fold(0, append) == 1
}

/// ISO 6166: with A to Z as 10 to 35, the digits of an ISIN pass Luhn's test.
fn isin_digit_holds(isin: &str) -> bool {
    let values = isin.chars().rev().filter_map(|c| c.to_digit(36));
    let digits = values.flat_map(|value| [Some(value % 10), (value > 9).then_some(value / 10)]);
    let weighted = digits.flatten().zip([1, 2].into_iter().cycle());
    let products = weighted.map(|(digit, weight)| digit * weight);
    let sum: u32 = products.map(|product| product / 10 + product % 10).sum();
    sum.is_multiple_of(10)
}
