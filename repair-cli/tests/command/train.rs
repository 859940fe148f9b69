use serde_json::{Value, json};

use crate::support::{Desk, read_bill, reply};

fn text(number: usize) -> String {
    let shop = ["Oak", "Elm", "Ash"][number % 3];
    format!(
        "Shop {shop} wants {}.00\nDelivery 7.50\nTo pay {}.50\n",
        100 + number,
        107 + number
    )
}

fn record(number: usize) -> Value {
    let amount: f64 = format!("{}.5", 107 + number).parse().unwrap();
    json!({"shop": (["Oak", "Elm", "Ash"][number % 3]), "amount": amount})
}

/// The model gives no log-probabilities, and always takes the amount before delivery.
fn desk(labels: usize) -> Desk {
    let desk = Desk::new();
    let labels = (0..labels).map(|id| json!({"id": id, "text": text(id), "record": record(id)}));
    let lines: Vec<_> = labels.map(|label| label.to_string()).collect();
    desk.write("labels", lines.join("\n"));
    desk.write("new.txt", text(200));
    desk
}

const TRAIN: &str = "train -s bill.json labels --max-error 0.1 --save-gate gate";
const EXTRACT: &str = "extract -s bill.json new.txt --gate gate";

#[test]
fn a_trained_gate_overrules_the_model_and_the_row_says_so() {
    let desk = desk(40);
    let out = desk.run(&format!("{TRAIN} --html page")).exits(0).out;
    for words in ["the model", "the ranker", "both together", "at most 10.0%"] {
        assert!(out.contains(words), "{words:?} in {out}");
    }
    assert_eq!(desk.server.calls(), 40);
    assert_eq!(desk.read("page").matches("<svg").count(), 3);

    let ran = desk.run(EXTRACT).exits(0);
    assert_eq!(ran.column("record"), [record(200)]);
    assert_eq!(
        ran.column("replaced"),
        [json!([{"path": "amount", "before": 300.0, "after": 307.5}])]
    );
    desk.run(&format!("{EXTRACT} -m openai/other"))
        .exits(1)
        .says("train it again");
}

#[test]
fn the_model_is_skipped_only_by_a_gate_that_was_trained_for_it() {
    let desk = desk(40);
    let train = format!("{TRAIN} --record replies");
    desk.run(&train).exits(0);
    assert_eq!(desk.run(EXTRACT).column("skipped_model"), [Value::Null]);
    assert_eq!(desk.server.calls(), 41);

    let out = desk.run(&format!("{train} --skip-model")).exits(0).out;
    assert!(out.contains("calls saved"), "{out}");
    let ran = desk.run(EXTRACT).exits(0);
    assert_eq!(ran.column("record"), [record(200)]);
    assert_eq!(ran.column("skipped_model"), [json!(true)]);
    assert_eq!(desk.server.calls(), 41);
}

#[test]
fn what_cannot_give_a_gate_is_refused_before_any_call() {
    let desk = desk(20);
    desk.run(TRAIN).exits(1).says("Label at least 9 more");
    desk.run(&format!("{TRAIN} --gate labels")).exits(2);
    desk.run("train -s bill.json labels --max-error 0.2 --save-gate labels")
        .exits(1)
        .says("two purposes");

    let with_category = json!({"type": "object", "properties": {
        "shop": {"enum": ["Oak", "Elm", "Ash"]}, "amount": {"type": "number"}}});
    desk.write("sorted.json", with_category.to_string());
    desk.run("train -s sorted.json labels --max-error 0.2 --skip-model")
        .exits(1)
        .says("`shop`");
    assert_eq!(desk.server.calls(), 0);
    assert!(!desk.path("gate").exists());
}

#[test]
fn labels_that_do_not_bear_out_the_bound_give_the_figures_and_no_gate() {
    let desk = Desk::with(|request| reply(&read_bill(request)));
    let labels = (0..30).map(|id| {
        let unprinted = json!({"shop": format!("Branch {id}"), "amount": 100 + id});
        json!({"id": id, "text": text(id), "record": unprinted}).to_string()
    });
    desk.write("labels", labels.collect::<Vec<_>>().join("\n"));
    let ran = desk.run(TRAIN).exits(1).says("no threshold");
    assert!(ran.out.contains("whole records"), "{ran:#?}");
    assert!(!desk.path("gate").exists());
}
