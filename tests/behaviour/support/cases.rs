//! The types that `replies.jsonl` names. `Items` there is `Vec<Item>`.
//! `Serialize` is derived only so that a value can be compared with a case's `value`.

use repair_core::Extractable;
use serde::Serialize;

/// A service as an operator's note describes it.
#[derive(Debug, Extractable, Serialize)]
pub struct Deployment {
    #[extract(length = 1..)]
    pub service_name: String,
    #[extract(range = 1..=65535)]
    pub port: u16,
    pub status: Status,
    #[serde(default)]
    pub tags: Vec<String>,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Healthy,
    Degraded,
    Stopped,
}

/// A supplier's invoice.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(calculated_total == sum(line_items.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
pub struct Invoice {
    #[extract(regex = r"^INV-\d{4}$")]
    pub invoice_number: String,
    pub currency: Currency,
    #[extract(length = 1..)]
    pub line_items: Vec<LineItem>,
    /// The total as printed on the document.
    pub stated_total: Option<f64>,
    /// The sum of the line amounts that you extracted.
    pub calculated_total: f64,
    /// True when the document contradicts itself.
    pub conflict_detected: bool,
    /// Which values disagree.
    #[extract(required_if = conflict_detected)]
    pub conflict_note: Option<String>,
}

#[derive(Debug, Extractable, Serialize)]
pub struct LineItem {
    #[extract(regex = r"^[A-Z]\d+$")]
    pub sku: String,
    #[extract(range = 1..=1000)]
    pub quantity: u32,
    pub amount: f64,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Currency {
    Usd,
    Eur,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Item {
    pub sku: String,
    #[extract(range = 1..=99)]
    pub qty: u8,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Order {
    pub lines: Vec<Item>,
    pub memo: String,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Note {
    pub text: String,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Amount {
    pub total: f64,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Id {
    pub id: u64,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Person {
    #[extract(length = 1..=4)]
    pub name: String,
    pub age: Option<u8>,
    pub allergy: Option<String>,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Filter {
    pub city: Option<String>,
}

#[derive(Debug, Extractable, Serialize)]
pub struct Tree {
    pub name: String,
    #[serde(default)]
    pub kids: Vec<Tree>,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Checkout {
    pub r#ref: Reference,
    pub paid_with: Payment,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(untagged)]
pub enum Reference {
    Number(u32),
    Text(String),
}

#[derive(Debug, Extractable, Serialize)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Payment {
    Card {
        #[extract(regex = r"^\d{4}$")]
        last_four: String,
    },
    Cash,
}
