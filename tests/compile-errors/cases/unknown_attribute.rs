use repair_core::Extractable;

#[derive(Extractable)]
#[extract(check(port > 0, tolerence = 1))]
struct Service {
    #[extract(rnage = 1..=10, lenght = 1..)]
    port: u16,
    #[extract(format = "e-mail")]
    owner: String,
    #[extract(nullable)]
    note: String,
}

fn main() {}
