use std::collections::HashMap;

use super::{Coverage, Inquiry, ItemKinds, Problem, RowPattern, Scope, Table};
use crate::document::source::{Conventions, Source};
use crate::grounding::{Claim, Placement, SignRule, ValueKind};
use crate::issue::Path;

/// A day of March 2026, a text and an amount. Day 0 stands for a row without a date.
type Payment<'a> = (i8, &'a str, f64);

struct Aligned {
    source: Source,
    table: Table,
    faults: Vec<(String, Problem)>,
}

fn align(text: &str, rows: &[Payment<'_>]) -> Aligned {
    let source = Source::new(text.into(), Conventions::default());
    let mut claims = Vec::new();
    for (index, &(day, name, value)) in rows.iter().enumerate() {
        let mut claim = |field, kind, found: crate::document::source::Occurrences| {
            assert!(!found.is_empty(), "{index}.{field} is not printed");
            claims.push(Claim {
                path: Path::root().index(index).key(field),
                kind,
                occurrences: Some(found),
            });
        };
        if day > 0 {
            claim(
                "date",
                ValueKind::Date,
                source.find_date(jiff::civil::date(2026, 3, day)),
            );
        }
        claim("text", ValueKind::Text, source.find_text(name));
        let kind = ValueKind::Number {
            value,
            sign: SignRule::ByDirection,
        };
        claim("amount", kind, source.find_signed(&value.to_string()));
    }
    let mut placement = Placement::new(Some(&source), &claims);
    let faults = placement.faults.into_iter();
    Aligned {
        faults: faults
            .map(|fault| (fault.path.to_string(), fault.problem))
            .collect(),
        table: placement.tables.remove(0),
        source,
    }
}

fn faults(text: &str, rows: &[Payment<'_>]) -> Vec<String> {
    align(text, rows)
        .faults
        .into_iter()
        .map(|(path, _)| path)
        .collect()
}

/// The faults after one row is replaced. The rows as they are must have none.
fn faults_with(text: &str, rows: &[Payment<'_>], at: usize, wrong: Payment<'_>) -> Vec<String> {
    assert_eq!(align(text, rows).faults, [], "{text}");
    let mut rows = rows.to_vec();
    rows[at] = wrong;
    faults(text, &rows)
}

impl Aligned {
    fn inquiry(&self) -> Inquiry {
        let item = ItemKinds {
            has_number: true,
            has_date: true,
        };
        let mut pattern = RowPattern::new(Scope::InRecord, item);
        let mut coverage = Coverage::default();
        for row in &self.table.rows {
            pattern.learn(&self.source, row);
            coverage.add_row(&self.source, row);
        }
        coverage.add_totals(&self.source, &pattern, &self.table);
        let unused = coverage.unused_lines(&self.source, &pattern, 0..self.source.lines().len());
        Inquiry::new(&self.source, &self.table, unused)
    }

    /// The numbers of the lines that are in doubt.
    fn doubts(&self) -> Vec<usize> {
        let mut inquiry = self.inquiry();
        inquiry.give_up();
        let lines = inquiry.findings.unanswered.iter();
        lines
            .map(|it| self.source.lines()[it.line].number)
            .collect()
    }
}

const STATEMENT: &str = "Date Details Amount Balance
02.03.2026 Corner grocer -31.20 968.80
08.03.2026 Bicycle repair -58.00 910.80
15.03.2026 Book fair -22.75 888.05
25.03.2026 Wages 1,750.00 2,638.05
";
const PAYMENTS: [Payment<'_>; 4] = [
    (2, "Corner grocer", -31.2),
    (8, "Bicycle repair", -58.0),
    (15, "Book fair", -22.75),
    (25, "Wages", 1750.0),
];

#[test]
fn right_rows_pass_in_any_order_and_raise_no_doubt() {
    let mut rows = PAYMENTS;
    for _ in 0..2 {
        let aligned = align(STATEMENT, &rows);
        assert_eq!(aligned.faults, []);
        assert_eq!(aligned.doubts(), [0; 0]);
        rows.reverse();
    }
}

#[test]
fn a_value_of_another_row_or_column_fails_at_its_own_path() {
    for (at, wrong, path) in [
        (0, (25, "Corner grocer", -31.2), "0.date"),
        (1, (2, "Bicycle repair", -58.0), "1.date"),
        (1, (8, "Corner grocer", -58.0), "1.text"),
        (1, (8, "Bicycle repair", -22.75), "1.amount"),
        (1, (8, "Bicycle repair", 910.8), "1.amount"),
        (3, (25, "Wages", -1750.0), "3.amount"),
        (3, PAYMENTS[2], "3"),
    ] {
        assert_eq!(faults_with(STATEMENT, &PAYMENTS, at, wrong), [path]);
    }
}

#[test]
fn swapped_amounts_both_fail_even_in_a_list_of_two() {
    let text = "Oak Books  12.50\nElm Tools  80.00\n";
    let swapped = [(0, "Oak Books", 80.0), (0, "Elm Tools", 12.5)];
    assert_eq!(faults(text, &swapped), ["0.amount", "1.amount"]);
}

#[test]
fn a_date_that_is_printed_once_holds_until_the_next() {
    let in_rows = "02.03.2026  Oak    1.50\n            Elm    2.50\n\
                   03.03.2026  Ash    3.50\n            Fir    4.50\n";
    let as_headings = "02.03.2026\nOak 1.50\nElm 2.50\n03.03.2026\nAsh 3.50\nFir 4.50\n";
    let rows = [
        (2, "Oak", 1.5),
        (2, "Elm", 2.5),
        (3, "Ash", 3.5),
        (3, "Fir", 4.5),
    ];
    for text in [in_rows, as_headings] {
        assert_eq!(
            faults_with(text, &rows, 3, (2, "Fir", 4.5)),
            ["3.date"],
            "{text}"
        );
        assert_eq!(
            faults_with(text, &rows, 1, (3, "Elm", 2.5)),
            ["1.date"],
            "{text}"
        );
        assert_eq!(
            faults_with(text, &rows, 2, (2, "Ash", 3.5)),
            ["2.date"],
            "{text}"
        );
        assert_eq!(align(text, &rows).doubts(), [0; 0]);
    }
}

#[test]
fn a_row_may_wrap_and_cross_a_page() {
    let text = "Mill Bank  Page 1\n02.03.2026  Oak Books      12.50   987.50\n\
        03.03.2026  Elm Tools and\n            Hardware       80.00   907.50\n\
        04.03.2026  Ash Dairy       7.25   900.25\n            Carried forward        900.25\n\
        \x0cMill Bank  Page 2\n            Brought forward        900.25\n            Ref 77\n\
        05.03.2026  Fir Garage     10.00   890.25\n";
    let rows = [
        (2, "Oak Books", 12.5),
        (3, "Elm Tools and Hardware", 80.0),
        (4, "Ash Dairy Ref 77", 7.25),
        (5, "Fir Garage", 10.0),
    ];
    assert_eq!(align(text, &rows).faults, []);
}

#[test]
fn a_text_may_not_take_the_start_of_the_next_row() {
    let text = "1.50 Oak Books\nElm Tools 2.50\n";
    let rows = [(0, "Oak Books", 1.5), (0, "Elm Tools", 2.5)];
    assert_eq!(
        faults_with(text, &rows, 0, (0, "Books Elm", 1.5)),
        ["0.text"]
    );
}

#[test]
fn equal_rows_take_a_line_each() {
    let text = "02.03.2026 Tram 2.90\n".repeat(50);
    let rows = vec![(2, "Tram", 2.9); 51];
    assert_eq!(faults(&text, &rows[..50]), [""; 0]);
    assert_eq!(faults(&text, &rows), ["50"]);
    assert_eq!(align(&text, &rows[..49]).doubts(), [50]);
}

#[test]
fn prose_is_not_held_to_lines() {
    let text = "In spring the club paid 20.00 to Ann for paint, and then Bob\n\
                got 30.00 for the boards, while in the autumn Cy\ngot 40.00 for all of the rest.";
    assert_eq!(
        faults(text, &[(0, "Ann", 20.0), (0, "Bob", 30.0), (0, "Cy", 40.0)]),
        [""; 0]
    );
}

#[test]
fn a_marker_or_a_column_gives_the_direction() {
    let marked = |debit: &str, credit: &str| {
        format!("Oak 12.50 {debit}\nElm 80.00 {credit}\nAsh 7.25 {debit}\n")
    };
    let rows = [(0, "Oak", -12.5), (0, "Elm", 80.0), (0, "Ash", -7.25)];
    for text in [
        marked("S", "H"),
        marked("DR", "CR"),
        marked("", "CR"),
        marked("Wn", "Ma"),
        "Oak (12.50)\nElm 80.00\nAsh (7.25)\n".to_owned(),
        "Oak    12.50\nElm             80.00\nAsh     7.25\n".to_owned(),
        "| Oak | 12.50 | 0.00 |\n| Elm | 0.00 | 80.00 |\n| Ash | 7.25 | 0.00 |\n".to_owned(),
    ] {
        assert_eq!(
            faults_with(&text, &rows, 2, (0, "Ash", 7.25)),
            ["2.amount"],
            "{text}"
        );
        assert!(
            !faults_with(&text, &rows, 1, (0, "Elm", -80.0)).is_empty(),
            "{text}"
        );
        let turned = rows.map(|(day, name, amount)| (day, name, -amount));
        assert_eq!(
            faults(&text, &turned),
            [""; 0],
            "either side may be the negative one"
        );
    }
    let tax_codes = rows.map(|(day, name, amount)| (day, name, amount.abs()));
    assert_eq!(faults(&marked("A", "B"), &tax_codes), [""; 0]);
}

#[test]
fn the_header_shows_a_credit_column_that_no_row_fills() {
    let text = "Details    Debit    Credit\nOak        12.50\nElm        80.00\nAsh         7.25\n";
    let rows = [(0, "Oak", -12.5), (0, "Elm", -80.0), (0, "Ash", -7.25)];
    assert_eq!(faults_with(text, &rows, 1, (0, "Elm", 80.0)), ["1.amount"]);
}

#[test]
fn each_row_that_is_left_out_is_doubted() {
    for left_out in 0..PAYMENTS.len() {
        let mut rows = PAYMENTS.to_vec();
        rows.remove(left_out);
        assert_eq!(align(STATEMENT, &rows).doubts(), [left_out + 2]);
    }
}

#[test]
fn the_rest_of_a_line_is_doubted_if_it_reads_like_a_row() {
    let side_by_side = "Oak 1.50   Elm 2.50\nAsh 3.50   Fir 4.50\n";
    let left = [(0, "Oak", 1.5), (0, "Ash", 3.5)];
    assert_eq!(align(side_by_side, &left).doubts(), [1, 2]);
    let all = [left[0], (0, "Elm", 2.5), left[1], (0, "Fir", 4.5)];
    assert_eq!(faults(side_by_side, &all), [""; 0]);
    assert_eq!(align(side_by_side, &all).doubts(), [0; 0]);
    assert_eq!(
        align("Oak 1.50 Balance 9.00\nAsh 3.50 Balance 5.50\n", &left).doubts(),
        [0; 0]
    );
}

#[test]
fn a_unit_price_that_equals_the_amount_makes_no_second_row() {
    let text = "Oak  1.50  1 pcs  7 %  1.50\nAsh  3.50  1 box  19 %  3.50\n";
    assert_eq!(
        align(text, &[(0, "Oak", 1.5), (0, "Ash", 3.5)]).doubts(),
        [0; 0]
    );
}

#[test]
fn a_total_is_doubted_only_as_a_row() {
    let text = "02.03.2026 Oak 1.50\n03.03.2026 Elm 2.50\nZusammen 4.00\n";
    let rows = [(2, "Oak", 1.5), (3, "Elm", 2.5), (3, "Zusammen", 4.0)];
    assert_eq!(align(text, &rows[..2]).doubts(), [0; 0]);
    assert_eq!(align(text, &rows).doubts(), [3]);
}

#[test]
fn an_answer_counts_only_if_it_affirms_the_sound_rows() {
    let aligned = align(STATEMENT, &PAYMENTS[..3]);
    let source = &aligned.source;
    let asked = aligned.inquiry().next_lines(source);
    assert_eq!(
        asked.iter().map(|it| it.line).collect::<Vec<_>>(),
        [2, 3, 4]
    );
    let findings = |answer: &[(usize, bool)]| {
        let mut inquiry = aligned.inquiry();
        inquiry.answer(
            source,
            &answer.iter().copied().collect::<HashMap<_, _>>(),
            &mut HashMap::new(),
        );
        let found = inquiry.findings;
        [
            found.items.len(),
            found.passed_over.len(),
            found.unanswered.len(),
        ]
    };
    assert_eq!(findings(&[(3, true), (4, true), (5, true)]), [1, 0, 0]);
    assert_eq!(findings(&[(3, true), (4, true), (5, false)]), [0, 1, 0]);
    assert_eq!(findings(&[(3, false), (4, true), (5, false)]), [0, 0, 1]);
    assert_eq!(findings(&[(3, true), (4, true)]), [0, 0, 1]);
}
