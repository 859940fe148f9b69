//! What the lines of a list's rows look like.

use std::collections::HashSet;

use super::table::{MAX_ROW_LEXEMES, PlacedRow};
use super::unlike::names_balance;
use crate::document::source::{Lexeme, LexemeKind, Source, overlap};

/// From this many rows on that fill their lines, mere words are known as a list wherever they stand.
/// Fewer may be the signatures under a letter.
const MIN_ROWS_OF_WORDS: usize = 5;

/// What the user asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Every item of the document, so any sentence may hold one.
    WholeList,
    /// A list in a record, which is accounted for where it is printed as rows or has amounts.
    InRecord,
}

/// The `grounded` fields of an item, which is all that is known of a list without rows.
#[derive(Clone, Copy, Default)]
pub(crate) struct ItemKinds {
    pub has_number: bool,
    pub has_date: bool,
}

#[derive(Clone)]
pub(crate) struct RowPattern {
    scope: Scope,
    item: ItemKinds,
    rows: usize,
    shapes: HashSet<LineShape>,
    /// How many rows have an amount on their line or a number of their own.
    numeric_rows: usize,
    /// How many rows take up at least half of their line.
    filling_rows: usize,
    /// Whether some row is identified by a number that is not printed as an amount.
    has_plain_key: bool,
    /// What every row's line has.
    common: Option<LineCounts>,
    /// The words before a colon, if every row's line opens with the same.
    label: Option<String>,
}

/// The kinds of a line's lexemes in order, with each run of words as one.
#[derive(Clone, PartialEq, Eq, Hash)]
struct LineShape {
    kinds: Vec<LexemeKind>,
    is_bulleted: bool,
    is_terse: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LineCounts {
    pub dates: usize,
    pub amounts: usize,
    has_words: bool,
    is_terse: bool,
}

/// How much the unused lexemes of a line resemble the rows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Likeness {
    None,
    /// Enough to doubt the line if it stands among the rows or right beside them.
    Slight,
    /// Enough to doubt it anywhere.
    Strong,
}

impl Default for RowPattern {
    fn default() -> Self {
        Self::new(Scope::InRecord, ItemKinds::default())
    }
}

impl RowPattern {
    pub fn new(scope: Scope, item: ItemKinds) -> Self {
        Self {
            scope,
            item,
            rows: 0,
            shapes: HashSet::new(),
            numeric_rows: 0,
            filling_rows: 0,
            has_plain_key: false,
            common: None,
            label: None,
        }
    }

    pub fn has_rows(&self) -> bool {
        self.rows > 0
    }

    /// Whether the rows are lines of their own, and not mentions in prose.
    pub fn is_list_of_lines(&self) -> bool {
        self.filling_rows >= MIN_ROWS_OF_WORDS && self.fills_lines()
    }

    /// Whether most rows take up at least half of their line.
    fn fills_lines(&self) -> bool {
        self.filling_rows * 2 > self.rows
    }

    pub fn learn(&mut self, source: &Source, row: &PlacedRow) {
        let line = source.line_at(row.anchor);
        let lexemes: Vec<_> = source.lexemes(line).iter().collect();
        let counts = LineCounts::of(&lexemes);
        let is_key = |lexeme: &Lexeme| {
            let mut numbers = row.own_values().filter(|value| value.kind.is_numeric());
            numbers.any(|it| it.spans[0].start == row.anchor && overlap(&it.spans[0], &lexeme.span))
        };
        let has_plain_key = lexemes
            .iter()
            .any(|it| it.kind == LexemeKind::Number && is_key(it));
        let used = lexemes.iter().filter(|lexeme| row.uses(lexeme)).count();
        let label = label(source, line);
        if self.rows == 0 || self.label.as_deref() != label {
            self.label = label.filter(|_| self.rows == 0).map(str::to_owned);
        }
        self.rows += 1;
        self.numeric_rows += usize::from(counts.amounts > 0 || has_plain_key);
        self.filling_rows += usize::from(used * 2 >= lexemes.len());
        self.has_plain_key |= has_plain_key && counts.amounts == 0;
        self.common = Some(self.common.map_or(counts, |common| common.least(counts)));
        self.shapes.insert(LineShape::of(source, line, &lexemes));
    }

    /// Whether these lexemes of a line have the very shape of some row's line.
    pub(super) fn is_just_like(&self, source: &Source, line: usize, lexemes: &[&Lexeme]) -> bool {
        self.has_label(source, line) && self.shapes.contains(&LineShape::of(source, line, lexemes))
    }

    /// Whether a line that could be a row is worth reading again before anyone is asked about it.
    pub(super) fn is_likely_row(&self, source: &Source, line: usize, unused: &[&Lexeme]) -> bool {
        let is_prose = self.numeric_rows * 2 < self.rows && !self.fills_lines();
        !self.has_rows() || is_prose || self.is_just_like(source, line, unused)
    }

    pub(super) fn likeness(&self, source: &Source, line: usize, unused: &[&Lexeme]) -> Likeness {
        match self.common {
            _ if unused.is_empty() || !self.has_label(source, line) => Likeness::None,
            None => self.likeness_to_item(source, line, unused),
            Some(common) if self.numeric_rows * 2 >= self.rows => {
                self.likeness_by_figures(common, source, line, unused)
            }
            Some(_) => self.likeness_by_words(source, line, unused),
        }
    }

    fn likeness_by_figures(
        &self,
        common: LineCounts,
        source: &Source,
        line: usize,
        unused: &[&Lexeme],
    ) -> Likeness {
        let counts = LineCounts::of(unused);
        let has_number = unused.iter().any(|lexeme| lexeme.is_numeric());
        let is_just_like = has_number && self.is_just_like(source, line, unused);
        // A round amount may be printed as a plain number, which a page number is too.
        let has_key = counts.amounts > 0
            || (has_number && self.has_plain_key)
            || (is_just_like && !is_margin(source, line) && !is_heading(source, line));
        // A row that wraps may have its date and its text on the line before.
        let above = LineCounts::of(&Vec::from_iter(source.lexemes(line.wrapping_sub(1))));
        let may_wrap = above.amounts == 0;
        let has_all = (counts.dates > 0 || common.dates == 0 || (may_wrap && above.dates > 0))
            && (counts.has_words || !common.has_words || (may_wrap && above.has_words))
            && (counts.amounts * 2 > common.amounts || common.amounts == 0)
            && (counts.is_terse || !common.is_terse);
        match (has_key, has_all) {
            (false, _) => Likeness::None,
            (true, true) if counts.amounts > 0 || is_just_like => Likeness::Strong,
            // A subtotal among rows that all have a date.
            (true, false)
                if counts.dates == 0 && common.dates > 0 && names_balance(source, line) =>
            {
                Likeness::None
            }
            (true, _) => Likeness::Slight,
        }
    }

    fn likeness_by_words(&self, source: &Source, line: usize, unused: &[&Lexeme]) -> Likeness {
        let fills_lines = self.fills_lines();
        let is_whole = unused.len() == source.lexemes(line).len();
        if !is_whole || is_margin(source, line) || is_heading(source, line) {
            return Likeness::None;
        }
        let has_date = unused.iter().any(|lexeme| lexeme.kind == LexemeKind::Date);
        let needs_date = self.common.is_some_and(|common| common.dates > 0);
        let is_just_like = self.is_just_like(source, line, unused);
        let is_alike = if needs_date { has_date } else { is_just_like };
        let is_known_as_list =
            self.is_list_of_lines() || (needs_date && self.rows >= MIN_ROWS_OF_WORDS);
        match self.scope {
            Scope::WholeList if is_alike || (!fills_lines && !needs_date) => Likeness::Strong,
            Scope::InRecord if !fills_lines && !needs_date => Likeness::None,
            Scope::InRecord if is_alike && is_known_as_list => Likeness::Strong,
            _ if is_alike || is_bulleted(source, line) => Likeness::Slight,
            _ => Likeness::None,
        }
    }

    /// With no row to go by, a line is doubted if it has what the item's fields need.
    fn likeness_to_item(&self, source: &Source, line: usize, unused: &[&Lexeme]) -> Likeness {
        let counts = LineCounts::of(unused);
        let has_number = unused.iter().any(|lexeme| lexeme.is_numeric());
        let is_table_row = source.lines()[line].cells > 1 && has_number;
        let ends_in_number = counts.is_terse && unused.last().is_some_and(|it| it.is_numeric());
        let could_be_item = if self.item.has_number {
            counts.amounts > 0 || is_table_row || ends_in_number
        } else if self.item.has_date {
            counts.dates > 0
        } else {
            is_bulleted(source, line)
                || (self.scope == Scope::WholeList && (is_table_row || counts.amounts > 0))
        };
        if could_be_item && !is_margin(source, line) && !is_heading(source, line) {
            Likeness::Strong
        } else {
            Likeness::None
        }
    }

    /// One row does not show whether its label is every row's.
    fn has_label(&self, source: &Source, line: usize) -> bool {
        self.rows < 2 || self.label.is_none() || self.label.as_deref() == label(source, line)
    }
}

impl LineShape {
    fn of(source: &Source, line: usize, lexemes: &[&Lexeme]) -> Self {
        let kinds = lexemes.iter().map(|lexeme| match lexeme.kind {
            LexemeKind::Amount => LexemeKind::Number,
            kind => kind,
        });
        let mut kinds: Vec<_> = kinds.collect();
        kinds.dedup_by(|kind, kept| *kind == LexemeKind::Word && kind == kept);
        Self {
            kinds,
            is_bulleted: is_bulleted(source, line),
            is_terse: lexemes.len() <= MAX_ROW_LEXEMES / 2,
        }
    }
}

impl LineCounts {
    pub fn of(lexemes: &[&Lexeme]) -> Self {
        let count = |kind| lexemes.iter().filter(|lexeme| lexeme.kind == kind).count();
        Self {
            dates: count(LexemeKind::Date),
            amounts: count(LexemeKind::Amount),
            has_words: count(LexemeKind::Word) > 0,
            is_terse: lexemes.len() <= MAX_ROW_LEXEMES,
        }
    }

    fn least(self, other: Self) -> Self {
        Self {
            dates: self.dates.min(other.dates),
            amounts: self.amounts.min(other.amounts),
            has_words: self.has_words && other.has_words,
            is_terse: self.is_terse && other.is_terse,
        }
    }
}

fn text(source: &Source, line: usize) -> &str {
    let line = source.lines().get(line);
    line.map_or("", |line| source.line_text(line).trim())
}

/// The words that open a line such as `Amount: 12.50`.
fn label(source: &Source, line: usize) -> Option<&str> {
    let (label, rest) = text(source, line).split_once(": ")?;
    let is_figure = |c: char| c.is_ascii_digit();
    // In `Card: Oak Books 12.50` the colon is part of the description.
    let is_one_value = rest.split_whitespace().nth(2).is_none() || !rest.contains(is_figure);
    (is_one_value && !label.contains(is_figure)).then_some(label)
}

fn is_bulleted(source: &Source, line: usize) -> bool {
    matches!(
        text(source, line).split_whitespace().next(),
        Some("-" | "*" | "•")
    )
}

fn is_heading(source: &Source, line: usize) -> bool {
    let text = text(source, line);
    let marks = text.split(' ').next().unwrap_or_default();
    text.ends_with(':') || marks.bytes().all(|mark| matches!(mark, b'#' | b'='))
}

fn is_margin(source: &Source, line: usize) -> bool {
    source.layout().rows[source.lines()[line].row].is_margin()
}
