//! Dates in other languages, in ranges and without a year.

use repair_core::{Document, Extractable, Locale, ReadOptions, Repair};

#[derive(Debug, Extractable)]
struct Dated {
    #[extract(grounded, format = "date")]
    date: String,
}

/// Each case is a source, and all the days from 2024 to 2026 that it prints.
#[track_caller]
fn assert_days(cases: &[(&str, &str)]) {
    for (source, expected) in cases {
        assert_eq!(days(&Document::from(*source)), *expected, "{source:?}");
    }
}

fn days(document: &Document) -> String {
    let options = ReadOptions::new().for_document(document);
    let first = jiff::civil::date(2024, 1, 1);
    let days = first.series(jiff::Span::new().days(1)).take(3 * 365);
    let read = |day| Dated::from_reply_with(&format!(r#"{{"date": "{day}"}}"#), &options).ok();
    let found: Vec<_> = days
        .filter_map(read)
        .map(|parsed| parsed.value.date)
        .collect();
    found.join(" ")
}

#[test]
fn months_are_named_in_many_languages() {
    let names = [
        "january jan januar jänner janvier janv enero ene gennaio janeiro januari stycznia января",
        "february feb februar février fevrier févr febrero febbraio fevereiro fev februari Şubat",
        "march mar märz mär mrz mars marzo março maart mrt maret maaliskuuta Μαρτίου MAERZ",
        "april apr avril avr abril abr aprile dubna квітня apríla",
        "may mai mayo maggio maio mei MAYIS maja مايو",
        "june jun juni juin junio giugno junho června",
        "july jul juli juillet juil julio luglio julho julai července",
        "august aug août aout agosto augustus ogos agustus अगस्त",
        "september sep sept septembre septiembre settembre setembro septembra",
        "october oct oktober okt octobre octubre ottobre outubro października",
        "november nov novembre noviembre novembro noiembrie",
        "december dec dezember dez décembre decembre déc diciembre dic dicembre dezembro disember desember",
    ];
    for (names, month) in names.iter().zip(1..) {
        for name in names.split(' ') {
            let (source, date) = (format!("on 14 {name} 2025."), format!("2025-{month:02}-14"));
            assert!(
                crate::grounding::date_spellings::find("date", &date, &source, None).is_some(),
                "{name}"
            );
        }
    }
}

#[test]
fn a_stated_locale_settles_the_order_and_a_shared_name() {
    let days_in =
        |source, tag| days(&Document::from(source).with_locale(Locale::new(tag).unwrap()));
    assert_days(&[("3 listopada 2025", "2025-10-03 2025-11-03")]);
    assert_eq!(days_in("3 listopada 2025", "hr-HR"), "2025-10-03");
    assert_eq!(days_in("03/04/2025", "en-GB"), "2025-04-03");
    assert_eq!(days_in("03/04/2025", "en-US"), "2025-03-04");
    assert_eq!(days_in("3 Chwefror 2025", "cy-GB"), "2025-02-03");
}

#[test]
fn both_ends_of_a_range_and_nothing_between() {
    assert_days(&[
        ("du 1er au 15 juillet 2025", "2025-07-01 2025-07-15"),
        ("vom 3. bis 7. März 2025", "2025-03-03 2025-03-07"),
        ("3–5 March 2025", "2025-03-03 2025-03-05"),
        ("March 10-15, 2025", "2025-03-10 2025-03-15"),
        ("14 Mar - 25 Apr 2025", "2025-03-14 2025-04-25"),
        ("Dec 28 to Jan 3, 2025", "2024-12-28 2025-01-03"),
        ("20.12. - 19.01.2025", "2024-12-20 2025-01-19"),
        ("Room 3 on 5 March 2025", "2025-03-05"),
    ]);
}

#[test]
fn the_document_gives_a_date_its_year() {
    assert_days(&[
        (
            "15 Dec 2024 to 14 Jan 2025\n28 Dec Books\n3 Jan Tea",
            "2024-12-15 2024-12-28 2025-01-03 2025-01-14",
        ),
        (
            "Closing 01/14/2025\n12/03 FUEL 31.07",
            "2024-12-03 2025-01-14",
        ),
        (
            "Auszug vom 31.03.2025\n14.03. 15.03. Miete 12,10",
            "2025-03-14 2025-03-15 2025-03-31",
        ),
        (
            "March 2025\n24 Mar 25 Mar Bakery 4.10",
            "2025-03-24 2025-03-25",
        ),
        (
            "March 2025\nMar 24 Mar 25 Bakery 4.10",
            "2025-03-24 2025-03-25",
        ),
        ("Calendar 2025\nFair on June 7", "2025-06-07"),
        ("2025年3月31日\n3月14日 振込", "2025-03-14 2025-03-31"),
        ("31 maart 2025, betaald op 14 mrt", "2025-03-14 2025-03-31"),
        ("14 Mar  Bakery", ""),
        (
            "Paid 31 March 2025: 3/4 cup, 12.03 in all, 5 may go",
            "2025-03-31",
        ),
    ]);
}

#[test]
fn the_prompt_lists_dates_only_if_it_can_list_them_all() {
    let listed = |source: &str| {
        let opening = format!("{:?}", Repair::<Dated>::new(source).request().turns);
        ["2025-03-14", "2025-03-31"].map(|day| opening.contains(day))
    };
    assert_eq!(listed("As of 31 March 2025\n14 Mar Bakery"), [true, true]);
    assert_eq!(listed("As of 31 March 2025\n03/14 Bakery"), [false, false]);
}
