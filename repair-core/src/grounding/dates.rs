//! Every date that a source prints.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Date;

use super::fold::is_spaced_letter;
use crate::spelling::{DateOrder, PrintedDate};

#[derive(Default)]
pub(super) struct Dates {
    pub(super) days: HashMap<Date, Vec<Range<usize>>>,
    /// In order, the stretches of text whose digits are not numbers.
    pub(super) spans: Vec<Range<usize>>,
}

impl Dates {
    pub(super) fn new(text: &str, order: Option<DateOrder>) -> Self {
        let mut dates = Self::default();
        let (mut previous, mut free_from) = (' ', 0);
        for (at, c) in text.char_indices() {
            let begins_word = if c.is_ascii_digit() {
                !previous.is_ascii_digit()
            } else {
                c.is_ascii_alphabetic() && !is_spaced_letter(previous)
            };
            previous = c;
            // `12 JUN 27 18` holds two dates that overlap.
            if !begins_word || (at < free_from && c.is_ascii_digit()) {
                continue;
            }
            let Some((printed, length)) = PrintedDate::starting(&text[at..]) else {
                continue;
            };
            let span = at..at + length;
            if is_tail(&text[..at], &text[span.clone()], printed.is_bare) {
                continue;
            }
            let days = printed.days(order);
            // The end of `5 March 1240` is more likely an amount.
            let is_remote = days.iter().any(|day| !(1900..2200).contains(&day.year()));
            for day in days {
                dates.days.entry(day).or_default().push(span.clone());
            }
            if !printed.is_bare && !is_remote {
                let start = span.start.max(free_from);
                free_from = span.end.max(free_from);
                dates.spans.push(start..free_from);
            }
        }
        dates
    }
}

/// Whether `date` only ends a longer code or number, as in `10.1.2.18` or `INV20180627`.
fn is_tail(before: &str, date: &str, is_bare: bool) -> bool {
    let mut before = before.chars().rev();
    match (before.next(), before.next()) {
        (Some(letter), _) if is_spaced_letter(letter) => is_bare,
        (Some(mark @ ('.' | '-' | '/' | ':')), Some('0'..='9')) => {
            // The second date of `3-5 March 2018` is a date all the same.
            let joins_parts = date
                .trim_start_matches(|c: char| c.is_ascii_digit())
                .starts_with(mark);
            joins_parts || is_bare || matches!(mark, '.' | ':')
        }
        _ => false,
    }
}
