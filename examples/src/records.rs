//! The records that the examples extract.

use repair_core::Extractable;
use serde::Serialize;

/// A service as an operator's note describes it.
#[derive(Debug, Extractable, Serialize)]
pub struct Deployment {
    #[extract(length = 1.., grounded)]
    pub service_name: String,
    #[extract(range = 1..=65535, grounded)]
    pub port: u16,
    pub status: Health,
    #[serde(default)]
    #[extract(grounded, unique)]
    pub tags: Vec<String>,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Healthy,
    Degraded,
    Stopped,
}

/// A supplier's invoice.
#[derive(Debug, Extractable, Serialize)]
#[extract(check(calculated_total == sum(line_items.amount)))]
#[extract(check(stated_total == calculated_total, unless = conflict_detected))]
pub struct Invoice {
    #[extract(grounded)]
    pub invoice_number: String,
    #[extract(length = 1..)]
    pub line_items: Vec<LineItem>,
    /// The total as printed on the document.
    #[extract(grounded)]
    pub stated_total: Option<f64>,
    /// The sum of the line amounts.
    pub calculated_total: f64,
    #[extract(conflict)]
    pub conflict_detected: bool,
    /// Which values disagree.
    #[extract(required_if = conflict_detected)]
    pub conflict_note: Option<String>,
}

#[derive(Debug, Extractable, Serialize)]
pub struct LineItem {
    #[extract(grounded)]
    pub description: String,
    /// The total of this line.
    #[extract(grounded)]
    pub amount: f64,
}
