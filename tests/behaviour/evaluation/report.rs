use std::sync::{Arc, Mutex};

use repair_core::dead_letter::Jsonl;
use repair_core::evaluate::{Labelled, Options, Price, Report};
use repair_core::provider::{Fault, Scripted};
use repair_core::{Breaker, BreakerState, Extractor, Issues, Usage};
use serde_json::json;

use super::{Echo, Parcel, assert_has, parcel, parcels, printed, report_on, spoken};

const RIGHT: &str = r#"{"to":"Oslo","kg":40}"#;
const WRONG: &str = r#"{"to":"Oslo","kg":7}"#;
const HEAVY: &str = r#"{"to":"Oslo","kg":400}"#;

async fn one_of_each() -> Report {
    let label = |kg| json!({"to": "Oslo", "kg": kg});
    report_on::<Parcel>(&[
        (&[RIGHT], label(40)),
        (&[HEAVY, RIGHT], label(40)),
        (&[WRONG], label(40)),
        // The rule is wrong: once the model holds out, and once it gives in.
        (&[HEAVY, HEAVY], label(400)),
        (&[HEAVY, RIGHT], label(400)),
        (&[r#"{"to":null,"kg":40}"#], label(40)),
        (&[], label(40)),
    ])
    .await
}

fn counts(report: &Report) -> [usize; 9] {
    [
        report.documents(),
        report.valid(),
        report.valid_but_wrong(),
        report.false_alarms(),
        report.harmed(),
        report.errors(),
        report.right_values(),
        report.wrong_values(),
        report.calls(),
    ]
}

#[tokio::test]
async fn each_kind_of_ending_is_counted_and_an_error_stays_in_the_denominator() {
    let report = one_of_each().await;
    assert_eq!(counts(&report), [7, 4, 2, 1, 1, 1, 6, 2, 9]);
    assert_eq!((report.usage(), report.cost()), (Usage::new(900, 90), None));
    assert_has(
        &printed(&report),
        &[
            "valid at attempt 2 2 28.6% (3.7–71.0%)",
            "valid but wrong 2 4 50.0% (6.8–93.2%)",
            "kg 2 2 0 0 0 3 28.6%",
            "kg: out_of_range 1 1 3 330",
            "repairs 3 300 0 30 330 unknown",
            "\n2 kg 7 40\n",
            "6 error model misconfigured: the script has no answer",
        ],
    );
}

#[tokio::test]
async fn a_report_is_stored_whole_and_version_1_opens() {
    let report = one_of_each().await;
    let json = serde_json::to_string(&report).unwrap();
    assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), report);
    let later = serde_json::from_str::<Report>(&json.replacen(":1,", ":2,", 1));
    assert_has(
        &later.unwrap_err().to_string(),
        &["version 2 needs a later release"],
    );

    let stored: Report = serde_json::from_str(include_str!("report-v1.json")).unwrap();
    assert_eq!(counts(&stored), [7, 4, 2, 1, 1, 1, 6, 2, 9]);
    assert_has(
        &printed(&stored),
        &["kg: out_of_range 1 1 3 330", "\n2 kg 7 40\n"],
    );
}

#[tokio::test]
async fn production_is_left_alone_and_a_panic_ends_one_document() {
    let folder = tempfile::tempdir().unwrap();
    let letters = folder.path().join("letters.jsonl");
    let extractor = Extractor::new(Echo("test/echo"))
        .dead_letters(Jsonl::open(&letters).unwrap())
        .breaker(Breaker::new())
        .validator(|parcel: &Parcel| {
            assert_ne!(parcel.kg, 7, "as planned");
            async { Ok(Issues::new()) }
        });
    let mut labelled = parcels(1, 1);
    labelled
        .extend((0..60).map(|id| Labelled::new(format!("heavy {id}"), HEAVY, json!({"kg": 4}))));
    let seen = Arc::new(Mutex::new(Vec::new()));
    let steps = Arc::clone(&seen);
    let options =
        Options::new().on_progress(move |done, all| steps.lock().unwrap().push((done, all)));
    let report = tokio::spawn(extractor.evaluate_with::<Parcel>(&labelled, 8, options));
    let report = report.await.unwrap().unwrap();

    assert_eq!(
        (report.documents(), report.valid(), report.errors()),
        (62, 1, 1)
    );
    assert_eq!(
        *seen.lock().unwrap(),
        (0..=62).map(|done| (done, 62)).collect::<Vec<_>>()
    );
    assert_eq!(extractor.breaker_state(), BreakerState::Closed);
    assert_eq!(std::fs::read(letters).unwrap_or_default(), b"");
}

#[tokio::test(start_paused = true)]
async fn cost_takes_in_the_cache_and_failed_calls() {
    let mut usage = Usage::new(1_000_000, 100_000);
    usage.cache_read_tokens = 500_000;
    let broken = crate::evaluation::fault(Fault::Interrupted).with_usage(Usage::new(1_000_000, 0));
    let model = Scripted::default()
        .then_fail(broken)
        .then_reply(spoken(RIGHT).with_usage(usage));
    let price = Price::per_million(2.0, 10.0).with_cache(0.2, 2.5);
    let options = Options::new().price("test/scripted", price);
    let report = Extractor::new(model).evaluate_with::<Parcel>(parcels(1, 0), 1, options);
    let report = report.await.unwrap();
    assert_eq!((report.cost(), report.calls()), (Some(4.1), 1));
}

#[tokio::test]
async fn two_reports_say_whether_their_difference_could_be_chance() {
    let evaluate = async |right, wrong| {
        Extractor::new(Echo("test/echo"))
            .evaluate::<Parcel>(parcels(right, wrong), 4)
            .await
    };
    let before = evaluate(2, 8).await.unwrap();
    let little = evaluate(4, 6).await.unwrap().compare(&before);
    assert_eq!((little.better(), little.worse()), (vec!["2", "3"], vec![]));
    assert_has(
        &printed(&little),
        &["could be chance (p = 0.500)", "2 valid but wrong right"],
    );

    let much = before.compare(&evaluate(11, 0).await.unwrap());
    assert_eq!((much.better().len(), much.worse().len()), (0, 8));
    assert!((much.p_value() - 2.0 / 256.0).abs() < 1e-12);
    assert_has(
        &printed(&much),
        &[
            "unlikely to be chance",
            "1 documents are in one report only",
        ],
    );
}

#[tokio::test]
async fn outside_text_stays_text_on_the_page_and_in_the_terminal() {
    let hostile = "<script>alert(1)</script>\u{1b}[2J";
    let mut labelled = parcels(3, 1);
    labelled.push(Labelled::new(
        hostile,
        parcel(40, 0.5),
        json!({"to": hostile, hostile: 1}),
    ));
    let extractor = Extractor::new(Echo("<img src=x>")).confidence(true);
    let report = extractor.evaluate::<Parcel>(labelled, 1).await.unwrap();
    let page = report.to_html();
    assert_has(&page, &["&lt;script&gt;", "<polyline", "1/4 25.0%"]);
    for forbidden in ["<script", "<img", "\u{1b}", "http:", "https:", "NaN"] {
        assert!(!page.contains(forbidden), "{forbidden}");
    }
    assert!(!report.to_string().contains('\u{1b}'));
    assert!(!report.filter(|_| false).to_html().contains("NaN"));
}

#[tokio::test]
async fn a_page_without_scores_has_no_plots_and_names_each_document_by_its_own_id() {
    let mut labelled = parcels(0, 1);
    labelled[0].id = "letter-7f3a".into();
    labelled[0].document_id = Some("march.pdf".into());
    let report = Extractor::new(Echo("echo")).evaluate::<Parcel>(labelled, 1);
    let page = report.await.unwrap().to_html();
    assert_has(&page, &["march.pdf"]);
    for absent in ["<svg", "against coverage", "letter-7f3a"] {
        assert!(!page.contains(absent), "{absent}");
    }
}

#[tokio::test]
async fn a_fault_that_every_document_would_meet_stops_the_run() {
    let model = Scripted::default().then_fail(super::fault(Fault::Authentication));
    let refused = Extractor::new(model.clone()).evaluate::<Parcel>(parcels(9, 0), 1);
    assert_has(
        &refused.await.unwrap_err().to_string(),
        &["authentication failed"],
    );
    assert_eq!(model.requests().len(), 1);

    // The replies that were paid for are still reported.
    let model =
        Scripted::new([r#"{"to":"Oslo","kg":40}"#]).then_fail(super::fault(Fault::QuotaSpent));
    let report = Extractor::new(model.clone()).evaluate::<Parcel>(parcels(9, 0), 1);
    let report = report.await.unwrap();
    assert_eq!(
        (report.valid(), report.errors(), model.requests().len()),
        (1, 8, 2)
    );
}
