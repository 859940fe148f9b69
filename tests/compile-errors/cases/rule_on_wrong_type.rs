use repair_core::Extractable;

#[derive(Extractable)]
struct Inner {
    id: u8,
}

type Name = String;

#[derive(Extractable)]
struct Record {
    #[extract(range = 1..)]
    name: Name,
    #[extract(length = 1..)]
    count: u8,
    #[extract(regex = "a")]
    tags: Vec<String>,
    #[extract(each(positive), unique)]
    single: u8,
    #[extract(one_of("a", 2))]
    grade: u8,
    #[extract(grounded)]
    inner: Inner,
    #[extract(conflict)]
    flag: String,
    #[extract(required_if = count > 0)]
    note: String,
    #[serde(flatten)]
    list: Vec<u8>,
}

fn main() {}
