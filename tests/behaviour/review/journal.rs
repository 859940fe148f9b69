use std::fs;

use repair_core::review::{Query, Verdict};

use crate::review::support::{Bill, Office, approve, assert_says, deliveries, listed, told};

/// Written by the first release that had reviews. It is never changed.
const VERSION_1: &str = include_str!("decisions-v1.jsonl");

async fn office_with(journal: impl AsRef<[u8]>) -> Office {
    let office =
        Office::with_bills(&["handed-over", "closed", "undone", "waived", "rejected"]).await;
    _ = office.review::<Bill>();
    fs::write(office.journal(), journal).unwrap();
    office
}

#[tokio::test]
async fn version_1_opens_with_each_decision_at_its_stage() {
    let saved_by_an_editor = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n\r\n"));
    for journal in [VERSION_1, &saved_by_an_editor] {
        let office = office_with(journal).await;
        let review = office.review::<Bill>();
        assert_eq!(listed(&review, Query::all()).await, ["undone"]);
        assert_eq!(review.decisions().await.unwrap().len(), 4);
        let [closed, waived, rejected] = &deliveries(&review).await[..] else {
            panic!("not three")
        };
        assert!(closed.may_be_repeat && !waived.may_be_repeat);
        assert_eq!(
            told(&closed.decision.changes),
            ["total: 1420.10 -> 1240.10"]
        );
        assert_eq!(waived.decision.waivers[0].reason, "freight is not itemised");
        assert!(matches!(waived.verdict, Verdict::Approved(_)));
        assert_eq!(
            (&rejected.verdict, &*rejected.decision.why),
            (&Verdict::Rejected, "a copy")
        );
        assert_eq!(office.unsettled(), ["undone"]);
    }
}

fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/review/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[tokio::test]
async fn version_2_opens_with_its_items_waivers_and_settled_letters() {
    let office = office_with(fixture("decisions-v2.jsonl")).await;
    let review = office.review::<Bill>();
    assert_eq!(listed(&review, Query::all()).await, ["closed", "undone"]);
    let [waived, rejected] = &deliveries(&review).await[..] else {
        panic!("not two")
    };
    assert_says(&waived.decision.waivers[0].message, "The lines add up to");
    assert_says(rejected.decision.item.as_ref().unwrap(), "Oak Ltd");
    assert_eq!(rejected.decision.stretch, Some(10..40));
    assert_eq!(office.unsettled(), ["closed", "undone"]);
}

#[tokio::test]
async fn a_draft_and_claims_of_version_1_open() {
    let office = Office::with_bills(&["a"]).await;
    let (review, folder) = (office.review::<Bill>(), office.folder.path().join("review"));
    fs::write(
        folder.join("drafts/089bc907b544c769.jsonl"),
        fixture("draft-v1.jsonl"),
    )
    .unwrap();
    fs::write(folder.join("claims.json"), fixture("claims-v1.json")).unwrap();
    let work = review.work("a").await.unwrap();
    assert_eq!((work.revision, &*work.note), (2, "one row was missed"));
    assert_eq!(work.rows, [("lines".into(), vec![0, 1_000_000])]);
    assert_eq!(
        work.problems[0].waiver.as_deref(),
        Some("freight is not itemised")
    );
    assert_eq!(
        review.claims().await.unwrap().on("a").unwrap().who,
        "clerk-1"
    );
}

#[tokio::test]
async fn a_line_that_is_cut_off_anywhere_counts_for_nothing() {
    let line = VERSION_1
        .lines()
        .find(|line| line.contains("freight"))
        .unwrap();
    let line = line.replace("clerk-1", "clérk \\u0031").into_bytes();
    let torn: Vec<_> = (1..line.len()).map(|length| &line[..length]).collect();
    let office = office_with(torn.join(&b'\n')).await;
    let decision = approve(&office.review::<Bill>(), "waived").await;
    assert_eq!(
        office.review::<Bill>().decisions().await.unwrap(),
        [decision]
    );
}

#[tokio::test]
async fn a_damaged_or_newer_line_stops_the_review_and_is_named() {
    for (line, words) in [
        (
            r#"{"version":1,"id":"x"}"#,
            "line 2: not a line of the journal",
        ),
        (
            r#"{"version":3,"vote":3}"#,
            "line 2: version 3 needs a later release",
        ),
        (
            r#"{"version":0,"id":"x","stage":"undone","when":""}"#,
            "line 2: not a line of the journal: there is no version 0",
        ),
        (r#"{"note":"mine"#, "line 2: not a line of the journal"),
    ] {
        let office = office_with(format!("\n{line}\n{VERSION_1}")).await;
        let review = office.review::<Bill>();
        assert_says(
            review
                .reject("undone", "clerk-1", "spam")
                .await
                .unwrap_err(),
            words,
        );
        assert_says(
            review.deliver(|_| async { Ok(()) }).await.unwrap_err(),
            words,
        );
    }
}

#[tokio::test]
async fn a_journal_in_utf16_is_refused_by_name() {
    let office = office_with(b"\xff\xfe{\0}\0").await;
    let error = office.review::<Bill>().decisions().await.unwrap_err();
    assert_says(error, "UTF-16");
}
