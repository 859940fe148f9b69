//! Accounts for the lines of a document against the lists of a record that keeps every rule.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::line_question::Missed;
use super::record::Record;
use crate::document::source::{Occurrences, Source};
use crate::grounding::Placement;
use crate::grounding::rows::{
    AskedLine, Coverage, Inquiry, ItemKinds, RowPattern, Scope, Table, Verdicts, denied_row,
    quoted_line,
};
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::{Comparable, Ordered};
use crate::schema::{Format, Rule, Schema, SchemaCursor, Shape};

/// How many missed lines get an issue of their own. One more stands for the rest.
const MAX_LISTED_LINES: usize = 20;
/// Lists are looked for this deep in a type, which may be recursive, and in so many of its fields.
const MAX_DEPTH: usize = 6;
const MAX_FIELDS: usize = 2000;

/// The questions that are still open on one record, and what the answers have shown.
#[derive(Default)]
pub(super) struct Accounting {
    /// Each list that has doubts left, by the path of its first element.
    open: VecDeque<(Path, Inquiry)>,
    pub account: Account,
}

/// What the lines of a document say about a record.
#[derive(Default)]
pub(super) struct Account {
    pub missed: Vec<Missed>,
    pub passed_over: Vec<Range<usize>>,
    pub issues: Issues,
    /// Whether an issue is one that reading the document again could not lift.
    pub needs_person: bool,
}

/// Where a value outside the lists is printed, and how many fields have it.
struct FieldValue {
    found: Occurrences,
    fields: usize,
}

/// The answers so far for each list, so that a repaired record repeats no question.
pub(super) type KnownLines = HashMap<Path, Verdicts>;

impl Accounting {
    pub fn new(record: &Record, schema: &Schema, source: &Source, known: &KnownLines) -> Self {
        let mut accounting = Self::default();
        let in_lists = record
            .claims
            .iter()
            .any(|claim| claim.path.element().is_some());
        let placement = in_lists.then(|| Placement::new(Some(source), &record.claims));
        let tables = placement.unwrap_or_default().tables;
        let mut lists: Vec<_> = tables
            .iter()
            .filter_map(|table| {
                Some((
                    table.rows.first()?.path.clone(),
                    ItemKinds::default(),
                    table,
                ))
            })
            .collect();
        let filled: HashSet<_> = lists.iter().map(|(item, ..)| item.column()).collect();
        let no_rows = Table::default();
        let empty = grounded_lists(schema)
            .into_iter()
            .filter(|(item, _)| !filled.contains(&item.column()));
        lists.extend(empty.map(|(item, kinds)| (item, kinds, &no_rows)));
        if lists.is_empty() {
            return accounting;
        }

        let fields = other_fields(record, source, &filled);
        for (item, kinds, table) in lists {
            let mut inquiry = inquire(source, kinds, table, &tables, &fields);
            if let Some(verdicts) = known.get(&item.column()) {
                inquiry.recall(verdicts);
            }
            accounting.open.push_back((item, inquiry));
        }
        accounting.close_finished(source, None);
        accounting
    }

    /// The path of an item, and the lines to ask about next. `None` once the account is complete.
    pub fn next_question(&self, source: &Source) -> Option<(&Path, Vec<AskedLine>)> {
        let (item, inquiry) = self.open.front()?;
        Some((item, inquiry.next_lines(source)))
    }

    pub fn answer(
        &mut self,
        source: &Source,
        answer: &HashMap<usize, bool>,
        known: &mut KnownLines,
    ) {
        if let Some((item, inquiry)) = self.open.front_mut() {
            inquiry.answer(source, answer, known.entry(item.column()).or_default());
        }
        self.close_finished(source, None);
    }

    /// Leaves every open doubt unanswered, because of `cause`.
    pub fn give_up(&mut self, source: &Source, cause: &str) {
        for (_, inquiry) in &mut self.open {
            inquiry.give_up();
        }
        self.close_finished(source, Some(cause));
    }

    /// One missed line keeps the record from being valid, so its list needs no more questions.
    fn close_finished(&mut self, source: &Source, cause: Option<&str>) {
        while let Some((item, inquiry)) = self.open.front_mut() {
            if !inquiry.findings.items.is_empty() || !inquiry.findings.unanswered.is_empty() {
                inquiry.assume_likely_rows();
            }
            if !inquiry.is_done() {
                return;
            }
            self.account.add(source, item.parent(), inquiry, cause);
            self.open.pop_front();
        }
    }
}

impl Account {
    fn add(&mut self, source: &Source, list: &Path, inquiry: &Inquiry, cause: Option<&str>) {
        let findings = &inquiry.findings;
        let items = findings
            .items
            .iter()
            .map(|line| (line, Missed::item(source, line)));
        let unanswered = findings.unanswered.iter();
        let unanswered = unanswered.map(|line| (line, Missed::unanswered(source, line, cause)));
        for (index, (line, missed)) in items.chain(unanswered).enumerate() {
            let number = source.lines()[line.line].number;
            let text = quoted_line(&source.text()[missed.span.clone()]);
            let expected = if index >= MAX_LISTED_LINES {
                let more = findings.items.len() + findings.unanswered.len() - MAX_LISTED_LINES;
                format!("lacks the items of {more} more lines")
            } else if index < findings.items.len() {
                format!("lacks the item of line {number}, {text}")
            } else {
                format!("is in doubt at line {number}, {text}: {}", missed.reason)
            };
            if index <= MAX_LISTED_LINES {
                self.issues
                    .push(Issue::new(Code::Missing, expected).at(list));
            }
            self.missed.push(missed);
        }
        let denied = findings.denied_rows.iter();
        self.issues
            .extend(denied.map(|(path, line)| denied_row(source, *line).at(path)));
        self.passed_over
            .extend(findings.passed_over.iter().map(|line| line.span(source)));
        // A repair that dropped a row on a model's word alone could lose a payment unseen.
        self.needs_person |= !findings.unanswered.is_empty() || !findings.denied_rows.is_empty();
    }
}

/// The doubts about `table`, which is one of the record's `tables` or has no rows.
fn inquire(
    source: &Source,
    kinds: ItemKinds,
    table: &Table,
    tables: &[Table],
    fields: &[FieldValue],
) -> Inquiry {
    let mut pattern = RowPattern::new(Scope::InRecord, kinds);
    let mut coverage = Coverage::default();
    for row in &table.rows {
        pattern.learn(source, row);
        coverage.add_row(source, row);
    }
    for other in tables {
        for row in other.rows.iter().filter(|_| !std::ptr::eq(other, table)) {
            coverage.add_other_row(source, row);
        }
    }
    for value in fields {
        coverage.add_field(source, &pattern, &value.found, value.fields);
    }
    for table in tables {
        coverage.add_totals(source, &pattern, table);
    }
    let unused = coverage.unused_lines(source, &pattern, 0..source.lines().len());
    Inquiry::new(source, table, unused)
}

/// The record's values outside the `filled` lists, be they `grounded` or not.
fn other_fields(record: &Record, source: &Source, filled: &HashSet<Path>) -> Vec<FieldValue> {
    let claims = record
        .claims
        .iter()
        .filter(|claim| claim.path.element().is_none());
    let grounded: HashMap<_, _> = claims.map(|claim| (&claim.path, claim)).collect();
    let mut indexes = HashMap::new();
    let mut values = Vec::new();
    record
        .tree()
        .for_each_scalar(Path::root(), &mut |path, value| {
            if path
                .element()
                .is_some_and(|row| filled.contains(&row.column()))
            {
                return;
            }
            let index = *indexes.entry(Comparable::of(value)).or_insert_with(|| {
                // What a check subtracts may be printed with a minus.
                let found = match (value, grounded.get(&path)) {
                    (Ordered::Number(number), _) => source.find_magnitude(number),
                    (_, Some(claim)) => claim.occurrences.clone().unwrap_or_default(),
                    _ => source.find_value(value),
                };
                values.push(FieldValue { found, fields: 0 });
                values.len() - 1
            });
            values[index].fields += 1;
        });
    values
}

/// The lists whose elements have `grounded` fields, each by the path of its first element. Those in
/// one arm of a union are left out, as the record may be of another arm.
fn grounded_lists(schema: &Schema) -> Vec<(Path, ItemKinds)> {
    let mut lists = Vec::new();
    let mut pending = VecDeque::from([(schema.cursor(), Path::root(), 0)]);
    let mut budget = 0..MAX_FIELDS;
    while let Some((cursor, path, depth)) = budget.next().and(pending.pop_front()) {
        if depth == MAX_DEPTH || cursor.shapes().count() != 1 {
            continue;
        }
        if cursor.is_always(|shape| matches!(shape, Shape::List(_))) {
            let element = cursor.element(0);
            let kinds = item_kinds(&element, is_grounded(&cursor));
            lists.extend(kinds.map(|kinds| (path.index(0), kinds)));
            pending.push_back((element, path.index(0), depth + 1));
        }
        for key in cursor.keys() {
            pending.push_back((cursor.field(key), path.key(key.to_owned()), depth + 1));
        }
    }
    lists
}

/// What an item's own `grounded` values are. `None` if it has none.
pub(crate) fn item_kinds(item: &SchemaCursor<'_>, is_list_grounded: bool) -> Option<ItemKinds> {
    let fields = item.keys().into_iter().map(|key| item.field(key));
    let values = fields.filter(is_grounded);
    let itself = (is_list_grounded || is_grounded(item)).then(|| item.clone());
    let values: Vec<_> = values.chain(itself).collect();
    let is_number = |shape: &Shape| {
        matches!(
            shape,
            Shape::Number | Shape::Decimal | Shape::Integer { .. }
        )
    };
    let values: Vec<_> = values
        .iter()
        .filter(|it| !it.is_always(|shape| shape.element().is_some()))
        .collect();
    (!values.is_empty()).then(|| ItemKinds {
        has_number: values.iter().any(|value| value.shapes().any(is_number)),
        has_date: values
            .iter()
            .any(|value| value.format().is_some_and(Format::is_moment)),
    })
}

fn is_grounded(cursor: &SchemaCursor<'_>) -> bool {
    cursor.rules().any(|rule| matches!(rule, Rule::Grounded(_)))
}

#[cfg(feature = "extractor")]
pub(crate) fn has_grounded_list(schema: &Schema) -> bool {
    !grounded_lists(schema).is_empty()
}

/// Whether the schema has a list of rows with a `grounded` number, and how many fields such a row has.
pub(crate) fn fields_per_row(schema: &Schema) -> Option<usize> {
    let lists = grounded_lists(schema)
        .into_iter()
        .filter(|(_, kinds)| kinds.has_number);
    lists
        .map(|(item, _)| schema.cursor().at(&item).keys().len().max(1))
        .max()
}
