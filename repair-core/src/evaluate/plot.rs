//! Error against coverage, in SVG.

use std::fmt::{self, Write};

use super::statistics::real;
use super::threshold::ThresholdCut;
use crate::learn::confidence::GateUnit;

const LEFT: f64 = 56.0;
const TOP: f64 = 12.0;
const WIDTH: f64 = 400.0;
const HEIGHT: f64 = 220.0;
const MAX_POINTS: usize = 200;

pub(super) fn write(
    page: &mut String,
    cuts: &[ThresholdCut],
    total: usize,
    unit: GateUnit,
) -> fmt::Result {
    let x = |coverage: f64| LEFT + coverage * WIDTH;
    let error = |cut: &ThresholdCut| cut.wrong.share().unwrap_or(0.0);
    let highest = cuts.iter().map(error).fold(0.0, f64::max);
    let mut tops = [0.04, 0.1, 0.2, 0.4, 0.6].into_iter();
    let top = tops
        .find(|top| highest * 1.25 < *top && !cuts.is_empty())
        .unwrap_or(1.0);
    let y = |error: f64| TOP + (1.0 - (error / top).min(1.0)) * HEIGHT;

    writeln!(
        page,
        r#"<figure><svg viewBox="0 0 480 280" role="img" aria-label="Error against coverage, in {unit}">"#
    )?;
    for tick in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let across = x(tick);
        let up = y(tick * top);
        let coverage = tick * 100.0;
        let error = (tick * top * 1e3).round() / 10.0;
        writeln!(
            page,
            r#"<path class="grid" d="M{LEFT},{up:.1}h{WIDTH}M{across},{TOP}v{HEIGHT}"/>
<text x="{across}" y="250">{coverage}%</text><text class="left" x="50" y="{up:.1}">{error}%</text>"#
        )?;
    }
    writeln!(
        page,
        r#"<text x="256" y="272">coverage: {unit} that pass, of {total}</text>
<text transform="translate(8 122) rotate(-90)">error: wrong among them</text>"#
    )?;

    // Thinned from the laxest cut on, so that the laxest is always drawn.
    let drawn = cuts
        .iter()
        .rev()
        .step_by(cuts.len().div_ceil(MAX_POINTS).max(1));
    let across = |cut: &ThresholdCut| x(real(cut.wrong.total) / real(total));
    let point = |cut: &ThresholdCut, error: f64| format!("{:.1},{:.1} ", across(cut), y(error));
    let upper = drawn.clone().map(|cut| point(cut, cut.wrong.interval().1));
    let lower = drawn
        .clone()
        .rev()
        .map(|cut| point(cut, cut.wrong.interval().0));
    let band: String = upper.chain(lower).collect();
    let line: String = drawn.clone().map(|cut| point(cut, error(cut))).collect();
    writeln!(
        page,
        r#"<polygon points="{band}"/><polyline points="{line}"/>"#
    )?;
    for cut in drawn {
        writeln!(
            page,
            r#"<circle cx="{:.1}" cy="{:.1}" r="2.5"><title>From a score of {}: {} wrong</title></circle>"#,
            across(cut),
            y(error(cut)),
            cut.threshold,
            cut.wrong,
        )?;
    }
    let caption = if cuts.is_empty() {
        format!("No {unit} have a score.")
    } else {
        format!("In {unit}. Each point is a threshold, and the band its 95% interval.")
    };
    writeln!(page, "</svg><figcaption>{caption}</figcaption></figure>")
}
