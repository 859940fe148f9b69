use repair_core::Extractable;

#[derive(Extractable)]
#[extract(
    check(total.unwrap_or(0) > 0),
    check(tax.unwrap_or("none") > 0),
    check(tax.unwrap_or() > 0),
    check((total + tax).unwrap_or(0) > 0),
    check(sum(fees).unwrap_or(5) > 0),
    check(fees.unwrap_or(0) > 0),
    check(paid.unwrap_or_default()),
)]
struct Invoice {
    total: f64,
    tax: Option<f64>,
    fees: Vec<Option<f64>>,
    paid: Option<bool>,
}

fn main() {}
