//! Finds labels that are copies of one another. A copy in another fold would be judged by a ranker
//! that knows its answer, and one in the same fold would count twice towards the bound.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::hash::{TextHash, mix};
use crate::document::source::Folded;
use crate::learn::labels::Labelled;

/// Two documents with one record are copies if they share this many of every ten words, as two scans do.
const SHARED_OF_TEN: usize = 8;

/// A label is compared with at most so many others that have its record.
const MAX_ALIKE: usize = 8;

/// The labels in their order, with only the last of each set of copies, which is the latest word on it.
pub(crate) fn without_copies(labelled: Vec<Labelled>) -> Vec<Labelled> {
    let mut texts = HashSet::new();
    let mut pictures = HashSet::new();
    let mut by_record = HashMap::<String, Vec<Vec<u64>>>::new();
    let mut kept = Vec::new();
    for label in labelled.into_iter().rev() {
        let Some(text) = label.document.source() else {
            if pictures.insert(label.document.parts.clone()) {
                kept.push(label);
            }
            continue;
        };
        let folded = Folded::new(&text);
        let words = (0..folded.words.len())
            .map(|word| &folded.text[folded.start_of(word)..folded.start_of(word + 1)]);
        let mut words: Vec<_> = words.map(|word| TextHash::of(word).value).collect();
        if !texts.insert(words.iter().copied().fold(0, mix)) {
            continue;
        }
        if has_figure(&label.record) {
            words.sort_unstable();
            words.dedup();
            let alike = by_record.entry(label.record.to_string()).or_default();
            if alike.iter().any(|other| are_alike(&words, other)) {
                continue;
            }
            if alike.len() < MAX_ALIKE {
                alike.push(words);
            }
        }
        kept.push(label);
    }
    kept.reverse();
    kept
}

/// A record with no number, date or code may well be that of many documents.
fn has_figure(record: &Value) -> bool {
    match record {
        Value::Number(_) => true,
        Value::String(text) => text.contains(char::is_numeric),
        Value::Array(items) => items.iter().any(has_figure),
        Value::Object(members) => members.values().any(has_figure),
        Value::Null | Value::Bool(_) => false,
    }
}

/// Both are sorted.
fn are_alike(a: &[u64], b: &[u64]) -> bool {
    let shared = a
        .iter()
        .filter(|word| b.binary_search(word).is_ok())
        .count();
    shared * 10 >= a.len().max(b.len()) * SHARED_OF_TEN
}
