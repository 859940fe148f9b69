use repair_core::review::{Draft, Error, Query, Verdict};
use repair_core::{Code, Path};
use tokio::task::JoinSet;

use crate::review::support::{
    BILL, Bill, Office, READ, approve, assert_says, corrected, letter_of, listed, told, verdicts,
};

#[tokio::test]
async fn a_correction_changes_only_what_was_edited_and_need_not_be_grounded() {
    let office = Office::with_bills(&["a"]).await;
    let (review, draft) = (office.review::<Bill>(), corrected());
    let decision = review
        .approve("a", &draft, " clerk-1 ", "misprint")
        .await
        .unwrap();
    assert_eq!(decision.record, Some(READ.replace("1420.10", "1240.10")));
    assert_eq!(told(&decision.changes), ["total: 1420.10 -> 1240.10"]);
    assert_eq!((&*decision.who, &*decision.why), ("clerk-1", "misprint"));
    decision.when.parse::<jiff::Timestamp>().unwrap();

    let restarted = office.review::<Bill>();
    assert_eq!(restarted.decisions().await.unwrap(), [decision]);
    let [Verdict::Approved(bill)] = &verdicts(&restarted).await[..] else {
        panic!("not approved")
    };
    assert_eq!((bill.number, bill.total), (9_007_199_254_740_993, 1240.1));
}

#[tokio::test]
async fn a_record_that_breaks_a_rule_is_refused_and_its_letter_stays() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    for (draft, code) in [
        (Draft::new(), Code::CrossField),
        (corrected().set("number", r#""many""#), Code::TypeMismatch),
        (corrected().set("shop", "null"), Code::Absent),
        (corrected().remove("shop"), Code::Missing),
    ] {
        let Err(Error::Invalid(problems)) = review.approve("a", &draft, "clerk-1", "").await else {
            panic!("{draft:?} was not refused")
        };
        let codes: Vec<_> = problems.iter().map(|it| it.issue.code()).collect();
        assert_eq!(codes, [code]);
    }
    assert_eq!(listed(&review, Query::all()).await, ["a"]);
    assert_eq!(review.decisions().await.unwrap(), []);
}

#[tokio::test]
async fn rows_are_added_and_removed_and_the_others_do_not_count_as_changed() {
    const RUG: &str = r#"{"item":"Rug","amount":180.00}"#;
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let changes = async |draft| told(&review.check("a", &draft).await.unwrap().changes);
    assert_eq!(
        changes(Draft::new().insert("lines.1", RUG)).await,
        [format!("lines.1: none -> {RUG}")]
    );
    assert_eq!(
        changes(Draft::new().set("lines.2", RUG)).await,
        [format!("lines.2: none -> {RUG}")]
    );
    assert_eq!(
        changes(Draft::new().remove("lines.0")).await,
        [r#"lines.0: {"item":"Desk","amount":1000.10} -> none"#]
    );
    let draft = Draft::new().insert("lines.0", RUG);
    review.approve("a", &draft, "clerk-1", "").await.unwrap();
    assert!(
        matches!(&verdicts(&review).await[..], [Verdict::Approved(bill)] if bill.lines[0].item == "Rug")
    );
}

#[tokio::test]
async fn a_letter_with_no_record_is_filled_in_field_by_field() {
    let office = Office::new();
    office
        .post("a", &letter_of::<Bill>(BILL, &["Sorry."]).await)
        .await;
    let review = office.review::<Bill>();
    let item = review.item("a").await.unwrap();
    assert_eq!(
        (&*item.checked.record, item.checked.can_be_approved()),
        ("null", false)
    );
    let draft = (Draft::new().set("shop", r#""Oak""#).set("number", "7"))
        .set("lines.0.item", r#""Desk""#)
        .set("lines.0.amount", r#""1,000.10""#)
        .set("total", "1000.10");
    let decision = review.approve("a", &draft, "clerk-1", "").await.unwrap();
    assert_eq!(
        decision.record.unwrap(),
        r#"{"shop":"Oak","number":7,"lines":[{"item":"Desk","amount":1000.10}],"total":1000.10}"#
    );
}

#[tokio::test]
async fn a_wrong_call_is_told_what_is_wrong() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let deep = (0..100_000).fold(Path::root(), |path, _| path.key("a"));
    for (draft, words) in [
        (
            Draft::new().set("shop", "Oak"),
            "shop: the value is not JSON",
        ),
        (Draft::new().set("total", r#"1,"shop":"x""#), "not JSON"),
        (
            Draft::new().set("lines.3", "{}"),
            "lines.3: the record has no such place",
        ),
        (Draft::new().set("total.net", "1"), "no such place"),
        (Draft::new().insert("lines.3", "{}"), "no such place"),
        (Draft::new().remove("lines.2"), "no such place"),
        (Draft::new().insert("shop", "{}"), "no row"),
        (
            Draft::new().set("totl", "1"),
            "totl: the type has no such field",
        ),
        (Draft::new().set("lines.0.tax.rate", "1"), "no such field"),
        (Draft::new().set(deep, "1"), "no such place"),
    ] {
        assert_says(review.check("a", &draft).await.unwrap_err(), words);
    }
    assert_says(
        review.reject("a", "clerk-1", " ").await.unwrap_err(),
        "needs a reason",
    );
    assert_says(
        review.reject("a", "", "spam").await.unwrap_err(),
        "needs a name",
    );
    assert!(matches!(
        review.reject("b", "clerk-1", "spam").await,
        Err(Error::NotFound)
    ));
    assert_eq!(review.decisions().await.unwrap(), []);
}

#[tokio::test(flavor = "multi_thread")]
async fn of_many_reviewers_with_one_letter_all_but_the_first_are_told() {
    let office = Office::with_bills(&["a"]).await;
    let mut clerks = JoinSet::new();
    for number in 0..8 {
        let (review, who) = (office.review::<Bill>(), format!("clerk-{number}"));
        clerks.spawn(async move { review.approve("a", &corrected(), &who, "").await });
    }
    let (first, others): (Vec<_>, Vec<_>) =
        clerks.join_all().await.into_iter().partition(Result::is_ok);
    let [Ok(first)] = &first[..] else {
        panic!("{first:?}")
    };
    assert!(
        others
            .iter()
            .all(|it| matches!(it, Err(Error::Decided(by)) if **by == *first))
    );

    assert_eq!(verdicts(&office.review::<Bill>()).await.len(), 1);
    let late = office.review::<Bill>().reject("a", "clerk-9", "spam").await;
    assert_says(
        late.unwrap_err(),
        &format!("{} approved this letter already", first.who),
    );
}

#[tokio::test]
async fn undo_takes_back_ones_own_last_decision_until_it_is_handed_over() {
    let office = Office::with_bills(&["a", "b", "c"]).await;
    let review = office.review::<Bill>();
    assert!(matches!(
        review.undo("clerk-1").await,
        Err(Error::NothingToUndo)
    ));
    let (first, second) = (approve(&review, "a").await, approve(&review, "b").await);
    review.reject("c", "clerk-2", "spam").await.unwrap();

    assert_eq!(
        office.review::<Bill>().undo("clerk-1").await.unwrap(),
        second
    );
    assert_eq!(listed(&review, Query::all()).await, ["b"]);
    assert!(matches!(
        verdicts(&review).await[..],
        [Verdict::Approved(_), Verdict::Rejected]
    ));
    assert_eq!(office.unsettled(), ["b"]);
    assert!(matches!(review.undo("clerk-1").await, Err(Error::HandedOver(it)) if *it == first));

    review.reject("b", "clerk-1", "a copy").await.unwrap();
    assert_eq!(verdicts(&review).await, [Verdict::Rejected]);
}
