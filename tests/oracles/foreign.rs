//! The types behind features.

use indexmap::{IndexMap, IndexSet};
use repair_core::{Code, Extractable, Issue};
use rust_decimal::Decimal;

use crate::oracle::{faults, oracles, strict, wire};

/// The date libraries each accept more than the one ISO form that needs no mend.
fn is_format(issue: &Issue) -> bool {
    issue.code() == Code::Format
}

const DATES: &str = r#"["2024-02-29", "1999-12-31"]"#;
const TIMES: &str = r#"["23:59:59", "08:00:00.25"]"#;
const LOCAL: &str = r#"["2024-02-29T23:59:59", "1999-12-31T00:00:00.5"]"#;
const INSTANTS: &str = r#"["2024-02-29T23:59:59Z", "1999-12-31T00:00:00.5-05:30"]"#;

#[test]
fn chrono() {
    use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, Utc};
    oracles::<NaiveDate>(DATES)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<NaiveTime>(TIMES)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<NaiveDateTime>(LOCAL)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<DateTime<Utc>>(INSTANTS)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<DateTime<FixedOffset>>(INSTANTS)
        .stricter_than_serde(is_format)
        .agree();
}

#[test]
fn jiff() {
    use jiff::civil::{Date, DateTime, Time};
    oracles::<Date>(DATES)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<Time>(TIMES)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<DateTime>(LOCAL)
        .stricter_than_serde(is_format)
        .agree();
    oracles::<jiff::Timestamp>(INSTANTS)
        .stricter_than_serde(is_format)
        .agree();
}

#[test]
fn time() {
    wire! {
        struct Stamped {
            #[serde(with = "time::serde::rfc3339")]
            at: time::OffsetDateTime,
        }
    }
    oracles::<time::Date>(DATES)
        .stricter_than_serde(is_format)
        .agree();
    let (text, format) = (
        "1999-12-31T00:00:00.5-05:30",
        &time::format_description::well_known::Rfc3339,
    );
    let instant = time::OffsetDateTime::parse(text, format).unwrap();
    assert_eq!(strict(&format!("\"{text}\"")), Ok(instant));
    assert_eq!(strict(r#""00:00:00.5""#), Ok(instant.time()));
    let local = time::PrimitiveDateTime::new(instant.date(), instant.time());
    assert_eq!(strict(r#""1999-12-31T00:00:00.5""#), Ok(local));
    assert_eq!(
        strict(&format!(r#"{{"at": "{text}"}}"#)),
        Ok(Stamped { at: instant })
    );
}

#[test]
fn uuid_and_url() {
    oracles::<uuid::Uuid>(r#"["67e55044-10b1-426f-9247-bb680e5fe0c8"]"#).agree();
    oracles::<url::Url>(r#"["https://example.com/a?b=1", "mailto:a@example.com"]"#).agree();
}

#[test]
fn indexmap_keeps_the_order_of_the_reply() {
    oracles::<IndexMap<String, u8>>(r#"[{"b": 1, "a": 2}]"#).agree();
    oracles::<IndexSet<u8>>("[[2, 1]]")
        .stricter_than_serde(|issue| issue.code() == Code::NotUnique)
        .agree();
    let map: IndexMap<String, u8> = strict(r#"{"b": 1, "a": 2}"#).unwrap();
    assert!(map.keys().eq(["b", "a"]));
}

#[test]
fn decimals_are_exact() {
    oracles::<Decimal>(r#"[12.5, -3, "0.10"]"#)
        // A string that is no JSON number, such as "0.".
        .stricter_than_serde(|issue| issue.received().is_some_and(|json| json.starts_with('"')))
        .agree();
    for text in [
        "0.1",
        "12.50",
        "1234567890123456789.012345678",
        "-0.000000000000000000000000001",
    ] {
        assert_eq!(strict::<Decimal>(text).unwrap().to_string(), text);
    }
    assert_eq!(strict("1.5e3"), Ok(Decimal::from(1500)));
    assert_eq!(
        Decimal::from_reply(r#""€1.250,75""#)
            .unwrap()
            .value
            .to_string(),
        "1250.75"
    );
    assert_eq!(
        faults::<Decimal>("0.12345678901234567890123456789012"),
        ["root out_of_range"]
    );
}
