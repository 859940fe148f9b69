use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};
use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use repair_core::{Cited, Extractable, Outcome, ReadOptions, Repair, Schema, Settings, Step};
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{assert_has, faults};

const FEE: f32 = 0.1;
const MOST: Decimal = Decimal::ONE_THOUSAND;

/// The type that `schema-v1.json` was stored from.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(total == sum(lines.amount.unwrap_or(0)) + tax.unwrap_or(0), tolerance = 0.01, unless = conflict))]
#[extract(check(total <= MOST && -fee < FEE || !(len(tags) > 1), when = state != State::Draft, message = "too much"))]
#[extract(check(due - issued <= 30 && note.is_none() || issued > "2020-01-01"))]
struct Bill {
    /// As printed.
    #[extract(grounded, length = 1..=20, hint = "see the head", example = "Oak")]
    #[serde(alias = "vendor")]
    shop: String,
    #[extract(format = "date")]
    issued: String,
    due: jiff::civil::Date,
    #[extract(grounded(abs), range = 0.., multiple_of = 0.01)]
    total: Decimal,
    tax: Option<Decimal>,
    fee: f32,
    lines: Vec<Line>,
    #[extract(unique, each(regex = r"^\w+$", one_of("a", "b", "é")))]
    #[serde(default = "tags")]
    tags: Vec<String>,
    #[serde(default)]
    state: State,
    #[serde(default = "cash")]
    paid: Payment,
    signed: Option<Cited<bool>>,
    #[extract(conflict)]
    #[serde(default)]
    conflict: bool,
    #[extract(required_if = conflict)]
    note: Option<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(deny_unknown_fields)]
struct Line {
    amount: Option<Decimal>,
    pages: Option<Span>,
}

#[derive(Debug, Extractable, Serialize)]
#[extract(check(self.0 <= self.1))]
struct Span(NonZero<u8>, u8);

#[derive(Debug, Default, Extractable, Serialize)]
enum State {
    #[default]
    Draft,
    Sent,
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(tag = "by", content = "with")]
enum Payment {
    Cash { change: f64 },
    Card(Card),
}

#[derive(Debug, Extractable, Serialize)]
#[serde(tag = "kind")]
enum Card {
    Debit,
    #[serde(untagged)]
    Digits([char; 2]),
}

#[derive(Debug, Extractable, Serialize)]
struct Rest {
    hosts: Option<(IpAddr, SocketAddr, ())>,
    more: Option<BTreeMap<u8, BTreeSet<i64>>>,
    any: Option<Value>,
}

fn tags() -> Vec<String> {
    vec!["a".to_owned()]
}

fn cash() -> Payment {
    Payment::Cash { change: 0.5 }
}

fn stored<T: Extractable>() -> Schema {
    let text = serde_json::to_string(&Schema::of::<T>()).unwrap();
    serde_json::from_str(&text).unwrap()
}

#[test]
fn a_schema_of_version_1_reads_as_its_type() {
    let options = ReadOptions::new().source("Oak, signed by both: 12.50, or 2000");
    let bill = json!({"vendor": "Oak", "issued": "4 March 2025", "due": "2025-03-20", "total": "12.50",
        "fee": 0.1, "lines": [{"amount": "12.50", "pages": [1, 2]}, {}]});
    let changes = json!([
        [true, {}],
        [true, {"state": "later", "paid": {"by": "Card", "with": ["1", "2"]}, "more": {"7": [-1]}, "any": [{}]}],
        [true, {"signed": {"quote": "signed by both", "value": "true"}, "hosts": ["::1", "192.0.2.1:80", null]}],
        [true, {"tags": null, "signed": {"quote": "", "value": null}, "lines": "[{\"amount\": 12.5}]"}],
        [false, {"vendor": "Elm", "total": -12.505, "tags": ["a", "a", "é", "c"]}],
        [false, {"tax": 1}],
        [false, {"conflict": true}],
        [false, {"issued": "2019-01-01"}],
        [false, {"total": 2000, "tax": 1987.5, "state": "Sent", "tags": ["a", "b"]}],
        [false, {"lines": [{"amount": 12.5, "pages": [2, 1]}]}],
        [false, {"lines": [{"pages": [0, 1], "x": 1}], "due": "soon", "more": {"300": [1, 1]}}],
        [false, {"signed": {"quote": "sealed", "value": true}, "paid": {"by": "Card", "with": {"kind": "Gold"}}}],
    ]);
    for schema in [
        include_str!("schema-v1.json").parse().unwrap(),
        stored::<Bill>(),
    ] {
        assert_eq!(schema.fingerprint(), Schema::of::<Bill>().fingerprint());
        assert_eq!((schema.name(), schema.left_behind()), ("Bill", vec![]));
        for (is_valid, change) in
            serde_json::from_value::<Vec<(bool, serde_json::Map<_, _>)>>(changes.clone()).unwrap()
        {
            let mut reply = bill.clone();
            reply.as_object_mut().unwrap().extend(change);
            let typed = Bill::from_reply_with(&reply.to_string(), &options);
            let as_json = |bill| {
                serde_json::from_str::<Value>(&serde_json::to_string(&bill).unwrap()).unwrap()
            };
            let typed = typed.map(|it| (as_json(it.value), it.mends, it.evidence));
            let loaded = schema.read(&reply.to_string(), &options);
            assert_eq!(typed.is_ok(), is_valid, "{reply}: {typed:?}");
            assert_eq!(
                loaded.map(|it| (it.value, it.mends, it.evidence)),
                typed,
                "{reply}"
            );
        }
    }
}

#[test]
fn a_json_schema_stored_in_version_1_reads_as_it_did() {
    let loaded = super::load(&json!({"title": "Lot", "required": ["id"], "properties": {
        "id": {"oneOf": [{"type": "integer"}, {"minimum": 2}]},
        "net": {"format": "decimal"},
        "tags": {"items": {"maxLength": 1, "description": "One letter."}},
    }}));
    let schema: Schema = include_str!("loaded-v1.json").parse().unwrap();
    assert_eq!(schema.fingerprint(), loaded.fingerprint());
    let read = schema.read(
        r#"{"id": 1.0, "net": "1.50"}"#,
        &ReadOptions::new().strict(),
    );
    assert_eq!(read.unwrap().value, json!({"id": 1, "net": "1.50"}));
    assert_eq!(
        faults(&schema, &json!({"id": 2, "tags": ["ab"]})),
        ["id type_mismatch", "tags.0 length"]
    );
}

#[test]
fn each_format_travels_with_the_derives_own_pattern() {
    #[derive(Extractable)]
    struct Formats(
        #[extract(format = "date")] String,
        #[extract(format = "time")] String,
        #[extract(format = "date-time")] String,
        #[extract(format = "email")] String,
        #[extract(format = "uri")] String,
        #[extract(format = "uuid")] String,
        #[extract(format = "iban")] String,
    );
    assert_eq!(
        stored::<Formats>().json_schema(),
        Schema::of::<Formats>().json_schema()
    );
}

#[test]
fn rust_code_is_named_by_the_schema_and_by_each_valid_record() {
    static NEXT: AtomicU32 = AtomicU32::new(0);

    #[derive(Extractable)]
    #[extract(validate = is_sound)]
    struct Order {
        #[extract(validate = is_known, length = 2)]
        shop: String,
        #[extract(as = String)]
        code: Code,
        #[serde(deserialize_with = "u8::deserialize")]
        count: u8,
        even: Option<Even>,
        #[serde(default = "next")]
        id: u32,
    }
    #[derive(Deserialize)]
    struct Code(#[expect(dead_code, reason = "it is only read")] String);
    #[derive(Extractable)]
    #[serde(from = "u8")]
    struct Even;

    impl From<u8> for Even {
        fn from(_: u8) -> Self {
            Self
        }
    }
    fn next() -> u32 {
        NEXT.fetch_add(1, SeqCst)
    }
    fn is_sound(_: &Order) -> Result<(), String> {
        Err("never".into())
    }
    fn is_known(_: &str) -> Result<(), String> {
        Err("never".into())
    }

    Schema::of::<Order>().prompt();
    assert_eq!(NEXT.load(SeqCst), 0, "a typed run calls no default");
    let schema = stored::<Order>();
    let left = [
        "Order: validate = is_sound",
        "Order.shop: validate = is_known",
        "Order.code: the `Deserialize` of Code",
        "Order.count: deserialize_with = u8::deserialize",
        "Order.id: a default that cannot be stored",
        "Even: the conversion from u8",
    ];
    assert_eq!(schema.left_behind(), left);
    assert_eq!(
        faults(&schema, &json!({"shop": "a", "code": 1, "count": 1})),
        ["shop length", "code type_mismatch"]
    );

    let repair = Repair::for_schema(&schema, "", Settings::new());
    let Step::Done(Outcome::Valid(done)) =
        repair.reply(r#"{"shop": "ab", "code": "c", "count": 1}"#)
    else {
        panic!("not valid")
    };
    let unchecked: Vec<_> = done
        .unchecked
        .iter()
        .map(|it| it.path.to_string())
        .collect();
    assert_eq!(unchecked, ["root", "shop", "code", "count"]);
}

#[test]
fn a_newer_or_damaged_schema_is_refused_with_its_cause() {
    let good = include_str!("schema-v1.json");
    for (old, new, cause) in [
        (r#""version":1"#, r#""version":3,"a":[]"#, "of version 3"),
        (
            r#""closed":true"#,
            r#""sealed":true"#,
            "unknown field `sealed`",
        ),
        (r#""unique""#, r#""sorted""#, "unknown variant `sorted`"),
        (
            r#"{"named":0}"#,
            r#"{"named":99}"#,
            "a type that it does not have",
        ),
        (r#""tagged":3"#, r#""tagged":4"#, "State is damaged"),
        (
            r#""style":"tuple""#,
            r#""style":"newtype""#,
            "Span is damaged",
        ),
        (
            r#"{"multiple_of":"0.01"#,
            r#"{"multiple_of":"0.00"#,
            "more than 0",
        ),
        (r"^\\w+$", "(", "cannot be used"),
    ] {
        assert_has(good, old);
        assert_has(
            &good
                .replace(old, new)
                .parse::<Schema>()
                .unwrap_err()
                .to_string(),
            cause,
        );
    }
    assert_has(
        &Schema::from_json_schema(good).unwrap_err().to_string(),
        "stored schema",
    );
    let json_schema = serde_json::from_str::<Schema>(r#"{"type": "object"}"#);
    assert_has(&json_schema.unwrap_err().to_string(), "from_json_schema");
    assert!(format!("\u{feff}{good}\r\n").parse::<Schema>().is_ok());
}

#[test]
fn a_stored_pattern_keeps_the_meaning_that_it_was_stored_with() {
    // In a JSON Schema, `\<` and `&&` would now be plain characters, as they are in JavaScript.
    let stored = include_str!("schema-v1.json").replace(r"^\\w+$", r"^(?!b)\\<[a-z&&a-c]");
    let schema: Schema = stored.parse().unwrap();
    let issues = schema
        .read(r#"{"tags": ["a", "b", "<&"]}"#, &ReadOptions::new())
        .unwrap_err();
    let failed = issues
        .iter()
        .filter(|it| it.code() == repair_core::Code::RegexFailed);
    let paths: Vec<_> = failed.map(|it| it.path().to_string()).collect();
    assert_eq!(paths, ["tags.1", "tags.2"]);
}
