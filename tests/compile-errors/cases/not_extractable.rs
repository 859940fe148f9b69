use repair_core::Extractable;

struct Money;

#[derive(Extractable)]
#[extract(check(total > 0))]
struct Invoice {
    #[extract(positive)]
    total: Money,
    tips: Option<Vec<Money>>,
}

fn main() {
    let _ = Invoice::from_reply("{}");
}
