//! What can be seen: something is seen where the page would have another colour without it.

use hayro_interpret::kurbo::Point;

use super::drawing::{Blend, Drawing, Figure, Glyph, GlyphMode, Layer, LayerContent, Paint, Rgb};
use crate::box_index::BoxIndex;

/// Colours that differ by less than this in every channel look alike.
const MIN_CONTRAST: f32 = 0.04;
const PAPER: Rgb = [1.0; 3];

pub(super) struct Visibility<'a> {
    drawing: &'a Drawing,
    layers: BoxIndex,
}

impl<'a> Visibility<'a> {
    pub fn of(drawing: &'a Drawing) -> Self {
        let bounds = drawing.layers.iter().map(|layer| layer.bounds);
        let layers = BoxIndex::new(drawing.size.height, bounds);
        Self { drawing, layers }
    }

    /// Whether most is seen of what its clip leaves of a glyph. So a digit that a cell's edge cuts
    /// in two is kept, and one that peeps out from under a white box is not.
    pub fn shows_glyph(&self, glyph: &Glyph) -> bool {
        let paint = glyph.paint;
        let vote = |&probe: &Point| match glyph.mode {
            _ if !self.drawing.clip_contains(paint.clip, probe) => 0,
            GlyphMode::Clip => 1,
            GlyphMode::Painted if self.shows(paint, paint.layers_below, probe) => 1,
            GlyphMode::Painted | GlyphMode::Invisible => -1,
        };
        glyph.probes.iter().map(vote).sum::<i32>() > 0
    }

    pub fn shows_figure(&self, figure: &Figure) -> bool {
        // A filled figure is a layer too, which must not count as its cover.
        let first_above = figure.paint.layers_below + usize::from(!figure.is_stroked);
        self.drawing.clip_contains(figure.paint.clip, figure.probe)
            && self.shows(figure.paint, first_above, figure.probe)
    }

    /// Whether a picture lies at a point, with no solid shape over it.
    pub fn shows_picture(&self, probe: Point) -> bool {
        let is_solid = |paint: Paint| paint.blend == Blend::Normal && paint.opacity >= 1.0;
        let mut layers = self.layers_at(probe).rev().map(|(_, layer)| layer);
        let top = layers.find(|layer| layer.is_picture() || is_solid(layer.paint));
        top.is_some_and(Layer::is_picture)
    }

    /// Finds by how much the paint changes what is below it, and then how much of that change
    /// comes through the layers above it.
    fn shows(&self, paint: Paint, first_above: usize, probe: Point) -> bool {
        let mut below = Some(PAPER);
        let mut passed = [1.0; 3];
        for (index, layer) in self.layers_at(probe) {
            if index < paint.layers_below {
                below = painted_over(below, self.paint_of(layer, probe));
            } else if index >= first_above {
                let cover = transmission(self.paint_of(layer, probe));
                passed = each(|channel| passed[channel] * cover[channel]);
            }
        }
        let change = match (below, painted_over(below, paint)) {
            (Some(before), Some(after)) => each(|it| (after[it] - before[it]).abs()),
            _ => [paint.opacity; 3],
        };
        (0..3).any(|channel| change[channel] * passed[channel] >= MIN_CONTRAST)
    }

    /// The layers that paint a point, from the bottom, with their indices.
    fn layers_at(&self, probe: Point) -> impl DoubleEndedIterator<Item = (usize, &Layer)> {
        let layers = self
            .layers
            .at(probe)
            .map(|at| (at, &self.drawing.layers[at]));
        layers.filter(move |(_, layer)| {
            layer.area.contains(probe) && self.drawing.clip_contains(layer.paint.clip, probe)
        })
    }

    fn paint_of(&self, layer: &Layer, probe: Point) -> Paint {
        let mut paint = layer.paint;
        match &layer.content {
            LayerContent::Paint => {}
            LayerContent::UndecodedPicture => paint.blend = Blend::Unknown,
            LayerContent::Picture(raster) => {
                let (color, opacity) = raster.color_near(probe, self.drawing.grid);
                paint.color = Some(color);
                paint.opacity *= opacity;
            }
        }
        paint
    }
}

fn each(channel: impl Fn(usize) -> f32) -> Rgb {
    [channel(0), channel(1), channel(2)]
}

/// The colour that results, if it is known.
fn painted_over(below: Option<Rgb>, paint: Paint) -> Option<Rgb> {
    let color = paint.color?;
    let mix = |old: f32, new: f32| old + (new - old) * paint.opacity;
    match paint.blend {
        Blend::Normal if paint.opacity >= 1.0 => Some(color),
        Blend::Normal => below.map(|old| each(|it| mix(old[it], color[it]))),
        Blend::Multiply => below.map(|old| each(|it| mix(old[it], old[it] * color[it]))),
        Blend::Unknown => None,
    }
}

/// The share of each channel that comes through a paint.
fn transmission(paint: Paint) -> Rgb {
    let clear = 1.0 - paint.opacity;
    match (paint.blend, paint.color) {
        (Blend::Normal, _) => [clear; 3],
        (Blend::Multiply, Some(color)) => color.map(|level| clear + paint.opacity * level),
        _ => [1.0; 3],
    }
}
