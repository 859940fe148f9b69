//! Passwords, and damage that does or does not change what a page shows.

use repair_core::{Document, OpenErrorKind as Kind};
use repair_files::{FileErrorKind, FileOptions};

use super::{Pdf, assert_refused, at, open, packed, read, replaced};

#[test]
fn an_encrypted_pdf_is_refused() {
    let mut pdf = Pdf::of(&[&at(50, 700, "Total")]);
    let key = "ab".repeat(32);
    pdf.trailer_entries = format!(
        "/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    );
    assert_refused("a.pdf", pdf.bytes(), Kind::Encrypted, "password");
}

#[test]
fn damage_is_refused_and_not_read_in_part() {
    let mut pdf = Pdf::of(&[&at(50, 700, "Net 10.00")]);
    pdf.pages.push(packed(&at(50, 700, "Total 12.50")));
    assert_eq!(pdf.text(), "Net 10.00\n\x0cTotal 12.50\n");
    let sound = pdf.bytes();
    let cut = (0..sound.len() - 40)
        .step_by(23)
        .map(|end| sound[..end].to_vec());
    let changed = [
        ("12.50", "92.50"),
        ("6 0 R]", "9 0 R]"),
        ("/Contents 7", "/Contents 9"),
    ];
    for bytes in cut.chain(changed.map(|(old, new)| replaced(&sound, old, new))) {
        assert_refused("a.pdf", bytes, Kind::Broken, "broken");
    }
    assert_refused("a.pdf", "<html>Not found</html>", Kind::Broken, "no PDF");
    assert!(open("padded.pdf", [sound, vec![0; 4096]].concat()).is_ok());
}

#[test]
fn no_changed_byte_makes_the_parser_fail() {
    let sound = Pdf::of(&[&at(50, 700, "Total 12.50")]).bytes();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let mut bytes = sound.clone();
        bytes[random.usize(..sound.len())] = random.choice(*b"09-/<[( \xff").unwrap();
        if let Err(error) = Document::read(&*bytes) {
            assert!(!error.to_string().contains("parser failed"), "{error}");
        }
    }
}

#[test]
fn forms_are_read_but_not_without_end() {
    let mut pdf = Pdf::of(&["/Form Do"]);
    pdf.form = "BT /F 10 Tf 50 700 Td (Letterhead) Tj ET";
    assert_eq!(pdf.text(), "Letterhead\n");
    pdf.form = "BT /F 10 Tf 50 900 Td (Letterhead) Tj ET /Form Do /Form Do";
    assert_refused("a.pdf", pdf.bytes(), Kind::TooLarge, "draws more than");
}

#[test]
fn a_password_opens_its_file_and_does_not_hinder_others() {
    let locked = include_bytes!("cases/password.pdf");
    let options = FileOptions::new().password("sesame");
    for bytes in [&locked[..], include_bytes!("cases/restricted.pdf")] {
        assert_eq!(read(bytes, &options).unwrap()[0].text, "Water bill 58.30\n");
    }
    let error = read(locked, &FileOptions::new().password("barley")).unwrap_err();
    assert_eq!(error.kind(), FileErrorKind::Encrypted);
    assert_eq!(
        error.to_string(),
        "the PDF is encrypted with another password"
    );
    assert!(!format!("{options:?}").contains("sesame"));
}

#[test]
fn damage_that_loses_nothing_is_passed_over() {
    let sound = Pdf::of(&[&at(50, 700, "Total 12.50")]).bytes();
    let before =
        |end: &[u8]| sound[..sound.windows(end.len()).position(|it| it == end).unwrap()].to_vec();
    for bytes in [
        before(b"%%EOF"),
        before(b"startxref"),
        [&sound, "<p>1 object found</p>\n".repeat(200).as_bytes()].concat(),
        [b"HTTP/1.1 200 OK\r\n\r\n", &sound[..]].concat(),
        replaced(&sound, "startxref\n", "startxref\n1"),
        replaced(&sound, "/Length 4", "/Length 2"),
        Pdf::of(&[&(at(50, 700, "Total 12.50") + ") ")]).bytes(),
    ] {
        assert_eq!(
            open("a.pdf", bytes).unwrap().text().unwrap(),
            "Total 12.50\n"
        );
    }
}

#[test]
fn a_revision_that_is_cut_off_is_not_taken_for_the_one_before() {
    let first = Pdf::of(&[&at(50, 700, "Total 12.50")]).bytes();
    let cut = [&first, &b"5 0 obj\n<< /Length 44 >>\nstream\nBT /F 10"[..]].concat();
    assert_refused("a.pdf", cut, Kind::Broken, "cut off");
}

#[test]
fn a_page_that_is_read_in_part_says_so() {
    let total = at(50, 600, "Total 12.50");
    for (rest, cause) in [
        (format!(") {total}"), "garbled"),
        (format!("(open {total}"), "garbled"),
        (format!("1 l {total}"), "garbled"),
        (r"BT /Gone 10 Tf 50 600 Td (K\344ufer) Tj ET".into(), "font"),
        ("/Gone Do".into(), "missing"),
    ] {
        let pages = Pdf::of(&[&(at(50, 700, "Net 10.00") + &rest), &total]).pages();
        let error = &pages[0].unread[0].cause;
        assert_eq!(error.kind(), FileErrorKind::Broken);
        assert!(error.to_string().contains(cause), "{error}");
        assert!(pages[1].unread.is_empty());
    }

    let bytes = Pdf::of(&[&total]).bytes();
    let bytes = replaced(&bytes, "/Subtype /Type1", "/Subtype /Type0");
    let pages = read(bytes, &FileOptions::new()).unwrap();
    assert!(pages[0].unread[0].cause.to_string().contains("font"));

    let mut pdf = Pdf::of(&["/Form Do"]);
    pdf.form = ") BT /F 10 Tf 50 700 Td (Letterhead) Tj ET";
    assert!(
        pdf.pages()[0].unread[0]
            .cause
            .to_string()
            .contains("garbled")
    );
}
