//! Whether a printed number is negative.

use super::fold::is_spaced_letter;
use crate::spelling::is_currency;

const MINUS: [char; 3] = ['-', '−', '–'];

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
    if let Some(lead) = bare.strip_suffix(MINUS) {
        // After a word, a number or another dash it is a hyphen, a range or a ruled line.
        let is_hyphen = lead.ends_with(|c: char| {
            is_spaced_letter(c) || c.is_ascii_digit() || c == '%' || MINUS.contains(&c)
        });
        // `CHF-20` may be a code.
        let is_money = without_currency(lead).is_some();
        match (is_hyphen, is_money) {
            (true, true) if !numeral.contains(['.', ',']) => return Sign::Either,
            (false, _) | (_, true) => return Sign::Minus(before.len() - lead.len(), 0),
            (true, false) => {}
        }
    }
    if let Some(rest) = after.strip_prefix(MINUS)
        && rest.chars().next().is_none_or(char::is_whitespace)
    {
        return if numeral.contains(['.', ',']) {
            Sign::Minus(0, after.len() - rest.len())
        } else {
            Sign::Either
        };
    }
    let in_brackets = bare.ends_with('(') && after.chars().take(6).any(|c| c == ')');
    let dash_apart = bare
        .strip_suffix(' ')
        .is_some_and(|lead| lead.ends_with(MINUS));
    let is_credit = (after.strip_prefix(' ').unwrap_or(after).strip_prefix("CR"))
        .is_some_and(|rest| !rest.starts_with(char::is_alphabetic));
    if in_brackets || dash_apart || is_credit {
        Sign::Either
    } else {
        Sign::Plus
    }
}

/// `before` without the currency, and perhaps a space, that it ends in.
pub(super) fn without_currency(before: &str) -> Option<&str> {
    let before = before.strip_suffix([' ', '\u{a0}']).unwrap_or(before);
    let starts = before.char_indices().rev().take(4);
    let starts = starts.take_while(|&(_, c)| !c.is_whitespace() && !c.is_ascii_digit());
    let splits = starts.map(|(at, _)| before.split_at(at));
    let is_whole = |lead: &str, currency: &str| {
        !(lead.ends_with(is_spaced_letter) && currency.starts_with(is_spaced_letter))
    };
    let found = splits.filter(|(lead, currency)| is_whole(lead, currency) && is_currency(currency));
    found.last().map(|(lead, _)| lead)
}
