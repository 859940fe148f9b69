use repair_core::Extractable;

#[derive(Extractable)]
struct Part {
    #[extract(regex = r"^[A-Z\d+$")]
    sku: String,
    #[extract(regex = r"^(?!test)")]
    name: String,
    #[extract(regex = r"(a{1000}){1000}")]
    huge: String,
}

fn main() {}
