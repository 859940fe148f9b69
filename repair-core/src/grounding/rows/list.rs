//! A list's rows before they are placed, and what they show of the document's layout.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::document::source::{LexemeKind, Occurrence, Source};
use crate::grounding::claim::{Claim, ValueKind};
use crate::issue::Path;

/// The layout is learned from at most so many rows, spread over the list.
const MAX_VOTERS: usize = 256;
/// How many occurrences of its key a voting row tries.
const MAX_VOTER_TRIES: usize = 8;

pub(super) struct RowList<'a> {
    pub source: &'a Source,
    pub claims: &'a [Claim],
    pub rows: Vec<ListRow>,
    pub fields: Vec<ListField>,
    pub values: Vec<PrintedValue<'a>>,
}

pub(super) struct ListRow {
    pub path: Path,
    /// Never empty. The first is the row's key: the value that best tells it from other rows.
    pub cells: Vec<RowCell>,
    /// The first row of the same list that has the same values, if this one is not the first.
    pub copy_of: Option<usize>,
}

/// One value of one row, as indexes of its claim, its field and its printed value.
#[derive(Clone, Copy)]
pub(super) struct RowCell {
    pub claim: usize,
    pub field: usize,
    pub value: usize,
}

/// A value that any number of rows may have.
pub(super) struct PrintedValue<'a> {
    pub occurrences: &'a [Occurrence],
    /// The line on which each occurrence starts.
    pub lines: Vec<usize>,
}

pub(super) struct ListField {
    pub kind: ValueKind,
    /// Whether most rows can have an occurrence of their own.
    pub is_per_row: bool,
    /// Whether its values are mostly printed as amounts.
    pub is_amount: bool,
    pub distinct_values: usize,
    /// How well most rows' values fit their key's line.
    pub usual_fit: Fit,
    /// Where its values stand when they are not on the key's line.
    pub side: Side,
    /// The lines that print any of its values, in order.
    printed: Vec<usize>,
}

/// How a value stands to a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Elsewhere,
    /// No other value of its field is nearer, on the side where that field stands.
    Nearest,
    OnLine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Above,
    Below,
}

#[derive(Clone, Copy, Default)]
struct Votes {
    all: usize,
    /// Rows whose key shares its line with a value of the field, be it their own or not.
    on_line: usize,
    own_on_line: usize,
    above: usize,
    below: usize,
}

impl<'a> RowList<'a> {
    pub fn new(source: &'a Source, claims: &'a [Claim], indexes: &[usize]) -> Self {
        let mut list = Self {
            source,
            claims,
            rows: Vec::new(),
            fields: Vec::new(),
            values: Vec::new(),
        };
        list.add_rows(indexes);
        list.mark_copies();
        list.choose_keys();
        list.learn_layout();
        list
    }

    pub fn fit(&self, cell: RowCell, line: usize) -> Fit {
        let field = &self.fields[cell.field];
        let value = &self.values[cell.value];
        if value.is_on(line) {
            Fit::OnLine
        } else if field
            .nearest_line(line, field.side)
            .is_some_and(|it| value.is_on(it))
        {
            Fit::Nearest
        } else {
            Fit::Elsewhere
        }
    }

    fn add_rows(&mut self, indexes: &[usize]) {
        let mut rows = HashMap::new();
        let mut fields = HashMap::new();
        let mut values = HashMap::new();
        for &index in indexes {
            let claim = &self.claims[index];
            let path = claim.path.element().unwrap_or(&claim.path);
            let row = *rows.entry(path).or_insert_with(|| {
                self.rows.push(ListRow {
                    path: path.clone(),
                    cells: Vec::new(),
                    copy_of: None,
                });
                self.rows.len() - 1
            });
            let field = *fields.entry(claim.path.column()).or_insert_with(|| {
                self.fields.push(ListField::new(claim.kind));
                self.fields.len() - 1
            });
            // Equal values have the same occurrences.
            let occurrences = claim.found();
            let identity = (occurrences[0].start..occurrences[0].end, occurrences.len());
            let value = *values.entry(identity).or_insert_with(|| {
                let lines = occurrences.iter().map(|one| self.source.line_at(one.start));
                let lines = lines.collect();
                self.values.push(PrintedValue { occurrences, lines });
                self.values.len() - 1
            });
            self.rows[row].cells.push(RowCell {
                claim: index,
                field,
                value,
            });
        }
    }

    fn mark_copies(&mut self) {
        let mut firsts = HashMap::new();
        for (index, row) in self.rows.iter_mut().enumerate() {
            let mut values: Vec<_> = row.cells.iter().map(|it| (it.field, it.value)).collect();
            values.sort_unstable();
            let first = *firsts
                .entry((row.path.parent().clone(), values))
                .or_insert(index);
            row.copy_of = (first != index).then_some(first);
        }
    }

    /// Puts first in each row the value of the field that best tells rows apart: an amount if
    /// there is one, since rows share names and dates but never an amount's digits.
    fn choose_keys(&mut self) {
        let mut demands = vec![HashMap::<usize, usize>::new(); self.fields.len()];
        for row in self.rows.iter().filter(|row| row.copy_of.is_none()) {
            for cell in &row.cells {
                *demands[cell.field].entry(cell.value).or_default() += 1;
            }
        }
        for (field, demand) in self.fields.iter_mut().zip(demands) {
            field.describe(&demand, &self.values, self.source);
        }
        for row in &mut self.rows {
            row.cells.sort_by_key(|cell| {
                let field = &self.fields[cell.field];
                Reverse(KeyRank {
                    is_grounded: field.kind != ValueKind::Hint,
                    is_per_row: field.is_per_row,
                    is_amount: field.is_amount,
                    distinct_values: field.distinct_values,
                    rarity: Reverse(field.printed.len()),
                    position: cell.field,
                })
            });
        }
    }

    /// Lets the rows vote on where each field stands, seen from the key.
    fn learn_layout(&mut self) {
        let mut votes = vec![Votes::default(); self.fields.len()];
        let mut precedes_key = HashSet::new();
        let mut earlier_uses = vec![0; self.values.len()];
        let step = self.rows.len().div_ceil(MAX_VOTERS);
        for (index, row) in self.rows.iter().enumerate() {
            let key = row.cells[0];
            let line = (index % step == 0).then(|| self.likely_line(row, earlier_uses[key.value]));
            earlier_uses[key.value] += 1;
            let Some(line) = line else { continue };
            for cell in &row.cells {
                if cell.claim < key.claim {
                    precedes_key.insert(cell.field);
                }
                let value = &self.values[cell.value];
                votes[cell.field].count(&self.fields[cell.field], value, line);
            }
        }
        for (index, (field, votes)) in self.fields.iter_mut().zip(votes).enumerate() {
            // With nothing to go by, fields are printed in the order of the type.
            let is_above = votes.above > votes.below
                || (votes.above == votes.below && precedes_key.contains(&index));
            field.side = if is_above { Side::Above } else { Side::Below };
            field.usual_fit = if votes.on_line * 2 > votes.all {
                Fit::OnLine
            } else if (votes.own_on_line + votes.above.max(votes.below)) * 2 > votes.all {
                Fit::Nearest
            } else {
                Fit::Elsewhere
            };
        }
    }

    /// The line of a row whose key `earlier` rows have too, if the list is in the document's order.
    fn likely_line(&self, row: &ListRow, earlier: usize) -> usize {
        let lines = &self.values[row.cells[0].value].lines;
        let tried = lines[earlier.min(lines.len() - 1)..]
            .iter()
            .take(MAX_VOTER_TRIES);
        let best = tried.min_by_key(|&&line| Reverse(self.count_on_line(row, line)));
        best.copied().unwrap_or_default()
    }

    pub fn count_on_line(&self, row: &ListRow, line: usize) -> usize {
        let is_on_line = |cell: &&RowCell| self.values[cell.value].is_on(line);
        row.cells.iter().filter(is_on_line).count()
    }
}

/// The greater, the better a field's values identify their rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct KeyRank {
    is_grounded: bool,
    is_per_row: bool,
    is_amount: bool,
    distinct_values: usize,
    rarity: Reverse<usize>,
    /// What rows share is declared and printed first, as a heading is.
    position: usize,
}

impl PrintedValue<'_> {
    pub fn is_on(&self, line: usize) -> bool {
        self.lines.binary_search(&line).is_ok()
    }

    /// The indexes of the occurrences that start on these lines.
    pub fn within(&self, lines: Range<usize>) -> Range<usize> {
        let first_from = |line| self.lines.partition_point(|&own| own < line);
        first_from(lines.start)..first_from(lines.end)
    }
}

impl ListField {
    fn new(kind: ValueKind) -> Self {
        Self {
            kind,
            is_per_row: false,
            is_amount: false,
            distinct_values: 0,
            usual_fit: Fit::Elsewhere,
            side: Side::Above,
            printed: Vec::new(),
        }
    }

    /// `demand` tells how many different rows have each value.
    fn describe(
        &mut self,
        demand: &HashMap<usize, usize>,
        values: &[PrintedValue<'_>],
        source: &Source,
    ) {
        let mut served = 0;
        let mut amounts = 0;
        for (&index, &rows) in demand {
            let value = &values[index];
            served += rows.min(value.lines.len());
            let is_amount = |one: &Occurrence| {
                let lexeme = source.lexeme_in(&(one.start..one.end));
                lexeme.is_some_and(|lexeme| lexeme.kind == LexemeKind::Amount)
            };
            if self.kind.is_numeric() && value.occurrences.iter().all(is_amount) {
                amounts += 1;
            }
            self.printed.extend(&value.lines);
        }
        self.printed.sort_unstable();
        self.distinct_values = demand.len();
        self.is_per_row = served * 2 > demand.values().sum();
        // A round amount has the value of many a quantity and house number.
        self.is_amount = amounts * 3 >= demand.len();
    }

    /// The nearest line that prints one of its values: `line` itself, or one on this side of it.
    fn nearest_line(&self, line: usize, side: Side) -> Option<usize> {
        let index = match side {
            Side::Above => self
                .printed
                .partition_point(|&it| it <= line)
                .checked_sub(1)?,
            Side::Below => self.printed.partition_point(|&it| it < line),
        };
        self.printed.get(index).copied()
    }
}

impl Votes {
    fn count(&mut self, field: &ListField, value: &PrintedValue<'_>, line: usize) {
        let is_nearest = |side| {
            field
                .nearest_line(line, side)
                .is_some_and(|it| value.is_on(it))
        };
        self.all += 1;
        self.on_line += usize::from(field.nearest_line(line, Side::Above) == Some(line));
        if value.is_on(line) {
            self.own_on_line += 1;
        } else {
            self.above += usize::from(is_nearest(Side::Above));
            self.below += usize::from(is_nearest(Side::Below));
        }
    }
}
