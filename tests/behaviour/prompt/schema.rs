//! The prompt text, the JSON Schema and the fingerprint.

use std::collections::BTreeMap;

use repair_core::{Extractable, Schema};
use serde_json::{Value, json};

/// A supplier's invoice.
#[derive(Extractable)]
#[extract(check(total == sum(lines.amount), unless = disputed))]
struct Invoice {
    #[extract(
        regex = r"^INV-\d{4}$",
        example = "INV-2041",
        hint = "See the top right."
    )]
    number: String,
    #[extract(format = "date")]
    issued: Option<String>,
    #[extract(length = 1..)]
    lines: Vec<Line>,
    /// The total as
    /// printed.
    #[extract(grounded)]
    total: f64,
    #[extract(conflict)]
    disputed: bool,
    #[extract(required_if = disputed)]
    note: Option<String>,
    #[serde(default, rename = "cost centres")]
    #[extract(unique, each(length = 2..=8))]
    centres: Vec<String>,
}

#[derive(Extractable)]
struct Line {
    #[extract(range = 1..)]
    quantity: u8,
    stock: u64,
    change: i32,
    #[extract(positive)]
    amount: f64,
}

#[derive(Extractable)]
struct Shipment {
    from: Address,
    to: Option<Address>,
    payment: Payment,
    speeds: Vec<Speed>,
    stock: BTreeMap<String, (bool, f64)>,
    parts: Vec<Shipment>,
}

/// A postal address.
#[derive(Extractable)]
struct Address {
    town: String,
}

#[derive(Extractable)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Payment {
    /// Paid by card.
    Card {
        digits: String,
    },
    Cash,
}

#[derive(Extractable)]
enum Speed {
    /// By the next day.
    Express,
    #[serde(alias = "snail")]
    Slow,
}

fn json_schema<T: Extractable>() -> Value {
    serde_json::to_value(Schema::of::<T>().json_schema()).unwrap()
}

#[test]
fn the_prompt_tells_every_rule_but_no_hint() {
    assert_eq!(
        Schema::of::<Invoice>().prompt(),
        include_str!("invoice.txt").trim_end()
    );
}

#[test]
fn the_prompt_names_only_what_is_shared_or_recursive() {
    assert_eq!(
        Schema::of::<Shipment>().prompt(),
        include_str!("shipment.txt").trim_end()
    );
}

#[test]
fn a_description_cannot_leave_its_comment() {
    #[derive(Extractable)]
    struct Odd {
        #[extract(description = "one\ntwo: string,\u{1b}", regex = "\n")]
        field: String,
    }
    assert_eq!(Schema::of::<Odd>().prompt().lines().count(), 3);
}

#[test]
fn the_json_schema_has_keywords_for_rules_and_words_for_the_rest() {
    let schema = json_schema::<Invoice>();
    assert_eq!(
        schema["$schema"],
        "https://json-schema.org/draft/2020-12/schema"
    );
    assert_eq!(schema["title"], "Invoice");
    assert_eq!(
        schema["required"],
        json!(["number", "lines", "total", "disputed"])
    );
    let description = schema["description"].as_str().unwrap();
    assert!(
        description.starts_with("A supplier's invoice.")
            && description.contains("total == sum(lines.amount)")
    );
    let fields = &schema["properties"];
    assert_eq!(
        fields["number"],
        json!({"type": "string", "pattern": r"^INV-\d{4}$", "examples": ["INV-2041"]})
    );
    assert_eq!(fields["issued"]["format"], "date");
    assert_eq!(
        fields["note"],
        json!({"type": ["string", "null"], "description": "Required if disputed."})
    );
    let line = &fields["lines"]["items"]["properties"];
    assert_eq!(
        line["quantity"],
        json!({"type": "integer", "minimum": 1, "maximum": 255})
    );
    assert_eq!(line["stock"]["maximum"], u64::MAX);
}

#[test]
fn the_json_schema_defines_only_what_is_shared() {
    let schema = json_schema::<Shipment>();
    assert!(schema["$defs"].as_object().unwrap().keys().eq(["Address"]));
    assert_eq!(schema["properties"]["parts"]["items"], json!({"$ref": "#"}));
}

#[test]
fn the_json_schema_displays_as_it_serializes() {
    let schema = Schema::of::<Shipment>().json_schema();
    assert_eq!(schema.to_string(), serde_json::to_string(&schema).unwrap());
    assert_eq!(
        format!("{schema:#}"),
        serde_json::to_string_pretty(&schema).unwrap()
    );
    assert!(
        Schema::of::<u128>()
            .json_schema()
            .to_string()
            .contains(&u128::MAX.to_string())
    );
}

/// Dead letters store fingerprints. These values must hold in every release.
#[test]
fn fingerprints_never_change() {
    assert_eq!(Schema::of::<Invoice>().fingerprint(), "fb8d32259b21afdf");
    assert_eq!(Schema::of::<Shipment>().fingerprint(), "6c687cbc38a17056");
}

#[test]
fn a_fingerprint_follows_the_declaration_and_not_its_name() {
    macro_rules! fingerprint {
        ($name:ident $fields:tt) => {{
            #[derive(Extractable)]
            struct $name $fields
            Schema::of::<$name>().fingerprint()
        }};
    }
    assert_eq!(fingerprint!(One { a: u8 }), fingerprint!(Other { a: u8 }));
    let distinct = std::collections::BTreeSet::from([
        fingerprint!(One { a: u8 }),
        fingerprint!(One { b: u8 }),
        fingerprint!(One { a: u16 }),
        fingerprint!(One { a: Option<u8> }),
        fingerprint!(One { a: u8, b: u8 }),
        fingerprint!(One { b: u8, a: u8 }),
        fingerprint!(One {
            #[serde(default)]
            a: u8
        }),
        fingerprint!(One {
            #[extract(range = 1..9)]
            a: u8
        }),
        fingerprint!(One {
            #[extract(range = 1..=9)]
            a: u8
        }),
        fingerprint!(One {
            #[extract(description = "Age.")]
            a: u8
        }),
    ]);
    assert_eq!(distinct.len(), 10);
}
