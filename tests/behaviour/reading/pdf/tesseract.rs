//! The program Tesseract. `tests/system/ocr` installs it, and runs the tests that need it.

use std::env;
use std::process::Command;

use image::{ImageFormat, imageops};
use repair_files::{FileError, FileErrorKind, FileOptions};

use super::pictures::saved;
use super::scans::{bill, picture_of};
use super::{collapsed, read};

fn why_unread(options: &FileOptions) -> FileError {
    let photo = saved(picture_of(&bill()), ImageFormat::Png);
    read(photo, options)
        .unwrap()
        .remove(0)
        .unread
        .remove(0)
        .cause
}

#[test]
fn without_the_program_the_error_says_how_to_install_it() {
    const NO_PATH: &str = "/no such folder";
    // A process cannot safely change its own PATH, so this test runs itself again with another.
    if env::var_os("PATH").is_none_or(|path| path != NO_PATH) {
        let mut again = Command::new(env::current_exe().unwrap());
        let again = again.arg("without_the_program").env("PATH", NO_PATH);
        let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
        assert!(report.contains("ok. 1 passed"), "{report}");
        return;
    }
    let error = why_unread(&FileOptions::new());
    assert_eq!(error.kind(), FileErrorKind::NoOcr);
    assert!(
        error.to_string().contains("apt install tesseract-ocr"),
        "{error}"
    );
}

#[test]
#[ignore = "needs Tesseract: tests/system/ocr"]
fn a_photo_is_read_whichever_way_it_lies_and_in_light_on_dark() {
    let upright = picture_of(&bill());
    let mut negative = upright.clone();
    imageops::invert(&mut negative);
    let turned = [
        imageops::rotate90(&upright),
        imageops::rotate180(&upright),
        imageops::rotate270(&upright),
    ];
    for photo in turned.into_iter().chain([upright, negative]) {
        let page = read(saved(photo, ImageFormat::Png), &FileOptions::new())
            .unwrap()
            .remove(0);
        assert_eq!(collapsed(&page.text), "Hinges 16 Amount due 685.00");
        assert!(page.unread.is_empty() && !page.words.iter().any(repair_files::Word::is_doubtful));
    }
}

#[test]
#[ignore = "needs Tesseract: tests/system/ocr"]
fn a_language_that_is_not_installed_is_named() {
    let error = why_unread(&FileOptions::new().languages(["eng", "xyz"]));
    assert_eq!(error.kind(), FileErrorKind::NoOcr);
    assert!(error.to_string().contains("tesseract-ocr-xyz"), "{error}");
}
