//! A repair may not lose what was found in the source.

use repair_core::Extractable;
use serde_json::{Value, json};

use crate::repair_loop::run;

#[derive(Debug, Extractable)]
struct Service {
    #[extract(range = 1..)]
    port: u16,
    #[extract(grounded, length = 3..)]
    owner: Option<String>,
    #[extract(grounded, unique, length = ..=3)]
    tags: Vec<String>,
}

const NOTE: &str = "Port 80, run by Platform or Billing (QA). Tags: edge, eu, prod, beta";

fn service(port: u16, owner: impl Into<Value>, tags: &[&str]) -> String {
    json!({"port": port, "owner": owner.into(), "tags": tags}).to_string()
}

#[test]
fn a_lost_value_is_asked_for_again() {
    let right = service(80, "Platform", &["edge", "eu"]);
    let firsts = [
        service(0, "Platform", &["edge", "eu"]),
        service(80, "Platform", &["edge", "eu", "edge"]),
    ];
    for first in &firsts {
        for (lossy, line) in [
            (
                service(80, (), &["edge", "eu"]),
                r#"'owner': [missing] has lost "Platform""#,
            ),
            (
                service(80, "Platform", &["edge"]),
                r#"'tags': [missing] has lost "eu""#,
            ),
        ] {
            let run = run::<Service>(NOTE, [first, &lossy, &right]);
            run.assert_ends("valid", 3);
            assert!(run.feedback(2).contains(line), "{}", run.feedback(2));
        }
    }
}

#[test]
fn a_loss_cannot_be_spread_over_attempts() {
    let first = service(0, "Platform", &["edge"]);
    for between in [service(0, (), &["edge"]), "Sorry.".into()] {
        let run = run::<Service>(NOTE, [&first, &between, &service(80, (), &["edge"])]);
        run.assert_ends("circuit_breaker_tripped", 3);
        assert_eq!(run.issues(), ["owner missing"]);
    }
}

#[test]
fn a_value_may_be_replaced_or_go_for_a_reason() {
    let none: &[&str] = &[];
    for (first, second) in [
        (service(0, "Platform", none), service(80, "Billing", none)),
        (
            service(0, (), &["edge", "eu"]),
            service(80, (), &["EU", "edge"]),
        ),
        (service(80, "QA", none), service(80, (), none)),
        (
            service(80, (), &["edge", "west"]),
            service(80, (), &["edge"]),
        ),
        (
            service(80, (), &["edge", "eu", "prod", "beta"]),
            service(80, (), &["edge", "eu", "prod"]),
        ),
    ] {
        run::<Service>(NOTE, [first, second]).assert_ends("valid", 2);
    }
}

#[derive(Debug, Extractable)]
struct Order {
    #[extract(range = 1..)]
    number: u32,
    lines: Vec<Line>,
}

#[derive(Debug, Extractable)]
struct Line {
    #[extract(grounded)]
    text: String,
}

#[test]
fn of_two_lines_with_one_text_each_must_stay_if_the_document_has_both() {
    let order = |number: u32, count| {
        json!({"number": number, "lines": vec![json!({"text": "Oak desk"}); count]}).to_string()
    };
    let replies = [order(0, 2), order(7, 1), order(7, 1)];
    let twice = run::<Order>("Order 7\nOak desk\nOak desk", replies.clone());
    assert_eq!(twice.issues(), ["lines missing"]);
    run::<Order>("Order 7\nOak desk", replies).assert_ends("valid", 2);
}

#[derive(Debug, Extractable)]
struct Clause {
    #[extract(range = 1..)]
    number: u32,
    #[extract(grounded)]
    text: Option<String>,
}

fn clause(number: u32, text: impl Into<Value>) -> String {
    json!({"number": number, "text": text.into()}).to_string()
}

/// Documents, and a text whose words each has, but not together.
const SCATTERED: [(&str, &str, &str); 3] = [
    (
        "The buyer shall return, as agreed, all samples",
        "The buyer shall return all samples",
        "The buyer shall return",
    ),
    (
        "Der Käufer gibt, wie vereinbart, alle Muster zurück",
        "Der Käufer gibt alle Muster zurück",
        "alle Muster zurück",
    ),
    (
        "买方应按约定退还所有样品",
        "买方应退还所有样品",
        "退还所有样品",
    ),
];

#[test]
fn a_value_that_is_not_found_goes_to_a_person_whole_whatever_the_repair_takes_from_it() {
    for (document, whole, part) in SCATTERED {
        for repair in [json!(whole), json!(part), Value::Null] {
            let run = run::<Clause>(document, [clause(0, whole), clause(7, repair)]);
            run.assert_ends("unverified", 2);
            let held = run.outcome.case().unwrap().value.as_ref().unwrap();
            assert_eq!((held.number, held.text.as_deref()), (7, Some(whole)));
        }
    }
}

#[test]
fn a_required_value_that_is_given_up_comes_back_and_is_not_called_absent() {
    let (document, whole, _) = SCATTERED[0];
    let run = run::<Line>(
        document,
        [
            json!({"text": whole}).to_string(),
            r#"{"text":null}"#.into(),
        ],
    );
    run.assert_ends("unverified", 2);
    assert_eq!(run.issues(), ["text ungrounded", "text disputed"]);
}

#[test]
fn a_found_text_may_not_be_cut_unasked() {
    let replies = [
        clause(0, "14 Harbour Street, Leeds"),
        clause(7, "14 Harbour Street"),
    ];
    let run = run::<Clause>("Clause 7: ship to 14 Harbour Street, Leeds", replies);
    run.assert_ends("unverified", 2);
    assert_eq!(
        run.outcome.case().unwrap().json.as_ref().unwrap()["text"],
        "14 Harbour Street, Leeds"
    );
}

#[test]
fn what_the_document_lacks_may_be_dropped_or_replaced() {
    for (first, repair) in [
        ("Marlow Tiles Incorporated", json!("Marlow Tiles")),
        ("Marlowe Tiles", json!("Marlow Tiles")),
        ("Delivered by Northfield Haulage", Value::Null),
    ] {
        run::<Clause>(
            "Sold by Marlow Tiles",
            [clause(7, first), clause(7, repair)],
        )
        .assert_ends("valid", 2);
    }
}

#[test]
fn a_value_that_the_model_stands_by_is_not_raised_again() {
    let (document, whole, _) = SCATTERED[0];
    let replies = [clause(7, whole), clause(0, whole), clause(7, whole)];
    let run = run::<Clause>(document, replies);
    run.assert_ends("unverified", 3);
    assert!(
        !run.feedback(2).contains("ungrounded"),
        "{}",
        run.feedback(2)
    );
}

#[test]
fn a_text_may_be_given_up_unless_the_document_has_most_of_its_words() {
    for (owner, status) in [
        ("Platform Zebra", "valid"),
        ("Billing Platform Zebra", "unverified"),
    ] {
        let replies = [service(80, owner, &[]), service(80, (), &[])];
        run::<Service>(NOTE, replies).assert_ends(status, 2);
    }
}
