//! Disputed readings, missed lines and the ranker's candidates, as values to take with one edit.

use repair_core::dead_letter::{Letter, Redacted, Store};
use repair_core::provider::Scripted;
use repair_core::review::{Alternative, Work};
use repair_core::{Extractable, Extractor, Status};
use serde_json::{Value, json};

use crate::review::support::{BILL, Bill, Office, READ, Tab, letter_of};

/// As in `total 12 at 12.00`.
fn told(value: &Alternative, text: &str) -> String {
    let places: Vec<_> = value.spans.iter().map(|span| &text[span.clone()]).collect();
    let json = value.json.as_deref().unwrap_or("none");
    format!("{} {json} at {}", value.path, places.join("+"))
}

fn with(letter: &Letter, fields: &Value) -> Letter {
    let mut json: Value = letter.to_json().parse().unwrap();
    for (key, value) in fields.as_object().unwrap() {
        json[key] = value.clone();
    }
    Letter::from_json(json.to_string()).unwrap()
}

async fn work_on(letter: &Letter) -> Work {
    let office = Office::new();
    office.post("a", letter).await;
    office.review::<Bill>().work("a").await.unwrap()
}

#[tokio::test]
async fn a_dispute_is_about_one_value_or_one_row_and_says_where_each_reading_stands() {
    let mut letter = letter_of::<Bill>(BILL, &[READ]).await;
    let repair = READ.replace(r#"{"item":"Desk","amount":1000.10},"#, "");
    letter.answers[0].text = repair.replace("240.00", "99").replace("1420.10", "240");
    let work = work_on(&letter).await;
    let readings: Vec<_> = work
        .disputes
        .iter()
        .flatten()
        .map(|it| told(it, BILL))
        .collect();
    assert_eq!(
        readings,
        [
            r#"lines.0 {"item":"Desk","amount":1000.10} at Desk+1,000.10"#,
            "lines.0 none at ",
            "lines.1.amount 240.00 at 240.00",
            "lines.1.amount 99 at ",
            "total 1420.10 at 1,420.10",
            "total 240 at 240.00",
        ]
    );
    let printed = work.disputes[1].each_ref().map(|it| it.is_printed);
    assert_eq!(printed, [Some(true), Some(false)]);

    (letter.record, letter.answers[0].text) = (Some(repair), READ.to_owned());
    let [[lacking, added]] = &work_on(&letter).await.disputes[..] else {
        panic!("not one")
    };
    assert_eq!((&lacking.json, added.before), (&None, Some(0)));
}

#[derive(Debug, Extractable)]
struct Account {
    rows: Vec<Entry>,
}

#[derive(Debug, Extractable)]
struct Entry {
    #[extract(grounded)]
    day: jiff::civil::Date,
    #[extract(grounded)]
    payee: String,
    #[extract(grounded)]
    debit: Option<f64>,
    #[extract(grounded)]
    credit: Option<f64>,
    currency: String,
}

const ACCOUNT: &str = "\
Date        Payee            Debit     Credit
2026-01-02  Oak Books        12.50
2026-01-03  Studio 54 Ltd            1,080.00
2026-01-04  Ash Dairy                    7.25
2026-01-05  Elm Tools         3.10
";

#[tokio::test]
async fn a_missed_line_becomes_a_row_in_its_place_with_one_edit() {
    let entry = |day: u8, payee, debit: Option<f64>, credit: Option<f64>| json!({"day": format!("2026-01-0{day}"), "payee": payee, "debit": debit, "credit": credit, "currency": "EUR"});
    let rows = [
        entry(2, "Oak Books", Some(12.5), None),
        entry(4, "Ash Dairy", None, Some(7.25)),
        entry(5, "Elm Tools", Some(3.1), None),
    ];
    let reply = json!({"rows": rows}).to_string();
    let extractor = Extractor::new(Scripted::new([reply.as_str(); 6]));
    let outcome = extractor.extract::<Account>(ACCOUNT).await.unwrap();
    let letter = Letter::from(outcome.case().unwrap());
    assert_eq!(letter.status, Status::RowsMissed);
    let office = Office::new();
    office.post("a", &letter).await;
    let review = office.review::<Account>();

    let work = review.work("a").await.unwrap();
    let [missed] = &work.missed[..] else {
        panic!("{work:?}")
    };
    let row = r#"{"day":"2026-01-03","payee":"Studio 54 Ltd","credit":1080.00,"currency":"EUR"}"#;
    assert_eq!(
        (missed.json.as_deref(), missed.before),
        (Some(row), Some(1))
    );
    let insert = json!({"op": "insert", "path": missed.path, "before": missed.before, "json": row});
    let work = Tab::of("clerk-1").edit(&review, [insert]).await;
    assert!(work.missed.is_empty() && work.doubts.is_empty() && work.can_be_approved());
}

#[tokio::test]
async fn a_missed_line_without_columns_is_read_like_its_neighbour() {
    let text = "02.07.2024 03.07.2024 Oak Books 12,50 100,00\n01.07.2024 04.07.2024 Elm 3,10 96,90";
    let reply = r#"{"rows":[{"day":"2024-07-02","payee":"Oak Books","debit":12.5}]}"#;
    let start = text.find("01.07").unwrap();
    let fields = json!({
        "missed": [{"start": start, "end": text.len()}],
        "issues": [{"path": ["rows"], "code": "missing", "expected": "lacks an item"}],
    });
    let office = Office::new();
    office
        .post(
            "a",
            &with(&letter_of::<Account>(text, &[reply]).await, &fields),
        )
        .await;
    let row = office
        .review::<Account>()
        .work("a")
        .await
        .unwrap()
        .missed
        .remove(0)
        .json;
    assert_eq!(
        row.unwrap(),
        r#"{"day":"2024-07-01","payee":"Elm","debit":3.10}"#
    );
}

async fn ranked() -> Letter {
    let at = BILL.find("240.00").unwrap();
    let span = json!({"start": at, "end": at + 6});
    let fields = json!({
        "candidates": [{"path": ["total"], "value": 240, "span": span, "score": 0.25}],
        "replaced": [{"path": ["shop"], "before": "Desk", "after": "Oak Ltd", "span": null}],
    });
    with(&letter_of::<Bill>(BILL, &[READ]).await, &fields)
}

#[tokio::test]
async fn candidates_and_replaced_values_have_their_places() {
    let work = work_on(&ranked().await).await;
    let (candidate, score) = &work.candidates[0];
    assert_eq!(
        (&*told(candidate, BILL), *score),
        ("total 240 at 240.00", 0.25)
    );
    assert_eq!(told(&work.replaced[0], BILL), r#"shop "Desk" at Desk"#);
}

#[tokio::test]
async fn a_hook_that_knows_nothing_of_candidates_leaks_none() {
    let office = Office::new();
    let store = Redacted::new(office.store.clone(), |letter| letter.document.parts.clear());
    store.write(&ranked().await).await.unwrap();
    let stored = std::fs::read_to_string(office.store.path()).unwrap();
    assert!(!stored.contains("candidates") && !stored.contains("replaced"));
}
