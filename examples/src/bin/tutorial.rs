//! The program of `docs/tutorial.md`. It writes its files to the current folder.

#![expect(
    clippy::items_after_statements,
    reason = "a reader adds each step below the last"
)]

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    use repair_core::{Extractable, Extractor, Outcome};

    /// A supplier's invoice.
    #[derive(Debug, Extractable)]
    #[extract(grounded, check(total == net + tax))]
    struct Invoice {
        /// Who sent the invoice.
        supplier: String,
        net: f64,
        tax: f64,
        total: f64,
    }

    use repair_core::provider::Scripted;

    let model = Scripted::new([
        r#"{"supplier": "Oak Ltd", "net": 900, "tax": 40, "total": 490}"#,
        r#"{"supplier": "Oak Ltd", "net": 900, "tax": 40, "total": 940}"#,
    ]);
    let text = "Oak Ltd\nTo: Elm Cafe\nNet 900.00\nTax 40.00\nTotal 940.00";
    match Extractor::new(model).extract::<Invoice>(text).await? {
        Outcome::Valid(done) => {
            println!("{}", done.transcript.attempts()[0].issues);
            println!("{:?}", done.value);
        }
        Outcome::Escalated(case) => println!("ask a person: {case}"),
        Outcome::Quarantined(case) => println!("gave up: {case}"),
    }

    use repair_core::Document;
    use std::ops::Range;

    const FIRMS: [&str; 5] = ["Oak Ltd", "Elm Cafe", "Ash Tools", "Birch AG", "Fir Foods"];
    let supplier = |n: usize| FIRMS[n % 5];
    let customer = |n: usize| FIRMS[(n + 1 + n / 5 % 4) % 5];

    let invoice = |n: usize| {
        let (from, to) = (supplier(n), customer(n));
        let amounts = format!("Net {}.00\nTax {}.00\nTotal {}.00", 50 * n, 10 * n, 60 * n);
        Document::from(format!("{from}\nTo: {to}\n{amounts}")).with_id(n.to_string())
    };
    let reply = |n: usize| {
        let said = [customer(n), supplier(n), supplier(n)][n % 3];
        serde_json::json!({"supplier": said, "net": 50 * n, "tax": 10 * n, "total": 60 * n})
    };
    let model = |all: Range<usize>| Scripted::new(all.map(|n| reply(n).to_string()));

    use repair_core::dead_letter::Jsonl;

    let folder = std::env::temp_dir().join(format!("invoices-{}", std::process::id()));
    std::fs::create_dir(&folder)?;
    let store = Jsonl::open(folder.join("letters.jsonl"))?;

    let extractor = Extractor::new(model(1..101)).dead_letters(store.clone());
    let extractor = extractor.review_sample(1.0);
    for n in 1..101 {
        _ = extractor.extract::<Invoice>(invoice(n)).await?;
    }

    use repair_core::review::{Draft, Query, Review};
    use std::time::Duration;

    let review = Review::<Invoice>::open(store.clone(), folder.join("review"))?;
    let review = review.undo_window(Duration::ZERO);
    while let Some(letter) = review.queue(&Query::all()).await?.letters.pop() {
        let n = letter.document_id.unwrap_or_default().parse()?;
        let json = serde_json::to_string(supplier(n))?;
        let draft = Draft::new().set("supplier", json);
        let id = letter.event_id;
        review.approve(&id, &draft, "clerk", "checked").await?;
    }
    // Here your program would book each approved invoice.
    let delivered = review.deliver(|_| async { Ok(()) }).await?;
    println!("letters reviewed: {}", delivered.settled);

    use repair_core::evaluate::{Labelled, TrainOptions};

    let mut labels = Labelled::read(review.labels())?;
    labels.sort_by_key(|label| label.document_id.as_ref()?.parse::<usize>().ok());
    let options = TrainOptions::new(0.1).concurrency(1);
    let extractor = Extractor::new(model(1..101));
    let training = extractor.train_with::<Invoice>(labels, options).await?;
    println!("right by the model: {}", training.records.model.count);
    println!("right with the gate: {}", training.records.both.count);
    std::fs::write("report.html", training.to_html())?;

    let gate = training.gate?;
    gate.save("gate.json")?;

    let extractor = Extractor::new(model(101..201)).dead_letters(store);
    let extractor = extractor.gate(gate);
    let strange = "Elm Cafe owes Oak Ltd 12,000: that is 10,000 and 2,000 more";
    let mut overruled = 0;
    for document in (101..200).map(invoice).chain([strange.into()]) {
        match extractor.extract::<Invoice>(document).await? {
            Outcome::Valid(done) => overruled += done.transcript.replaced().len(),
            Outcome::Escalated(case) | Outcome::Quarantined(case) => println!("{}", case.status),
        }
    }
    println!("suppliers corrected: {overruled}");
    review.refresh().await?;
    let queue = review.queue(&Query::all()).await?;
    println!("letters: {}", queue.letters.len());
    std::fs::remove_dir_all(folder)?;

    Ok(())
}
