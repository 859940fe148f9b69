//! A repair may not lose what was found in the source.

use repair_core::Extractable;
use serde_json::{Value, json};

use crate::run;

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
                r#"'owner': [missing] must still hold "Platform""#,
            ),
            (
                service(80, "Platform", &["edge"]),
                r#"'tags': [missing] must still hold "eu""#,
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
