//! Sorts what a page draws into the text that it shows and the print that only OCR can read.

use hayro_interpret::kurbo::{Point, Rect, Size};

use super::annotations::Annotations;
use super::drawing::{Drawing, Figure, FigureForm, Glyph, GlyphMode, Layer, LayerContent};
use super::visibility::Visibility;
use super::{markup, raster, spelling, words};
use crate::box_index::BoxIndex;
use crate::budget::Budget;
use crate::draft::{self, Draft};
use crate::ink::{Ink, PrintedLine};
use crate::layout::Fragment;
use crate::{FileError, WordOrigin};

/// An OCR layer may lack one in this many of its scan's letters, for specks and signatures.
const LETTERS_PER_LACKING: usize = 10;

/// Whether the text of a page depends on what is in its pictures.
pub(super) fn needs_pictures(drawing: &Drawing) -> bool {
    let text = TextPlaces::of(drawing);
    let mut pictures = drawing.layers.iter().filter(|layer| layer.is_picture());
    pictures.any(|picture| !text.has_as_logo(picture.bounds))
}

/// A drawing must have its pictures decoded, if it [`needs_pictures`].
pub(super) fn draft(
    mut drawing: Drawing,
    annotations: Annotations,
    budget: &Budget,
) -> Result<Draft, FileError> {
    let text_places = TextPlaces::of(&drawing);
    let mut glyphs = std::mem::take(&mut drawing.glyphs);
    let size = drawing.size;
    let visibility = Visibility::of(&drawing);

    annotations.remove_hidden(&mut glyphs, size);
    let is_invisible = |glyph: &mut Glyph| glyph.mode == GlyphMode::Invisible;
    let invisible: Vec<_> = glyphs.extract_if(.., is_invisible).collect();
    let mut glyphs = keep(glyphs, budget, |glyph| visibility.shows_glyph(glyph))?;
    let figures = keep(&drawing.figures, budget, |it| visibility.shows_figure(it))?;

    let mut strikes = markup::lines(&figures);
    strikes.extend(&annotations.strikes);
    let struck = markup::strike_out(&mut glyphs, &strikes, size.height);
    let mut words = words::join(glyphs, &drawing);
    words.extend(annotations.into_words());
    words.extend(markup::drawn_ticks(&figures, &words, size.height));

    let artwork = Artwork::of(&drawing, &figures, &text_places, &visibility);
    let mut layer = words::join(invisible, &drawing);
    // A scan that is all of its page and shows us no print may be faint, so its layer is believed.
    let is_faint = words.is_empty() && artwork.lines.is_empty();
    layer = keep(layer, budget, |word| {
        let is_on_scan = visibility.shows_picture(word.bounds.center());
        is_on_scan && (is_faint || artwork.pictures.touches(word.bounds))
            || artwork.shapes.touches(word.bounds)
    })?;
    let has_layer = !layer.is_empty();
    words.extend(layer.into_iter().map(|word| Fragment {
        origin: WordOrigin::OcrLayer,
        ..word
    }));

    let letters = |lines: &[PrintedLine]| lines.iter().map(|it| it.letters.len()).sum::<usize>();
    let mut print = draft::lines_without_words(&artwork.lines, &words, size);
    if has_layer && letters(&print) * LETTERS_PER_LACKING <= letters(&artwork.lines) {
        print.clear();
    }
    if words.is_empty() && print.is_empty() {
        print = artwork
            .all_letters
            .into_iter()
            .map(PrintedLine::from)
            .collect();
    }
    let inked = [artwork.pictures.bounds(), artwork.shapes.bounds()];
    Ok(Draft {
        size,
        unmapped: take_unmapped(&mut words),
        words,
        print,
        inked: inked.into_iter().flatten().reduce(|a, b| a.union(b)),
        struck,
    })
}

/// Takes out the words that have unknown glyphs. Among known words, a lone one is a bullet or icon.
fn take_unmapped(words: &mut Vec<Fragment>) -> Vec<Fragment> {
    let is_unknown = |word: &Fragment| word.text.contains(spelling::UNKNOWN);
    let are_most_known = 2 * words.iter().filter(|it| is_unknown(it)).count() <= words.len();
    let is_symbol = |word: &Fragment| are_most_known && word.text.chars().count() == 1;
    words
        .extract_if(.., |word| is_unknown(word) && !is_symbol(word))
        .collect()
}

/// Filters with an eye on the clock, since a page can have very many things in one place.
fn keep<T>(
    all: impl IntoIterator<Item = T>,
    budget: &Budget,
    is_kept: impl Fn(&T) -> bool,
) -> Result<Vec<T>, FileError> {
    let mut kept = Vec::new();
    for (count, item) in all.into_iter().enumerate() {
        if count % 64 == 0 {
            budget.check_time()?;
        }
        kept.extend(is_kept(&item).then_some(item));
    }
    Ok(kept)
}

/// Where a page paints text.
struct TextPlaces {
    page: Size,
    glyphs: BoxIndex,
}

impl TextPlaces {
    fn of(drawing: &Drawing) -> Self {
        let is_text = |it: &&Glyph| it.mode == GlyphMode::Painted && !it.fragment.is_blank();
        let middle = |glyph: &Glyph| Rect::from_origin_size(glyph.probes[1], Size::ZERO);
        let middles = drawing.glyphs.iter().filter(is_text).map(middle);
        Self {
            page: drawing.size,
            glyphs: BoxIndex::new(drawing.size.height, middles),
        }
    }

    /// Whether a box is small, has no text on it, and stands at the head or the foot of the text.
    /// Nearly every letter has such a logo, and reading it takes many times as long as the rest.
    fn has_as_logo(&self, bounds: Rect) -> bool {
        let has_text = |rect: Rect| self.glyphs.overlapping(rect).next().is_some();
        let page = self.page.to_rect();
        let below_running_head = Point::new(bounds.x0, page.height() / 20.0);
        let is_at_head =
            bounds.y0 < page.height() / 8.0 && !has_text(bounds.union_pt(below_running_head));
        let is_at_foot = bounds.y0 > page.height() * 7.0 / 8.0 && !has_text(bounds);
        bounds.area() < page.area() / 16.0
            && bounds.width() < page.width() / 2.0
            && (is_at_head || is_at_foot)
            && has_text(page)
    }
}

/// The ink of a page that is no text of the file.
struct Artwork {
    pictures: Ink,
    shapes: Ink,
    all_letters: Vec<Rect>,
    lines: Vec<PrintedLine>,
}

impl Artwork {
    fn of(
        drawing: &Drawing,
        figures: &[&Figure],
        text: &TextPlaces,
        visibility: &Visibility<'_>,
    ) -> Self {
        let rasters = drawing.layers.iter().filter_map(
            |Layer {
                 content, bounds, ..
             }| {
                match content {
                    LayerContent::Picture(raster) if !text.has_as_logo(*bounds) => Some(raster),
                    _ => None,
                }
            },
        );
        let pictures = raster::ink(&rasters.collect::<Vec<_>>(), drawing.grid);
        let mut in_pictures = pictures.letters();
        in_pictures.retain(|letter| visibility.shows_picture(letter.center()));

        let parts = figures.iter().filter(|it| may_be_part_of_letter(it));
        let shapes = Ink::of_boxes(drawing.grid, parts.map(|it| it.bounds).collect());
        let in_shapes = shapes.letters();

        let mut lines = shapes.lines(in_shapes.clone());
        lines.retain(|line| !text.has_as_logo(line.bounds()));
        lines.extend(pictures.lines(in_pictures.clone()));
        Self {
            pictures,
            shapes,
            all_letters: [in_pictures, in_shapes].concat(),
            lines,
        }
    }
}

/// Rules, boxes and bars are not. Tiny filled boxes are, since bitmap fonts are drawn with them.
fn may_be_part_of_letter(figure: &Figure) -> bool {
    match figure.form {
        FigureForm::Closed | FigureForm::Open => true,
        FigureForm::Line(_) | FigureForm::Rectangle => {
            !figure.is_stroked && figure.bounds.height() < 1.5 && figure.bounds.width() < 16.0
        }
    }
}
