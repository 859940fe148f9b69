//! The cases of `repairs.jsonl`, and the types that they name.

use repair_core::Extractable;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Extractable, Serialize)]
#[extract(check(total == sum(lines.amount) - discount + shipping + tax, unless = conflict))]
pub struct Bill {
    pub lines: Vec<BillLine>,
    /// As a positive amount.
    #[serde(default)]
    pub discount: f64,
    #[serde(default)]
    pub shipping: f64,
    /// All tax together.
    #[extract(grounded)]
    pub tax: Option<f64>,
    /// The total, with tax.
    #[extract(grounded)]
    pub total: f64,
    #[extract(conflict)]
    pub conflict: bool,
}

#[derive(Debug, Extractable, Serialize)]
pub struct BillLine {
    pub text: String,
    #[extract(grounded)]
    pub amount: f64,
}

/// Its lines have neither text nor grounding, as in the README.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(calculated_total == sum(lines.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict))]
pub struct Plain {
    pub lines: Vec<PlainLine>,
    #[extract(grounded)]
    pub stated_total: Option<f64>,
    pub calculated_total: f64,
    #[extract(conflict)]
    pub conflict: bool,
}

#[derive(Debug, Extractable, Serialize)]
pub struct PlainLine {
    #[extract(range = 1..=1000)]
    pub quantity: u32,
    pub amount: f64,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Note {
    #[extract(grounded)]
    pub text: Option<String>,
    #[extract(grounded, format = "date")]
    pub date: Option<String>,
}

/// A line of `repairs.jsonl`. The model answers `first`, then `repair` to any feedback, and `truth`
/// in any new conversation.
#[derive(Debug, Deserialize)]
pub struct Case {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub document: String,
    pub first: Value,
    pub repair: Value,
    pub truth: Value,
    pub expect: Expect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expect {
    /// Valid, with `truth` as the record.
    Valid,
    Refused,
    /// Valid or escalated, holding `truth`.
    Unharmed,
}

#[expect(clippy::missing_panics_doc, reason = "the file is part of the tests")]
pub fn cases() -> Vec<Case> {
    let lines = include_str!("repairs.jsonl").lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
