use std::time::Duration;

use repair_core::dead_letter::Jsonl;
use repair_core::{Extractable, Issues, Schema};
use repair_tests::server::Response;
use repair_tests::statement;
use serde_json::json;

use crate::support::{Desk, Ran, asked, read_bill, reply, rows};

const OAK: &str = "Shop Oak wants 9.50";

#[test]
fn rows_keep_the_order_of_the_input_and_of_the_schema() {
    let desk = Desk::with(|request| {
        let delay = if asked(request).contains("Oak") {
            100
        } else {
            0
        };
        reply(&read_bill(request)).after(Duration::from_millis(delay))
    });
    desk.write("z.txt", OAK);
    let ran = desk.pipe("Shop Elm wants 2.25", "extract -s bill.json z.txt -");
    let expected = r#"{"id":"z.txt","status":"valid","record":{"shop":"Oak","amount":9.5}}
{"id":"stdin","status":"valid","record":{"shop":"Elm","amount":2.25}}
"#;
    assert_eq!((ran.code, &*ran.out), (0, expected));
    assert_eq!(ran.err, "2 valid; 240 tokens\n");
    assert_eq!(desk.pipe(OAK, "extract -s bill.json -q").exits(0).err, "");
}

#[test]
fn a_wrong_reply_is_repaired_unless_there_is_one_attempt() {
    let desk = Desk::with(|request| {
        if asked(request).contains("type_mismatch") {
            reply(&json!({"shop": "Oak", "amount": 9.5}))
        } else {
            reply(&json!({"shop": "Oak", "amount": "some"}))
        }
    });
    let ran = desk.pipe(OAK, "extract -s bill.json").exits(0);
    assert_eq!(
        ran.column("record"),
        [json!({"shop": "Oak", "amount": 9.5})]
    );
    let ran = desk
        .pipe(OAK, "extract -s bill.json --max-attempts 1")
        .exits(4);
    assert_eq!(ran.column("status"), ["circuit_breaker_tripped"]);
    assert_eq!(ran.column("record"), [json!(null)]);
}

#[test]
fn a_case_has_a_letter_and_no_record() {
    let desk = Desk::new();
    desk.write("a.txt", OAK);
    desk.write("b.txt", "Shop Elm wants nothing");
    let ran = desk
        .run("extract -s bill.json a.txt b.txt -d letters")
        .exits(3);
    assert_eq!(ran.column("status"), ["valid", "information_absent"]);
    assert_eq!(ran.column("record")[1], json!(null));
    assert!(ran.column("reason")[1].as_str().unwrap().contains("amount"));

    desk.run("extract -s bill.json a.txt -d letters --review-sample 1")
        .exits(0);
    let letters = Jsonl::read(desk.path("letters"))
        .unwrap()
        .map(Result::unwrap);
    let letters: Vec<_> = letters
        .map(|it| format!("{} {}", it.document.id.unwrap(), it.status))
        .collect();
    assert_eq!(letters, ["b.txt information_absent", "a.txt sampled"]);
}

#[test]
fn the_model_comes_from_the_option_before_the_variable() {
    let desk = Desk::new();
    desk.write("a.txt", OAK);
    desk.run("extract -s bill.json a.txt").exits(0);
    desk.run("extract -s bill.json a.txt --model openai/large")
        .exits(0);
    let requests = desk.server.requests();
    let models: Vec<_> = requests
        .iter()
        .map(|it| it.json()["model"].clone())
        .collect();
    assert_eq!(models, ["small", "large"]);

    let mut command = desk.command("extract -s bill.json a.txt");
    let child = command.env("REPAIR_MODEL", " ").spawn().unwrap();
    Ran::of(child).exits(1).says("--model or REPAIR_MODEL");
}

#[test]
fn a_recording_pays_for_no_reply_twice_and_replays() {
    let desk = Desk::new();
    let live = desk
        .pipe(OAK, "extract -s bill.json --record replies")
        .exits(0);
    for again in ["--record", "--replay"] {
        let ran = desk.pipe(
            &format!("{OAK}\r\n"),
            &format!("extract -s bill.json {again} replies"),
        );
        assert_eq!(ran.exits(0).out, live.out);
    }
    let ran = desk.pipe("Shop Elm wants 1", "extract -s bill.json --replay replies");
    let ran = ran.exits(1).says("the recording has no reply");
    assert_eq!(ran.column("status"), ["error"]);
    assert_eq!(desk.server.calls(), 1);
}

#[test]
fn the_manuals_recording_replays() {
    let mut command = Desk::new().command(
        "extract deployment.txt --schema deployment.schema.json --replay deployment.recording.jsonl",
    );
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/samples"));
    let ran = Ran::of(command.spawn().unwrap()).exits(0);
    let shown = format!("recording.jsonl\n{}{}```", ran.out, ran.err);
    assert!(
        include_str!("../../../docs/command.md").contains(&shown),
        "{shown}"
    );
}

#[test]
fn resuming_sends_only_what_has_no_whole_row() {
    let desk = Desk::new();
    for name in ["a", "b", "c"] {
        desk.write(&format!("in/{name}"), format!("{name}: {OAK}"));
    }
    desk.run("extract -s bill.json in -o in/out").exits(0);
    let whole = desk.read("in/out");
    for (cut, calls) in [(0, 3), (1, 3), (20, 4)] {
        std::fs::remove_file(desk.path("in/out.journal")).unwrap();
        desk.write("in/out", &whole[..whole.len() - cut]);
        desk.run("extract -s bill.json in -o in/out --resume")
            .exits(0)
            .says("done earlier");
        assert_eq!(
            (desk.read("in/out"), desk.server.calls()),
            (whole.clone(), calls)
        );
    }
}

#[test]
fn no_file_of_another_purpose_is_written_to() {
    let desk = Desk::new();
    desk.write("a.txt", OAK);
    desk.write("notes", "mine");
    for (options, cause) in [
        ("-o notes --resume", "line 1 is not a result"),
        ("-d ./a.txt", "two purposes"),
        ("-o same --record same", "two purposes"),
        ("-d bill.json", "two purposes"),
        ("-o nowhere/out", "its folder is not there"),
    ] {
        desk.run(&format!("extract -s bill.json a.txt {options}"))
            .exits(1)
            .says(cause);
    }
    assert_eq!([desk.read("a.txt"), desk.read("notes")], [OAK, "mine"]);
    assert_eq!(desk.server.calls(), 0);
}

#[test]
fn a_wrong_key_stops_the_run_and_a_refused_request_does_not() {
    for (status, stops) in [(401, true), (400, false)] {
        let desk = Desk::with(move |request| {
            if asked(request).contains("Oak") {
                Response::json(status, json!({"error": {"message": "no"}}))
            } else {
                reply(&read_bill(request))
            }
        });
        desk.write("a", OAK);
        desk.write("b", "Shop Elm wants 1");
        let ran = desk
            .run("extract -s bill.json a b -j 1")
            .exits(1)
            .says("error: a: ");
        assert_eq!(ran.err.contains("has stopped"), stops, "{ran:?}");
        let statuses = ["error", "valid"];
        assert_eq!(ran.column("status"), statuses[..2 - usize::from(stops)]);
    }
}

#[test]
fn an_approved_record_is_shown_to_the_model() {
    let desk = Desk::new();
    let label = json!({"text": "Shop Oak wants 77.25", "record": {"shop": "Oak", "amount": 77.25}});
    desk.write("approved", label.to_string());
    desk.pipe(OAK, "extract -s bill.json --approved approved")
        .exits(0);
    assert!(asked(&desk.server.requests()[0]).contains("77.25"));
}

#[test]
fn a_long_list_gives_a_row_for_each_item_and_for_what_was_missed() {
    let wanted = statement::rows(1, 60, 10, 0.0);
    let lost = wanted[30].amount;
    for skips in [false, true] {
        let desk = Desk::with(move |request| {
            let mut items = statement::read(&asked(request));
            items.retain(|item| !skips || item["amount"] != lost);
            reply(&json!(items))
        });
        let schema = Schema::of::<statement::Row>();
        desk.write("row.json", serde_json::to_string(&schema).unwrap());
        let text = statement::print(&wanted);
        let ran = desk.pipe(
            &text,
            "extract -s row.json --list --max-tokens 1000 --mode prompt",
        );
        assert!(desk.server.calls() > 1);
        if skips {
            let missed = rows(&ran.exits(3).out).remove(59);
            let line = text
                .lines()
                .position(|it| it.ends_with(&format!(" {lost:.2}")));
            let place = format!("line {}: ", line.unwrap() + 1);
            assert_eq!(missed["status"], "missed");
            assert!(
                missed["reason"].as_str().unwrap().starts_with(&place),
                "{missed}"
            );
        } else {
            assert_eq!(json!(ran.exits(0).column("record")), json!(wanted));
        }
    }
}

#[test]
fn a_stored_schema_warns_of_the_code_that_it_left_behind() {
    fn is_known(shop: &str) -> Result<(), Issues> {
        shop.starts_with('O')
            .then_some(())
            .ok_or("must be known".into())
    }
    #[derive(Extractable)]
    struct Bill {
        #[extract(validate = is_known)]
        shop: String,
    }
    let desk = Desk::new();
    desk.write(
        "stored",
        serde_json::to_string(&Schema::of::<Bill>()).unwrap(),
    );
    let ran = desk
        .pipe(OAK, "extract -q -s stored")
        .exits(0)
        .says("is_known");
    assert_eq!(ran.column("record"), [json!({"shop": "Oak"})]);
}

#[cfg(unix)]
#[test]
fn an_interrupt_ends_a_run_that_waits_for_input() {
    use std::io::{BufRead, BufReader, Write};

    let desk = Desk::new();
    let mut child = desk
        .command("extract -s bill.json --jsonl")
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{}", json!({"text": OAK})).unwrap();
    let row = BufReader::new(child.stdout.as_mut().unwrap())
        .lines()
        .next();
    assert!(row.unwrap().unwrap().contains("Oak"));
    crate::support::interrupt(&child);
    Ran::of(child).exits(130).says("1 valid");
}

#[test]
fn samples_give_a_score_and_instructions_reach_the_model() {
    let desk = Desk::new();
    let bare = desk.pipe(OAK, "extract -s bill.json").exits(0);
    let scored = desk
        .pipe(
            OAK,
            "extract -s bill.json --samples 2 --instructions Tersely.",
        )
        .exits(0);
    assert_eq!(
        [bare, scored].map(|it| it.column("score")[0].as_f64()),
        [None, Some(1.0)]
    );
    let requests = desk.server.requests();
    let instructed: Vec<_> = requests
        .iter()
        .map(|it| it.body.contains("Tersely."))
        .collect();
    assert_eq!(instructed, [false, true, true, true]);
}
