use repair_core::Extractable;

#[derive(Extractable)]
struct Credit {
    #[extract(grounded(abs))]
    payee: String,
    #[extract(grounded(absolute))]
    amount: f64,
    #[extract(format = "iban")]
    number: u64,
    #[extract(format = "iban", example = "DE88 3704 0044 0532 0130 00")]
    account: String,
}

fn main() {}
