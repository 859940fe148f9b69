//! Glyphs to lines of text, with rows kept as rows and cells two or more spaces apart.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use unicode_bidi::ParagraphBidiInfo;

/// A gap of this many ems parts two words.
const WORD_GAP: f64 = 0.15;
/// A gap of this many ems parts two cells. A space of a typewriter font has 0.6.
const CELL_GAP: f64 = 0.75;
/// The same, between texts that were not drawn one after the other.
const NARROW_CELL_GAP: f64 = 0.35;
/// Kerning and accents move a glyph back by less than this many ems.
const OVERLAP: f64 = 0.6;
/// Bounds the padding, which could otherwise grow with the square of a page's glyphs.
const MAX_COLUMN: usize = 400;

/// Text on one baseline: a glyph at first, and in the end a cell.
///
/// Lengths are in points, on a page turned so that the text runs to the right and `y` grows down.
pub(super) struct Run {
    pub text: String,
    /// By how many degrees the page was turned.
    pub angle: i32,
    pub left: f64,
    pub right: f64,
    /// The baseline at its start and at its end, which differ in a skewed scan.
    pub y: f64,
    pub end_y: f64,
    pub em: f64,
}

/// The text of a page, from its glyphs in the order in which they were drawn.
pub(super) fn page(glyphs: Vec<Run>) -> String {
    let mut by_angle = BTreeMap::<_, Vec<_>>::new();
    for glyph in without_overprints(glyphs) {
        by_angle.entry(glyph.angle).or_default().push(glyph);
    }
    // Joining in drawing order first keeps texts that overlap from being shuffled together.
    let block = |glyphs| lines(&rows(joined(glyphs, CELL_GAP)));
    let blocks: Vec<_> = by_angle.into_values().map(block).collect();
    blocks.join("\n")
}

/// Bold and outlined text is often drawn twice, in nearly the same place.
fn without_overprints(glyphs: Vec<Run>) -> impl Iterator<Item = Run> {
    let mut drawn = HashSet::new();
    glyphs.into_iter().filter(move |glyph| {
        #[expect(clippy::cast_possible_truncation, reason = "it saturates")]
        let [x, y] = [glyph.left, glyph.y].map(|at| i64::from((at / glyph.em * 20.0) as i32));
        let first = glyph.text.chars().next();
        let mut near = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (first, x, y)));
        !near.any(|place| drawn.contains(&place)) && drawn.insert((first, x, y))
    })
}

/// Joins each run to the one before it, if it goes on where that one ends.
fn joined(runs: Vec<Run>, cell_gap: f64) -> Vec<Run> {
    let mut cells: Vec<Run> = Vec::new();
    let mut is_spaced = false;
    for run in runs {
        if run.text.trim().is_empty() {
            is_spaced = true;
            continue;
        }
        match cells.last_mut() {
            Some(cell) if cell.goes_on_with(&run, cell_gap) => cell.append(&run, is_spaced),
            _ => cells.push(run),
        }
        is_spaced = false;
    }
    cells
}

impl Run {
    pub fn is_level_with(&self, other: &Self) -> bool {
        let rise = (self.y - other.y).abs().min((self.end_y - other.y).abs());
        rise < (self.em + other.em) / 3.5
    }

    fn gap_to(&self, next: &Self) -> f64 {
        (next.left - self.right) / self.em.min(next.em)
    }

    fn goes_on_with(&self, next: &Self, cell_gap: f64) -> bool {
        self.is_level_with(next) && (-OVERLAP..cell_gap).contains(&self.gap_to(next))
    }

    fn append(&mut self, next: &Self, is_spaced: bool) {
        // A footnote's raised 1 must not become a digit of the amount before it.
        let is_raised = (self.end_y - next.y).abs() > self.em.max(next.em) / 5.0;
        if is_spaced || is_raised || self.gap_to(next) > WORD_GAP {
            self.text.push(' ');
        }
        self.text.push_str(&next.text);
        self.end_y = next.end_y;
        (self.right, self.em) = (self.right.max(next.right), self.em.max(next.em));
    }

    fn width(&self) -> usize {
        self.text.chars().count()
    }
}

/// Rows from the top, each with its cells from the left.
fn rows(mut runs: Vec<Run>) -> Vec<Vec<Run>> {
    runs.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut rows: Vec<Vec<Run>> = Vec::new();
    for run in runs {
        match rows.last_mut() {
            Some(row) if row[0].is_level_with(&run) => row.push(run),
            _ => rows.push(vec![run]),
        }
    }
    let cells = |mut row: Vec<Run>| {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
        joined(row, NARROW_CELL_GAP)
    };
    rows.into_iter().map(cells).collect()
}

fn lines(rows: &[Vec<Run>]) -> String {
    let mut columns = columns(&rows.iter().flatten().collect::<Vec<_>>()).into_iter();
    let mut text = String::new();
    let mut above: Option<&Run> = None;
    for row in rows {
        if above.is_some_and(|above| row[0].y - above.y > above.em + row[0].em) {
            text.push('\n');
        }
        above = row.first();
        let mut end = 0;
        for (cell, column) in row.iter().zip(&mut columns) {
            let least = if end == 0 { 0 } else { 2 };
            let padding = column.saturating_sub(end).max(least);
            text.extend(std::iter::repeat_n(' ', padding));
            text.push_str(&reordered(&cell.text));
            end += padding + cell.width();
        }
        text.push('\n');
    }
    text
}

/// The column in which each cell starts: about where it is printed, and past the end of every cell
/// that lies to its left, in whichever row. So what is aligned on the page is aligned in the text.
fn columns(cells: &[&Run]) -> Vec<usize> {
    let sorted_by = |edge: fn(&Run) -> f64| {
        let mut order: Vec<_> = (0..cells.len()).collect();
        order.sort_by(|&a, &b| edge(cells[a]).total_cmp(&edge(cells[b])));
        order.into_iter().peekable()
    };
    let margin = cells.iter().map(|cell| cell.left).fold(f64::MAX, f64::min);
    let mut ems: Vec<_> = cells.iter().map(|cell| cell.em).collect();
    ems.sort_by(f64::total_cmp);
    let letter = ems.get(ems.len() / 2).map_or(1.0, |em| em * 0.6);

    let mut columns = vec![0; cells.len()];
    let (mut ending, mut free) = (sorted_by(|cell| cell.right), 0);
    for index in sorted_by(|cell| cell.left) {
        let left = cells[index].left;
        while let Some(ended) = ending.next_if(|&other| cells[other].right < left) {
            free = free.max(columns[ended] + cells[ended].width() + 2);
        }
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
        let printed = ((left - margin) / letter).round() as usize;
        columns[index] = printed.max(free).min(MAX_COLUMN);
    }
    columns
}

/// Turns Hebrew and Arabic from the order of print to that of reading, or back.
pub(super) fn reordered(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    ParagraphBidiInfo::new(text, None).reorder_line(0..text.len())
}
