//! Prints the invoice's prompt schema and its JSON Schema, indented and compact, for `prompt_tokens.py`.

use repair_core::{Extractable, Schema};
use serde_json::json;

/// A supplier's invoice.
#[derive(Extractable)]
#[extract(check(calculated_total == sum(line_items.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
struct Invoice {
    #[extract(regex = r"^INV-\d{4}$")]
    invoice_number: String,
    currency: Currency,
    #[extract(length = 1..)]
    line_items: Vec<LineItem>,
    /// The total as printed on the document.
    stated_total: Option<f64>,
    /// The sum of the line amounts that you extracted.
    calculated_total: f64,
    /// True when the document contradicts itself.
    conflict_detected: bool,
    /// Which values disagree.
    #[extract(required_if = conflict_detected)]
    conflict_note: Option<String>,
}

#[derive(Extractable)]
struct LineItem {
    #[extract(regex = r"^[A-Z]\d+$")]
    sku: String,
    #[extract(range = 1..=1000)]
    quantity: u32,
    amount: f64,
}

#[derive(Extractable)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Usd,
    Eur,
}

fn main() {
    let schema = Schema::of::<Invoice>();
    let json = schema.json_schema();
    let texts = [schema.prompt(), format!("{json:#}"), json.to_string()];
    println!("{}", json!(texts));
}
