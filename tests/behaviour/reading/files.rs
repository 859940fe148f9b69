//! `Document::open`, on files that are made here.

use std::fmt::Write;
use std::io;

use repair_core::provider::Scripted;
use repair_core::{
    Document, Extractable, Extractor, Markup, OpenError, OpenErrorKind as Kind, Part,
};

const FONTS: &str = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica \
                     /Encoding /WinAnsiEncoding >> \
                     /Odd << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << \
                     /Differences [65 /fi /g7 /uni05D0 /uni05D1] >> >> >>";
const SCAN: &str = "q 600 0 0 800 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q ";

/// A PDF whose objects 1 to 3 are the catalog, the page tree and a form, and then come the pages.
#[derive(Default)]
struct Pdf {
    pages: Vec<Vec<u8>>,
    page_entries: &'static str,
    trailer_entries: String,
    form: &'static str,
}

impl Pdf {
    fn of(pages: &[&str]) -> Self {
        let pages = pages.iter().map(|page| stream("", page.as_bytes()));
        Self {
            pages: pages.collect(),
            ..Self::default()
        }
    }

    fn bytes(&self) -> Vec<u8> {
        let count = self.pages.len();
        let kids: Vec<_> = (0..count).map(|at| format!("{} 0 R", 4 + 2 * at)).collect();
        let tree = format!(
            "<< /Type /Pages /Count {count} /Kids [{}] /MediaBox [0 0 600 800] \
             /Resources << {FONTS} /XObject << /Form 3 0 R >> >> >>",
            kids.join(" ")
        );
        let mut objects = vec![
            b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(),
            tree.into_bytes(),
            stream("/Subtype /Form /BBox [0 0 600 800]", self.form.as_bytes()),
        ];
        for content in &self.pages {
            let (next, more) = (objects.len() + 2, self.page_entries);
            let page = format!("<< /Type /Page /Parent 2 0 R /Contents {next} 0 R {more} >>");
            objects.extend([page.into_bytes(), content.clone()]);
        }
        let (mut file, size) = (b"%PDF-1.4\n".to_vec(), objects.len() + 1);
        let mut end = format!("xref\n0 {size}\n0000000000 65535 f \n");
        for (number, object) in (1..).zip(objects) {
            writeln!(end, "{:010} 00000 n ", file.len()).unwrap();
            file.extend(
                [
                    format!("{number} 0 obj\n").as_bytes(),
                    &object,
                    b"\nendobj\n",
                ]
                .concat(),
            );
        }
        let (more, start) = (&self.trailer_entries, file.len());
        writeln!(end, "trailer\n<< /Size {size} /Root 1 0 R {more} >>").unwrap();
        writeln!(end, "startxref\n{start}\n%%EOF").unwrap();
        [file, end.into_bytes()].concat()
    }

    fn text(&self) -> String {
        open("a.pdf", self.bytes()).unwrap().text().unwrap().into()
    }
}

fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    let head = format!("<< /Length {} {entries} >>\nstream\n", data.len());
    [head.as_bytes(), data, b"\nendstream"].concat()
}

/// A zlib stream of one stored block.
fn packed(text: &str) -> Vec<u8> {
    let length = u16::try_from(text.len()).unwrap();
    let (low, high) = text.bytes().fold((1, 0), |(low, high), byte| {
        let low = (low + u32::from(byte)) % 65521;
        (low, (high + low) % 65521)
    });
    let sizes = [length, !length].map(u16::to_le_bytes).concat();
    let sum = (high << 16 | low).to_be_bytes();
    let data = [&[0x78, 1, 1], &*sizes, text.as_bytes(), &sum].concat();
    stream("/Filter /FlateDecode", &data)
}

fn at(x: impl Into<f64>, y: u32, text: &str) -> String {
    format!("BT /F 10 Tf {} {y} Td ({text}) Tj ET ", x.into())
}

fn replaced(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let at = bytes.windows(old.len()).position(|it| it == old.as_bytes());
    let (before, after) = bytes.split_at(at.unwrap());
    [before, new.as_bytes(), &after[old.len()..]].concat()
}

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

#[test]
fn a_scan_is_refused_unless_it_has_been_through_ocr() {
    let (text, kind) = (at(50, 700, "Total"), Kind::NoText);
    assert_refused("a.pdf", Pdf::of(&[SCAN]).bytes(), kind, "no text layer");
    assert_refused("a.pdf", Pdf::of(&[&text, SCAN]).bytes(), kind, "page 2");
    let unknown = Pdf::of(&["BT /Odd 10 Tf 50 700 Td (BBB) Tj ET"]);
    assert_refused("a.pdf", unknown.bytes(), kind, "fonts on page 1");

    let recognised = format!("{SCAN} 3 Tr {text}");
    assert_eq!(Pdf::of(&[&recognised, SCAN]).text(), "Total\n\x0c");
    let logo = SCAN.replace("600 0 0 800", "60 0 0 80");
    assert_eq!(Pdf::of(&[&text, &logo]).text(), "Total\n\x0c");
}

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
    let cut = (0..sound.len() - 1)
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
