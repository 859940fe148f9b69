//! Takes down what the interpreter draws.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use hayro_interpret::font::GlyphRun;
use hayro_interpret::hayro_syntax::content::TypedIter;
use hayro_interpret::hayro_syntax::object::{self, Dict, dict::keys::ACTUAL_TEXT};
use hayro_interpret::hayro_syntax::page::Page;
use hayro_interpret::kurbo::{
    self, Affine, BezPath, Line, PathEl, Rect, Shape, Size, Stroke, StrokeOpts, Vec2,
};
use hayro_interpret::pattern::{Pattern, TilingPattern};
use hayro_interpret::{
    BlendMode, ClipPath, Context, Device, DrawMode, DrawProps, FillRule, Image, ImageDrawProps,
    InterpreterCache, InterpreterSettings, InterpreterWarning, RenderContent, SoftMask,
    StrokeProps, TransformExt, interpret, interpret_page,
};

use super::drawing::{
    Area, Blend, Clip, Drawing, Figure, FigureForm, Glyph, GlyphMode, Layer, LayerContent, Paint,
    is_rectangle, subpaths,
};
use super::raster::Raster;
use super::{PdfFile, content, placement, spelling, unpack};
use crate::FileError;
use crate::budget::Budget;
use crate::ink::Grid;

/// Glyphs and clipped parts on one page. A page of a newspaper has about 30,000.
const MAX_GLYPHS_AND_CLIPS: usize = 100_000;
/// Lines and curves on one page. A detailed map has about a million.
const MAX_PATH_ELEMENTS: usize = 3_000_000;
/// A line of more points can cover text, and one of fewer can only cross it.
const MAX_LINE_WIDTH: f64 = 3.0;
/// The side in points of the largest shape that may be a letter or a tick.
const MAX_FIGURE_SIDE: f64 = 72.0;

/// Decoding pictures is slow, and most pages need none of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pictures {
    Skip,
    /// Only holds them to the limits.
    #[cfg(feature = "ocr")]
    Check,
    Decode,
}

pub(super) struct Recording {
    pub drawing: Drawing,
    /// Why the drawing may lack something that the page should show.
    pub damage: Option<&'static str>,
}

/// Unwinds with a [`FileError`] past a limit, since nothing else stops the interpreter.
pub(super) fn record<'a>(
    file: &PdfFile,
    page: &Page<'a>,
    cache: &InterpreterCache<'a>,
    pictures: Pictures,
    budget: &Budget,
) -> Result<Recording, FileError> {
    let lacks_font = Arc::new(AtomicBool::new(false));
    let settings = InterpreterSettings {
        render_content: RenderContent::ANNOTATIONS,
        warning_sink: Arc::new({
            let lacks_font = Arc::clone(&lacks_font);
            move |warning| {
                let is_font = matches!(warning, InterpreterWarning::UnsupportedFont);
                lacks_font.fetch_or(is_font, Ordering::Relaxed);
            }
        }),
        ..InterpreterSettings::default()
    };
    let size = super::size_of_page(page);
    let upright = page.initial_transform(true).to_kurbo();
    let mut context = Context::new(upright, size.to_rect(), cache, page.xref(), settings);
    let mut canvas = Canvas::new(size, pictures, file.largest_form, budget);

    let operators = content::of_page(page)?;
    let damage = content::check(&operators, page.resources(), budget)?;
    interpret(
        TypedIter::new(&operators),
        page.resources(),
        &mut context,
        &mut canvas,
    );
    canvas.is_in_annotations = true;
    interpret_page(page, &mut context, &mut canvas);

    let lacks_font = lacks_font.load(Ordering::Relaxed);
    Ok(Recording {
        damage: damage
            .or(canvas.damage)
            .or(lacks_font.then_some(content::LOST_FONT)),
        drawing: canvas.drawing,
    })
}

struct Canvas<'b> {
    drawing: Drawing,
    damage: Option<&'static str>,
    pictures: Pictures,
    is_in_annotations: bool,
    /// The indices of the open clips, the page's own aside.
    open_clips: Vec<usize>,
    /// For each open transparency group, the opacity and blend of it and those around it.
    open_groups: Vec<(f32, Blend)>,
    /// For each open span of marked content, its first glyph and the text that it stands for.
    open_spans: Vec<(usize, Option<String>)>,
    runs: usize,
    glyphs_and_clips: usize,
    path_elements: usize,
    raster_pixels: u64,
    largest_form: u64,
    budget: &'b Budget,
}

fn or_unwind(result: Result<(), FileError>) {
    if let Err(error) = result {
        resume_unwind(Box::new(error));
    }
}

fn blend_of(mode: BlendMode, mask: Option<&SoftMask<'_>>) -> Blend {
    match mode {
        BlendMode::Normal if mask.is_none() => Blend::Normal,
        BlendMode::Multiply | BlendMode::Darken if mask.is_none() => Blend::Multiply,
        _ => Blend::Unknown,
    }
}

impl<'b> Canvas<'b> {
    fn new(size: Size, pictures: Pictures, largest_form: u64, budget: &'b Budget) -> Self {
        let page = Clip {
            area: Area::Rect(size.to_rect()),
            bounds: size.to_rect(),
            parent: None,
        };
        let drawing = Drawing {
            size,
            grid: Grid::new(size, 2.5),
            glyphs: Vec::new(),
            layers: Vec::new(),
            figures: Vec::new(),
            clips: vec![page],
        };
        Self {
            drawing,
            damage: None,
            pictures,
            is_in_annotations: false,
            open_clips: Vec::new(),
            open_groups: Vec::new(),
            open_spans: Vec::new(),
            runs: 0,
            glyphs_and_clips: 0,
            path_elements: 0,
            raster_pixels: 0,
            largest_form,
            budget,
        }
    }

    fn check_limits(&self) {
        let too_many = |limit, what| {
            let message = format!("a page of the PDF draws more than {limit} {what}");
            Err(FileError::too_large(message))
        };
        or_unwind(if self.glyphs_and_clips > MAX_GLYPHS_AND_CLIPS {
            too_many(MAX_GLYPHS_AND_CLIPS, "glyphs and parts")
        } else if self.path_elements > MAX_PATH_ELEMENTS {
            too_many(MAX_PATH_ELEMENTS, "lines and curves")
        } else {
            self.budget.check_time()
        });
    }

    fn clip(&self) -> usize {
        self.open_clips.last().copied().unwrap_or(0)
    }

    /// The paint that the open groups and clips give, with no colour.
    fn group_paint(&self) -> Paint {
        let (opacity, blend) = self
            .open_groups
            .last()
            .copied()
            .unwrap_or((1.0, Blend::Normal));
        Paint {
            color: None,
            opacity,
            blend,
            clip: self.clip(),
            layers_below: self.drawing.layers.len(),
        }
    }

    fn paint(&self, props: &DrawProps<'_>) -> Paint {
        let mut paint = self.group_paint();
        paint.blend = paint
            .blend
            .max(blend_of(props.blend_mode, props.soft_mask.as_ref()));
        match &props.paint {
            hayro_interpret::Paint::Color(color) => {
                let [color @ .., opacity] = color.to_rgba().components();
                paint.color = Some(color);
                paint.opacity *= opacity;
            }
            hayro_interpret::Paint::Pattern(pattern) => match &**pattern {
                Pattern::Shading(gradient) => paint.opacity *= gradient.opacity,
                Pattern::Tiling(_) => paint.blend = Blend::Unknown,
            },
        }
        paint
    }

    fn clipped(&self, bounds: Rect) -> Rect {
        bounds.intersect(self.drawing.clips[self.clip()].bounds)
    }

    fn add_fill(&mut self, path: &BezPath, rule: FillRule, paint: Paint) {
        let bounds = self.clipped(path.control_box());
        if bounds.area() > 0.0 {
            self.drawing.layers.push(Layer {
                area: Area::of(path, rule),
                bounds,
                paint,
                content: LayerContent::Paint,
            });
        }
    }

    fn add_stroke(&mut self, path: &BezPath, to_page: Affine, pen: &StrokeProps, paint: Paint) {
        let width = f64::from(pen.line_width) * to_page.determinant().abs().sqrt();
        // Outlining is slow for absurd sizes, so it is kept to what is near the page.
        let reach = 10.0 * self.drawing.size.max_side();
        let is_near = width < reach && path.control_box().size().max_side() < reach;
        if width <= MAX_LINE_WIDTH {
            self.add_figures(path, true, paint);
        } else if is_near && pen.dash_array.is_empty() {
            let pen = Stroke::new(width)
                .with_caps(pen.line_cap)
                .with_join(pen.line_join);
            let outline = kurbo::stroke(path, &pen, &StrokeOpts::default(), 0.25);
            self.path_elements += outline.elements().len();
            self.add_fill(&outline, FillRule::NonZero, paint);
        }
    }

    fn add_figures(&mut self, path: &BezPath, is_stroked: bool, paint: Paint) {
        for subpath in subpaths(path) {
            let bounds = subpath.bounding_box();
            let form = form_of(subpath, bounds);
            if matches!(form, FigureForm::Line(_)) || bounds.size().max_side() <= MAX_FIGURE_SIDE {
                let is_hollow = is_stroked && !matches!(form, FigureForm::Line(_));
                let on_outline = subpath[0].end_point().filter(|_| is_hollow);
                self.drawing.figures.push(Figure {
                    probe: on_outline.unwrap_or(bounds.center()),
                    form,
                    bounds,
                    is_stroked,
                    paint,
                });
            }
        }
    }

    /// Browsers and some scanners place a picture as a pattern whose one tile fills the shape.
    fn draw_single_tile(&mut self, path: &BezPath, rule: FillRule, tiles: &TilingPattern<'_>) {
        let bounds = path.control_box();
        let filled = tiles.matrix.inverse().transform_rect_bbox(bounds);
        let step = Vec2::new(tiles.x_step.into(), tiles.y_step.into());
        if filled.width() < 1.5 * step.x.abs() && filled.height() < 1.5 * step.y.abs() {
            let away = filled.center() - tiles.bbox.center();
            let shift = Vec2::new(
                (away.x / step.x).round() * step.x,
                (away.y / step.y).round() * step.y,
            );
            self.push_clip(Area::of(path, rule), bounds);
            self.push_transparency_group(tiles.opacity, None, BlendMode::Normal);
            tiles.interpret(self, tiles.matrix.pre_translate(shift), false);
            self.pop_transparency_group();
            self.pop_clip();
        }
    }

    fn push_clip(&mut self, area: Area, bounds: Rect) {
        self.glyphs_and_clips += 1;
        self.check_limits();
        let clip = Clip {
            area,
            bounds: self.clipped(bounds),
            parent: Some(self.clip()),
        };
        self.open_clips.push(self.drawing.clips.len());
        self.drawing.clips.push(clip);
    }

    fn decode(&mut self, image: &Image<'_, '_>, to_page: Affine, bounds: Rect) -> LayerContent {
        let window = self.drawing.grid.window(bounds);
        self.raster_pixels += window.area() as u64;
        if self.pictures != Pictures::Decode {
            return LayerContent::UndecodedPicture;
        }
        // The limit on one picture also bounds the memory for all those of a page.
        or_unwind(self.budget.check_pixels(self.raster_pixels / 2));
        let raster = Raster::decode(image, to_page, self.drawing.grid, window);
        if raster.is_none() {
            self.damage = Some("a picture on it cannot be decoded");
        }
        raster.map_or(LayerContent::UndecodedPicture, LayerContent::Picture)
    }
}

fn form_of(subpath: &[PathEl], bounds: Rect) -> FigureForm {
    let size = bounds.size();
    let middle = bounds.center();
    let is_thin = size.min_side() <= MAX_LINE_WIDTH && size.max_side() > 4.0 * size.min_side();
    match *subpath {
        [PathEl::MoveTo(from), PathEl::LineTo(to)] => FigureForm::Line(Line::new(from, to)),
        _ if is_thin && size.width > size.height => {
            FigureForm::Line(Line::new((bounds.x0, middle.y), (bounds.x1, middle.y)))
        }
        _ if is_thin => FigureForm::Line(Line::new((middle.x, bounds.y0), (middle.x, bounds.y1))),
        _ if is_rectangle(subpath) => FigureForm::Rectangle,
        [PathEl::MoveTo(start), .., last]
            if last.end_point().is_none_or(|end| end.distance(start) < 0.1) =>
        {
            FigureForm::Closed
        }
        _ => FigureForm::Open,
    }
}

/// Whether the text that a span claims to stand for can be believed. It may name a symbol or a
/// ligature, but not turn the words or digits that the page shows into others.
fn may_stand_for(glyphs: &[Glyph]) -> bool {
    let mut shown = glyphs.iter().flat_map(|glyph| glyph.fragment.text.chars());
    let letters = shown.clone().filter(char::is_ascii_alphabetic).count();
    letters <= 1 && !shown.any(|it| it.is_ascii_digit())
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        self.runs += 1;
        self.glyphs_and_clips += run.glyphs().len();
        self.check_limits();
        let paint = self.paint(&props);
        let mode = if matches!(mode, DrawMode::Invisible) || paint.opacity == 0.0 {
            GlyphMode::Invisible
        } else {
            GlyphMode::Painted
        };
        for (fragment, probes) in placement::of_run(run, props.transform) {
            self.drawing.glyphs.push(Glyph {
                fragment,
                paint,
                mode,
                probes,
                run: self.runs,
                is_annotation: self.is_in_annotations,
            });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.path_elements += path.elements().len();
        self.check_limits();
        let path = props.transform * path;
        if !path.is_finite() {
            return;
        }
        if let DrawMode::Fill(rule) | DrawMode::FillAndStroke(rule, _) = mode {
            if let hayro_interpret::Paint::Pattern(pattern) = &props.paint
                && let Pattern::Tiling(tiles) = &**pattern
            {
                self.draw_single_tile(&path, *rule, tiles);
            }
            let paint = self.paint(&props);
            self.add_figures(&path, false, paint);
            self.add_fill(&path, *rule, paint);
        }
        if let DrawMode::Stroke(pen) | DrawMode::FillAndStroke(_, pen) = mode {
            self.add_stroke(&path, props.transform, pen, self.paint(&props));
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.path_elements += 4;
        self.check_limits();
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let outline = props.transform * pixels.to_path(0.1);
        let bounds = self.clipped(outline.control_box());
        if !outline.is_finite() || bounds.area() <= 0.0 {
            return;
        }
        if self.pictures != Pictures::Skip {
            or_unwind(unpack::check_picture(&image, self.budget));
        }
        let layer = Layer {
            area: Area::of(&outline, FillRule::NonZero),
            bounds,
            paint: self.group_paint(),
            content: self.decode(&image, props.transform, bounds),
        };
        self.drawing.layers.push(layer);
    }

    fn push_clip_rect(&mut self, rect: &Rect) {
        self.push_clip(Area::Rect(*rect), *rect);
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        self.path_elements += clip.path.elements().len();
        // Each form is clipped, and stays unpacked while the forms inside it are drawn.
        let nested_bytes = self.largest_form * (self.open_clips.len() as u64 + 1);
        or_unwind(self.budget.check_size(nested_bytes));
        let bounds = clip.path.control_box();
        let area = Area::of(&clip.path, clip.fill);
        // The interpreter gives text that clips as invisible text, and then gives its outline.
        if matches!(area, Area::Path(..)) {
            let layers = self.drawing.layers.len();
            let is_outlined = |glyph: &&mut Glyph| {
                glyph.mode == GlyphMode::Invisible
                    && glyph.paint.layers_below == layers
                    && glyph.fragment.bounds.overlaps(bounds)
                    && bounds.size().min_side() < 3.0 * glyph.fragment.em
            };
            for glyph in self.drawing.glyphs.iter_mut().rev().take_while(is_outlined) {
                glyph.mode = GlyphMode::Clip;
            }
        }
        self.push_clip(area, bounds);
    }

    fn pop_clip(&mut self) {
        self.open_clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        mode: BlendMode,
    ) {
        let outer = self.group_paint();
        let blend = outer.blend.max(blend_of(mode, mask.as_ref()));
        self.open_groups.push((outer.opacity * opacity, blend));
    }

    fn pop_transparency_group(&mut self) {
        self.open_groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|all| all.get::<object::String<'_>>(ACTUAL_TEXT));
        let text = text.map(|text| spelling::printed(&spelling::decode_string(text.as_bytes())));
        self.glyphs_and_clips += text.as_ref().map_or(0, |text| text.chars().count() / 2);
        self.check_limits();
        self.open_spans.push((self.drawing.glyphs.len(), text));
    }

    /// Browsers give the text of ligatures and of variant digits and dashes only in this way.
    fn end_marked_content(&mut self) {
        if let Some((start, Some(text))) = self.open_spans.pop()
            && let Some(glyphs) = self.drawing.glyphs.get_mut(start..)
            && may_stand_for(glyphs)
            && let [first, rest @ ..] = glyphs
            && rest
                .iter()
                .all(|it| first.fragment.is_level_with(&it.fragment))
        {
            for glyph in rest {
                first.fragment.append(&glyph.fragment);
            }
            first.fragment.text = text;
            self.drawing.glyphs.truncate(start + 1);
        }
    }
}
