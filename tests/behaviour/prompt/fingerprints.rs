//! Dead letters store fingerprints, so that of a type with every kind of declaration is pinned.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::num::NonZero;

use repair_core::{Extractable, Schema};

const LIMIT: f64 = 2.5;
const FEE: u32 = 7;
const CODE: &str = "a \"code\" that is longer than the excerpt of a value which an issue shows to a model, by a good many letters more";

/// Everything.
#[derive(Extractable)]
#[extract(
    check(total == sum(lines.amount) + tax - FEE, tolerance = 0.01, when = !draft, unless = disputed, message = "Add up."),
    check(-total * (1 + LIMIT) / 2 < 3.50 || tax.is_none() && len(lines) >= 1),
    check(state != State::Paid || state == "open" && name != CODE && draft == false),
    check(due - issued <= 30, when = buyer.vat.is_some()),
    check(issued > "2020-01-01", unless = !(total - (tax - 1) > 0)),
)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Rich {
    #[extract(regex = r"^\w+\b", length = 2..=8, example = "ab", hint = "At the top.", grounded)]
    #[serde(alias = "title")]
    name: String,
    #[extract(range = -1.5..LIMIT, multiple_of = 0.25, example = 1.0)]
    total: f64,
    #[extract(positive, required_if = state == State::Paid && !draft)]
    tax: Option<f32>,
    #[extract(length = 1..)]
    lines: Vec<Line>,
    #[extract(format = "date", grounded)]
    issued: String,
    #[extract(format = "date", required_if = buyer.vat)]
    due: Option<String>,
    #[extract(unique, example = ["a@b.c"], each(format = "email", length = ..99))]
    mail_addresses: Vec<String>,
    #[extract(each(each(one_of(1, 2, FEE), grounded)))]
    grid: BTreeMap<u8, Vec<u32>>,
    formats: Formats,
    #[extract(one_of("kg", "lb"))]
    #[serde(default)]
    unit: String,
    state: State,
    draft: bool,
    #[extract(conflict)]
    disputed: bool,
    buyer: Party,
    others: (
        char,
        [NonZero<i8>; 2],
        BTreeSet<IpAddr>,
        serde_json::Value,
        (),
    ),
    kinds: Vec<Kind>,
    parent: Option<Box<Rich>>,
}

#[derive(Extractable)]
#[extract(check(self.0 != self.1))]
struct Formats(
    #[extract(format = "uri")] String,
    #[extract(format = "uuid")] String,
    #[extract(format = "time")] String,
    #[extract(format = "date-time")] String,
);

#[derive(Extractable)]
struct Line {
    #[serde(rename = "net amount")]
    amount: Money,
}

#[derive(Extractable)]
#[extract(range = 0..)]
struct Money(f64);

#[derive(Extractable)]
#[extract(check(address.floor < 100))]
struct Party {
    vat: Option<String>,
    #[serde(flatten)]
    address: Address,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[derive(Extractable)]
#[extract(check(floor != 13))]
struct Address {
    floor: i16,
}

#[derive(Extractable)]
#[serde(rename_all = "lowercase")]
enum State {
    /// Not paid.
    #[serde(alias = "due")]
    Open,
    Paid,
    #[serde(other)]
    Unknown,
}

#[derive(Extractable)]
#[serde(tag = "t", content = "c")]
enum Kind {
    Plain,
    #[extract(check(low <= high))]
    Span {
        low: u8,
        high: u8,
    },
    #[serde(untagged)]
    Count(u64),
}

#[test]
fn a_type_with_every_declaration_keeps_its_fingerprint() {
    assert_eq!(Schema::of::<Rich>().fingerprint(), "5c179d3c579e6575");
}
