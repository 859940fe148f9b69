//! Image files. The OCR engine is scripted.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, GrayImage, ImageEncoder, ImageFormat, RgbaImage, imageops};
use repair_files::{File, FileErrorKind, FileLimits, FileOptions};
use tiff::encoder::{Rational, TiffEncoder, colortype::Gray8};

use super::read;
use super::scans::{ScriptedOcr, bill, picture_of, words_of};

pub fn saved(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    picture.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A TIFF of these pages, each with its dots to the inch down the page. Across it there are 200.
fn tiff(pages: &[(&GrayImage, u32)]) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    for &(page, dots_down) in pages {
        let mut frame = encoder
            .new_image::<Gray8>(page.width(), page.height())
            .unwrap();
        frame.x_resolution(Rational { n: 200, d: 1 });
        frame.y_resolution(Rational { n: dots_down, d: 1 });
        frame.write_data(page).unwrap();
    }
    file.into_inner()
}

fn sizes(bytes: Vec<u8>) -> Vec<(u32, u32)> {
    let file = File::open(bytes, &FileOptions::new()).unwrap();
    let pictures = (0..).map_while(|index| file.picture(index).unwrap());
    pictures.map(|it| (it.width, it.height)).collect()
}

#[test]
fn a_picture_of_any_format_is_read() {
    use ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    let grey = picture_of(&bill());
    let on_clear = RgbaImage::from_fn(300, 150, |x, y| [0, 0, 0, !grey[(x, y)].0[0]].into());
    let rgb = DynamicImage::from(grey).into_rgb8();
    let files = [Bmp, Gif, Jpeg, Tiff, WebP].map(|format| saved(rgb.clone(), format));
    let ocr = ScriptedOcr::new([Ok(words_of(&bill()))]);
    for file in files.into_iter().chain([saved(on_clear, Png)]) {
        let page = ocr.read_file(file).remove(0);
        assert_eq!(
            (&*page.text, page.unread),
            ("Hinges 16\nAmount due 685.00\n", vec![])
        );
    }
}

#[test]
fn a_photo_is_turned_as_its_camera_says() {
    let lying = imageops::rotate270(&picture_of(&bill()));
    let mut file = Vec::new();
    let mut encoder = JpegEncoder::new(&mut file);
    let turn_clockwise = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(turn_clockwise.to_vec()).unwrap();
    lying.write_with_encoder(encoder).unwrap();

    let ocr = ScriptedOcr::new([Ok(words_of(&bill()))]);
    assert_eq!(ocr.read_file(&file)[0].unread, []);
    assert_eq!(sizes(file), [(300, 150)]);
}

#[test]
fn each_page_of_a_tiff_is_read_but_a_blank_one_costs_no_ocr() {
    let print = picture_of(&bill());
    let blank = GrayImage::from_pixel(40, 30, [255].into());
    let fax = imageops::thumbnail(&print, 300, 75);
    let file = tiff(&[(&print, 200), (&blank, 200), (&fax, 100)]);
    let ocr = ScriptedOcr::new([Ok(words_of(&bill()))]);
    let words: Vec<_> = ocr
        .read_file(&file)
        .iter()
        .map(|it| it.words.len())
        .collect();
    assert_eq!((words, ocr.calls()), (vec![5, 0, 5], 2));
    assert_eq!(sizes(file), [(300, 150), (40, 30), (300, 150)]);
}

#[test]
fn a_fax_is_the_same_in_every_coding() {
    let picture = |bytes: &[u8]| {
        let file = File::open(bytes, &FileOptions::new()).unwrap();
        file.picture(0).unwrap().unwrap()
    };
    let group4 = picture(include_bytes!("cases/fax.tif"));
    assert!(picture(include_bytes!("cases/fax-group3.tif")) == group4);
    assert!(picture(include_bytes!("cases/fax-group3-2d.tif")) == group4);
    assert!(picture(include_bytes!("cases/fax-huffman.tif")) == group4);
}

#[test]
fn a_picture_that_is_cut_off_is_refused() {
    for format in [ImageFormat::Jpeg, ImageFormat::Png, ImageFormat::Tiff] {
        let file = saved(picture_of(&bill()), format);
        let error = read(
            &file[..file.len() * 2 / 3],
            &FileOptions::new().without_ocr(),
        );
        assert_eq!(
            error.unwrap_err().kind(),
            FileErrorKind::Broken,
            "{format:?}"
        );
    }
}

#[test]
fn pixels_and_pages_are_limited_on_opening() {
    let mut limits = FileLimits::default();
    limits.pixels = 100;
    limits.pages = 2;
    let open = |file: Vec<u8>| File::open(file, &FileOptions::new().limits(limits));
    let [small, large] = [10, 11].map(|side| GrayImage::new(side, side));
    assert!(open(tiff(&[(&small, 200); 2])).is_ok());
    for file in [
        saved(large.clone(), ImageFormat::Png),
        tiff(&[(&small, 200), (&large, 200)]),
        tiff(&[(&small, 200); 3]),
    ] {
        assert_eq!(open(file).unwrap_err().kind(), FileErrorKind::TooLarge);
    }
}
