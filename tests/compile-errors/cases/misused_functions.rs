use repair_core::Extractable;

#[derive(Extractable)]
enum Pay {
    Card { fee: f64 },
    Cash,
}

#[derive(Extractable)]
#[extract(
    check(total == round(total)),
    check(total == round(total, 0.5)),
    check(total == abs(shop)),
    check(total <= today()),
    check(starts_with(shop, total)),
    check(total == if total > 0 { 1 }),
    check(total == if total > 0 { 1 } else { shop }),
    check(matches!(pay, Pay::Cheque)),
    check(matches!(pay, Pay::Card { fee: 0.0 })),
    check(total > 0, tolerance = shop),
)]
struct Sale {
    shop: String,
    pay: Pay,
    total: f64,
}

fn main() {}
