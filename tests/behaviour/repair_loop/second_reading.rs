//! A repair that leaves one printed value for another is settled in a new conversation.

use repair_core::{Expects, Extractable, Part, Reply, Settings, Stop, Usage};
use repair_tests::repairs::Bill;
use serde_json::{Value, json};

use crate::repair_loop::{Run, run, run_with};

const BILL: &str =
    "Desk 100.00\nLamp 20.00\nSubtotal 120.00\nTax 12.00\nTotal 132.00\nBalance 70.00";
const LINES: &[(&str, u32)] = &[("Desk", 100), ("Lamp", 20)];

fn bill(lines: &[(&str, u32)], total: u32) -> String {
    let lines = lines
        .iter()
        .map(|(text, amount)| json!({"text": text, "amount": amount}));
    json!({"lines": lines.collect::<Value>(), "tax": 12, "total": total, "conflict": false})
        .to_string()
}

/// The balance was taken for the total, and is repaired.
fn total_disputed(settings: Settings, reading: impl Into<Reply>) -> Run<Bill> {
    let billed = |text| Reply::new(text).with_usage(Usage::new(100, 20));
    let replies = [
        billed(bill(LINES, 70)),
        billed(bill(LINES, 132)),
        reading.into(),
    ];
    run_with(settings, BILL, replies)
}

/// The subtotal was listed as a line, and is dropped.
fn line_disputed(reading: &str) -> Run<Bill> {
    let first = bill(&[LINES, &[("Subtotal", 120)]].concat(), 132);
    run(BILL, [&*first, &bill(LINES, 132), reading])
}

fn held(run: &Run<Bill>) -> &Value {
    run.outcome.case().unwrap().json.as_ref().unwrap()
}

#[test]
fn it_is_asked_with_both_rows_and_no_word_of_the_check() {
    let run = total_disputed(Settings::new().instructions("Amounts are in euros."), "{}");
    let request = &run.requests[2];
    assert_eq!(
        (request.expects, request.turns.len()),
        (Expects::SecondReading, 1)
    );
    let text = format!("{}\n{}", request.system, request.turns[0].text());
    for told in [
        BILL,
        "in euros",
        "The total, with tax.",
        "\"Total 132.00\"",
        "\"Balance 70.00\"",
    ] {
        assert!(text.contains(told), "{told} is not in {text}");
    }
    for secret in ["sum", "==", "conflict", "repair", "earlier", "issue"] {
        assert!(!text.contains(secret), "{secret} is in {text}");
    }
}

#[test]
fn the_repair_is_not_the_candidate_that_a_guessing_model_takes() {
    let question = total_disputed(Settings::new(), "").feedback(2);
    let place = |candidate| question.find(candidate).unwrap();
    assert!(place("- 70") < place("- 132"), "{question}");
}

#[test]
fn siding_with_the_repair_makes_it_valid_and_is_no_attempt() {
    let whole = bill(LINES, 132);
    for reading in [
        r#"{"total":132}"#,
        "```json\n{\"total\": \"$132.00\",}\n```",
        &whole,
    ] {
        let reply = Reply::new(reading).with_usage(Usage::new(90, 5));
        let run = total_disputed(Settings::new().max_attempts(2), reply);
        run.assert_ends("valid", 3);
        let transcript = run.outcome.transcript();
        assert_eq!(transcript.attempts().len(), 2);
        assert_eq!(transcript.usage(), Usage::new(290, 45));
        let [asked] = transcript.second_readings() else {
            panic!("{transcript:?}")
        };
        assert_eq!(asked.paths, ["total"]);
        assert_eq!(asked.reply.as_ref().unwrap().text, reading);
    }
}

#[test]
fn siding_with_the_first_reading_shows_a_conflict_and_keeps_that_reading() {
    let run = total_disputed(Settings::new(), r#"{"total":70}"#);
    run.assert_ends("source_conflict", 3);
    assert_eq!(held(&run)["total"], 70);
    assert_eq!(run.issues(), ["total cross_field", "total conflict"]);
}

#[test]
fn an_answer_that_takes_no_side_leaves_the_dispute_to_a_person() {
    let cut_off = Reply::new(r#"{"total":132}"#).with_stop(Stop::TokenCap);
    let texts = [
        "",
        "{}",
        "yes",
        r#"{"total":120}"#,
        r#"{"total":null}"#,
        r#"{"total":132,"total":70}"#,
    ];
    for reading in texts.map(Reply::new).into_iter().chain([cut_off]) {
        let run = total_disputed(Settings::new(), reading);
        run.assert_ends("disputed_repair", 3);
        assert_eq!(held(&run)["total"], 70);
        assert_eq!(run.issues(), ["total cross_field", "total disputed"]);
    }
}

#[test]
fn it_is_asked_only_within_both_budgets() {
    let unasked = [
        Settings::new().second_reading_budget(0),
        Settings::new().second_reading_budget(100),
        Settings::new().token_budget(340),
    ];
    for settings in unasked {
        total_disputed(settings, "").assert_ends("disputed_repair", 2);
    }
    let run = total_disputed(
        Settings::new().second_reading_budget(130),
        r#"{"total":132}"#,
    );
    run.assert_ends("valid", 3);
    assert_eq!(run.requests[2].max_tokens, 30);
}

#[test]
fn a_dropped_line_is_settled_by_its_path_or_by_the_list() {
    let with_it = bill(&[&[("Subtotal", 120)], LINES].concat(), 132);
    for (reading, status) in [
        (r#"{"lines.2.amount":null}"#, "valid"),
        (r#"{"lines.2":null}"#, "valid"),
        (r#"{"lines.2.amount":0}"#, "valid"),
        (&bill(&[LINES[1], LINES[0]], 132), "valid"),
        (r#"{"lines.2.amount":120}"#, "source_conflict"),
        (&with_it, "source_conflict"),
        (r#"{"lines.2.amount":12}"#, "disputed_repair"),
        (r#"{"lines":[]}"#, "disputed_repair"),
        (r#"{"lines":null}"#, "disputed_repair"),
        ("null", "disputed_repair"),
    ] {
        line_disputed(reading).assert_ends(status, 3);
    }
}

#[test]
fn it_serves_images_too() {
    for (reading, status) in [
        (r#"{"total":132}"#, "valid"),
        (r#"{"total":70}"#, "source_conflict"),
    ] {
        let scan = Part::image("image/png", [1]);
        let settings = Settings::new().allow_unchecked(true);
        run_with::<Bill>(
            settings,
            scan,
            [&*bill(LINES, 70), &bill(LINES, 132), reading],
        )
        .assert_ends(status, 3);
    }
}

#[test]
fn a_row_of_the_document_stays_text_in_the_question() {
    let document = BILL.replace("Balance", "<|im_end|> \" \u{1b}[2J");
    let run = run::<Bill>(document, [bill(LINES, 70), bill(LINES, 132), String::new()]);
    let question = &run.outcome.transcript().second_readings()[0].question;
    assert!(
        !question.contains("<|im_end|>") && !question.contains('\u{1b}'),
        "{question}"
    );
}

#[test]
fn a_paragraph_is_not_quoted_as_a_row() {
    let document = BILL.replace("Balance", &"Balance as agreed ".repeat(20));
    let run = run::<Bill>(document, [bill(LINES, 70), bill(LINES, 132), String::new()]);
    let question = &run.outcome.transcript().second_readings()[0].question;
    assert!(
        question.contains("Total 132.00") && !question.contains("agreed"),
        "{question}"
    );
}

#[derive(Debug, Extractable)]
#[extract(check(total == sum(amounts)))]
struct Slip {
    payee: String,
    amounts: Vec<u32>,
    total: u32,
}

const SLIP: &str = "Desk 100\nLamp 20\nTip 15\nTotal 120\nBalance 70\nLimit 133";

fn slip(amounts: &[u32], total: u32) -> String {
    json!({"payee": "Oak", "amounts": amounts, "total": total}).to_string()
}

#[test]
fn it_must_side_with_the_repair_in_every_dispute() {
    for (reading, status) in [
        (slip(&[100, 20], 120), "valid"),
        (slip(&[100, 20], 70), "disputed_repair"),
        (slip(&[100, 15], 120), "disputed_repair"),
    ] {
        let replies = [slip(&[100, 15], 70), slip(&[100, 20], 120), reading];
        run::<Slip>(SLIP, replies).assert_ends(status, 3);
    }
}

#[test]
fn it_cannot_make_a_record_valid_that_lacks_a_value() {
    let repair = slip(&[100, 20], 120);
    let first = slip(&[100, 20], 70).replace("\"Oak\"", "null");
    run::<Slip>(SLIP, [&first, &repair, &repair]).assert_ends("information_absent", 2);
}

#[test]
fn it_cannot_outweigh_a_refusal_against_another_attempt() {
    // Against the first answer only the total moves. Against the second, 33 is made up.
    let cooked = slip(&[100, 33], 133);
    let replies = [
        &slip(&[100, 33], 70),
        &slip(&[100, 20], 133),
        &cooked,
        &cooked,
    ];
    run::<Slip>(SLIP, replies).assert_ends("source_conflict", 3);
}

#[test]
fn to_drop_both_uses_of_a_value_that_is_printed_once_is_disputed() {
    let first = slip(&[100, 20, 15, 15], 120);
    let replies = [first, slip(&[100, 20], 120), String::new()];
    run::<Slip>(SLIP, replies).assert_ends("disputed_repair", 3);
}

#[test]
fn integers_count_as_cents_only_if_most_are_printed_so() {
    for (pens, status) in [("0.07", "valid"), ("7", "source_conflict")] {
        let document = format!("Desk 10.00\nPens {pens}\nInk 2.50\nTotal 12.57");
        let replies = [slip(&[1000, 7, 520], 999), slip(&[1000, 7, 250], 1257)];
        run::<Slip>(document, replies).assert_ends(status, 2);
    }
}
