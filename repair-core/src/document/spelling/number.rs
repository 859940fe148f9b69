//! Numbers in strings.

use serde::de::IgnoredAny;

use super::{Unreadable, is_currency_sign, only};

/// The text of the JSON number that `text` spells.
pub(crate) fn number(text: &str) -> Result<String, Unreadable> {
    let text = text.trim();
    if is_json_number(text) {
        return Ok(text.to_owned());
    }
    let (sign, digits) = strip_currency(text).ok_or(Unreadable::Unknown)?;
    // A leading zero marks a code or another base more often than an amount.
    if matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) {
        return Err(Unreadable::Unknown);
    }
    let readings = ['.', ','].map(|mark| with_decimal_mark(digits, mark));
    only(readings.into_iter().flatten()).map(|magnitude| format!("{sign}{magnitude}"))
}

fn is_json_number(text: &str) -> bool {
    text.starts_with(|c: char| c == '-' || c.is_ascii_digit())
        && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Takes off one sign and one currency sign, leaving `-` or nothing, and the digits with their marks.
fn strip_currency(text: &str) -> Option<(&'static str, &str)> {
    let mut start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    if let Some(before) = text[..start].strip_suffix('.')
        && !before.ends_with(char::is_alphabetic)
    {
        start -= 1;
    }
    let (before, after) = (text[..start].trim(), text[end..].trim());
    let signs = ['-', '−', '+'];
    let unsigned = before.strip_prefix(signs).or(before.strip_suffix(signs));
    let fits = match (unsigned.unwrap_or(before).trim(), after) {
        // A dash set apart from a bare number may be a bullet.
        ("", "") => before.len() == start,
        ("", currency) | (currency, "") => is_currency_sign(currency),
        _ => false,
    };
    let sign = if before.contains(['-', '−']) {
        "-"
    } else {
        ""
    };
    fits.then_some((sign, &text[start..end]))
}

/// `digits` without grouping and with a decimal point, if it can be read with this decimal mark.
pub(crate) fn with_decimal_mark(digits: &str, mark: char) -> Option<String> {
    match digits.split_once(mark) {
        None => ungroup(digits),
        Some((_, fraction)) if !is_digits(fraction) => None,
        Some(("", fraction)) => Some(format!("0.{fraction}")),
        Some((whole, fraction)) => Some(format!("{}.{fraction}", ungroup(whole)?)),
    }
}

/// Whether `c` may stand between the thousands of a number.
pub(crate) fn is_group_mark(c: char) -> bool {
    matches!(c, ',' | '.' | '\'' | '’') || is_group_space(c)
}

fn is_group_space(c: char) -> bool {
    matches!(c, ' ' | '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}')
}

fn ungroup(whole: &str) -> Option<String> {
    let Some(mark) = whole.chars().find(|&c| is_group_mark(c)) else {
        return is_digits(whole).then(|| whole.to_owned());
    };
    let same_mark = |c| c == mark || (is_group_space(c) && is_group_space(mark));
    let groups: Vec<_> = whole.split(same_mark).collect();
    let [first, middle @ .., last] = &groups[..] else {
        return None;
    };
    let in_groups_of = |size| first.len() <= size && middle.iter().all(|group| group.len() == size);
    // India writes 12,50,000.
    let regular = last.len() == 3 && (in_groups_of(3) || (mark == ',' && in_groups_of(2)));
    let sound = !first.starts_with('0') && groups.iter().all(|group| is_digits(group));
    (regular && sound).then(|| groups.concat())
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
