//! The pictures of a page, reduced to the page's grid.

use hayro_interpret::kurbo::{Affine, Point, Rect, Vec2};
use hayro_interpret::{Image, ImageData, LumaData, Paint};

use super::drawing::Rgb;
use crate::ink::{Grid, Ink, Window};

/// A picture as it lies on the page: red, green, blue and alpha for each pixel of a window.
pub(super) struct Raster {
    window: Window,
    pixels: Vec<[u8; 4]>,
}

impl Raster {
    pub fn decode(
        image: &Image<'_, '_>,
        to_page: Affine,
        grid: Grid,
        window: Window,
    ) -> Option<Self> {
        let size = Vec2::new(image.width().into(), image.height().into());
        let to_grid = Affine::scale(grid.scale) * to_page;
        let to_unit = Affine::scale_non_uniform(1.0 / size.x, 1.0 / size.y) * to_grid.inverse();
        let mut pixels = vec![[0, 0, 0, u8::MAX]; window.area()];
        let mut is_decoded = false;
        let mut fill = |channel: usize, plane: Plane<'_>| {
            plane.resample(to_unit, &window, &mut pixels, channel);
            is_decoded = true;
        };
        match image {
            Image::Raster(image) => image.with_rgba(
                |color, alpha| {
                    fill(0, Plane::of_color(&color));
                    if let Some(alpha) = alpha {
                        fill(3, Plane::of_alpha(&alpha));
                    }
                },
                None,
            ),
            Image::Stencil(image) => {
                let mut color = [0, 0, 0, u8::MAX];
                image.with_stencil(
                    |alpha, paint| {
                        fill(3, Plane::of_alpha(&alpha));
                        if let Paint::Color(paint) = paint {
                            color = paint.to_rgba().to_rgba8();
                        }
                    },
                    None,
                );
                for pixel in &mut pixels {
                    pixel[..3].copy_from_slice(&color[..3]);
                }
            }
        }
        is_decoded.then_some(Self { window, pixels })
    }

    /// The colour and opacity around a point. It is a mean, so a speck in a scan hides no letter.
    pub fn color_near(&self, point: Point, grid: Grid) -> (Rgb, f32) {
        let near = grid.window(Rect::from_center_size(point, (2.0, 2.0)));
        let mut sums = [0.0; 3];
        let mut opacities = 0.0;
        let mut count = 0.0;
        for y in near.rows.filter(|y| self.window.rows.contains(y)) {
            for x in near
                .columns
                .clone()
                .filter(|x| self.window.columns.contains(x))
            {
                let row_start = (y - self.window.rows.start) * self.window.columns.len();
                let pixel = self.pixels[row_start + x - self.window.columns.start];
                let [color @ .., opacity] = pixel.map(|level| f32::from(level) / 255.0);
                for (sum, level) in sums.iter_mut().zip(color) {
                    *sum += level * opacity;
                }
                opacities += opacity;
                count += 1.0;
            }
        }
        if opacities == 0.0 {
            return (sums, 0.0);
        }
        (sums.map(|sum| sum / opacities), opacities / count)
    }
}

/// The ink of pictures that are laid on white paper in turn, as a scan in strips or layers is.
pub(super) fn ink(pictures: &[&Raster], grid: Grid) -> Ink {
    let windows = pictures.iter().map(|picture| picture.window.clone());
    let whole = windows.reduce(|a, b| Window {
        columns: a.columns.start.min(b.columns.start)..a.columns.end.max(b.columns.end),
        rows: a.rows.start.min(b.rows.start)..a.rows.end.max(b.rows.end),
    });
    let whole = whole.unwrap_or(grid.window(Rect::ZERO));
    let mut grey = vec![u8::MAX; whole.area()];
    for Raster { window, pixels } in pictures {
        let left = window.columns.start - whole.columns.start;
        for (y, row) in window
            .rows
            .clone()
            .zip(pixels.chunks(window.columns.len().max(1)))
        {
            let start = (y - whole.rows.start) * whole.columns.len() + left;
            for (below, &[red, green, blue, alpha]) in grey[start..].iter_mut().zip(row) {
                let level = u32::from(grey_of([red, green, blue]));
                let mixed = level * u32::from(alpha) + u32::from(*below) * u32::from(!alpha);
                *below = u8::try_from(mixed / 255).unwrap_or(u8::MAX);
            }
        }
    }
    Ink::of_pixels(grid, &whole, &grey)
}

#[expect(clippy::cast_possible_truncation, reason = "it is a mean of bytes")]
pub(super) fn grey_of([red, green, blue]: [u8; 3]) -> u8 {
    ((2 * u16::from(red) + 5 * u16::from(green) + u16::from(blue)) / 8) as u8
}

/// Decoded pixels: the colour of a picture, or its alpha.
#[derive(Clone, Copy)]
struct Plane<'a> {
    data: &'a [u8],
    width: u32,
    height: u32,
    /// For each channel that it gives, where that lies among a pixel's bytes.
    offsets: &'static [usize],
}

impl<'a> Plane<'a> {
    fn of_color(color: &'a ImageData) -> Self {
        let (data, offsets) = match color {
            ImageData::Rgb(rgb) => (&rgb.data, &[0, 1, 2]),
            ImageData::Luma(grey) => (&grey.data, &[0, 0, 0]),
        };
        Self {
            data,
            width: color.width(),
            height: color.height(),
            offsets,
        }
    }

    fn of_alpha(alpha: &'a LumaData) -> Self {
        Self {
            data: &alpha.data,
            width: alpha.width,
            height: alpha.height,
            offsets: &[0],
        }
    }

    /// Fills the pixels' channels from `channel` on. Each is the mean of two samples on its
    /// diagonal, so that the thin strokes of a fine scan do not fall between samples.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_precision_loss,
        clippy::cast_sign_loss,
        reason = "a grid is small, and samples are held to the plane"
    )]
    fn resample(self, to_unit: Affine, window: &Window, pixels: &mut [[u8; 4]], channel: usize) {
        let pixel_bytes = self.offsets[self.offsets.len() - 1] + 1;
        let [width, height] = [self.width, self.height].map(|side| side as usize);
        if width * height == 0 || self.data.len() < width * height * pixel_bytes {
            return;
        }
        let to_plane = Affine::scale_non_uniform(width as f64, height as f64) * to_unit;
        let [step_x, step_y, ..] = to_plane.as_coeffs();
        let byte_at = |start: Point, steps: f64| {
            let x = ((start.x + step_x * steps) as usize).min(width - 1);
            let y = ((start.y + step_y * steps) as usize).min(height - 1);
            (y * width + x) * pixel_bytes
        };
        let rows = pixels.chunks_mut(window.columns.len().max(1));
        for (y, row) in window.rows.clone().zip(rows) {
            let corner = Point::new(window.columns.start as f64, y as f64);
            let [upper, lower] = [0.25, 0.75].map(|by| to_plane * (corner + Vec2::new(by, by)));
            for (x, pixel) in row.iter_mut().enumerate() {
                let first = byte_at(upper, x as f64);
                let second = byte_at(lower, x as f64);
                for (level, offset) in pixel[channel..].iter_mut().zip(self.offsets) {
                    *level = self.data[first + offset].midpoint(self.data[second + offset]);
                }
            }
        }
    }
}
