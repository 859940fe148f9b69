//! What goes to OCR, and what becomes of its words. The engine is scripted.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use image::GrayImage;
use repair_files::{
    Bounds, File, FileError, FileErrorKind, FileOptions, Ocr, OcrRequest, OcrWord, Page, Picture,
    WordOrigin,
};

use super::{Pdf, at, collapsed, read, stream};

/// A small page, since tests are built without optimisation.
pub const SMALL: &str = "/MediaBox [0 0 120 60]";
pub const SCAN: &str = "q 120 0 0 60 0 0 cm /Form Do Q ";

/// Answers each call with the next of its answers, and the last one for good.
#[derive(Clone)]
pub struct ScriptedOcr {
    answers: Vec<Result<Vec<OcrWord>, FileError>>,
    pub pictures: Arc<Mutex<Vec<Picture>>>,
}

impl ScriptedOcr {
    pub fn new(answers: impl IntoIterator<Item = Result<Vec<OcrWord>, FileError>>) -> Self {
        Self {
            answers: answers.into_iter().collect(),
            pictures: Arc::default(),
        }
    }

    pub fn calls(&self) -> usize {
        self.pictures.lock().unwrap().len()
    }

    pub fn read_file(&self, bytes: impl AsRef<[u8]>) -> Vec<Page> {
        read(bytes, &FileOptions::new().ocr(self.clone())).unwrap()
    }
}

impl Ocr for ScriptedOcr {
    fn read(&self, request: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
        let mut pictures = self.pictures.lock().unwrap();
        pictures.push(request.picture.clone());
        self.answers[pictures.len().min(self.answers.len()) - 1].clone()
    }
}

pub fn small(pages: &[&str]) -> Pdf {
    Pdf {
        page_entries: SMALL,
        ..Pdf::of(pages)
    }
}

pub fn picture_of(pdf: &Pdf) -> GrayImage {
    let file = File::open(pdf.bytes(), &FileOptions::new()).unwrap();
    let png = file.picture(0).unwrap().unwrap().png;
    image::load_from_memory(&png).unwrap().into_luma8()
}

/// What a faultless engine reads in the picture of a page.
pub fn words_of(pdf: &Pdf) -> Vec<OcrWord> {
    let page = &pdf.pages()[0];
    let word = |it: &repair_files::Word| OcrWord::new(&page.text[it.span.clone()], it.bounds, 0.95);
    page.words.iter().map(word).collect()
}

pub fn bill() -> Pdf {
    small(&[&(at(10, 40, "Hinges 16") + &at(10, 25, "Amount due 685.00"))])
}

/// Pages that can draw the picture as `/Form`.
pub fn with_picture(picture: &GrayImage, pages: &[&str]) -> Pdf {
    let (width, height) = picture.dimensions();
    let entries = format!(
        "/Subtype /Image /Width {width} /Height {height} /BitsPerComponent 8 /ColorSpace /DeviceGray"
    );
    Pdf {
        part: Some(stream(&entries, picture)),
        ..small(pages)
    }
}

fn scanned(pages: &[&str]) -> Vec<u8> {
    with_picture(&picture_of(&bill()), pages).bytes()
}

#[test]
fn only_the_page_that_is_a_scan_goes_to_ocr() {
    let ocr = ScriptedOcr::new([Ok(words_of(&bill()))]);
    let pages = ocr.read_file(scanned(&[&at(10, 40, "Cover"), SCAN]));
    assert_eq!(pages[1].text, "Hinges 16\nAmount due 685.00\n");
    assert_eq!(
        pages.iter().map(Page::is_ocr).collect::<Vec<_>>(),
        [false, true]
    );
    assert_eq!(
        pages[1].words[0].origin,
        WordOrigin::Ocr { confidence: 0.95 }
    );
    assert_eq!((ocr.calls(), pages[1].unread.len()), (1, 0));
}

#[test]
fn typed_text_on_a_scan_is_kept_and_not_read_twice() {
    let stamp = at(10, 5, "Page 2");
    let mut seen = words_of(&bill());
    for mut misread in words_of(&small(&[&stamp])) {
        misread.text.push('?');
        seen.push(misread);
    }
    let pages = ScriptedOcr::new([Ok(seen)]).read_file(scanned(&[&(SCAN.to_owned() + &stamp)]));
    assert_eq!(
        collapsed(&pages[0].text),
        "Hinges 16 Amount due 685.00 Page 2"
    );
    assert_eq!(pages[0].words.last().unwrap().origin, WordOrigin::Text);
}

#[test]
fn an_ocr_layer_is_kept_where_its_scan_shows_print() {
    let first_row = at(10, 40, "Hinges 16");
    let layer = format!(
        "{SCAN} 3 Tr {first_row} {}",
        at(10, 25, "Amount due 685.00")
    );
    let ocr = ScriptedOcr::new([Ok(words_of(&bill()))]);
    let pages = ocr.read_file(scanned(&[
        &layer,
        &(layer.clone() + &at(10, 5, "Pay 1,190.00")),
        &(layer.clone() + "1 g 64 20 50 14 re f"),
    ]));
    let texts: Vec<_> = pages.iter().map(|page| collapsed(&page.text)).collect();
    let whole = "Hinges 16 Amount due 685.00";
    assert_eq!(texts, [whole, whole, "Hinges 16 Amount due"]);
    assert_eq!(
        (pages[0].words[0].origin, ocr.calls()),
        (WordOrigin::OcrLayer, 0)
    );

    let pages = ocr.read_file(scanned(&[&format!("{SCAN} 3 Tr {first_row}")]));
    assert_eq!((collapsed(&pages[0].text), ocr.calls()), (whole.into(), 1));
}

#[test]
fn a_picture_among_text_is_read_unless_it_is_blank_a_code_or_a_logo() {
    let letter = |picture: &GrayImage, y: u32| {
        let content = at(50, 700, "Dear Sir") + &format!("120 0 0 60 300 {y} cm /Form Do");
        let mut pdf = with_picture(picture, &[&content]);
        pdf.page_entries = "";
        pdf.pages().remove(0).unread
    };
    let print = picture_of(&bill());
    assert_eq!(letter(&print, 720), []);
    assert_eq!(letter(&print, 20), []);
    let mut random = fastrand::Rng::with_seed(1);
    // The modules of a code can line up as letters do, so only most codes are passed over.
    let mut module = |_, _| [if random.bool() { 0 } else { 255 }].into();
    let codes = [(); 8].map(|()| GrayImage::from_fn(58, 29, &mut module));
    let passed_over = codes.iter().filter(|code| letter(code, 400).is_empty());
    assert!(passed_over.count() > 4);
    assert_eq!(letter(&GrayImage::from_pixel(9, 9, [250].into()), 400), []);
    let unread = &letter(&print, 400)[0];
    assert_eq!(unread.cause.kind(), FileErrorKind::NoOcr);
    let bounds = unread.bounds.unwrap();
    assert!(
        bounds.left > 0.5 && bounds.right < 0.7 && bounds.bottom < 0.5,
        "{bounds:?}"
    );
}

#[test]
fn a_scan_in_strips_is_a_scan() {
    let strip = |row| format!("q 0 {} 120 2 re W n {SCAN} Q ", 2 * row);
    let strips: String = (0..30).map(strip).collect();
    let pages = read(scanned(&[&strips]), &FileOptions::new().without_ocr()).unwrap();
    assert_eq!(pages[0].unread.len(), 1);
}

#[test]
fn a_scan_that_is_placed_as_a_pattern_is_a_scan() {
    let grey = picture_of(&bill());
    let inline = [
        b"120 0 0 60 0 0 cm BI /W 300 /H 150 /BPC 8 /CS /G ID ",
        &**grey.as_raw(),
        b" EI",
    ];
    let tiles = "/PatternType 1 /PaintType 1 /TilingType 1 /BBox [0 0 120 60] /XStep 120 /YStep 60";
    let pdf = Pdf {
        page_entries: "/MediaBox [0 0 120 60] /Resources << /Pattern << /P 3 0 R >> >>",
        part: Some(stream(tiles, &inline.concat())),
        ..Pdf::of(&["/Pattern cs /P scn 0 0 120 60 re f"])
    };
    assert_eq!(pdf.pages()[0].unread[0].cause.kind(), FileErrorKind::NoOcr);
}

#[test]
fn outlined_text_goes_to_ocr_and_rules_and_bars_do_not() {
    let page = |shape: &dyn Fn(u32) -> String| {
        let shapes: String = (0..8).map(|index| shape(100 + 8 * index)).collect();
        Pdf::of(&[&(at(50, 700, "Total") + &shapes)])
            .pages()
            .remove(0)
    };
    let letter = |x| format!("{x} 400 m {} 408 l {} 400 l h f ", x + 3, x + 6);
    assert_eq!(page(&letter).unread.len(), 1);
    assert_eq!(page(&|x| format!("1 g {}", letter(x))).unread, []);
    assert_eq!(page(&|x| format!("{x} 400 4 20 re f ")).unread, []);
    assert_eq!(page(&|x| format!("{x} 400 8 8 re S ")).unread, []);
}

#[test]
fn words_of_an_unmapped_font_are_read_by_ocr() {
    let pdf = small(&[&(at(10, 40, "Total") + "BT /Odd 10 Tf 50 40 Td (BBB) Tj ET")]);
    let unread = &pdf.pages()[0].unread;
    assert!(unread[0].cause.to_string().contains("fonts on page 1"));

    let seen = words_of(&small(&[&(at(10, 40, "Tota1") + &at(50, 40, "685"))]));
    let page = ScriptedOcr::new([Ok(seen)])
        .read_file(pdf.bytes())
        .remove(0);
    assert_eq!(
        (collapsed(&page.text), page.unread),
        ("Total 685".into(), vec![])
    );
}

#[test]
fn print_that_ocr_passes_over_or_fails_on_is_unread() {
    let first_row = words_of(&bill())[..2].to_vec();
    let failure = FileError::new(FileErrorKind::Failed, "the quota is spent");
    for (answer, kind) in [
        (Ok(first_row), FileErrorKind::Illegible),
        (Ok(Vec::new()), FileErrorKind::Illegible),
        (Err(failure), FileErrorKind::Failed),
    ] {
        let pages = ScriptedOcr::new([answer]).read_file(scanned(&[SCAN]));
        let cause = &pages[0].unread[0].cause;
        assert_eq!(cause.kind(), kind);
        assert!(
            cause.to_string().starts_with("page 1 of the PDF"),
            "{cause}"
        );
    }
}

#[test]
fn a_word_that_ocr_is_unsure_of_is_doubtful() {
    let mut seen = words_of(&bill());
    seen[4].confidence = 0.4;
    let page = ScriptedOcr::new([Ok(seen)])
        .read_file(scanned(&[SCAN]))
        .remove(0);
    let doubtful = page.words.iter().filter(|word| word.is_doubtful());
    let doubtful: Vec<_> = doubtful.map(|word| &page.text[word.span.clone()]).collect();
    assert_eq!(doubtful, ["685.00"]);
}

#[test]
fn the_rows_of_a_skewed_scan_stay_rows() {
    let word = |text, left: f32, row: f32| {
        let top = 0.2 + 0.06 * row + 0.12 * left;
        let bounds = Bounds {
            left,
            top,
            right: left + 0.08,
            bottom: top + 0.04,
        };
        OcrWord::new(text, bounds, 0.9)
    };
    let rows = [
        (0.0, "Oats", "12.40"),
        (1.0, "Barley", "33.10"),
        (2.0, "Rye", "8.75"),
    ];
    let seen = rows.map(|(row, name, amount)| [word(name, 0.05, row), word(amount, 0.85, row)]);
    let pages = ScriptedOcr::new([Ok(seen.concat())]).read_file(scanned(&[SCAN]));
    assert_eq!(
        collapsed(&pages[0].text),
        "Oats 12.40 Barley 33.10 Rye 8.75"
    );
}

#[test]
fn a_page_that_reads_badly_is_read_turned() {
    let upright = words_of(&bill());
    let mut junk = upright.clone();
    for word in &mut junk {
        word.confidence = 0.2;
    }
    let upside_down = image::imageops::rotate180(&picture_of(&bill()));
    let ocr = ScriptedOcr::new([junk.clone(), junk.clone(), junk, upright].map(Ok));
    let page = ocr
        .read_file(with_picture(&upside_down, &[SCAN]).bytes())
        .remove(0);
    assert_eq!(
        (&*page.text, page.unread),
        ("Hinges 16\nAmount due 685.00\n", vec![])
    );
    assert!(page.words[0].bounds.left > 0.5 && page.words[0].bounds.top > 0.5);
}

#[test]
fn no_more_pages_are_at_ocr_than_there_are_cores() {
    #[derive(Default)]
    struct Gauge {
        now: AtomicUsize,
        most: AtomicUsize,
    }

    struct Gauged(Arc<Gauge>);

    impl Ocr for Gauged {
        fn read(&self, request: &OcrRequest<'_>) -> Result<Vec<OcrWord>, FileError> {
            assert_eq!(request.languages, ["deu", "fra"]);
            let now = self.0.now.fetch_add(1, Ordering::SeqCst) + 1;
            self.0.most.fetch_max(now, Ordering::SeqCst);
            let words = words_of(&bill());
            self.0.now.fetch_sub(1, Ordering::SeqCst);
            Ok(words)
        }
    }

    let cores = std::thread::available_parallelism().unwrap().get();
    let gauge = Arc::<Gauge>::default();
    let options = FileOptions::new()
        .ocr(Gauged(gauge.clone()))
        .languages(["deu", "fra"]);
    let pages = read(scanned(&vec![SCAN; cores + 2]), &options).unwrap();
    assert!(pages.iter().all(|page| page.text.contains("685.00")));
    assert!(gauge.most.load(Ordering::SeqCst) <= cores);
}
