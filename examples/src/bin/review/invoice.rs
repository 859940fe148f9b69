//! The record under review. The page makes its form from this type.

use jiff::civil::Date;
use repair_core::Extractable;
use serde::Serialize;

#[derive(Debug, Extractable, Serialize)]
#[extract(check(total == sum(lines.amount) + tax.unwrap_or(0)))]
pub struct Invoice {
    #[extract(grounded)]
    supplier: String,
    /// Invoice number
    #[extract(grounded)]
    number: String,
    issued: Date,
    /// Order number
    order: Option<u64>,
    #[extract(length = 1..)]
    lines: Vec<Line>,
    tax: Option<f64>,
    #[extract(grounded)]
    total: f64,
    currency: Currency,
    /// Days to pay
    #[serde(default = "usual_term")]
    #[extract(warn(range = 7..))]
    term: u32,
    payment: Payment,
}

fn usual_term() -> u32 {
    30
}

#[derive(Debug, Extractable, Serialize)]
struct Line {
    #[extract(grounded)]
    description: String,
    #[extract(range = 1..=1000)]
    quantity: u32,
    #[extract(grounded)]
    amount: f64,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(rename_all = "UPPERCASE")]
enum Currency {
    Eur,
    Gbp,
    Usd,
}

#[derive(Debug, Extractable, Serialize)]
#[serde(tag = "by", rename_all = "snake_case")]
enum Payment {
    Transfer {
        #[extract(format = "iban")]
        account: String,
    },
    Card {
        #[extract(regex = r"^\d{4}$")]
        last_digits: String,
    },
    Cash,
}
