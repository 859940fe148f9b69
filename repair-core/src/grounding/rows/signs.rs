//! `grounded(signed)`: finds the rows whose sign is not the one that the document gives them.
//!
//! A printed sign binds when the value is looked up. Debits and credits that a marker or a column tells apart must have opposite
//! signs, but which of them is negative is for the field's description to say.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use super::fault::{Problem, RowFault};
use super::table::{RowNumber, is_zero};
use crate::document::source::{LexemeKind, Source, overlap};
use crate::grounding::claim::{SignRule, ValueKind};

/// Markers that tell a direction even where a document has only one of them. Other pairs of one or
/// two letters count when every row has one of the two.
const DEBIT_MARKERS: [&str; 10] = [
    "s", "d", "dr", "db", "af", "debit", "débit", "debet", "soll", "dbit",
];
const CREDIT_MARKERS: [&str; 9] = [
    "h", "c", "cr", "bij", "credit", "crédit", "kredit", "haben", "crdt",
];
/// Stands for brackets, and for a dash that does not touch the digits.
const LOOSE_MINUS: &str = "-";
/// How many lines above the first row the table's header may stand.
const HEADER_REACH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Debit,
    Credit,
}

/// What the document prints at an amount to give its direction.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Indicator {
    Sign {
        is_negative: bool,
    },
    /// A word beside the amount that is no part of the row's text, in lower case.
    Marker(String),
    Nothing,
}

struct SignedRow<'a> {
    number: &'a RowNumber<'a>,
    is_negative: bool,
    indicator: Indicator,
}

/// `numbers` are the values of one field.
pub(super) fn faults(source: &Source, numbers: &[RowNumber<'_>]) -> Vec<RowFault> {
    let rows = numbers.iter().filter_map(|number| match number.value.kind {
        ValueKind::Number {
            value,
            sign: SignRule::ByDirection,
        } if value != 0.0 => Some(SignedRow {
            number,
            is_negative: value < 0.0,
            indicator: indicator(source, number),
        }),
        _ => None,
    });
    let (printed, unsigned): (Vec<_>, Vec<_>) =
        rows.partition(|row| matches!(row.indicator, Indicator::Sign { .. }));
    let fault = |row: &SignedRow<'_>, problem| RowFault {
        path: row.number.value.path.clone(),
        line: row.number.line,
        problem,
    };
    let directions = by_markers(&unsigned, printed.is_empty())
        .or_else(|| by_columns(source, &unsigned).filter(|_| printed.is_empty()));
    if let Some(directions) = directions {
        let wrong = against_directions(&unsigned, &directions);
        wrong
            .map(|row| fault(row, Problem::WrongDirection))
            .collect()
    } else {
        let wrong = against_omitted_sign(&printed, &unsigned).into_iter();
        wrong.map(|row| fault(row, Problem::WrongSign)).collect()
    }
}

fn indicator(source: &Source, number: &RowNumber<'_>) -> Indicator {
    if let Some(is_negative) = source.is_printed_negative(number.lexeme) {
        return Indicator::Sign { is_negative };
    }
    let (before, after) = source.beside_number(number.lexeme);
    let is_gap = |c: char| c.is_whitespace() || c == '|';
    let has_loose_minus = before.trim_end().ends_with(['(', '▲', '△'])
        || before.ends_with("- ")
        || after.trim_end() == " -";
    if has_loose_minus {
        return Indicator::Marker(LOOSE_MINUS.to_owned());
    }
    let next = after.split(is_gap).find(|word| !word.is_empty());
    let previous = before.rsplit(is_gap).find(|word| !word.is_empty());
    let [next, previous] = [next, previous].map(|word| {
        let word = word?.trim_end_matches('.');
        (!word.is_empty() && word.chars().all(char::is_alphabetic)).then(|| word.to_lowercase())
    });

    let lexemes = source.lexemes(number.line);
    let index = lexemes.partition_point(|it| it.span.start < number.lexeme.span.start);
    // A single letter is no lexeme, and so no part of a description.
    let is_letter = |word: &str| word.len() == 1;
    let next = next.filter(|word| {
        is_letter(word)
            || lexemes
                .get(index + 1)
                .is_some_and(|it| !number.row.uses(it))
    });
    let previous = previous.filter(|word| match &lexemes[..index] {
        [.., last] if is_letter(word) => last.cell != number.lexeme.cell || !number.row.uses(last),
        [.., earlier, last] if !number.row.uses(last) => {
            known_direction(word).is_some() || earlier.is_numeric() || earlier.cell != last.cell
        }
        _ => false,
    });
    let is_known = |word: &&String| known_direction(word).is_some();
    let known = next.iter().chain(&previous).find(is_known).cloned();
    known
        .or(next)
        .or(previous)
        .map_or(Indicator::Nothing, Indicator::Marker)
}

fn known_direction(marker: &str) -> Option<Direction> {
    if marker == LOOSE_MINUS || DEBIT_MARKERS.contains(&marker) {
        Some(Direction::Debit)
    } else {
        CREDIT_MARKERS
            .contains(&marker)
            .then_some(Direction::Credit)
    }
}

/// The direction of each row, if markers give it. Where only one direction is marked, as `CR` is on
/// a card's statement, the unmarked rows have the other.
fn by_markers(rows: &[SignedRow<'_>], has_no_signs: bool) -> Option<Vec<Direction>> {
    let known = |row: &SignedRow<'_>| match &row.indicator {
        Indicator::Marker(marker) => known_direction(marker),
        _ => None,
    };
    let indicators: BTreeSet<_> = rows.iter().map(|row| &row.indicator).collect();
    let is_unknown_letter = |indicator: &&Indicator| matches!(indicator, Indicator::Marker(it) if it.len() == 1 && known_direction(it).is_none());
    // Letters such as `A`, `B` and `C` are tax codes.
    if let Some(marked) = rows.iter().find_map(known)
        && !indicators.iter().any(is_unknown_letter)
    {
        let unmarked = match marked {
            Direction::Debit => Direction::Credit,
            Direction::Credit => Direction::Debit,
        };
        return Some(
            rows.iter()
                .map(|row| known(row).unwrap_or(unmarked))
                .collect(),
        );
    }
    let [Indicator::Marker(first), Indicator::Marker(second)] = Vec::from_iter(indicators)[..]
    else {
        return None;
    };
    let is_short = |marker: &String| marker.chars().count() <= 2;
    let are_tax_codes = matches!((first.as_bytes(), second.as_bytes()), ([a], [b]) if a + 1 == *b);
    let direction = |row: &SignedRow<'_>| match &row.indicator {
        Indicator::Marker(marker) if marker == first => Direction::Debit,
        _ => Direction::Credit,
    };
    let is_pair = has_no_signs && is_short(first) && is_short(second) && !are_tax_codes;
    is_pair.then(|| rows.iter().map(direction).collect())
}

/// The direction of each row, if the amounts stand in two columns of which each row fills one.
/// Columns may shift from page to page, so each page is looked at by itself.
fn by_columns(source: &Source, rows: &[SignedRow<'_>]) -> Option<Vec<Direction>> {
    let mut pages = BTreeMap::<usize, Vec<usize>>::new();
    for (index, row) in rows.iter().enumerate() {
        let line = &source.lines()[row.number.line];
        if line.cells < 2 {
            return None;
        }
        pages
            .entry(source.layout().rows[line.row].page)
            .or_default()
            .push(index);
    }
    let mut directions = vec![Direction::Debit; rows.len()];
    let mut columns = None;
    for page in pages.values() {
        let numbers: Vec<_> = page.iter().map(|&index| rows[index].number).collect();
        columns = two_columns(source, &numbers).or(columns);
        let [left, right] = columns.as_ref()?;
        for (&index, number) in page.iter().zip(numbers) {
            if overlap(&number.lexeme.columns, right) {
                directions[index] = Direction::Credit;
            } else if !overlap(&number.lexeme.columns, left) {
                return None;
            }
        }
    }
    Some(directions)
}

/// The debit and the credit column. If all amounts stand in one, the header shows the other.
fn two_columns(source: &Source, numbers: &[&RowNumber<'_>]) -> Option<[Range<usize>; 2]> {
    let mut columns: Vec<_> = numbers.iter().map(|it| it.lexeme.columns.clone()).collect();
    columns.sort_by_key(|column| column.start);
    columns.dedup_by(|next, kept| {
        let is_same = overlap(next, kept);
        if is_same {
            kept.end = kept.end.max(next.end);
        }
        is_same
    });
    let is_blank_in_other_rows = |column: &Range<usize>| {
        let mut others = numbers
            .iter()
            .filter(|it| !overlap(&it.lexeme.columns, column));
        others.all(|number| {
            let mut filled = source.lexemes(number.line).iter();
            !filled
                .any(|it| overlap(&it.columns, column) && !(it.is_numeric() && is_zero(source, it)))
        })
    };
    match &columns[..] {
        [left, right] if is_blank_in_other_rows(left) && is_blank_in_other_rows(right) => {
            Some([left.clone(), right.clone()])
        }
        [only] => {
            let first_line = numbers.iter().map(|number| number.line).min()?;
            let header = header_above(source, first_line)?;
            let own = header.iter().position(|name| overlap(name, only))?;
            // The first column is the date's or the description's, wherever its text may start.
            let left = own
                .checked_sub(1)
                .filter(|&left| left > 0)
                .map(|left| &header[left]);
            if let Some(left) = left.filter(|it| !overlap(it, only) && is_blank_in_other_rows(it)) {
                return Some([left.clone(), only.clone()]);
            }
            let right = header.get(own + 1).filter(|it| !overlap(it, only))?;
            is_blank_in_other_rows(right).then(|| [only.clone(), right.clone()])
        }
        _ => None,
    }
}

/// The columns of the names in the nearest line above that has several cells and only words.
fn header_above(source: &Source, line: usize) -> Option<Vec<Range<usize>>> {
    let is_header = |&line: &usize| {
        source.lines()[line].cells > 2
            && source
                .lexemes(line)
                .iter()
                .all(|it| it.kind == LexemeKind::Word)
    };
    let header = (0..line).rev().take(HEADER_REACH).find(is_header)?;
    let layout = source.layout();
    let cells = layout.cells_of(&layout.rows[source.lines()[header].row]);
    Some(cells.iter().map(|cell| cell.columns.clone()).collect())
}

/// The rows that break the convention which the others follow. If the signs show no convention,
/// debits are taken to be the negative ones.
fn against_directions<'a>(
    rows: &'a [SignedRow<'a>],
    directions: &'a [Direction],
) -> impl Iterator<Item = &'a SignedRow<'a>> {
    let is_usual = |(row, direction): &(&SignedRow<'_>, &Direction)| {
        row.is_negative == (**direction == Direction::Debit)
    };
    let usual = rows.iter().zip(directions).filter(is_usual).count();
    let has_one_sign = rows
        .iter()
        .all(|row| row.is_negative == rows[0].is_negative);
    let debits_are_negative = usual * 2 >= rows.len() || (usual > 0 && has_one_sign);
    let wrong = rows
        .iter()
        .zip(directions)
        .filter(move |it| is_usual(it) != debits_are_negative);
    wrong.map(|(row, _)| row)
}

/// Where a table prints only one of the two signs, an amount without it has the other. A word of
/// its own, such as `Buy`, may still turn it, if it turns all the rows that have it.
fn against_omitted_sign<'a>(
    printed: &[SignedRow<'_>],
    unsigned: &'a [SignedRow<'a>],
) -> Vec<&'a SignedRow<'a>> {
    let signs: BTreeSet<_> = printed.iter().map(|row| &row.indicator).collect();
    // A table that prints only a plus may leave it out of a credit too.
    if !signs.contains(&Indicator::Sign { is_negative: true }) {
        return Vec::new();
    }
    let mut turns = HashMap::new();
    for row in unsigned {
        if let Indicator::Marker(marker) = &row.indicator {
            *turns.entry(marker).or_insert(true) &= row.is_negative;
        }
    }
    let is_wrong = |row: &&SignedRow<'_>| match &row.indicator {
        Indicator::Marker(marker) => row.is_negative && !turns[marker],
        _ => row.is_negative,
    };
    unsigned.iter().filter(is_wrong).collect()
}
