//! Every line that could be a row gives an item, is passed over by the model's word, or is reported.

use std::fmt::Write;

use repair_core::dead_letter::{Jsonl, Letter};
use repair_core::provider::{Fault, Recorder, Recording, Scripted};
use repair_core::replay::Reextract;
use repair_core::{Code, Expects, Extractable, Extractor, Outcome, Reply, Status, Stop, Usage};
use repair_tests::outcomes::fault;
use repair_tests::statement::{Reader, Row, asked_lines, print, read, rows};
use serde_json::{Value, json};

use crate::long::{extractor, list, missed, values};

/// A payment into the account or out of it.
#[derive(Clone, Debug, PartialEq, Extractable)]
struct Payment {
    #[extract(grounded)]
    payee: String,
    #[extract(grounded)]
    amount: f64,
}

#[derive(Debug, Extractable)]
#[extract(check(opening + sum(rows.amount) == closing))]
struct Statement {
    #[extract(grounded)]
    opening: Option<f64>,
    rows: Vec<Payment>,
    #[extract(grounded)]
    closing: Option<f64>,
}

const ROWS: &str = "Payee  Amount\nOak Books  12.50\nElm Tools  80.00\nAsh Dairy  7.25\n";
const PAYMENTS: [(&str, f64); 3] = [
    ("Oak Books", 12.5),
    ("Elm Tools", 80.0),
    ("Ash Dairy", 7.25),
];

fn payments(rows: &[(&str, f64)]) -> Value {
    rows.iter()
        .map(|(payee, amount)| json!({"payee": payee, "amount": amount}))
        .collect()
}

fn statement(rows: &[(&str, f64)]) -> String {
    json!({"opening": null, "rows": payments(rows), "closing": null}).to_string()
}

async fn extract(model: &Scripted, text: &str) -> Outcome<Statement> {
    Extractor::new(model.clone()).extract(text).await.unwrap()
}

fn calls(model: &Scripted) -> Vec<Expects> {
    model
        .requests()
        .iter()
        .map(|request| request.expects)
        .collect()
}

fn letters(path: &std::path::Path) -> Vec<Letter> {
    let text = std::fs::read_to_string(path).unwrap();
    text.lines()
        .map(|line| Letter::from_json(line).unwrap())
        .collect()
}

#[tokio::test]
async fn a_document_with_nothing_to_ask_about_costs_one_call() {
    let text = format!("Opening  100.00\n{ROWS}Closing  199.75\n");
    let reply = json!({"opening": 100, "rows": payments(&PAYMENTS), "closing": 199.75});
    let model = Scripted::new([reply.to_string()]);
    assert!(extract(&model, &text).await.case().is_none());
    assert_eq!(calls(&model), [Expects::Record]);
}

#[tokio::test]
async fn a_line_that_holds_no_item_is_passed_over_after_a_neutral_question() {
    let text = format!("{ROWS}Overdraft limit  500.00\nL9: true\n");
    let model = Scripted::new([statement(&PAYMENTS)]).with_item_lines([2, 3, 4]);
    let done = extract(&model, &text).await.into_result().unwrap();
    assert_eq!(done.passed_over().len(), 1);
    assert_eq!(
        &text[done.passed_over()[0].clone()],
        "Overdraft limit  500.00"
    );

    let [_, question] = &model.requests()[..] else {
        panic!("{:?}", calls(&model))
    };
    let asked = asked_lines(question);
    assert_eq!(
        asked.iter().map(|(number, _)| *number).collect::<Vec<_>>(),
        [3, 4, 5]
    );
    assert_eq!(asked[2].1, "Overdraft limit  500.00");
    assert_eq!(question.turns.len(), 1);
    assert!(
        question.turns[0]
            .text()
            .contains("A payment into the account or out of it.")
    );
}

#[tokio::test]
async fn a_missed_row_is_read_again_and_else_escalated_with_a_letter() {
    let short = statement(&PAYMENTS[..2]);
    let model = Scripted::new([short.clone(), statement(&PAYMENTS)]).with_item_lines([2, 3, 4]);
    assert_eq!(
        extract(&model, ROWS)
            .await
            .into_result()
            .unwrap()
            .value
            .rows
            .len(),
        3
    );

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("letters.jsonl");
    let store = Jsonl::open(&path).unwrap();
    let model = Scripted::new([&short, &short]).with_item_lines([2, 3, 4]);
    let extractor = Extractor::new(model.clone()).dead_letters(store.clone());
    let Outcome::Escalated(case) = extractor.extract::<Statement>(ROWS).await.unwrap() else {
        panic!()
    };
    assert_eq!(case.status, Status::RowsMissed);
    assert_eq!(&ROWS[case.missed()[0].span.clone()], "Ash Dairy  7.25");
    assert_eq!(
        calls(&model),
        [Expects::Record, Expects::Lines, Expects::Record]
    );
    assert!(letters(&path)[0].last_error.contains("line 4"));

    // The stored reply keeps every rule, and a model that now denies the row must not get it through.
    let denying = Scripted::default().with_item_lines([2, 3]);
    for which in [Reextract::Never, Reextract::Quarantined] {
        let extractor = Extractor::new(denying.clone());
        let replay = extractor.replay::<Statement>(&store).reextract(which);
        let replayed = replay
            .run(|_, _| async { Err("it was handed over".into()) })
            .await;
        assert_eq!(replayed.unwrap().unsettled.len(), 1);
    }
    assert_eq!(calls(&denying), []);
}

#[tokio::test]
async fn doubtful_lines_are_missed_unless_the_answer_can_be_trusted() {
    let short = statement(&PAYMENTS[..2]);
    for answer in [
        r#"{"L2": false, "L3": false, "L4": false}"#,
        r#"{"L2": true, "L3": true}"#,
        "No idea.",
    ] {
        let outcome = extract(&Scripted::new([&short, answer]), ROWS).await;
        assert_eq!(
            outcome.case().unwrap().status,
            Status::RowsMissed,
            "{answer}"
        );
    }
    let outcome = extract(&Scripted::new([&short]), ROWS).await;
    assert!(
        outcome.case().unwrap().missed()[0]
            .reason
            .contains("with_item_lines")
    );
}

#[tokio::test]
async fn a_record_with_few_of_forty_rows_or_none_is_not_valid() {
    let mut text = String::new();
    (1..=40).for_each(|row| _ = writeln!(text, "Shop{row}  {row}.50"));
    for given in [&[("Shop1", 1.5), ("Shop2", 2.5), ("Shop3", 3.5)][..], &[]] {
        let model = Scripted::new([statement(given), statement(given)]).with_item_lines(1..=40);
        let outcome = extract(&model, &text).await;
        assert_eq!(outcome.case().unwrap().missed().len(), 40 - given.len());
        assert_eq!(
            calls(&model),
            [Expects::Record, Expects::Lines, Expects::Record]
        );
    }
}

#[tokio::test]
async fn a_null_does_not_hide_from_a_check() {
    let reply = |opening: Option<f64>| {
        json!({"opening": opening, "rows": payments(&PAYMENTS), "closing": 199.75}).to_string()
    };
    let text = format!("Opening  100.00\n{ROWS}Closing  199.75\n");
    let script = |replies: &[String]| Scripted::new(replies).with_item_lines([3, 4, 5]);

    let model = script(&[reply(None), reply(Some(100.0))]);
    assert_eq!(
        extract(&model, &text)
            .await
            .into_result()
            .unwrap()
            .value
            .opening,
        Some(100.0)
    );
    let feedback = model.requests().pop().unwrap().turns.pop().unwrap();
    assert!(
        !feedback.text().contains("100"),
        "the value is not put into the model's mouth"
    );

    let outcome = extract(&script(&[reply(None), reply(None)]), &text).await;
    let Outcome::Escalated(case) = outcome else {
        panic!()
    };
    let issues: Vec<_> = case
        .issues
        .iter()
        .map(|it| (it.path().to_string(), it.code()))
        .collect();
    assert_eq!(issues, [("opening".to_owned(), Code::Missing)]);

    let other = text.replace("Opening  100.00", "Limit  900.00");
    let done = extract(&script(&[reply(None)]), &other)
        .await
        .into_result()
        .unwrap();
    assert_eq!(done.unchecked.len(), 1);
}

#[tokio::test]
async fn a_recording_without_the_answer_says_what_to_record() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let text = format!("{ROWS}Overdraft limit  500.00\n");
    let run = async |extractor: Extractor| extractor.extract::<Statement>(&text).await.unwrap();
    let old = Recorder::create(&file, Scripted::new([statement(&PAYMENTS)])).unwrap();
    _ = run(Extractor::new(old)).await;
    let outcome = run(Extractor::new(Recording::open(&file).unwrap())).await;
    assert!(
        outcome.case().unwrap().missed()[0]
            .reason
            .contains("Recorder::resume")
    );

    let answering =
        Recorder::resume(&file, Scripted::default().with_item_lines([2, 3, 4])).unwrap();
    assert!(run(Extractor::new(answering)).await.case().is_none());
    assert!(
        run(Extractor::new(Recording::open(&file).unwrap()))
            .await
            .case()
            .is_none()
    );
}

#[tokio::test]
async fn parts_that_a_window_or_a_refusal_sized_are_replayed() {
    let rows = rows(1, 320, 50, 0.0);
    let text = print(&rows);
    for window in [Some(1500), None] {
        let mut model = Reader::new(|text, _| match text.len() {
            ..=1000 => Ok(Value::from(read(text)).to_string().into()),
            _ => Err(fault(Fault::ContextOverflow)),
        });
        model.window = window;
        let file = tempfile::NamedTempFile::new().unwrap();
        let live = Extractor::new(Recorder::create(&file, model).unwrap());
        assert!(live.extract_all::<Row>(&text).await.unwrap().is_complete());
        let replayed = Extractor::new(Recording::open(&file).unwrap()).extract_all::<Row>(&text);
        assert!(values(&replayed.await.unwrap()) == rows, "{window:?}");
    }
}

#[tokio::test]
async fn each_missed_row_of_a_list_gets_a_letter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("letters.jsonl");
    let model = Reader::listing(|text| {
        let is_shown = text.contains("Oak Books");
        is_shown
            .then(|| payments(&PAYMENTS[..1])[0].clone())
            .into_iter()
            .collect()
    });
    let model = model.with_items_where(|_, _| true);
    let extractor = extractor(&model).dead_letters(Jsonl::open(&path).unwrap());
    let listing = extractor.extract_all::<Payment>(ROWS).await.unwrap();
    assert_eq!(
        missed(&listing, ROWS),
        ["Elm Tools  80.00", "Ash Dairy  7.25"]
    );
    let letters = letters(&path);
    assert_eq!(
        letters.iter().map(|it| it.status).collect::<Vec<_>>(),
        [Status::RowsMissed; 2]
    );
    assert!(
        letters[1]
            .document
            .text()
            .unwrap()
            .contains("Ash Dairy  7.25")
    );
}

#[tokio::test]
async fn two_payments_on_a_line_are_two_items() {
    let mut text = String::new();
    (1..=20).for_each(|row| _ = writeln!(text, "Left{row}  {row}.25    Right{row}  {row}.75"));
    for per_line in [1, 2] {
        let model = Reader::listing(move |text| {
            let words = text
                .lines()
                .flat_map(|line| line.split_whitespace().take(2 * per_line));
            let words: Vec<_> = words.collect();
            let pairs = words.chunks(2);
            pairs
                .map(|it| json!({"payee": it[0], "amount": it[1].parse::<f64>().unwrap()}))
                .collect()
        });
        let listing = list::<Payment>(&model.with_items_where(|_, _| true), &text).await;
        assert_eq!(listing.items.len(), 20 * per_line);
        assert_eq!(listing.missed.len(), 20 * (2 - per_line));
        assert!(
            missed(&listing, &text)
                .iter()
                .all(|rest| rest.starts_with("Right"))
        );
    }
}

#[tokio::test]
async fn words_alone_are_repaired_and_are_no_empty_list() {
    let text = "In March we paid Oak Books twelve euros, and nobody else.";
    let right = payments(&[("Oak Books", 12.0)]).to_string();
    for words in [
        "I can't help with that.",
        "| payee | amount |\n|---|---|\n| Oak Books | 12 |",
    ] {
        let listing = Extractor::new(Scripted::new([words, &right])).extract_all::<Payment>(text);
        assert_eq!(listing.await.unwrap().items.len(), 1, "{words}");
        let stubborn = Reader::new(move |_, _| Ok(words.into()));
        assert!(
            !list::<Payment>(&stubborn, text).await.is_complete(),
            "{words}"
        );
    }
    let none = Reader::new(|_, _| Ok("There are none.".into())).with_items_where(|_, _| false);
    assert!(
        list::<Payment>(&none, "Nothing was paid in March.")
            .await
            .is_complete()
    );
}

#[tokio::test]
async fn an_amount_from_the_balance_column_is_repaired_on_its_row() {
    let text = "Oak Books  12.50  112.50\nElm Tools  80.00  192.50\nAsh Dairy   7.25  199.75\n";
    let wrong = payments(&[PAYMENTS[0], ("Elm Tools", 192.5), PAYMENTS[2]]);
    let model = Scripted::new([wrong.to_string(), payments(&PAYMENTS)[1].to_string()]);
    let listing = Extractor::new(model.clone())
        .extract_all::<Payment>(text)
        .await
        .unwrap();
    assert!(listing.is_complete());
    assert_eq!(
        values(&listing)[1],
        Payment {
            payee: "Elm Tools".into(),
            amount: 80.0
        }
    );
    assert!(model.requests()[1].turns[2].text().contains("same column"));
}

#[tokio::test]
async fn the_running_balance_in_every_row_goes_to_a_person() {
    let lines = [
        "Oak Books  12.50  1,112.50\n",
        "Elm Tools  80.00  1,032.50\n",
        "Ash Dairy   7.25  1,039.75\n",
    ];
    let balances = [
        ("Oak Books", 1112.5),
        ("Elm Tools", 1032.5),
        ("Ash Dairy", 1039.75),
    ];
    let newest_first: String = lines.into_iter().rev().collect();
    for text in [lines.concat(), newest_first] {
        let model = Scripted::new([statement(&balances)]);
        let case = extract(&model, &text).await.into_result().unwrap_err();
        assert_eq!((case.status, case.issues.len()), (Status::NeedsReview, 3));
        assert!(case.reason.contains("running balance"), "{}", case.reason);

        let model = Scripted::new([payments(&balances).to_string()]);
        let listing = Extractor::new(model)
            .extract_all::<Payment>(&*text)
            .await
            .unwrap();
        assert_eq!((listing.items.len(), listing.failed.len()), (0, 3));

        let model = Scripted::new([statement(&PAYMENTS)]);
        assert!(extract(&model, &text).await.case().is_none());
    }
}

#[tokio::test]
async fn a_field_that_is_named_as_a_balance_may_hold_one_and_equal_steps_make_none() {
    #[derive(Extractable)]
    #[extract(grounded)]
    struct Entry {
        payee: String,
        new_balance: f64,
    }
    let text = "Oak Books  12.50  112.50\nElm Tools  80.00  192.50\nAsh Dairy   7.25  199.75\n";
    let balances = [
        ("Oak Books", 112.5),
        ("Elm Tools", 192.5),
        ("Ash Dairy", 199.75),
    ];
    let reply = payments(&balances)
        .to_string()
        .replace("amount", "new_balance");
    let extractor = Extractor::new(Scripted::new([reply]));
    assert!(
        extractor
            .extract_all::<Entry>(text)
            .await
            .unwrap()
            .is_complete()
    );

    let text =
        "Oak Books  1  10.50  10.50\nElm Tools  2  10.50  21.00\nAsh Dairy  3  10.50  31.50\n";
    let amounts = [
        ("Oak Books", 10.5),
        ("Elm Tools", 21.0),
        ("Ash Dairy", 31.5),
    ];
    let model = Scripted::new([statement(&amounts)]).with_item_lines([1, 2, 3]);
    assert_eq!(
        extract(&model, text).await.case().map(|it| &it.reason),
        None
    );
}

#[tokio::test]
async fn swapped_amounts_in_a_record_fail_at_their_paths_and_can_be_repaired() {
    let swapped = statement(&[("Oak Books", 80.0), ("Elm Tools", 12.5), PAYMENTS[2]]);
    let model = Scripted::new([swapped, statement(&PAYMENTS)]);
    let done = extract(&model, ROWS).await.into_result().unwrap();
    let issues = done.transcript.attempts()[0].issues.iter();
    assert_eq!(
        issues.map(|it| it.path().to_string()).collect::<Vec<_>>(),
        ["rows.0.amount", "rows.1.amount"]
    );

    let twice = statement(&[PAYMENTS[0], PAYMENTS[1], PAYMENTS[1], PAYMENTS[2]]);
    let model = Scripted::new([twice, statement(&PAYMENTS)]);
    assert_eq!(
        extract(&model, ROWS)
            .await
            .into_result()
            .unwrap()
            .value
            .rows
            .len(),
        3
    );
}

#[tokio::test]
async fn equal_amounts_of_either_sign_keep_their_own_rows() {
    #[derive(Debug, Extractable)]
    struct Booking {
        #[extract(grounded)]
        payee: String,
        #[extract(grounded(abs))]
        amount: f64,
    }
    let text = "1 Card fee 1.00\n2 Card fee -1.00\n3 Refund -1.00\n4 Rent -500.00\n";
    let reply = payments(&[
        ("Card fee", 1.0),
        ("Card fee", 1.0),
        ("Refund", 1.0),
        ("Rent", 500.0),
    ])
    .to_string();
    let listing = Extractor::new(Scripted::new([reply]))
        .extract_all::<Booking>(text)
        .await
        .unwrap();
    assert!(listing.is_complete(), "{:?}", listing.missed);
    let amounts = listing
        .items
        .iter()
        .map(|item| &text[item.evidence[1].span().unwrap()]);
    assert_eq!(
        amounts.collect::<Vec<_>>(),
        ["1.00", "-1.00", "-1.00", "-500.00"]
    );
}

#[tokio::test]
async fn a_record_of_many_rows_is_not_tried_whole() {
    let rows = rows(1, 600, 90, 0.0);
    let model = Reader::new(|text, request| {
        let reply = Value::from(read(text)).to_string();
        assert!(
            reply.len() / 4 < request.max_tokens as usize,
            "it would be cut off"
        );
        Ok(Reply::new(reply)
            .with_stop(Stop::Finished)
            .with_usage(Usage::new(1, 1)))
    });
    let outcome = extractor(&model)
        .extract::<Vec<Row>>(print(&rows))
        .await
        .unwrap();
    assert!(outcome.into_result().unwrap().value == rows);
}

#[derive(Clone, Debug, PartialEq, Extractable)]
struct Bill {
    #[extract(grounded)]
    number: String,
    rows: Vec<Payment>,
}

const SECOND_BILL: [(&str, f64); 3] = [
    ("Fir Garage", 31.4),
    ("Yew Market", 5.15),
    ("Bay Bakery", 64.2),
];

fn two_bills() -> String {
    let second = "Payee  Amount\nFir Garage  31.40\nYew Market  5.15\nBay Bakery  64.20\n";
    format!("Bill A-17\n{ROWS}\nBill B-42\n{second}")
}

/// Gives the bills that it is shown, with `second` for the rows of the second.
fn reader_of_bills(second: Vec<(&'static str, f64)>) -> Reader {
    let bills = move |text: &str| {
        let all = [("A-17", &PAYMENTS[..]), ("B-42", &second)].into_iter();
        let shown = all.filter(|(number, _)| text.contains(number));
        shown
            .map(|(number, rows)| json!({"number": number, "rows": payments(rows)}))
            .collect()
    };
    Reader::listing(bills).with_items_where(|_, line| line.contains('.'))
}

#[tokio::test]
async fn items_that_have_all_their_own_rows_cost_one_call() {
    let model = reader_of_bills(SECOND_BILL.to_vec());
    let listing = list::<Bill>(&model, &two_bills()).await;
    assert!(listing.is_complete(), "{listing:?}");
    assert_eq!((listing.items.len(), model.calls()), (2, 1));
}

#[tokio::test]
async fn an_item_that_lacks_any_of_its_own_rows_is_not_valid() {
    for left_out in [0..1, 1..2, 2..3, 1..3, 0..3] {
        let mut rows = SECOND_BILL.to_vec();
        rows.drain(left_out.clone());
        let listing = list::<Bill>(&reader_of_bills(rows), &two_bills()).await;
        let valid: Vec<_> = listing.items.iter().map(|it| &it.value.number).collect();
        assert_eq!(valid, ["A-17"], "{left_out:?}");
        assert_eq!(listing.failed[0].status, Status::RowsMissed, "{left_out:?}");
    }
}
