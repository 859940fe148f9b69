//! From an image file to the pixels that a viewer shows.

use std::fmt::Display;
use std::io::Cursor;
use std::sync::Arc;

use hayro_interpret::kurbo::Size;
use image::{
    DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgb, RgbImage,
};
use memchr::memmem;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::{fax, pixels_of};
use crate::budget::Budget;
use crate::{FileError, FileErrorKind};

/// One page of an image file.
#[derive(Clone)]
pub(super) struct Frame {
    file: Arc<[u8]>,
    format: ImageFormat,
    /// In a TIFF, where this page's directory lies.
    directory: Option<u64>,
    /// How much higher than wide a pixel is. A fax's is about twice.
    pixel_aspect: f64,
}

/// The pages of a file, held to the limits by their headers. Of an animation, the first frame.
pub(super) fn frames(file: &Arc<[u8]>, budget: &Budget) -> Result<Vec<Frame>, FileError> {
    let first = Frame {
        file: Arc::clone(file),
        format: image::guess_format(file).map_err(of_decoder)?,
        directory: None,
        pixel_aspect: 1.0,
    };
    if first.format == ImageFormat::Tiff {
        return tiff_frames(&first, budget);
    }
    first.decoder(file, budget)?;
    // The decoder would fill in the rest with grey.
    if first.format == ImageFormat::Jpeg && !is_whole_jpeg(file) {
        return Err(broken("it is cut off before its end"));
    }
    Ok(vec![first])
}

fn tiff_frames(first: &Frame, budget: &Budget) -> Result<Vec<Frame>, FileError> {
    let of_tiff = |cause| match cause {
        tiff::TiffError::UnsupportedError(cause) => unsupported(cause),
        cause => broken(cause),
    };
    let mut tiff = tiff::decoder::Decoder::new(Cursor::new(&*first.file)).map_err(of_tiff)?;
    let mut frames = Vec::new();
    loop {
        budget.check_time()?;
        let kind: Option<u32> = tiff
            .find_tag_unsigned(Tag::NewSubfileType)
            .unwrap_or_default();
        let is_thumbnail = kind.is_some_and(|kind| kind & 1 == 1);
        if !is_thumbnail {
            let (width, height) = tiff.dimensions().map_err(of_tiff)?;
            budget.check_pixels(u64::from(width) * u64::from(height))?;
            let [across, down] =
                [Tag::XResolution, Tag::YResolution].map(|tag| match tiff.find_tag(tag) {
                    Ok(Some(Value::Rational(dots, per))) => f64::from(dots) / f64::from(per),
                    _ => f64::NAN,
                });
            let aspect = Some(across / down).filter(|it| (0.25..4.0).contains(it));
            frames.push(Frame {
                directory: tiff.ifd_pointer().map(|pointer| pointer.0),
                pixel_aspect: aspect.unwrap_or(1.0),
                ..first.clone()
            });
            budget.check_pages(frames.len())?;
        }
        if !tiff.more_images() {
            return Ok(frames);
        }
        tiff.next_image().map_err(of_tiff)?;
    }
}

/// Whether the end marker follows the first scan. A thumbnail before that has an end of its own.
fn is_whole_jpeg(file: &[u8]) -> bool {
    let mut rest = file.get(2..).unwrap_or_default();
    loop {
        rest = match *rest {
            [] => return false,
            [0xff, 0xda, ..] => return memmem::find(rest, b"\xff\xd9").is_some(),
            [0xff, 0xc0..=0xfe, high, low, ..] => {
                let length = usize::from(u16::from_be_bytes([high, low]));
                rest.get(2 + length..).unwrap_or_default()
            }
            [_, ref rest @ ..] => rest,
        };
    }
}

impl Frame {
    /// Upright, with square pixels, and on white paper.
    pub fn decode(&self, budget: &Budget) -> Result<DynamicImage, FileError> {
        let file = self.as_first_page();
        let mut decoder = self.decoder(&file, budget)?;
        let orientation = decoder.orientation();
        let mut picture = match fax::decode(&file) {
            Some(fax) => fax.into(),
            None => DynamicImage::from_decoder(decoder).map_err(of_decoder)?,
        };
        if picture.color().has_alpha() {
            picture = on_white(picture).into();
        }
        if (self.pixel_aspect - 1.0).abs() > 0.1 {
            let height = f64::from(picture.height()) * self.pixel_aspect;
            let [width, height] = pixels_of(Size::new(picture.width().into(), height));
            budget.check_pixels(u64::from(width) * u64::from(height))?;
            picture = picture.resize_exact(width, height, image::imageops::FilterType::Triangle);
        }
        if let Ok(orientation) = orientation {
            picture.apply_orientation(orientation);
        }
        Ok(picture)
    }

    fn decoder<'a>(
        &self,
        file: &'a [u8],
        budget: &Budget,
    ) -> Result<impl ImageDecoder + use<'a>, FileError> {
        let mut reader = ImageReader::with_format(Cursor::new(file), self.format);
        let mut limits = Limits::default();
        // Four channels of 16 bits, and room for the decoder's own buffers.
        limits.max_alloc = Some(
            budget
                .limits
                .pixels
                .saturating_mul(8)
                .saturating_add(64 << 20),
        );
        reader.limits(limits);
        let decoder = reader.into_decoder().map_err(of_decoder)?;
        let (width, height) = decoder.dimensions();
        budget.check_pixels(u64::from(width) * u64::from(height))?;
        Ok(decoder)
    }

    /// The decoder reads only the page to which a TIFF's header points, so this one is put there.
    fn as_first_page(&self) -> Vec<u8> {
        let mut file = self.file.to_vec();
        if let Some(directory) = self.directory {
            let is_big_endian = file.starts_with(b"MM");
            let is_big_tiff = file[2..4].contains(&43);
            let pointer = &mut file[if is_big_tiff { 8..16 } else { 4..8 }];
            let length = pointer.len();
            pointer.copy_from_slice(&directory.to_le_bytes()[..length]);
            if is_big_endian {
                pointer.reverse();
            }
        }
        file
    }
}

fn on_white(picture: DynamicImage) -> RgbImage {
    let picture = picture.into_rgba8();
    RgbImage::from_fn(picture.width(), picture.height(), |x, y| {
        let [color @ .., alpha] = picture[(x, y)].0;
        let darkness = |level: u8| u16::from(!level) * u16::from(alpha) / 255;
        Rgb(color.map(|level| !u8::try_from(darkness(level)).unwrap_or(u8::MAX)))
    })
}

fn of_decoder(cause: ImageError) -> FileError {
    match cause {
        ImageError::Limits(cause) => {
            FileError::too_large(format!("the picture is too large: {cause}"))
        }
        ImageError::Unsupported(cause) => unsupported(cause),
        cause => broken(cause),
    }
}

fn unsupported(why: impl Display) -> FileError {
    let message = format!("the picture is of a kind that cannot be read: {why}");
    FileError::new(FileErrorKind::Unsupported, message)
}

fn broken(why: impl Display) -> FileError {
    FileError::new(
        FileErrorKind::Broken,
        format!("the picture is broken: {why}"),
    )
}
