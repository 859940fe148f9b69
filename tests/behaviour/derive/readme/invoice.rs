use repair_core::Extractable;

/// A supplier's invoice.
#[derive(Debug, Extractable)]
#[extract(check(total == sum(line_items.amount), unless = conflict_detected))]
struct Invoice {
    #[extract(regex = r"^INV-\d{4}$", grounded)] // `grounded`: the document must print it
    invoice_number: String,
    #[extract(length = 1..)]
    line_items: Vec<LineItem>,
    #[extract(grounded)]
    total: f64,
    #[extract(conflict)] // true: the document contradicts itself
    conflict_detected: bool,
}

#[derive(Debug, Extractable)]
struct LineItem {
    #[extract(range = 1..=1000)]
    quantity: u32,
    amount: f64,
}
