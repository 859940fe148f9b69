use repair_core::Extractable;

#[derive(Debug, Extractable)]
#[extract(check(calculated_total == sum(line_items.amount)))]
struct Invoice {
    #[extract(regex = r"^INV-\d{4}$")]
    invoice_number: String,
    line_items: Vec<LineItem>,
    calculated_total: f64,
}

#[derive(Debug, Extractable)]
struct LineItem {
    #[extract(range = 1..=1000)]
    quantity: u32,
    amount: f64,
}

#[test]
fn the_readme_shows_the_feedback_as_it_is() {
    let reply = r#"{"invoice_number": "2041", "calculated_total": 1420,
        "line_items": [{"quantity": 0, "amount": 1000}, {"quantity": 1, "amount": 240}]}"#;
    let feedback = crate::issues::<Invoice>(reply).feedback();
    let readme = include_str!("../../../README.md").replace("\r\n", "\n");
    assert!(readme.contains(&feedback), "\n{feedback}");
}
