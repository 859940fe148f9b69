//! Finds a number that was taken from another column than the other rows', such as the balance.

use std::collections::{HashMap, HashSet};

use super::fault::{Problem, RowFault};
use super::table::{RowNumber, is_zero};
use crate::document::source::{Lexeme, Source, overlap};

/// Lines with more numbers than this are not compared.
const MAX_NUMBERS: usize = 64;

/// A way to say where in its line a number stands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    /// Its index among the line's lexemes of its kind. This holds where spacing was lost.
    Ordinal {
        index: usize,
        of: usize,
    },
    Start(usize),
    End(usize),
}

/// A number is misplaced if its row leaves another unused, in a position that more rows use.
pub(super) fn faults(source: &Source, numbers: &[RowNumber<'_>]) -> Vec<RowFault> {
    let own_positions = |number: &RowNumber<'_>| -> HashSet<Position> {
        let printed = &number.value.on_line;
        let is_own = |lexeme: &Lexeme| printed.iter().any(|span| overlap(span, &lexeme.span));
        let is_at_home = number.line == source.line_at(number.row.home);
        let all = positions(source, number.line, number.lexeme, is_own).into_iter();
        all.filter(|it| is_at_home || !matches!(it, Position::Ordinal { .. }))
            .collect()
    };
    let own: Vec<_> = numbers.iter().map(own_positions).collect();
    let mut rows_at = HashMap::<Position, usize>::new();
    for &position in own.iter().flatten() {
        *rows_at.entry(position).or_default() += 1;
    }
    // Rows that share a line stand in different columns by nature.
    let mut rows_on = HashMap::<usize, usize>::new();
    for number in numbers {
        *rows_on.entry(number.line).or_default() += 1;
    }

    let mut faults = Vec::new();
    for (number, own) in numbers.iter().zip(&own) {
        let home = source.line_at(number.row.home);
        let is_rival = |lexeme: &Lexeme| !number.row.uses(lexeme) && !is_zero(source, lexeme);
        let rivals = positions(source, home, number.lexeme, is_rival);
        let for_rival = rivals.iter().filter_map(|it| rows_at.get(it)).max();
        let for_own = own.iter().map(|it| rows_at[it] - 1).max().unwrap_or(0);
        // A row may well wrap so that its amount stands alone on a line.
        let is_wrapped =
            home != number.line && source.lexemes(number.line).iter().all(Lexeme::is_numeric);
        if for_rival.is_some_and(|&rows| rows > for_own)
            && rows_on[&number.line] == 1
            && !is_wrapped
        {
            faults.push(RowFault {
                path: number.value.path.clone(),
                line: home,
                problem: if home == number.line {
                    Problem::WrongColumn
                } else {
                    Problem::OutsideRow
                },
            });
        }
    }
    faults
}

/// The positions of the wanted lexemes of a line, among those of the same kind as `sample`.
fn positions(
    source: &Source,
    line: usize,
    sample: &Lexeme,
    is_wanted: impl Fn(&Lexeme) -> bool,
) -> Vec<Position> {
    let lexemes = source
        .lexemes(line)
        .iter()
        .filter(|lexeme| lexeme.kind == sample.kind);
    let lexemes: Vec<_> = lexemes.take(MAX_NUMBERS + 1).collect();
    let of = lexemes.len();
    let mut positions = Vec::new();
    for (index, lexeme) in lexemes.into_iter().enumerate() {
        if of > MAX_NUMBERS || !is_wanted(lexeme) {
            continue;
        }
        positions.push(Position::Ordinal { index, of });
        if source.lines()[line].cells > 1 {
            positions.push(Position::Start(lexeme.columns.start));
            positions.push(Position::End(lexeme.columns.end));
        }
    }
    positions
}
