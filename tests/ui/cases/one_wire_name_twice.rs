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

fn main() {}
