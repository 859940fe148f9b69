//! Draws a page.

use std::fmt::Write;

use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::vello_cpu::{Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit};
use hayro::{RenderCache, RenderSettings};
use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, Point, Rect, Size};
use hayro_interpret::{InterpreterSettings, TransformExt};
use image::{GrayImage, RgbImage};

use super::annotations::{Annotations, FieldText, LETTER_WIDTH};
use super::{broken, size_of_page};
use crate::FileError;
use crate::budget::Budget;
use crate::picture::pixels_of;

/// The page with `scale` pixels to a point.
pub(super) fn in_color(
    page: &Page<'_>,
    scale: f64,
    budget: &Budget,
) -> Result<RgbImage, FileError> {
    let whole = (size_of_page(page) * scale).to_rect();
    let pixmap = draw(page, scale, whole, budget)?;
    let mut rgb = Vec::with_capacity(3 * pixmap.data().len());
    for pixel in pixmap.data() {
        rgb.extend_from_slice(&[pixel.r, pixel.g, pixel.b]);
    }
    let picture = RgbImage::from_raw(pixmap.width().into(), pixmap.height().into(), rgb);
    picture.ok_or_else(|| broken("a page cannot be drawn"))
}

/// The page for OCR, left white outside the region that needs it, since drawing is slow.
pub(super) fn in_grey(
    page: &Page<'_>,
    scale: f64,
    region: Rect,
    budget: &Budget,
) -> Result<GrayImage, FileError> {
    let size = size_of_page(page) * scale;
    let [width, height] = pixels_of(size);
    let region = region
        .scale_from_origin(scale)
        .expand()
        .intersect(size.to_rect());
    let pixmap = draw(page, scale, region, budget)?;
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "it is on the page"
    )]
    let [left, top] = [region.x0, region.y0].map(|at| at as usize);
    let mut grey = vec![u8::MAX; width as usize * height as usize];
    let rows = grey.chunks_mut(width as usize).skip(top);
    for (row, pixels) in rows.zip(pixmap.data().chunks(pixmap.width().into())) {
        for (level, pixel) in row.iter_mut().skip(left).zip(pixels) {
            *level = super::raster::grey_of([pixel.r, pixel.g, pixel.b]);
        }
    }
    GrayImage::from_raw(width, height, grey).ok_or_else(|| broken("a page cannot be drawn"))
}

/// These pixels of the scaled page, with its fields as a viewer draws them.
fn draw(page: &Page<'_>, scale: f64, pixels: Rect, budget: &Budget) -> Result<Pixmap, FileError> {
    let [width, height] =
        pixels_of(pixels.size()).map(|side| u16::try_from(side).unwrap_or(u16::MAX));
    let mut context = RenderContext::new(width, height);
    let to_pixels = Affine::translate(-pixels.origin().to_vec2()) * Affine::scale(scale);
    draw_onto(&mut context, page, to_pixels);
    let texts = Annotations::of(page, budget)?.texts;
    if !texts.is_empty()
        && let Ok(fields) = Pdf::new(fields_as_pdf(&texts, size_of_page(page)).into_bytes())
        && let Some(fields) = fields.pages().first()
    {
        draw_onto(&mut context, fields, to_pixels);
    }
    context.flush();
    let mut pixmap = Pixmap::new(width, height);
    let on_white = RasterizerSettings {
        target_init: TargetInit::Clear(WHITE),
        ..RasterizerSettings::default()
    };
    context.render_with(&mut pixmap, &mut Resources::default(), on_white);
    Ok(pixmap)
}

fn draw_onto(context: &mut RenderContext, page: &Page<'_>, to_pixels: Affine) {
    let rendering = RenderSettings {
        // OCR reads a smooth enlargement of a coarse scan better than a blocky one.
        force_image_interpolation: true,
        ..RenderSettings::default()
    };
    let transform = to_pixels * page.initial_transform(true).to_kurbo();
    let settings = InterpreterSettings::default();
    hayro::render_into(
        page,
        &RenderCache::new(),
        &settings,
        &rendering,
        context,
        transform,
    );
}

/// A page of only the fields, each on white. Letters outside Windows-1252 are drawn as `?`.
fn fields_as_pdf(texts: &[FieldText], Size { width, height }: Size) -> String {
    let mut content = format!("1 0 0 -1 0 {height} cm\n");
    for FieldText { bounds, words } in texts {
        let Rect { x0, y0, .. } = *bounds;
        let Size { width, height } = bounds.size();
        _ = writeln!(content, "1 g {x0} {y0} {width} {height} re f 0 g");
        for word in words {
            #[expect(clippy::cast_precision_loss, reason = "it is a count of letters")]
            let along = (word.end - word.start) / (word.text.chars().count() as f64 * LETTER_WIDTH);
            let up = -word.direction.turn_90() * word.em;
            let Point { x, y } = word.start;
            _ = write!(
                content,
                "BT /F 1 Tf {} {} {} {} {x} {y} Tm <",
                along.x, along.y, up.x, up.y
            );
            for letter in word.text.chars() {
                let byte = match *encoding_rs::WINDOWS_1252
                    .encode(letter.encode_utf8(&mut [0; 4]))
                    .0
                {
                    [byte] => byte,
                    _ => b'?',
                };
                _ = write!(content, "{byte:02x}");
            }
            content.push_str("> Tj ET\n");
        }
    }
    let length = content.len();
    format!(
        "%PDF-1.4
1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj
2 0 obj << /Type /Pages /Kids [3 0 R] /Count 1 >> endobj
3 0 obj << /Type /Page /MediaBox [0 0 {width} {height}] /Contents 4 0 R /Resources << /Font <<
  /F << /Type /Font /Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding >> >> >> >> endobj
4 0 obj << /Length {length} >> stream
{content}
endstream endobj
trailer << /Root 1 0 R >>"
    )
}
