use repair_core::Extractable;

#[derive(Extractable)]
struct Line {
    amount: f64,
}

#[derive(Extractable)]
#[extract(check(totl == sum(lines.amount)))]
#[extract(check(total == sum(lines.amont)))]
#[extract(check(total == first.amount.cents, unless = dispute))]
#[extract(check(1 < 2))]
struct Invoice {
    lines: Vec<Line>,
    first: Line,
    total: f64,
    disputed: bool,
    #[extract(required_if = missing)]
    note: Option<String>,
}

fn main() {}
