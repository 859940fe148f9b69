//! Where a number stands in a source.

use repair_core::{Document, Extractable, Locale, ReadOptions};

#[derive(Debug, Extractable)]
struct Amounts(#[extract(grounded)] Vec<f64>);

fn find<'a>(number: &str, source: &'a str) -> Option<&'a str> {
    let options = ReadOptions::new().source(source);
    let parsed = Amounts::from_reply_with(&format!("[{number}]"), &options).ok()?;
    Some(&source[parsed.evidence[0].span()?])
}

/// Each case is a number, a source, and the part of it that spells the number.
#[track_caller]
fn assert_found(cases: &[(&str, &str, &str)]) {
    for &(number, source, span) in cases {
        assert_eq!(find(number, source), Some(span), "{number} in {source:?}");
    }
}

#[track_caller]
fn assert_absent(cases: &[(&str, &str)]) {
    for &(number, source) in cases {
        assert_eq!(find(number, source), None, "{number} in {source:?}");
    }
}

#[test]
fn any_usual_spelling() {
    for text in [
        "1240.50",
        "1240.5",
        "1240.500",
        "1,240.50",
        "1.240,50",
        "1240,50",
        "1 240,50",
        "1 240.50",
        "1\u{202f}240,50",
        "1'240.50",
        "01240.50",
        "１，２４０．５０",
        "١٢٤٠٫٥٠",
        "1.2405e3",
    ] {
        assert_found(&[("1240.5", &format!("Größe: {text}, net."), text)]);
    }
    assert_found(&[
        ("1250000", "Rs 12,50,000/-", "12,50,000"),
        ("0.5", "take .5 off", ".5"),
        ("5", "No.5", "5"),
        ("1500000", "raised $1.5 million", "1.5 million"),
        ("12000", "12k users", "12k"),
        ("3", "Three widgets", "Three"),
        (
            "2240",
            "two thousand two hundred and forty dollars",
            "two thousand two hundred and forty",
        ),
        ("0", "GST -0.00", "-0.00"),
    ]);
}

#[test]
fn beside_a_currency_or_a_unit() {
    assert_found(&[
        ("12.5", "RM12.50", "12.50"),
        ("12", "USD12", "12"),
        ("12.5", "12,50€", "12,50"),
        ("500", "500ML", "500"),
        ("38", "4X38.00", "38.00"),
        ("4", "4X38.00", "4"),
        ("6", "GST@6%", "6"),
        ("1250", "合計1,250円", "1,250"),
        ("12.5", "TOTAL12.50", "12.50"),
        ("12.5", "Total.......12.50", "12.50"),
        ("8080", "host 10.0.0.1:8080", "8080"),
    ]);
}

#[test]
fn never_part_of_a_longer_number() {
    assert_absent(&[
        ("240", "1240.00"),
        ("240", "1,240.00"),
        ("1", "1,240.00"),
        ("124", "1240"),
        ("1240", "1240.50"),
        ("50", "1240.50"),
        ("240", "1 240,00"),
        ("240", "$1 240.00"),
        ("240", "1\u{a0}240"),
        ("1", "1 000"),
        ("15", "1.5"),
        ("1.5", "15"),
        ("5", "take .5"),
        ("12", "12k"),
        ("1.5", "1.5 million"),
        ("1.2", "1.2.3"),
        ("5", "1e-5"),
        ("1", "1½ cups"),
        ("20", "twenty-five"),
        ("2", "two hundred"),
        ("1", "someone"),
    ]);
}

#[test]
fn never_a_piece_of_a_date_a_time_or_a_code_but_the_year() {
    for number in ["27", "6", "12", "45", "27.06"] {
        for source in [
            "27/06/2018 12:45",
            "27.06.2018 12:45:06",
            "27 June 2018",
            "2018-06-27T12:45:00Z",
        ] {
            assert_absent(&[(number, source)]);
            assert_found(&[("2018", source, "2018")]);
        }
    }
    assert_absent(&[
        ("7", "B7"),
        ("2041", "INV2041"),
        ("123", "555-123-4567"),
        ("3", "3f2a"),
    ]);
}

#[test]
fn a_number_beside_a_date_is_not_its_year() {
    assert_found(&[
        ("1420", "Total 1420\nMay 12, 2018", "1420"),
        ("2000", "Total 2000 May 12, 2018", "2000"),
        ("1990.5", "June 27 1990.50", "1990.50"),
        ("1240", "5 March 1240 USD", "1240"),
        ("12", "Mar 5 12 widgets", "12"),
    ]);
}

#[test]
fn signs_count() {
    assert_found(&[
        ("-0.75", "DISC -0.75", "-0.75"),
        ("-12.5", "−$12.50", "−$12.50"),
        ("-12.5", "$-12.50", "-12.50"),
        ("-0.02", "RM-0.02", "-0.02"),
        ("-0.02", "ROUNDING 0.02-\n", "0.02-"),
        ("-12.5", "($12.50)", "12.50"),
        ("12.5", "a widget ($12.50)", "12.50"),
        ("12.5", "Total - 12.50", "12.50"),
        ("12.5", "Total ----12.50", "12.50"),
        ("20", "10-20 days", "20"),
    ]);
    assert_absent(&[
        ("0.75", "DISC -0.75"),
        ("-0.75", "0.75"),
        ("-20", "10-20"),
        ("-2041", "INV-2041"),
        ("12.5", "-RM12.50"),
    ]);
}

#[test]
fn the_rest_of_the_source_settles_a_doubtful_mark() {
    assert_found(&[
        ("1250", "1,250", "1,250"),
        ("1.25", "1,250 kg at 3,50", "1,250"),
        ("1250", "1.250 at 3,50", "1.250"),
        ("1250", "Section 3.25\nCount 1.250", "1.250"),
    ]);
    assert_absent(&[("1.25", "1,250 at 3.50"), ("1250", "1.250 at 3.50")]);
}

#[test]
fn columns_are_not_one_number() {
    for source in [
        "A1 2 1000.00\nB7 1 240.00\nTotal 1,420.00",
        "A1,2,1000.00\nB7,1,240.00\nTotal,,1420.00",
    ] {
        assert_found(&[
            ("240", source, "240.00"),
            ("1", source, "1"),
            ("1000", source, "1000.00"),
        ]);
        assert!(find("1420", source).is_some());
        assert_absent(&[("1240", source)]);
    }
    assert_found(&[("2", "sizes 1,2,3", "2")]);
}

#[test]
fn scale_words_of_many_languages() {
    assert_found(&[
        ("2400000000", "2,4 Mrd. Euro", "2,4 Mrd"),
        ("1200000", "1,2 millions d'euros", "1,2 millions"),
        ("350000", "350 тыс. руб.", "350 тыс"),
        ("7000000", "7 mln zł", "7 mln"),
        ("2500000", "Rp 2,5 juta", "2,5 juta"),
        ("300000000", "3億円", "3億"),
        ("120000000", "1億2000万円", "1億2000万"),
        ("125000", "12만5000원", "12만5000"),
        ("5000000", "5 M€", "5 M"),
        ("20", "a $20 bill", "20"),
        ("12", "12 bin liners", "12"),
    ]);
    assert_absent(&[
        ("3.5", "3,5 Mio. €"),
        ("42", "42 lakh"),
        ("20000000", "1億2000万円"),
        ("5000000", "5 mm"),
        ("5000", "5 t"),
    ]);
}

#[test]
fn signs_of_banks_and_other_countries() {
    assert_found(&[
        ("-42.1", "Card   42.10 Dr\n", "42.10"),
        ("-12.5", "Abzug 12,50 €-\n", "12,50 €-"),
        ("-12.5", "Abzug 12,50 -\n", "12,50"),
        ("-300", "△300", "300"),
        ("5", "5.00-$9.00", "5.00"),
        ("1200", "Ft1200", "1200"),
        ("2500", "N2,500", "2,500"),
        ("1200.5", "1 200€50", "1 200€50"),
    ]);
    assert_absent(&[
        ("12.5", "(12,50-)"),
        ("12.5", "\"12.50-\""),
        ("12.5", "Refund ﹣12.50"),
        ("12", "12€50"),
        ("65", "Frais ,65 €"),
    ]);
}

#[test]
fn commas_part_the_cells_of_a_csv_table() {
    let source = "Stock\nsku,count,price\nA,3,250\nB,12,\"1,100.50\"\n";
    assert_found(&[("250", source, "250"), ("1100.5", source, "1,100.50")]);
    assert_absent(&[("3250", source)]);
    assert_found(&[("1240.5", "Smith,Ann\nTotal 1,240.50", "1,240.50")]);
    assert_found(&[("3.2", "Art;Preis\nA;12,50\nB;3,20\nC;4,10", "3,20")]);
}

#[test]
fn a_stated_locale_settles_a_doubtful_mark() {
    let is_found = |number: &str, tag| {
        let document = Document::from("Gewicht 1,250").with_locale(Locale::new(tag).unwrap());
        let options = ReadOptions::new().for_document(&document);
        Amounts::from_reply_with(&format!("[{number}]"), &options).is_ok()
    };
    assert!(is_found("1.25", "de-DE") && !is_found("1250", "de-DE"));
    assert!(is_found("1250", "en-US") && !is_found("1.25", "en-US"));
}

#[test]
fn many_numbers_in_a_long_source() {
    let amounts: Vec<_> = (0..20_000).map(|line| format!("{line}.25")).collect();
    let source = amounts.join(" for a widget\n");
    let reply = format!("[{}]", amounts.join(","));
    let parsed = Amounts::from_reply_with(&reply, &ReadOptions::new().source(&source)).unwrap();
    let spans = parsed
        .evidence
        .iter()
        .map(|evidence| &source[evidence.span().unwrap()]);
    assert!(spans.eq(&amounts));
}
