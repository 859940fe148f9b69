//! Drawn lines that change what text means: strikes and ticks.

use std::ops::Range;

use hayro_interpret::kurbo::{Line, Rect, Vec2};

use super::drawing::{Figure, FigureForm, Glyph};
use crate::box_index::BoxIndex;
use crate::layout::Fragment;

/// Where a strike passes, in ems above the baseline. An underline is lower.
const STRIKE_HEIGHTS: Range<f64> = 0.15..0.52;
/// The sides of boxes for ticks, in points.
const TICK_BOX_SIDES: Range<f64> = 5.0..24.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strike {
    None,
    /// The line runs on past the text, so it may be a table's rule that the text has slipped onto.
    RunsOn,
    /// The line begins and ends with the text.
    Fits,
}

/// Takes out the glyphs that are struck out, and gives their boxes. Those under a line that runs
/// on past them stay, between `~~`.
pub(super) fn strike_out(glyphs: &mut Vec<Glyph>, lines: &[Line], page_height: f64) -> Vec<Rect> {
    let index = BoxIndex::new(page_height, glyphs.iter().map(|it| it.fragment.bounds));
    let mut strikes = vec![Strike::None; glyphs.len()];
    for &line in lines {
        let near = index.overlapping(Rect::from_points(line.p0, line.p1));
        let crossed: Vec<_> = near
            .filter(|&at| crosses(line, &glyphs[at].fragment))
            .collect();
        let text = crossed.iter().map(|&at| glyphs[at].fragment.bounds);
        let Some(text) = text.reduce(|a, b| a.union(b)) else {
            continue;
        };
        let overrun = line.length() - text.size().max_side();
        let fits = overrun < 2.0 * glyphs[crossed[0]].fragment.em;
        for at in crossed {
            strikes[at] = strikes[at].max(if fits { Strike::Fits } else { Strike::RunsOn });
        }
    }

    let is_marked = |at: usize| strikes.get(at) == Some(&Strike::RunsOn);
    let goes_on = |at: usize| {
        let [glyph, next] = [at, at + 1].map(|at| &glyphs[at].fragment);
        glyph.touches(next)
    };
    let is_last = |&at: &usize| is_marked(at) && !(is_marked(at + 1) && goes_on(at));
    let is_first = |&at: &usize| is_marked(at) && !(at > 0 && is_marked(at - 1) && goes_on(at - 1));
    let firsts: Vec<_> = (0..glyphs.len()).filter(is_first).collect();
    let lasts: Vec<_> = (0..glyphs.len()).filter(is_last).collect();
    for (first, last) in firsts.into_iter().zip(lasts) {
        glyphs[first].fragment.text.insert_str(0, "~~");
        glyphs[last].fragment.text.push_str("~~");
    }

    let mut strikes = strikes.into_iter();
    let struck = glyphs.extract_if(.., |_| strikes.next() == Some(Strike::Fits));
    struck.map(|glyph| glyph.fragment.bounds).collect()
}

fn crosses(line: Line, glyph: &Fragment) -> bool {
    let middle = glyph.start.midpoint(glyph.end);
    let [from, to] = [line.p0, line.p1].map(|end| glyph.direction.dot(end - middle));
    let height = |point| glyph.height_of(point) / glyph.em;
    // A slanted strike goes from one corner of the text to the other.
    let stays_in_row = [line.p0, line.p1]
        .iter()
        .all(|&end| (-0.3..1.0).contains(&height(end)));
    !glyph.is_blank()
        && from * to < 0.0
        && (to - from).abs() > 0.8 * glyph.width()
        && stays_in_row
        && STRIKE_HEIGHTS.contains(&height(line.midpoint()))
}

pub(super) fn lines(figures: &[&Figure]) -> Vec<Line> {
    let line = |figure: &&Figure| match figure.form {
        FigureForm::Line(line) => Some(line),
        _ => None,
    };
    figures.iter().filter_map(line).collect()
}

/// `☒` or `☐` for each small box or ring that holds no text, if any of them is ticked.
pub(super) fn drawn_ticks(
    figures: &[&Figure],
    words: &[Fragment],
    page_height: f64,
) -> Vec<Fragment> {
    let is_box = |figure: &Figure| {
        let size = figure.bounds.size();
        figure.is_stroked
            && matches!(figure.form, FigureForm::Rectangle | FigureForm::Closed)
            && TICK_BOX_SIDES.contains(&size.width)
            && size.max_side() < 1.25 * size.min_side()
    };
    let Some(direction) = words.get(words.len() / 2).map(|word| word.direction) else {
        return Vec::new();
    };
    let figure_index = BoxIndex::new(page_height, figures.iter().map(|it| it.bounds));
    let word_index = BoxIndex::new(page_height, words.iter().map(|it| it.bounds));
    let mut boxes: Vec<(Rect, bool)> = Vec::new();
    for frame in figures.iter().filter(|it| is_box(it)).map(|it| it.bounds) {
        let side = frame.width();
        let inside = frame.inflate(-0.2 * side, -0.2 * side);
        let is_repeated = boxes.last().is_some_and(|(last, _)| last.overlaps(inside));
        if is_repeated || word_index.overlapping(inside).next().is_some() {
            continue;
        }
        let is_tick = |mark: &Figure| {
            let largest = match mark.form {
                FigureForm::Line(_) | FigureForm::Open => 2.0,
                FigureForm::Closed if mark.bounds.center().distance(frame.center()) > 0.5 => 2.0,
                // Anything larger is the box's own background or shadow.
                _ => 0.8,
            };
            inside.contains(mark.bounds.center())
                && (0.25..largest).contains(&(mark.bounds.size().max_side() / side))
        };
        let is_ticked = figure_index
            .overlapping(inside)
            .any(|at| is_tick(figures[at]));
        boxes.push((frame, is_ticked));
    }
    if !boxes.iter().any(|&(_, is_ticked)| is_ticked) {
        return Vec::new();
    }
    let symbol = |(frame, is_ticked)| tick(frame, direction, is_ticked);
    boxes.into_iter().map(symbol).collect()
}

/// The symbol of a box, as a word in its place.
pub(super) fn tick(frame: Rect, direction: Vec2, is_ticked: bool) -> Fragment {
    let side = frame.size().min_side().clamp(4.0, 12.0);
    let start = frame.center() - direction * side / 2.0 + direction.turn_90() * side * 0.3;
    let symbol = if is_ticked { "☒" } else { "☐" };
    Fragment::word(symbol.into(), start, direction * side, side)
}
