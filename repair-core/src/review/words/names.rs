//! What a person calls a field.

use std::collections::BTreeMap;

use super::capitalised;
use crate::issue::{Path, Segment};
use crate::patterns::wildcard_path;
use crate::schema::{Schema, SchemaCursor};

/// Types that share their parts can have far more paths than a form has fields.
const MAX_LABELS: usize = 10_000;
/// A longer description does not fit into the sentence about a check.
const MAX_NOUN_WORDS: usize = 3;

pub(in crate::review) fn field_labels(schema: &Schema) -> BTreeMap<String, String> {
    let mut labels = BTreeMap::new();
    add_labels(
        &Path::root(),
        &schema.cursor(),
        &mut Vec::new(),
        &mut labels,
    );
    labels
}

fn add_labels<'s>(
    path: &Path,
    cursor: &SchemaCursor<'s>,
    around: &mut Vec<SchemaCursor<'s>>,
    labels: &mut BTreeMap<String, String>,
) {
    let is_recursive = around.iter().any(|outer| outer.has_same_type(cursor));
    if is_recursive || cursor.shapes().next().is_none() || labels.len() >= MAX_LABELS {
        return;
    }
    around.push(cursor.clone());
    for key in cursor.keys() {
        let (path, field) = (path.key(key.to_owned()), cursor.field(key));
        labels.insert(wildcard_path(&path), label(key, &field));
        add_labels(&path, &field, around, labels);
    }
    add_labels(&path.index(0), &cursor.element(0), around, labels);
    around.pop();
}

fn label(key: &str, field: &SchemaCursor<'_>) -> String {
    let description = field.description().map(first_sentence);
    let description = description.filter(|it| !it.is_empty());
    capitalised(&description.unwrap_or_else(|| key_in_words(key)))
}

/// A field within a sentence, without its article, as in `due date`.
pub(super) fn noun(key: &str, field: &SchemaCursor<'_>) -> String {
    let described = field.description().map(first_sentence).unwrap_or_default();
    let words = described.strip_prefix("The ").unwrap_or(&described);
    let is_plain = words.chars().all(|c| c.is_alphanumeric() || c == ' ');
    if words.is_empty() || !is_plain || words.split(' ').count() > MAX_NOUN_WORDS {
        return key_in_words(key);
    }
    let words = words.split(' ').map(lowered_unless_acronym);
    words.collect::<Vec<_>>().join(" ")
}

/// As in `Lines, row 2, amount`.
pub(super) fn of_path(schema: &Schema, path: &Path) -> String {
    let mut cursor = schema.cursor();
    let names = path.segments().map(|segment| match segment {
        Segment::Key(key) => {
            cursor = cursor.field(key);
            noun(key, &cursor)
        }
        Segment::Index(index) => {
            cursor = cursor.element(index);
            format!("row {}", index + 1)
        }
    });
    capitalised(&names.collect::<Vec<_>>().join(", "))
}

fn first_sentence(description: &str) -> String {
    let paragraph = description.split("\n\n").next().unwrap_or_default();
    let words: Vec<_> = paragraph.split_whitespace().collect();
    // `No. of boxes` and `e.g. EUR` go on after their points.
    let ends = |pair: &[&str]| {
        let word = pair[0].strip_suffix('.');
        word.is_some_and(|it| !it.contains('.')) && pair[1].starts_with(char::is_uppercase)
    };
    let count = words
        .windows(2)
        .position(ends)
        .map_or(words.len(), |at| at + 1);
    words[..count].join(" ").trim_end_matches('.').to_owned()
}

/// `due_date`, `due-date` and `dueDate` are `due date`.
fn key_in_words(key: &str) -> String {
    let mut spaced = String::new();
    for letter in key.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if matches!(letter, '_' | '-') {
            ' '
        } else {
            letter
        });
    }
    let words = spaced.split_whitespace().map(lowered_unless_acronym);
    words.collect::<Vec<_>>().join(" ")
}

fn lowered_unless_acronym(word: &str) -> String {
    if word.chars().skip(1).any(char::is_uppercase) {
        word.to_owned()
    } else {
        word.to_lowercase()
    }
}
