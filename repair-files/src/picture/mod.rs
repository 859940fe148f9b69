//! Image files: scans, faxes and photos.

mod decode;
mod fax;

use std::io::Cursor;
use std::sync::Arc;

use hayro_interpret::kurbo::Size;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GrayImage, imageops};

use self::decode::Frame;
use crate::budget::Budget;
use crate::draft::Draft;
use crate::file::Section;
use crate::ink::{Grid, Ink, PrintedLine};
use crate::ocr::OcrSession;
use crate::{FileError, FileErrorKind, FileOptions, Page, Picture, parallel};

/// A photo is shown with at most this many pixels.
const MAX_SHOWN_PIXELS: f64 = 8_000_000.0;

struct PictureFile {
    frames: Vec<Frame>,
}

pub(crate) fn open(bytes: &Arc<[u8]>, budget: &Budget) -> Result<Box<dyn Section>, FileError> {
    let frames = decode::frames(bytes, budget)?;
    Ok(Box::new(PictureFile { frames }))
}

impl Section for PictureFile {
    fn page_count(&self) -> usize {
        self.frames.len()
    }

    fn pages(&self, options: &FileOptions, budget: &Budget) -> Result<Vec<Page>, FileError> {
        let ocr = OcrSession::new(options);
        parallel::map_pages(self.frames.len(), |index| {
            let frame = self.frames[index].clone();
            let decoding = budget.with_time(options.limits.ocr_time);
            let (draft, grey) = decoding.isolate(move |budget| {
                let grey = frame.decode(budget)?.into_luma8();
                Ok((draft_of(&grey), grey))
            })?;
            let words = ocr.read(&draft, |scale| Ok(scaled(grey, scale)))?;
            let place = match self.frames.len() {
                1 => "the picture".into(),
                _ => format!("page {} of the picture", index + 1),
            };
            Ok(draft.finish(words, &place))
        })
    }

    fn picture(&self, index: usize, options: &FileOptions) -> Result<Option<Picture>, FileError> {
        let frame = self.frames[index].clone();
        let budget = Budget::new(options.limits).with_time(options.limits.ocr_time);
        budget.isolate(move |budget| {
            let mut picture = frame.decode(budget)?;
            let size = Size::new(picture.width().into(), picture.height().into());
            if size.area() > MAX_SHOWN_PIXELS {
                let [width, height] = pixels_of(size * (MAX_SHOWN_PIXELS / size.area()).sqrt());
                picture = picture.thumbnail_exact(width, height);
            }
            encode(&picture).map(Some)
        })
    }
}

/// The picture as a page whose units are its pixels.
fn draft_of(grey: &GrayImage) -> Draft {
    let size = Size::new(grey.width().into(), grey.height().into());
    let grid = Grid::new(size, 1.0);
    let window = grid.window(size.to_rect());
    let ink = if grid.scale < 1.0 {
        let sides = [window.columns.len(), window.rows.len()];
        let [width, height] = sides.map(|side| u32::try_from(side).unwrap_or(1));
        Ink::of_pixels(grid, &window, &imageops::thumbnail(grey, width, height))
    } else {
        Ink::of_pixels(grid, &window, grey)
    };
    let letters = ink.letters();
    let mut print = ink.lines(letters.clone());
    if print.is_empty() {
        print = letters.into_iter().map(PrintedLine::from).collect();
    }
    Draft {
        size,
        inked: Some(size.to_rect()),
        print,
        words: Vec::new(),
        unmapped: Vec::new(),
        struck: Vec::new(),
    }
}

fn scaled(grey: GrayImage, scale: f64) -> GrayImage {
    /// Enlarging further adds no detail.
    const MAX_SCALE: f64 = 4.0;
    let size = Size::new(grey.width().into(), grey.height().into());
    let [width, height] = pixels_of(size * scale.min(MAX_SCALE));
    match scale {
        ..0.8 => imageops::thumbnail(&grey, width, height),
        1.2.. => imageops::resize(&grey, width, height, imageops::FilterType::CatmullRom),
        _ => grey,
    }
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "it saturates"
)]
pub(crate) fn pixels_of(size: Size) -> [u32; 2] {
    [size.width, size.height].map(|side| (side.round() as u32).max(1))
}

pub(crate) fn encode(picture: &DynamicImage) -> Result<Picture, FileError> {
    let mut png = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(Cursor::new(&mut png), CompressionType::Fast, FilterType::Up);
    let written = picture.write_with_encoder(encoder);
    written.map_err(|cause| FileError::new(FileErrorKind::Failed, cause.to_string()))?;
    Ok(Picture {
        png,
        width: picture.width(),
        height: picture.height(),
    })
}
