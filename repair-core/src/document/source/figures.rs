//! Words with digits in them, by which a table's columns are known where spacing does not show them.

use crate::document::spelling::{is_local_currency, with_decimal_mark};

pub(crate) fn is_figure(word: &str) -> bool {
    word.bytes().any(|byte| byte.is_ascii_digit())
}

/// `28.00`, `-1,240` or `$5`, but not `5` or `1,0l`.
pub(crate) fn is_amount(word: &str) -> bool {
    let start = word.find(|c: char| c.is_ascii_digit());
    let Some((start, last)) = start.zip(word.rfind(|c: char| c.is_ascii_digit())) else {
        return false;
    };
    let numeral = &word[start..=last];
    let sides = [&word[..start], &word[last + 1..]]
        .map(|side| side.trim_matches(['(', ')', '-', '+', '"', '*', '%']));
    let is_marked = numeral.contains(['.', ',']) || sides.iter().any(|side| !side.is_empty());
    is_marked
        && sides
            .iter()
            .all(|side| side.is_empty() || is_local_currency(side))
        && ['.', ',']
            .into_iter()
            .any(|mark| with_decimal_mark(numeral, mark).is_some())
}

/// An article's number or the like, as `KR3M` or `40123`, but not `2025`, `80cm` or an amount.
pub(crate) fn is_code(word: &str) -> bool {
    let letters = word.chars().filter(|c| c.is_alphanumeric()).count();
    let is_long = letters >= 5 || (letters == 4 && word.starts_with(char::is_uppercase));
    is_long && is_figure(word) && !is_amount(word)
}

/// Whether `text` reads as columns of a table: it begins with a figure, is mostly figures, and has
/// an amount or a code. `2 Stk 14.00 28.00` does, and `30 days` does not.
pub(crate) fn are_columns(text: &str) -> bool {
    let words = || telling_words(text);
    words().next().is_some_and(is_figure)
        && words().filter(|word| is_figure(word)).count() * 2 > words().count()
        && words().any(|word| is_amount(word) || is_code(word))
}

/// The words of `text` without currencies, marks and the lone letters of tax codes.
pub(super) fn telling_words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split_whitespace().filter(|word| {
        is_figure(word)
            || (word.len() > 1 && word.contains(char::is_alphabetic) && !is_local_currency(word))
    })
}
