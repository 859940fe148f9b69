use repair_core::Extractable;

#[derive(Extractable)]
#[extract(check(balance == previous(balance) + amount))]
struct Row {
    text: String,
    amount: f64,
    balance: f64,
}

#[derive(Extractable)]
#[extract(
    check(all(total > 0)),
    check(all(rows.amount)),
    check(all(rows.balance > previous(total))),
    check(total == sum(rows.amount * fees)),
    check(total == sum(rows.amount, where = rows.amount > 0)),
    check(total == sum(rows.amount, when = rows.text)),
    check(count(rows.amount > 0) > 1),
    check(total == max(rows)),
    check(all(rows.amount > 0), tolerance = fees),
)]
struct Statement {
    rows: Vec<Row>,
    fees: Vec<f64>,
    total: f64,
}

fn main() {}
