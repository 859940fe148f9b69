use repair_core::Extractable;

#[derive(Extractable)]
struct Borrowed<'a> {
    name: &'a str,
}

#[derive(Extractable)]
union Bits {
    number: u32,
}

#[derive(Extractable)]
#[serde(tag = "kind")]
enum Tagged {
    Count(u8),
}

#[derive(Extractable)]
#[serde(rename_all = "Title Case")]
struct Misnamed {
    name: String,
}

#[derive(Extractable)]
struct Holder {
    misnamed: Misnamed,
}

fn main() {}
