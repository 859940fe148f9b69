use repair_core::Extractable;

#[derive(Extractable)]
struct Part {
    #[extract(regex = r"^[A-Z]\d+$", example = "a1")]
    sku: String,
    #[extract(range = 1..=10, example = 11)]
    count: u8,
    #[extract(length = ..=3, example = "four")]
    code: String,
    #[extract(format = "date", example = "31/01/2025")]
    day: String,
    #[extract(one_of("kg", "lb"), example = "g")]
    unit: String,
    #[extract(multiple_of = 0.05, example = 0.12)]
    price: f64,
    #[extract(each(positive), example = [1, 0])]
    sizes: Vec<u8>,
    #[extract(example = "seven")]
    weight: u8,
}

fn main() {}
