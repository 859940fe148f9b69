//! Numbers in strings.

use repair_core::Extractable;
use serde_json::json;

fn read(text: &str) -> Option<f64> {
    f64::from_reply(&json!(text).to_string())
        .ok()
        .map(|parsed| parsed.value)
}

#[track_caller]
fn assert_read(cases: &[(&str, f64)]) {
    for &(text, value) in cases {
        assert_eq!(read(text), Some(value), "{text:?}");
    }
}

#[track_caller]
fn assert_refused(texts: &[&str]) {
    for text in texts {
        assert_eq!(read(text), None, "{text:?}");
    }
}

#[test]
fn a_json_number_is_itself() {
    assert_read(&[
        ("1.250", 1.25),
        (" 12 ", 12.0),
        ("-0.5", -0.5),
        ("1e3", 1000.0),
        ("0", 0.0),
    ]);
}

#[test]
fn grouping() {
    assert_read(&[
        ("1,250.75", 1250.75),
        ("1.250,75", 1250.75),
        ("1,250,000", 1_250_000.0),
        ("1.250.000", 1_250_000.0),
        ("1 250", 1250.0),
        ("1\u{a0}250,5", 1250.5),
        ("1\u{202f}250\u{a0}000.5", 1_250_000.5),
        ("1'250.50", 1250.5),
        ("1’250", 1250.0),
        ("12,50,000.50", 1_250_000.5),
        ("1,250.000", 1250.0),
    ]);
}

#[test]
fn a_comma_that_cannot_group_is_decimal() {
    assert_read(&[
        ("12,5", 12.5),
        ("1,25", 1.25),
        ("0,250", 0.25),
        ("1234,567", 1234.567),
        ("1,2500", 1.25),
    ]);
}

#[test]
fn signs_and_currency() {
    assert_read(&[
        ("$12.50", 12.5),
        ("12,50 €", 12.5),
        ("-$12.50", -12.5),
        ("$-12.50", -12.5),
        ("€ -1.250,75", -1250.75),
        ("−12,50\u{a0}€", -12.5),
        ("+7", 7.0),
        ("$.50", 0.5),
        ("R$ 1.250,00", 1250.0),
        ("RM152.00", 152.0),
        ("Rs.50", 50.0),
        ("₹1,25,000", 125_000.0),
    ]);
}

#[test]
fn two_readings_are_refused() {
    assert_refused(&["1,250", "-12,500", "$1,250", "€1.250", "1.250 €", "+1.250"]);
}

#[test]
fn units_and_suffixes_are_refused() {
    assert_refused(&[
        "12k", "$1.2M", "12 kg", "5%", "50¢", "12 USD", "5 M$", "~12", "<5", "about 12", "3rd",
        "12-", "(12)",
    ]);
}

#[test]
fn what_is_no_one_number_is_refused() {
    assert_refused(&[
        "",
        "$",
        "-",
        "NaN",
        "inf",
        "0x10",
        "007",
        "1_000",
        "1,2,3",
        "1.2.3",
        "12 34",
        "1,25.5",
        "1 250,000,000",
        "1,250 000",
        "10-20",
        "1/2",
        "--5",
        "-$-5",
        "$5€",
        "$$5",
        "- 5",
        "5.",
        ",5",
        "1,",
        "0 250",
        "$1e3",
    ]);
}

#[test]
fn every_grouping_of_a_random_amount_is_read() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut groups = vec![rng.u32(1..1000).to_string()];
        groups.extend((0..rng.usize(..4)).map(|_| format!("{:03}", rng.u32(..1000))));
        let cents = rng.u8(..100);
        let value = format!("{}.{cents:02}", groups.concat()).parse().unwrap();
        for (group, decimal) in [(",", "."), (".", ","), (" ", ","), (" ", "."), ("'", ".")] {
            assert_read(&[(&format!("{}{decimal}{cents:02}", groups.join(group)), value)]);
        }
    }
}
