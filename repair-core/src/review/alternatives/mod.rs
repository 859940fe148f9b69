//! The values that a person may take in place of the record's, each with one edit.

mod disputes;
mod missed;

use std::ops::Range;

use super::keyed::KeyedValue;
use super::rules::{OpenedLetter, Rules};
use super::selection::FigureKind;
use super::{Work, evidence, item};
use crate::document::source::Occurrence;
use crate::issue::{Code, Evidence, Path};
use crate::json::{Exact, Ordered};
use crate::schema::{SchemaCursor, Shape};

/// The keys of offered rows lie between those of the letter's rows and those that a page chooses.
const FIRST_DISPUTED_KEY: usize = 500_000;
const FIRST_MISSED_KEY: usize = 750_000;

/// A value or a row that a person may [set](super::EditKind::Set) or [insert](super::EditKind::Insert).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alternative {
    /// Where it would stand. For a row that the record lacks, this ends in a key for it.
    pub path: Path,
    /// The value as JSON text, or `None` for the absence of the key or row.
    pub json: Option<String>,
    /// The bytes of the document's text that print it.
    pub spans: Vec<Range<usize>>,
    /// `None` where that cannot be told, as of a flag, or of a document without text.
    pub is_printed: Option<bool>,
    /// For a row that the record lacks, the key of the row that would follow it.
    pub before: Option<usize>,
}

/// Those of one letter, as they stand to its own record.
pub(super) struct Alternatives {
    disputes: Vec<[Alternative; 2]>,
    replaced: Vec<Alternative>,
    candidates: Vec<(Alternative, f64)>,
    missed: Vec<Alternative>,
}

/// One reading of the whole document, with the places of its values.
struct PlacedRecord<'a> {
    record: &'a Ordered,
    /// `None` if there is no text to look in.
    evidence: Option<Vec<Evidence>>,
    root: SchemaCursor<'a>,
}

impl Alternative {
    pub(super) fn of(path: Path, value: Option<&Ordered>) -> Self {
        Self {
            path,
            json: value.map(Ordered::to_string),
            spans: Vec::new(),
            is_printed: None,
            before: None,
        }
    }
}

impl<'a> PlacedRecord<'a> {
    fn new(record: &'a Ordered, rules: &'a Rules, opened: &OpenedLetter) -> Self {
        let evidence = opened.options.indexed_source().map(|source| {
            let grounded = rules.erased.read(&record.to_string(), &opened.options);
            evidence::of(record, source, &opened.letter.document, grounded.evidence)
        });
        Self {
            record,
            evidence,
            root: rules.erased.schema().cursor(),
        }
    }

    /// The value that this reading has at `path`, to stand at `offered_at`.
    fn offer(&self, path: &Path, offered_at: &Path) -> Alternative {
        let (value, cursor) = (self.record.at(path), self.root.at(path));
        let evidence = self.evidence.iter().flatten();
        let within = evidence.filter(|it| it.path().starts_with(path));
        let spans: Vec<_> = within.flat_map(Evidence::spans).cloned().collect();
        let can_tell = self.evidence.is_some() && value.is_some_and(|it| is_printable(it, &cursor));
        let value = value.map(|value| unmistakable(value, &cursor));
        Alternative {
            is_printed: can_tell.then_some(!spans.is_empty()),
            spans,
            ..Alternative::of(offered_at.clone(), value.as_ref())
        }
    }
}

impl Alternatives {
    pub fn of(rules: &Rules, opened: &OpenedLetter) -> Self {
        let letter = &opened.letter;
        let repair = item::last_reading(rules, opened).filter(|it| *it != opened.record);
        let own = (repair.is_some() || !letter.missed.is_empty())
            .then(|| PlacedRecord::new(&opened.record, rules, opened));
        let disputes = own
            .as_ref()
            .zip(repair.as_ref())
            .map(|(own, repair)| disputes::between(own, &PlacedRecord::new(repair, rules, opened)));
        let root = rules.erased.schema().cursor();
        let offer = |path: &Path, value: &serde_json::Value, span: Option<&Range<usize>>| {
            let value = Ordered::parse(&value.to_string()).unwrap_or(Ordered::Null);
            located(path, &value, span, &root.at(path), opened)
        };
        let (replaced, candidates) = (letter.replaced.iter(), letter.candidates.iter());
        Self {
            disputes: disputes.unwrap_or_default(),
            replaced: replaced
                .map(|it| offer(&it.path, &it.before, None))
                .collect(),
            candidates: candidates
                .map(|it| (offer(&it.path, &it.value, it.span.as_ref()), it.score.get()))
                .collect(),
            missed: own.map_or_else(Vec::new, |own| missed::rows(&own, opened)),
        }
    }

    /// Adds those that still have a place in the edited record.
    pub fn offer(&self, record: &KeyedValue, work: &mut Work) {
        let has_place = |it: &Alternative| record.has_rows_of(&it.path);
        let placed = |it: &Alternative| Alternative {
            before: it
                .before
                .and_then(|key| next_live_key(record, &it.path, key)),
            ..it.clone()
        };
        // A row in dispute stays on offer when it is removed, since that is one of the choices.
        let disputes = self.disputes.iter();
        let disputes = disputes.filter(|[it, _]| record.has_rows_of(it.path.parent()));
        work.disputes = disputes.map(|both| both.each_ref().map(placed)).collect();
        let is_offered = |path: &Path| {
            work.disputes
                .iter()
                .any(|[it, _]| it.path.starts_with(path))
        };
        (work.doubts).retain(|it| it.code != Code::Disputed || !is_offered(&it.path));

        work.replaced = self
            .replaced
            .iter()
            .filter(|it| has_place(it))
            .cloned()
            .collect();
        let candidates = self.candidates.iter().filter(|(it, _)| has_place(it));
        work.candidates = candidates.cloned().collect();
        let lacking = self
            .missed
            .iter()
            .filter(|it| !missed::is_added(it, record, &work.evidence));
        work.missed = lacking.map(placed).collect();
    }
}

/// The key `from`, or if that row is removed, the key of the next that is not.
fn next_live_key(record: &KeyedValue, row: &Path, from: usize) -> Option<usize> {
    let rows = record.at(row.parent())?.rows().iter();
    let mut later = rows.skip_while(|row| row.key != from);
    later.find(|row| !row.is_removed).map(|row| row.key)
}

/// One value that is in no record, at its `span` or else where the text first prints it.
fn located(
    path: &Path,
    value: &Ordered,
    span: Option<&Range<usize>>,
    cursor: &SchemaCursor<'_>,
    opened: &OpenedLetter,
) -> Alternative {
    let source = opened.options.indexed_source();
    let source = source.filter(|_| is_printable(value, cursor));
    let spans = match span {
        Some(span) => Some(vec![span.clone()]),
        None => source.map(|source| {
            let found = source.find_value(value);
            found.iter().take(1).flat_map(Occurrence::spans).collect()
        }),
    };
    Alternative {
        is_printed: spans.as_ref().map(|spans| !spans.is_empty()),
        spans: spans.unwrap_or_default(),
        ..Alternative::of(path.clone(), Some(&unmistakable(value, cursor)))
    }
}

/// A document need not print the name of a variant, nor a flag.
fn is_printable(value: &Ordered, cursor: &SchemaCursor<'_>) -> bool {
    !matches!(value, Ordered::Null | Ordered::Bool(_))
        && !cursor.is_always(|shape| matches!(shape, Shape::Literals { .. }))
}

/// The value with its decimals as numbers. As texts they would be read like typed ones, and in
/// some locales `"1.255"` is a thousand times more.
fn unmistakable(value: &Ordered, cursor: &SchemaCursor<'_>) -> Ordered {
    match value {
        Ordered::Object(members) => Ordered::object(
            (members.iter()).map(|(key, it)| (key, unmistakable(it, &cursor.field(key)))),
        ),
        Ordered::List(rows) => Ordered::list(
            (rows.iter().enumerate()).map(|(at, it)| unmistakable(it, &cursor.element(at))),
        ),
        Ordered::Text(text)
            if FigureKind::of(cursor) == Some(FigureKind::Number)
                && Exact::parse(text).is_some() =>
        {
            Ordered::parse(text).unwrap_or_else(|| value.clone())
        }
        _ => value.clone(),
    }
}
