//! Every time of day that a source prints, and the offsets from UTC that it gives them.

use std::collections::HashMap;
use std::ops::Range;

use jiff::civil::Time;
use jiff::tz::Offset;

use super::Source;
use crate::document::spelling::{time_starting, zone_starting};

#[derive(Default)]
pub(super) struct Times {
    places: HashMap<Time, Vec<Range<usize>>>,
    /// The offsets that are printed right after each time.
    offsets: HashMap<Time, Vec<Offset>>,
    /// The offsets that belong to no one time, as in `All times UTC` or `Departure (CET)`.
    general_offsets: Vec<Offset>,
}

impl Times {
    pub fn places(&self, time: Time) -> Option<&Vec<Range<usize>>> {
        self.places.get(&time)
    }
}

impl Source {
    /// The offsets that the document gives `time`: its own, or else those that hold for all times.
    pub(crate) fn offsets_of(&self, time: Time) -> &[Offset] {
        let times = self.times();
        times.offsets.get(&time).unwrap_or(&times.general_offsets)
    }

    pub(super) fn times(&self) -> &Times {
        self.times.get_or_init(|| index(self.plain().body()))
    }
}

fn index(text: &str) -> Times {
    let mut times = Times::default();
    // Where the last time, with its zone, ends.
    let mut last_end = 0;
    let mut from = 0;
    while let Some(skipped) = text[from..].find(|c: char| c.is_ascii_digit()) {
        let start = from + skipped;
        let rest = &text[start..];
        let Some((time, length)) = time_starting(rest) else {
            from = text.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len();
            continue;
        };
        from = start + length;
        times.places.entry(time).or_default().push(start..from);
        if start < last_end {
            continue;
        }
        add_general_offsets(text, last_end..start, &mut times.general_offsets);
        last_end = from;
        let (printed, after) = rest.split_at(length);
        let range_end = end_of_range(printed, after);
        if let Some((offsets, length)) = zone_after_time(&after[range_end.unwrap_or(0)..]) {
            add_new(times.offsets.entry(time).or_default(), offsets);
            if range_end.is_none() {
                last_end += length;
            }
        }
    }
    add_general_offsets(text, last_end..text.len(), &mut times.general_offsets);
    times
}

/// If `after` makes a range of the time `printed`, as `-11:00` does of `09:00`, the length of that
/// second half. A zone after the range holds for both of its times.
fn end_of_range(printed: &str, after: &str) -> Option<usize> {
    let after_gap = after.trim_start_matches(' ');
    let joiner = ["-", "–", "to ", "bis "]
        .into_iter()
        .find(|joiner| after_gap.starts_with(joiner))?;
    let second = after_gap[joiner.len()..].trim_start_matches(' ');
    let (_, length) = time_starting(second)?;
    // `23:00 -08:00` and `23:00:00-08:00` are times with an offset.
    let is_sign = joiner == "-" && second.len() + 1 == after_gap.len();
    let has_seconds = |time: &str| time.matches(':').count() > 1;
    let is_offset = is_sign
        && !has_seconds(&second[..length])
        && (after_gap.len() < after.len() || has_seconds(printed));
    (!is_offset).then_some(after.len() - second.len() + length)
}

/// The zone that directly follows a time, and where it ends in `after`.
fn zone_after_time(after: &str) -> Option<(Vec<Offset>, usize)> {
    let spaced = after.strip_prefix([' ', '\u{a0}']).unwrap_or(after);
    let zone = spaced.strip_prefix('(').unwrap_or(spaced);
    // A `Z` that stands apart is a word of the next column.
    let is_apart = zone.len() < after.len() && zone.starts_with(['Z', 'z']);
    if is_apart || zone.starts_with(char::is_whitespace) {
        return None;
    }
    let (offsets, length) = zone_starting(zone)?;
    Some((offsets, after.len() - zone.len() + length))
}

/// Away from a time, `EST` and `PST` are other words, so only `UTC`, `GMT` or an abbreviation in
/// parentheses names a zone there.
fn add_general_offsets(text: &str, between_times: Range<usize>, all: &mut Vec<Offset>) {
    let stretch = &text[between_times.clone()];
    for (index, _) in stretch.match_indices(|c: char| c.is_ascii_uppercase()) {
        let (before, word) = text.split_at(between_times.start + index);
        if before.ends_with(char::is_alphanumeric) {
            continue;
        }
        let is_utc = word.starts_with("UTC") || word.starts_with("GMT");
        if (is_utc || before.ends_with('('))
            && let Some((offsets, length)) = zone_starting(word)
            && (is_utc || (length > 2 && word[length..].starts_with(')')))
        {
            add_new(all, offsets);
        }
    }
}

fn add_new(all: &mut Vec<Offset>, offsets: Vec<Offset>) {
    for offset in offsets {
        if !all.contains(&offset) {
            all.push(offset);
        }
    }
}
