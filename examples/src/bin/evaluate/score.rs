//! Compares a record with its labels. It looks values up by rules of its own, so that grounding
//! does not mark its own work.

use jiff::civil::Date;
use repair_core::{DateOrder, Extractable, ReadOptions};
use repair_examples::input::text_or_number;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

use crate::Receipt;

/// The right values, as the receipt prints them. A field without a label is not scored.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Gold {
    company: Option<String>,
    date: Option<String>,
    address: Option<String>,
    #[serde(deserialize_with = "text_or_number")]
    total: Option<String>,
}

pub struct Mark {
    pub field: &'static str,
    pub got: String,
    pub gold: String,
    pub is_right: bool,
    /// Whether the value stands anywhere in the receipt.
    pub is_printed: bool,
}

pub fn marks(record: &Receipt, gold: &Gold, text: &str, order: DateOrder) -> Vec<Mark> {
    let mark =
        |field, got: String, gold: &Option<String>, equals: &dyn Fn(&str) -> bool, is_printed| {
            let gold = gold.clone().filter(|gold| !gold.trim().is_empty())?;
            Some(Mark {
                field,
                got,
                is_right: equals(&gold),
                gold,
                is_printed,
            })
        };
    let words = |field, got: &str, gold| {
        let is_printed = !squash(got).is_empty() && squash(text).contains(&squash(got));
        mark(
            field,
            got.to_owned(),
            gold,
            &|gold| squash(gold) == squash(got),
            is_printed,
        )
    };
    let Receipt {
        company,
        date,
        address,
        total,
    } = record;
    let has_total = |text: &str| amounts(text).any(|amount| (amount - total).abs() < 1e-9);
    let marks = [
        words("company", company, &gold.company),
        mark(
            "date",
            date.to_string(),
            &gold.date,
            &|gold| read_date(gold, order) == Some(*date),
            prints_date(text, *date),
        ),
        words("address", address, &gold.address),
        mark(
            "total",
            total.to_string(),
            &gold.total,
            &has_total,
            has_total(text),
        ),
    ];
    marks.into_iter().flatten().collect()
}

fn squash(text: &str) -> String {
    let letters = text.nfc().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_uppercase).collect()
}

fn amounts(text: &str) -> impl Iterator<Item = f64> {
    let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',');
    numbers.filter_map(|number| number.trim_matches('.').replace(',', "").parse().ok())
}

fn read_date(printed: &str, order: DateOrder) -> Option<Date> {
    let json = serde_json::Value::from(printed.trim_matches(['(', ')', ' '])).to_string();
    let parsed = Date::from_reply_with(&json, &ReadOptions::new().date_order(order));
    parsed.ok().map(|parsed| parsed.value)
}

/// Whether the date's parts stand together in any usual order.
fn prints_date(text: &str, date: Date) -> bool {
    const FORMS: [&str; 10] = [
        "%d%m%Y", "%d%m%y", "%-d%-m%Y", "%m%d%Y", "%m%d%y", "%Y%m%d", "%-d%b%Y", "%-d%b%y",
        "%-d%B%Y", "%b%-d%Y",
    ];
    let text = squash(text);
    FORMS
        .iter()
        .any(|form| text.contains(&squash(&date.strftime(form).to_string())))
}
