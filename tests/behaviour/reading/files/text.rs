//! Text, CSV and HTML.

use repair_core::{Document, Markup};

use super::support::{open, text, unread};

#[test]
fn text_is_the_same_however_it_was_saved() {
    let clean = "GIFT CARD\nKäufer 5 €\n";
    let saved = "\u{feff}GIFT CARD\r\nKäufer 5 €\r\n";
    let utf16 = |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 5] = [
        clean.into(),
        saved.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        b"GIFT CARD\rK\xe4ufer 5 \x80\r".into(),
    ];
    for bytes in files {
        let document = open("card.txt", bytes).unwrap();
        assert_eq!(document, Document::from(clean).with_id("card.txt"));
    }
}

#[test]
fn a_declared_encoding_binds_unless_there_is_a_byte_order_mark() {
    let declared = |rest: &[u8]| [b"<meta charset='iso-8859-15'>", rest].concat();
    assert!(text("a.html", declared(b"5 \xa4")).ends_with("5 €"));
    assert!(
        text(
            "a.html",
            [b"\xef\xbb\xbf", &*declared("5 €".as_bytes())].concat()
        )
        .ends_with("5 €")
    );
    assert!(text("a.xml", b"<?xml version='1.0' encoding='koi8-r'?>\xe4\xc1").ends_with("Да"));
    let damaged = open("a.txt", b"\xef\xbb\xbfTotal 1\xff5").unwrap();
    assert!(unread(&damaged).contains("UTF-8"));
}

#[test]
fn an_extension_names_the_markup() {
    let (html, markdown) = (Some(Markup::Html), Some(Markup::Markdown));
    for (name, markup) in [("a.HTM", html), ("a.md", markdown), ("a.txt", None)] {
        assert_eq!(open(name, "<b>Total</b>").unwrap().markup, markup);
    }
}

#[test]
fn html_loses_only_what_a_person_would_not_read() {
    for (html, expected) in [
        (
            "<p>1 <s>2</s> &amp; <b hidden>3</b>",
            "<p>1 <s></s> &amp; <b hidden></b>",
        ),
        (
            "<li style='DISPLAY:none'>1<li>2",
            "<li style='DISPLAY:none'><li>2",
        ),
        (
            "<input type=hidden value=1><input value=2>",
            "<input value=2>",
        ),
        ("<p style='color:#fff'>1<p>2", "<p style='color:#fff'><p>2"),
    ] {
        assert_eq!(text("a.html", html), expected);
    }
    for html in [
        "<td bgcolor=navy><font color=white>1",
        "<style></style><p style='color:#fff'>1",
    ] {
        assert_eq!(text("a.html", html), html);
    }
}

#[test]
fn base64_data_is_never_text() {
    for (name, before, data, after) in [
        (
            "a.html",
            "<img src=\"data:image/png;base64,",
            "QUJD\n  RE%2BG==",
            "\">Total 5",
        ),
        (
            "a.html",
            "<style>@font-face{src:url(data:font/woff;base64,",
            "QUJD",
            ")}</style>5",
        ),
        (
            "a.md",
            "[logo]: data:image/png;base64,",
            "QUJD",
            "\nTotal 5",
        ),
    ] {
        assert_eq!(
            text(name, [before, data, after].concat()),
            [before, after].concat()
        );
    }
}

#[test]
fn a_style_sheet_hides_and_strikes_as_in_a_browser() {
    let body =
        "<div id=bill><p class='old price'>[1]</p></div><p class=old style='display:block'>[2]";
    for (sheet, expected) in [
        (".old { display: none }", "[2]"),
        ("<!-- P.old { DISPLAY: None !important } -->", ""),
        ("#bill .price { text-decoration: line-through }", "[2]"),
        (
            "#bill p { display: block } .old { display: none }",
            "[1][2]",
        ),
        ("a::after { top: 0 } div > p { visibility: hidden }", "[2]"),
        ("@media print { .old { display: none } }", "[1][2]"),
        (".older, table p { display: none }", "[1][2]"),
    ] {
        let read = text("a.html", format!("<style>{sheet}</style>{body}"));
        let shown = ["[1]", "[2]"].into_iter().filter(|it| read.contains(it));
        assert_eq!(shown.collect::<String>(), expected, "{sheet}");
    }
}
