use hayro_interpret::kurbo::{Point, Rect, Vec2};

use crate::WordOrigin;

/// A gap of this many ems parts two words.
pub(crate) const WORD_GAP: f64 = 0.15;
/// Kerning and accents move a glyph back by less than this many ems.
pub(super) const MAX_OVERLAP: f64 = 0.6;

/// Text on one baseline: a glyph, or a word. Lengths are in the page's units, and `y` grows down.
#[derive(Clone)]
pub(crate) struct Fragment {
    /// In the order of print, so Hebrew and Arabic are reversed.
    pub text: String,
    pub start: Point,
    pub end: Point,
    /// The unit vector along the baseline.
    pub direction: Vec2,
    /// The size of the font.
    pub em: f64,
    pub bounds: Rect,
    pub origin: WordOrigin,
    /// What parts it from the text before it, however near that stands.
    pub boundary: Boundary,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Boundary {
    None,
    Word,
    Cell,
}

impl Fragment {
    /// A word of the file's text, whose baseline runs from `start` by `advance`.
    pub fn word(text: String, start: Point, advance: Vec2, em: f64) -> Self {
        let direction = advance.normalize();
        let up = -direction.turn_90() * em;
        Self {
            text,
            start,
            end: start + advance,
            direction,
            em,
            bounds: box_around(start, advance, up),
            origin: WordOrigin::Text,
            boundary: Boundary::Word,
        }
    }

    pub fn width(&self) -> f64 {
        self.direction.dot(self.end - self.start)
    }

    /// How far a point lies above the baseline.
    pub fn height_of(&self, point: Point) -> f64 {
        (point - self.end).cross(self.direction)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn is_level_with(&self, next: &Self) -> bool {
        let tolerance = ((self.em + next.em) / 3.5).min(0.8 * self.em.min(next.em));
        self.direction.dot(next.direction) > 0.98 && self.height_of(next.start).abs() < tolerance
    }

    /// In ems.
    pub fn gap_to(&self, next: &Self) -> f64 {
        self.direction.dot(next.start - self.end) / self.em.min(next.em)
    }

    /// Whether the next one stands so near that it is a part of the same word.
    pub fn touches(&self, next: &Self) -> bool {
        // A footnote's raised 1 must not become a digit of the amount before it.
        let is_raised = self.height_of(next.start).abs() > self.em.max(next.em) / 5.0;
        self.origin == next.origin
            && self.is_level_with(next)
            && !is_raised
            && (-MAX_OVERLAP..WORD_GAP).contains(&self.gap_to(next))
    }

    pub fn append(&mut self, next: &Self) {
        self.text.push_str(&next.text);
        if self.direction.dot(next.end - self.end) > 0.0 {
            self.end = next.end;
        }
        self.em = self.em.max(next.em);
        self.bounds = self.bounds.union(next.bounds);
    }
}

/// The upright box around text, from its descenders to its ascenders. `up` is one em long.
pub(crate) fn box_around(start: Point, advance: Vec2, up: Vec2) -> Rect {
    let bottom = start - up * 0.2;
    let top = start + up * 0.8;
    Rect::from_points(bottom, top + advance).union(Rect::from_points(top, bottom + advance))
}
