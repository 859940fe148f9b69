use repair_core::Extractable;

fn is_even(number: &u8) -> Result<(), String> {
    if number % 2 == 0 { Ok(()) } else { Err("must be even".into()) }
}

#[derive(Extractable)]
struct Record {
    #[extract(validate = is_even)]
    flag: bool,
}

fn main() {}
