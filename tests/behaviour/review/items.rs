use repair_core::review::{Checked, Draft, Item};
use repair_core::{Code, Document, Extractable, Locale};

use crate::review::support::{BILL, Bill, Office, READ, approve, assert_says, letter_of};

async fn item_of<T: Extractable>(document: impl Into<Document>, replies: &[&str]) -> Item {
    let office = Office::new();
    office
        .post("a", &letter_of::<T>(document, replies).await)
        .await;
    office.review::<T>().item("a").await.unwrap()
}

fn printed(checked: &Checked, text: &str) -> Vec<String> {
    let evidence = checked.evidence.iter();
    (evidence.map(|it| format!("{}={}", it.path(), &text[it.span().unwrap()]))).collect()
}

#[tokio::test]
async fn an_item_has_its_record_problems_conversation_and_evidence_for_every_value() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let item = review.item("a").await.unwrap();
    assert_eq!(
        (&*item.checked.record, &*item.letter.history[1].content),
        (READ, READ)
    );
    assert_eq!(
        printed(&item.checked, BILL),
        [
            "shop=Oak Ltd",
            "number=9007199254740993",
            "lines.0.item=Desk",
            "lines.0.amount=1,000.10",
            "lines.1.item=Lamp",
            "lines.1.amount=240.00",
            "total=1,420.10"
        ]
    );
    assert_says(
        &item.checked.problems[0].message,
        "The lines add up to 1,240.10",
    );
    assert_eq!(
        (item.doubts, item.disputes, item.decision),
        (vec![], vec![], None)
    );
    assert_says(review.schema().json_schema(), r#""title":"Bill""#);

    let edited = Draft::new().set("total", "240").set("shop", r#""Elm""#);
    let evidence = printed(&review.check("a", &edited).await.unwrap(), BILL);
    assert_eq!((evidence.len(), &*evidence[5]), (6, "total=240.00"));
    let decision = approve(&review, "a").await;
    assert_eq!(review.item("a").await.unwrap().decision, Some(decision));
}

#[tokio::test]
async fn a_value_that_was_not_found_is_a_doubt_and_no_problem() {
    let reply = READ.replace("1420.10", "1240.10");
    let item = item_of::<Bill>(BILL, &[&reply, &reply]).await;
    assert!(item.checked.can_be_approved());
    let [doubt] = &item.doubts[..] else {
        panic!("{:?}", item.doubts)
    };
    assert_eq!(
        (doubt.path.to_string(), doubt.code),
        ("total".into(), Code::Ungrounded)
    );
    assert_eq!(doubt.message, "This value was not found in the document.");
}

#[derive(Debug, Extractable)]
#[extract(check(total == sum(amounts)))]
struct Slip {
    amounts: Vec<u32>,
    total: u32,
}

#[tokio::test]
async fn a_dispute_has_both_readings() {
    let text = "Desk 1000\nLamp 240\nSubtotal 1240\nTotal 1420";
    for (first, repair, readings) in [
        (
            "[1000,240],\"total\":1420",
            "[1000,240],\"total\":1240",
            ["total", "1420", "1240"],
        ),
        (
            "[1000,240],\"total\":1000",
            "[1000],\"total\":1000",
            ["amounts", "[1000,240]", "[1000]"],
        ),
    ] {
        let [first, repair] = [first, repair].map(|it| format!("{{\"amounts\":{it}}}"));
        let item = item_of::<Slip>(text, &[&first, &repair]).await;
        let [dispute] = &item.disputes[..] else {
            panic!("{item:?}")
        };
        let (earlier, repair) = (
            dispute.earlier.clone().unwrap(),
            dispute.repair.clone().unwrap(),
        );
        assert_eq!([dispute.path.to_string(), earlier, repair], readings);
        assert_eq!(item.checked.record, first);
    }
}

#[derive(Debug, Extractable)]
struct Visit {
    day: jiff::civil::Date,
}

#[tokio::test]
async fn a_selected_text_is_read_as_its_document_spells_it() {
    let (office, text) = (Office::new(), "Seen on 03/04/2026");
    let document = Document::from(text).with_locale(Locale::new("en-GB").unwrap());
    office
        .post(
            "a",
            &letter_of::<Visit>(document, &[r#"{"day":null}"#]).await,
        )
        .await;
    let draft = Draft::new().set("day", r#""03/04/2026""#);
    let checked = office.review::<Visit>().check("a", &draft).await.unwrap();
    assert_eq!(
        (&*checked.record, checked.can_be_approved()),
        (r#"{"day":"2026-04-03"}"#, true)
    );
    assert_eq!(printed(&checked, text), ["day=03/04/2026"]);
}
