//! Patterns for integers that are written as the keys of a map.

use crate::json::Number;

/// Matches the decimal text of each integer from `min` to `max`, the bounds of an integer type.
pub(super) fn integer_pattern(min: Number, max: Number, zero: bool) -> String {
    let mut forms = Vec::from_iter(zero.then(|| "0".to_owned()));
    forms.extend(from_one_to(&max.to_string()));
    if let Some(magnitude) = min.to_string().strip_prefix('-') {
        forms.push(format!("-({})", from_one_to(magnitude).join("|")));
    }
    format!("^({})$", forms.join("|"))
}

fn from_one_to(max: &str) -> Vec<String> {
    let shorter = max
        .len()
        .checked_sub(2)
        .map(|more| format!("[1-9][0-9]{{0,{more}}}"));
    // A smaller number of the same length first differs at some digit, and is free after it.
    let smaller = max.bytes().enumerate().filter_map(|(at, digit)| {
        let lowest = u8::from(at == 0);
        let digit = digit - b'0';
        let same = &max[..at];
        let free = max.len() - at - 1;
        (digit > lowest).then(|| format!("{same}[{lowest}-{}][0-9]{{{free}}}", digit - 1))
    });
    shorter
        .into_iter()
        .chain(smaller)
        .chain([max.to_owned()])
        .collect()
}
