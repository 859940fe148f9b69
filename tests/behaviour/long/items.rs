//! Each item is judged and repaired by itself.

use repair_core::provider::Scripted;
use repair_core::{Code, Extractable, Extractor, Issue, Issues, Listing, MendKind, Status};
use repair_tests::statement::{Reader, Row, read};
use serde_json::{Value, json};

use crate::long::{extractor, values};

const TEXT: &str = "## Fund\nOak Books    12.50\nElm Tools    80.00\nAsh Dairy     7.25\n";

fn row(payee: &str, amount: f64) -> Value {
    json!({"account": "Fund", "payee": payee, "amount": amount})
}

/// The three rows, with this in the middle.
fn around(middle: &[Value]) -> Value {
    [&[row("Oak Books", 12.5)], middle, &[row("Ash Dairy", 7.25)]]
        .concat()
        .into()
}

async fn run(replies: &[Value]) -> (Listing<Row>, Scripted) {
    let model = Scripted::new(replies.iter().map(Value::to_string));
    let listing = Extractor::new(model.clone()).extract_all(TEXT).await;
    (listing.unwrap(), model)
}

fn is_whole(listing: &Listing<Row>) -> bool {
    listing.is_complete() && json!(values(listing)) == json!(read(TEXT))
}

#[tokio::test]
async fn a_list_may_come_bare_or_in_an_object() {
    let rows = json!(read(TEXT));
    for reply in [
        format!("Here:\n```json\n{rows}\n```"),
        json!({ "rows": rows }).to_string(),
        json!({"count": 3, "payments": rows}).to_string(),
        json!({ "amount": rows }).to_string(),
    ] {
        let listing = Extractor::new(Scripted::new([&reply]))
            .extract_all(TEXT)
            .await;
        assert!(is_whole(&listing.unwrap()), "{reply}");
    }
}

#[tokio::test]
async fn a_wrong_item_is_repaired_on_its_own_row() {
    let right = row("Elm Tools", 80.0);
    for wrong in [
        row("Elm Tools", 8.0),
        row("Elm Tool Shop", 80.0),
        row("Elk Fools", 8.0),
        row("Elm Tools", 7.25),
    ] {
        for repair in [right.clone(), json!([right]), json!({"items": [right]})] {
            let (listing, model) = run(&[around(std::slice::from_ref(&wrong)), repair]).await;
            assert!(is_whole(&listing), "{wrong}: {listing:?}");
            assert_eq!(
                model.requests()[1].document.text().unwrap(),
                "## Fund\nElm Tools    80.00\n"
            );
            assert_eq!(&TEXT[listing.items[1].evidence[2].span().unwrap()], "80.00");
            assert_eq!(listing.transcript.parts().len(), 2);
        }
    }
}

#[tokio::test]
async fn a_repair_that_returns_no_rows_loses_nothing() {
    let (listing, _) = run(&[around(&[row("Elm Tools", 8.0)]), json!([])]).await;
    assert_eq!((listing.items.len(), listing.is_complete()), (2, false));
    assert_eq!(listing.failed[0].json, Some(row("Elm Tools", 8.0)));
    assert_eq!(
        listing.failed[0].issues.iter().next().unwrap().code(),
        Code::Ungrounded
    );
}

#[tokio::test]
async fn a_repeat_is_dropped_and_an_invention_goes_to_a_person() {
    let right = row("Elm Tools", 80.0);
    assert!(is_whole(
        &run(&[around(&[right.clone(), right.clone()])]).await.0
    ));

    let (listing, model) = run(&[around(&[right, row("Ghost", 12.5)])]).await;
    assert_eq!((listing.items.len(), model.requests().len()), (3, 1));
    assert_eq!(listing.failed[0].status, Status::Unverified);
}

#[tokio::test]
async fn an_absent_value_is_not_asked_for_and_a_mend_is_kept() {
    let mut reply = around(&[json!({"account": "Fund", "payee": "Elm Tools", "amount": null})]);
    reply[0]["amount"] = "12.50".into();
    let (listing, model) = run(&[reply]).await;
    assert_eq!(
        (listing.failed[0].status, model.requests().len()),
        (Status::InformationAbsent, 1)
    );
    assert_eq!(listing.items[0].mends[0].kind(), MendKind::Number);
    assert!(listing.missed.is_empty());
}

#[tokio::test]
async fn an_item_whose_repair_cannot_be_had_is_a_case_and_so_is_an_unreadable_part() {
    let (listing, _) = run(&[around(&[row("Elm Tools", 8.0)])]).await;
    assert_eq!(
        (
            listing.items.len(),
            listing.failed.len(),
            listing.errors.len()
        ),
        (2, 1, 1)
    );

    let model = Reader::new(|_, _| Ok("[{oops".into()));
    let listing = crate::long::list::<Row>(&model, TEXT).await;
    assert_eq!(listing.failed[0].status, Status::Stalled);
    assert_eq!(crate::long::missed(&listing, TEXT), [TEXT.trim()]);
}

#[tokio::test]
async fn validators_see_each_item() {
    let extractor = extractor(&Reader::listing(read)).validator(|row: &Row| {
        let unknown = (row.payee == "Elm Tools").then(|| Issue::new(Code::Conflict, "is unknown"));
        async move { Ok(unknown.into_iter().collect::<Issues>()) }
    });
    let listing = extractor.extract_all::<Row>(TEXT).await.unwrap();
    assert_eq!(
        (listing.items.len(), listing.failed[0].status),
        (2, Status::SourceConflict)
    );
}

#[tokio::test]
async fn an_item_need_not_be_send() {
    #[derive(Debug, Extractable)]
    struct Local {
        #[extract(grounded)]
        payee: std::rc::Rc<str>,
    }
    let listing = crate::long::list::<Local>(&Reader::listing(read), TEXT).await;
    assert_eq!(&*listing.items[2].value.payee, "Ash Dairy");
}
