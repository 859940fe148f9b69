//! The rows that may be no items at all, such as a balance that was given as a payment.

use std::collections::{BTreeSet, HashMap};

use super::pattern::LineCounts;
use super::table::{PlacedRow, Table, are_tabular};
use crate::document::source::{LexemeKind, Source};
use crate::grounding::claim::ValueKind;

/// A balance with a date can be printed exactly like a payment, and then only its wording tells.
/// A wrong match costs a question, and nothing else.
const BALANCE_STEMS: [&str; 30] = [
    "balance",
    "total",
    "forward",
    "saldo",
    "saldi",
    "solde",
    "kontostand",
    "summe",
    "summa",
    "gesamt",
    "übertrag",
    "totaal",
    "egyenleg",
    "zůstatek",
    "zostatok",
    "bakiye",
    "likutis",
    "atlikums",
    "jääk",
    "stanje",
    "остаток",
    "итого",
    "залишок",
    "υπόλοιπο",
    "残高",
    "合計",
    "余额",
    "合计",
    "잔액",
    "رصيد",
];

/// The indexes of the doubtful rows of a table.
pub(super) fn doubtful_rows(source: &Source, table: &Table) -> BTreeSet<usize> {
    let lines: Vec<_> = table
        .rows
        .iter()
        .map(|row| source.line_at(row.anchor))
        .collect();
    if !are_tabular(source, lines.iter().copied()) {
        return BTreeSet::new();
    }
    let mut order: Vec<_> = (0..lines.len())
        .filter(|&row| key_amount(&table.rows[row]).is_some())
        .collect();
    order.sort_by_key(|&row| table.rows[row].anchor);
    let mut doubtful = odd_rows(source, table, &order);
    let total: f64 = order
        .iter()
        .filter_map(|&row| key_amount(&table.rows[row]))
        .sum();
    for (position, &row) in order.iter().enumerate() {
        let amount = key_amount(&table.rows[row]).unwrap_or_default();
        let is_last = position >= 2 && position + 1 == order.len();
        let is_sum = is_last && amount != 0.0 && (total - 2.0 * amount).abs() < 0.005;
        if is_sum || names_balance(source, lines[row]) {
            doubtful.insert(row);
        }
    }
    doubtful
}

fn key_amount(row: &PlacedRow) -> Option<f64> {
    row.own_values().find_map(|value| match value.kind {
        ValueKind::Number { value: amount, .. } if value.spans[0].start == row.anchor => {
            Some(amount)
        }
        _ => None,
    })
}

pub(super) fn names_balance(source: &Source, line: usize) -> bool {
    let words = source
        .lexemes(line)
        .iter()
        .filter(|it| it.kind == LexemeKind::Word);
    // Further on, a row may label its own running balance.
    let first_amount = source
        .lexemes(line)
        .iter()
        .find(|it| it.kind == LexemeKind::Amount);
    let mut words =
        words.take_while(|it| first_amount.is_none_or(|amount| it.span.start < amount.span.start));
    words.any(|word| has_balance_stem(source.lexeme_text(word)))
}

pub(super) fn has_balance_stem(text: &str) -> bool {
    let text = text.to_lowercase();
    BALANCE_STEMS.iter().any(|stem| text.contains(stem))
}

/// The few rows with fewer dates or amounts on their line than most have, and a first or a last row
/// whose counts no other has. `order` has the rows in the document's order.
fn odd_rows(source: &Source, table: &Table, order: &[usize]) -> BTreeSet<usize> {
    let figures = |row: &PlacedRow| {
        let lexemes = source.lexemes(source.line_at(row.anchor));
        let counts = LineCounts::of(&Vec::from_iter(lexemes));
        // A date may be printed once for several rows.
        let has_date = row.values.iter().any(|value| value.kind == ValueKind::Date);
        [counts.dates.max(has_date.into()), counts.amounts]
    };
    let figures: Vec<_> = order.iter().map(|&row| figures(&table.rows[row])).collect();
    let mut rows_with = HashMap::<_, usize>::new();
    for &counts in &figures {
        *rows_with.entry(counts).or_default() += 1;
    }
    let Some((&usual, _)) = rows_with.iter().find(|&(_, &rows)| rows * 2 > order.len()) else {
        return BTreeSet::new();
    };
    let is_odd = |&(position, counts): &(usize, &[usize; 2])| {
        let has_fewer = counts.iter().zip(usual).any(|(&own, usual)| own < usual);
        let is_edge = position == 0 || position + 1 == order.len();
        let rows = rows_with[counts];
        *counts != usual && ((has_fewer && rows <= 2 + order.len() / 10) || (is_edge && rows == 1))
    };
    let odd = figures.iter().enumerate().filter(is_odd);
    odd.map(|(position, _)| order[position]).collect()
}
