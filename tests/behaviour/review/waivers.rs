use repair_core::provider::Scripted;
use repair_core::review::{Draft, Error, Problem, Review, Verdict};
use repair_core::{Code, Extractable, Extractor, Issue, Issues};

use crate::review::support::{Bill, Office, Tab, assert_says, corrected, letter_of, set, verdicts};

async fn problems<T>(review: &Review<T>, draft: &Draft) -> Vec<Problem> {
    review.check("a", draft).await.unwrap().problems
}

async fn is_refused<T>(review: &Review<T>, draft: &Draft) -> bool {
    matches!(
        review.approve("a", draft, "clerk-1", "").await,
        Err(Error::Invalid(_))
    )
}

#[tokio::test]
async fn a_waiver_needs_a_reason_and_covers_only_the_values_that_it_was_given_for() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    let sum = problems(&review, &Draft::new()).await.remove(0);
    assert!(sum.can_be_waived && !sum.is_waived);
    assert!(is_refused(&review, &Draft::new().waive(&sum.name, " ")).await);
    let draft = Draft::new().waive(&sum.name, "freight is not itemised");
    assert!(is_refused(&review, &draft.clone().set("total", "14201.0")).await);
    assert!(is_refused(&review, &draft.clone().set("lines.1.amount", "24.00")).await);
    assert_eq!(
        problems(&review, &draft.clone().set("total", "1240.10")).await,
        []
    );

    let decision = review.approve("a", &draft, "clerk-1", "").await.unwrap();
    let [waiver] = &decision.waivers[..] else {
        panic!("{decision:?}")
    };
    assert_eq!(
        (&waiver.issue, &*waiver.reason),
        (&sum.issue, "freight is not itemised")
    );
    let delivered = verdicts(&office.review::<Bill>()).await;
    assert!(matches!(&delivered[..], [Verdict::Approved(bill)] if bill.total > 1420.0));
}

#[tokio::test]
async fn what_keeps_the_record_from_being_built_cannot_be_waived() {
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>();
    for draft in [
        corrected().set("shop", "null"),
        corrected().set("number", "-1"),
    ] {
        let problem = problems(&review, &draft).await.remove(0);
        assert!(!problem.can_be_waived);
        assert!(is_refused(&review, &draft.waive(problem.name, "it is odd")).await);
    }
}

#[derive(Debug, Extractable)]
#[extract(validate = is_served)]
struct Parcel {
    city: String,
    #[extract(range = 1..=30)]
    kg: u32,
}

fn is_served(parcel: &Parcel) -> Result<(), Issue> {
    assert!(parcel.kg > 0, "the range rules this out");
    let refusal = Issue::custom("must be a city that we serve").at("city");
    (parcel.city == "Oslo").then_some(()).ok_or(refusal)
}

async fn parcel_office() -> Office {
    let office = Office::new();
    let letter = letter_of::<Parcel>("", &[r#"{"city":"Bergen","kg":40}"#]).await;
    office.post("a", &letter).await;
    office
}

#[tokio::test]
async fn a_waiver_does_not_switch_off_the_validators_behind_its_rule() {
    let office = parcel_office().await;
    let review = office.review::<Parcel>();
    let weight = problems(&review, &Draft::new()).await.remove(0);
    assert_eq!(weight.message, "This must be from 1 to 30.");
    let draft = Draft::new().waive(weight.name, "it went by freight");
    let found = problems(&review, &draft).await;
    let states: Vec<_> = found
        .iter()
        .map(|it| (it.issue.code(), it.is_waived))
        .collect();
    assert_eq!(states, [(Code::OutOfRange, true), (Code::Custom, false)]);
    assert!(is_refused(&review, &draft).await);

    let draft = draft.waive(&found[1].name, "a new route");
    let decision = review.approve("a", &draft, "clerk-1", "").await.unwrap();
    assert_eq!(
        (decision.waivers.len(), verdicts(&review).await.len()),
        (2, 1)
    );
}

#[tokio::test]
async fn a_validator_that_panics_on_a_waived_value_is_an_error() {
    let office = parcel_office().await;
    let (review, draft) = (office.review::<Parcel>(), Draft::new().set("kg", "0"));
    let name = problems(&review, &draft).await.remove(0).name;
    let checked = review.check("a", &draft.waive(&name, "a letter")).await;
    assert!(matches!(checked, Err(Error::Validator(_))));

    // A kept draft must still open, or the waiver could never be taken back.
    let waiver = serde_json::json!({"op": "waive", "problem": name, "reason": "a letter"});
    let work = Tab::of("clerk-1")
        .edit(&review, [set("kg", "0"), waiver])
        .await;
    assert_says(&work.problems[1].message, "The program could not check");
    assert!(!work.can_be_approved());
}

#[tokio::test]
async fn the_extractors_validators_judge_a_correction_too() {
    let extractor = Extractor::new(Scripted::default()).validator(|bill: &Bill| {
        let verdict = match &*bill.shop {
            "Elm Ltd" => Ok(Issues::new()),
            "Oak Ltd" => Ok(Issue::custom("must be one of our vendors")
                .at("shop")
                .into()),
            _ => Err("the register is down".into()),
        };
        async { verdict }
    });
    let office = Office::with_bills(&["a"]).await;
    let review = office.review::<Bill>().rules_of(&extractor);
    assert!(is_refused(&review, &corrected()).await);
    assert_eq!(
        problems(&review, &corrected().set("shop", r#""Elm Ltd""#)).await,
        []
    );
    let unknown = corrected().set("shop", r#""Ash""#);
    assert_says(
        review.check("a", &unknown).await.unwrap_err(),
        "the register is down",
    );
    let name = problems(&review, &corrected()).await.remove(0).name;
    assert!(!is_refused(&review, &corrected().waive(name, "a new vendor")).await);
}

#[derive(Debug, Extractable)]
struct Note {
    #[extract(conflict)]
    contradicts_itself: bool,
}

#[tokio::test]
async fn a_conflict_flag_is_cleared_or_waived() {
    let office = Office::new();
    office
        .post(
            "a",
            &letter_of::<Note>("", &[r#"{"contradicts_itself":true}"#]).await,
        )
        .await;
    let review = office.review::<Note>();
    assert_eq!(
        problems(&review, &Draft::new().set("contradicts_itself", "false")).await,
        []
    );
    let flag = problems(&review, &Draft::new()).await.remove(0);
    assert_eq!(flag.message, "The source contradicts itself.");
    assert!(!is_refused(&review, &Draft::new().waive(flag.name, "it does")).await);
}
