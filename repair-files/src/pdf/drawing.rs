//! What a page draws, in the order of drawing. Lengths are in points, and `y` grows down.

use hayro_interpret::FillRule;
use hayro_interpret::kurbo::{BezPath, Line, PathEl, Point, Rect, Shape, Size};

use super::raster::Raster;
use crate::ink::Grid;
use crate::layout::Fragment;

pub(super) struct Drawing {
    pub size: Size,
    pub grid: Grid,
    pub glyphs: Vec<Glyph>,
    pub layers: Vec<Layer>,
    pub figures: Vec<Figure>,
    pub clips: Vec<Clip>,
}

/// Red, green and blue, from 0 to 1.
pub(super) type Rgb = [f32; 3];

/// How something is painted.
#[derive(Clone, Copy)]
pub(super) struct Paint {
    /// A gradient, a pattern or a picture has none.
    pub color: Option<Rgb>,
    pub opacity: f32,
    pub blend: Blend,
    /// The index of its innermost clip.
    pub clip: usize,
    /// How many layers were painted before it.
    pub layers_below: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Blend {
    Normal,
    /// It only darkens what is below, as a highlighter does.
    Multiply,
    /// A mask, a pattern or a rare blend mode. It is taken to be seen, and to hide nothing.
    Unknown,
}

pub(super) struct Glyph {
    pub fragment: Fragment,
    pub paint: Paint,
    pub mode: GlyphMode,
    /// Points at which it is tested for being seen.
    pub probes: [Point; 3],
    /// Which of the page's text operators drew it.
    pub run: usize,
    pub is_annotation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum GlyphMode {
    Painted,
    /// As is the text that OCR lays over a scan.
    Invisible,
    /// What is painted next shows through its outline.
    Clip,
}

/// A filled shape or a picture: something that can lie behind text, or cover it.
pub(super) struct Layer {
    pub area: Area,
    /// The box of what its clip leaves of it.
    pub bounds: Rect,
    pub paint: Paint,
    pub content: LayerContent,
}

pub(super) enum LayerContent {
    Paint,
    /// A picture that was not asked for, or could not be decoded.
    UndecodedPicture,
    Picture(Raster),
}

impl Layer {
    pub fn is_picture(&self) -> bool {
        !matches!(self.content, LayerContent::Paint)
    }
}

/// A thin line or a small shape: something that can strike out, tick, or be a letter.
pub(super) struct Figure {
    pub form: FigureForm,
    pub bounds: Rect,
    pub is_stroked: bool,
    /// The point at which it is tested for being seen.
    pub probe: Point,
    pub paint: Paint,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FigureForm {
    Line(Line),
    Rectangle,
    Closed,
    Open,
}

pub(super) struct Clip {
    pub area: Area,
    /// The box of what it and all the clips around it leave.
    pub bounds: Rect,
    pub parent: Option<usize>,
}

pub(super) enum Area {
    Rect(Rect),
    /// Closed subpaths with their boxes.
    Path(Vec<(Rect, BezPath)>, FillRule),
}

impl Area {
    pub fn of(path: &BezPath, rule: FillRule) -> Self {
        let closed = |elements: &[PathEl]| {
            let mut subpath = BezPath::from_vec(elements.to_vec());
            subpath.close_path();
            (subpath.control_box(), subpath)
        };
        let mut subpaths = subpaths(path);
        match [subpaths.next(), subpaths.next()] {
            [Some(only), None] if is_rectangle(only) => Self::Rect(path.control_box()),
            _ => Self::Path(self::subpaths(path).map(closed).collect(), rule),
        }
    }

    pub fn contains(&self, point: Point) -> bool {
        match self {
            Self::Rect(rect) => rect.contains(point),
            Self::Path(subpaths, rule) => {
                let around = subpaths.iter().filter(|(bounds, _)| bounds.contains(point));
                let winding: i32 = around.map(|(_, subpath)| subpath.winding(point)).sum();
                match rule {
                    FillRule::NonZero => winding != 0,
                    FillRule::EvenOdd => winding % 2 != 0,
                }
            }
        }
    }
}

/// The parts of a path that each begin with a move and draw something.
pub(super) fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    let is_move = |element: &PathEl| matches!(element, PathEl::MoveTo(_));
    let parts = path.elements().chunk_by(move |_, next| !is_move(next));
    parts.filter(move |part| part.len() > 1 && is_move(&part[0]))
}

/// Whether a subpath is a rectangle along the page's axes.
pub(super) fn is_rectangle(subpath: &[PathEl]) -> bool {
    let is_straight = |it: &PathEl| !matches!(it, PathEl::QuadTo(..) | PathEl::CurveTo(..));
    let mut corners = subpath.iter().filter_map(PathEl::end_point);
    let corners = [(); 6].map(|()| corners.next());
    let [Some(a), Some(b), Some(c), Some(d), last, None] = corners else {
        return false;
    };
    let is_near = |p: Point, x, y| p.distance_squared(Point::new(x, y)) < 1e-4;
    let goes_across_first = is_near(b, c.x, a.y) && is_near(d, a.x, c.y);
    let goes_down_first = is_near(b, a.x, c.y) && is_near(d, c.x, a.y);
    subpath.iter().all(is_straight)
        && last.is_none_or(|last| is_near(last, a.x, a.y))
        && (goes_across_first || goes_down_first)
}

impl Drawing {
    /// Whether a clip and all those around it leave a point free.
    pub fn clip_contains(&self, clip: usize, point: Point) -> bool {
        let parent = |clip: &&Clip| clip.parent.map(|index| &self.clips[index]);
        let mut clips = std::iter::successors(Some(&self.clips[clip]), parent);
        clips.all(|clip| clip.area.contains(point))
    }
}
