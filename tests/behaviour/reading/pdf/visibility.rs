//! The text is what the page shows.

use super::{at, shown};

/// A picture of one grey level, over the place of [`amount`].
fn picture(level: &str) -> String {
    format!("q 100 0 0 30 190 390 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID {level}> EI Q ")
}

fn amount() -> String {
    at(200, 400, "1,190.00")
}

const BOX: &str = "190 390 100 30 re";

#[track_caller]
fn assert_amount(pages: &[String], expected: &str) {
    for page in pages {
        let content = at(50, 400, "Total") + page;
        assert_eq!(shown(&content), expected, "{page}");
    }
}

#[test]
fn text_that_changes_no_colour_is_not_text() {
    let text = amount();
    let hidden = [
        format!("1 g {text}"),
        format!("0.99 g {text}"),
        format!("0 0 0 0 k {text}"),
        format!("0.2 0.4 0.8 rg {BOX} f {text}"),
        format!("{} 1 g {text}", picture("ff")),
        format!("{} {text}", picture("00")),
        format!("/Clear gs {text}"),
        format!("3 Tr {text}"),
        format!("{} 3 Tr {text}", picture("ff")),
        format!("0 g {BOX} f /Multiply gs 1 g {text}"),
        "BT /F 0.2 Tf 200 400 Td (1,190.00) Tj ET".into(),
    ];
    assert_amount(&hidden, "Total");
}

#[test]
fn text_that_is_covered_or_clipped_away_is_not_text() {
    let text = amount();
    let hidden = [
        format!("{text} 1 g {BOX} f"),
        format!("{text} 0 g {BOX} f"),
        format!("{text} /Multiply gs 0 g {BOX} f"),
        format!("{text} 1 g 150 380 m 350 380 l 220 480 l f"),
        format!("{text} 1 G 14 w 190 403 m 290 403 l S"),
        text.clone() + &picture("ff"),
        format!("0 0 100 100 re W n {text}"),
        format!("0 0 m 600 0 l 600 800 l W n {text}"),
        format!("0 0 600 800 re {BOX} W* n {text}"),
    ];
    assert_amount(&hidden, "Total");
}

#[test]
fn text_that_can_be_seen_is_text() {
    let text = amount();
    let seen = [
        format!("0 g {BOX} f 1 g {text}"),
        format!("0 G 14 w 190 403 m 290 403 l S 1 g {text}"),
        format!("{} 1 g {text}", picture("20")),
        format!("{} {text}", picture("ff")),
        format!("0.9 g {text}"),
        format!("1 g 0 G 2 Tr {text}"),
        format!("q 1 g {BOX} f Q {text}"),
        format!("{text} /Half gs 1 g {BOX} f"),
        format!("{text} /Multiply gs 1 1 0 rg {BOX} f"),
        format!("{text} {BOX} S"),
        format!("{text} 1 g 180 380 120 50 re {BOX} f*"),
        format!("{text} 0 0 100 100 re W n 1 g {BOX} f"),
        format!("7 Tr {text} 1 0 0 rg {BOX} f"),
    ];
    assert_amount(&seen, "Total 1,190.00");
}

#[test]
fn a_text_that_is_cut_keeps_the_glyphs_that_are_seen() {
    let text = amount();
    let cut = [
        format!("190 390 35 30 re W n {text}"),
        format!("{text} 1 g 225 390 60 30 re f"),
    ];
    assert_amount(&cut, "Total 1,190");
}

#[test]
fn struck_text_is_left_out_and_underlined_text_is_not() {
    let page = |line: &str| amount() + &at(300, 400, "990.00") + line;
    let struck = [
        "200 403 m 239 403 l S",
        "199 402.5 41 0.8 re f",
        "199 399 m 240 408 l S",
    ];
    assert_amount(&struck.map(page), "Total 990.00");
    let kept = [
        "200 398.5 m 239 398.5 l S",
        "200 409 m 239 409 l S",
        "220 380 m 220 420 l S",
        "1 G 200 403 m 239 403 l S",
    ];
    assert_amount(&kept.map(page), "Total 1,190.00 990.00");
    assert_amount(
        &[page("150 403 m 400 403 l S")],
        "Total ~~1,190.00~~ ~~990.00~~",
    );
}
