use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Extension;
use repair_core::review::Verdict;
use repair_review::{Page, Reviewer};
use serde_json::{Value, json};
use tokio::sync::mpsc::unbounded_channel;

use crate::{NOTE, Parcel, Site, TOKEN, page_of, review_of, site_of};

/// Edits the only letter, and gives the body of its approval, with the work.
async fn edit(site: &Site, mut edit: Value) -> Value {
    let letter = site.only_letter().await;
    let base = letter["work"]["revision"].as_u64().unwrap();
    edit["seq"] = (base + 1).into();
    let mut body =
        json!({"id": letter["id"], "who": "clerk-1", "tab": "one", "base": base, "edits": [edit]});
    body["work"] = site.post("edit", &body).await.json();
    body["revision"] = (base + 1).into();
    body
}

async fn with_boxes(site: &Site, boxes: &str) -> Value {
    edit(site, json!({"op": "set", "path": ["boxes"], "json": boxes})).await
}

#[tokio::test]
async fn a_correction_reaches_the_program_and_changes_only_its_field() {
    let (review, _folder) = review_of(NOTE).await;
    let (page, mut received) = page_of(review.undo_window(Duration::ZERO));
    let site = Site(page.into_router());
    let work = with_boxes(&site, "2").await;
    assert_eq!(work["work"]["problems"], json!([]));
    assert_eq!(
        site.post("approve", &work).await.json()["is_approval"],
        true
    );

    let delivery = received.recv().await.unwrap();
    let parcel = Parcel {
        id: 9_007_199_254_740_993,
        to: "Oak Ltd".into(),
        kg: 1.1,
        boxes: 2,
    };
    assert_eq!(delivery.verdict, Verdict::Approved(parcel));
    assert_eq!(delivery.decision.changes.len(), 1);
    assert!(delivery.decision.record.unwrap().contains("1.10"));

    drop(site);
    assert!(
        received.recv().await.is_none(),
        "the tasks end with the router"
    );
}

#[tokio::test]
async fn a_selected_figure_is_read_only_if_it_has_one_reading() {
    let (site, _folder) = site_of(NOTE).await;
    let plain = with_boxes(&site, r#""1 250""#).await;
    let result = json!({"path": ["boxes"], "json": "1250", "why": "mended"});
    assert_eq!(plain["work"]["results"], json!([result]));
    let either = with_boxes(&site, r#""1,250""#).await;
    assert_eq!(site.post("approve", &either).await.status, 422);
}

#[tokio::test]
async fn a_broken_rule_needs_a_waiver() {
    let (site, _folder) = site_of(NOTE).await;
    let work = with_boxes(&site, "0").await;
    assert_eq!(site.post("approve", &work).await.status, 422);
    let problem = &work["work"]["problems"][0];
    assert_eq!(problem["path"], json!(["boxes"]));
    let waiver = json!({"op": "waive", "problem": problem["name"], "reason": "sent loose"});
    let (earlier, work) = (&work, edit(&site, waiver).await);
    assert!(
        site.post("approve", earlier)
            .await
            .text
            .contains(r#""kind":"stale""#)
    );
    assert_eq!(site.post("approve", &work).await.status, 200);
}

#[tokio::test]
async fn what_makes_no_sense_is_refused() {
    let (site, _folder) = site_of(NOTE).await;
    let id = site.only_id().await;
    let no_json = json!([{"seq": 1, "op": "set", "path": ["kg"], "json": "{"}]);
    for (call, work, status) in [
        (
            "edit",
            json!({"id": id, "tab": "one", "base": 0, "edits": no_json}),
            400,
        ),
        ("next", json!({}), 400),
        (
            "read",
            json!({"id": id, "path": ["kg"], "start": 9, "end": 2}),
            400,
        ),
        (
            "read",
            json!({"id": id, "path": ["kg"], "text": "heavy"}),
            422,
        ),
        ("reject", json!({"id": id, "who": "clerk-1"}), 400),
        ("reject", json!({"id": id, "why": "spam"}), 400),
        ("claim", json!({"id": "none", "tab": "one"}), 404),
        ("undo", json!({"who": "clerk-1", "decision": "none"}), 404),
    ] {
        assert_eq!(site.post(call, &work).await.status, status, "{call} {work}");
    }
}

#[tokio::test]
async fn the_second_reviewer_is_told_until_the_first_undoes() {
    let (site, _folder) = site_of(NOTE).await;
    let first = with_boxes(&site, "2").await;
    let second = json!({"id": first["id"], "who": "clerk-2", "why": "spam"});
    let decision = site.post("approve", &first).await.json()["id"].take();
    let late = site.post("reject", &second).await;
    assert_eq!(late.status, 409);
    assert!(late.text.contains("clerk-1 approved"), "{}", late.text);

    let undo = |who| json!({"who": who, "decision": decision});
    assert_eq!(site.post("undo", &undo("clerk-2")).await.status, 404);
    assert_eq!(
        site.post("undo", &undo("clerk-1")).await.json()["letter"],
        first["id"]
    );
    assert_eq!(site.post("reject", &second).await.status, 200);
}

#[tokio::test]
async fn the_person_who_is_signed_in_decides_under_no_other_name() {
    let (Site(router), _folder) = site_of(NOTE).await;
    let site = Site(router.layer(Extension(Reviewer::new("auditor-1"))));
    assert_eq!(site.get("session").await.json()["reviewer"], "auditor-1");
    let work = with_boxes(&site, "2").await;
    assert_eq!(site.post("approve", &work).await.json()["who"], "auditor-1");
}

#[tokio::test(start_paused = true)]
async fn a_program_that_panics_is_reported_and_tried_again() {
    static IS_DOWN: AtomicBool = AtomicBool::new(true);
    let (review, _folder) = review_of(NOTE).await;
    let (sender, mut received) = unbounded_channel();
    let page = Page::new(review.undo_window(Duration::ZERO), move |delivery| {
        assert!(!IS_DOWN.load(Ordering::SeqCst), "the ledger is down");
        _ = sender.send(delivery);
        async { Ok(()) }
    });
    let site = Site(page.unwrap().token(TOKEN).unwrap().into_router());
    let work = with_boxes(&site, "2").await;
    assert_eq!(site.post("approve", &work).await.status, 200);

    tokio::time::sleep(Duration::from_mins(1)).await;
    let troubles = site.get("progress").await.json()["troubles"].to_string();
    assert!(troubles.contains("the ledger is down"), "{troubles}");

    IS_DOWN.store(false, Ordering::SeqCst);
    assert!(received.recv().await.unwrap().may_be_repeat);
    tokio::time::sleep(Duration::from_mins(1)).await;
    assert_eq!(site.get("progress").await.json()["troubles"], json!([]));
    let gone = site
        .get(&format!("letter?id={}", work["id"].as_str().unwrap()))
        .await;
    assert!(
        gone.text.contains(r#""can_be_undone":false"#),
        "{}",
        gone.text
    );
}
