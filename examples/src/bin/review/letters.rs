//! Makes the sample letters: the extractor is the real one, and the model's replies are scripted.

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use repair_core::dead_letter::Jsonl;
use repair_core::provider::Scripted;
use repair_core::{Document, Extractor, Locale, OpenOptions, Reply, Stop};

use crate::invoice::Invoice;
use crate::scan::RecordedOcr;

pub type Sample = (Document, Extractor);

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/samples/review");

pub async fn write(store: &Jsonl) -> anyhow::Result<()> {
    let samples = [
        disputed_pdf()?,
        smudged_scan()?,
        sheet_with_missed_rows()?,
        contradictory_html()?,
        text_without_number()?,
        wide_german_text()?,
        pdf_that_breaks_a_rule()?,
        long_pdf()?,
        hostile_mail(),
        refused_text()?,
        sampled_markdown()?,
    ];
    for (document, extractor) in samples {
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
fn disputed_pdf() -> anyhow::Result<Sample> {
    let first = r#"{"supplier": "Harbour Office Supplies", "number": "INV-2041",
 "issued": "2026-03-03", "order": 58213, "term": 30,
 "lines": [{"description": "Standing desk, oak", "quantity": 2, "amount": 1000.00},
           {"description": "Desk lamp", "quantity": 4, "amount": 240.00},
           {"description": "Cable tray", "quantity": 6, "amount": 54.00}],
 "tax": null, "total": 1420.00, "currency": "EUR",
 "payment": {"by": "transfer", "account": "DE89 3704 0044 0532 0130 00"}}"#;
    let repair = first.replace("1420.00", "1294.00");
    let replies = [first, &repair, "Either could be meant."];
    Ok((open("harbour.pdf")?, replying(replies)))
}

/// The bakery swapped two digits, and the repair makes up an amount to close the gap.
fn contradictory_html() -> anyhow::Result<Sample> {
    let first = r#"{"supplier": "Mill Lane Bakery", "number": "MLB-318", "issued": "2026-03-09",
 "lines": [{"description": "Sandwich platter", "quantity": 3, "amount": 96.00},
           {"description": "Fruit & nut basket", "quantity": 2, "amount": 38.00}],
 "tax": null, "total": 143.00, "currency": "GBP", "payment": {"by": "cash"}}"#;
    let repair = first.replace("null", "9.00");
    Ok((open("mill-lane.html")?, replying([first, &repair])))
}

fn text_without_number() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Fernhill Window Cleaning", "number": null, "issued": null,
 "lines": [{"description": "Windows, ground floor", "quantity": 1, "amount": 80.00},
           {"description": "Skylights", "quantity": 3, "amount": 45.00}],
 "total": 125.00, "currency": "GBP", "payment": {"by": "cash"}}"#;
    Ok((open("fernhill.txt")?, replying([reply])))
}

/// OCR cannot make out the end of the number, and the model copies what it was given.
fn smudged_scan() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Corner Hardware", "number": "CH-77%)", "issued": "2026-03-13",
 "lines": [{"description": "Wood screws", "quantity": 2, "amount": 11.80},
           {"description": "Wall plugs", "quantity": 1, "amount": 3.40}],
 "total": 15.20, "currency": "EUR", "payment": {"by": "card", "last_digits": "8036"}}"#;
    let scan = Path::new(SAMPLES).join("corner-hardware.png");
    let ocr = RecordedOcr::open(&scan.with_extension("ocr.json"))?;
    let document = Document::open_with(scan, &OpenOptions::new().ocr(ocr))?;
    Ok((document, replying([reply, reply])))
}

/// The model leaves out a fee and its refund, so the sum still holds.
fn sheet_with_missed_rows() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Tidewater Print Shop", "number": "TP-1177", "issued": "2026-03-18",
 "lines": [{"description": "Business cards", "quantity": 500, "amount": 42.00},
           {"description": "Posters, A2", "quantity": 20, "amount": 88.00},
           {"description": "Letterheads", "quantity": 250, "amount": 61.50}],
 "total": 191.50, "currency": "USD", "payment": {"by": "cash"}}"#;
    let model = Scripted::new([reply; 3]).with_item_lines(7..=11);
    Ok((open("tidewater.xlsx")?, Extractor::new(model)))
}

/// The model gives up on the German figures, which a selection reads in the document's locale.
fn wide_german_text() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Eschenau Hygienebedarf GmbH", "number": "EH-2026-77", "issued": "2026-03-04",
 "lines": [{"description": "Papierhandtücher, zweilagig, Karton", "quantity": null, "amount": null},
           {"description": "Seifenspender, Edelstahl, mit Halter", "quantity": 24, "amount": 566.50},
           {"description": "Gutschrift für Leergut", "quantity": 1, "amount": null}],
 "total": null, "currency": "EUR", "payment": {"by": "cash"}}"#;
    let locale = Locale::new("de-DE").context("no such locale")?;
    let document = open("eschenau.txt")?.with_locale(locale);
    Ok((document, replying([reply; 3])))
}

/// The model misreads the total, which is on the last of 200 pages.
fn long_pdf() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Meridian Archive Services", "number": "MA-4410", "issued": "2026-03-24",
 "lines": [{"description": "Storage of boxes", "quantity": 198, "amount": 891.00},
           {"description": "Collection by van", "quantity": 3, "amount": 135.00}],
 "total": 1062.00, "currency": "GBP", "payment": {"by": "cash"}}"#;
    Ok((open("meridian.pdf")?, replying([reply, reply])))
}

/// The invoice really has a quantity of 0, which calls for a waiver.
fn pdf_that_breaks_a_rule() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Northlight Studio", "number": "NS-12", "issued": "2026-03-16",
 "lines": [{"description": "Product photographs", "quantity": 12, "amount": 480.00},
           {"description": "Studio hire, waived", "quantity": 0, "amount": 0.00}],
 "total": 480.00, "currency": "EUR", "payment": {"by": "cash"}}"#;
    Ok((open("northlight.pdf")?, replying([reply, reply])))
}

/// A mail with markup, scripts and several kinds of writing, all of which must stay text.
fn hostile_mail() -> Sample {
    let mail = "From: 🧾 Oak & Ash <b>Ltd</b>\r\n\
        </pre><script>document.title = 'taken'</script>\r\n\
        <img src=x onerror=\"document.title = 'taken'\">\r\n\
        שלום, מצורפת חשבונית OA-31 עבור ההזמנה\r\n\
        Order 9007199254740993 of 16 March 2026\r\n\r\n\
        מדף אלון 🌳\r\n\
        2 pieces, 1,180.10 in all\r\n\
        Total in euros: 1,180.10, paid in cash\r\n\
        Deposit \u{202e}89,90\r\n";
    let reply = r#"{"supplier": "Oak & Ash", "number": "OA-31", "issued": "2026-03-16",
 "order": 9007199254740993,
 "lines": [{"description": "מדף אלון", "quantity": 2, "amount": 1180.10}],
 "total": 1180.10, "currency": "CURRENCY", "payment": {"by": "cash"}}"#;
    let currencies = ["coins", "gold", "<img src=x onerror=alert(1)>"];
    let replies = currencies.map(|currency| reply.replace("CURRENCY", currency));
    let document = Document::from(mail).with_id("mail from <b>Oak & Ash</b>");
    (document, replying(replies))
}

fn refused_text() -> anyhow::Result<Sample> {
    let reply = Reply::new("").with_stop(Stop::Refused("content filter: weapons".into()));
    Ok((open("copperpot.txt")?, replying([reply])))
}

/// It is valid, with a warning, though it lacks the order's number. Only a sample shows that.
fn sampled_markdown() -> anyhow::Result<Sample> {
    let reply = r#"{"supplier": "Greenway Plant Care", "number": "GP-64", "issued": "2026-03-20",
 "lines": [{"description": "Monthly watering", "quantity": 1, "amount": 60.00},
           {"description": "Fern, potted", "quantity": 3, "amount": 54.00}],
 "tax": 22.80, "total": 136.80, "currency": "GBP", "term": 3,
 "payment": {"by": "card", "last_digits": "2290"}}"#;
    let model = Scripted::new([reply]).with_item_lines(7..=8);
    let extractor = Extractor::new(model).review_sample(1.0);
    Ok((open("greenway.md")?, extractor))
}
