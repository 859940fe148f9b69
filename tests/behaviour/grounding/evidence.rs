//! Which occurrence a value's evidence points to.

use repair_core::{Document, Evidence, Extractable, Locale, Markup, Part, ReadOptions, Repair};
use serde_json::{Value, json};

#[derive(Debug, Extractable)]
struct Bill {
    #[extract(grounded)]
    total: Option<f64>,
    lines: Vec<Line>,
}

#[derive(Debug, Extractable)]
struct Line {
    #[extract(grounded)]
    name: String,
    #[extract(grounded)]
    amount: f64,
}

fn evidence(
    document: impl Into<Document>,
    total: Option<f64>,
    lines: &[(&str, f64)],
) -> Vec<Evidence> {
    let line = |(name, amount): &(&str, f64)| json!({"name": name, "amount": amount});
    let reply = json!({"total": total, "lines": lines.iter().map(line).collect::<Value>()});
    let options = ReadOptions::new()
        .for_document(&document.into())
        .allow_unchecked();
    let mut evidence = Bill::from_reply_with(&reply.to_string(), &options)
        .unwrap()
        .evidence;
    evidence.sort_by_key(|one| one.path().to_string());
    evidence
}

/// The rows of each line's amount and name, and then that of the total.
fn rows(source: &str, total: Option<f64>, lines: &[(&str, f64)]) -> Vec<usize> {
    let row = |one: &Evidence| source[..one.span().unwrap().start].matches('\n').count();
    evidence(source, total, lines).iter().map(row).collect()
}

#[test]
fn equal_values_land_on_their_own_rows() {
    let source = "Tea 2.50\nBun 2.50\nTea 2.50\nTea 3.00\nBun 3.00";
    let all = [
        ("Tea", 2.5),
        ("Bun", 2.5),
        ("Tea", 2.5),
        ("Tea", 3.0),
        ("Bun", 3.0),
    ];
    assert_eq!(rows(source, None, &all), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4]);
    assert_eq!(
        rows(source, None, &[("Bun", 3.0), ("Bun", 2.5)]),
        [4, 4, 1, 1]
    );
}

#[test]
fn a_total_leaves_a_line_its_amount_or_shares_the_only_one() {
    assert_eq!(
        rows("Tea 2.50\nTotal 2.50", Some(2.5), &[("Tea", 2.5)]),
        [0, 0, 1]
    );
    assert_eq!(
        rows("Due 2.50\n\nTea 2.50", Some(2.5), &[("Tea", 2.5)]),
        [2, 2, 0]
    );
    assert_eq!(rows("Tea 2.50", Some(2.5), &[("Tea", 2.5)]), [0, 0, 0]);
}

#[test]
fn a_wrapped_text_has_several_spans_and_each_value_a_page() {
    let source = "Total 9.00\n\x0cOak shelf,   2.50\noiled";
    let evidence = evidence(source, Some(9.0), &[("Oak shelf, oiled", 2.5)]);
    let pieces = |one: &Evidence| {
        one.spans()
            .iter()
            .map(|span| &source[span.clone()])
            .collect::<Vec<_>>()
    };
    assert_eq!(pieces(&evidence[0]), ["2.50"]);
    assert_eq!(pieces(&evidence[1]), ["Oak shelf", "oiled"]);
    assert_eq!(
        &source[evidence[1].span().unwrap()],
        "Oak shelf,   2.50\noiled"
    );
    assert_eq!(
        evidence.iter().map(Evidence::page).collect::<Vec<_>>(),
        [Some(2), Some(2), Some(1)]
    );

    let stored = serde_json::to_value(&evidence).unwrap();
    assert_eq!(
        stored[2],
        json!({"path": ["total"], "span": {"start": 6, "end": 10}})
    );
    assert_eq!(
        serde_json::from_value::<Vec<Evidence>>(stored).unwrap(),
        evidence
    );
}

#[test]
fn a_transcript_stands_for_the_images_before_it() {
    let scan = || Part::image("image/png", [1, 2, 3]);
    let is_verified = |document: Document| evidence(document, Some(9.0), &[])[0].is_verified();
    let transcribed = Document::from(scan()).with_transcript("Total 9.00");
    assert!(is_verified(transcribed.clone()));
    assert!(!is_verified(Document::from(scan()).with_part("Total 9.00")));
    assert!(!is_verified(transcribed.clone().with_part(scan())));
    let repair = Repair::<Bill>::new(transcribed);
    assert_eq!(repair.transcript().source().unwrap(), "Total 9.00");
}

#[test]
fn what_is_said_of_a_document_is_stored_only_when_set() {
    let plain = Document::from(Part::pdf([1]));
    assert_eq!(json!(plain), json!({"parts": [{"pdf": {"data": "AQ=="}}]}));
    let described = (plain.with_transcript("x").with_markup(Markup::Html))
        .with_locale(Locale::new("de_ch").unwrap());
    let stored = json!({
        "parts": [{"pdf": {"data": "AQ==", "transcribed": true}}, {"text": "x"}],
        "markup": "html",
        "locale": "de-CH",
    });
    assert_eq!(json!(described), stored);
    assert_eq!(
        serde_json::from_value::<Document>(stored).unwrap(),
        described
    );
}
