//! Makes a short example of an approved document.

use std::ops::Range;

use crate::issue::{Evidence, Path};
use crate::json::Ordered;
use crate::message::{Document, Markup, Part};
use crate::repair::{ApprovedExample, Settings};
use crate::schema::Schema;
use crate::validate::{ErasedSchema, read_untyped};

/// The most bytes of an example's text and record together, spaces aside.
const BUDGET: usize = 4000;
/// The lines that begin this early are kept, since a value that is not copied has no line of its own.
const HEAD_BYTES: usize = 120;
/// A total is often printed several times, and its label may stand at any of them.
const MAX_OCCURRENCES: usize = 3;

/// `None` if the example is over budget, or if today's rules would refuse it as an answer.
pub(super) fn example(
    document: &Document,
    record: &str,
    erased: &dyn ErasedSchema,
    settings: &Settings,
) -> Option<ApprovedExample> {
    let room = BUDGET.checked_sub(size(record))?;
    let read = |text: &str| {
        let options = settings.read_options_for(&Document {
            parts: vec![Part::from(text)],
            markup: Some(Markup::Plain),
            locale: document.locale.clone(),
            ..Document::default()
        });
        let reading = erased.read(record, &options);
        let json = reading.json.filter(|_| reading.issues.is_empty())?;
        Some((json, reading.evidence, options))
    };
    let marked_up = settings.read_options_for(document);
    let (json, evidence, options) = read(marked_up.indexed_source()?.plain().body())?;
    let (source, (record, _)) = (
        options.indexed_source()?,
        read_untyped(&json, &options).ok()?,
    );

    let mut spans: Vec<_> = evidence.iter().filter_map(Evidence::span).collect();
    record.for_each_scalar(Path::root(), &mut |_, value| {
        let found = source.find_value(value);
        spans.extend(
            found
                .iter()
                .take(MAX_OCCURRENCES)
                .map(|it| it.start..it.end),
        );
    });
    spans.push(0..HEAD_BYTES);
    let text = lines_at(source.text(), spans);
    if size(&text) > room {
        return None;
    }
    // A value that the shorter text lacks would teach invention.
    let (_, _, shortened) = read(&text)?;
    Some(ApprovedExample {
        lines: shortened.shared_source()?,
        record: in_schema_order(record, &Path::root(), erased.schema()),
    })
}

fn size(text: &str) -> usize {
    text.split_whitespace().map(str::len).sum()
}

/// The lines that the spans touch.
fn lines_at(text: &str, mut spans: Vec<Range<usize>>) -> String {
    spans.sort_unstable_by_key(|span| span.start);
    let mut spans = spans.into_iter().peekable();
    let (mut kept, mut start, mut reach) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        while let Some(span) = spans.next_if(|span| span.start < end) {
            reach = span.end.max(reach);
        }
        if reach > start && !line.trim().is_empty() {
            kept.push(line.trim_end());
        }
        start = end;
    }
    kept.join("\n")
}

/// A label's keys may have been sorted, and a model that copied their order would answer before it reasons.
fn in_schema_order(value: Ordered, path: &Path, schema: &Schema) -> Ordered {
    match value {
        Ordered::List(items) => {
            let items = items.into_iter().enumerate();
            Ordered::list(items.map(|(at, item)| in_schema_order(item, &path.index(at), schema)))
        }
        Ordered::Object(members) => {
            let keys = schema.cursor().at(path).keys();
            let mut members: Vec<_> = members.into_iter().collect();
            members.sort_by_key(|(key, _)| keys.iter().take_while(|it| *it != key).count());
            Ordered::object(members.into_iter().map(|(key, member)| {
                let member = in_schema_order(member, &path.key(key.clone()), schema);
                (key, member)
            }))
        }
        scalar => scalar,
    }
}
