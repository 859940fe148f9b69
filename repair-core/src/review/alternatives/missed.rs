//! Makes a row of a line that a list lacks.
//!
//! Each field takes what stands where the other rows have it: in their column, or in a line without
//! columns, as far from the end. What is left goes to the remaining fields in order. A person sees
//! the row before it counts, so this needs to be useful and not certain.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use jiff::civil::Date;

use super::{Alternative, FIRST_MISSED_KEY, PlacedRecord};
use crate::document::source::{LexemeKind, Source, overlap};
use crate::document::spelling::is_currency;
use crate::issue::{Code, Evidence, Issue, Path, Segment};
use crate::json::Ordered;
use crate::review::keyed::{KeyedValue, RowsBy};
use crate::review::rules::OpenedLetter;
use crate::review::selection::{FigureKind, as_other, text_at};
use crate::schema::{Rule, SchemaCursor, Shape};

/// How deep the objects within a row are filled.
const MAX_NESTING: usize = 3;
/// How many of the nearest rows show where a field stands.
const MAX_MODEL_ROWS: usize = 20;

/// A field of the row that is being made.
struct RowField<'a> {
    /// From the row.
    path: Path,
    cursor: SchemaCursor<'a>,
    /// `None` for a text.
    kind: Option<FigureKind>,
    /// Where the other rows print it, the nearest first.
    columns: Vec<Range<usize>>,
    /// How many figures of its kind follow it in the nearest row that prints it.
    from_end: Option<usize>,
    /// What the other rows have, the nearest first.
    others: Vec<&'a Ordered>,
    value: Option<Ordered>,
}

/// A figure of the line, or the words of one cell between its figures.
struct LinePiece {
    kind: Option<FigureKind>,
    span: Range<usize>,
    columns: Range<usize>,
}

pub(super) fn rows(own: &PlacedRecord<'_>, opened: &OpenedLetter) -> Vec<Alternative> {
    let Some(source) = opened.options.indexed_source() else {
        return Vec::new();
    };
    let issues = opened.letter.issues.iter();
    let lacking = issues
        .filter(|it| it.code() == Code::Missing)
        .map(Issue::path);
    let lists: Vec<_> = lacking.filter(|it| own.root.at(it).is_list()).collect();
    let lines = opened.letter.missed.iter().enumerate();
    let lines = lines.filter(|(_, span)| source.text().get((*span).clone()).is_some());
    let rows = lines.filter_map(|(number, span)| {
        let distance = |(_, start): &(usize, usize)| start.abs_diff(span.start);
        let nearest = |list: &Path| row_starts(own, list).iter().map(distance).min();
        let list = *lists
            .iter()
            .min_by_key(|it| nearest(it).unwrap_or(usize::MAX))?;
        let mut starts = row_starts(own, list);
        let before = starts
            .iter()
            .find(|(_, start)| *start > span.start)
            .map(|it| it.0);
        starts.sort_by_key(distance);
        let models = starts
            .iter()
            .take(MAX_MODEL_ROWS)
            .map(|(at, _)| list.index(*at));

        let mut fields = Vec::new();
        add_fields(Path::root(), own.root.at(list).element(0), &mut fields);
        for row in models {
            for field in &mut fields {
                field.learn(&row, own, source);
            }
        }
        let row = fill(fields, source.line_at(span.start), source, opened);
        Some(Alternative {
            spans: vec![span.clone()],
            is_printed: Some(true),
            before,
            ..Alternative::of(list.index(FIRST_MISSED_KEY + number), Some(&row))
        })
    });
    rows.collect()
}

/// Whether the record has the offered row, or a row that a person added by hand from the same line.
pub(super) fn is_added(missed: &Alternative, record: &KeyedValue, evidence: &[Evidence]) -> bool {
    let is_new_row = |row: &Path| {
        row.parent() == missed.path.parent()
            && matches!(row.segments().next_back(), Some(Segment::Index(key)) if key >= super::FIRST_DISPUTED_KEY)
    };
    let is_on_line = |span: &Range<usize>| missed.spans.iter().any(|line| overlap(line, span));
    let mut of_new_rows = evidence
        .iter()
        .filter(|it| it.path().element().is_some_and(is_new_row));
    record.at(&missed.path).is_some()
        || !record.has_rows_of(missed.path.parent())
        || of_new_rows.any(|it| it.spans().iter().any(is_on_line))
}

/// The position of each row that is printed, with the byte at which its last value begins. An
/// earlier one may be a heading's.
fn row_starts(own: &PlacedRecord<'_>, list: &Path) -> Vec<(usize, usize)> {
    let depth = list.segments().len();
    let mut starts = BTreeMap::new();
    for one in own
        .evidence
        .iter()
        .flatten()
        .filter(|it| it.path().starts_with(list))
    {
        if let (Some(Segment::Index(row)), Some(span)) =
            (one.path().segments().nth(depth), one.span())
        {
            let start = starts.entry(row).or_insert(span.start);
            *start = span.start.max(*start);
        }
    }
    starts.into_iter().collect()
}

fn add_fields<'a>(path: Path, cursor: SchemaCursor<'a>, fields: &mut Vec<RowField<'a>>) {
    let is_container =
        |it: &Shape| matches!(it, Shape::List(_) | Shape::Tuple(_) | Shape::Map { .. });
    if cursor.objects().next().is_some() {
        for key in cursor
            .keys()
            .into_iter()
            .filter(|_| path.segments().len() < MAX_NESTING)
        {
            add_fields(path.key(key.to_owned()), cursor.field(key), fields);
        }
    } else if !cursor.is_always(is_container)
        && !cursor.rules().any(|it| matches!(it, Rule::Computed(_)))
    {
        fields.push(RowField {
            path,
            kind: FigureKind::of(&cursor),
            cursor,
            columns: Vec::new(),
            from_end: None,
            others: Vec::new(),
            value: None,
        });
    }
}

impl<'a> RowField<'a> {
    fn learn(&mut self, row: &Path, own: &PlacedRecord<'a>, source: &Source) {
        let path = row.join(&self.path);
        self.others
            .push(own.record.at(&path).unwrap_or(&Ordered::Null));
        let evidence = own.evidence.iter().flatten().find(|it| *it.path() == path);
        let lexeme = evidence.and_then(|it| source.lexeme_in(it.spans().first()?));
        let Some(lexeme) = lexeme else { return };
        self.columns.push(lexeme.columns.clone());
        let figures = figures(source, source.line_at(lexeme.span.start));
        let mut of_kind = figures.iter().rev().filter(|it| it.kind == self.kind);
        self.from_end = self
            .from_end
            .or(of_kind.position(|it| it.span == lexeme.span));
    }

    /// Whether a piece that stands in no known column may be this field's.
    fn takes_leftovers(&self) -> bool {
        let is_free_text = self.cursor.is_always(|it| matches!(it, Shape::Text(_)));
        let is_usual = self.others.first().is_none_or(|it| **it != Ordered::Null);
        self.value.is_none() && is_usual && (self.kind.is_some() || is_free_text)
    }

    fn is_one_word(&self) -> bool {
        let is_one = |it: &&Ordered| matches!(it, Ordered::Text(text) if !text.contains(' '));
        !self.others.is_empty() && self.others.iter().all(is_one)
    }

    fn take(&mut self, span: &Range<usize>, source: &Source, opened: &OpenedLetter) {
        let text = text_at(source, span);
        self.value = Some(match self.kind {
            Some(kind) => {
                let readings = kind.printed(source, span, opened);
                // A figure that is still in doubt stays as printed, and a check then says so.
                let value = kind
                    .only(&readings, &text)
                    .or_else(|| self.nearest_day(&readings));
                value.unwrap_or(text.into())
            }
            None => as_other(text, &self.cursor, &opened.options),
        });
    }

    /// Of the two days that `01.07.2024` may be, the one that is nearer to the next row's.
    fn nearest_day(&self, readings: &BTreeSet<String>) -> Option<Ordered> {
        let Ordered::Text(beside) = self.others.first()? else {
            return None;
        };
        let beside: Date = beside
            .parse()
            .ok()
            .filter(|_| self.kind == Some(FigureKind::Date))?;
        let days = readings.iter().filter_map(|it| it.parse::<Date>().ok());
        let nearest = days.min_by_key(|day| day.duration_since(beside).abs())?;
        Some(nearest.to_string().into())
    }

    fn may_have_digits(&self) -> bool {
        let has_digit =
            |it: &&Ordered| matches!(it, Ordered::Text(text) if text.contains(char::is_numeric));
        self.others.is_empty() || self.others.iter().any(has_digit)
    }

    /// What all other rows have alike, such as a currency that only the heading prints.
    fn shared_value(&self) -> Option<&Ordered> {
        let first = *self.others.first().filter(|it| ***it != Ordered::Null)?;
        (self.others.iter().all(|it| *it == first) && self.kind != Some(FigureKind::Number))
            .then_some(first)
    }
}

fn figures(source: &Source, line: usize) -> Vec<LinePiece> {
    let figures = source.lexemes(line).iter().filter_map(|lexeme| {
        let kind = match lexeme.kind {
            LexemeKind::Word => return None,
            LexemeKind::Date => FigureKind::Date,
            LexemeKind::Amount | LexemeKind::Number => FigureKind::Number,
        };
        Some(LinePiece {
            kind: Some(kind),
            span: lexeme.span.clone(),
            columns: lexeme.columns.clone(),
        })
    });
    figures.collect()
}

/// Whether a figure shares its cell with words, as in `Studio 54`.
fn is_among_words(figure: &LinePiece, source: &Source, line: usize) -> bool {
    let cell = source.lexeme_in(&figure.span).map(|it| it.cell);
    let mut lexemes = source.lexemes(line).iter();
    lexemes.any(|it| it.kind == LexemeKind::Word && Some(it.cell) == cell)
}

/// The words of a line that no figure has taken, with a piece for each run of them within a cell.
fn word_runs(
    source: &Source,
    line: usize,
    taken: &[Range<usize>],
    with_digits: bool,
) -> Vec<LinePiece> {
    let layout = source.layout();
    let cells = source
        .lines()
        .get(line)
        .map(|it| layout.rows[it.row].cells.clone());
    let mut runs: Vec<LinePiece> = Vec::new();
    for cell in &layout.cells[cells.unwrap_or_default()] {
        let (mut start, mut is_open) = (cell.span.start, false);
        for word in source.plain().text()[cell.span.clone()].split(' ') {
            let span = source.plain().original(start..start + word.len());
            start += word.len() + 1;
            let is_free = !word.is_empty()
                && !is_currency(word)
                && (with_digits || !word.contains(char::is_numeric))
                && !taken.iter().any(|it| overlap(it, &span));
            match runs.last_mut() {
                Some(run) if is_free && is_open => run.span.end = span.end,
                _ if is_free => runs.push(LinePiece {
                    kind: None,
                    span,
                    columns: cell.columns.clone(),
                }),
                _ => {}
            }
            is_open = is_free;
        }
    }
    runs
}

fn fill(
    mut fields: Vec<RowField<'_>>,
    line: usize,
    source: &Source,
    opened: &OpenedLetter,
) -> Ordered {
    let has_cells = source.lines().get(line).is_some_and(|it| it.cells > 1);
    // Fields that are printed come in the order of their columns, and else in that of the schema.
    let mut in_order: Vec<_> = fields.iter_mut().collect();
    in_order.sort_by_key(|field| field.columns.first().map_or(usize::MAX, |it| it.start));

    let mut taken = Vec::new();
    let mut figures = figures(source, line);
    if has_cells {
        take_by_column(&mut in_order, &mut figures, &mut taken, source, opened);
        figures.retain(|it| !is_among_words(it, source, line));
    } else {
        for field in in_order.iter_mut().filter(|it| it.takes_leftovers()) {
            let mut of_kind = figures.iter().rev().filter(|it| it.kind == field.kind);
            let figure = field.from_end.and_then(|count| of_kind.nth(count));
            if let Some(figure) = figure.filter(|it| !taken.contains(&it.span)) {
                field.take(&figure.span, source, opened);
                taken.push(figure.span.clone());
            }
        }
        figures.retain(|it| !taken.contains(&it.span));
    }
    for field in in_order.iter_mut().rev().filter(|it| it.takes_leftovers()) {
        if let Some(at) = figures.iter().rposition(|it| it.kind == field.kind) {
            let span = figures.remove(at).span;
            field.take(&span, source, opened);
            taken.push(span);
        }
    }

    let mut texts: Vec<_> = in_order
        .into_iter()
        .filter(|it| it.kind.is_none())
        .collect();
    let has_digits = has_cells || texts.iter().any(|it| it.may_have_digits());
    let mut runs = word_runs(source, line, &taken, has_digits);
    if has_cells {
        take_by_column(&mut texts, &mut runs, &mut taken, source, opened);
    }
    texts.retain(|it| it.takes_leftovers() && (!it.columns.is_empty() || it.others.is_empty()));
    let count = texts.len();
    for (number, field) in texts.into_iter().enumerate() {
        let Some(run) = runs.first_mut() else { break };
        let gap = source.text()[run.span.clone()].find(' ');
        match gap.filter(|_| number + 1 < count && field.is_one_word()) {
            Some(gap) => {
                field.take(&(run.span.start..run.span.start + gap), source, opened);
                run.span.start += gap + 1;
            }
            None => field.take(&runs.remove(0).span, source, opened),
        }
    }

    let is_object = fields.iter().all(|field| !field.path.is_root());
    let mut row = if is_object {
        KeyedValue::Object(Vec::new())
    } else {
        KeyedValue::Scalar(Ordered::Null)
    };
    for field in &fields {
        if let Some(value) = field.value.as_ref().or_else(|| field.shared_value()) {
            row.set(&field.path, RowsBy::Position, value);
        }
    }
    row.to_ordered()
}

fn take_by_column(
    fields: &mut [&mut RowField<'_>],
    pieces: &mut Vec<LinePiece>,
    taken: &mut Vec<Range<usize>>,
    source: &Source,
    opened: &OpenedLetter,
) {
    for field in fields {
        let fits = |piece: &LinePiece| {
            piece.kind == field.kind && field.columns.iter().any(|it| overlap(it, &piece.columns))
        };
        if let Some(at) = pieces.iter().position(fits) {
            let span = pieces.remove(at).span;
            field.take(&span, source, opened);
            taken.push(span);
        }
    }
}
