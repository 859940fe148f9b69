//! Glyphs to words.

use std::collections::{HashMap, HashSet};

use hayro_interpret::kurbo::Point;

use super::drawing::{Drawing, Glyph};
use crate::layout::{Boundary, CELL_GAP, Fragment, WORD_GAP};

/// A glyph that is drawn again within this many ems is a part of the first one's bold or shadow.
const OVERPRINT_REACH: f64 = 0.15;
/// The narrowest space of common fonts, in ems.
const NARROWEST_SPACE: f64 = 0.24;
/// The most that kerning moves two letters together, in ems.
const MAX_KERNING: f64 = 0.16;

/// The words of the glyphs that are seen, in the order in which they were drawn.
pub(super) fn join(mut glyphs: Vec<Glyph>, drawing: &Drawing) -> Vec<Fragment> {
    remove_overprints(&mut glyphs);
    part_overflowing_cells(&mut glyphs, drawing);
    let mut glyphs: Vec<_> = glyphs.into_iter().map(|glyph| glyph.fragment).collect();
    close_letter_spacing(&mut glyphs);

    let mut words: Vec<Fragment> = Vec::new();
    let mut boundary = Boundary::None;
    for mut glyph in glyphs.into_iter().filter(|glyph| !glyph.text.is_empty()) {
        if glyph.is_blank() {
            boundary = boundary.max(glyph.boundary).max(Boundary::Word);
            continue;
        }
        glyph.boundary = glyph.boundary.max(boundary);
        match words.last_mut() {
            Some(word) if glyph.boundary == Boundary::None && word.touches(&glyph) => {
                word.append(&glyph);
            }
            _ => words.push(glyph),
        }
        boundary = Boundary::None;
    }
    words
}

fn remove_overprints(glyphs: &mut Vec<Glyph>) {
    // Squares of twice the reach, so that a point's neighbours lie in at most four of them.
    let mut drawn: HashMap<_, Vec<Point>> = HashMap::with_capacity(glyphs.len());
    glyphs.retain(
        |Glyph {
             fragment: glyph, ..
         }| {
            let reach = OVERPRINT_REACH * glyph.em;
            let letter = glyph.text.chars().next();
            #[expect(clippy::cast_possible_truncation, reason = "it saturates")]
            let square = |right: f64, down: f64| {
                let [x, y] = [glyph.start.x + right, glyph.start.y + down];
                (letter, (x / reach / 2.0) as i32, (y / reach / 2.0) as i32)
            };
            // The second of two narrow letters is no overprint.
            let is_same = |&other: &Point| {
                glyph.direction.dot(glyph.start - other).abs() <= reach.min(0.7 * glyph.width())
                    && glyph.height_of(other).abs() <= reach
            };
            let corners = [
                (-reach, -reach),
                (reach, -reach),
                (-reach, reach),
                (reach, reach),
            ];
            let near = corners
                .iter()
                .filter_map(|&(x, y)| drawn.get(&square(x, y)));
            let is_overprint = glyph.width() > 0.0 && near.flatten().any(is_same);
            if !is_overprint && glyph.width() > 0.0 {
                drawn.entry(square(0.0, 0.0)).or_default().push(glyph.start);
            }
            !is_overprint
        },
    );
}

/// A text that overruns its cell touches the next cell's text. They are told apart by the first
/// one's clip, by overlapping more than kerning does, or by a column in which the second starts.
fn part_overflowing_cells(glyphs: &mut [Glyph], drawing: &Drawing) {
    #[expect(clippy::cast_possible_truncation, reason = "it saturates")]
    let column = |it: &Fragment| (it.direction.dot(it.start.to_vec2()) * 20.0).round() as i64;
    let starts_cell = |pair: &&[Glyph]| {
        let [before, glyph] = [&pair[0].fragment, &pair[1].fragment];
        !before.is_level_with(glyph) || before.gap_to(glyph) > CELL_GAP
    };
    let cell_starts = glyphs.windows(2).filter(starts_cell);
    let columns: HashSet<_> = cell_starts.map(|pair| column(&pair[1].fragment)).collect();

    let mut runs = glyphs.chunk_by_mut(|a, b| a.run == b.run).peekable();
    while let (Some(run), Some(next_run)) = (runs.next(), runs.peek_mut()) {
        let [_, .., last] = &*run else { continue };
        let (end, next) = (&last.fragment, &next_run[0].fragment);
        if !end.is_level_with(next) {
            continue;
        }
        let overlap = -end.gap_to(next);
        let is_past_clip = !drawing.clip_contains(last.paint.clip, next_run[0].probes[1]);
        let is_past_kerning = overlap > MAX_KERNING
            && next_run.len() > 1
            && [end, next]
                .iter()
                .all(|it| it.text.chars().all(char::is_alphanumeric));
        let is_phrase = || run.iter().any(|it| it.fragment.is_blank());
        // Some fonts kern the pair 11.
        let is_in_column = overlap > -WORD_GAP
            && overlap.abs() > 0.02
            && next_run.len() > 1
            && end.text != next.text
            && next.text.starts_with(|it: char| it.is_ascii_digit())
            && columns.contains(&column(next))
            && is_phrase();
        if is_past_clip || is_past_kerning || is_in_column {
            next_run[0].fragment.boundary = Boundary::Cell;
        }
    }
}

/// Widens letter-spaced glyphs to their neighbours, so that they join as words.
///
/// Three or more glyphs with equal gaps are letter-spaced, unless they may as well be single
/// digits with spaces between them.
fn close_letter_spacing(glyphs: &mut [Fragment]) {
    let gap = |pair: &[Fragment]| {
        let gap = pair[0].gap_to(&pair[1]);
        let is_spacing = pair[0].is_level_with(&pair[1]) && (0.08..CELL_GAP).contains(&gap);
        is_spacing.then_some(gap)
    };
    let gaps: Vec<_> = glyphs.windows(2).map(gap).collect();
    let is_equal =
        |a: &Option<f64>, b: &Option<f64>| a.zip(*b).is_some_and(|(a, b)| (a - b).abs() < 0.1);
    let mut start = 0;
    for gaps in gaps.chunk_by(is_equal) {
        let stretch = &mut glyphs[start..=start + gaps.len()];
        start += gaps.len();
        let [Some(gap), _, ..] = *gaps else { continue };
        let is_letter = |it: &&Fragment| it.text.chars().all(char::is_alphabetic);
        let is_letter_spaced = gap < NARROWEST_SPACE
            || stretch.iter().any(Fragment::is_blank)
            || stretch.iter().filter(is_letter).count() > 3;
        if is_letter_spaced {
            for glyph in &mut stretch[..gaps.len()] {
                glyph.end += glyph.direction * gap * glyph.em;
            }
        }
    }
}
