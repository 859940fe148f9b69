//! A rate against a share or a count, in SVG.

use std::fmt::{self, Write};

use super::Rate;
use super::statistics::real;

const LEFT: f64 = 56.0;
const TOP: f64 = 12.0;
const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 220.0;
const MAX_POINTS: usize = 200;

/// Its texts are written as they are, so none may come from outside.
pub(super) struct Plot {
    pub across: String,
    pub up: &'static str,
    pub scale: PlotScale,
    /// From left to right.
    pub points: Vec<PlotPoint>,
    /// A rate to draw a dashed line at.
    pub bound: Option<f64>,
    pub caption: String,
}

/// How the points' `at` is shown.
#[derive(Clone, Copy)]
pub(super) enum PlotScale {
    ShareOf(usize),
    Count,
}

pub(super) struct PlotPoint {
    pub at: usize,
    pub rate: Rate,
    /// Shown under the pointer, before the rate.
    pub name: String,
}

impl Plot {
    pub fn write(&self, page: &mut String) -> fmt::Result {
        let Self {
            across,
            up,
            caption,
            ..
        } = self;
        let (right, top) = (self.right(), self.top());
        let x = |at: f64| LEFT + at / right * WIDTH;
        let y = |rate: f64| TOP + (1.0 - (rate / top).min(1.0)) * HEIGHT;

        writeln!(
            page,
            r#"<figure><svg viewBox="0 0 480 280" role="img" aria-label="{up}, against {across}">"#
        )?;
        for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
            let (left, height) = (x(tick * right), y(tick * top));
            let at = match self.scale {
                PlotScale::ShareOf(_) => format!("{}%", tick * 100.0),
                PlotScale::Count => (tick * right).to_string(),
            };
            let rate = (tick * top * 1e3).round() / 10.0;
            writeln!(
                page,
                r#"<path class="grid" d="M{LEFT},{height:.1}h{WIDTH}M{left:.1},{TOP}v{HEIGHT}"/>
<text x="{left:.1}" y="250">{at}</text><text class="left" x="50" y="{height:.1}">{rate}%</text>"#
            )?;
        }
        writeln!(
            page,
            r#"<text x="256" y="272">{across}</text>
<text transform="translate(8 122) rotate(-90)">{up}</text>"#
        )?;
        if let Some(height) = self.bound.map(y) {
            writeln!(
                page,
                r#"<path class="bound" d="M{LEFT},{height:.1}h{WIDTH}"/>"#
            )?;
        }

        // Thinned from the last point on, so that the last is always drawn.
        let step = self.points.len().div_ceil(MAX_POINTS).max(1);
        let drawn = self.points.iter().rev().step_by(step);
        let pair = |it: &PlotPoint, rate: f64| format!("{:.1},{:.1} ", x(real(it.at)), y(rate));
        let upper = drawn.clone().map(|it| pair(it, it.rate.interval().1));
        let lower = drawn.clone().rev().map(|it| pair(it, it.rate.interval().0));
        let band: String = upper.chain(lower).collect();
        let line: String = drawn.clone().map(|it| pair(it, it.share())).collect();
        writeln!(
            page,
            r#"<polygon points="{band}"/><polyline points="{line}"/>"#
        )?;
        for point in drawn {
            writeln!(
                page,
                r#"<circle cx="{:.1}" cy="{:.1}" r="2.5"><title>{}: {}</title></circle>"#,
                x(real(point.at)),
                y(point.share()),
                point.name,
                point.rate,
            )?;
        }
        writeln!(page, "</svg><figcaption>{caption}</figcaption></figure>")
    }

    /// A count is rounded up, so that each quarter of it is whole.
    fn right(&self) -> f64 {
        real(match self.scale {
            PlotScale::ShareOf(total) => total.max(1),
            PlotScale::Count => self
                .points
                .last()
                .map_or(0, |it| it.at)
                .max(1)
                .next_multiple_of(20),
        })
    }

    fn top(&self) -> f64 {
        let shares = self.points.iter().map(PlotPoint::share);
        let highest = shares.chain(self.bound).fold(0.0, f64::max);
        let mut tops = [0.04, 0.1, 0.2, 0.4, 0.6].into_iter();
        tops.find(|top| highest * 1.25 < *top).unwrap_or(1.0)
    }
}

impl PlotPoint {
    fn share(&self) -> f64 {
        self.rate.share().unwrap_or(0.0)
    }
}
