//! Files that are too large, damaged, or of another kind.

use std::io;

use repair_core::files::FileLimits;
use repair_core::{Document, OpenErrorKind as Kind, OpenOptions};

use super::mail::{mail, part};
use super::support::{assert_refused, compound, docx, fixture, odf, package, zip};

#[track_caller]
fn assert_too_large(bytes: impl AsRef<[u8]>, words: &str) {
    let mut limits = FileLimits::default();
    limits.unpacked_bytes = 1 << 20;
    let error =
        Document::read_with(bytes.as_ref(), &OpenOptions::new().limits(limits)).unwrap_err();
    assert_eq!(error.kind(), Kind::TooLarge, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

#[test]
fn a_small_file_cannot_unpack_to_a_large_one() {
    assert_too_large(docx(&" ".repeat(1 << 20), &[]), "unpacks");
    assert_too_large(docx(&"<a/>".repeat(50_000), &[]), "unpacks");
    let repeated = "<table:table><table:table-row table:number-rows-repeated='999999999'>\
                    <table:table-cell table:number-columns-repeated='999999999' office:value='1'/>\
                    </table:table-row></table:table>";
    assert_too_large(odf("", "spreadsheet", repeated), "unpacks");
    let claim = b"\x0c\0\0\0\xff\xff\xff\xffLZFu\0\0\0\0";
    assert_too_large(
        compound(&[
            ("__properties_version1.0", &[]),
            ("__substg1.0_10090102", claim),
        ]),
        "unpacks",
    );
}

#[test]
fn attachments_share_the_limit() {
    let attached = |fill: &str| part("application/x", docx(&fill.repeat(600_000), &[]));
    let one = mail("mixed", &[attached(" ")]);
    assert!(Document::read(one.as_bytes()).is_ok());
    assert_too_large(mail("mixed", &[attached(" "), attached("\t")]), "unpacks");
}

#[test]
fn nesting_has_a_limit() {
    assert_too_large(
        docx(&["<a>".repeat(999), "</a>".repeat(999)].concat(), &[]),
        "nested",
    );
    assert_too_large(format!("{{\\rtf1 {}", "{".repeat(999)), "nested");
    assert_too_large(
        mail("mixed", &[part("text/html", "<table>".repeat(999))]),
        "nested",
    );
    let wrapped = |inner: String, _| mail("mixed", &[part("message/rfc822", inner)]);
    assert_too_large(
        (0..10).fold("Subject: Hi\n\n".to_owned(), wrapped),
        "nested",
    );
    let endless = "MIME-Version: 1.0\nContent-Type: message/rfc822\n\n".repeat(10_001);
    assert_refused("a.eml", endless, Kind::TooLarge, "parts");
}

#[test]
fn no_entity_is_expanded_or_fetched() {
    let main =
        "<!DOCTYPE document [<!ENTITY a SYSTEM 'a.txt'>]><document><p><t>&a;</t></p></document>";
    assert_refused("a.docx", package(main, &[]), Kind::Broken, "DTD");
}

const SAMPLES: [&str; 6] = [
    "letter.docx",
    "letter.odt",
    "letter.rtf",
    "workbook.xlsx",
    "workbook.xls",
    "workbook.ods",
];

#[test]
fn a_file_that_is_cut_off_is_not_read_in_part() {
    for name in SAMPLES {
        let bytes = fixture(&format!("samples/{name}"));
        assert_refused(name, &bytes[..bytes.len() * 2 / 3], Kind::Broken, "cut off");
    }
}

#[test]
fn no_changed_byte_makes_a_parser_fail() {
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["letter.rtf", "workbook.xls"] {
        let sound = fixture(&format!("samples/{name}"));
        for _ in 0..20 {
            let mut bytes = sound.clone();
            for _ in 0..10 {
                bytes[random.usize(8..sound.len())] = random.choice(*b"\0\x01-9{}\\\xff").unwrap();
            }
            if let Err(error) = Document::read(&*bytes) {
                assert!(
                    !error.to_string().contains("parser failed"),
                    "{name}: {error}"
                );
            }
        }
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert_refused(
        "a.zip",
        zip(&[("a.txt", "Total")]),
        Kind::Unsupported,
        "ZIP",
    );
    assert_refused(
        "a.pptx",
        package("<presentation/>", &[]),
        Kind::Unsupported,
        "presentation",
    );
    assert_refused(
        "a.doc",
        compound(&[("WordDocument", b"")]),
        Kind::Unsupported,
        "DOCX",
    );
    assert_refused(
        "a.xlsx",
        compound(&[("EncryptedPackage", b"")]),
        Kind::Encrypted,
        "password",
    );
    assert_refused("a.txt", b"T\0o\0t\0", Kind::Unsupported, "byte order mark");
    assert_refused("a.docx", b"PK\x03\x04\0\0", Kind::Broken, "cut off");
    assert_refused("a.docx", docx("<w:p/>", &[]), Kind::NoText, "no text");
    assert_refused("blank.txt", "\u{feff}\r\n", Kind::NoText, "empty");
    let endless = Document::read(io::repeat(b'a')).unwrap_err();
    assert_eq!(endless.to_string(), "it is larger than 32 MiB");
    let missing = Document::open("no such file").unwrap_err();
    assert_eq!(missing.kind(), Kind::Io(io::ErrorKind::NotFound));
}
