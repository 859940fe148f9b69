//! Which example each receipt is shown when the first 90 are approved, and how long the search takes.

use std::error::Error;
use std::time::Instant;

use jiff::civil::Date;
use repair_core::evaluate::Labelled;
use repair_core::provider::Scripted;
use repair_core::{DateOrder, Extractable, Extractor};

const APPROVED: usize = 90;
const MANY: usize = 100_000;

#[derive(Extractable)]
#[allow(dead_code, reason = "only the request is looked at")]
struct Receipt {
    #[extract(grounded)]
    company: String,
    #[extract(grounded)]
    date: Date,
    #[extract(grounded)]
    address: String,
    #[extract(range = 0.., grounded)]
    total: f64,
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("usage: approved RECEIPTS")?;
    let receipts = Labelled::read(path)?;
    let (approved, others) = receipts.split_at_checked(APPROVED).ok_or("too few")?;

    let few = extractor(others.len()).approved(approved);
    let mut counts = std::collections::BTreeMap::new();
    for receipt in others {
        let own = shop(&receipt.record);
        let is_known = approved.iter().any(|it| shop(&it.record) == own);
        let shown = match example(&few, receipt).await? {
            Some(record) if shop(&record) == own => "its own shop's record",
            Some(_) => "another shop's record",
            None => "no example",
        };
        let whose = if is_known { "a known" } else { "a new" };
        *counts.entry((whose, shown)).or_insert(0) += 1;
    }
    for ((whose, shown), count) in counts {
        println!("{count} of {whose} shop were shown {shown}");
    }

    let copies = approved.iter().cycle().zip(0..MANY).map(|(it, number)| {
        let text = format!("{}\nNO {number:08}", it.document.text().unwrap_or_default());
        Labelled::new(number.to_string(), text, it.record.clone())
    });
    let started = Instant::now();
    let many = extractor(others.len()).approved(copies);
    println!("{MANY} indexed in {:.1?}", started.elapsed());
    let mut times = Vec::new();
    for receipt in others {
        let started = Instant::now();
        example(&many, receipt).await?;
        times.push(started.elapsed());
    }
    times.sort();
    let (median, longest) = (times.get(times.len() / 2), times.last());
    println!("an extraction without its call: median {median:.1?}, longest {longest:.1?}");
    Ok(())
}

fn extractor(documents: usize) -> Extractor {
    Extractor::new(Scripted::new(vec!["{}"; documents]))
        .max_attempts(1)
        .date_order(DateOrder::DayFirst)
}

/// The record of the example that the receipt is shown.
async fn example(
    extractor: &Extractor,
    receipt: &Labelled,
) -> Result<Option<serde_json::Value>, repair_core::Error> {
    let outcome = extractor.extract::<Receipt>(&receipt.document).await?;
    let opening = outcome.transcript().turns()[0].text();
    let mut before = opening.lines().take_while(|line| *line != "<document>");
    Ok(before.find_map(|line| {
        let record: serde_json::Value = serde_json::from_str(line).ok()?;
        record.is_object().then_some(record)
    }))
}

/// The company's first eight letters, since the labels spell its legal form in several ways.
fn shop(record: &serde_json::Value) -> String {
    let company = record["company"].as_str().unwrap_or_default();
    let letters = company.chars().filter(|it| it.is_alphanumeric());
    letters.take(8).collect::<String>().to_uppercase()
}
