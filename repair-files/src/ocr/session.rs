//! Has an engine read the pages of one file.

use std::f64::consts::{FRAC_PI_2, PI};
use std::sync::OnceLock;

use hayro_interpret::kurbo::{Affine, Rect, Size, Vec2};
use image::{DynamicImage, GrayImage};

use super::tesseract::Tesseract;
use super::{Ocr, OcrRequest, OcrWord};
use crate::draft::Draft;
use crate::layout::{self, Boundary, Fragment};
use crate::options::OcrChoice;
use crate::{FileError, FileErrorKind, FileOptions, WordOrigin, picture};

/// Pictures are scaled so that the common letter is this many pixels high, as at 250 dpi.
const LETTER_PIXELS: f64 = 21.0;
/// Below this confidence a word is as likely a guess at something that is no print, or lies turned.
const MIN_LEGIBLE: f32 = 0.7;
const MIN_PIXELS: f64 = 2_000_000.0;
const MAX_PIXELS: f64 = 16_000_000.0;
/// Tesseract takes no more than 32,767.
const MAX_SIDE: f64 = 30_000.0;

pub(crate) struct OcrSession<'a> {
    options: &'a FileOptions,
    /// Once the engine turns out to be missing, no more pages are drawn for it.
    missing: OnceLock<FileError>,
}

impl<'a> OcrSession<'a> {
    pub fn new(options: &'a FileOptions) -> Self {
        let missing = OnceLock::new();
        Self { options, missing }
    }

    /// The words of a page, if it needs OCR. `draw` is given the pixels to one of the page's units.
    ///
    /// The outer error is that of drawing, and the inner one the engine's.
    pub fn read(
        &self,
        draft: &Draft,
        draw: impl FnOnce(f64) -> Result<GrayImage, FileError>,
    ) -> Result<Result<Vec<Fragment>, FileError>, FileError> {
        if !draft.needs_ocr() {
            return Ok(Ok(Vec::new()));
        }
        let engine: &dyn Ocr = match &self.options.ocr {
            OcrChoice::Tesseract => &Tesseract,
            OcrChoice::Engine(engine) => &**engine,
            OcrChoice::Off => return Ok(Err(FileError::new(FileErrorKind::NoOcr, "OCR is off"))),
        };
        if let Some(missing) = self.missing.get() {
            return Ok(Err(missing.clone()));
        }
        let words = self.read_upright(engine, &draw(scale_for(draft))?.into(), draft.size);
        if let Err(error) = &words
            && error.kind() == FileErrorKind::NoOcr
        {
            self.missing.get_or_init(|| error.clone());
        }
        Ok(words)
    }

    /// A page that reads badly may lie on its side or its head, so it is also read turned.
    fn read_upright(
        &self,
        engine: &dyn Ocr,
        picture: &DynamicImage,
        page: Size,
    ) -> Result<Vec<Fragment>, FileError> {
        type Turn = fn(&DynamicImage) -> DynamicImage;
        let turns: [(Turn, f64); 3] = [
            (DynamicImage::rotate90, FRAC_PI_2),
            (DynamicImage::rotate270, -FRAC_PI_2),
            (DynamicImage::rotate180, PI),
        ];
        let mut best = self.read_turned(engine, picture, 0.0)?;
        for (turn, angle) in turns {
            if best.is_good() {
                break;
            }
            let turned = self.read_turned(engine, &turn(picture), angle)?;
            if turned.sure_letters() > 2 * best.sure_letters() + 3 {
                best = turned;
            }
        }
        // What is left is in another script, or no print at all. Its guesses would pass for text.
        if !best.is_good() {
            best.words
                .retain(|it| it.confidence >= MIN_LEGIBLE && letters(it) > 1);
        }
        Ok(best.into_fragments(page))
    }

    fn read_turned(
        &self,
        engine: &dyn Ocr,
        picture: &DynamicImage,
        angle: f64,
    ) -> Result<OcrReading, FileError> {
        let words = engine.read(&OcrRequest {
            picture: &picture::encode(picture)?,
            languages: &self.options.languages,
            timeout: self.options.limits.ocr_time,
        })?;
        Ok(OcrReading { words, angle })
    }
}

fn scale_for(draft: &Draft) -> f64 {
    let printed = draft.print.iter().flat_map(|line| &line.letters);
    let printed = printed.map(|letter| letter.size().max_side());
    let unmapped = draft.unmapped.iter().map(|word| 0.6 * word.em);
    let letter = layout::median(printed.chain(unmapped)).unwrap_or(1.0);
    let scale_of = |pixels: f64| (pixels / draft.size.area()).sqrt();
    // Large letters are no reason to shrink a page until the small ones are lost.
    let least = scale_of(MIN_PIXELS).min(1.0);
    let most = scale_of(MAX_PIXELS).min(MAX_SIDE / draft.size.max_side());
    (LETTER_PIXELS / letter).max(least).min(most)
}

/// The words of a picture that was turned clockwise by an angle.
struct OcrReading {
    words: Vec<OcrWord>,
    angle: f64,
}

impl OcrReading {
    /// Single letters are left out, since many look like some letter whichever way they lie.
    fn sure_letters(&self) -> usize {
        let sure = self.words.iter().filter(|it| it.confidence >= MIN_LEGIBLE);
        sure.map(letters).filter(|&count| count > 1).sum()
    }

    fn is_good(&self) -> bool {
        3 * self.sure_letters() >= self.words.iter().map(letters).sum()
    }

    fn into_fragments(self, page: Size) -> Vec<Fragment> {
        let turned = Affine::rotate(self.angle).transform_rect_bbox(page.to_rect());
        let to_page = Affine::rotate(-self.angle) * Affine::translate(turned.origin().to_vec2());
        let rect_of = |word: &OcrWord| {
            let edges = [
                word.bounds.left,
                word.bounds.top,
                word.bounds.right,
                word.bounds.bottom,
            ];
            let [left, top, right, bottom] = edges.map(|edge| f64::from(edge.clamp(0.0, 1.0)));
            let size = Affine::scale_non_uniform(turned.width(), turned.height());
            size.transform_rect_bbox(Rect::new(left, top, right, bottom))
        };
        let heights = self.words.iter().map(|word| rect_of(word).height());
        let common_height = layout::median(heights).unwrap_or_default().max(1.0);
        let fragment = |word: &OcrWord| {
            let rect = rect_of(word);
            // The height of a word depends on its letters, so only a large difference tells its font.
            let is_common = (0.65..1.5).contains(&(rect.height() / common_height));
            let has_own_size = !is_common && letters(word) > 2;
            let em = 1.3
                * if has_own_size {
                    rect.height().max(1.0)
                } else {
                    common_height
                };
            let baseline = rect.center().y + 0.3 * em;
            let text = word.text.replace(char::is_control, " ");
            let fragment = Fragment {
                text: layout::reordered(text.trim()).into_owned(),
                start: to_page * (Vec2::new(rect.x0, baseline)).to_point(),
                end: to_page * (Vec2::new(rect.x1, baseline)).to_point(),
                direction: Vec2::from_angle(-self.angle),
                em,
                bounds: to_page.transform_rect_bbox(rect),
                origin: WordOrigin::Ocr {
                    // NaN becomes 0.
                    confidence: word.confidence.clamp(0.0, 1.0).max(0.0),
                },
                boundary: Boundary::Word,
            };
            (rect.is_finite() && !fragment.is_blank()).then_some(fragment)
        };
        self.words.iter().filter_map(fragment).collect()
    }
}

fn letters(word: &OcrWord) -> usize {
    word.text.chars().filter(|it| it.is_alphanumeric()).count()
}
