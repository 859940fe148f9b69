//! Every number that a source prints.

use std::collections::HashMap;
use std::ops::Range;

use super::cardinals::{cardinals, power_of_ten};
use super::decimal::Decimal;
use super::fold::is_spaced_letter;
use super::numeral::{Habits, numerals};
use super::sign::{Sign, sign, without_currency};
use crate::spelling::is_currency;

/// The places of each number in `text`, outside of `dates`.
pub(super) fn index(text: &str, dates: &[Range<usize>]) -> HashMap<Decimal, Vec<Range<usize>>> {
    let starts = [0].into_iter().chain(dates.iter().map(|date| date.end));
    let ends = dates.iter().map(|date| date.start).chain([text.len()]);
    let numerals: Vec<_> = (starts.zip(ends))
        .flat_map(|(start, end)| {
            numerals(&text[start..end]).map(move |span| start + span.start..start + span.end)
        })
        .collect();
    let mut index = Index {
        text,
        habits: Habits::of(numerals.iter().map(|span| &text[span.clone()])),
        places: HashMap::new(),
    };
    for run in numerals.chunk_by(|a, b| may_be_one(text, a, b)) {
        index.add_run(run);
    }
    for (value, span) in cardinals(text) {
        if let Some(value) = Decimal::parse(&value.to_string()) {
            index.places.entry(value).or_default().push(span);
        }
    }
    for places in index.places.values_mut() {
        places.sort_unstable_by_key(|span| span.start);
    }
    index.places
}

/// Whether the space between two numerals could be a thousands mark.
fn may_be_one(text: &str, a: &Range<usize>, b: &Range<usize>) -> bool {
    &text[a.end..b.start] == " "
        && a.len() <= 3
        && text[a.clone()].bytes().all(|byte| byte.is_ascii_digit())
        && text[b.clone()]
            .bytes()
            .take_while(u8::is_ascii_digit)
            .count()
            == 3
        && !is_in_code(&text[..a.start], &text[a.clone()], " ")
}

struct Index<'a> {
    text: &'a str,
    habits: Habits,
    places: HashMap<Decimal, Vec<Range<usize>>>,
}

impl Index<'_> {
    /// Adds numerals that stand a space apart, as one number, as several, or as both.
    fn add_run(&mut self, run: &[Range<usize>]) {
        if let [first, .., last] = run {
            let span = first.start..last.end;
            let whole = &self.text[span.clone()];
            let is_surely_one =
                whole.contains(" 0") || without_currency(&self.text[..span.start]).is_some();
            // Spaces go with a decimal comma. With a point they more often part a table's columns.
            let is_likely_one = whole.contains(',') || (run.len() > 2 && !whole.contains('.'));
            if (is_surely_one || !self.habits.unspaced_thousands)
                && self.add(span)
                && (is_surely_one || is_likely_one)
            {
                return;
            }
        }
        for numeral in run {
            self.add_numeral(numeral.clone());
        }
    }

    /// Adds a numeral, or else what its commas part, as in `1,2,3` and in a row of CSV.
    fn add_numeral(&mut self, span: Range<usize>) {
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let numeral = &self.text[span.clone()];
        let in_row = (before.strip_suffix(',')).is_some_and(|lead| !lead.ends_with(' '))
            || (after.strip_prefix(',')).is_some_and(|rest| rest.starts_with(is_spaced_letter));
        if in_row || !self.add(span.clone()) {
            let mut start = span.start;
            for piece in numeral.split(',') {
                self.add(start..start + piece.len());
                start += piece.len() + 1;
            }
        }
    }

    /// Adds the readings of the text at `span`, and tells whether it has any.
    fn add(&mut self, mut span: Range<usize>) -> bool {
        let text = self.text;
        // `.5`, but not `No.5` or a row of dots.
        if let Some(lead) = text[..span.start].strip_suffix('.')
            && !lead.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | ')'))
            && text[span.clone()].bytes().all(|byte| byte.is_ascii_digit())
        {
            span.start -= 1;
        }
        let (before, numeral) = (&text[..span.start], &text[span.clone()]);
        let (powers, suffix) = scale(&text[span.end..]);
        let after = &text[span.end + suffix..];
        let has_fraction = after.starts_with(|c| matches!(c, '¼'..='¾' | '⅐'..='⅞'));
        if has_fraction || is_in_code(before, numeral, after) {
            return false;
        }
        let readings = self.habits.readings(numeral);
        let (signs, lead, trail): (&[bool], _, _) = match sign(before, numeral, after) {
            Sign::Plus => (&[false], 0, 0),
            Sign::Minus(lead, trail) => (&[true], lead, trail),
            Sign::Either => (&[false, true], 0, 0),
        };
        let span = span.start - lead..span.end + suffix + trail;
        for magnitude in readings.iter().filter_map(|text| Decimal::parse(text)) {
            for &negative in signs {
                for &power in powers.iter().flatten() {
                    let value = magnitude.scaled(negative, power);
                    self.places.entry(value).or_default().push(span.clone());
                }
            }
        }
        !readings.is_empty()
    }
}

/// The powers of ten that `after` may multiply a number by, and the bytes that say so.
fn scale(after: &str) -> ([Option<i32>; 2], usize) {
    if let Some(exponent) = after.strip_prefix(['e', 'E']) {
        let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        let rest = digits.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Ok(power) = exponent[..exponent.len() - rest.len()].parse() {
            return ([Some(power), None], after.len() - rest.len());
        }
    }
    let word = after.strip_prefix([' ', '\u{a0}']).unwrap_or(after);
    let rest = word.trim_start_matches(is_spaced_letter);
    let length = after.len() - rest.len();
    match (
        &after[..length],
        power_of_ten(&word[..word.len() - rest.len()]),
    ) {
        (_, Some(power)) => ([Some(power.into()), None], length),
        ("k", _) => ([Some(3), None], length),
        ("bn" | " bn", _) => ([Some(9), None], length),
        // These are also kelvins, metres and bytes.
        ("K", _) => ([Some(0), Some(3)], length),
        ("m" | "M", _) => ([Some(0), Some(6)], length),
        ("B", _) => ([Some(0), Some(9)], length),
        _ => ([Some(0), None], 0),
    }
}

/// Whether `numeral` is a piece of a code, a time or a telephone number.
fn is_in_code(before: &str, numeral: &str, after: &str) -> bool {
    is_in_word(before, numeral, after) || is_in_time(before, numeral, after) || {
        let (left, right) = (links(before.bytes().rev()), links(after.bytes()));
        // Two numbers make a range or a ratio, as in `10-20` and `4/5`.
        let is_padded = matches!(numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
        left + right > 1 || (left + right == 1 && is_padded)
    }
}

/// A unit may follow a number, and a currency or the `x` of `4x38` may lead it.
fn is_in_word(before: &str, numeral: &str, after: &str) -> bool {
    let lead = before.trim_end_matches(is_spaced_letter);
    let rest = after.trim_start_matches(is_spaced_letter);
    let (prefix, suffix) = (&before[lead.len()..], &after[..after.len() - rest.len()]);
    let is_harmless = |word: &str| matches!(word, "" | "x" | "X") || is_currency(word);
    // Scanned text often loses the space before an amount.
    let is_amount = matches!(numeral.as_bytes(), [.., b'.', _, _]) && prefix.len() > 1;
    let is_exponent = (lead.strip_suffix(['+', '-']).filter(|_| prefix.is_empty()))
        .and_then(|lead| lead.strip_suffix(['e', 'E']))
        .is_some_and(|lead| lead.ends_with(|c: char| c.is_ascii_digit()));
    is_exponent
        || !(is_harmless(prefix) || is_amount)
        || (!is_harmless(suffix) && rest.starts_with(|c: char| c.is_ascii_digit()) && suffix != "m")
}

fn is_in_time(before: &str, numeral: &str, after: &str) -> bool {
    let digits = |bytes: &mut dyn Iterator<Item = u8>| bytes.take_while(u8::is_ascii_digit).count();
    let is_hour = numeral.len() <= 2
        && (after.strip_prefix(':')).is_some_and(|rest| digits(&mut rest.bytes()) == 2);
    let is_minute = digits(&mut numeral.bytes()) == 2
        && (before.strip_suffix(':'))
            .is_some_and(|lead| matches!(digits(&mut lead.bytes().rev()), 1 | 2));
    is_hour || is_minute
}

/// How many more groups of digits, up to two, are tied on by `-` or `/`.
fn links(bytes: impl Iterator<Item = u8>) -> usize {
    let mut bytes = bytes.peekable();
    let mut link = || {
        bytes.next_if(|byte| matches!(byte, b'-' | b'/'))?;
        bytes.next_if(u8::is_ascii_digit)?;
        while bytes.next_if(u8::is_ascii_digit).is_some() {}
        Some(())
    };
    std::iter::from_fn(&mut link).take(2).count()
}
