use repair_core::Extractable;

#[derive(Extractable)]
enum State {
    Open,
}

#[derive(Extractable)]
struct Line {
    sku: String,
    amount: f64,
}

#[derive(Extractable)]
#[extract(check(total == name))]
#[extract(check(total == sum(lines.sku)))]
#[extract(check(total > lines.amount))]
#[extract(check(name + 1 == total))]
#[extract(check(len(total) == 1))]
#[extract(check(state == "Closed"))]
#[extract(check(total > 0, when = name))]
#[extract(check(total == foreign))]
struct Invoice {
    lines: Vec<Line>,
    name: String,
    state: State,
    total: f64,
    #[extract(as = f64)]
    foreign: std::num::Wrapping<f64>,
}

#[derive(Extractable)]
enum Priority {
    Low,
}

#[derive(Extractable)]
#[extract(check(state == Priority::Low))]
#[extract(check(name == "a", tolerance = 1))]
#[extract(check(hours == 8, tolerance = -1))]
struct Ticket {
    state: State,
    name: String,
    hours: u8,
}

fn main() {}
