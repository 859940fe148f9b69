//! `unique`, and the text by which values are told apart.

use std::collections::{HashMap, HashSet};

use crate::issue::{Code, Issue, quoted};
use crate::json::syntax::{Items, Json, Value};
use crate::schema::record::{CITED_VALUE, RecordRole};
use crate::schema::rules::{Constraint, Subject, Unique, UniqueBy};
use crate::validate::place::Place;
use crate::validate::reader::Reader;
use crate::validate::view::{Inspect, View};
use crate::validate::{canonical, written};

pub(crate) fn check_unique(
    list: &dyn Inspect,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let View::List(items) = list.view() else {
        return;
    };
    let mut nodes = json.and_then(self::items);
    let mut seen = HashSet::new();
    for (index, item) in items.enumerate() {
        let node = nodes.as_mut().and_then(Iterator::next);
        // What cannot be looked into is told apart by the JSON it was read from.
        let Some(text) = identity(item).or_else(|| node.map(|node| canonical::write(node, &[])))
        else {
            continue;
        };
        if !seen.insert(text) {
            return report_repeat(index, node, at, reader);
        }
    }
}

/// Reports each row whose key an earlier row has. A row with a null for its key has none.
pub(super) fn check_keys(
    list: &dyn Inspect,
    rule: &UniqueBy,
    json: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let View::List(rows) = list.view() else {
        return;
    };
    let mut nodes = json.and_then(items);
    let mut firsts = HashMap::new();
    for (index, row) in rows.enumerate() {
        let node = nodes.as_mut().and_then(Iterator::next);
        let key = rule.keys().try_fold(row, field_named);
        let key = key.filter(|key| !matches!(key.view().plain(), View::Null));
        let Some((key, text)) = key.and_then(|key| Some((key, identity(key)?))) else {
            continue;
        };
        let first = *firsts.entry(text).or_insert(index);
        if first != index {
            reader.report_with(at, node.or(json), Code::NotUnique, || {
                let expected = rule.expectation(Subject::Other);
                let issue = Issue::new(
                    Code::NotUnique,
                    format!("{expected}, as {first} and {index} do"),
                );
                match written::value(key) {
                    Some(key) => issue.with_received(key.to_string()),
                    None => issue,
                }
            });
        }
    }
}

/// The field of this wire name, which may be one of a flattened type.
fn field_named<'a>(value: &'a dyn Inspect, wire: &str) -> Option<&'a dyn Inspect> {
    let View::Record(record, value) = value.view().plain() else {
        return None;
    };
    let mut fields = record.fields.iter().enumerate();
    fields.find_map(|(index, field)| {
        if field.flatten {
            field_named(value.field(index), wire)
        } else {
            (field.wire == wire).then(|| value.field(index))
        }
    })
}

pub(super) fn items(json: Json<'_>) -> Option<Items<'_>> {
    match json.value() {
        Value::List(items) => Some(items),
        _ => None,
    }
}

pub(crate) fn report_repeat(
    index: usize,
    node: Option<Json<'_>>,
    at: &Place<'_>,
    reader: &mut Reader<'_>,
) {
    let expected = || {
        format!(
            "{}, as item {index} does",
            Unique.expectation(Subject::Other)
        )
    };
    match node {
        Some(node) => reader.refuse(node, at, Code::NotUnique, expected),
        None => reader.report(at, None, Code::NotUnique, expected),
    };
}

/// A map's key as it stands in a path.
pub(crate) fn key_text(key: &dyn Inspect) -> String {
    match key.view().plain() {
        View::Text(text) => text.into_owned(),
        View::Moment(moment) => moment.to_string(),
        View::Record(variant, _) => variant.name.to_owned(),
        view => scalar_text(&view).unwrap_or_default(),
    }
}

/// A scalar as JSON.
pub(super) fn scalar_text(view: &View<'_>) -> Option<String> {
    Some(match view {
        View::Null => "null".to_owned(),
        View::Bool(value) => value.to_string(),
        View::Number(number) => number.to_string(),
        View::Text(text) => quoted(text),
        View::Moment(moment) => quoted(&moment.to_string()),
        _ => return None,
    })
}

/// Equal for equal values, and `None` where some part cannot be looked into.
fn identity(value: &dyn Inspect) -> Option<String> {
    let (name, parts): (_, Option<Vec<_>>) = match value.view() {
        View::List(items) => ("list", items.map(identity).collect()),
        View::Record(record, cited) if matches!(record.role, RecordRole::Cited) => {
            return identity(cited.field(CITED_VALUE));
        }
        View::Record(record, value) => (
            record.name,
            (0..record.fields.len())
                .map(|index| identity(value.field(index)))
                .collect(),
        ),
        View::Map(entries) => {
            let entries = entries
                .map(|(key, value)| Some(format!("{}:{}", identity(key)?, identity(value)?)));
            let mut entries: Vec<_> = entries.collect::<Option<_>>()?;
            entries.sort_unstable();
            ("map", Some(entries))
        }
        View::Number(number) => {
            return Some(
                number
                    .exact()
                    .map_or_else(|| number.to_string(), |exact| exact.to_string()),
            );
        }
        view => return scalar_text(&view),
    };
    Some(format!("{}({})", quoted(name), parts?.join(",")))
}
