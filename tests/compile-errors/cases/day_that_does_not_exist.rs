use repair_core::Extractable;

#[derive(Extractable)]
#[extract(check(due <= "2025-06-31"))]
#[extract(check(due >= "2024-02-29"))]
struct Bill {
    #[extract(format = "date")]
    due: String,
}

#[derive(Extractable)]
struct Receipt {
    #[extract(format = "date", example = "2025-02-29")]
    paid: String,
}

fn main() {}
