//! Which lexemes of a source back a value, and which of the other lines could be rows.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::pattern::{Likeness, RowPattern};
use super::table::{Ownership, PlacedRow, RowNumber, Table};
use super::unlike::names_balance;
use crate::document::source::{Lexeme, LexemeKind, LineBreak, Occurrence, Source, overlap};
use crate::grounding::claim::ValueKind;

/// The most lines that one row is taken to have, where the table's end is looked for.
const MAX_ROW_HEIGHT: usize = 5;

/// A line, or the rest of one, that backs no value and could hold an item.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct UnusedLine {
    pub line: usize,
    /// The unused bytes, if another row has the rest of the line.
    pub rest: Option<Range<usize>>,
    /// Whether it is just like the rows, and stands among them, right before them or after them.
    pub is_likely_row: bool,
}

impl UnusedLine {
    /// Its bytes in the original text, without blanks at either end.
    pub fn span(&self, source: &Source) -> Range<usize> {
        let span = self
            .rest
            .as_ref()
            .unwrap_or(&source.lines()[self.line].span);
        let text = source.text()[span.clone()].trim_end();
        let end = span.start + text.len();
        end - text.trim_start().len()..end
    }
}

/// What backs the rows of one list, and the values around it.
#[derive(Default)]
pub(crate) struct Coverage {
    used: HashMap<usize, Vec<Range<usize>>>,
    /// For each line that has a row's key, the rows that have it there.
    rows: BTreeMap<usize, Vec<RowExtent>>,
    closing_line: Option<usize>,
}

/// The part of its line that a row takes up.
struct RowExtent {
    span: Range<usize>,
    /// The kinds of the lexemes that start its own values there, in order.
    kinds: Vec<LexemeKind>,
    /// Every place on the line that prints one of its numbers.
    numbers: Vec<Range<usize>>,
}

impl RowExtent {
    /// Whether `run` is the rest of this row, as `1 pcs 9.90` is after a unit price of `9.90`.
    fn goes_on_in(&self, run: &[Lexeme]) -> bool {
        let is_repeated = |it: &Lexeme| self.numbers.iter().any(|span| overlap(span, &it.span));
        run.first().is_some_and(Lexeme::is_numeric) && run.iter().any(is_repeated)
    }
}

impl Coverage {
    pub fn add_row(&mut self, source: &Source, row: &PlacedRow) {
        self.add_other_row(source, row);
        let line = source.line_at(row.anchor);
        let spans = row.own_values().flat_map(|value| &value.spans);
        let mut spans: Vec<_> = spans
            .filter(|span| source.line_at(span.start) == line)
            .collect();
        spans.sort_by_key(|span| span.start);
        let lexemes = spans.iter().filter_map(|span| source.lexeme_in(span));
        let start = spans.first().map_or(row.anchor, |span| span.start);
        let end = spans.iter().map(|span| span.end).max().unwrap_or(start);
        let numbers = row.own_values().filter(|value| value.kind.is_numeric());
        self.rows.entry(line).or_default().push(RowExtent {
            numbers: numbers.flat_map(|value| value.on_line.clone()).collect(),
            span: start..end,
            kinds: lexemes.map(|lexeme| lexeme.kind).collect(),
        });
    }

    /// Marks the values of a row of another list.
    pub fn add_other_row(&mut self, source: &Source, row: &PlacedRow) {
        let values = row.values.iter().filter(|value| match value.ownership {
            Ownership::Own => true,
            Ownership::Shared => value.kind == ValueKind::Text,
            Ownership::Misplaced => false,
        });
        for span in values.flat_map(|value| &value.spans) {
            self.add_span(source, span);
        }
    }

    /// Marks the places of a value that `fields` fields outside the list have. If it is printed more
    /// often than that, a place that could be a row's is left unmarked, since a row may have the same
    /// value by chance.
    pub fn add_field(
        &mut self,
        source: &Source,
        pattern: &RowPattern,
        found: &[Occurrence],
        fields: usize,
    ) {
        let is_free = |one: &&Occurrence| {
            let used = self.used.get(&source.line_at(one.start));
            !used.is_some_and(|spans| spans.iter().any(|span| span.contains(&one.start)))
        };
        let free: Vec<_> = found.iter().filter(is_free).collect();
        for &occurrence in &free {
            if free.len() <= fields || !self.could_be_row(source, pattern, occurrence) {
                self.add_closing(source, occurrence);
            }
        }
    }

    /// Marks the totals of the table's numeric fields, so that they raise no question.
    pub fn add_totals(&mut self, source: &Source, pattern: &RowPattern, table: &Table) {
        for numbers in table.numbers_by_field(source) {
            let sum: f64 = numbers.iter().map(RowNumber::amount).sum();
            for occurrence in source.find_magnitude(&format!("{sum:.2}")).iter() {
                let is_named = names_balance(source, source.line_at(occurrence.start));
                if is_named || !self.could_be_row(source, pattern, occurrence) {
                    self.add_closing(source, occurrence);
                }
            }
        }
    }

    fn could_be_row(&self, source: &Source, pattern: &RowPattern, occurrence: &Occurrence) -> bool {
        let line = source.line_at(occurrence.start);
        let lexemes: Vec<_> = source.lexemes(line).iter().collect();
        !pattern.has_rows()
            || self.row_lines().contains(&line)
            || pattern.is_just_like(source, line, &lexemes)
    }

    /// Marks a value that is no row's. The first such amount after the rows closes the table.
    fn add_closing(&mut self, source: &Source, occurrence: &Occurrence) {
        occurrence
            .spans()
            .for_each(|span| self.add_span(source, &span));
        let line = source.line_at(occurrence.start);
        let lexeme = source.lexeme_in(&(occurrence.start..occurrence.end));
        let is_amount = lexeme.is_some_and(|lexeme| lexeme.kind == LexemeKind::Amount);
        if is_amount && !self.rows.is_empty() && line >= self.row_lines().end {
            self.closing_line = Some(self.closing_line.map_or(line, |first| first.min(line)));
        }
    }

    /// Whether the line calls itself a balance or a total, and stands after the table has closed.
    fn is_summary(&self, source: &Source, line: usize) -> bool {
        let closing_line = self.closing_line.filter(|&it| it >= self.row_lines().end);
        closing_line.is_some_and(|closing| closing < line) && names_balance(source, line)
    }

    fn add_span(&mut self, source: &Source, span: &Range<usize>) {
        for line in source.line_at(span.start)..=source.line_at(span.end.saturating_sub(1)) {
            let spans = self.used.entry(line).or_default();
            // A heading is marked by every row under it.
            if !spans.contains(span) {
                spans.push(span.clone());
            }
        }
    }

    /// From the first line that has a row to the last.
    fn row_lines(&self) -> Range<usize> {
        match (self.rows.keys().next(), self.rows.keys().next_back()) {
            (Some(&first), Some(&last)) => first..last + 1,
            _ => 0..0,
        }
    }

    fn unused_lexemes<'a>(&self, source: &'a Source, line: usize) -> Vec<&'a Lexeme> {
        let used = self.used.get(&line).map_or(&[][..], Vec::as_slice);
        let is_unused = |lexeme: &&Lexeme| !used.iter().any(|span| overlap(span, &lexeme.span));
        source.lexemes(line).iter().filter(is_unused).collect()
    }

    /// Those of `lines`, which are in order, that could hold an item which the list lacks.
    pub fn unused_lines(
        &self,
        source: &Source,
        pattern: &RowPattern,
        lines: impl Iterator<Item = usize>,
    ) -> Vec<UnusedLine> {
        let lines: BTreeSet<_> = lines.filter(|&line| line < source.lines().len()).collect();
        let table = self.table_lines(source, pattern, &lines);
        let mut unused = self.rests_of_lines(source, &lines);
        for &line in lines.iter().filter(|line| !self.rows.contains_key(line)) {
            let lexemes = self.unused_lexemes(source, line);
            let is_in_table = table.contains(&line);
            let needed = if is_in_table {
                Likeness::Slight
            } else {
                Likeness::Strong
            };
            if pattern.likeness(source, line, &lexemes) >= needed && !self.is_summary(source, line)
            {
                let is_alike = pattern.is_likely_row(source, line, &lexemes);
                unused.push(UnusedLine {
                    line,
                    rest: None,
                    is_likely_row: is_alike && (is_in_table || line >= table.end),
                });
            }
        }
        unused.sort_by_key(|it| it.line);
        unused
    }

    /// The lines of the rows, and on both sides those that go on like them.
    fn table_lines(
        &self,
        source: &Source,
        pattern: &RowPattern,
        lines: &BTreeSet<usize>,
    ) -> Range<usize> {
        let rows = self.row_lines();
        let distances = self
            .rows
            .keys()
            .zip(self.rows.keys().skip(1))
            .map(|(a, b)| b - a);
        let height = distances
            .filter(|&it| it <= MAX_ROW_HEIGHT)
            .max()
            .unwrap_or(1);
        let reach = |outward: &mut dyn Iterator<Item = &usize>| {
            let mut last = None;
            let mut passed = 0;
            for &line in outward {
                let unused = self.unused_lexemes(source, line);
                let numbers = source
                    .lexemes(line)
                    .iter()
                    .filter(|it| it.is_numeric())
                    .count();
                let backs_field = numbers > unused.iter().filter(|it| it.is_numeric()).count();
                let likeness = pattern.likeness(source, line, &unused);
                let is_apart = source.lines()[line].break_before == LineBreak::Paragraph;
                if likeness == Likeness::Strong || (likeness == Likeness::Slight && !is_apart) {
                    last = Some(line);
                    passed = 0;
                } else if !source.layout().rows[source.lines()[line].row].is_margin() {
                    passed += 1;
                    if passed >= height || backs_field {
                        break;
                    }
                }
            }
            last
        };
        if rows.is_empty() {
            return rows;
        }
        let start = reach(&mut lines.range(..rows.start).rev()).unwrap_or(rows.start);
        let end = reach(&mut lines.range(rows.end..)).map_or(rows.end, |last| last + 1);
        start..end
    }

    /// Where a line prints several rows side by side: the stretches that read like one more.
    fn rests_of_lines(&self, source: &Source, lines: &BTreeSet<usize>) -> Vec<UnusedLine> {
        let mut dated = Vec::new();
        let mut undated = Vec::new();
        let mut wordings = HashSet::new();
        let mut row_lines = 0;
        for (&line, rows) in lines
            .iter()
            .filter_map(|line| self.rows.get_key_value(line))
        {
            row_lines += 1;
            let is_outside = |it: &Lexeme| !rows.iter().any(|row| overlap(&row.span, &it.span));
            let runs = source.lexemes(line).split(|lexeme| !is_outside(lexeme));
            for run in runs
                .filter(|run| reads_like(source, run, &rows[0].kinds) && !rows[0].goes_on_in(run))
            {
                let rest = UnusedLine {
                    line,
                    rest: Some(run[0].span.start..run[run.len() - 1].span.end),
                    is_likely_row: true,
                };
                let has_date = run.iter().any(|lexeme| lexeme.kind == LexemeKind::Date);
                if has_date && rows[0].kinds.contains(&LexemeKind::Date) {
                    dated.push(rest);
                } else {
                    let words = run
                        .iter()
                        .filter(|lexeme| lexeme.kind != LexemeKind::Amount);
                    wordings.insert(words.map(|it| source.lexeme_text(it)).collect::<String>());
                    undated.push(rest);
                }
            }
        }
        // The same few words on most lines are a column, such as a status before the balance.
        let is_column =
            undated.len() * 2 > row_lines && wordings.len() <= (undated.len() / 4).max(1);
        if !is_column {
            dated.append(&mut undated);
        }
        dated
    }
}

/// Whether `run` has a name and a number, in the order in which a row has its `kinds`.
fn reads_like(source: &Source, run: &[Lexeme], kinds: &[LexemeKind]) -> bool {
    const MIN_NAME_BYTES: usize = 3;

    let is_number = |kind: &LexemeKind| matches!(kind, LexemeKind::Amount | LexemeKind::Number);
    if !kinds.contains(&LexemeKind::Word) || !kinds.iter().any(is_number) {
        return false;
    }
    let mut lexemes = run.iter().filter(|lexeme| {
        lexeme.kind != LexemeKind::Word || source.lexeme_text(lexeme).len() >= MIN_NAME_BYTES
    });
    let mut wanted = kinds.iter().filter(|&&kind| kind != LexemeKind::Date);
    wanted.all(|&kind| lexemes.any(|lexeme| lexeme.kind == kind))
}
