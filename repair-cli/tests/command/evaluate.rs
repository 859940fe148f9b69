use repair_core::evaluate::{Labelled, Report};
use repair_core::provider::Client;
use repair_core::{DateOrder, Extractable, Extractor};
use repair_tests::server::Response;
use serde::Serialize;
use serde_json::json;

use crate::support::{Desk, Ran, asked, read_bill, reply};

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
fn a_comparison_that_shares_no_document_fails_before_any_call() {
    let desk = desk();
    evaluate(&desk, "--limit 2");
    desk.run("evaluate -s bill.json labels --skip 2 --against report --fail-if-worse")
        .exits(1)
        .says("nothing to compare");
    assert_eq!(desk.server.calls(), 2);
}

#[test]
fn a_wrong_key_stops_it_at_once_and_leaves_the_old_report() {
    let labels = desk().read("labels");
    let desk = Desk::with(|_| Response::json(401, json!({"error": {"message": "bad key"}})));
    desk.write("labels", labels);
    desk.write("report", "old");
    desk.run("evaluate -s bill.json labels -j 1 --json report")
        .exits(1)
        .says("authentication failed");
    assert_eq!((desk.server.calls(), &*desk.read("report")), (1, "old"));
}

#[test]
fn calibration_without_scores_is_refused_as_early_as_can_be() {
    let labels = desk().read("labels");
    let desk = Desk::new();
    desk.write("labels", labels);
    let calibrate = "evaluate -s bill.json labels --calibrate 0.1";
    let mut claude = desk.command(&format!("{calibrate} -m anthropic/claude-sonnet-5-5"));
    claude.env("ANTHROPIC_BASE_URL", desk.server.url());
    claude.env("ANTHROPIC_API_KEY", "none");
    Ran::of(claude.spawn().unwrap()).exits(1).says("--samples");
    assert_eq!(desk.server.calls(), 0);

    desk.run(calibrate).exits(1).says("repair train");
    assert_eq!(desk.server.calls(), 1);
    desk.run(&format!("{calibrate} --samples 1 --limit 3"))
        .exits(1)
        .says("too few labels");
}

#[test]
fn labels_as_a_spreadsheet_keeps_them_score_a_right_answer_right() {
    let schema = json!({"type": "object", "required": ["day", "paid"], "properties":
        {"day": {"type": "string", "format": "date"}, "paid": {"type": "boolean"}}});
    let desk = Desk::with(|_| reply(&json!({"day": "2026-03-04", "paid": true})));
    desk.write("paid.json", schema.to_string());
    desk.write("a.txt", "Paid on 4 March 2026");
    let line = json!({"file": "a.txt", "record": {"day": "2026-03-04", "paid": "Yes"}});
    desk.write("l.jsonl", line.to_string());
    desk.write("l.csv", "file,day,paid\na.txt,2026-03-04,TRUE\n");
    for labels in ["l.jsonl", "l.csv"] {
        desk.run(&format!("evaluate -s paid.json {labels} --json report"))
            .exits(0);
        let report: Report = serde_json::from_str(&desk.read("report")).unwrap();
        assert_eq!((report.right_values(), report.wrong_values()), (2, 0));
    }
}

#[test]
fn a_workbook_is_read_by_what_its_cells_store() {
    use rust_xlsxwriter::{Format, Workbook};

    let schema = json!({"type": "object", "properties": {
        "day": {"type": "string", "format": "date"}, "paid": {"type": "boolean"},
        "amount": {"type": "number"}, "code": {"type": "string"}}});
    let record = json!({"day": "2026-03-04", "paid": true, "amount": 1250.125, "code": "00042"});
    let desk = Desk::with(move |_| reply(&record));
    desk.write("paid.json", schema.to_string());

    let mut book = Workbook::new();
    book.add_worksheet().write(0, 0, "Notes").unwrap();
    let sheet = book.add_worksheet();
    sheet.write(0, 0, "Labels of March").unwrap();
    sheet
        .write_row(2, 1, ["Text", "Day", "Paid", "Amount", "Code"])
        .unwrap();
    sheet.write(4, 1, "Shop Oak\nwants 5").unwrap();
    sheet.write(4, 3, true).unwrap();
    for (column, value, format) in [
        (2, 46085.0, "m/d/yy"),
        (4, 1250.125, "#,##0"),
        (5, 42.0, "00000"),
    ] {
        let format = Format::new().set_num_format(format);
        sheet.write_with_format(4, column, value, &format).unwrap();
    }
    book.save(desk.path("l.xlsx")).unwrap();

    desk.run("evaluate -s paid.json l.xlsx --date-order dmy --json report")
        .exits(0);
    let report: Report = serde_json::from_str(&desk.read("report")).unwrap();
    assert_eq!((report.right_values(), report.wrong_values()), (4, 0));
    assert!(asked(&desk.server.requests()[0]).contains("Shop Oak\nwants 5"));
}

#[test]
fn the_files_of_labels_open_as_they_do_for_extract() {
    let desk = Desk::new();
    let locked = include_bytes!("../../../tests/behaviour/reading/pdf/cases/password.pdf");
    desk.write("locked.pdf", locked);
    desk.write("l.csv", "file;amount\nlocked.pdf;1.250\n");
    let evaluate = "evaluate -s bill.json l.csv --approved l.csv --no-ocr";
    desk.run(evaluate).exits(1).says("password");
    let opened = format!("{evaluate} --password sesame");
    desk.run(&opened).exits(1).says("could be two numbers");
    assert_eq!(desk.server.calls(), 0);
    let ran = desk.run(&format!("{opened} --locale de-DE --json report"));
    ran.exits(0);
    assert!(desk.read("report").contains(r#""label":"1250""#));
}

#[cfg(unix)]
#[test]
fn reports_are_for_their_owner_alone() {
    use std::os::unix::fs::PermissionsExt;

    let desk = desk();
    evaluate(&desk, "--limit 1 --html page");
    for name in ["report", "page"] {
        let mode = desk.path(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600, "{name}");
    }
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
