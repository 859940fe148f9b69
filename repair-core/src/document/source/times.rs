//! Every time of day that a source prints.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Time;

use crate::document::spelling::time_starting;

pub(super) type Times = HashMap<Time, Vec<Range<usize>>>;

/// The places of each time in `text`.
pub(super) fn index(text: &str) -> Times {
    let mut places = Times::new();
    let mut from = 0;
    while let Some(skipped) = text[from..].find(|c: char| c.is_ascii_digit()) {
        let start = from + skipped;
        let rest = &text[start..];
        if let Some((time, length)) = time_starting(rest) {
            from = start + length;
            places.entry(time).or_default().push(start..from);
        } else {
            from = text.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        }
    }
    places
}
