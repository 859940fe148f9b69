//! Checks against a plain evaluator, on seeded records.
//!
//! `declared` holds the derive, its stored schema and `x-extract` to hand-written conditions.
//! `generated` does the same for random expressions, which only a run-time schema can have.

mod declared;
mod generated;

use fastrand::Rng;
use repair_core::Schema;
use rust_decimal::Decimal;
use serde_json::{Value, json};

/// The record, in the plain evaluator's exact numbers.
struct Account {
    opening: Decimal,
    total: Decimal,
    fee: Option<Decimal>,
    is_credit: bool,
    rows: Vec<Row>,
}

struct Row {
    qty: Decimal,
    price: Decimal,
    balance: Decimal,
    is_debit: bool,
}

impl Account {
    /// Its amounts come from a few, so that equalities often hold. Floats hold none of the fractions
    /// exactly, and some are halves at the second place.
    fn random(rng: &mut Rng) -> Self {
        let amount = |rng: &mut Rng| {
            let thousandths = [0, 100, 200, 300, -100, 1005, -1005, 1010, 2010, 2675];
            Decimal::new(rng.choice(thousandths).unwrap(), 3)
        };
        let rows = (0..rng.usize(..4)).map(|_| Row {
            qty: rng.u8(..4).into(),
            price: amount(rng),
            balance: amount(rng),
            is_debit: rng.bool(),
        });
        Self {
            rows: rows.collect(),
            opening: amount(rng),
            total: amount(rng),
            fee: rng.bool().then(|| amount(rng)),
            is_credit: rng.bool(),
        }
    }

    fn reply(&self) -> String {
        let number = |amount: Decimal| amount.to_string().parse::<Value>().unwrap();
        let rows = self.rows.iter().map(|row| {
            let side = if row.is_debit { "debit" } else { "credit" };
            json!({"qty": number(row.qty), "price": number(row.price), "balance": number(row.balance), "side": side})
        });
        let account = json!({
            "opening": number(self.opening), "total": number(self.total), "fee": self.fee.map(number),
            "is_credit": self.is_credit, "rows": rows.collect::<Value>(),
        });
        account.to_string()
    }
}

/// The account's schema with these checks, once with floats for amounts and once with decimals.
fn schemas(checks: &[String]) -> [Schema; 2] {
    let decimal = json!({"type": ["number", "string"], "format": "decimal"});
    [json!({"type": "number"}), decimal].map(|amount| {
        let row = json!({
            "properties": {"qty": {"type": "integer"}, "price": amount, "balance": amount, "side": {"enum": ["debit", "credit"]}},
            "required": ["qty", "price", "balance", "side"],
        });
        let schema = json!({
            "properties": {
                "opening": amount, "total": amount, "fee": {"anyOf": [amount, {"type": "null"}]},
                "is_credit": {"type": "boolean"}, "rows": {"items": row},
            },
            "required": ["opening", "total", "fee", "is_credit", "rows"],
            "x-extract": checks,
        });
        Schema::from_json_schema(&schema.to_string()).unwrap_or_else(|error| panic!("{checks:?}: {error}"))
    })
}

fn round(amount: Decimal, places: u32) -> Decimal {
    amount.round_dp_with_strategy(places, rust_decimal::RoundingStrategy::MidpointAwayFromZero)
}
