use repair_core::Extractable;

#[derive(Extractable)]
#[extract(check(totl > 0), check(total == sku))]
struct Invoice {
    #[extract(regex = "(", lenght = 1..)]
    sku: String,
    #[extract(range = 0..=999)]
    total: u8,
}

#[derive(Extractable)]
struct Batch {
    invoices: Vec<Invoice>,
}

fn main() {
    let _ = Batch::from_reply("{}");
}
