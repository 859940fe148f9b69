use serde::{Deserialize, Serialize};

/// Edges are stored in ten-thousandths of the page.
const SCALE: f32 = 10_000.0;

/// A box on a page. Its edges are fractions of the page's width and height, from the top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageBox {
    pub(crate) page: usize,
    pub(crate) left: u16,
    pub(crate) top: u16,
    pub(crate) right: u16,
    pub(crate) bottom: u16,
}

impl PageBox {
    /// The page, from 1.
    pub fn page(&self) -> usize {
        self.page
    }

    /// The left edge, from 0 to 1.
    pub fn left(&self) -> f32 {
        f32::from(self.left) / SCALE
    }

    /// The top edge, from 0 to 1.
    pub fn top(&self) -> f32 {
        f32::from(self.top) / SCALE
    }

    /// The right edge, from 0 to 1.
    pub fn right(&self) -> f32 {
        f32::from(self.right) / SCALE
    }

    /// The bottom edge, from 0 to 1.
    pub fn bottom(&self) -> f32 {
        f32::from(self.bottom) / SCALE
    }

    /// The stored form of an edge.
    #[cfg(feature = "pdf")]
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "it is clamped"
    )]
    pub(crate) fn edge(fraction: f32) -> u16 {
        (fraction.clamp(0.0, 1.0) * SCALE).round() as u16
    }

    /// The box around both, if they are on one line of one page.
    pub(crate) fn joined(self, other: Self) -> Option<Self> {
        let holds_middle_of = |outer: Self, inner: Self| {
            (outer.top..=outer.bottom).contains(&inner.top.midpoint(inner.bottom))
        };
        let shares_line = holds_middle_of(self, other) || holds_middle_of(other, self);
        (self.page == other.page && shares_line).then(|| Self {
            page: self.page,
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        })
    }
}
