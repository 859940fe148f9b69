//! PDFs and pictures, on files that are made here.

mod cases;
mod damage;
mod forms;
mod layout;
mod limits;
mod pictures;
mod scans;
mod tesseract;
mod visibility;

use std::fmt::Write;

use repair_core::{Document, OpenError, OpenErrorKind as Kind};
use repair_files::{File, FileError, FileOptions, Page};

const FONTS: &str = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica \
                     /Encoding /WinAnsiEncoding >> \
                     /Odd << /Type /Font /Subtype /Type1 /BaseFont /Helvetica \
                     /FirstChar 65 /LastChar 68 /Widths [500 500 500 500] /Encoding << \
                     /Differences [65 /fi /g7 /uni05D0 /uni05D1] >> >> >>";
const STATES: &str = "/ExtGState << /Half << /ca 0.5 >> /Clear << /ca 0 >> \
                      /Multiply << /BM /Multiply >> >>";

/// A PDF whose objects 1 to 3 are the catalog, the page tree and a form, and then come the pages.
#[derive(Default)]
struct Pdf {
    pages: Vec<Vec<u8>>,
    catalog_entries: &'static str,
    page_entries: &'static str,
    trailer_entries: String,
    form: &'static str,
    /// Object 3 in place of the form.
    part: Option<Vec<u8>>,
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
             /Resources << {FONTS} {STATES} /XObject << /Form 3 0 R >> >> >>",
            kids.join(" ")
        );
        let form = stream("/Subtype /Form /BBox [0 0 600 800]", self.form.as_bytes());
        let mut objects = vec![
            format!("<< /Type /Catalog /Pages 2 0 R {} >>", self.catalog_entries).into_bytes(),
            tree.into_bytes(),
            self.part.clone().unwrap_or(form),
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
        let pages = self.pages();
        assert!(pages.iter().all(|page| page.unread.is_empty()), "{pages:?}");
        let texts: Vec<_> = pages.into_iter().map(|page| page.text).collect();
        texts.join("\x0c")
    }

    fn pages(&self) -> Vec<Page> {
        read(self.bytes(), &FileOptions::new().without_ocr()).unwrap()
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

fn read(bytes: impl AsRef<[u8]>, options: &FileOptions) -> Result<Vec<Page>, FileError> {
    File::open(bytes.as_ref(), options)?.pages()
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The text of a page with this content, with white space collapsed.
fn shown(content: &str) -> String {
    collapsed(&Pdf::of(&[content]).text())
}
