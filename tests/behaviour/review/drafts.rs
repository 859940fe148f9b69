//! Drafts that the review keeps, edited from several windows.

use repair_core::review::{Claimant, Edit, Error, Query, Review, SuppliedBy, Verdict, Work};
use repair_core::{Extractable, Schema};
use serde_json::{Value, json};

use crate::review::support::{
    BILL, Bill, Office, READ, Tab, approve, letter_of, set, told, verdicts,
};

fn items(work: &Work) -> Vec<String> {
    let record: Value = work.record.parse().unwrap();
    let lines = record["lines"].as_array().unwrap().iter();
    let told = |it: &Value| format!("{} {}", it["item"].as_str().unwrap(), it["amount"]);
    lines.map(told).collect()
}

fn clashes(work: &Work) -> Vec<String> {
    let clashes = work.clashes.iter();
    (clashes.map(|(it, who)| format!("{} {} {who}", it.path, it.json.as_ref().unwrap()))).collect()
}

#[tokio::test]
async fn a_draft_outlasts_a_restart_and_an_undo_and_goes_with_its_delivery() {
    let office = Office::with_bills(&["a", "b"]).await;
    let note = json!({"op": "note", "text": "digits swapped"});
    let edits = [set("total", "1240.10"), note];
    Tab::of("clerk-1")
        .edit(&office.review::<Bill>(), edits)
        .await;

    let review = office.review::<Bill>();
    let queue = review.queue(&Query::all()).await.unwrap();
    let drafted: Vec<_> = queue.letters.iter().map(|it| it.has_draft).collect();
    assert_eq!(drafted, [true, false]);
    let stale = review.approve_work("a", 0, "clerk-1").await;
    assert!(matches!(stale, Err(Error::Stale)));
    let decision = review.approve_work("a", 1, "clerk-1").await.unwrap();
    assert_eq!(decision.why, "digits swapped");
    assert!(!review.work("a").await.unwrap().can_be_approved());

    review.undo("clerk-1").await.unwrap();
    let work = review.work("a").await.unwrap();
    assert_eq!(told(&work.changes), ["total: 1420.10 -> 1240.10"]);
    review.approve_work("a", 1, "clerk-1").await.unwrap();
    assert_eq!(verdicts(&review).await.len(), 1);
    assert_eq!(review.revision("a").await.unwrap(), 0);
}

#[tokio::test]
async fn edits_that_are_sent_again_count_once() {
    let office = Office::with_bills(&["a"]).await;
    let (review, tab) = (office.review::<Bill>(), Claimant::new("clerk-1", "one"));
    let edits = json!([
        {"seq": 1, "op": "set", "path": ["total"], "json": "1"},
        {"seq": 2, "op": "set", "path": ["total"], "json": "12"},
    ]);
    let edits: Vec<Edit> = serde_json::from_value(edits).unwrap();
    for (sent, revision) in [(&edits[..1], 1), (&edits[..], 2), (&edits[..1], 2)] {
        let work = review.edit("a", &tab, 0, sent).await.unwrap();
        assert_eq!(work.revision, revision);
    }
    let work = review.work("a").await.unwrap();
    assert_eq!(told(&work.changes), ["total: 1420.10 -> 12"]);
}

#[tokio::test]
async fn an_edit_stays_with_its_row_whatever_another_window_did() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let (mut one, mut two) = (Tab::of("clerk-1"), Tab::of("clerk-2"));
    let row = r#"{"item":"Rug","amount":5}"#;
    let between = json!({"op": "insert", "path": ["lines", 1_000_000], "before": 1, "json": row});
    let removal = json!({"op": "remove", "path": ["lines", 0]});
    one.edit(&review, [between, removal.clone(), removal]).await;

    let work = two.edit(&review, [set("lines.1.amount", "24.5")]).await;
    assert_eq!(items(&work), ["Rug 5", "Lamp 24.5"]);
    assert_eq!(work.rows, [("lines".into(), vec![1_000_000, 1])]);
    assert_eq!(
        told(&work.changes),
        [
            format!("lines.1000000: none -> {row}"),
            "lines.1.amount: 240.00 -> 24.5".to_owned()
        ]
    );
    assert_eq!(work.removed[0].path, "lines.0");

    let back = json!({"op": "restore", "path": ["lines", 0]});
    let work = one.edit(&review, [back]).await;
    assert_eq!(items(&work), ["Desk 1000.1", "Rug 5", "Lamp 24.5"]);
    assert_eq!(work.clashes, []);
}

#[tokio::test]
async fn of_two_values_typed_at_once_neither_is_lost() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let (mut one, mut two) = (Tab::of("clerk-1"), Tab::of("clerk-2"));
    one.edit(&review, [set("total", "1")]).await;
    let work = two
        .edit(&review, [set("total", "2"), set("total", "22")])
        .await;
    assert_eq!(told(&work.changes), ["total: 1420.10 -> 22"]);
    assert_eq!(clashes(&work), ["total 1 clerk-1"]);
    assert_eq!(two.edit(&review, [set("total", "1")]).await.clashes, []);

    // The first row of a list that was replaced is not the row that the other window shows.
    two.edit(&review, [set("lines", r#"[{"item":"Rug","amount":5}]"#)])
        .await;
    let work = one.edit(&review, [set("lines.0.amount", "7")]).await;
    assert_eq!(items(&work), ["Rug 5"]);
    assert_eq!(clashes(&work), ["lines.0.amount 7 clerk-1"]);
}

#[tokio::test]
async fn notes_that_were_typed_at_once_are_both_kept() {
    let office = Office::with_bills(&["a"]).await;
    let (review, note) = (
        office.review::<Bill>(),
        |text| json!({"op": "note", "text": text}),
    );
    Tab::of("clerk-1")
        .edit(&review, [note("called them")])
        .await;
    let mut two = Tab::of("clerk-2");
    let work = two.edit(&review, [note("se"), note("seen")]).await;
    assert_eq!(work.note, "called them\nseen");
    assert_eq!(two.edit(&review, [note("both")]).await.note, "both");
}

#[tokio::test(flavor = "multi_thread")]
async fn windows_on_several_servers_lose_no_edit() {
    let office = Office::with_bills(&["a"]).await;
    add_rows_side_by_side(|| office.review()).await;
}

pub async fn add_rows_side_by_side(open: impl Fn() -> Review<Bill>) {
    let tabs = (0..4).map(|number| {
        let review = open();
        async move {
            let mut tab = Tab::of(&format!("clerk-{number}"));
            for key in (1_000_000 + 10 * number..).take(5) {
                let row = json!({"op": "insert", "path": ["lines", key], "json": "{}"});
                tab.edit(&review, [row]).await;
            }
        }
    });
    tabs.collect::<tokio::task::JoinSet<_>>().join_all().await;
    assert_eq!(open().work("a").await.unwrap().rows[0].1.len(), 22);
}

#[tokio::test]
async fn a_waiver_stays_with_its_row_when_an_earlier_one_goes() {
    let office = Office::new();
    let reply = READ.replace("240.00", "-240.00").replace("1420.10", "-240");
    office
        .post("a", &letter_of::<Bill>(BILL, &[&reply]).await)
        .await;
    let (review, mut tab) = (office.review::<Bill>(), Tab::of("clerk-1"));
    let name = review.work("a").await.unwrap().problems.remove(0).name;
    let waiver = json!({"op": "waive", "problem": name, "reason": "a refund"});
    let work = tab
        .edit(
            &review,
            [waiver, json!({"op": "remove", "path": ["lines", 0]})],
        )
        .await;
    assert_eq!(work.problems[0].issue.path(), "lines.1.amount");

    let decision = review
        .approve_work("a", work.revision, "clerk-1")
        .await
        .unwrap();
    assert_eq!(decision.waivers[0].issue.path(), "lines.0.amount");
    assert_eq!(decision.changes.len(), 1);
}

#[tokio::test]
async fn a_decided_letter_shows_what_was_approved_and_takes_no_edit() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let decision = approve(&review, "a").await;
    assert_eq!(
        Some(review.work("a").await.unwrap().record),
        decision.record
    );
    let late = review.edit("a", &Claimant::new("", "one"), 0, &[]).await;
    assert!(matches!(late, Err(Error::Decided(_))));
}

#[derive(Debug, PartialEq, Extractable, serde::Deserialize)]
#[extract(review(check(kg < 100.0)))]
struct Crate {
    #[serde(default = "euro")]
    currency: String,
    note: Option<String>,
    kg: f64,
}

fn euro() -> String {
    "EUR".to_owned()
}

const CRATE: &str = r#"{"currency":"USD","note":null,"kg":156}"#;

#[tokio::test]
async fn an_emptied_field_shows_the_default_that_the_program_will_get() {
    let office = Office::new();
    office
        .post("a", &letter_of::<Crate>("", &[CRATE]).await)
        .await;
    let folder = office.folder.path().join("other");
    let at_run_time = Review::open_json(&Schema::of::<Crate>(), office.store.clone(), folder);
    let emptied = [json!({"op": "set", "path": ["currency"], "json": null})];
    for work in [
        Tab::of("clerk-1")
            .edit(&office.review::<Crate>(), emptied.clone())
            .await,
        Tab::of("clerk-1")
            .edit(&at_run_time.unwrap(), emptied)
            .await,
    ] {
        let [default] = &work.supplied[..] else {
            panic!("{work:?}")
        };
        assert_eq!(default.path, "currency");
        assert_eq!(
            (&*default.json, default.by),
            (r#""EUR""#, SuppliedBy::Default)
        );
    }
}

#[tokio::test]
async fn a_sample_whose_values_were_only_typed_again_is_unchanged() {
    for (kg, is_amended) in [("56.00", false), (r#""56,0""#, false), ("56.01", true)] {
        let office = Office::new();
        let mut letter = letter_of::<Crate>("", &[CRATE]).await;
        letter.status = repair_core::Status::Sampled;
        letter.record = Some(CRATE.replace("156", "56"));
        office.post("a", &letter).await;
        let review = office.review::<Crate>();
        let emptied = json!({"op": "set", "path": ["note"], "json": null});
        Tab::of("clerk-1")
            .edit(&review, [set("kg", kg), emptied])
            .await;
        review.approve_work("a", 1, "clerk-1").await.unwrap();
        let verdicts = verdicts(&review).await;
        assert_eq!(
            matches!(verdicts[..], [Verdict::Amended(_)]),
            is_amended,
            "{kg}"
        );
    }
}
