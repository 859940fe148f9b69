//! When a value is right.

use std::collections::BTreeMap;

use repair_core::evaluate::{Labelled, Options};
use repair_core::provider::Scripted;
use repair_core::{Cited, DateOrder, Extractable, Extractor};
use serde::Serialize;
use serde_json::{Value, json};

use super::{assert_has, printed, report_on};

#[derive(Default, Extractable, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct Order {
    shop_name: Option<String>,
    total: Option<f64>,
    rate: Option<f32>,
    exact: Option<rust_decimal::Decimal>,
    serial: Option<u64>,
    day: Option<jiff::civil::Date>,
    at: Option<jiff::Timestamp>,
    size: Option<(u8, u8)>,
    taxes: BTreeMap<String, u8>,
    tags: Vec<String>,
    #[extract(each(format = "date"))]
    holidays: Vec<String>,
    lines: Vec<Line>,
    paid: Option<bool>,
    state: Option<State>,
}

#[derive(Extractable, Serialize)]
enum State {
    OnHold,
    Sent,
}

#[derive(Extractable, Serialize)]
struct Line {
    name: Option<String>,
    amount: Option<u32>,
    note: Option<String>,
}

/// Each mark but those of agreed nulls, as in `lines.0.name right`.
async fn marks(reply: Value, label: Value) -> Vec<String> {
    let report = report_on::<Order>(&[(&[&reply.to_string()], label)]).await;
    assert_eq!(report.valid(), 1, "{report}");
    let stored = serde_json::to_value(report).unwrap();
    let marks = stored["documents"][0]["marks"].as_array().unwrap().iter();
    let marks = marks.filter(|mark| mark["verdict"] != "empty").map(|mark| {
        let path: repair_core::Path = serde_json::from_value(mark["path"].clone()).unwrap();
        format!("{path} {}", mark["verdict"].as_str().unwrap())
    });
    let mut marks: Vec<_> = marks.collect();
    marks.sort();
    marks
}

#[tokio::test]
async fn values_compare_by_what_they_mean() {
    for (field, value, same, other) in [
        (
            "shopName",
            json!("Café  Oak"),
            json!("CAFE\u{301} OAK"),
            json!("Cafe Oak"),
        ),
        ("shopName", json!("1.10"), json!(" 1.10"), json!("1.1")),
        ("shopName", json!("7"), json!(7), json!("007")),
        ("total", json!(1250.0), json!(1250), json!(1250.01)),
        (
            "total",
            json!(1250.5),
            json!("RM 1,250.50"),
            json!("-1250.5"),
        ),
        (
            "total",
            json!(0.1 + 0.2),
            json!("0.30 EUR"),
            json!(0.300_001),
        ),
        (
            "day",
            json!("2026-03-27"),
            json!("(27/03/2026)"),
            json!("(28/03/2026)"),
        ),
        ("paid", json!(true), json!("Yes"), json!("no")),
        ("paid", json!(false), json!(0), json!("TRUE")),
        ("state", json!("OnHold"), json!("on hold"), json!("sent")),
        ("rate", json!(0.1), json!(0.1), json!(0.11)),
        ("exact", json!("1.50"), json!(1.5), json!("1.51")),
        (
            "serial",
            json!(u64::MAX),
            json!(u64::MAX.to_string()),
            json!(u64::MAX - 1),
        ),
        (
            "day",
            json!("2026-03-27"),
            json!("27 Mar 2026"),
            json!("2026-03-28"),
        ),
        (
            "at",
            json!("2026-03-27T10:00:00Z"),
            json!("2026-03-27T12:00:00+02:00"),
            json!("2026-03-27T10:00:00+02:00"),
        ),
    ] {
        for (label, verdict) in [(same, "right"), (other, "wrong"), (Value::Null, "invented")] {
            let marks = marks(json!({field: value}), json!({field: label})).await;
            assert_eq!(marks, [format!("{field} {verdict}")], "{value} for {label}");
        }
    }
}

#[tokio::test]
async fn a_label_may_leave_out_fields_but_not_part_of_a_map_or_tuple() {
    let reply = json!({"shopName": "Oak", "size": [1, 2], "taxes": {"vat": 7, "city": 2}});
    let label = json!({"total": 5, "size": [2, 1], "taxes": {"vat": 7}});
    let wanted = [
        "size.0 wrong",
        "size.1 wrong",
        "taxes.city invented",
        "taxes.vat right",
        "total missing",
    ];
    assert_eq!(marks(reply.clone(), label).await, wanted);
    assert_eq!(
        marks(reply, json!({"shop_name": "oak"})).await,
        ["shopName right"]
    );
}

#[tokio::test]
async fn rows_are_paired_by_content() {
    let marks =
        |reply: Value, label: Value| marks(json!({"lines": reply}), json!({"lines": label}));
    let [a, b, c] = ["a", "b", "c"].map(|name| json!({"name": name}));
    let missed = [
        "lines.0.name missing",
        "lines.0.name right",
        "lines.1.name right",
    ];
    assert_eq!(marks(json!([c, b]), json!([a, b, c])).await, missed);
    let doubled = ["lines.0.name right", "lines.1.name invented"];
    assert_eq!(marks(json!([a, a]), json!([a])).await, doubled);

    let row = |name, amount| json!({"name": name, "amount": amount, "note": null});
    let slipped = [
        "lines.0.amount wrong",
        "lines.0.name right",
        "lines.1.amount right",
        "lines.1.name right",
    ];
    assert_eq!(
        marks(
            json!([row("b", 9), row("a", 1)]),
            json!([row("a", 1), row("b", 2)])
        )
        .await,
        slipped
    );

    // The first label fits both rows, and must leave the second its only partner.
    let both = marks(json!([row("a", 2), row("a", 3)]), json!([a, {"amount": 2}])).await;
    assert_eq!(both, ["lines.0.amount right", "lines.1.name right"]);

    // A shared null is no likeness.
    let apart = [
        "lines.0.amount invented",
        "lines.0.amount missing",
        "lines.0.name invented",
        "lines.0.name missing",
    ];
    assert_eq!(
        marks(json!([row("a", 1)]), json!([row("b", 2)])).await,
        apart
    );
}

#[tokio::test]
async fn long_lists_are_paired_whatever_their_order_and_slips() {
    let row =
        |number: u32, amount| json!({"name": format!("n{number}"), "amount": amount, "note": "x"});
    let label: Value = (0..400)
        .map(|it| json!({"name": format!("n{it}"), "amount": it % 7}))
        .collect();
    // The reply is backwards, lacks one row, and has a wrong amount in every other.
    let reply = (1..400).rev().map(|it| row(it, it % 7 + it % 2));
    let marks = marks(
        json!({"lines": reply.collect::<Value>()}),
        json!({"lines": label}),
    )
    .await;
    let count = |end| marks.iter().filter(|it| it.ends_with(end)).count();
    let counts = [
        "name right",
        "amount right",
        "amount wrong",
        "missing",
        "invented",
    ]
    .map(count);
    assert_eq!(counts, [399, 199, 200, 2, 0]);
}

#[tokio::test]
async fn of_a_cited_value_only_the_value_counts() {
    let reply = r#"{"quote":"no animals","value":false}"#;
    for (label, right) in [
        (json!(false), 1),
        (json!({"quote": "none", "value": false}), 1),
        (json!(true), 0),
    ] {
        let labelled = Labelled::new("a", "The tenant may keep no animals.", label);
        let report = Extractor::new(Scripted::new([reply])).evaluate::<Cited<bool>>([labelled], 1);
        let report = report.await.unwrap();
        assert_eq!(
            (report.right_values(), report.wrong_values()),
            (right, 1 - right)
        );
    }
}

#[tokio::test]
async fn agreed_nulls_are_counted_apart() {
    let label = json!({"shopName": "Elm", "total": null, "day": null, "tags": []});
    let report = report_on::<Order>(&[(&[r#"{"shopName":"Oak"}"#], label)]).await;
    assert_eq!((report.right_values(), report.wrong_values()), (0, 1));
    assert_has(&printed(&report), &["all paths 0 1 0 0 3 0 0.0%"]);
}

#[tokio::test]
async fn a_user_says_how_a_field_is_compared() {
    let evaluate = async |path| {
        let model = Scripted::new([r#"{"lines":[{"name":"Tea, green"},{"name":"Jam"}]}"#]);
        let label = json!({"lines": [{"name": "Jam"}, {"name": "Tea"}]});
        let starts = |label: &Value, value: &Value| {
            value.as_str().unwrap().starts_with(label.as_str().unwrap())
        };
        let options = Options::new().compare(path, starts);
        Extractor::new(model)
            .evaluate_with::<Order>([Labelled::new("a", "", label)], 1, options)
            .await
    };
    assert_eq!(evaluate("lines.name").await.unwrap().right_values(), 2);
    assert_eq!(evaluate("tags").await.unwrap().right_values(), 1);
    let typo = evaluate("lines.nam").await.unwrap_err();
    assert_eq!(typo.to_string(), "Order has no `lines.nam` to compare");
}

#[tokio::test]
async fn labels_that_cannot_be_used_cost_no_call() {
    let model = Scripted::new([r#"{"day":"2026-04-03"}"#]);
    let extractor = Extractor::new(model.clone());
    let labelled = |label| [Labelled::new("a", "", label)];
    for (label, why) in [
        (
            json!({"day": "03/04/2026"}),
            r#""a": day is "03/04/2026", which could be two days"#,
        ),
        (json!({"total": "1,250"}), "could be two numbers"),
        (json!({"total": "5 million"}), "is not a number"),
        (json!({"day": 1_772_582_400}), "is a number, and not a date"),
        (json!({"day": "46085"}), "is a number, and not a date"),
        (
            json!({"at": 1_772_582_400_000_u64}),
            "is a number, and not a date",
        ),
        (json!({"total": true}), "is not a number"),
        (json!({"total": {"amount": 5}}), "is not one value"),
        (json!({"paid": "perhaps"}), "is neither true nor false"),
        (json!({"state": "lost"}), "is none of the values"),
        (json!({"tags": "a; b"}), "is not a list"),
        (json!({"lines": ["tea"]}), "is text, and not an object"),
        (json!("{}"), "is text, and not an object"),
        (
            json!({"totl": 5}),
            "none of the labelled fields, such as `totl`",
        ),
    ] {
        let error = extractor.evaluate::<Order>(labelled(label), 1).await;
        assert_has(&error.unwrap_err().to_string(), &[why]);
    }
    assert!(
        extractor
            .evaluate::<Order>(Vec::<Labelled>::new(), 1)
            .await
            .is_err()
    );
    assert!(model.requests().is_empty());

    let label = labelled(json!({"day": "03/04/2026", "totl": 5}));
    let extractor = extractor.date_order(DateOrder::DayFirst);
    let report = extractor.evaluate::<Order>(label, 1).await.unwrap();
    assert_eq!((report.right_values(), report.wrong_values()), (1, 0));
    assert_has(&report.warnings()[0], &["not scored: totl"]);
}

#[tokio::test]
async fn a_format_on_each_element_compares_them_as_dates() {
    let reply = json!({"holidays": ["2026-05-01"]});
    let label = json!({"holidays": ["1 May 2026"]});
    assert_eq!(marks(reply, label).await, ["holidays.0 right"]);
}
