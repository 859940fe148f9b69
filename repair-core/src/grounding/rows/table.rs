//! The rows of a list, each where it stands in the source.

use std::collections::BTreeMap;
use std::ops::Range;

use super::fault::RowFault;
use super::{balance, columns, signs};
use crate::document::source::{Lexeme, LexemeKind, Source, overlap};
use crate::grounding::claim::ValueKind;
use crate::issue::Path;

/// A line of one cell that has more lexemes than this is running prose.
pub(super) const MAX_ROW_LEXEMES: usize = 24;

#[derive(Clone, Default)]
pub(crate) struct Table {
    /// In the order of the list. A row that found no place is left out.
    pub rows: Vec<PlacedRow>,
}

/// Positions are bytes of the original text, so that a row of an excerpt can be moved to the whole.
#[derive(Clone)]
pub(crate) struct PlacedRow {
    pub path: Path,
    /// A byte of the line that has most of its values.
    pub home: usize,
    /// The start of its key, which no other row has. It is `home` unless `has_key`.
    pub anchor: usize,
    #[cfg_attr(
        not(feature = "extractor"),
        expect(dead_code, reason = "parts need it")
    )]
    pub has_key: bool,
    pub values: Vec<PlacedValue>,
}

#[derive(Clone)]
pub(crate) struct PlacedValue {
    pub path: Path,
    pub kind: ValueKind,
    /// Never empty. A text that runs down a column has several.
    pub spans: Vec<Range<usize>>,
    /// Every place on the same line that prints this value.
    pub on_line: Vec<Range<usize>>,
    pub ownership: Ownership,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ownership {
    Own,
    /// It is printed once for several rows, as a heading or a date may be, or far from the row.
    Shared,
    /// It belongs to another row.
    Misplaced,
}

impl Table {
    /// What only a comparison of the rows shows: amounts from another column, and wrong signs.
    pub fn faults(&self, source: &Source) -> Vec<RowFault> {
        let is_tabular = are_tabular(source, self.rows.iter().map(|row| source.line_at(row.home)));
        let mut faults = Vec::new();
        for numbers in self.numbers_by_field(source) {
            if is_tabular {
                let strays = columns::faults(source, &numbers);
                if strays.is_empty() {
                    faults.extend(balance::faults(source, &numbers));
                }
                faults.extend(strays);
            }
            faults.extend(signs::faults(source, &numbers));
        }
        faults
    }

    pub(super) fn numbers_by_field<'a>(&'a self, source: &'a Source) -> Vec<Vec<RowNumber<'a>>> {
        let mut fields = BTreeMap::<Path, Vec<_>>::new();
        for row in &self.rows {
            for value in row.own_values().filter(|value| value.kind.is_numeric()) {
                let lexeme = source.lexeme_in(&value.spans[0]);
                if let Some(lexeme) = lexeme.filter(|lexeme| lexeme.is_numeric()) {
                    fields
                        .entry(value.path.column())
                        .or_default()
                        .push(RowNumber {
                            row,
                            value,
                            lexeme,
                            line: source.line_at(lexeme.span.start),
                        });
                }
            }
        }
        fields.into_values().collect()
    }
}

/// A numeric value of a row, with the lexeme that prints it.
pub(super) struct RowNumber<'a> {
    pub row: &'a PlacedRow,
    pub value: &'a PlacedValue,
    pub lexeme: &'a Lexeme,
    pub line: usize,
}

impl RowNumber<'_> {
    pub fn amount(&self) -> f64 {
        match self.value.kind {
            ValueKind::Number { value, .. } => value,
            _ => 0.0,
        }
    }
}

impl PlacedRow {
    pub fn own_values(&self) -> impl Iterator<Item = &PlacedValue> {
        self.values
            .iter()
            .filter(|value| value.ownership == Ownership::Own)
    }

    /// The indexes of the lines that hold its own `grounded` values, in order.
    pub fn lines(&self, source: &Source) -> Vec<usize> {
        let grounded = self
            .own_values()
            .filter(|value| value.kind != ValueKind::Hint);
        let mut lines = lines_of(source, grounded);
        lines.push(source.line_at(self.home));
        lines.sort_unstable();
        lines.dedup();
        lines
    }

    /// The lines from which it takes a `grounded` value that it shares with other rows.
    #[cfg(feature = "extractor")]
    pub fn shared_lines(&self, source: &Source) -> Vec<usize> {
        let is_shared = |value: &&PlacedValue| {
            value.ownership == Ownership::Shared && value.kind != ValueKind::Hint
        };
        lines_of(source, self.values.iter().filter(is_shared))
    }

    /// Whether one of its values is printed by this lexeme.
    pub(super) fn uses(&self, lexeme: &Lexeme) -> bool {
        let values = self.values.iter();
        let mut spans = values.flat_map(|value| value.spans.iter().chain(&value.on_line));
        spans.any(|span| overlap(span, &lexeme.span))
    }

    /// Moves each position, as from an excerpt to the whole document.
    #[cfg(feature = "extractor")]
    pub fn map_spans(&mut self, moved: impl Fn(&Range<usize>) -> Range<usize>) {
        for byte in [&mut self.home, &mut self.anchor] {
            *byte = moved(&(*byte..*byte)).start;
        }
        for value in &mut self.values {
            for span in value.spans.iter_mut().chain(&mut value.on_line) {
                *span = moved(span);
            }
        }
    }
}

fn lines_of<'a>(source: &Source, values: impl Iterator<Item = &'a PlacedValue>) -> Vec<usize> {
    let spans = values.flat_map(|value| &value.spans);
    let lines = spans
        .flat_map(|span| source.line_at(span.start)..=source.line_at(span.end.saturating_sub(1)));
    lines.collect()
}

/// Whether these lines are the rows of a table or a list, and not pieces of running prose, in which
/// a line break says nothing about what belongs together.
pub(super) fn are_tabular(source: &Source, lines: impl Iterator<Item = usize>) -> bool {
    let verdicts: Vec<_> = lines.map(|line| is_tabular(source, line)).collect();
    let tabular = verdicts.iter().filter(|&&is_tabular| is_tabular).count();
    tabular > 0 && tabular * 4 >= verdicts.len() * 3
}

/// It has cells, or it has a figure and shows by its start or its end that it stands by itself.
fn is_tabular(source: &Source, index: usize) -> bool {
    let Some(line) = source.lines().get(index) else {
        return false;
    };
    let lexemes = source.lexemes(index);
    let is_figure = |lexeme: &Lexeme| lexeme.kind != LexemeKind::Word;
    if line.cells > 1 {
        return true;
    } else if lexemes.len() > MAX_ROW_LEXEMES || !lexemes.iter().any(is_figure) {
        return false;
    }
    let text = source.line_text(line).trim();
    let is_sentence = text.starts_with(char::is_uppercase) && text.ends_with('.');
    let ends_in_figure = lexemes.iter().rev().take(2).any(is_figure);
    is_sentence || ends_in_figure || is_figure(&lexemes[0]) || text.starts_with(['-', '*', '•'])
}

/// Whether a number's digits are all zeros, as in an empty debit or credit column.
pub(super) fn is_zero(source: &Source, number: &Lexeme) -> bool {
    !source
        .lexeme_text(number)
        .contains(|c| matches!(c, '1'..='9'))
}
