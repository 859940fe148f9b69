//! Where a text stands in a source.

use repair_core::{Extractable, ReadOptions};
use repair_tests::grounded::AnyValue;
use serde_json::json;

#[derive(Debug, Extractable)]
struct Texts(#[extract(grounded)] Vec<String>);

pub fn find<'a>(value: &str, source: &'a str) -> Option<&'a str> {
    let options = ReadOptions::new().source(source);
    let parsed = Texts::from_reply_with(&json!([value]).to_string(), &options).ok()?;
    Some(&source[parsed.evidence[0].span()?])
}

/// Each case is a value, and a spelling of it that is put in a sentence.
#[track_caller]
fn assert_found(cases: &[(&str, &str)]) {
    for &(value, spelling) in cases {
        assert_eq!(
            find(value, &format!("\u{feff}İﬁ — {spelling}; end")),
            Some(spelling),
            "{value}"
        );
    }
}

#[track_caller]
pub fn assert_absent(cases: &[(&str, &str)]) {
    for &(value, source) in cases {
        assert_eq!(find(value, source), None, "{value} in {source:?}");
    }
}

#[test]
fn case_spacing_and_punctuation_do_not_count() {
    assert_found(&[
        ("The Roti Man", "THE\r\nROTI\r\nMAN"),
        ("B.Caves", "B . CAVES"),
        ("Stationery Sdn Bhd", "ST ATIONERY SDN. BHD"),
        ("INV-2041", "inv 2041"),
        ("INV-2041", "INV2041"),
        ("O'Brien", "O’BRIEN"),
        ("Acme Inc.", "ACME, Inc."),
        ("0390543785", "03-9054 3785"),
        ("555-123-4567", "555.123.4567"),
        ("No. 55, 57", "NO.55,57"),
        ("invoice", "in\u{ad}voice"),
    ]);
}

#[test]
fn unicode_form_does_not_count() {
    assert_found(&[
        ("Café", "CAFE\u{301}"),
        ("Cafe\u{301}", "café"),
        ("Việt", "Vie\u{302}\u{323}t"),
        ("office", "oﬃce"),
        ("ABC123", "ＡＢＣ１２３"),
        ("Straße", "STRASSE"),
        ("οδός", "ΟΔΌΣ"),
        ("istanbul", "İSTANBUL"),
        ("ガス", "ｶﾞｽ"),
        ("한", "\u{1112}\u{1161}\u{11ab}"),
    ]);
    assert_eq!(find("Acme", "Acme™ Ltd"), Some("Acme"));
}

#[test]
fn only_whole_words_are_found() {
    assert_absent(&[
        ("Ann", "Annual"),
        ("art", "start"),
        ("INV-204", "INV-2041"),
        ("B7", "B7X"),
        ("2041", "INV2041"),
        ("Cafe", "Cafe\u{301}"),
        ("Muller", "Müller"),
        ("Roti Bakery", "Roti Man Bakery"),
        ("하", "한"),
    ]);
    assert_eq!(find("Ann", "Annual report by Ann"), Some("Ann"));
    assert_eq!(find("152.00", "CASH RM152.00"), Some("152.00"));
}

#[test]
fn a_script_without_spaces_has_a_boundary_anywhere() {
    assert_eq!(find("東京", "本社は東京都にある"), Some("東京"));
    assert_eq!(find("Acme", "请联系Acme公司"), Some("Acme"));
    assert_eq!(find("서울", "서울에서"), Some("서울"));
    assert_eq!(find("กรุงเทพ", "อยู่ที่กรุงเทพมหานคร"), Some("กรุงเทพ"));
}

#[test]
fn marks_among_digits_keep_their_meaning() {
    assert_absent(&[
        ("15", "1.5"),
        ("1.5", "15"),
        ("15 mg", "1,5 mg"),
        ("1.5", "1 5"),
        ("5", "1.5"),
        ("250", "1,250"),
        ("12.50", "1.250"),
        ("1/11/2018", "11/1/2018"),
    ]);
    assert_found(&[("1.5 mg", "1,5mg"), ("1250.00", "1,250.00")]);
}

#[test]
fn a_value_with_no_letter_or_digit_is_taken_literally() {
    assert_eq!(find("€", "12 €"), Some("€"));
    assert_absent(&[("$", "12 €"), ("", "anything"), (" ", "a b"), ("a", "")]);
}

#[test]
fn symbols_that_carry_meaning_must_match() {
    assert_absent(&[
        ("0.5 mg", "Lead <0.5 mg"),
        ("<0.5", "Lead 0.5"),
        ("< 5", "Lead ≤ 5"),
        ("> 5", "Lead 5"),
        ("i <= n", "while i < n"),
        ("a == b", "if a != b"),
        ("19%", "19 crates"),
        ("rose 5 in May", "rose 5% in May"),
        ("20 °C", "at -20 °C"),
        ("-20 °C", "at 20 °C"),
        ("+5", "±5"),
        ("C", "C++ and F#"),
        ("C+", "C++"),
        ("Group O", "Group O-\n"),
        ("$120.00", "Total €120.00"),
        ("lee@example.com", "ann.lee@example.com"),
        ("ann@example.co", "ann@example.co.uk"),
    ]);
    assert_found(&[
        ("<=5", "<=5"),
        ("19 %", "19 %"),
        ("C++", "c++"),
        ("Order 4711", "Order #4711"),
        ("A B", "A - B"),
    ]);
    assert_eq!(find("ann@x.org", "Ann <ann@x.org>"), Some("ann@x.org"));
    assert_eq!(find("x.org", "Ann <ann@x.org>"), Some("x.org"));
    assert_eq!(find("49 30 123", "Tel +49 30 123"), Some("49 30 123"));
    assert_eq!(find("5 came", "> only\n> 5 came"), Some("5 came"));
}

#[test]
fn what_a_pdf_reader_makes_of_accents_and_notes() {
    assert_found(&[
        ("Müller", "M¨uller"),
        ("François", "Franc¸ois"),
        ("Martínez", "Mart´ınez"),
        ("Dvořák", "Dvoˇr´ak"),
        ("L'Oréal", "L´Oréal"),
        ("it's", "it´s"),
        ("Müller", "Mu¨ller"),
        ("Jo Li, Al Wu and Cy", "Jo Li¹, Al Wuᵃ and Cy"),
        ("Ada Byron, Ben Cole", "Ada Byron¹², Ben Cole"),
        ("net sales rose", "net sales[3] rose"),
        ("12 m2", "12 m²"),
        ("Oak shelf", "Oak(cid:3)shelf"),
    ]);
    assert_absent(&[("12 m", "12 m²"), ("10", "10²")]);
}

#[test]
fn a_currency_code_stands_where_its_sign_does() {
    assert_eq!(find("GBP", "Total £12"), Some("£"));
    assert_eq!(find("PLN", "Razem 12 zł"), Some("zł"));
    assert_eq!(find("JPY", "合計 ￥500"), Some("￥"));
    assert_eq!(find("USD", "Total US$12"), Some("$"));
    assert_absent(&[
        ("USD", "Total R$12"),
        ("USD", "Total $12 CAD"),
        ("ZAR", "Plan R"),
    ]);
}

#[test]
fn many_values_in_a_long_and_repetitive_source() {
    let values: Vec<_> = (0..10_000)
        .map(|line| format!("replacement part {line}"))
        .collect();
    let source = values.join(",\n");
    let options = ReadOptions::new().source(&source);
    let parsed = Texts::from_reply_with(&json!(values).to_string(), &options).unwrap();
    let spans = parsed
        .evidence
        .iter()
        .map(|evidence| &source[evidence.span().unwrap()]);
    assert!(spans.eq(&values));
}

#[test]
fn no_text_makes_a_lookup_panic() {
    let pieces: Vec<_> = "1|0|12|250|2018|.|,| |-|−|/|:|'|(|)|$|RM|e|k|T|pm|May|two|hundred|é|\u{301}|\u{a0}|\u{ad}|年|１|．|½|ß|\u{1161}|\n|  |\x0c|<b>|</td>|<tr>|<|>|&amp;|*|\\|[a](/b)|´|\x1b[1m|万|€|+"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..5000 {
        let source: String = (0..rng.usize(1..12))
            .map(|_| *rng.choice(&pieces).unwrap())
            .collect();
        let options = ReadOptions::new().source(&source);
        for reply in [
            json!({"number": source}),
            json!({"number": 12}),
            json!({"date": source}),
        ] {
            if let Ok(parsed) = AnyValue::from_reply_with(&reply.to_string(), &options) {
                assert!(
                    source.get(parsed.evidence[0].span().unwrap()).is_some(),
                    "{source:?}"
                );
            }
        }
        let itself = AnyValue::from_reply_with(&json!({"text": source}).to_string(), &options);
        assert!(itself.is_ok() || source.trim().is_empty(), "{source:?}");
    }
}
