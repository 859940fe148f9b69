//! The program of `docs/tutorial.md`. It writes its files to the current folder.

#![expect(
    clippy::items_after_statements,
    reason = "a reader adds each step below the last"
)]

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    use repair_core::{Extractable, Schema};

    /// A supplier's invoice.
    #[derive(Debug, Extractable, serde::Serialize)]
    #[extract(check(total == sum(amounts), unless = conflict))]
    struct Invoice {
        /// Who sent the invoice.
        #[extract(grounded)]
        supplier: String,
        /// The amount of each line.
        #[extract(length = 1.., grounded)]
        amounts: Vec<f64>,
        #[extract(grounded)]
        total: f64,
        #[extract(conflict)]
        conflict: bool,
    }

    println!("{}", Schema::of::<Invoice>().prompt());

    use repair_core::dead_letter::Jsonl;
    use repair_core::provider::Scripted;
    use repair_core::{Extractor, Outcome};

    let store = Jsonl::open("dlq_events.jsonl")?;
    let model = Scripted::new([
        r#"{"supplier": "Oak Ltd", "amounts": [900, 40], "total": 490, "conflict": false}"#,
        r#"{"supplier": "Oak Ltd", "amounts": [900, 40], "total": 940, "conflict": false}"#,
    ]);
    let extractor = Extractor::new(model).dead_letters(store.clone());

    let text = "Oak Ltd\nTo: Elm Cafe\nTable 900.00\nDelivery 40.00\nTotal 940.00";
    match extractor.extract::<Invoice>(text).await? {
        Outcome::Valid(done) => {
            println!("{}", done.transcript.attempts()[0].issues);
            println!("{:?}", done.value);
        }
        Outcome::Escalated(case) => println!("ask a person: {case}"),
        Outcome::Quarantined(case) => println!("gave up: {case}"),
    }

    let model = Scripted::new([
        r#"{"supplier": "Oak Ltd", "amounts": [900, 40], "total": 990, "conflict": true}"#,
    ]);
    let extractor = Extractor::new(model).dead_letters(store.clone());

    let misprinted = text.replace("Total 940.00", "Total 990.00");
    if let Outcome::Escalated(case) = extractor.extract::<Invoice>(misprinted).await? {
        println!("status: {}", case.status);
        for issue in &case.issues {
            println!("{issue}");
        }
        println!("not valid: {:?}", case.value);
    }

    use repair_core::review::{Draft, Query, Review, Verdict};
    use std::time::Duration;

    let review = Review::<Invoice>::open(store, "review")?.undo_window(Duration::ZERO);
    let draft = Draft::new().set("total", "940").set("conflict", "false");
    for letter in review.queue(&Query::all()).await?.letters {
        let (who, why) = ("clerk-1", "the supplier confirmed 940");
        review.approve(&letter.event_id, &draft, who, why).await?;
    }

    let delivered = review.deliver(|delivery| async move {
        if let Verdict::Approved(invoice) = delivery.verdict {
            println!("approved: {invoice:?}");
        }
        Ok(())
    });
    println!("settled: {}", delivered.await?.settled);

    use repair_core::evaluate::Labelled;
    use repair_core::{Reply, Token};
    use serde_json::json;

    // A reply that names this supplier, with the logarithm of how likely the model found the name.
    let reply = |supplier: &str, log_probability: f64| {
        let start = r#"{"supplier": ""#;
        let end = r#"", "amounts": [900, 40], "total": 940, "conflict": false}"#;
        Reply::new([start, supplier, end].concat()).with_tokens([
            Token::new(start, 0.0),
            Token::new(supplier, log_probability),
            Token::new(end, 0.0),
        ])
    };
    let (right, wrong) = (reply("Oak Ltd", -0.1), reply("Elm Cafe", -0.9));
    let model = Scripted::new([vec![right; 50], vec![wrong.clone(); 10]].concat());

    let record = json!({"supplier": "Oak Ltd", "amounts": [900, 40], "total": 940});
    let labels = (1..=60).map(|id| Labelled::new(id.to_string(), text, record.clone()));

    let extractor = Extractor::new(model).confidence(true);
    let report = extractor.evaluate::<Invoice>(labels, 1).await?;
    println!("valid: {}", report.valid());
    println!("valid but wrong: {}", report.valid_but_wrong());
    std::fs::write("report.html", report.to_html())?;

    let gate = report.calibrate(0.1)?;
    println!("lowest score that passes: {:.2}", gate.threshold());
    std::fs::write("gate.json", serde_json::to_string(&gate)?)?;

    let extractor = Extractor::new(Scripted::new([wrong])).gate(gate);
    if let Outcome::Escalated(case) = extractor.extract::<Invoice>(text).await? {
        println!("status: {}", case.status);
        for issue in &case.issues {
            println!("in doubt: {}", issue.path());
        }
    }

    Ok(())
}
