//! Numbers and dates as a person reads them, and why a text is neither.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::Sentences;
use crate::issue::excerpt;
use crate::json::Exact;
use crate::review::selection::FigureKind;

/// Why `text` gives no value: it has none of these `readings`, or more than one.
pub(in crate::review) fn unreadable(
    text: &str,
    kind: FigureKind,
    readings: &BTreeSet<String>,
) -> String {
    let shown = excerpt(text);
    let choices: Vec<_> = readings
        .iter()
        .map(|it| day(it).unwrap_or_else(|| it.clone()))
        .collect();
    let choices = choices.join(" or ");
    match (kind, readings.is_empty()) {
        (FigureKind::Number, true) => format!("“{shown}” is not a number."),
        (FigureKind::Number, false) => {
            format!("“{shown}” may be {choices}. Type the one that is meant.")
        }
        (FigureKind::Date, true) if has_three_numbers(text) => {
            format!("“{shown}” is no day of the calendar.")
        }
        (FigureKind::Date, true) => {
            format!("“{shown}” is not a date, such as 31 January 2026.")
        }
        (FigureKind::Date, false) => {
            format!("“{shown}” may be {choices}. Write the month as a word.")
        }
    }
}

impl Sentences<'_> {
    /// An amount with its thousands apart, in the document's manner. A whole number may be a year
    /// or a code, and stays as it is.
    pub(super) fn amount(&self, digits: &str) -> String {
        let Some((whole, fraction)) = digits
            .split_once('.')
            .filter(|_| Exact::parse(digits).is_some())
        else {
            return digits.to_owned();
        };
        let decimal_mark = self.decimal_mark();
        let mut written = String::new();
        for (at, digit) in whole.char_indices() {
            if (whole.len() - at) % 3 == 0 && written.ends_with(|c: char| c.is_ascii_digit()) {
                written.push(if decimal_mark == ',' { '.' } else { ',' });
            }
            written.push(digit);
        }
        format!("{written}{decimal_mark}{fraction}")
    }
}

/// `2026-04-03` as `3 April 2026`.
pub(super) fn day(iso: &str) -> Option<String> {
    let day: Date = iso
        .parse()
        .ok()
        .filter(|_| iso.len() == "2026-04-03".len())?;
    Some(day.strftime("%-d %B %Y").to_string())
}

fn has_three_numbers(text: &str) -> bool {
    let parts: Vec<_> = text.trim().split(['-', '/', '.']).collect();
    parts.len() == 3 && parts.iter().all(|part| part.parse::<u16>().is_ok())
}
