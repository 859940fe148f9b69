//! Makes letters of ten statuses: the extractor is the real one, and the model's replies are scripted.

use std::path::Path;
use std::time::Duration;

use repair_core::dead_letter::Jsonl;
use repair_core::evaluate::Labelled;
use repair_core::provider::Scripted;
use repair_core::{Document, Extractor, Gate, Part, Reply, Stop};

use crate::invoice::Invoice;

type Case = (Document, Extractor);

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/review");

pub async fn write(store: &Jsonl) -> anyhow::Result<()> {
    let cases = [
        disputed_repair()?,
        source_conflict()?,
        information_absent()?,
        unverified()?,
        low_confidence().await?,
        stalled()?,
        circuit_breaker_tripped(),
        refused()?,
        budget_spent()?,
        sampled()?,
    ];
    for (document, extractor) in cases {
        let extractor = extractor.dead_letters(store.clone());
        _ = extractor.extract::<Invoice>(document).await?;
        // The queue is in the order of the letters' milliseconds.
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    Ok(())
}

fn open(name: &str) -> anyhow::Result<Document> {
    Ok(Document::open(Path::new(SAMPLES).join(name))?)
}

fn replying(replies: impl IntoIterator<Item = impl Into<Reply>>) -> Extractor {
    Extractor::new(Scripted::new(replies))
}

/// The repair takes another printed figure for the total, and the second reading takes no side.
fn disputed_repair() -> anyhow::Result<Case> {
    let first = r#"{"supplier": "Harbour Office Supplies", "number": "INV-2041",
 "issued": "2026-03-03", "due": "2026-04-02", "order": 58213,
 "lines": [{"description": "Standing desk, oak", "quantity": 2, "amount": 1000.00},
           {"description": "Desk lamp", "quantity": 4, "amount": 240.00},
           {"description": "Cable tray", "quantity": 6, "amount": 54.00}],
 "tax": null, "total": 1420.00, "currency": "EUR",
 "payment": {"by": "transfer", "account": "DE89 3704 0044 0532 0130 00"}}"#;
    let repair = first.replace("1420.00", "1294.00");
    let replies = [first, &repair, "Either could be meant."];
    Ok((open("harbour.txt")?, replying(replies)))
}

/// The bakery swapped two digits, and the repair makes up an amount to close the gap.
fn source_conflict() -> anyhow::Result<Case> {
    let first = r#"{"supplier": "Mill Lane Bakery", "number": "MLB-318", "issued": "2026-03-09",
 "lines": [{"description": "Sandwich platter", "quantity": 3, "amount": 96.00},
           {"description": "Fruit basket", "quantity": 2, "amount": 38.00}],
 "tax": null, "total": 143.00, "currency": "GBP", "payment": {"by": "cash"}}"#;
    let repair = first.replace("null", "9.00");
    Ok((open("mill-lane.txt")?, replying([first, &repair])))
}

fn information_absent() -> anyhow::Result<Case> {
    let reply = r#"{"supplier": "Fernhill Window Cleaning", "number": null, "issued": null,
 "lines": [{"description": "Windows, ground floor", "quantity": 1, "amount": 80.00},
           {"description": "Skylights", "quantity": 3, "amount": 45.00}],
 "total": 125.00, "currency": "GBP", "payment": {"by": "cash"}}"#;
    Ok((open("fernhill.txt")?, replying([reply])))
}

/// The model reads through the faults of OCR, so its values are not in the text.
fn unverified() -> anyhow::Result<Case> {
    let reply = r#"{"supplier": "Kestrel Couriers", "number": "KC-5508", "issued": "2026-03-12",
 "lines": [{"description": "Same-day parcel", "quantity": 2, "amount": 37.00},
           {"description": "Waiting time", "quantity": 1, "amount": 9.50}],
 "total": 46.50, "currency": "USD", "payment": {"by": "card", "last_digits": "4417"}}"#;
    Ok((open("kestrel.txt")?, replying([reply, reply])))
}

/// Two models differ on the smudged digits of a scan.
async fn low_confidence() -> anyhow::Result<Case> {
    let reply = r#"{"supplier": "Corner Hardware", "number": "CH-7731", "issued": "2026-03-13",
 "lines": [{"description": "Wood screws", "quantity": 2, "amount": 11.80},
           {"description": "Wall plugs", "quantity": 1, "amount": 3.40}],
 "total": 15.20, "currency": "EUR", "payment": {"by": "card", "last_digits": "8036"}}"#;
    let other = reply.replace("7731", "7787").replace("8036", "8088");
    let extractor = replying([reply]).agreement(Scripted::new([other]));
    // The picture goes without OCR, so that the letter is the same on every machine.
    let name = "corner-hardware.png";
    let picture = Part::image("image/png", std::fs::read(Path::new(SAMPLES).join(name))?);
    let extractor = extractor.allow_unchecked(true).gate(gate().await?);
    Ok((Document::from(picture).with_id(name), extractor))
}

/// A gate that wants both models to agree. A real one is calibrated on many different documents.
async fn gate() -> anyhow::Result<Gate> {
    const COPIES: usize = 5;
    let (document, record) = (
        open("greenway.txt")?,
        GREENWAY.parse::<serde_json::Value>()?,
    );
    let label = |copy: usize| Labelled::new(copy.to_string(), &document, record.clone());
    let extractor = replying([GREENWAY; COPIES]).agreement(Scripted::new([GREENWAY; COPIES]));
    let report = extractor.evaluate::<Invoice>((0..COPIES).map(label), 1);
    Ok(report.await?.calibrate(0.5)?)
}

/// The invoice really has a quantity of 0, which calls for a waiver.
fn stalled() -> anyhow::Result<Case> {
    let reply = r#"{"supplier": "Northlight Studio", "number": "NS-12", "issued": "2026-03-16",
 "lines": [{"description": "Product photographs", "quantity": 12, "amount": 480.00},
           {"description": "Studio hire, waived", "quantity": 0, "amount": 0.00}],
 "total": 480.00, "currency": "EUR", "payment": {"by": "cash"}}"#;
    let name = "northlight.pdf";
    let pdf = Part::pdf(std::fs::read(Path::new(SAMPLES).join(name))?);
    let text = open(name)?.text().unwrap_or_default().into_owned();
    let document = Document::from(pdf).with_transcript(text).with_id(name);
    Ok((document, replying([reply, reply])))
}

/// A mail with markup, scripts and several kinds of writing, all of which must stay text.
fn circuit_breaker_tripped() -> Case {
    let mail = "From: 🧾 Oak & Ash <b>Ltd</b>\r\n\
        </pre><script>document.title = 'taken'</script>\r\n\
        <img src=x onerror=\"document.title = 'taken'\">\r\n\
        שלום, מצורפת חשבונית OA-31 עבור מדף אלון\r\n\
        Order 9007199254740993 of 16 March 2026\r\n\r\n\
        מדף אלון 🌳\r\n\
        2 pieces, 1,180.10 in all\r\n\
        Total in euros: 1,180.10, paid in cash\r\n";
    let reply = r#"{"supplier": "Oak & Ash", "number": "OA-31", "issued": "2026-03-16",
 "order": 9007199254740993,
 "lines": [{"description": "מדף אלון", "quantity": 2, "amount": 1180.10}],
 "total": 1180.10, "currency": "CURRENCY", "payment": {"by": "cash"}}"#;
    let currencies = ["coins", "gold", "<img src=x onerror=alert(1)>"];
    let replies = currencies.map(|currency| reply.replace("CURRENCY", currency));
    let document = Document::from(mail).with_id("mail from <b>Oak & Ash</b>");
    (document, replying(replies))
}

fn refused() -> anyhow::Result<Case> {
    let reply = Reply::new("").with_stop(Stop::Refused("content filter: weapons".into()));
    Ok((open("copperpot.txt")?, replying([reply])))
}

fn budget_spent() -> anyhow::Result<Case> {
    let reply = Reply::new(r#"{"supplier": "Tidewater Print Shop", "number": "TP-11"#);
    let replies = [reply.with_stop(Stop::ContextFull)];
    Ok((open("tidewater.txt")?, replying(replies)))
}

/// It is valid, though it lacks the due date. Only a sample shows that.
const GREENWAY: &str = r#"{"supplier": "Greenway Plant Care", "number": "GP-64", "issued": "2026-03-20",
 "lines": [{"description": "Monthly watering", "quantity": 1, "amount": 60.00},
           {"description": "Fern, potted", "quantity": 3, "amount": 54.00}],
 "tax": 22.80, "total": 136.80, "currency": "GBP", "payment": {"by": "card", "last_digits": "2290"}}"#;

fn sampled() -> anyhow::Result<Case> {
    Ok((
        open("greenway.txt")?,
        replying([GREENWAY]).review_sample(1.0),
    ))
}
