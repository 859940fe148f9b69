//! `grounded(abs)`, and what the prompt says of each grounded type.

use repair_core::{Extractable, ReadOptions, Schema};
use rust_decimal::Decimal;

use crate::derive::{NONE, listed};

const NOTE: &str = "Credit note\nRefund   120.50\nFee   -7\nGoodwill   15\n";

fn faults<T: Extractable>(reply: &str) -> Vec<String> {
    let read = T::from_reply_with(reply, &ReadOptions::new().source(NOTE));
    listed(&read.err().unwrap_or_default())
}

#[derive(Debug, Extractable)]
#[extract(grounded(abs))]
struct Unsigned<T>(T);

#[derive(Debug, Extractable)]
#[extract(grounded)]
struct Signed<T>(T);

#[test]
fn abs_forgives_the_sign_and_nothing_else() {
    for number in ["-120.5", "120.50", "7", "-7"] {
        assert_eq!(faults::<Unsigned<f64>>(number), NONE, "{number}");
        assert_eq!(faults::<Unsigned<Decimal>>(number), NONE, "{number}");
    }
    assert_eq!(faults::<Unsigned<f64>>("-120.05"), ["root ungrounded"]);
    assert_eq!(
        faults::<Unsigned<Vec<i32>>>("[-15, 7, -16]"),
        ["2 ungrounded"]
    );
    assert_eq!(faults::<Signed<f64>>("-120.5"), ["root ungrounded"]);
    assert_ne!(
        Schema::of::<Unsigned<f64>>().fingerprint(),
        Schema::of::<Signed<f64>>().fingerprint()
    );
}

#[test]
fn its_evidence_is_the_printed_number() {
    let parsed = Unsigned::<f64>::from_reply_with("-120.5", &ReadOptions::new().source(NOTE));
    assert_eq!(&NOTE[parsed.unwrap().evidence[0].span().unwrap()], "120.50");
}

#[test]
fn only_text_is_said_to_be_copied() {
    #[derive(Debug, Extractable)]
    #[extract(format = "date")]
    struct Day(String);

    #[derive(Debug, Extractable)]
    #[extract(grounded, each(format = "date"))]
    struct Days(Vec<String>);

    fn is_copied<T: Extractable>() -> bool {
        let prompt = Schema::of::<T>().prompt();
        assert_ne!(
            prompt.contains("copied"),
            prompt.contains("from the document")
        );
        prompt.contains("copied in full")
    }
    assert!(is_copied::<Signed<String>>());
    assert!(is_copied::<Signed<Option<Vec<String>>>>());
    assert!(!is_copied::<Signed<f64>>());
    assert!(!is_copied::<Unsigned<Vec<i8>>>());
    assert!(!is_copied::<Signed<jiff::civil::Date>>());
    assert!(!is_copied::<Signed<Option<Day>>>());
    assert!(!is_copied::<Days>());
}
