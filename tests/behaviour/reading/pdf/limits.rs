//! Small files that would cost much.

use std::time::Duration;

use repair_files::{File, FileErrorKind, FileLimits, FileOptions};

use super::{Pdf, at, read, replaced, stream};

fn limited(change: impl FnOnce(&mut FileLimits)) -> FileOptions {
    let mut limits = FileLimits::default();
    change(&mut limits);
    FileOptions::new().without_ocr().limits(limits)
}

#[track_caller]
fn assert_too_large(bytes: Vec<u8>, options: &FileOptions, words: &str) {
    let error = read(bytes, options).unwrap_err();
    assert_eq!(error.kind(), FileErrorKind::TooLarge, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

/// Raw Flate for at least so many spaces: one of them, and then copies of 258.
fn spaces(count: usize) -> Vec<u8> {
    let copies = "1100010100000".repeat(count.div_ceil(258));
    let bits = format!("110{}{copies}0000000", "01010000");
    let byte = |bits: &[u8]| {
        bits.iter()
            .rev()
            .fold(0, |byte, bit| byte << 1 | (bit - b'0'))
    };
    bits.as_bytes().chunks(8).map(byte).collect()
}

fn ascii85(data: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for group in data.chunks(4) {
        let value = (0..4).fold(0, |sum, at| {
            sum << 8 | u32::from(*group.get(at).unwrap_or(&0))
        });
        let digits = (0..5)
            .rev()
            .map(|place| b'!' + (value / 85_u32.pow(place) % 85) as u8);
        text.extend(digits.take(group.len() + 1));
    }
    [&text[..], b"~>"].concat()
}

fn with_part(entries: &str, data: &[u8], content: &str) -> Pdf {
    Pdf {
        part: Some(stream(entries, data)),
        ..Pdf::of(&[content])
    }
}

#[test]
fn what_a_file_unpacks_to_is_limited_whatever_packs_it() {
    let options = limited(|limits| limits.unpacked_bytes = 1 << 20);
    let bomb = spaces(2 << 20);
    let hex: String = bomb
        .iter()
        .flat_map(|it| format!("{it:02x}").into_bytes())
        .map(char::from)
        .collect();
    for (entries, data) in [
        ("/Filter /FlateDecode", bomb.clone()),
        ("/Filter [/ASCII85Decode /FlateDecode]", ascii85(&bomb)),
        (
            "/Filter [/ASCIIHexDecode /FlateDecode]",
            (hex + ">").into_bytes(),
        ),
        ("/Filter [/FlateDecode /RunLengthDecode]", bomb.clone()),
        ("/Filter /RunLengthDecode", b"\x81 ".repeat(10_000)),
        ("/Subtype /Image /Filter /FlateDecode", bomb.clone()),
        (
            "/Type /ObjStm /First 0 /N 0 /Filter /FlateDecode",
            bomb.clone(),
        ),
    ] {
        assert_too_large(with_part(entries, &data, "").bytes(), &options, "1 MiB");
    }
    let small = with_part(
        "/Filter /FlateDecode",
        &spaces(1 << 19),
        &at(50, 700, "Total"),
    );
    assert_eq!(read(small.bytes(), &options).unwrap()[0].text, "Total\n");
}

#[test]
fn a_stream_counts_each_time_that_it_is_named() {
    let options = limited(|limits| limits.unpacked_bytes = 1 << 20);
    let part = Some(stream("/Filter /FlateDecode", &spaces(100_000)));
    let array = format!("/Contents [{}]", "3 0 R ".repeat(20));
    for (pages, page_entries) in [(1, &*array.leak()), (20, "/Contents 3 0 R")] {
        let pdf = Pdf {
            page_entries,
            part: part.clone(),
            ..Pdf::of(&vec![""; pages])
        };
        let unname = |bytes: Vec<u8>, page| {
            replaced(
                &bytes,
                &format!("/Contents {} ", 5 + 2 * page),
                &format!("/Replaced {} ", 5 + 2 * page),
            )
        };
        assert_too_large((0..pages).fold(pdf.bytes(), unname), &options, "1 MiB");
    }
}

#[test]
fn a_form_that_draws_itself_is_not_unpacked_again_and_again() {
    let content = format!("{}/Form Do", " ".repeat(100_000));
    let pdf = with_part(
        "/Subtype /Form /BBox [0 0 9 9]",
        content.as_bytes(),
        "/Form Do",
    );
    assert_too_large(
        pdf.bytes(),
        &limited(|it| it.unpacked_bytes = 1 << 20),
        "1 MiB",
    );
}

#[test]
fn a_picture_is_refused_by_its_header() {
    let picture =
        "/Subtype /Image /Width 60000 /Height 60000 /BitsPerComponent 1 /ColorSpace /DeviceGray";
    let pdf = with_part(picture, b"", "600 0 0 800 0 0 cm /Form Do");
    assert_too_large(pdf.bytes(), &FileOptions::new(), "pixels");
    let file = File::open(pdf.bytes(), &FileOptions::new()).unwrap();
    assert_eq!(file.picture(0).unwrap_err().kind(), FileErrorKind::TooLarge);
}

#[test]
fn pages_and_time_are_limited() {
    let pdf = Pdf::of(&[&*at(50, 700, "Total"); 3]).bytes();
    assert_eq!(read(&pdf, &limited(|it| it.pages = 3)).unwrap().len(), 3);
    assert_too_large(
        pdf.clone(),
        &limited(|it| it.pages = 2),
        "more than 2 pages",
    );
    assert_too_large(
        pdf,
        &limited(|it| it.time = Duration::ZERO),
        "takes more than",
    );
}
