//! A currency's code stands wherever its sign does.

use std::slice;

use super::symbols::is_money;
use crate::document::source::{Occurrence, Source, is_spaced_letter};
use crate::document::spelling::signs_by_code;

/// Where the document prints a sign for `code`, as `€` for `EUR`.
///
/// A sign that several currencies share, as `$`, stands for none but those that the document names.
pub(super) fn signs_of(source: &Source, code: &str) -> Vec<Occurrence> {
    let text = source.plain().body();
    let signs = signs_by_code()
        .iter()
        .filter(|(known, sign)| *known == code && sign != code);
    let is_anothers = |sign: &str| {
        let mut others = signs_by_code()
            .iter()
            .filter(|(other, same)| *other != code && same == sign);
        others.any(|(other, _)| {
            text.match_indices(other)
                .any(|(at, _)| stands_alone(text, at, other))
        })
    };
    let signs = signs.filter(|(_, sign)| !is_anothers(sign));
    let places = signs.flat_map(|(_, sign)| text.match_indices(sign.as_str()));
    let places =
        places.filter(|&(at, sign)| marks_money(&text[..at], sign, &text[at + sign.len()..], code));
    places
        .filter_map(|(at, sign)| source.occurrence(slice::from_ref(&(at..at + sign.len()))))
        .collect()
}

fn stands_alone(text: &str, at: usize, word: &str) -> bool {
    !text[..at].ends_with(is_spaced_letter)
        && !text[at + word.len()..].starts_with(is_spaced_letter)
}

/// `US$` is a dollar of one country, and `kr` is a sign only beside a number.
fn marks_money(before: &str, sign: &str, after: &str, code: &str) -> bool {
    let country = &before[before.trim_end_matches(is_spaced_letter).len()..];
    if sign.contains(is_money) {
        return code.starts_with(country) || (sign != "$" && sign.starts_with(is_money));
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let leads = after
        .trim_start_matches(['.', ' ', '\u{a0}'])
        .starts_with(is_digit);
    let follows = sign.len() > 1 && before.trim_end_matches([' ', '\u{a0}']).ends_with(is_digit);
    country.is_empty() && !after.starts_with(is_spaced_letter) && (leads || follows)
}
