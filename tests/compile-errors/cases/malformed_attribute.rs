use repair_core::Extractable;

#[derive(Extractable)]
struct Service {
    #[extract(range = 5)]
    port: u16,
    #[extract(length = -1.., regex)]
    name: String,
    #[extract(description = "a", description = "b", one_of = ["x"])]
    zone: String,
}

fn main() {}
