//! From glyphs to words, cells and rows.

use repair_core::provider::Scripted;
use repair_core::{Document, Extractable, Extractor};
use repair_files::WordOrigin;

use super::{Pdf, at, open, shown};

#[test]
fn a_pdf_is_its_text_with_a_form_feed_between_pages() {
    let pdf = Pdf::of(&[&at(50, 700, r"K\344ufer"), "", &at(50, 700, "Total")]).bytes();
    let expected = Document::from("Käufer\n\x0c\x0cTotal\n");
    assert_eq!(Document::read(&*pdf).unwrap(), expected);
    assert_eq!(open("A.PDF", pdf).unwrap(), expected.with_id("A.PDF"));
}

#[test]
fn a_table_drawn_by_columns_keeps_its_rows_and_its_alignment() {
    let cells = [
        at(200, 700, "109.80"),
        at(200, 676, "5.50"),
        at(50, 700, "4000001234561"),
        at(50, 676, "7"),
        at(127, 688, "12 x 1 l"),
        at(127, 700, "Still water"),
        at(127, 676, "Steak"),
        at(50, 600, "Thank you"),
    ];
    let expected = "\
4000001234561  Still water  109.80
               12 x 1 l
7              Steak        5.50

Thank you
";
    assert_eq!(Pdf::of(&[&cells.concat()]).text(), expected);
}

#[test]
fn words_are_read_as_they_are_seen() {
    let twice = at(50, 700, "Bill 100") + &at(50.3, 700, "Bill 100");
    let hidden = at(50, 700, "On") + &at(50, 900, "off the page");
    for (content, expected) in [
        ("[(T) 80 (otal) -280 (due)] TJ", "Total due"),
        ("(12.50) Tj /F 6 Tf 4 Ts (1) Tj", "12.50 1"),
        (
            "1 0.05 -0.05 1 50 700 Tm (A line of a skewed scan, 12.50) Tj",
            "A line of a skewed scan, 12.50",
        ),
        ("2 Tr (Out) Tj (line) Tj", "Outline"),
        (r"(a\014b) Tj", "a b"),
        ("/Odd 10 Tf (Ale) Tj", "file"),
        ("/Odd 10 Tf (DC) Tj", "אב"),
        (
            "(4) Tj /Span << /ActualText (-) >> BDC (x) Tj EMC (2) Tj",
            "4-2",
        ),
        (&format!("ET {twice} BT"), "Bill 100"),
        (&format!("ET {hidden} BT"), "On"),
    ] {
        let page = format!("BT /F 10 Tf 50 700 Td {content} ET");
        assert_eq!(Pdf::of(&[&page]).text().trim_end(), expected, "{content}");
    }
}

#[test]
fn a_turned_page_is_read_and_a_watermark_stays_out_of_the_rows() {
    let watermark = "BT /F 40 Tf 0.7 0.7 -0.7 0.7 60 660 Tm (COPY) Tj ET";
    let page = at(50, 700, "Total 12.50") + &at(50, 688, "Paid") + watermark;
    for page_entries in ["", "/Rotate 90", "/Rotate 180"] {
        let pdf = Pdf {
            page_entries,
            ..Pdf::of(&[&page])
        };
        let text = pdf.text();
        assert!(
            text.contains("Total 12.50\nPaid\n") && text.contains("COPY\n"),
            "{text}"
        );
    }
}

#[tokio::test]
async fn evidence_has_the_page_of_the_pdf() {
    #[derive(Debug, Extractable)]
    struct Bill {
        #[extract(grounded)]
        total: f64,
    }

    let pdf = Pdf::of(&[&at(50, 700, "Bill"), "", &at(50, 700, "Total 12.50")]);
    let extractor = Extractor::new(Scripted::new([r#"{"total":12.5}"#]));
    let outcome = extractor.extract::<Bill>(open("a.pdf", pdf.bytes()).unwrap());
    let done = outcome.await.unwrap().into_result().unwrap();
    assert_eq!(done.evidence[0].page(), Some(3));
}

#[test]
fn each_word_has_its_bytes_and_its_box() {
    let content = at(60, 720, r"K\344ufer Li") + &at(300, 720, "12.50");
    for (page_entries, [left, top]) in [("", [0.5, 0.09]), ("/Rotate 90", [0.8975, 0.5])] {
        let pdf = Pdf {
            page_entries,
            ..Pdf::of(&[&content])
        };
        let page = &pdf.pages()[0];
        let words: Vec<_> = page
            .words
            .iter()
            .map(|it| &page.text[it.span.clone()])
            .collect();
        assert_eq!(words, ["Käufer", "Li", "12.50"]);
        let amount = &page.words[2];
        assert_eq!(amount.origin, WordOrigin::Text);
        assert!((amount.bounds.left - left).abs() < 0.001, "{amount:?}");
        assert!((amount.bounds.top - top).abs() < 0.001, "{amount:?}");
    }
}

#[test]
fn letter_spacing_makes_no_words_and_spaces_do() {
    for (content, expected) in [
        ("2 Tc (Invoice 40719) Tj", "Invoice 40719"),
        ("5 Tc (No 40719) Tj", "No 40719"),
        ("[(4) -200 (0) -200 (7) -200 (1)] TJ", "4071"),
        ("(Ref: ) Tj 4 Tc (HARBOUR) Tj", "Ref: HARBOUR"),
        ("[(1) -330 (2) -330 (3)] TJ", "1 2 3"),
        ("(A B C D) Tj", "A B C D"),
        ("30 Tc (123) Tj", "1 2 3"),
    ] {
        assert_eq!(
            shown(&format!("BT /F 10 Tf 50 700 Td {content} ET")),
            expected
        );
    }
}

#[test]
fn an_overprint_is_read_once_and_a_double_letter_twice() {
    for shift in [0.0, 0.4, 0.7, 1.0] {
        let twice = at(50, 700, "Bill 1,100.00 ill") + &at(50.0 + shift, 700, "Bill 1,100.00 ill");
        assert_eq!(shown(&twice), "Bill 1,100.00 ill", "{shift}");
    }
    assert_eq!(
        shown("BT /F 10 Tf 50 Tz 50 700 Td (Bill 11) Tj ET"),
        "Bill 11"
    );
}

#[test]
fn a_text_that_overruns_its_cell_does_not_join_the_next() {
    // The text ends at 91.1.
    let text = at(50, 700, "box of 12");
    let clipped = format!("q 48 695 43 14 re W n {text} Q ");
    let heading = at(50, 720, "Item") + &at(90.5, 720, "Price");
    assert_eq!(shown(&(clipped + &at(91.2, 700, "350"))), "box of 12 350");
    assert_eq!(
        shown(&(text.clone() + &at(89, 700, "350"))),
        "box of 12 350"
    );
    assert_eq!(
        shown(&(heading + &text + &at(90.5, 700, "350"))),
        "Item Price box of 12 350"
    );
    // Kerned, as browsers write it.
    assert_eq!(shown(&(text + &at(90.5, 700, "350"))), "box of 12350");
}

#[test]
fn skewed_rows_stay_rows() {
    let rows = [("Oats", "12.40"), ("Barley", "33.10"), ("Rye", "8.75")];
    let cells = (0..).zip(rows).map(|(row, (name, amount))| {
        at(60, 500 - 12 * row, name) + &at(500, 500 - 12 * row, amount)
    });
    let cells: String = cells.collect();
    for degrees in [-4.0_f64, -0.6, 2.0] {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let page = format!("{cos} {sin} {} {cos} 0 0 cm {cells}", -sin);
        assert_eq!(
            shown(&page),
            "Oats 12.40 Barley 33.10 Rye 8.75",
            "{degrees}"
        );
    }
}

#[test]
fn a_line_runs_in_the_direction_of_most_of_its_letters() {
    let hebrew = "/Odd 10 Tf (DDC DCC) Tj /F 10 Tf";
    for (content, expected) in [
        (format!("(X-12 ) Tj {hebrew}"), "אאב אבב X-12"),
        (format!("{hebrew} ( 12.50) Tj"), "12.50 אאב אבב"),
        (
            format!("(Invoice from ) Tj {hebrew} ( today) Tj"),
            "Invoice from אאב אבב today",
        ),
    ] {
        assert_eq!(
            shown(&format!("BT /F 10 Tf 50 700 Td {content} ET")),
            expected
        );
    }
}

#[test]
fn a_span_may_name_a_symbol_but_not_change_an_amount() {
    for (claimed, printed, expected) in [
        (r"(\240)", "x", "€"),
        ("<FEFF20B9>", "x", "₹"),
        ("(1,190)", "119", "119"),
        ("(paid)", "due", "due"),
    ] {
        let span = format!(
            "/Span << /ActualText {claimed} >> BDC {} EMC",
            at(50, 700, printed)
        );
        assert_eq!(shown(&span), expected);
    }
}
