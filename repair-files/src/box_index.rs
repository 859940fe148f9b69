use std::ops::RangeInclusive;

use hayro_interpret::kurbo::{Point, Rect};

const BANDS: usize = 64;

/// Finds the boxes of a page that lie at a place, by keeping them in horizontal bands.
pub(crate) struct BoxIndex {
    boxes: Vec<Rect>,
    bands: Vec<Vec<usize>>,
    page_height: f64,
}

impl BoxIndex {
    pub fn new(page_height: f64, boxes: impl Iterator<Item = Rect>) -> Self {
        let mut index = Self {
            boxes: boxes.collect(),
            bands: vec![Vec::new(); BANDS],
            page_height,
        };
        for at in 0..index.boxes.len() {
            for band in index.bands_of(index.boxes[at]) {
                index.bands[band].push(at);
            }
        }
        index
    }

    /// The indices of the boxes that hold a point, rising.
    pub fn at(&self, point: Point) -> impl DoubleEndedIterator<Item = usize> {
        let band = self.bands[self.band(point.y)].iter().copied();
        band.filter(move |&index| self.boxes[index].contains(point))
    }

    pub fn covers(&self, point: Point) -> bool {
        self.at(point).next().is_some()
    }

    /// The indices of the boxes that overlap this one, each once.
    pub fn overlapping(&self, rect: Rect) -> impl Iterator<Item = usize> {
        self.bands_of(rect).flat_map(move |band| {
            self.bands[band].iter().copied().filter(move |&index| {
                let other = self.boxes[index];
                other.overlaps(rect) && self.band(other.y0.max(rect.y0)) == band
            })
        })
    }

    fn bands_of(&self, rect: Rect) -> RangeInclusive<usize> {
        self.band(rect.y0)..=self.band(rect.y1)
    }

    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_precision_loss,
        clippy::cast_sign_loss,
        reason = "it saturates"
    )]
    fn band(&self, y: f64) -> usize {
        ((y / self.page_height * BANDS as f64) as usize).min(BANDS - 1)
    }
}
