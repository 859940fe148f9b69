use repair_core::Extractable;

#[derive(Extractable)]
struct Cycle {
    #[extract(computed = net + tax)]
    gross: f64,
    #[extract(computed = gross - tax)]
    net: f64,
    tax: f64,
}

#[derive(Extractable)]
struct Line {
    qty: u32,
    #[extract(computed = qty * prize)]
    amount: f64,
    #[extract(computed = qty * 2)]
    label: String,
    #[extract(computed = qty, grounded)]
    count: u32,
    #[extract(computed = qty)]
    counts: Vec<u32>,
}

#[derive(Extractable)]
struct Pair(u8, #[extract(computed = self.0)] u8);

fn main() {}
