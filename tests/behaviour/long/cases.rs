//! Statements with the reply that a model gives and stands by, and how each must end.

use repair_core::{Expects, Outcome, Repair, Request, Schema, Settings, Step};
use repair_tests::statement::{Reader, asked_lines};
use serde_json::{Value, json};

use crate::long::extractor;

fn cases(jsonl: &str) -> impl Iterator<Item = Value> {
    jsonl
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
}

fn schema_of(case: &Value) -> Schema {
    Schema::from_json_schema(&case["schema"].to_string()).unwrap()
}

fn holds_item(case: &Value, line: usize) -> bool {
    case["item_lines"]
        .as_array()
        .unwrap()
        .contains(&line.into())
}

/// Of an excerpt, the model gives the rows of its reply whose text it is shown.
fn reply(case: &Value, shown: &str) -> String {
    match &case["reply"] {
        Value::Array(rows) if shown != case["text"] => {
            let is_shown = |row: &&Value| shown.contains(row["text"].as_str().unwrap());
            rows.iter()
                .filter(is_shown)
                .cloned()
                .collect::<Value>()
                .to_string()
        }
        whole => whole.to_string(),
    }
}

fn model(case: &Value) -> Reader {
    let (for_replies, for_lines) = (case.clone(), case.clone());
    Reader::new(move |shown, _| Ok(reply(&for_replies, shown).into()))
        .with_items_where(move |line, _| holds_item(&for_lines, line))
}

/// The case of a list as that of a record which has the list.
fn as_record(case: &Value) -> Value {
    let mut case = case.clone();
    if case["list"] == true {
        let rows = json!({"type": "array", "items": case["schema"]});
        case["schema"] =
            json!({"type": "object", "properties": {"rows": rows}, "required": ["rows"]});
        case["reply"] = json!({"rows": case["reply"]});
    }
    case
}

#[tokio::test]
async fn each_list_is_complete_only_if_it_is_right() {
    let lists: Vec<_> = cases(include_str!("rows.jsonl"))
        .filter(|it| it["list"] == true)
        .collect();
    assert_eq!(lists.len(), 13);
    for case in lists {
        let text = case["text"].as_str().unwrap();
        let listing = extractor(&model(&case)).extract_all_json(&schema_of(&case), text);
        let listing = listing.await.unwrap();
        let failed: Vec<_> = listing.failed.iter().map(ToString::to_string).collect();
        let is_right = case["expect"] == "valid";
        assert_eq!(
            listing.is_complete(),
            is_right,
            "{}: {failed:?} {:?}",
            case["id"],
            listing.missed
        );
        if is_right {
            assert_eq!(listing.items.len(), case["reply"].as_array().unwrap().len());
        }
    }
}

#[test]
fn each_record_is_valid_only_if_it_is_right_with_no_io() {
    let answer = |case: &Value, request: &Request| {
        if request.expects != Expects::Lines {
            return case["reply"].to_string();
        }
        let lines = asked_lines(request).into_iter();
        lines
            .map(|(line, _)| (format!("L{line}"), holds_item(case, line)))
            .collect::<Value>()
            .to_string()
    };
    let records: Vec<_> = cases(include_str!("rows.jsonl"))
        .map(|it| as_record(&it))
        .collect();
    assert_eq!(records.len(), 18);
    for case in records {
        let text = case["text"].as_str().unwrap();
        let mut repair = Repair::for_schema(&schema_of(&case), text, Settings::new());
        let outcome = loop {
            let reply = answer(&case, repair.request());
            match repair.reply(reply) {
                Step::Ask(next) => repair = next,
                Step::Done(outcome) => break outcome,
            }
        };
        let ending = outcome.case().map(ToString::to_string);
        match outcome {
            Outcome::Valid(_) => assert_eq!(case["expect"], "valid", "{}", case["id"]),
            Outcome::Escalated(_) => {
                assert_eq!(case["expect"], "not_valid", "{}: {ending:?}", case["id"]);
            }
            Outcome::Quarantined(_) => panic!("{}: {ending:?}", case["id"]),
        }
    }
}

/// Gives each item as far as it is shown, with null for a date that is not.
fn read_statement(shown: &str) -> Vec<Value> {
    let mut items = Vec::<Value>::new();
    let mut date = None;
    for line in shown
        .lines()
        .filter(|line| line.len() > 12 && !line.to_lowercase().contains("balance"))
    {
        let (day, rest) = line.split_at(12);
        let cells: Vec<_> = rest
            .split("  ")
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .collect();
        match cells[..] {
            [description, amount, _] => {
                if day.ends_with(" Mar 2026 ") {
                    date = Some(format!("2026-03-{}", &day[..2]));
                }
                let amount: f64 = amount.parse().unwrap();
                items.push(json!({"date": date, "description": description, "amount": amount}));
            }
            [reference] if reference.starts_with("Ref ") => {
                if let Some(item) = items.last_mut() {
                    item["description"] =
                        format!("{} {reference}", item["description"].as_str().unwrap()).into();
                }
            }
            _ => {}
        }
    }
    items
}

#[tokio::test]
async fn rows_keep_their_dates_and_their_ends_however_the_parts_are_cut() {
    for case in cases(include_str!("lists.jsonl")) {
        for max_tokens in [512, 1200, 4096] {
            let model = Reader::listing(read_statement)
                .with_items_where(|_, text| !text.contains("alance"));
            let extractor = extractor(&model).max_tokens(max_tokens);
            let listing =
                extractor.extract_all_json(&schema_of(&case), case["text"].as_str().unwrap());
            let listing = listing.await.unwrap();
            let id = format!("{} at {max_tokens}", case["id"]);
            assert!(
                listing.is_complete(),
                "{id}: {:?} {:?}",
                listing.missed,
                listing.failed.first().map(ToString::to_string)
            );
            assert_eq!(
                listing
                    .items
                    .into_iter()
                    .map(|it| it.value)
                    .collect::<Value>(),
                case["items"],
                "{id}"
            );
        }
    }
}
