//! Takes down where a page draws its glyphs.

use std::panic::resume_unwind;

use hayro_interpret::font::{Glyph, GlyphRun};
use hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro_interpret::hayro_syntax::object::{self, Dict, dict::keys::ACTUAL_TEXT};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, SoftMask, TransformExt, interpret_page,
};
use unicode_normalization::UnicodeNormalization;

use super::layout::{Run, reordered};
use crate::FileError;
use crate::budget::Budget;

/// Glyphs and clipped parts on one page. A page of a newspaper has about 30,000.
const MAX_MARKS: usize = 100_000;

/// An em in a glyph's own units.
const EM: f64 = 1000.0;

pub(super) struct Canvas {
    pub glyphs: Vec<Run>,
    /// Whether any text is invisible, as that is which OCR lays over a scan.
    pub has_ocr: bool,
    bounds: Rect,
    pictured_area: f64,
    /// For each open span of marked content, its first glyph and the text that it stands for.
    spans: Vec<(usize, Option<String>)>,
    marks: usize,
    budget: Budget,
}

impl Canvas {
    /// Unwinds with a [`FileError`] past a limit, since nothing else stops the interpreter.
    pub fn of<'a>(page: &Page<'a>, cache: &InterpreterCache<'a>, budget: &Budget) -> Self {
        let (width, height) = page.render_dimensions();
        let bounds = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut canvas = Self {
            glyphs: Vec::new(),
            has_ocr: false,
            bounds,
            pictured_area: 0.0,
            spans: Vec::new(),
            marks: 0,
            budget: budget.clone(),
        };
        let upright = page.initial_transform(true).to_kurbo();
        let settings = InterpreterSettings::default();
        let mut context = Context::new(upright, bounds, cache, page.xref(), settings);
        canvas.count(0);
        interpret_page(page, &mut context, &mut canvas);
        canvas
    }

    pub fn is_mostly_pictures(&self) -> bool {
        self.pictured_area > self.bounds.area() / 2.0
    }

    fn count(&mut self, marks: usize) {
        self.marks += marks;
        if self.marks > MAX_MARKS {
            let message = format!("a page of the PDF draws more than {MAX_MARKS} glyphs and parts");
            resume_unwind(Box::new(FileError::too_large(message)));
        }
        if let Err(error) = self.budget.check_time() {
            resume_unwind(Box::new(error));
        }
    }

    fn place(&self, glyph: &Glyph<'_>, to_page: Affine, mode: WritingMode) -> Option<Run> {
        let width = match glyph {
            Glyph::Outline(glyph) => glyph.advance_width(),
            Glyph::Type3(glyph) => glyph.advance_width(),
        };
        let (along, across, advance) = match mode {
            WritingMode::Horizontal => ((1.0, 0.0), (0.0, EM), width.map_or(EM / 2.0, f64::from)),
            WritingMode::Vertical => ((0.0, -1.0), (EM, 0.0), EM),
        };
        let origin = to_page * Point::ZERO;
        let [along, across]: [Vec2; 2] =
            [along, across].map(|to| to_page * Point::from(to) - origin);
        // In steps, so that the lines of a slightly skewed scan stay together.
        #[expect(clippy::cast_possible_truncation, reason = "it is within 180")]
        let angle = ((along.angle().to_degrees() / 15.0).round() as i32 * 15).rem_euclid(360);
        let Point { x: left, y } = Affine::rotate(-f64::from(angle).to_radians()) * origin;
        let (em, right) = (across.length(), left + along.length() * advance.max(0.0));
        let is_seen = self.bounds.inflate(1.0, 1.0).contains(origin) && em.is_normal();
        (is_seen && right.is_finite()).then(|| Run {
            text: match glyph.as_unicode() {
                Some(BfString::Char(character)) => spelled(character.encode_utf8(&mut [0; 4])),
                Some(BfString::String(text)) => spelled(&text),
                None if matches!(glyph.char_code(), 9..=13) => " ".into(),
                None => char::REPLACEMENT_CHARACTER.into(),
            },
            angle,
            left,
            right,
            y,
            end_y: y,
            em,
        })
    }
}

/// A glyph's characters in the order of print, with ligatures spelled out and no line or page break.
fn spelled(characters: &str) -> String {
    let mut text = String::new();
    for character in characters.chars() {
        match character {
            '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' => text.extend(character.nfkc()),
            _ if character.is_whitespace() => text.push(' '),
            _ if character.is_control() => text.push(char::REPLACEMENT_CHARACTER),
            _ => text.push(character),
        }
    }
    reordered(&text).into_owned()
}

impl<'a> Device<'a> for Canvas {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.count(run.glyphs().len());
        self.has_ocr |= matches!(mode, DrawMode::Invisible);
        for glyph in run.glyphs() {
            let to_page = props.transform * glyph.transform();
            let placed = self.place(glyph, to_page, run.writing_mode());
            self.glyphs.extend(placed);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.count(0);
        let pixels = f64::from(image.width()) * f64::from(image.height());
        self.pictured_area += props.transform.determinant().abs() * pixels;
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|all| all.get::<object::String<'_>>(ACTUAL_TEXT));
        let text = text.map(|text| spelled(&encoding_rs::WINDOWS_1252.decode(text.as_bytes()).0));
        self.spans.push((self.glyphs.len(), text));
    }

    /// Browsers give the text of ligatures and of variant digits and dashes only in this way.
    fn end_marked_content(&mut self) {
        if let Some((start, Some(text))) = self.spans.pop()
            && let Some([first, rest @ ..]) = self.glyphs.get_mut(start..)
            && rest.iter().all(|glyph| first.is_level_with(glyph))
        {
            first.text = text;
            first.right = rest.iter().fold(first.right, |end, it| end.max(it.right));
            self.glyphs.truncate(start + 1);
        }
    }

    // Each form is clipped, so this also counts forms that draw each other without end.
    fn push_clip_path(&mut self, _: &ClipPath) {
        self.count(1);
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.count(0);
    }

    fn pop_clip(&mut self) {}

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode) {}

    fn pop_transparency_group(&mut self) {}
}
