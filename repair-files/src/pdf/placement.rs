//! Where glyphs lie on the page.

use hayro_interpret::font::{Glyph, GlyphRun, PositionedGlyph};
use hayro_interpret::hayro_cmap::WritingMode;
use hayro_interpret::kurbo::{Affine, Point, Vec2};

use super::spelling;
use crate::WordOrigin;
use crate::layout::{Boundary, Fragment, box_around};

/// An em in a glyph's own units.
const EM: f64 = 1000.0;
/// Text of fewer points is a speck, which nobody can read.
const MIN_FONT_SIZE: f64 = 1.5;

/// Each glyph that is large enough to read, with three points on its diagonal.
pub(super) fn of_run(
    run: &GlyphRun<'_, '_>,
    to_page: Affine,
) -> impl Iterator<Item = (Fragment, [Point; 3])> {
    let is_stretched = is_stretched(run.glyphs());
    run.glyphs().iter().filter_map(move |glyph| {
        let stretch = if is_stretched { aspect_of(glyph) } else { 1.0 };
        let to_page = to_page * glyph.transform().pre_scale_non_uniform(1.0 / stretch, 1.0);
        place(glyph, to_page, run.writing_mode())
    })
}

fn place(glyph: &Glyph<'_>, to_page: Affine, mode: WritingMode) -> Option<(Fragment, [Point; 3])> {
    let width = match glyph {
        Glyph::Outline(glyph) => glyph.advance_width(),
        Glyph::Type3(glyph) => glyph.advance_width(),
    };
    let (start, along, up, width) = match mode {
        WritingMode::Horizontal => {
            let width = width.map_or(EM / 2.0, f64::from).max(0.0);
            ((0.0, 0.0), (1.0, 0.0), (0.0, EM), width)
        }
        WritingMode::Vertical => ((0.2 * EM, 0.88 * EM), (0.0, -1.0), (EM, 0.0), EM),
    };
    let start = to_page * Point::from(start);
    let [along, up]: [Vec2; 2] =
        [along, up].map(|to| to_page * Point::from(to) - to_page * Point::ZERO);
    let advance = along * width;
    let size = (along * EM).cross(up).abs().sqrt();
    // A Type 3 font has units of its own, so its size says nothing.
    let is_legible = size >= MIN_FONT_SIZE || matches!(glyph, Glyph::Type3(_));
    if !(is_legible && size.is_normal() && (start + advance + up).is_finite()) {
        return None;
    }
    let fragment = Fragment {
        text: spelling::of_glyph(glyph),
        start,
        end: start + advance,
        direction: along.normalize(),
        em: up.length(),
        bounds: box_around(start, advance, up),
        origin: WordOrigin::Text,
        boundary: Boundary::None,
    };
    let probes = [(0.25, 0.1), (0.5, 0.3), (0.75, 0.5)];
    Some((fragment, probes.map(|(x, y)| start + advance * x + up * y)))
}

/// How much wider than high a glyph's em is drawn.
fn aspect_of(glyph: &PositionedGlyph<'_>) -> f64 {
    let [a, b, c, d, ..] = glyph.transform().as_coeffs();
    Vec2::new(a, b).length() / Vec2::new(c, d).length()
}

/// Whether the glyphs are of a substitute font, each stretched to the width that the file states.
/// That width must then not be stretched again.
fn is_stretched(glyphs: &[PositionedGlyph<'_>]) -> bool {
    let differ = |a: f64, b: f64| (a / b - 1.0).abs() > 0.05;
    let Some(first) = glyphs.first() else {
        return false;
    };
    if glyphs.iter().any(|it| it.char_code() != first.char_code()) {
        let aspect = aspect_of(first);
        return glyphs.iter().any(|it| differ(aspect_of(it), aspect));
    }
    differ(aspect_of(first), 1.0)
        && matches!(&**first, Glyph::Outline(it) if it.font_data().is_none())
}
