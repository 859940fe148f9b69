//! Finds that a document holds several records where one was asked for, such as two invoices.
//!
//! To return the first would lose the others in silence, and no repair can help.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::record::Record;
use crate::document::source::Source;
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::syntax::{Json, Tree, Value};
use crate::json::{Comparable, Ordered};
use crate::validate::{ErasedSchema, ReadOptions};

/// One value that differs is more often a draft, or a label such as "Total" on every page.
const MIN_DIFFERING_VALUES: usize = 2;

/// So many values outside any list are the entries of a map, which share their labels.
const MAX_LABELLED_VALUES: usize = 500;

/// A larger reply is not read a second time, to see whether it lists records.
const MAX_REPLY_BYTES: usize = 1 << 20;

fn issue() -> Issue {
    let text = "the document holds more than one such record; `extract_all` gives each of them";
    Issue::new(Code::Conflict, text)
}

/// If a reply that should be one record lists two that the document prints, the first of them, with
/// the issue that says so. `issues` are those of the reply as one record.
pub(super) fn in_reply(
    text: &str,
    issues: &Issues,
    erased: &dyn ErasedSchema,
    options: &ReadOptions,
) -> Option<Record> {
    let has_wrong_shape = issues.iter().any(|issue| match issue.code() {
        Code::TypeMismatch => issue.path().is_root(),
        code => matches!(code, Code::Ambiguous | Code::Missing),
    });
    if !has_wrong_shape || text.len() > MAX_REPLY_BYTES {
        return None;
    }
    let source = options.indexed_source()?;
    let (tree, findings) = Tree::locate(text, options.syntax()).ok()?;
    let values: Vec<_> = match &findings {
        Some(findings) => findings.values(&tree).collect(),
        None => vec![tree.root()],
    };
    let objects = values.into_iter().flat_map(objects_in).take(2);
    let mut records = objects.map(|json| Record::new(json.raw(), erased.read(json.raw(), options)));
    let mut first = records.next()?.ok()?;
    let second = records.next()?.ok()?;

    let is_record = |record: &Record| {
        let mut codes = record.issues.iter().map(Issue::code);
        !codes.any(|code| matches!(code, Code::Missing | Code::TypeMismatch | Code::Ungrounded))
    };
    let (mut printed, mut differing) = (0, 0);
    first
        .tree()
        .for_each_scalar(Path::root(), &mut |path, one| {
            let is_printed = |value: &Ordered| !source.find_value(value).is_empty();
            if let Some(other) = second
                .tree()
                .at(&path)
                .filter(|it| is_printed(it) && is_printed(one))
            {
                printed += 1;
                differing += usize::from(Comparable::of(one) != Comparable::of(other));
            }
        });
    let are_distinct = differing >= MIN_DIFFERING_VALUES.min(printed).max(1);
    if !(is_record(&first) && is_record(&second) && are_distinct) {
        return None;
    }
    first.issues = issue().into();
    Some(first)
}

/// The objects of a list, of a list under one key, or else the object itself.
fn objects_in(json: Json<'_>) -> Vec<Json<'_>> {
    let is_object = |json: &Json<'_>| matches!(json.value(), Value::Object(_));
    match json.value() {
        Value::List(items) => items.filter(is_object).take(2).collect(),
        Value::Object(mut members) => match (members.next(), members.next()) {
            (Some(only), None) if matches!(only.value.value(), Value::List(_)) => {
                objects_in(only.value)
            }
            _ => vec![json],
        },
        _ => Vec::new(),
    }
}

/// A `grounded` value outside any list, with the words that lead up to it.
struct LabelledValue {
    label: String,
    /// The lines that print the value.
    lines: HashSet<usize>,
}

/// An issue if most labels of the record's values come again with other values: in the same order, and
/// all before or all after the record.
pub(super) fn in_document(record: &Record, source: &Source) -> Option<Issue> {
    let outside_lists = || {
        record
            .evidence
            .iter()
            .filter(|it| it.path().element().is_none())
    };
    if !(MIN_DIFFERING_VALUES..=MAX_LABELLED_VALUES).contains(&outside_lists().count()) {
        return None;
    }
    let lines: Vec<_> = source.plain().text().split('\n').collect();
    let mut values = BTreeMap::new();
    for evidence in outside_lists() {
        let value = record.tree().at(evidence.path());
        let occurrences = value.map(|it| source.find_value(it)).unwrap_or_default();
        let start = evidence.span().map(|span| span.start);
        let Some(own) = occurrences.iter().find(|it| Some(it.start) == start) else {
            continue;
        };
        // Nothing shows where a label ends and a name starts, so only values with digits count.
        let printed = source.text().get(own.start..own.end).unwrap_or_default();
        if printed.contains(char::is_numeric)
            && let Some(label) = label_of(&lines, own.line)
        {
            let lines = occurrences.iter().map(|it| it.line).collect();
            values.insert(own.line, LabelledValue { label, lines });
        }
    }

    let by_label = lines_by_label(&lines);
    // The first line from `from` on that has the value's label and another value.
    let recurrence = |value: &LabelledValue, from: usize| {
        let labelled = by_label.get(&value.label)?;
        let later = &labelled[labelled.partition_point(|line| *line < from)..];
        later.iter().find(|line| !value.lines.contains(line))
    };
    let recurring = values.iter().filter(|(_, it)| recurrence(it, 0).is_some());
    let recurring: Vec<_> = recurring.collect();
    let (first, last) = (*recurring.first()?.0, *recurring.last()?.0);
    let is_most = |count: usize| count >= MIN_DIFFERING_VALUES && count * 2 > values.len();
    let ascending = |from: usize, to: usize| {
        let mut next = from;
        let in_order = recurring.iter().filter(|(_, value)| {
            let found = recurrence(value, next).filter(|line| **line < to);
            found.inspect(|line| next = **line + 1).is_some()
        });
        in_order.count()
    };
    (is_most(ascending(last + 1, lines.len())) || is_most(ascending(0, first))).then(issue)
}

/// The lines that have a figure, in order, by their labels.
fn lines_by_label(lines: &[&str]) -> HashMap<String, Vec<usize>> {
    let mut by_label = HashMap::<_, Vec<usize>>::new();
    for (number, line) in lines.iter().enumerate() {
        if line.contains(char::is_numeric)
            && let Some(label) = label_of(lines, number)
        {
            by_label.entry(label).or_default().push(number);
        }
    }
    by_label
}

/// The first run of words without a digit on line `number`. If it has none, that of the line above,
/// where that is all words.
fn label_of(lines: &[&str], number: usize) -> Option<String> {
    let is_figure = |word: &&str| word.contains(char::is_numeric);
    let first_words = |line: &str| {
        let words = line.split_whitespace().skip_while(is_figure);
        let words: Vec<_> = words.take_while(|word| !is_figure(word)).collect();
        Some(words.join(" ").to_lowercase()).filter(|it| it.contains(char::is_alphabetic))
    };
    first_words(lines.get(number)?).or_else(|| {
        let above = lines.get(number.checked_sub(1)?)?;
        first_words(above).filter(|_| !above.contains(char::is_numeric))
    })
}
