use std::fmt::Write;

use repair_core::review::{Error, Query};
use repair_core::{Code, Extractable, Status};

use crate::review::support::{BILL, Bill, Office, READ, approve, letter_of, listed};

/// The letter `a` does not add up, `b` lacks its shop too, and `c` has two bad amounts too.
async fn office() -> Office {
    let office = Office::with_bills(&["a"]).await;
    let shopless = READ.replace(r#""Oak Ltd""#, "null");
    let negative = READ.replace(r#""amount":"#, r#""amount":-"#);
    office
        .post("c", &letter_of::<Bill>(BILL, &[&negative]).await)
        .await;
    let mut letter = letter_of::<Bill>(BILL, &[&shopless]).await;
    letter.status = Status::InformationAbsent;
    office.post("b", &letter).await;
    office
}

#[tokio::test]
async fn filters_choose_letters_and_counts_tell_what_each_would_give() {
    let office = office().await;
    let review = office.review::<Bill>();
    let all = Query::all;
    for (query, ids) in [
        (all(), "a b c"),
        (all().status(Status::InformationAbsent), "b"),
        (all().path("lines.*.amount"), "c"),
        (all().code(Code::Absent), "b"),
        (all().path("shop").code(Code::Absent), "b"),
        (all().path("total").code(Code::Absent), ""),
        (all().after("a").limit(1), "b"),
        (all().skip(2), "c"),
    ] {
        assert_eq!(listed(&review, query).await.join(" "), ids);
    }

    let queue = review.queue(&all().code(Code::OutOfRange)).await.unwrap();
    assert_eq!((queue.matching, queue.waiting), (1, 3));
    assert_eq!(queue.statuses, [(Status::CircuitBreakerTripped, 1)].into());
    assert_eq!(queue.paths, [("lines.*.amount".into(), 1)].into());
    assert_eq!(
        queue.codes,
        [
            (Code::OutOfRange, 1),
            (Code::CrossField, 3),
            (Code::Absent, 1)
        ]
        .into()
    );
    assert!(
        queue.letters[0]
            .reason
            .starts_with("Lines, row 1, amount: This must be ")
    );
    assert!(queue.letters[0].preview.starts_with("Oak Ltd 😀 No. 9"));
}

mod other {
    #[derive(Debug, repair_core::Extractable)]
    pub struct Bill {
        pub title: String,
    }
}

#[tokio::test]
async fn the_queue_has_each_undecided_letter_of_its_type_once() {
    let office = Office::with_bills(&["a", "a", "b"]).await;
    office
        .post("namesake", &letter_of::<other::Bill>("", &["{}"]).await)
        .await;
    office
        .post("stranger", &letter_of::<Parcel>("", &["{}"]).await)
        .await;
    let letters = std::fs::read_to_string(office.store.path()).unwrap();
    std::fs::write(office.store.path(), letters + "{\"torn\n").unwrap();
    let review = office.review::<Bill>();
    assert_eq!(listed(&review, Query::all()).await, ["a", "b"]);
    let queue = review.queue(&Query::all()).await.unwrap();
    assert_eq!((queue.unreadable, queue.passed_over), (1, 2));
    assert!(matches!(
        review.item("namesake").await,
        Err(Error::NotFound)
    ));

    approve(&office.review::<Bill>(), "a").await;
    office
        .post("c", &letter_of::<Bill>(BILL, &[READ]).await)
        .await;
    assert_eq!(listed(&review, Query::all()).await, ["b"]);
    assert_eq!(review.item("c").await.unwrap().checked.record, READ);
    review.refresh().await.unwrap();
    assert_eq!(listed(&review, Query::all()).await, ["b", "c"]);
}

#[tokio::test]
async fn ten_thousand_letters_are_read_once_and_then_served_from_memory() {
    let (office, mut lines) = (Office::new(), String::new());
    let mut letter = letter_of::<Bill>(BILL, &[READ]).await;
    letter.event_id = "ID".into();
    let line = letter.to_json();
    for number in 0..10_000 {
        writeln!(lines, "{}", line.replacen("ID", &format!("{number:05}"), 1)).unwrap();
    }
    std::fs::write(office.store.path(), lines).unwrap();
    let review = office.review::<Bill>();
    review.refresh().await.unwrap();
    std::fs::remove_file(office.store.path()).unwrap();

    approve(&review, "09998").await;
    let queue = review.queue(&Query::all().after("09997")).await.unwrap();
    assert_eq!((queue.waiting, queue.paths["total"]), (9999, 9999));
    assert!(matches!(&queue.letters[..], [last] if last.event_id == "09999"));
}

#[derive(Debug, Extractable)]
struct Parcel {
    city: String,
    kg: u32,
}

#[tokio::test]
async fn letters_of_version_1_are_reviewed() {
    let office = Office::new();
    std::fs::write(
        office.store.path(),
        include_str!("../stores/letters-v1.jsonl"),
    )
    .unwrap();
    let review = office.review::<Parcel>();
    let ids = listed(&review, Query::all()).await;
    let item = review.item(&ids[0]).await.unwrap();
    assert!(item.checked.record.contains("Oslo"), "{item:?}");
}
