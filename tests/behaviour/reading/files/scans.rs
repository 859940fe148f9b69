//! What a scan's doubtful words and a file's unread parts do to a record. The OCR engine is scripted.

use std::fmt::Write;

use repair_core::files::{Bounds, FileError, Ocr, OcrRequest, OcrWord};
use repair_core::provider::{Fault, Recorder, Recording, Scripted};
use repair_core::{
    Code, Completeness, Document, Extractable, Extractor, OpenOptions, Outcome, Part, Pictures,
    ReadOptions,
};
use repair_tests::outcomes::{fault, status};
use repair_tests::statement::Reader;
use serde_json::{Value, json};

use super::mail::{mail, part};
use super::support::{docx, fixture, open};

/// Reads this text in any picture, on a grid of 32 columns and 100 lines. A `?` marks a doubtful word.
struct Sees(String);

impl Ocr for Sees {
    fn read(&self, _: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
        let mut words = Vec::new();
        for (line, text) in (0u8..).zip(self.0.lines()) {
            let mut column = 0.0;
            for word in text.split(' ') {
                let letters = word.trim_end_matches('?');
                let width = f32::from(u8::try_from(letters.len()).unwrap());
                let bounds = Bounds {
                    left: column / 32.0,
                    top: f32::from(line) / 100.0,
                    right: (column + width) / 32.0,
                    bottom: (f32::from(line) + 0.6) / 100.0,
                };
                words.push(OcrWord::new(
                    letters,
                    bounds,
                    if letters == word { 0.96 } else { 0.2 },
                ));
                column += width + 1.0;
            }
        }
        Ok(words)
    }
}

pub fn seeing(text: &str) -> OpenOptions {
    OpenOptions::new().ocr(Sees(text.to_owned()))
}

pub fn picture() -> Vec<u8> {
    fixture("samples/scan.png")
}

pub fn scan(text: &str) -> Document {
    Document::read_with(&*picture(), &seeing(text)).unwrap()
}

/// Mail with this body, and an attachment that nothing can read.
pub fn partly_read(body: &str) -> Document {
    let parts = [
        part("text/plain", body),
        part("application/x; name=more.bin", b"\0\x01"),
    ];
    open("a.eml", mail("mixed", &parts)).unwrap()
}

#[derive(Debug, Extractable)]
#[extract(check(total >= net.unwrap_or(0)))]
pub struct Receipt {
    #[extract(grounded)]
    shop: String,
    net: Option<f64>,
    #[extract(grounded)]
    total: f64,
}

pub fn receipt(total: f64) -> String {
    json!({"shop": "Oak Ltd", "net": null, "total": total}).to_string()
}

/// The outcome, and the number of calls.
async fn extract(document: Document, replies: &[&str]) -> (Outcome<Receipt>, usize) {
    let model = Scripted::new(replies.iter().copied());
    let outcome = Extractor::new(model.clone())
        .extract(document)
        .await
        .unwrap();
    (outcome, model.requests().len())
}

fn issues<T>(outcome: &Outcome<T>) -> Vec<String> {
    let issues = outcome.case().unwrap().issues.iter();
    issues
        .map(|it| format!("{} {}", it.path(), it.code()))
        .collect()
}

#[tokio::test]
async fn the_model_gets_the_picture_and_evidence_gets_its_box() {
    let document = scan("Oak Ltd\nsmudge?\nTotal 12.50");
    assert!(matches!(
        document.parts[..],
        [Part::Image { .. }, Part::Text(_)]
    ));
    assert_eq!(document.files().next().unwrap().ocr_pages(), [1]);
    assert_eq!(document.words()[2].confidence, Some(20));

    let (outcome, calls) = extract(document, &[&receipt(987.0), &receipt(12.5)]).await;
    let evidence = outcome.into_result().unwrap().evidence;
    let edges: Vec<_> = evidence
        .iter()
        .flat_map(repair_core::Evidence::boxes)
        .map(|it| (it.page(), it.left(), it.top(), it.right()))
        .collect();
    assert_eq!(
        (edges, calls),
        (vec![(1, 0.0, 0.0, 0.2188), (1, 0.1875, 0.02, 0.3438)], 2)
    );
}

#[tokio::test]
async fn a_value_on_a_doubtful_word_goes_to_a_person_and_the_model_is_not_pressed() {
    let with_net = r#"{"shop": "Oak Ltd", "net": 90, "total": 12.5}"#;
    let low_net = r#"{"shop": "Oak Ltd", "net": 9, "total": 12.5}"#;
    for (text, reply, expected) in [
        (
            "Oak Ltd\nTotal 12.50?",
            &*receipt(12.5),
            &["total illegible"][..],
        ),
        ("Oak Ltd?\nTotal 12.50", &receipt(12.5), &["shop illegible"]),
        // The model, which sees the picture, reads another digit than OCR does.
        (
            "Oak Ltd\nTotal 72.00?",
            &receipt(12.0),
            &["total illegible"],
        ),
        (
            "Oak Ltd\nNet 9.00?\nTotal 12.50",
            low_net,
            &["net illegible"],
        ),
        (
            "Oak Ltd\nNet 90.00?\nTotal 12.50",
            with_net,
            &["total illegible", "net illegible"],
        ),
    ] {
        let (outcome, calls) = extract(scan(text), &[reply]).await;
        assert_eq!((status(&outcome), calls), ("unreadable", 1), "{text}");
        assert_eq!(issues(&outcome), expected, "{text}");
    }
}

#[tokio::test]
async fn a_value_that_is_also_printed_clearly_is_valid() {
    let (outcome, _) = extract(scan("Oak Ltd\nDue 12.50?\nTotal 12.50"), &[&receipt(12.5)]).await;
    assert_eq!(status(&outcome), "valid");
}

#[tokio::test]
async fn doubts_outlast_changes_to_the_document() {
    let doubtful = || scan("Oak Ltd\nTotal 12.50?");
    let mut edited = doubtful();
    edited.parts[1] = "Note\nOak Ltd\nTotal 12.50".into();
    for document in [
        Document::from("See the scan.").with_document(doubtful()),
        edited,
    ] {
        let (outcome, _) = extract(document, &[&receipt(12.5)]).await;
        assert_eq!(status(&outcome), "unreadable");
    }
}

#[tokio::test]
async fn a_picture_inside_another_file_is_read_by_ocr_or_is_unread() {
    let body = "<w:p><w:r><w:t>Oak Ltd</w:t><a:blip r:embed='image'/></w:r></w:p>";
    let parts = [part("text/plain", "Oak Ltd"), part("image/png", picture())];
    let inline = part("image/png", picture());
    let inline = format!(
        "<p>Oak Ltd<img src='data:image/png;base64,{}'>",
        inline.lines().last().unwrap()
    );
    for file in [
        docx(body, &[("image", &picture())]),
        mail("mixed", &parts).into(),
        inline.into(),
    ] {
        let read = Document::read_with(&*file, &seeing("Total 12.50")).unwrap();
        let (outcome, _) = extract(read, &[&receipt(12.5)]).await;
        assert_eq!(
            outcome.into_result().unwrap().evidence[1].boxes()[0].page(),
            2
        );
        let unread = Document::read_with(&*file, &OpenOptions::new().without_ocr()).unwrap();
        assert_eq!(unread.unread().map(|it| it.page).collect::<Vec<_>>(), [2]);
    }
}

#[tokio::test]
async fn nothing_is_valid_while_a_part_is_unread() {
    let document = partly_read("Oak Ltd\nTotal 12.50");
    let model = Scripted::new([receipt(13.0), receipt(12.5)]);
    let extractor = Extractor::new(model).allow_unchecked(true);
    let outcome = extractor.extract::<Receipt>(document).await.unwrap();
    assert_eq!(
        (status(&outcome), issues(&outcome)),
        ("unreadable", vec!["root unread".to_owned()])
    );
    assert!(outcome.case().unwrap().reason.contains("more.bin"));
}

#[tokio::test]
async fn without_text_a_grounded_value_is_valid_only_by_permission() {
    let image = open("misnamed.jpg", picture()).unwrap();
    assert_eq!(image.parts, [Part::image("image/png", picture())]);
    let (outcome, calls) = extract(image.clone(), &[&receipt(12.5)]).await;
    assert_eq!((status(&outcome), calls), ("unverified", 1));
    assert!(outcome.case().unwrap().reason.contains("OCR is off"));

    let allowing = Extractor::new(Scripted::new([receipt(12.5)])).allow_unchecked(true);
    let allowing = allowing.read_options(ReadOptions::new());
    let done = allowing
        .extract::<Receipt>(&image)
        .await
        .unwrap()
        .into_result()
        .unwrap();
    assert!(!done.evidence[0].is_verified());

    let options = ReadOptions::new().for_document(&image);
    assert!(Vec::<u8>::from_reply_with("[1]", &options).is_ok());
    assert!(Receipt::from_reply(&receipt(12.5)).is_ok());
}

#[test]
fn a_model_that_does_not_see_gets_only_the_text() {
    let options = seeing("Total 12.50").pictures(Pictures::None);
    assert_eq!(
        Document::read_with(&*picture(), &options).unwrap(),
        "Total 12.50\n".into()
    );
}

#[test]
fn an_image_that_we_cannot_decode_is_still_sent() {
    let png = *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    assert_eq!(
        open("a.jpg", png).unwrap().parts,
        [Part::image("image/png", png)]
    );
}

#[tokio::test]
async fn a_recording_of_the_picture_alone_still_fits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("replies.jsonl");
    let recorder = Recorder::create(&path, Scripted::new([receipt(12.5)])).unwrap();
    let outcome = Extractor::new(recorder)
        .extract::<Receipt>(Part::image("image/png", picture()))
        .await;
    assert_eq!(status(&outcome.unwrap()), "unverified");
    let replay = Extractor::new(Recording::open(&path).unwrap());
    let replayed = replay
        .extract::<Receipt>(scan("Oak Ltd\nTotal 12.50"))
        .await;
    assert_eq!(status(&replayed.unwrap()), "valid");
}

#[derive(Debug, Extractable)]
struct Payment {
    #[extract(grounded)]
    payee: String,
    #[extract(grounded)]
    amount: f64,
}

#[derive(Debug, Extractable)]
struct Payments {
    rows: Vec<Payment>,
}

/// Eighty rows, of which the one at `doubtful` has a doubtful amount. The tenth has that amount too.
fn statement(doubtful: Option<u8>) -> String {
    let mut text = "Payee             Amount\n".to_owned();
    for row in 0..80 {
        let name = [b'A' + row / 20, b'a' + row % 20].map(char::from);
        let amount = if row == 70 { 110 } else { 100 + row };
        let mark = if doubtful == Some(row) { "?" } else { "" };
        writeln!(
            text,
            "{}{}ton Bakery      {amount}.25{mark}",
            name[0], name[1]
        )
        .unwrap();
    }
    text
}

fn payments(text: &str) -> Vec<Value> {
    let row = |line: &str| {
        let (name, amount) = line.split_once(" Bakery")?;
        Some(
            json!({"payee": format!("{name} Bakery"), "amount": amount.trim().parse::<f64>().ok()?}),
        )
    };
    text.lines().filter_map(row).collect()
}

#[tokio::test]
async fn in_a_listing_only_the_item_on_a_doubtful_word_fails() {
    for max_tokens in [4096, 512] {
        let extractor = Extractor::new(Reader::listing(payments)).max_tokens(max_tokens);
        let listing = extractor
            .extract_all::<Payment>(scan(&statement(Some(70))))
            .await
            .unwrap();
        let failed = listing
            .failed
            .iter()
            .map(|case| (case.status.as_str(), &*case.value.as_ref().unwrap().payee));
        assert_eq!(failed.collect::<Vec<_>>(), [("unreadable", "Dkton Bakery")]);
        assert_eq!(listing.items.len(), 79);
        let last = &listing.items[78].evidence[1];
        assert_eq!(last.boxes()[0].top().to_string(), "0.8");
    }
}

#[tokio::test]
async fn a_listing_with_an_unread_part_is_incomplete() {
    let extractor = Extractor::new(Reader::listing(payments));
    let listing = extractor
        .extract_all::<Payment>(partly_read(&statement(None)))
        .await
        .unwrap();
    assert_eq!(
        (listing.items.len(), listing.completeness()),
        (80, Completeness::Incomplete)
    );
    assert!(listing.missed[0].reason.contains("more.bin"));
}

#[tokio::test]
async fn no_item_of_an_image_without_text_is_valid() {
    let model = Scripted::new([r#"[{"payee": "Oak", "amount": 5}]"#]);
    let image = open("a.png", picture()).unwrap();
    let listing = Extractor::new(model)
        .extract_all::<Payment>(image)
        .await
        .unwrap();
    assert_eq!(
        (listing.items.len(), listing.failed[0].status.as_str()),
        (0, "unverified")
    );
}

#[tokio::test]
async fn a_record_in_parts_is_held_to_the_same() {
    let narrow = Reader::new(|text, _| match text.len() {
        ..=1500 => Ok(json!({"rows": payments(text)}).to_string().into()),
        _ => Err(fault(Fault::ContextOverflow)),
    });
    let extractor = Extractor::new(narrow);
    let clear = extractor
        .extract::<Payments>(scan(&statement(None)))
        .await
        .unwrap();
    assert!(clear.transcript().parts().len() > 1);
    let clear = clear.into_result().unwrap();
    assert!(clear.evidence.len() == 160 && clear.evidence.iter().all(|one| one.boxes().len() == 1));

    for (document, code) in [
        (scan(&statement(Some(70))), Code::Illegible),
        (partly_read(&statement(None)), Code::Unread),
    ] {
        let outcome = extractor.extract::<Payments>(document).await.unwrap();
        let codes: Vec<_> = outcome
            .case()
            .unwrap()
            .issues
            .iter()
            .map(repair_core::Issue::code)
            .collect();
        assert_eq!((status(&outcome), codes), ("unreadable", vec![code]));
    }
}
