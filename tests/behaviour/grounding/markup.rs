//! Markup is not text.

use repair_core::{Document, Extractable, Markup, ReadOptions};
use serde_json::{Value, json};

use crate::grounding::text::{assert_absent, find};

#[derive(Debug, Extractable)]
struct Any {
    #[extract(grounded)]
    text: Option<String>,
    #[extract(grounded)]
    number: Option<f64>,
}

fn stands(value: impl Into<Value>, document: impl Into<Document>) -> bool {
    let value = value.into();
    let reply = json!({if value.is_number() { "number" } else { "text" }: value});
    let options = ReadOptions::new().for_document(&document.into());
    Any::from_reply_with(&reply.to_string(), &options).is_ok()
}

#[test]
fn spans_point_into_the_text_as_it_was_given() {
    for (value, source, span) in [
        (
            "König & Co",
            "<p>é <b>K&ouml;nig</b> &amp; Co</p>",
            "K&ouml;nig</b> &amp; Co",
        ),
        ("Öl", "<td>&#214;l</td>", "&#214;l"),
        (
            "Marlow Tiles",
            "By [**Marlow**](https://x.org/m) Tiles",
            "Marlow**](https://x.org/m) Tiles",
        ),
        (
            "disk full",
            "\x1b]0;title\x07\x1b[31mdisk\x1b[0m full",
            "disk\x1b[0m full",
        ),
        ("Ann", "<span>Name</span><span>Ann</span>", "Ann"),
        (
            "Ada Byron and Ben",
            "Ada Byron<sup>1</sup> and Ben",
            "Ada Byron<sup>1</sup> and Ben",
        ),
    ] {
        assert_eq!(find(value, source), Some(span), "{source}");
    }
}

#[test]
fn tags_styles_and_entities_hold_no_values() {
    let mail = "<style>p { margin: 12px }</style><!-- 77 --><p style=\"width: 640px\">Tea&nbsp;&#8364;3</p>";
    assert_absent(&[
        ("margin", mail),
        ("nbsp", mail),
        ("width", mail),
        ("p", mail),
    ]);
    assert!(
        [12, 77, 640, 8364]
            .iter()
            .all(|&number| !stands(number, mail))
    );
    assert!(stands(3, mail));
    assert!(!stands(1250, "<span>12</span><span>50</span>"));
    assert!(!stands(12500, "|12<br>500|"));
    assert!(stands(12.5, "**12**.50") && stands(-12.5, "-<b>12.50</b>"));
}

#[test]
fn the_address_of_a_link_is_still_found() {
    let address = "https://x.org/pay?id=7&to=2";
    let html = "<a class=\"b\" href=\"https://x.org/pay?id=7&amp;to=2\">Pay</a> now";
    assert_eq!(find(address, html), Some("https://x.org/pay?id=7&amp;to=2"));
    assert_eq!(
        find(address, &format!("[Pay]({address}) now")),
        Some(address)
    );
    assert!(!stands(7, html));
}

#[test]
fn what_only_looks_like_markup_stays_text() {
    for (value, source) in [
        ("String", "let names: Vec<String>;"),
        ("b and c", "if a<b and c>d"),
        ("EUR", "<Amount currency=\"EUR\">12</Amount>"),
        ("12", "<Amount currency=\"EUR\">12</Amount>"),
        ("copy", "/get?a=1&copy=2"),
        ("<b>bold</b> &amp; more", "html = '<b>bold</b> &amp; more'"),
        ("class=\"total\"", "<p class=\"total\">12</p>"),
    ] {
        assert!(stands(value, source), "{value} in {source}");
    }
    assert!(stands(3, "2*3*4") && !stands(234, "2*3*4"));
    assert!(stands(12.5, "rates[1](12.50)"));
}

#[test]
fn the_markup_can_be_named() {
    let named = |text: &str, markup| Document::from(text).with_markup(markup);
    let custom = "Marlow <x-shop rank=\"1\">Tiles</x-shop>";
    assert!(!stands("Marlow Tiles", custom));
    assert!(stands("Marlow Tiles", named(custom, Markup::Html)));
    assert!(!stands("Marlow Tiles", "[Marlow](shop) Tiles"));
    assert!(stands(
        "Marlow Tiles",
        named("[Marlow](shop) Tiles", Markup::Markdown)
    ));
    let code = "<style>p { margin: 12px }</style>";
    assert!(!stands(12, code) && stands(12, named(code, Markup::Plain)));
}
