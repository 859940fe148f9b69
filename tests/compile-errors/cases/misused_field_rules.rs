use repair_core::Extractable;

#[derive(Extractable)]
struct Line {
    sku: String,
}

#[derive(Extractable)]
#[extract(warn(range = 0..))]
struct Order {
    country: String,
    #[extract(when(country, length = 11))]
    vat_id: String,
    #[extract(when(country == "DE"), when(country == "DE", positive))]
    zip: String,
    #[extract(unique = article)]
    lines: Vec<Line>,
    #[extract(unique = "sku")]
    returns: Vec<Line>,
    #[extract(warn(hint = "see the foot"), review(required_if = country == "DE"))]
    note: Option<String>,
    #[extract(format = "currency", example = "EUX")]
    currency: String,
}

fn main() {}
