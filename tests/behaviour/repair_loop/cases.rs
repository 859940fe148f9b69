//! The cases of `repairs.jsonl`.

use repair_core::{Extractable, Outcome};
use repair_tests::repairs::{Bill, Case, Expect, Note, Plain, cases};
use serde::Serialize;
use serde_json::json;

use crate::repair_loop::repaired;

fn holds<T: Extractable + Serialize>(case: &Case) -> bool {
    let outcome = repaired::<T>(&case.document, [&case.first, &case.repair, &case.truth]).outcome;
    let typed = |json: &serde_json::Value| json!(T::from_reply(&json.to_string()).unwrap().value);
    match (case.expect, outcome) {
        (Expect::Refused, outcome) => matches!(outcome, Outcome::Escalated(_)),
        (_, Outcome::Valid(done)) => json!(done.value) == typed(&case.truth),
        (Expect::Unharmed, Outcome::Escalated(held)) => json!(held.value) == typed(&case.truth),
        _ => false,
    }
}

#[test]
fn every_case_ends_as_it_should() {
    let mut failing = cases();
    assert_eq!(failing.len(), 44);
    failing.retain(|case| match &*case.type_name {
        "Bill" => !holds::<Bill>(case),
        "Plain" => !holds::<Plain>(case),
        _ => !holds::<Note>(case),
    });
    let ids: Vec<_> = failing.iter().map(|case| &case.id).collect();
    assert!(ids.is_empty(), "{ids:?}");
}
