//! The words, dates and numbers of each line, with the columns that they stand in.

use std::cmp::Reverse;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::Source;
use super::figures::{is_amount, is_figure};
use super::sign::{is_beside_currency, past_currency, without_currency};
use crate::document::spelling::is_currency;

/// A run of this many digits is a reference or an account's number, and no quantity.
const MIN_CODE_DIGITS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LexemeKind {
    /// A word or a code. Currencies and single letters are left out.
    Word,
    Date,
    /// A number with a decimal mark, a thousands mark or a currency.
    Amount,
    /// Any other number, such as a quantity or a percentage.
    Number,
}

pub(crate) struct Lexeme {
    pub kind: LexemeKind,
    /// Its bytes in the original text.
    pub span: Range<usize>,
    /// Counted in cells if bars or tabs part its row, and else in characters.
    pub columns: Range<usize>,
    /// Its index among the layout's cells.
    pub cell: usize,
    plain_span: Range<usize>,
}

impl Lexeme {
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, LexemeKind::Amount | LexemeKind::Number)
    }
}

pub(super) struct Lexemes {
    all: Vec<Lexeme>,
    /// For each line, the index of its first lexeme. After the last comes their count.
    line_starts: Vec<usize>,
}

impl Source {
    /// The lexemes of the line with this index, in order.
    pub(crate) fn lexemes(&self, line: usize) -> &[Lexeme] {
        let lexemes = self.lexemes.get_or_init(|| Lexemes::new(self));
        match lexemes.line_starts.get(line..line.saturating_add(2)) {
            Some(&[start, end]) => &lexemes.all[start..end],
            _ => &[],
        }
    }

    /// The first lexeme that lies, at least in part, in these bytes of the original text.
    pub(crate) fn lexeme_in(&self, span: &Range<usize>) -> Option<&Lexeme> {
        let lexemes = self.lexemes(self.line_at(span.start));
        let next = lexemes.get(lexemes.partition_point(|it| it.span.end <= span.start))?;
        (next.span.start < span.end).then_some(next)
    }

    pub(crate) fn lexeme_text(&self, lexeme: &Lexeme) -> &str {
        &self.plain().text()[lexeme.plain_span.clone()]
    }

    /// `None` if the number is printed with neither a minus nor a plus.
    pub(crate) fn is_printed_negative(&self, number: &Lexeme) -> Option<bool> {
        if self.lexeme_text(number).contains(['-', '—']) {
            return Some(true);
        }
        let (before, after) = self.beside_number(number);
        (before.ends_with('+') || before.ends_with("+ ") || after.starts_with('+')).then_some(false)
    }

    /// What its row has before and after a number, apart from the number's currency.
    pub(crate) fn beside_number(&self, number: &Lexeme) -> (&str, &str) {
        let layout = self.layout();
        let row = &layout.rows[layout.cells[number.cell].row].span;
        let text = self.plain().text();
        let before = text
            .get(row.start..number.plain_span.start)
            .unwrap_or_default();
        let after = text.get(number.plain_span.end..row.end).unwrap_or_default();
        (
            without_currency(before).unwrap_or(before),
            past_currency(after).unwrap_or(after),
        )
    }
}

impl Lexemes {
    fn new(source: &Source) -> Self {
        let text = source.plain().body();
        let layout = source.layout();
        let mut all: Vec<Lexeme> = Vec::new();
        for (span, kind) in classify(source) {
            // A sign or a bracket may stand before the cell's first digit.
            let Some(index) = layout.cell_at(span.start) else {
                continue;
            };
            let cell = &layout.cells[index];
            let columns = if layout.rows[cell.row].is_ruled {
                cell.columns.clone()
            } else {
                let (from, column) = match all.last().filter(|last| last.cell == index) {
                    Some(last) => (last.plain_span.end, last.columns.end),
                    None => (cell.span.start, cell.columns.start),
                };
                let start = column + text.get(from..span.start).map_or(0, str::width);
                start..start + text[span.clone()].width()
            };
            all.push(Lexeme {
                kind,
                span: source.plain().original(span.clone()),
                columns,
                cell: index,
                plain_span: span,
            });
        }
        let first_from = |byte: usize| all.partition_point(|lexeme| lexeme.span.start < byte);
        let starts = source
            .lines()
            .iter()
            .map(|line| first_from(line.span.start));
        let line_starts = starts.chain([all.len()]).collect();
        Self { all, line_starts }
    }
}

/// The spans of the plain text that are lexemes, in order. Of two that overlap, the one that starts
/// first is kept, and then the longer.
fn classify(source: &Source) -> Vec<(Range<usize>, LexemeKind)> {
    let text = source.plain().body();
    let dates = source.dates();
    // `14.05` may be a day, but is far more often an amount.
    let days = dates.days.values().flatten();
    let days = days.filter(|&span| !is_amount(&text[span.clone()]));
    let dates = dates
        .spans
        .iter()
        .chain(days)
        .filter(|span| !span.is_empty());
    let numbers = source.numbers().values().flatten();
    let numbers = numbers.filter(|&span| is_figure(&text[span.clone()]));
    let words = source.words().folded.words.iter().map(|word| &word.span);
    let words = words.filter(|&span| text.get(span.clone()).is_some_and(is_word));

    let mut spans: Vec<_> = dates.map(|span| (span.clone(), LexemeKind::Date)).collect();
    spans.extend(numbers.map(|span| (span.clone(), kind_of_number(text, span))));
    spans.extend(words.map(|span| (span.clone(), LexemeKind::Word)));
    spans.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
    spans.dedup_by(|(span, kind), (kept, kept_kind)| {
        // In a script without spaces, each letter is a word to the search.
        let goes_on = span.start == kept.end && [*kind, *kept_kind] == [LexemeKind::Word; 2];
        if goes_on {
            kept.end = span.end;
        }
        span.start < kept.end
    });
    spans
}

fn is_word(word: &str) -> bool {
    word.len() > 1 && word.contains(char::is_alphabetic) && !is_currency(word)
}

fn kind_of_number(text: &str, span: &Range<usize>) -> LexemeKind {
    let numeral = &text[span.clone()];
    let is_padded = matches!(numeral.as_bytes(), [b'0', b'0'..=b'9', ..]);
    if text[span.end..].trim_start_matches(' ').starts_with('%') {
        LexemeKind::Number
    } else if numeral.contains(['.', ',', '\'']) || is_beside_currency(text, span) {
        LexemeKind::Amount
    } else if is_padded || numeral.bytes().filter(u8::is_ascii_digit).count() >= MIN_CODE_DIGITS {
        LexemeKind::Word
    } else {
        LexemeKind::Number
    }
}
