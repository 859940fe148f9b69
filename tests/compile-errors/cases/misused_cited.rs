use repair_core::{Cited, Extractable};

#[derive(Extractable)]
#[extract(check(months > 1), check(months.valeu > 1))]
struct Lease {
    #[extract(regex = "a")]
    months: Cited<u8>,
    pets: Option<Cited<bool>>,
    #[extract(required_if = pets)]
    deposit: Option<u32>,
}

fn main() {}
