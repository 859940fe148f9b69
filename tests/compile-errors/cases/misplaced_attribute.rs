use repair_core::Extractable;

#[derive(Extractable)]
#[extract(range = 1..)]
struct Record {
    #[extract(check(a > 0), crate = repair_core)]
    a: u8,
    #[serde(skip)]
    #[extract(positive)]
    b: u8,
}

#[derive(Extractable)]
#[extract(check(a > 0))]
enum Shape {
    Square { a: u8 },
}

#[derive(Extractable)]
#[serde(from = "u8")]
struct Level(#[extract(positive)] u8);

impl From<u8> for Level {
    fn from(level: u8) -> Self {
        Self(level)
    }
}

fn main() {}
