//! A line for each fault, within a cap.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::issue::{Class, Code, Issue, Issues, Segment, excerpt, printable};

const MAX_LINES: usize = 30;
const MAX_BYTES: usize = 4000;
/// Room for the values of a long enum.
const MAX_EXPECTED_BYTES: usize = 1600;
/// For a path, a received value or a hint.
const MAX_PART_BYTES: usize = 400;
const MAX_INDEX_BYTES: usize = 160;

/// One fault, wherever in a list it stands.
type Fault<'a> = Vec<&'a Issue>;

pub(super) fn lines(issues: &Issues) -> Vec<String> {
    let faults = faults(issues);
    // Every field gets a line before any gets a second, so one long list cannot fill the cap.
    let mut seen = HashSet::new();
    let mut by_need: Vec<_> = faults.iter().enumerate().collect();
    by_need.sort_by_cached_key(|(_, fault)| !seen.insert(place(fault[0])));
    let (mut told, mut room, mut untold) = (Vec::new(), MAX_BYTES, issues.len());
    for (position, fault) in by_need.into_iter().take(MAX_LINES) {
        let line = line(fault);
        if let Some(left) = room.checked_sub(line.len()) {
            told.push((position, line));
            (room, untold) = (left, untold - fault.len());
        }
    }
    told.sort_unstable();
    let rest = (untold > 0).then(|| format!("And {untold} more. Check every value."));
    told.into_iter().map(|(_, line)| line).chain(rest).collect()
}

fn faults(issues: &Issues) -> Vec<Fault<'_>> {
    let mut faults: Vec<Fault<'_>> = Vec::new();
    let mut positions = HashMap::new();
    for issue in issues {
        let key = (place(issue), issue.expected(), issue.hint());
        let position = *positions.entry(key).or_insert(faults.len());
        match faults.get_mut(position) {
            Some(fault) => fault.push(issue),
            None => faults.push(vec![issue]),
        }
    }
    faults
}

/// An issue's code, and its path without the indexes. A long key counts by its start.
fn place(issue: &Issue) -> (Code, Vec<Option<&str>>) {
    let keys = issue.path().segments().map(|segment| match segment {
        Segment::Key(key) => Some(&key[..key.floor_char_boundary(MAX_PART_BYTES)]),
        Segment::Index(_) => None,
    });
    (issue.code(), keys.collect())
}

fn line(fault: &Fault<'_>) -> String {
    let first = fault[0];
    let mut line = match first.class() {
        Class::Syntax if first.path().is_root() => "- ".to_owned(),
        _ => format!(
            "- Field '{}': ",
            cut(&first.path().to_string(), MAX_PART_BYTES)
        ),
    };
    _ = write!(
        line,
        "[{}] {}",
        first.code(),
        cut(first.expected(), MAX_EXPECTED_BYTES)
    );
    if let Some(received) = first.received() {
        _ = write!(line, " (received {})", cut(received, MAX_PART_BYTES));
    }
    if let Some(indexes) = indexes(fault) {
        let (_, keys) = place(first);
        let keys = keys.into_iter().map(|key| excerpt(key.unwrap_or("*")));
        let pattern = cut(&keys.collect::<Vec<_>>().join("."), MAX_PART_BYTES);
        _ = write!(line, "; the same for '{pattern}' at indexes {indexes}");
    }
    if let Some(hint) = first.hint() {
        _ = write!(line, ". Hint: {}", cut(hint, MAX_PART_BYTES));
    }
    line
}

/// Where a repeated fault stands, as in `0, 2, 5 to 19`, or `0.1, 3.2` in a list of lists.
fn indexes(fault: &Fault<'_>) -> Option<String> {
    let indexes_of = |issue: &&Issue| -> Vec<usize> {
        let indexes = issue.path().segments().filter_map(|segment| match segment {
            Segment::Index(index) => Some(index),
            Segment::Key(_) => None,
        });
        indexes.collect()
    };
    let mut all: Vec<_> = fault.iter().map(indexes_of).collect();
    all.dedup();
    if all.len() < 2 {
        return None;
    }
    let follows = |a: &Vec<usize>, b: &Vec<usize>| match (&a[..], &b[..]) {
        ([a_outer @ .., a], [b_outer @ .., b]) => {
            a_outer == b_outer && a.checked_add(1) == Some(*b)
        }
        _ => false,
    };
    let dotted = |indexes: &Vec<usize>| {
        let indexes: Vec<_> = indexes.iter().map(usize::to_string).collect();
        cut(&indexes.join("."), MAX_INDEX_BYTES / 4)
    };
    let (mut runs, mut bytes, mut untold) = (Vec::new(), 0, all.len());
    for run in all.chunk_by(follows) {
        if bytes > MAX_INDEX_BYTES {
            return Some(format!("{} and {untold} more", runs.join(", ")));
        }
        let text = match run {
            [first, _, _, _, _, .., last] => format!("{} to {}", dotted(first), dotted(last)),
            _ => run.iter().map(dotted).collect::<Vec<_>>().join(", "),
        };
        (bytes, untold) = (bytes + text.len() + 2, untold - run.len());
        runs.push(text);
    }
    Some(runs.join(", "))
}

/// `text` on one line of about `bytes` at most.
fn cut(text: &str, bytes: usize) -> String {
    let text = printable(text);
    match text.floor_char_boundary(bytes) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.into_owned(),
    }
}
