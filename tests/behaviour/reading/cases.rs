//! Runs `replies.jsonl`, on each type and on its stored schema.

use std::collections::BTreeSet;

use repair_core::{Extractable, ReadOptions, Schema};
use repair_tests::cases::{
    Amount, Checkout, Deployment, Filter, Id, Invoice, Item, Note, Order, Person, Tree,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Deserialize)]
struct Case {
    id: String,
    r#type: String,
    reply: String,
    #[serde(flatten)]
    expected: Verdict,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(untagged)]
enum Verdict {
    Accepted { value: Value, mended: bool },
    Refused { issues: BTreeSet<Vec<String>> },
}

fn cases() -> impl Iterator<Item = Case> {
    let lines = include_str!("replies.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap())
}

fn verdict(case: &Case, options: &ReadOptions) -> Verdict {
    let read = match case.r#type.as_str() {
        "Amount" => read::<Amount>,
        "Checkout" => read::<Checkout>,
        "Deployment" => read::<Deployment>,
        "Filter" => read::<Filter>,
        "Id" => read::<Id>,
        "Invoice" => read::<Invoice>,
        "Item" => read::<Item>,
        "Items" => read::<Vec<Item>>,
        "Note" => read::<Note>,
        "Order" => read::<Order>,
        "Person" => read::<Person>,
        "Tree" => read::<Tree>,
        other => panic!("{} names the unknown type {other}", case.id),
    };
    read(&case.reply, options)
}

fn read<T: Extractable + Serialize>(reply: &str, options: &ReadOptions) -> Verdict {
    let stored = serde_json::to_string(&Schema::of::<T>()).unwrap();
    let loaded = stored.parse::<Schema>().unwrap().read(reply, options);
    let typed = T::from_reply_with(reply, options);
    assert_eq!(
        loaded.map(|it| (it.value, it.mends)),
        (typed.as_ref().map_err(Clone::clone))
            .map(|it| (serde_json::to_value(&it.value).unwrap(), it.mends.clone())),
        "the stored schema differs on {reply}"
    );
    match typed {
        Ok(parsed) => Verdict::Accepted {
            value: serde_json::to_value(parsed.value).unwrap(),
            mended: !parsed.mends.is_empty(),
        },
        Err(issues) => {
            let pairs = issues
                .iter()
                .map(|i| vec![i.path().to_string(), i.code().to_string()]);
            Verdict::Refused {
                issues: pairs.collect(),
            }
        }
    }
}

#[test]
fn every_case_gets_its_verdict() {
    let any_refusal = Verdict::Refused {
        issues: [vec!["*".to_owned()]].into(),
    };
    let failures = cases().filter_map(|case| {
        let found = verdict(&case, &ReadOptions::new());
        let passes = found == case.expected
            || (case.expected == any_refusal && matches!(found, Verdict::Refused { .. }));
        (!passes).then(|| format!("{}: {found:?}", case.id))
    });
    assert_eq!(failures.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn strict_reading_mends_no_case_and_keeps_the_clean_ones() {
    for case in cases() {
        let found = verdict(&case, &ReadOptions::new().strict());
        assert!(
            !matches!(found, Verdict::Accepted { mended: true, .. }),
            "{}",
            case.id
        );
        if matches!(case.expected, Verdict::Accepted { mended: false, .. }) {
            assert_eq!(found, case.expected, "{}", case.id);
        }
    }
}

#[test]
fn every_issue_has_a_span_in_its_reply() {
    for case in cases().filter(|case| case.r#type == "Invoice" || case.r#type == "Item") {
        for issue in Invoice::from_reply(&case.reply).err().into_iter().flatten() {
            let span = issue.span().and_then(|span| case.reply.get(span));
            assert!(span.is_some(), "{}: {issue}", case.id);
        }
    }
}
