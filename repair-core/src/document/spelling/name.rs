//! Keys and enum values that differ only in how they are written.

use std::iter;

/// Whether two names are the same across letter case and separators.
///
/// A separator counts where it carries meaning: between digits, and as the sign in `A-` or `-1`.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    // Most names differ in their first letter.
    if let (Some(a), Some(b)) = (a.bytes().next(), b.bytes().next())
        && a.is_ascii_alphabetic()
        && b.is_ascii_alphabetic()
        && !a.eq_ignore_ascii_case(&b)
    {
        return false;
    }
    let (mut a, mut b) = (significant(a).peekable(), significant(b));
    if a.peek().is_none() {
        return false;
    }
    loop {
        match (a.next(), b.next()) {
            (None, None) => return true,
            (a, b) if a == b => {}
            // An identifier can spell `1.0` or `1-5` only with an underscore.
            (Some('_'), Some('.' | '-')) | (Some('.' | '-'), Some('_')) => {}
            _ => return false,
        }
    }
}

fn significant(name: &str) -> impl Iterator<Item = char> {
    let is_blank = |c: char| c.is_whitespace() || c == '_';
    let is_separator = move |c: char| is_blank(c) || c == '-' || c == '.';
    let mut rest = name
        .trim_start_matches(is_blank)
        .trim_end_matches(|c| is_blank(c) || c == '.');
    let mut previous = None;
    let kept = iter::from_fn(move || {
        let word = rest.trim_start_matches(is_separator);
        let separators = &rest[..rest.len() - word.len()];
        let next = match (previous, word.chars().next()) {
            _ if separators.is_empty() => None,
            (Some('0'..='9'), Some('0'..='9')) | (None, _) | (_, None) => {
                Some(separators.chars().find(|&c| !is_blank(c)).unwrap_or('_'))
            }
            _ => None,
        };
        let mut chars = word.chars();
        previous = next.or_else(|| chars.next());
        rest = chars.as_str();
        previous
    });
    kept.flat_map(char::to_uppercase)
}

/// Whether `key` is `name` with a slip of the pen, or its plural or singular.
pub(crate) fn nearly_spells(key: &str, name: &str) -> bool {
    if key.len() > 2 * name.len() + 8 {
        return false;
    }
    let (key, name) = (letters(key), letters(name));
    let slips = match key.chars().count().max(name.chars().count()) {
        0..=2 => 0,
        3..=6 => 1,
        _ => 2,
    };
    let is_plural = |plural: &str, singular: &str| {
        plural.strip_suffix("es") == Some(singular)
            || (singular.strip_suffix('y'))
                .is_some_and(|stem| plural.strip_suffix("ies") == Some(stem))
    };
    let chars = |text: &str| text.chars().collect::<Vec<_>>();
    is_within(slips, &chars(&key), &chars(&name))
        || is_plural(&key, &name)
        || is_plural(&name, &key)
}

/// A slip adds, drops or changes a letter, or swaps two.
fn is_within(slips: usize, a: &[char], b: &[char]) -> bool {
    let shared = iter::zip(a, b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[shared..], &b[shared..]);
    if slips == 0 || a.is_empty() || b.is_empty() {
        return a.len().max(b.len()) <= slips;
    }
    let is_swap = a.get(1) == b.first() && b.get(1) == a.first();
    let mut edits = [(1, 0), (0, 1), (1, 1)]
        .into_iter()
        .chain(is_swap.then_some((2, 2)));
    edits.any(|(from_a, from_b)| is_within(slips - 1, &a[from_a..], &b[from_b..]))
}

fn letters(name: &str) -> String {
    let letters = name.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
