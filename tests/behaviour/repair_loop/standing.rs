//! What the source lacks goes to a person, and never into a retry.

use repair_core::{Code, Document, Extractable, Issue, Issues, Outcome, Part};
use serde_json::{Value, json};

use crate::repair_loop::run;

#[derive(Debug, Extractable)]
struct Parcel {
    #[extract(grounded)]
    code: String,
    #[extract(length = 2..)]
    sender: String,
    #[extract(range = 1..=99)]
    kg: u32,
    #[serde(default)]
    #[extract(conflict)]
    disputed: bool,
}

const NOTE: &str = "Parcel PX-7 weighs 40 kg";

fn parcel(code: impl Into<Value>, sender: impl Into<Value>, kg: u32) -> String {
    json!({"code": code.into(), "sender": sender.into(), "kg": kg}).to_string()
}

#[test]
fn an_absent_value_escalates_at_once_with_all_that_was_read() {
    let run = run::<Parcel>(NOTE, [parcel("PX-7", (), 40)]);
    run.assert_ends("information_absent", 1);
    assert_eq!(
        run.outcome.case().unwrap().json,
        Some(json!({"code": "PX-7", "sender": null, "kg": 40}))
    );
}

#[test]
fn a_conflict_escalates_at_once_with_the_record() {
    let run = run::<Parcel>(
        NOTE,
        [r#"{"code":"PX-7","sender":"Acme","kg":40,"disputed":true}"#],
    );
    run.assert_ends("source_conflict", 1);
    let record = run.outcome.case().unwrap().value.as_ref().unwrap();
    assert!(record.disputed && record.sender == "Acme" && record.kg == 40);
}

#[test]
fn feedback_never_asks_for_what_is_absent() {
    let run = run::<Parcel>(NOTE, [parcel("PX-7", (), 400), parcel("PX-7", (), 40)]);
    run.assert_ends("information_absent", 2);
    assert!(!run.feedback(1).contains("sender"));
    assert_eq!(run.issues(), ["sender absent"]);
}

#[test]
fn absent_sticks_when_a_later_reply_makes_a_value_up() {
    for made_up in ["Acme", "A"] {
        run::<Parcel>(NOTE, [parcel("PX-7", (), 400), parcel("PX-7", made_up, 40)])
            .assert_ends("information_absent", 2);
    }
    let replies = [
        parcel((), "Acme", 400),
        "Sorry.".into(),
        parcel("PX-9", "Acme", 40),
    ];
    run::<Parcel>(NOTE, replies).assert_ends("information_absent", 3);
}

#[test]
fn absent_is_lifted_by_a_grounded_value_that_is_found() {
    let run = run::<Parcel>(NOTE, [parcel((), "Acme", 400), parcel("PX-7", "Acme", 40)]);
    assert_eq!(run.value().code, "PX-7");
}

#[test]
fn a_lowered_conflict_flag_still_stands() {
    let raised = r#"{"code":"PX-7","sender":"Acme","kg":400,"disputed":true}"#.to_owned();
    run::<Parcel>(NOTE, [raised, parcel("PX-7", "Acme", 40)]).assert_ends("source_conflict", 2);
}

#[test]
fn dropping_the_element_does_not_lift_absent() {
    let first = format!(
        "[{},{}]",
        parcel((), "Acme", 4),
        parcel("PX-7", "Acme", 400)
    );
    let second = format!("[{}]", parcel("PX-7", "Acme", 40));
    run::<Vec<Parcel>>(NOTE, [first, second]).assert_ends("information_absent", 2);
}

#[test]
fn an_ungrounded_value_is_repaired_or_given_up() {
    let invented = parcel("PX-9", "Acme", 40);
    run::<Parcel>(NOTE, [invented.clone(), parcel((), "Acme", 40)])
        .assert_ends("information_absent", 2);
    let done = run::<Parcel>(NOTE, [invented, parcel("px-7", "Acme", 40)])
        .outcome
        .into_result()
        .unwrap();
    assert_eq!(&NOTE[done.evidence[0].span().unwrap()], "PX-7");
}

#[test]
fn a_value_from_an_image_is_unverified_and_lifts_nothing() {
    let scan = Document::from("See the scan.").with_part(Part::image("image/png", [1]));
    run::<Parcel>(&scan, [parcel("PX-7", "Acme", 40)]).assert_ends("unverified", 1);
    let allowing = repair_core::Settings::new().allow_unchecked(true);
    let allowed =
        crate::repair_loop::run_with::<Parcel>(allowing, &scan, [parcel("PX-7", "Acme", 40)]);
    let Outcome::Valid(done) = allowed.outcome else {
        panic!()
    };
    assert!(!done.evidence[0].is_verified());
    run::<Parcel>(&scan, [parcel((), "Acme", 400), parcel("PX-7", "Acme", 40)])
        .assert_ends("information_absent", 2);
}

#[test]
fn a_conflict_names_the_case_before_an_absence_does() {
    let both = r#"{"code":"PX-7","sender":null,"kg":40,"disputed":true}"#;
    run::<Parcel>(NOTE, [both]).assert_ends("source_conflict", 1);
}

#[test]
fn a_conflict_of_the_whole_record_hides_no_other_issue() {
    #[derive(Extractable)]
    #[extract(validate = doubt)]
    struct Pairs {
        count: u32,
    }
    fn doubt(pairs: &Pairs) -> Result<(), Issues> {
        let mut issues = Issues::from(Issue::new(Code::Conflict, "has two dates"));
        if pairs.count % 2 == 1 {
            issues.push(Issue::custom("must be even").at("count"));
        }
        Err(issues)
    }
    let run = run::<Pairs>("", [1, 3, 2].map(|it| json!({"count": it}).to_string()));
    run.assert_ends("source_conflict", 3);
    assert_eq!(run.issues(), ["root conflict"]);
}
