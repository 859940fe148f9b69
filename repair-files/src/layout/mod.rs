//! Words to lines of text, with rows kept as rows and cells two or more spaces apart.

mod bidi;
mod fragment;

use std::collections::BTreeMap;

use hayro_interpret::kurbo::{Affine, Rect, Size, Vec2};

pub(crate) use self::bidi::reordered;
use self::fragment::MAX_OVERLAP;
pub(crate) use self::fragment::{Boundary, Fragment, WORD_GAP, box_around};
use crate::{Bounds, Page, Word, WordOrigin};

/// A gap of this many ems parts two cells. A space of a typewriter font has 0.6.
pub(crate) const CELL_GAP: f64 = 0.75;
/// The same, between texts that were not drawn one after the other.
const NARROW_CELL_GAP: f64 = 0.35;
/// Bounds the padding, which could otherwise grow with the square of a page's words.
const MAX_COLUMN: usize = 400;
/// The steepest rows that count as skewed, about 6 degrees.
const MAX_SLOPE: f64 = 0.1;

/// Lays out a page, from its words in the order in which they were drawn or read.
pub(crate) fn page(words: Vec<Fragment>, size: Size) -> Page {
    let mut writer = PageWriter {
        page: Page::default(),
        size,
        is_right_to_left: bidi::is_right_to_left(words.iter().map(|word| word.text.as_str())),
    };
    // In steps of 15 degrees, so that the rows of a skewed scan stay together.
    let mut by_angle = BTreeMap::<_, Vec<_>>::new();
    for word in words {
        #[expect(clippy::cast_possible_truncation, reason = "it is within 12")]
        let step = (word.direction.angle().to_degrees() / 15.0).round() as i32;
        by_angle.entry(step.rem_euclid(24)).or_default().push(word);
    }
    for mut block in by_angle.into_values() {
        straighten(&mut block);
        writer.write_block(&rows(cells(block)));
    }
    writer.page
}

/// A box as fractions of its page.
pub(crate) fn fractions(rect: Rect, page: Size) -> Bounds {
    #[expect(clippy::cast_possible_truncation, reason = "it is within 1")]
    let share = |at: f64, of: f64| (at / of).clamp(0.0, 1.0) as f32;
    Bounds {
        left: share(rect.x0, page.width),
        top: share(rect.y0, page.height),
        right: share(rect.x1, page.width),
        bottom: share(rect.y1, page.height),
    }
}

pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Turns the baselines so that rows run to the right. The boxes stay where the page has them.
fn straighten(words: &mut [Fragment]) {
    let first = words[0].direction;
    let turn_from_first = |it: &Fragment| first.cross(it.direction).atan2(first.dot(it.direction));
    let angle = first.angle() + median(words.iter().map(turn_from_first)).unwrap_or_default();
    let turn = |words: &mut [Fragment], angle: f64| {
        let turn = Affine::rotate(-angle);
        for word in words {
            word.start = turn * word.start;
            word.end = turn * word.end;
            word.direction = Vec2::new(1.0, 0.0);
        }
    };
    turn(words, angle);
    // OCR sets each word upright, so only their places show the skew.
    let by_ocr = words.iter().filter(|it| it.origin != WordOrigin::Text);
    if by_ocr.count() > words.len() / 2 {
        turn(words, slope_of_rows(words).atan());
    }
}

/// The median slope from each word to the next, in which a long step weighs more.
fn slope_of_rows(words: &[Fragment]) -> f64 {
    let middle = |word: &Fragment| word.start.midpoint(word.end);
    let mut steps: Vec<_> = words
        .windows(2)
        .map(|pair| middle(&pair[1]) - middle(&pair[0]))
        .filter(|step| step.y.abs() < step.x * MAX_SLOPE)
        .collect();
    steps.sort_by(|a, b| (a.y / a.x).total_cmp(&(b.y / b.x)));
    let mut rest = steps.iter().map(|step| step.x).sum::<f64>() / 2.0;
    let middle_step = steps.iter().find(|step| {
        rest -= step.x;
        rest <= 0.0
    });
    middle_step.map_or(0.0, |step| step.y / step.x)
}

/// Words that are read together, from the left. It is never empty.
struct Cell(Vec<Fragment>);

impl Cell {
    fn first(&self) -> &Fragment {
        &self.0[0]
    }

    fn last(&self) -> &Fragment {
        &self.0[self.0.len() - 1]
    }

    fn left(&self) -> f64 {
        self.first().start.x
    }

    fn right(&self) -> f64 {
        self.last().end.x
    }

    fn length(&self) -> usize {
        let letters: usize = self.0.iter().map(|word| word.text.chars().count()).sum();
        letters + self.0.len() - 1
    }

    fn goes_on_with(&self, next: &Fragment, cell_gap: f64) -> bool {
        next.boundary != Boundary::Cell
            && self.last().is_level_with(next)
            && (-MAX_OVERLAP..cell_gap).contains(&self.last().gap_to(next))
    }

    /// Adds a word that was drawn at another time. It may finish this cell's last word, as when
    /// each font is drawn in turn, but a number that stands close is a number of its own.
    fn push_or_join(&mut self, next: Fragment) {
        match self.0.last_mut() {
            Some(last)
                if last.origin == WordOrigin::Text
                    && last.touches(&next)
                    && last.gap_to(&next) < WORD_GAP / 2.0
                    && !next.text.starts_with(char::is_numeric) =>
            {
                last.append(&next);
            }
            _ => self.0.push(next),
        }
    }

    /// Where a cell fits between this one's words, as a value does in the gap of a form.
    fn gap_for(&self, inner: &Self) -> Option<usize> {
        let at = self.0.partition_point(|word| word.start.x < inner.left());
        let before = &self.0[at.checked_sub(1)?];
        let after = self.0.get(at)?;
        let gaps = [before.gap_to(inner.first()), inner.last().gap_to(after)];
        gaps.iter().all(|&gap| gap > -WORD_GAP).then_some(at)
    }
}

/// Joining in drawing order first keeps texts that overlap from being shuffled together.
fn cells(words: Vec<Fragment>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    for word in words {
        match cells.last_mut() {
            Some(cell) if cell.goes_on_with(&word, CELL_GAP) => cell.0.push(word),
            _ => cells.push(Cell(vec![word])),
        }
    }
    cells
}

/// Rows from the top, each with its cells from the left.
fn rows(mut cells: Vec<Cell>) -> Vec<Vec<Cell>> {
    cells.sort_by(|a, b| a.first().start.y.total_cmp(&b.first().start.y));
    let mut rows: Vec<Vec<Cell>> = Vec::new();
    for cell in cells {
        let is_level = |row: &[Cell]| {
            let ends = [row[0].first(), row[0].last()];
            ends.iter().any(|end| end.is_level_with(cell.first()))
        };
        match rows.last_mut() {
            Some(row) if is_level(row) => row.push(cell),
            _ => rows.push(vec![cell]),
        }
    }
    rows.into_iter().map(joined_from_the_left).collect()
}

fn joined_from_the_left(mut row: Vec<Cell>) -> Vec<Cell> {
    row.sort_by(|a, b| a.left().total_cmp(&b.left()));
    let mut joined: Vec<Cell> = Vec::new();
    for cell in row {
        // OCR lists right-to-left words from the right, so they first meet here.
        let gap = match cell.first().origin {
            WordOrigin::Text => NARROW_CELL_GAP,
            _ => CELL_GAP,
        };
        match joined.last_mut() {
            Some(last) if last.goes_on_with(cell.first(), gap) => {
                let mut words = cell.0.into_iter();
                if let Some(first) = words.next() {
                    last.push_or_join(first);
                }
                last.0.extend(words);
            }
            Some(last) if let Some(at) = last.gap_for(&cell) => drop(last.0.splice(at..at, cell.0)),
            _ => joined.push(cell),
        }
    }
    joined
}

/// The column in which each cell starts: about where it is printed, and past the end of every cell
/// that lies to its left, in whichever row. So what is aligned on the page is aligned in the text.
fn columns(cells: &[&Cell]) -> Vec<usize> {
    let sorted_by = |edge: fn(&Cell) -> f64| {
        let mut order: Vec<_> = (0..cells.len()).collect();
        order.sort_by(|&a, &b| edge(cells[a]).total_cmp(&edge(cells[b])));
        order.into_iter().peekable()
    };
    let margin = cells.iter().map(|it| it.left()).fold(f64::MAX, f64::min);
    let letter = median(cells.iter().map(|it| it.first().em)).map_or(1.0, |em| em * 0.6);

    let mut columns = vec![0; cells.len()];
    let mut ending = sorted_by(Cell::right);
    let mut free = 0;
    for index in sorted_by(Cell::left) {
        let left = cells[index].left();
        while let Some(ended) = ending.next_if(|&other| cells[other].right() < left) {
            free = free.max(columns[ended] + cells[ended].length() + 2);
        }
        #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
        let printed = ((left - margin) / letter).round() as usize;
        columns[index] = printed.max(free).min(MAX_COLUMN);
    }
    columns
}

struct PageWriter {
    page: Page,
    size: Size,
    is_right_to_left: bool,
}

impl PageWriter {
    fn write_block(&mut self, rows: &[Vec<Cell>]) {
        if !self.page.text.is_empty() {
            self.page.text.push('\n');
        }
        let mut columns = columns(&rows.iter().flatten().collect::<Vec<_>>()).into_iter();
        let mut above: Option<&Fragment> = None;
        for row in rows {
            let first = row[0].first();
            if above.is_some_and(|above| first.start.y - above.start.y > above.em + first.em) {
                self.page.text.push('\n');
            }
            above = Some(first);
            let mut end = 0;
            for (cell, column) in row.iter().zip(&mut columns) {
                let least = if end == 0 { 0 } else { 2 };
                let padding = column.saturating_sub(end).max(least);
                self.page.text.extend(std::iter::repeat_n(' ', padding));
                self.write_cell(cell);
                end += padding + cell.length();
            }
            self.page.text.push('\n');
        }
    }

    fn write_cell(&mut self, cell: &Cell) {
        let printed: Vec<_> = cell.0.iter().map(|word| word.text.as_str()).collect();
        let text = &mut self.page.text;
        let cell_start = text.len();
        for (index, word) in bidi::reading_order(&printed, self.is_right_to_left) {
            text.extend((text.len() > cell_start).then_some(' '));
            let start = text.len();
            text.push_str(&word);
            self.page.words.push(Word {
                span: start..text.len(),
                bounds: fractions(cell.0[index].bounds, self.size),
                origin: cell.0[index].origin,
            });
        }
    }
}
