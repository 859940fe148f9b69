use repair_core::Extractable;

#[derive(Extractable)]
#[serde(rename_all = "camelCase")]
struct Person {
    first_name: String,
    #[serde(rename = "firstName")]
    given: String,
    #[serde(alias = "firstName")]
    nick: String,
}

#[derive(Extractable)]
#[serde(rename_all = "lowercase")]
enum Unit {
    Mb,
    MB,
}

#[derive(Extractable)]
struct Audit {
    id: Option<u32>,
}

#[derive(Extractable)]
struct Ticket {
    id: u32,
    #[serde(flatten)]
    audit: Audit,
}

#[derive(Extractable)]
struct Reviewed {
    by: String,
    #[serde(flatten)]
    audit: Audit,
}

#[derive(Extractable)]
struct Order {
    id: u32,
    #[serde(flatten)]
    reviewed: Reviewed,
}

fn main() {}
