//! Every number that a source prints.

use std::collections::HashMap;
use std::ops::Range;

use super::Source;
use super::cardinals::cardinals;
use super::dates::Dates;
use super::fold::is_spaced_letter;
use super::numeral::{Habits, numerals};
use super::scale::Scale;
use super::sign::{Sign, past_currency, sign, without_currency};
use crate::document::spelling::{is_currency_sign, is_local_currency};
use crate::json::Exact;

pub(super) type Numbers = HashMap<Exact, Vec<Range<usize>>>;

impl Source {
    /// Each number that is printed, in no order, with its places in the plain text.
    pub(crate) fn printed_numbers(&self) -> impl Iterator<Item = (&Exact, &[Range<usize>])> {
        let numbers = self.numbers().iter();
        numbers.map(|(number, spans)| (number, spans.as_slice()))
    }
}

/// The places of each number in `text`. Of a date, only the year is one.
pub(super) fn index(text: &str, dates: &Dates, decimal_mark: Option<char>) -> Numbers {
    let starts = [0]
        .into_iter()
        .chain(dates.spans.iter().map(|date| date.end));
    let ends = dates
        .spans
        .iter()
        .map(|date| date.start)
        .chain([text.len()]);
    let within = |span: Range<usize>| {
        numerals(&text[span.clone()])
            .map(move |inner| span.start + inner.start..span.start + inner.end)
    };
    let numerals: Vec<_> = starts
        .zip(ends)
        .flat_map(|(start, end)| within(start..end))
        .collect();
    let mut index = Index {
        text,
        habits: Habits::of(text, &numerals, decimal_mark),
        places: HashMap::with_capacity(numerals.len() / 2),
        taken: 0,
    };
    for run in numerals.chunk_by(|a, b| may_be_one(text, a, b)) {
        index.add_run(run);
    }
    for (value, span) in cardinals(text) {
        index.insert(&value.to_string(), span);
    }
    for year in dates.spans.iter().filter_map(|date| year_in(text, date)) {
        index.insert(&text[year.clone()], year);
    }
    for places in index.places.values_mut() {
        places.sort_unstable_by_key(|span| span.start);
    }
    index.places
}

fn year_in(text: &str, date: &Range<usize>) -> Option<Range<usize>> {
    let date_text = &text[date.clone()];
    let year = date_text
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| digits.len() == 4)?;
    let start = date.start + date_text.find(year)?;
    Some(start..start + year.len())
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
    places: Numbers,
    /// Where the last number ends, which may be past the start of the next numeral.
    taken: usize,
}

impl Index<'_> {
    fn insert(&mut self, json_number: &str, span: Range<usize>) {
        if let Some(value) = Exact::parse(json_number) {
            self.places.entry(value).or_default().push(span);
        }
    }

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
        if span.start < self.taken {
            return true;
        }
        if has_leading_mark(text, &span) {
            span.start -= 1;
        }
        let (before, numeral) = (&text[..span.start], &text[span.clone()]);
        let mut readings = self.habits.readings(text, &span);
        let mut scale = Scale::after(text, &span);
        if let Some((whole, length)) = in_two_parts(numeral, &text[span.end..], &scale) {
            (readings, scale) = (vec![whole], Scale::none(length));
            self.taken = span.end + length;
        }
        let after = &text[span.end + scale.length..];
        let has_fraction = after
            .strip_prefix(' ')
            .unwrap_or(after)
            .starts_with(|c| matches!(c, '¼'..='¾' | '⅐'..='⅞'));
        if has_fraction || is_in_code(before, numeral, after) {
            return false;
        }
        let (signs, lead, trail): (&[bool], _, _) = match sign(before, numeral, after) {
            Sign::Plus => (&[false], 0, 0),
            Sign::Minus(lead, trail) => (&[true], lead, trail),
            Sign::Either => (&[false, true], 0, 0),
        };
        for magnitude in readings.iter().filter_map(|text| Exact::parse(text)) {
            for &negative in signs {
                for power in scale.powers() {
                    let suffix = if power == 0 && scale.is_doubtful {
                        0
                    } else {
                        scale.length
                    };
                    let place = span.start - lead..span.end + suffix + trail;
                    if let Some(value) = magnitude.clone().scaled(power) {
                        let value = if negative { -value } else { value };
                        self.places.entry(value).or_default().push(place);
                    }
                }
            }
        }
        !readings.is_empty()
    }
}

/// `.5` and `,65 €`, but not `No.5`, a row of dots or a comma in a list.
fn has_leading_mark(text: &str, span: &Range<usize>) -> bool {
    let before = &text[..span.start];
    let is_mark = match before.strip_suffix('.') {
        Some(lead) => !lead.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '.' | ')')),
        None => {
            (before.strip_suffix(','))
                .is_some_and(|lead| lead.is_empty() || lead.ends_with([' ', '\n', '|', '-']))
                && past_currency(&text[span.end..]).is_some()
        }
    };
    is_mark && text[span.clone()].bytes().all(|byte| byte.is_ascii_digit())
}

/// The value of `12€50` or `1億2000万`, and its length after the first numeral.
fn in_two_parts(numeral: &str, after: &str, scale: &Scale) -> Option<(String, usize)> {
    let digits_of = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let mark = after
        .chars()
        .next()
        .filter(|&mark| mark == '$' || !mark.is_ascii())?;
    let first: u128 = numeral.replace(char::is_whitespace, "").parse().ok()?;
    let (mark, rest) = after.split_at(mark.len_utf8());
    if is_currency_sign(mark) && !mark.starts_with(char::is_alphabetic) {
        let is_cents = digits_of(rest) == 2
            && !rest[2..].starts_with(mark)
            && !matches!(rest.as_bytes(), [_, _, b'.' | b',', b'0'..=b'9', ..]);
        return is_cents.then(|| (format!("{first}.{}", &rest[..2]), mark.len() + 2));
    }
    let mut power = scale.sure_power().filter(|_| scale.length == mark.len())?;
    let (mut sum, mut length) = (
        first.checked_mul(10_u128.checked_pow(power)?)?,
        scale.length,
    );
    while power > 0 && digits_of(&after[length..]) > 0 {
        let span = numerals(&after[length..]).next()?;
        let part: u128 = after[length..][span.clone()]
            .replace(',', "")
            .parse()
            .ok()?;
        let next = Scale::after(after, &(length..length + span.end));
        let (lower, suffix) = next
            .sure_power()
            .map_or((0, 0), |lower| (lower, next.length));
        let part = part.checked_mul(10_u128.checked_pow(lower)?)?;
        if lower >= power || part >= 10_u128.pow(power) {
            break;
        }
        (sum, power, length) = (sum.checked_add(part)?, lower, length + span.end + suffix);
    }
    (length > scale.length).then(|| (sum.to_string(), length))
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
    let is_harmless = |word: &str| matches!(word, "" | "x" | "X") || is_local_currency(word);
    // Scanned text often loses the space before an amount, and many currencies are a letter or two.
    let is_amount = matches!(numeral.as_bytes(), [.., b'.', _, _] | [.., b',', _, _, _])
        && !matches!(prefix, "v" | "V")
        && (prefix.len() > 1 || prefix.starts_with(char::is_uppercase));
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
