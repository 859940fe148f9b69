//! A run in batches asks what a live one asks, and ends as that ends.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::StreamExt;
use repair_core::dead_letter::Jsonl;
use repair_core::evaluate::Labelled;
use repair_core::run::Job;
use repair_core::{Breaker, Document, Extractable, Extractor, Issue, Issues, Listing, Outcome};
use repair_tests::batches::{Fate, turns};
use repair_tests::outcomes::status;
use repair_tests::repairs::Bill;
use repair_tests::statement::{self, Row};
use serde_json::{Value, json};

use super::{
    Bench, Crate, PROVIDERS, all, assert_weighed, crates, documents, weigh, weigh_carelessly,
    weight,
};

const BILL: &str =
    "Desk 100.00\nLamp 20.00\nSubtotal 120.00\nTax 12.00\nTotal 132.00\nBalance 70.00";

#[derive(Debug, Extractable)]
struct Statement {
    rows: Vec<Row>,
}

/// An extractor that writes letters to the file of this name.
fn with_letters(bench: &Bench, extractor: &Extractor, name: &str) -> Extractor {
    let store = Jsonl::open(bench.path(name)).unwrap();
    extractor.clone().dead_letters(store)
}

/// The letters without their times, in the order of their ids.
fn letters(bench: &Bench, name: &str) -> Vec<Value> {
    let text = fs::read_to_string(bench.path(name)).unwrap_or_default();
    let letters = text.lines().map(|line| {
        let letter: Value = line.parse().unwrap();
        let keys = ["event_id", "status", "last_error", "record", "document"];
        keys.map(|key| letter[key].clone()).into()
    });
    let mut letters: Vec<Value> = letters.collect();
    letters.sort_by_key(Value::to_string);
    letters
}

fn summary<T>(outcome: &Outcome<T>) -> String {
    let transcript = outcome.transcript();
    let replies: Vec<_> = transcript
        .attempts()
        .iter()
        .map(|it| &it.reply.text)
        .collect();
    let confidence = match outcome {
        Outcome::Valid(done) => Some(&done.confidence),
        _ => None,
    };
    let (status, usage) = (status(outcome), transcript.usage());
    format!("{status} {usage:?} {replies:?} {confidence:?}")
}

/// Runs the texts both ways, and gives the statuses.
async fn compare<T: Extractable + Send>(
    bench: &Bench,
    extractor: &Extractor,
    texts: &[String],
) -> Vec<&'static str> {
    let documents = || documents::<T>(texts.to_vec());
    let batches = bench
        .batches_of(&with_letters(bench, extractor, "batched"))
        .await;
    let in_rounds = all(batches.extract::<T>(documents())).await.unwrap();
    let billed = bench.service.account().billed;

    let job = Job::start(&with_letters(bench, extractor, "live"), None).await;
    let (job, mut statuses) = (job.unwrap(), Vec::new());
    for (identity, document) in documents().collect::<Vec<_>>().await {
        let in_rounds = in_rounds[document.id.as_ref().unwrap()].as_ref().unwrap();
        let live = job.extract::<T>(identity, document).await.unwrap();
        assert_eq!(summary(in_rounds), summary(&live));
        statuses.push(status(&live));
    }
    assert_eq!(bench.service.account().billed, 2 * billed);
    assert_eq!(letters(bench, "batched"), letters(bench, "live"));
    statuses
}

/// The rows in the document of a request, or the answer to a question on its lines.
fn read_rows(body: &Value, wrap: impl Fn(Vec<Value>) -> Value) -> Fate {
    let turn = &turns(body)[0];
    let asked = turn.lines().filter_map(|line| {
        let (name, text) = line.split_once(": ")?;
        name.strip_prefix('L')?.parse::<usize>().ok()?;
        Some((name, !text.contains("Carried")))
    });
    let asked: Vec<_> = asked.collect();
    if !asked.is_empty() {
        return Fate::say(asked.into_iter().collect::<Value>());
    }
    let mut rows = statement::read(turn);
    rows.retain(|row| !row["payee"].to_string().contains("Carried"));
    Fate::say(wrap(rows))
}

#[tokio::test]
async fn repairs_second_readings_and_letters() {
    for provider in PROVIDERS {
        let bench = Bench::new(provider, |body| {
            let turns = turns(body);
            let is_first = turns.len() == 1 && !turns[0].contains("- 132");
            let total = match turns.concat() {
                all if all.contains("hopeless") => return Fate::say("no"),
                all if is_first && all.contains("careless") => 70,
                _ if !is_first && turns.len() == 1 => return Fate::say(r#"{"total":132}"#),
                _ => 132,
            };
            let lines = json!([{"text": "Desk", "amount": 100}, {"text": "Lamp", "amount": 20}]);
            Fate::say(json!({"lines": lines, "tax": 12, "total": total, "conflict": false}))
        });
        let texts = ["plain", "careless", "hopeless"].map(|it| format!("A {it} bill\n{BILL}"));
        let statuses = compare::<Bill>(&bench, &bench.extractor(), &texts).await;
        assert_eq!(statuses[..2], ["valid", "valid"]);
        assert_eq!(letters(&bench, "batched").len(), 1);
        assert_eq!(bench.service.sizes()[..2], [3, 2]);
        let requests = bench.server.requests();
        assert!(requests.iter().any(|it| it.body.contains("- 132")));
    }
}

#[tokio::test]
async fn votes_are_one_round_and_the_gate_decides_as_it_does_live() {
    // The other model disagrees about crate 2.
    let bench = Bench::new("openai", |body| match weight(body) {
        2 if body["model"] == "other" => Fate::say(r#"{"kg":7}"#),
        _ => weigh(body),
    });
    let extractor = bench
        .extractor()
        .agreement(bench.client("other"))
        .samples(2);
    let text = |kg: u32| format!("The crate weighs {kg} kg.");
    let label = |kg: u32| Labelled::new(kg.to_string(), text(kg), json!({"kg": kg}));
    let labelled: Vec<_> = (3..33).map(label).collect();
    let report = extractor.evaluate::<Crate>(&labelled, 4).await;
    let extractor = extractor.gate(report.unwrap().calibrate(0.2).unwrap());
    bench.service.account().billed = 0;

    let statuses = compare::<Crate>(&bench, &extractor, &[text(1), text(2)]).await;
    assert_eq!(statuses, ["valid", "low_confidence"]);
    assert_eq!(bench.service.sizes(), [2, 2, 4]);
}

#[tokio::test]
async fn a_record_that_is_too_long_is_read_in_parts() {
    let bench = Bench::new("anthropic", |body| match turns(body)[0].len() {
        2500.. => Fate::Fail(400, "prompt is too long".to_owned()),
        _ => read_rows(body, |rows| json!({"rows": rows})),
    });
    let text = statement::print(&statement::rows(1, 100, 1000, 0.0));
    let statuses = compare::<Statement>(&bench, &bench.extractor(), &[text]).await;
    assert_eq!(statuses, ["valid"]);
    assert!(bench.service.sizes().len() > 1);
}

#[tokio::test]
async fn the_parts_of_a_list_share_a_round_and_its_doubtful_lines_are_asked_about() {
    let bench = Bench::new("openai", |body| read_rows(body, Value::from));
    let mut rows = statement::rows(2, 200, 1000, 0.0);
    rows[150].amount = 0.0;
    let text = statement::print(&rows) + "Carried over      123.45\n";
    let extractor = bench.extractor().max_tokens(512).parts_at_once(1);

    let batches = bench
        .batches_of(&with_letters(&bench, &extractor, "batched"))
        .await;
    let results = batches.extract_all::<Row>(documents::<Row>([text.clone()]));
    let in_rounds = all(results).await.unwrap().remove("1").unwrap().unwrap();
    let sizes = bench.service.sizes();
    assert!(
        sizes[0] == 1 && sizes[1] > 10 && sizes.len() < 10,
        "{sizes:?}"
    );

    let job = Job::start(&with_letters(&bench, &extractor, "live"), None).await;
    let (identity, document) = Box::pin(documents::<Row>([text])).next().await.unwrap();
    let live = job.unwrap().extract_all(identity, document).await.unwrap();
    let found = |listing: &Listing<Row>| {
        let items: Vec<_> = listing.items.iter().map(|it| it.value.clone()).collect();
        (items, listing.failed.len(), listing.passed_over.clone())
    };
    assert_eq!(found(&in_rounds), found(&live));
    assert_eq!((live.items.len(), live.passed_over.len()), (199, 1));
    assert_eq!(letters(&bench, "batched").len(), 1);
    assert_eq!(letters(&bench, "batched"), letters(&bench, "live"));
}

#[tokio::test]
async fn each_hook_is_called_as_often_as_in_a_live_run() {
    let bench = Bench::new("anthropic", |body| match turns(body).len() {
        1 => Fate::say(r#"{"kg":2}"#),
        2 => Fate::say(r#"{"kg":3}"#),
        _ => weigh(body),
    });
    let [verdicts, attempts] = [(); 2].map(|()| Arc::new(AtomicUsize::new(0)));
    let (validated, reported) = (Arc::clone(&verdicts), Arc::clone(&attempts));
    let extractor = bench.extractor().validator(move |record: &Crate| {
        // Its words differ each time, as those of a call to another system may.
        let call = validated.fetch_add(1, Ordering::SeqCst);
        let issue = Issue::custom(format!("is not on the scale, says call {call}")).at("kg");
        let issues: Issues = (record.kg != 1).then_some(issue).into_iter().collect();
        async move {
            super::pause().await;
            Ok(issues)
        }
    });
    let extractor = extractor.on_attempt(move |_, _| _ = reported.fetch_add(1, Ordering::SeqCst));
    let batches = bench.batches_of(&extractor).await;
    assert_weighed(&all(batches.extract(crates(1))).await.unwrap(), 1);
    assert_eq!(bench.service.sizes(), [1, 1, 1]);
    let calls = [verdicts, attempts].map(|calls| calls.load(Ordering::SeqCst));
    assert_eq!(calls, [3, 3]);
}

#[tokio::test]
async fn the_missing_source_is_fetched_once() {
    #[derive(Debug, Extractable)]
    struct Parcel {
        #[extract(grounded)]
        kg: u32,
    }
    let bench = Bench::new("openai", |body| match turns(body).concat() {
        all if all.contains("weighs") => Fate::say(r#"{"kg":40}"#),
        _ => Fate::say(r#"{"kg":null}"#),
    });
    let fetches = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&fetches);
    let extractor = bench.extractor().missing_source(move |_| {
        counted.fetch_add(1, Ordering::SeqCst);
        async { Ok(Some(Document::from("It weighs 40 kg."))) }
    });
    let batches = bench.batches_of(&extractor).await;
    let results = batches.extract::<Parcel>(documents::<Parcel>(["A parcel.".to_owned()]));
    let outcome = all(results).await.unwrap().remove("1").unwrap().unwrap();
    assert!(matches!(outcome, Outcome::Valid(done) if done.value.kg == 40));
    assert_eq!(fetches.load(Ordering::SeqCst), 1);
}

#[tokio::test]
async fn a_record_that_is_approved_overnight_changes_no_request() {
    let approved = |kg: u32| {
        let text = format!("The crate weighs {kg} kg.");
        [Labelled::new("earlier", text, json!({"kg": kg}))]
    };
    let bench = Bench::new("anthropic", weigh_carelessly);
    bench.service.account().is_held = true;
    let batches = bench
        .batches_of(&bench.extractor().approved(approved(77)))
        .await;
    let results = batches.extract::<Crate>(crates(10));
    drop(batches);
    bench.run_until(results, Bench::has_polled).await;

    bench.service.account().is_held = false;
    let batches = bench
        .batches_of(&bench.extractor().approved(approved(88)))
        .await;
    assert_weighed(&all(batches.extract(crates(10))).await.unwrap(), 10);
    assert_eq!(bench.service.sizes(), [10, 1]);
    let requests = bench.server.requests();
    let has = |words| requests.iter().any(|it| it.body.contains(words));
    assert!(has("weighs 77") && !has("weighs 88"));
    let journal = fs::read_to_string(bench.path("journal")).unwrap();
    assert!(!journal.contains("weighs 77"));
}

#[tokio::test]
async fn a_document_that_never_asks_the_same_twice_ends_as_an_error() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    #[expect(
        clippy::trivially_copy_pass_by_ref,
        reason = "a validator takes a reference"
    )]
    fn fickle(_: &u32) -> Result<(), Issue> {
        let call = CALLS.fetch_add(1, Ordering::SeqCst);
        Err(Issue::custom(format!("call {call} says no")))
    }
    #[derive(Debug, Extractable)]
    struct Parcel {
        #[extract(validate = fickle)]
        kg: u32,
    }
    let bench = Bench::new("anthropic", weigh);
    let results = bench.batches().await.extract::<Parcel>(crates(1));
    let error = all(results)
        .await
        .unwrap()
        .remove("1")
        .unwrap()
        .unwrap_err();
    assert!(error.to_string().contains("in each round"), "{error}");
    assert_eq!(bench.service.sizes().len(), 4);
}

#[tokio::test]
async fn a_breaker_refuses_no_reply_that_is_paid_for() {
    let bench = Bench::new("anthropic", |body| match weight(body) {
        ..=3 => Fate::Fail(401, "no".to_owned()),
        _ => weigh(body),
    });
    let extractor = bench.extractor().breaker(Breaker::new().failures(1));
    let batches = bench.batches_of(&extractor).await.concurrency(1);
    let mut results = all(batches.extract(crates(5))).await.unwrap();
    assert_weighed(&results.split_off("4"), 2);
}
