//! A user's program, which `tests/system/package` builds against the packaged crates and a git URL.

use repair_core::dead_letter::Jsonl;
use repair_core::provider::Scripted;
use repair_core::{Extractable, Extractor, Outcome};

#[derive(Debug, Extractable)]
#[serde(rename_all = "camelCase")]
#[extract(check(gross_kg >= net_kg))]
struct Consignment {
    #[extract(regex = r"^[A-Z]{4}\d{7}$", grounded)]
    container: String,
    net_kg: u32,
    gross_kg: u32,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let model = Scripted::new([
        r#"{"container": "CSQU 3054383", "netKg": "18200", "grossKg": 20500}"#,
        r#"{"container": "CSQU3054383", "netKg": 18200, "grossKg": 20500}"#,
    ]);
    let extractor = Extractor::new(model).dead_letters(Jsonl::open("dlq_events.jsonl")?);
    let task = extractor.extract::<Consignment>("CSQU3054383: net 18200 kg, gross 20500 kg");
    match tokio::spawn(task).await?? {
        Outcome::Valid(done) => println!("{:?}", done.value),
        Outcome::Escalated(case) | Outcome::Quarantined(case) => return Err(case.into()),
    }
    Ok(())
}
