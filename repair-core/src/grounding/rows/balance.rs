//! Finds a field that holds the running balance in every row, which no comparison of columns shows.

use std::collections::HashSet;

use super::fault::{Problem, RowFault};
use super::table::RowNumber;
use super::unlike::has_balance_stem;
use crate::document::source::{Lexeme, LexemeKind, Source};

/// Amounts are a running balance if, from row to row, they mostly change by an amount that one of
/// the two rows prints and leaves unused. That is a fault unless the field's name says "balance".
pub(super) fn faults(source: &Source, numbers: &[RowNumber<'_>]) -> Vec<RowFault> {
    let mut rows: Vec<_> = numbers.iter().collect();
    rows.sort_by_key(|number| number.lexeme.span.start);
    let steps = rows
        .array_windows()
        .map(|[a, b]| printed_step(source, a, b));
    let printed: Vec<_> = steps.flatten().collect();
    // Prices of 10, 20 and 30 for one, two and three pieces always change by the same amount.
    let varies = HashSet::<_>::from_iter(&printed).len() > 1;
    if !varies
        || printed.len() * 2 < rows.len()
        || has_balance_stem(&rows[0].value.path.to_string())
    {
        return Vec::new();
    }
    let fault = |number: &RowNumber<'_>| RowFault {
        path: number.value.path.clone(),
        line: number.line,
        problem: Problem::RunningBalance,
    };
    numbers.iter().map(fault).collect()
}

/// The difference of two amounts, if the line of either prints it and no field uses it.
fn printed_step(source: &Source, a: &RowNumber<'_>, b: &RowNumber<'_>) -> Option<u64> {
    let (from, to) = (
        minor_units(source, a.lexeme)?,
        minor_units(source, b.lexeme)?,
    );
    let step = if (a.amount() < 0.0) == (b.amount() < 0.0) {
        from.abs_diff(to)
    } else {
        from.checked_add(to)?
    };
    let prints_step = |number: &RowNumber<'_>| {
        let mut lexemes = source.lexemes(number.line).iter();
        lexemes.any(|it| minor_units(source, it) == Some(step) && !number.row.uses(it))
    };
    // Rows that share a line have no column, and each would look through the whole line.
    (step > 0 && a.line != b.line && (prints_step(a) || prints_step(b))).then_some(step)
}

/// An amount's digits as a whole number. A table prints all its amounts with as many decimals.
fn minor_units(source: &Source, lexeme: &Lexeme) -> Option<u64> {
    if lexeme.kind != LexemeKind::Amount {
        return None;
    }
    let mut digits = source
        .lexeme_text(lexeme)
        .chars()
        .filter_map(|c| c.to_digit(10));
    digits.try_fold(0_u64, |sum, digit| {
        sum.checked_mul(10)?.checked_add(digit.into())
    })
}
