//! Whether a printed number is negative.

use std::ops::Range;

use super::fold::is_spaced_letter;
use crate::document::spelling::is_local_currency;

/// Japanese accounts print a triangle for a minus, and share prices for a rise.
const DOUBTFUL_MINUS: [char; 3] = ['▲', '△', '—'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sign {
    Plus,
    /// With the bytes before and after the digits that the span takes in to show it.
    Minus(usize, usize),
    /// `(12.50)`, `- 12.50` and `12.50 CR` are negative in some documents and not in others.
    Either,
}

/// The sign of `numeral`, from the text on its two sides.
pub(super) fn sign(before: &str, numeral: &str, after: &str) -> Sign {
    let bare = without_currency(before).unwrap_or(before);
    if let Some(lead) = bare.strip_suffix('-') {
        // After a word, a number or another dash it is a hyphen, a range or a ruled line.
        let is_hyphen = lead.ends_with(|c: char| {
            is_spaced_letter(c) || c.is_ascii_digit() || matches!(c, '%' | '-')
        });
        // `CHF-20` may be a code.
        let is_money = without_currency(lead).is_some_and(|rest| lead.len() - rest.len() > 1);
        match (is_hyphen, is_money) {
            (true, true) if !numeral.contains(['.', ',']) => return Sign::Either,
            (false, _) | (_, true) => return Sign::Minus(before.len() - lead.len(), 0),
            (true, false) => {}
        }
    }
    let has_marks = numeral.contains(['.', ',']);
    if let Some(lead) = bare
        .strip_suffix('—')
        .filter(|lead| has_marks && lead.ends_with([' ', '|']))
    {
        return Sign::Minus(before.len() - lead.len(), 0);
    }
    let past_currency = past_currency(after).unwrap_or(after);
    if let Some(rest) = after.strip_prefix('-').or(past_currency.strip_prefix('-'))
        && ends_number(rest)
    {
        return if has_marks {
            Sign::Minus(0, after.len() - rest.len())
        } else {
            Sign::Either
        };
    }
    let in_brackets =
        bare.trim_end_matches(' ').ends_with('(') && after.chars().take(7).any(|c| c == ')');
    let apart = bare.strip_suffix(' ');
    let is_marked_before = apart.is_some_and(|lead| lead.ends_with('-'))
        || apart.unwrap_or(bare).ends_with(DOUBTFUL_MINUS);
    let next = past_currency.trim_start_matches(' ');
    let word = &next[..next.len()
        - next
            .trim_start_matches(|c: char| c.is_ascii_alphabetic())
            .len()];
    let is_booked = ["CR", "DR", "DB"]
        .iter()
        .any(|side| side.eq_ignore_ascii_case(word));
    let dash_ends_cell = (past_currency.strip_prefix(" -")).is_some_and(|rest| {
        has_marks
            && (rest.is_empty() || rest.starts_with(['\n', '\r', '|']) || rest.starts_with("  "))
    });
    if in_brackets || is_marked_before || is_booked || dash_ends_cell {
        Sign::Either
    } else {
        Sign::Plus
    }
}

/// Whether a dash before `rest` closes a number. In `5.00-$9.00` it joins two.
fn ends_number(rest: &str) -> bool {
    if rest.starts_with(char::is_whitespace) {
        return true;
    }
    let rest = past_currency(rest).unwrap_or(rest);
    !rest.starts_with(|c: char| c.is_alphanumeric() || matches!(c, '-' | '>'))
}

pub(super) fn is_beside_currency(text: &str, span: &Range<usize>) -> bool {
    without_currency(&text[..span.start]).is_some() || past_currency(&text[span.end..]).is_some()
}

/// `after` without the currency, and perhaps a space, that it begins with.
pub(super) fn past_currency(after: &str) -> Option<&str> {
    let after = after
        .strip_prefix([' ', '\u{a0}', '\u{202f}'])
        .unwrap_or(after);
    let first = after.chars().next().filter(|c| !c.is_whitespace())?;
    let rest = if is_spaced_letter(first) {
        after.trim_start_matches(is_spaced_letter)
    } else {
        &after[first.len_utf8()..]
    };
    // After an amount, one letter is a tax code.
    let currency = &after[..after.len() - rest.len()];
    ((currency.len() > 1 || first == '$') && is_local_currency(currency)).then_some(rest)
}

/// `before` without the currency, and perhaps a space, that it ends in.
pub(super) fn without_currency(before: &str) -> Option<&str> {
    let before = before.strip_suffix([' ', '\u{a0}']).unwrap_or(before);
    let starts = before.char_indices().rev().take(5);
    let starts = starts.take_while(|&(_, c)| !c.is_whitespace() && !c.is_ascii_digit());
    let splits = starts.map(|(at, _)| before.split_at(at));
    let is_whole = |lead: &str, currency: &str| {
        !(lead.ends_with(is_spaced_letter) && currency.starts_with(is_spaced_letter))
    };
    let found =
        splits.filter(|(lead, currency)| is_whole(lead, currency) && is_local_currency(currency));
    found.last().map(|(lead, _)| lead)
}
