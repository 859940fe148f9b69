use repair_core::evaluate::{Labelled, Report};
use repair_core::provider::Client;
use repair_core::{DateOrder, Extractable, Extractor};
use repair_tests::server::Response;
use serde::Serialize;
use serde_json::json;

use crate::support::{Desk, asked, read_bill, reply};

/// The model is sure of what it reads rightly. It doubts its reading of `Elm`, whose label differs.
fn desk() -> Desk {
    let desk = Desk::with(|request| {
        let text = read_bill(request).to_string();
        let logprob = if asked(request).contains("Elm") {
            -2.0
        } else {
            -0.01
        };
        let tokens = text
            .chars()
            .map(|it| json!({"token": it, "logprob": logprob}));
        let mut choice = json!({"message": {"content": text}, "finish_reason": "stop"});
        if request.json()["logprobs"] == true {
            choice["logprobs"] = json!({"content": tokens.collect::<Vec<_>>()});
        }
        let usage = json!({"prompt_tokens": 100, "completion_tokens": 20});
        Response::json(200, json!({"choices": [choice], "usage": usage}))
    });
    let labels = (0..40).map(|id| {
        let (printed, label) = if id < 8 {
            ("Elm", "E.L.M.")
        } else {
            ("Oak", "Oak")
        };
        let text = format!("Shop {printed} wants {id}");
        json!({"id": id, "text": text, "record": {"shop": label, "amount": id}}).to_string()
    });
    desk.write("labels", labels.collect::<Vec<_>>().join("\n"));
    desk
}

fn evaluate(desk: &Desk, options: &str) -> (String, Report) {
    let ran = desk.run(&format!(
        "evaluate -s bill.json labels --json report {options}"
    ));
    (
        ran.exits(0).out,
        serde_json::from_str(&desk.read("report")).unwrap(),
    )
}

#[test]
fn the_report_is_a_table_a_file_and_a_page() {
    let desk = desk();
    let (table, report) = evaluate(&desk, "--skip 6 --limit 5 --html page --record replies");
    assert_eq!(
        (report.documents(), report.valid_but_wrong(), report.cost()),
        (5, 2, None)
    );
    assert!(
        table.contains("E.L.M.") && desk.read("page").contains("E.L.M."),
        "{table}"
    );

    let options = "--skip 6 --limit 5 --replay replies --ignore-punctuation shop --price 1000,0";
    let (_, report) = evaluate(&desk, options);
    assert_eq!(
        (
            report.valid(),
            report.valid_but_wrong(),
            desk.server.calls()
        ),
        (5, 0, 5)
    );
    assert!((report.cost().unwrap() - 0.5).abs() < 1e-9);

    desk.run("evaluate -s bill.json labels --replay replies")
        .exits(1);
    desk.run("evaluate -s bill.json labels --ignore-punctuation shp")
        .exits(1)
        .says("shp");
    desk.run("evaluate -s bill.json labels --html labels")
        .exits(1)
        .says("two purposes");
    assert_eq!(desk.server.calls(), 5);
}

#[test]
fn a_comparison_fails_only_if_asked_to_and_a_document_got_worse() {
    let desk = desk();
    let (alone, _) = evaluate(&desk, "--limit 2 --ignore-punctuation shop");
    let compare = |options| {
        desk.run(&format!(
            "evaluate -s bill.json labels --limit 2 --against report{options}"
        ))
    };
    assert!(compare("").exits(0).out.contains("worse") && !alone.contains("worse"));
    compare(" --fail-if-worse").exits(3);
    compare(" --fail-if-worse --ignore-punctuation shop").exits(0);
}

#[test]
fn a_calibrated_gate_holds_back_what_the_model_doubts() {
    let desk = desk();
    let (table, _) = evaluate(&desk, "--calibrate 0.1 --save-gate gate --holdout");
    assert!(
        table.contains("Calibrated on 20 documents, tried on 20"),
        "{table}"
    );

    desk.write("a", "Shop Oak wants 5");
    desk.write("b", "Shop Elm wants 5");
    let ran = desk.run("extract -s bill.json a b --gate gate").exits(3);
    assert_eq!(ran.column("status"), ["valid", "low_confidence"]);
    assert!(ran.column("score")[0].as_f64().unwrap() > 0.9);
    desk.run("extract -s bill.json a b --gate gate -m openai/other")
        .exits(1)
        .says("the gate does not fit");
}

#[test]
fn too_few_labels_give_the_report_and_no_gate() {
    let desk = desk();
    let ran = desk.run(
        "evaluate -s bill.json labels --limit 9 --calibrate 0.01 --save-gate gate --json report",
    );
    assert!(ran.exits(1).says("error: ").out.contains("E.L.M."));
    assert!(desk.path("report").exists() && !desk.path("gate").exists());
}

#[test]
fn the_measured_schema_sends_what_its_type_would() {
    #[derive(Extractable, Serialize)]
    struct Receipt {
        #[extract(grounded)]
        company: String,
        #[extract(grounded)]
        date: jiff::civil::Date,
        #[extract(grounded)]
        address: String,
        #[extract(range = 0.., grounded)]
        total: f64,
    }
    let desk = Desk::with(|request| {
        let total = if request.index % 2 == 0 { -3.0 } else { 9.5 };
        reply(&json!({"company": "Oak", "date": "2026-04-03", "address": "Elm St", "total": total}))
    });
    let label = json!({"text": "Oak\nElm St\n03/04/2026\n9.50", "gold": {"total": "9.50"}});
    desk.write("labels", label.to_string());
    desk.write(
        "receipt.json",
        include_str!("../../../measure/receipt.schema.json"),
    );
    desk.run("evaluate labels -s receipt.json --date-order dmy --max-tokens 300")
        .exits(0);

    let client = Client::new("openai/small").unwrap();
    let client = client
        .base_url(&format!("{}/v1", desk.server.url()))
        .unwrap();
    let extractor = Extractor::new(client)
        .date_order(DateOrder::DayFirst)
        .max_tokens(300);
    let labels = Labelled::read(desk.path("labels")).unwrap();
    let report = extractor.evaluate::<Receipt>(labels, 1);
    assert_eq!(desk.runtime.block_on(report).unwrap().valid(), 1);
    let bodies: Vec<_> = desk
        .server
        .requests()
        .into_iter()
        .map(|it| it.body)
        .collect();
    assert_eq!(bodies[..2], bodies[2..]);
}
