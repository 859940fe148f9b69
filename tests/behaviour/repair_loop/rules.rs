//! The cases of `rules.jsonl`, and what the loop does with `warn`, `review` and `computed`.

use repair_core::{
    Context, Example, Expects, Extractable, Issue, Outcome, Repair, Schema, Settings, Step,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::repair_loop::{run, run_with};

#[derive(Deserialize)]
struct Case {
    id: String,
    schema: Value,
    text: String,
    /// The model's replies in turn. It repeats the last.
    replies: Vec<Value>,
    /// Its answer in any new conversation.
    truth: Option<Value>,
    status: String,
    path: Option<String>,
    #[serde(default)]
    record: Map<String, Value>,
    calls: Option<usize>,
    #[serde(default)]
    warnings: usize,
}

/// The outcome, and the number of calls.
fn outcome_of(case: &Case, schema: &Schema) -> (Outcome<Value>, usize) {
    let mut repair = Repair::for_schema(schema, case.text.as_str(), Settings::new());
    let mut calls = 0;
    loop {
        let in_turn = &case.replies[calls.min(case.replies.len() - 1)];
        let reply = match (repair.request().expects, &case.truth) {
            (Expects::SecondReading, Some(truth)) => truth,
            _ => in_turn,
        };
        calls += 1;
        match repair.reply(reply.to_string()) {
            Step::Ask(next) => repair = next,
            Step::Done(outcome) => return (outcome, calls),
        }
    }
}

#[test]
fn every_case_ends_as_it_should_also_under_its_stored_schema() {
    let lines = include_str!("rules.jsonl").lines();
    let cases: Vec<Case> = lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(cases.len(), 29);
    for case in &cases {
        let id = &case.id;
        let loaded = Schema::from_json_schema(&case.schema.to_string()).expect(id);
        let stored = serde_json::to_string(&loaded).unwrap().parse().expect(id);
        for schema in [loaded, stored] {
            let (outcome, calls) = outcome_of(case, &schema);
            assert_eq!(case.calls.unwrap_or(calls), calls, "{id}");
            match outcome.into_result() {
                Ok(done) => {
                    assert_eq!(case.status, "valid", "{id}");
                    assert_eq!(done.warnings.len(), case.warnings, "{id}");
                    for (key, value) in &case.record {
                        assert_eq!(done.value[key], *value, "{id}");
                    }
                }
                Err(ended) => {
                    let statuses = ["not_valid", ended.status.as_str()];
                    assert!(statuses.contains(&case.status.as_str()), "{id}: {ended}");
                    let mut paths = ended.issues.iter().map(Issue::path);
                    let is_at = |due: &String| paths.any(|path| path == due.as_str());
                    assert!(case.path.as_ref().is_none_or(is_at), "{id}: {ended}");
                }
            }
        }
    }
}

#[derive(Debug, Extractable)]
struct Order {
    #[extract(range = 1..=99, warn(range = ..=12))]
    qty: u32,
    price: f64,
    #[extract(computed = qty * price, review(range = ..=777))]
    extension: f64,
    #[extract(length = 1..)]
    shop: String,
}

#[test]
fn the_model_hears_nothing_of_a_warning_a_review_or_a_computed_field() {
    let example = Example::new(
        "2 at 3",
        r#"{"qty": 2, "price": 3, "extension": 6, "shop": "Elm"}"#,
    );
    let settings = Settings::new().examples([example]);
    let replies = ["", "Oak"].map(|shop| json!({"qty": 20, "price": 50, "shop": shop}).to_string());
    let run = run_with::<Order>(settings, "20 at 50 from Oak", replies);
    run.assert_ends("needs_review", 2);
    assert_eq!(run.issues(), ["extension needs_review"]);
    let sent = format!("{} {}", run.requests[1].system, run.feedback(1));
    assert!(
        sent.contains(r#"{"qty":2,"price":3,"shop":"Elm"}"#),
        "{sent}"
    );
    for secret in ["extension", "777", "12", "review"] {
        assert!(!sent.contains(secret), "{sent}");
    }
    let case = run.outcome.case().unwrap();
    assert_eq!(case.warnings.len(), 1);
    assert_eq!(case.json.as_ref().unwrap()["extension"], 1000.0);
}

#[test]
fn a_review_lapses_with_the_value_that_called_for_it() {
    let replies = [200, 2].map(|qty| json!({"qty": qty, "price": 50, "shop": "Oak"}).to_string());
    let run = run::<Order>("2 at 50 from Oak", replies);
    run.assert_ends("valid", 2);
    assert!(run.outcome.into_result().unwrap().warnings.is_empty());
}

#[test]
fn a_patch_opens_the_values_that_a_failing_row_reads() {
    #[derive(Debug, Extractable)]
    struct Row {
        amount: f64,
        balance: f64,
    }

    #[derive(Debug, Extractable)]
    #[extract(check(all(rows.balance == previous(rows.balance) + rows.amount)))]
    struct Statement {
        rows: Vec<Row>,
    }
    let rows = [(1, 1), (1, 2), (7, 3), (1, 4)].map(|(a, b)| json!({"amount": a, "balance": b}));
    let replies = [json!({"rows": rows}), json!({"rows.2.amount": 1})].map(|it| it.to_string());
    let settings = Settings::new().patch_above(0).guard(false);
    let run = run_with::<Statement>(settings, "a statement", replies);
    run.assert_ends("valid", 2);
    let patched = &run.outcome.transcript().attempts()[1].patched;
    assert_eq!(
        patched[..],
        ["rows.2.balance", "rows.1.balance", "rows.2.amount"]
    );
    assert!(run.outcome.into_result().unwrap().unchecked.is_empty());
}

#[test]
fn a_patch_opens_the_fields_that_a_function_says_it_reads() {
    struct Freight(f64);

    fn adds_up(bill: &Bill, context: &Context) -> Result<(), Issue> {
        context.reads(["net", "total"]);
        let gap = bill.net + context.get::<Freight>()?.0 - bill.total;
        (gap.abs() < 0.005)
            .then_some(())
            .ok_or_else(|| Issue::custom("must add up").at("total"))
    }

    #[derive(Debug, Extractable)]
    #[extract(validate = adds_up)]
    struct Bill {
        shop: String,
        net: f64,
        total: f64,
    }
    let settings = Settings::new()
        .context(Freight(5.0))
        .patch_above(0)
        .guard(false);
    let replies = [
        r#"{"shop": "Oak Cafe", "net": 1, "total": 15}"#,
        r#"{"net": 10}"#,
    ];
    let run = run_with::<Bill>(settings, "a bill", replies);
    run.assert_ends("valid", 2);
    assert_eq!(
        run.outcome.transcript().attempts()[1].patched[..],
        ["total", "net"]
    );
}
