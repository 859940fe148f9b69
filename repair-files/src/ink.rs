//! Finds print without reading it: letter-sized marks that stand in a line.
//!
//! This tells where OCR is needed, and afterwards what OCR has passed over.

use std::ops::Range;

use hayro_interpret::kurbo::{Affine, Rect, Size};

/// A page is looked at in about this many pixels, which is 144 dpi for A4.
const GRID_PIXELS: f64 = 2_000_000.0;
/// Paper and ink are told apart in squares of this many pixels, since light may be uneven.
const TILE: usize = 32;
/// Ink differs from its paper by at least this many of 255 levels.
const MIN_CONTRAST: u8 = 32;
/// The heights of letters, in pixels.
const LETTER_HEIGHTS: Range<f64> = 5.0..200.0;
pub(crate) const MIN_LETTERS_IN_LINE: usize = 4;
/// Print has paper around it, while a QR code is half ink.
const MAX_INK_SHARE: f64 = 0.2;

/// The pixels in which a page is looked at.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// Pixels to one of the page's units.
    pub scale: f64,
    page: Size,
}

/// A part of a [`Grid`].
#[derive(Clone)]
pub(crate) struct Window {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Window {
    pub fn area(&self) -> usize {
        self.columns.len() * self.rows.len()
    }
}

impl Grid {
    pub fn new(page: Size, max_scale: f64) -> Self {
        let scale = (GRID_PIXELS / page.area()).sqrt().min(max_scale);
        // A page that is a mere sliver must not have more rows than a whole one has pixels.
        let scale = scale.min(GRID_PIXELS.sqrt() * 20.0 / page.max_side());
        Self { scale, page }
    }

    /// The pixels of a box on the page.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss)]
    pub fn window(&self, rect: Rect) -> Window {
        let rect = rect.intersect(self.page.to_rect());
        let pixels = rect.scale_from_origin(self.scale).expand();
        Window {
            columns: pixels.x0 as usize..pixels.x1 as usize,
            rows: pixels.y0 as usize..pixels.y1 as usize,
        }
    }
}

/// Where a page has ink: for each row of pixels, the runs of it from the left.
pub(crate) struct Ink {
    grid: Grid,
    rows: Vec<Vec<Range<usize>>>,
    /// Whether the runs follow the marks' true shapes, and not only their boxes.
    is_exact: bool,
}

/// The letters of a line of print, as boxes on the page.
pub(crate) struct PrintedLine {
    pub letters: Vec<Rect>,
}

impl From<Rect> for PrintedLine {
    fn from(letter: Rect) -> Self {
        let letters = vec![letter];
        Self { letters }
    }
}

impl PrintedLine {
    pub fn bounds(&self) -> Rect {
        let first = self.letters[0];
        self.letters.iter().fold(first, |all, it| all.union(*it))
    }
}

impl Ink {
    /// From the grey levels of a window's pixels, row by row. Light print on dark counts too.
    pub fn of_pixels(grid: Grid, window: &Window, grey: &[u8]) -> Self {
        let mut rows = vec![Vec::new(); window.rows.end];
        let width = window.columns.len().max(1);
        let band_rows = rows[window.rows.start.min(window.rows.end)..].chunks_mut(TILE);
        for (band, band_rows) in grey.chunks(width * TILE).zip(band_rows) {
            for left in (0..width).step_by(TILE) {
                let columns = left..(left + TILE).min(width);
                let tile = band.chunks(width).map(|row| &row[columns.clone()]);
                let Some(ink_levels) = ink_levels(tile.clone()) else {
                    continue;
                };
                for (levels, runs) in tile.zip(&mut *band_rows) {
                    for (x, level) in (window.columns.start + left..).zip(levels) {
                        if ink_levels.contains(&u16::from(*level)) {
                            add_run(runs, x..x + 1);
                        }
                    }
                }
            }
        }
        Self {
            grid,
            rows,
            is_exact: true,
        }
    }

    /// From the boxes of small drawn shapes.
    pub fn of_boxes(grid: Grid, mut boxes: Vec<Rect>) -> Self {
        let mut rows = vec![Vec::new(); grid.window(grid.page.to_rect()).rows.end];
        boxes.sort_by(|a, b| a.x0.total_cmp(&b.x0));
        // Shrunk a little, so that letters that nearly touch stay apart.
        let inset = |side: f64| -(0.5 / grid.scale).min(side / 2.1);
        for rect in boxes {
            let window = grid.window(rect.inflate(inset(rect.width()), 0.0));
            for runs in rows.get_mut(window.rows).unwrap_or_default() {
                add_run(runs, window.columns.clone());
            }
        }
        Self {
            grid,
            rows,
            is_exact: false,
        }
    }

    /// The box of all of it on the page.
    pub fn bounds(&self) -> Option<Rect> {
        let rows = self.rows.iter().enumerate();
        let extents = rows.filter_map(|(y, runs)| {
            let extent = runs.first()?.start..runs.last()?.end;
            Some(box_of_run(&extent, y))
        });
        let pixels = extents.reduce(|a, b| a.union(b))?;
        Some(pixels.scale_from_origin(1.0 / self.grid.scale))
    }

    pub fn touches(&self, rect: Rect) -> bool {
        self.pixels_in(&self.grid.window(rect)) > 0
    }

    /// The marks that have the size and form of letters, as boxes on the page.
    pub fn letters(&self) -> Vec<Rect> {
        let is_letter = |blob: &Blob| {
            let size = blob.bounds.size();
            // The bars of a barcode are solid, and few letters are.
            let is_solid = self.is_exact && blob.area > 0.85 * size.area();
            LETTER_HEIGHTS.contains(&size.max_side())
                && size.max_side() <= 8.0 * size.min_side()
                && !is_solid
        };
        let letters = self.blobs().into_iter().filter(is_letter);
        let on_page = |blob: Blob| blob.bounds.scale_from_origin(1.0 / self.grid.scale);
        letters.map(on_page).collect()
    }

    /// The lines in which these of its letters stand.
    pub fn lines(&self, letters: Vec<Rect>) -> Vec<PrintedLine> {
        let mut lines = lines(letters);
        lines.retain(|line| !self.is_exact || self.share_around(line) < MAX_INK_SHARE);
        lines
    }

    /// How much is ink of the space between and around a line's letters.
    #[expect(clippy::cast_precision_loss, reason = "a grid is small")]
    fn share_around(&self, line: &PrintedLine) -> f64 {
        let bounds = line.bounds();
        let around = self
            .grid
            .window(bounds.inset(bounds.size().min_side() / 2.0));
        let mut ink = self.pixels_in(&around);
        let mut area = around.area();
        for letter in line.letters.iter().map(|it| self.grid.window(*it)) {
            ink = ink.saturating_sub(self.pixels_in(&letter));
            area = area.saturating_sub(letter.area());
        }
        ink as f64 / area.max(1) as f64
    }

    fn pixels_in(&self, Window { columns, rows }: &Window) -> usize {
        let runs = self.rows.iter().take(rows.end).skip(rows.start).flatten();
        runs.map(|run| (run.start.max(columns.start)..run.end.min(columns.end)).len())
            .sum()
    }

    /// The marks whose pixels hang together, found by joining the runs of neighbouring rows.
    fn blobs(&self) -> Vec<Blob> {
        let mut blobs: Vec<Blob> = Vec::new();
        let mut above: &[Range<usize>] = &[];
        for (y, runs) in self.rows.iter().enumerate() {
            let first_above = blobs.len() - above.len();
            let mut passed = 0;
            for run in runs {
                let index = blobs.len();
                blobs.push(Blob::of_run(index, run, y));
                passed += above[passed..].partition_point(|it| it.end < run.start);
                let touching = above[passed..].partition_point(|it| it.start <= run.end);
                for other in passed..passed + touching {
                    join(&mut blobs, first_above + other, index);
                }
            }
            above = runs;
        }
        let roots = blobs.into_iter().enumerate();
        let roots = roots.filter(|(index, blob)| blob.parent == *index);
        roots.map(|(_, blob)| blob).collect()
    }
}

/// The grey levels that are ink in a tile: the half of its range that lies away from its mean.
fn ink_levels<'a>(tile: impl Iterator<Item = &'a [u8]>) -> Option<Range<u16>> {
    let mut darkest = u8::MAX;
    let mut lightest = u8::MIN;
    let mut sum = 0;
    let mut count = 0;
    for row in tile {
        count += row.len();
        for &level in row {
            darkest = darkest.min(level);
            lightest = lightest.max(level);
            sum += usize::from(level);
        }
    }
    if lightest.saturating_sub(darkest) < MIN_CONTRAST {
        return None;
    }
    let middle = u16::from(darkest.midpoint(lightest));
    let is_paper_light = sum >= usize::from(middle) * count;
    Some(if is_paper_light {
        0..middle
    } else {
        middle..256
    })
}

fn add_run(runs: &mut Vec<Range<usize>>, run: Range<usize>) {
    match runs.last_mut() {
        Some(last) if run.start <= last.end => last.end = last.end.max(run.end),
        _ => runs.push(run),
    }
}

#[expect(clippy::cast_precision_loss, reason = "a grid is small")]
fn box_of_run(run: &Range<usize>, y: usize) -> Rect {
    Rect::new(run.start as f64, y as f64, run.end as f64, y as f64 + 1.0)
}

/// A node of a union-find forest. A root has the box and area of its whole mark, in pixels.
struct Blob {
    parent: usize,
    bounds: Rect,
    area: f64,
}

impl Blob {
    fn of_run(index: usize, run: &Range<usize>, y: usize) -> Self {
        let bounds = box_of_run(run, y);
        Self {
            parent: index,
            bounds,
            area: bounds.area(),
        }
    }
}

fn join(blobs: &mut [Blob], a: usize, b: usize) {
    let [root, child] = [a, b].map(|mut index| {
        while blobs[index].parent != index {
            blobs[index].parent = blobs[blobs[index].parent].parent;
            index = blobs[index].parent;
        }
        index
    });
    if root != child {
        blobs[child].parent = root;
        blobs[root].bounds = blobs[root].bounds.union(blobs[child].bounds);
        blobs[root].area += blobs[child].area;
    }
}

/// The lines in which letters stand, across the page or down it.
fn lines(letters: Vec<Rect>) -> Vec<PrintedLine> {
    let is_line = |chain: &Vec<Rect>| chain.len() >= MIN_LETTERS_IN_LINE;
    let swap_axes = |rect| Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]).transform_rect_bbox(rect);
    let (across, rest): (Vec<_>, Vec<_>) = chains(letters).into_iter().partition(is_line);
    let down = chains(rest.into_iter().flatten().map(swap_axes).collect());
    // Print seldom runs down a page, and short chains come about by chance.
    let down = down
        .into_iter()
        .filter(|chain| chain.len() >= 2 * MIN_LETTERS_IN_LINE);
    let down = down.map(|chain| chain.into_iter().map(swap_axes).collect());
    let all = across.into_iter().chain(down);
    all.map(|letters| PrintedLine { letters }).collect()
}

/// Links each letter to one on its left that has about its size and shares its top or its bottom.
fn chains(mut letters: Vec<Rect>) -> Vec<Vec<Rect>> {
    letters.sort_by(|a, b| a.x0.total_cmp(&b.x0));
    let mut open: Vec<Vec<Rect>> = Vec::new();
    let mut closed = Vec::new();
    for letter in letters {
        let is_out_of_reach = |last: &Rect| letter.x0 - last.x1 > 1.5 * last.height();
        closed.extend(open.extract_if(.., |chain| chain.last().is_some_and(is_out_of_reach)));
        let leads_here = |last: &Rect| {
            let height = last.height().max(letter.height());
            let offset = (last.y0 - letter.y0).abs().min((last.y1 - letter.y1).abs());
            offset <= 0.2 * height
                && height <= 2.0 * last.height().min(letter.height())
                && letter.center().x > last.x1
        };
        match open.iter_mut().find(|it| it.last().is_some_and(leads_here)) {
            Some(chain) => chain.push(letter),
            None => open.push(vec![letter]),
        }
    }
    closed.extend(open);
    closed
}
