//! Every time of day that a source prints.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Time;

use crate::spelling::time_starting;

/// The first place of each time in `text`.
pub(super) fn index(text: &str) -> HashMap<Time, Range<usize>> {
    let mut places = HashMap::new();
    let mut from = 0;
    while let Some(skipped) = text[from..].find(|c: char| c.is_ascii_digit()) {
        let start = from + skipped;
        let rest = &text[start..];
        if let Some((time, length)) = time_starting(rest) {
            from = start + length;
            places.entry(time).or_insert(start..from);
        } else {
            from = text.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        }
    }
    places
}
