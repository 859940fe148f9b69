//! A date and time for which the document gives no offset from UTC.

use repair_core::Extractable;

use crate::repair_loop::run;

const RECEIPT: &str = "Receipt 4 March 2026 10:15";
const LOCAL: &str = r#"{"at": "2026-03-04T10:15:00"}"#;
const IN_UTC: &str = r#"{"at": "2026-03-04T10:15:00Z"}"#;

#[derive(Debug, Extractable)]
struct AsText {
    #[extract(format = "date-time", grounded)]
    at: String,
}

#[derive(Debug, Extractable)]
struct AsInstant {
    at: jiff::Timestamp,
}

#[derive(Debug, Extractable)]
struct AsGroundedInstant {
    #[extract(grounded)]
    at: jiff::Timestamp,
}

#[test]
fn a_string_keeps_the_local_time() {
    run::<AsText>(RECEIPT, [LOCAL]).assert_ends("valid", 1);

    let repaired = run::<AsText>(RECEIPT, [IN_UTC, LOCAL]);
    repaired.assert_ends("valid", 2);
    assert!(repaired.feedback(1).contains("must have no Z"));
    assert_eq!(repaired.value().at, "2026-03-04T10:15:00");

    run::<AsText>(RECEIPT, [IN_UTC, IN_UTC]).assert_ends("unverified", 2);
}

#[test]
fn a_type_that_needs_an_offset_goes_to_a_person() {
    run::<AsInstant>(RECEIPT, [LOCAL]).assert_ends("information_absent", 1);
    for reply in [LOCAL, IN_UTC] {
        let run = run::<AsGroundedInstant>(RECEIPT, [reply]);
        run.assert_ends("information_absent", 1);
        assert_eq!(run.issues(), ["at absent"]);
    }
}

#[test]
fn an_offset_that_the_document_gives_is_asked_for() {
    let in_berlin = r#"{"at": "2026-03-04T10:15:00+01:00"}"#;
    for reply in [LOCAL, IN_UTC] {
        let run = run::<AsGroundedInstant>(format!("{RECEIPT} CET"), [reply, in_berlin]);
        run.assert_ends("valid", 2);
        assert_eq!(run.value().at.to_string(), "2026-03-04T09:15:00Z");
    }
}

#[test]
fn a_local_time_never_passes_a_check_against_an_instant() {
    #[derive(Debug, Extractable)]
    #[extract(check(start <= end))]
    struct Span {
        #[extract(format = "date-time")]
        start: String,
        #[extract(format = "date-time")]
        end: String,
    }
    let holds = |start: &str, end: &str| {
        let reply = format!(r#"{{"start": "2026-03-04T{start}", "end": "2026-03-04T{end}"}}"#);
        Span::from_reply(&reply).is_ok()
    };
    assert!(holds("10:15:00", "11:00:00"));
    assert!(!holds("11:00:00", "10:15:00"));
    assert!(!holds("10:15:00", "11:00:00Z"));
    assert!(!holds("10:15:00Z", "11:00:00"));
}
