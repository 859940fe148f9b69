//! `Document::open`, on files that are made here.

use std::io;

use repair_core::{Document, Markup, OpenError, OpenErrorKind as Kind, Part};

fn open(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document, OpenError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    Document::open(folder.path().join(name))
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, kind: Kind, words: &str) {
    let error = open(name, bytes).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    let message = error.to_string();
    assert!(message.contains(name) && message.contains(words), "{error}");
}

#[test]
fn text_is_the_same_however_it_was_saved() {
    let (clean, saved) = ("GIFT CARD\n5 €\n", "\u{feff}GIFT CARD\r\n5 €\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect();
    let files: [Vec<u8>; 4] = [
        clean.into(),
        saved.into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    for bytes in files {
        let document = open("card.txt", bytes).unwrap();
        assert_eq!(document, Document::from(clean).with_id("card.txt"));
    }
}

#[test]
fn an_extension_names_the_markup() {
    let (html, markdown) = (Some(Markup::Html), Some(Markup::Markdown));
    for (name, markup) in [("a.HTM", html), ("a.md", markdown), ("a.txt", None)] {
        assert_eq!(open(name, "<b>Total</b>").unwrap().markup, markup);
    }
}

#[test]
fn an_image_is_known_by_its_content() {
    let png = *b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
    let parts = open("misnamed.jpg", png).unwrap().parts;
    assert_eq!(parts, [Part::image("image/png", png)]);
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert_refused("latin.txt", b"K\xe4ufer", Kind::Unsupported, "UTF-8");
    assert_refused("a.docx", b"PK\x03\x04\0\0", Kind::Unsupported, "not a PDF");
    assert_refused("blank.txt", "\u{feff}\r\n", Kind::NoText, "empty");
    let endless = Document::read(io::repeat(b'a')).unwrap_err();
    assert_eq!(endless.to_string(), "it is larger than 32 MiB");
    let missing = Document::open("no such file").unwrap_err();
    assert_eq!(missing.kind(), Kind::Io(io::ErrorKind::NotFound));
}
