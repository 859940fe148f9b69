use repair_core::Extractable;

#[derive(Extractable)]
#[extract(check(total = 1), check(total % 2 == 0), check(mean(parts) == total), check(parts[0] == total))]
struct Invoice {
    parts: Vec<u8>,
    total: u8,
}

fn main() {}
