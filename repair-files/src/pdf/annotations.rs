//! What a viewer draws of its own: form fields, and annotations that bring no appearance.

use hayro_interpret::TransformExt;
use hayro_interpret::hayro_syntax::object::dict::keys::{
    ACRO_FORM, ANNOTS, AP, AS, CONTENTS, DA, F, FF, FT, IC, MK, N, NEED_APPEARANCES, OPT, PARENT,
    Q, R, RECT, SUBTYPE, V,
};
use hayro_interpret::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro_interpret::hayro_syntax::page::{Page, Resources};
use hayro_interpret::kurbo::{Affine, Line, Point, Rect, Size, Vec2};

use super::drawing::Glyph;
use super::{content, markup, size_of_page, spelling};
use crate::FileError;
use crate::box_index::BoxIndex;
use crate::budget::Budget;
use crate::layout::Fragment;

/// The flags of an annotation that is hidden, or shown only in print.
const NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
/// Flags of a field.
const MULTILINE: u32 = 1 << 12;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;

/// The width of a letter in ems, as the pictures of pages draw fields in Courier.
pub(super) const LETTER_WIDTH: f64 = 0.6;
/// Fields lie in trees, which a broken file may close to a ring.
const MAX_FIELD_DEPTH: usize = 32;

#[derive(Default)]
pub(super) struct Annotations {
    /// Texts that a viewer draws from their values, whatever appearance the file has kept.
    pub texts: Vec<FieldText>,
    /// Check boxes and radio buttons, each with its box.
    ticks: Vec<(Rect, Fragment)>,
    pub strikes: Vec<Line>,
    /// Filled rectangles.
    covers: Vec<Rect>,
    /// Why an appearance that the file has cannot be drawn whole.
    pub damage: Option<&'static str>,
}

pub(super) struct FieldText {
    pub bounds: Rect,
    pub words: Vec<Fragment>,
}

impl Annotations {
    pub fn of(page: &Page<'_>, budget: &Budget) -> Result<Self, FileError> {
        let mut all = Self::default();
        let Some(annotations) = page.raw().get::<Array<'_>>(ANNOTS) else {
            return Ok(all);
        };
        let catalog = page.xref().get::<Dict<'_>>(page.xref().root_id());
        let form: Dict<'_> = catalog.and_then(|it| it.get(ACRO_FORM)).unwrap_or_default();
        let to_page = page.initial_transform(true).to_kurbo();
        for dict in annotations.iter::<Dict<'_>>() {
            budget.check_time()?;
            let Some([x0, y0, x1, y1]) = dict.get::<[f64; 4]>(RECT) else {
                continue;
            };
            let annotation = Annotation {
                rect: Rect::new(x0, y0, x1, y1).abs(),
                dict,
                form: &form,
                to_page,
            };
            let is_on_page = annotation
                .bounds()
                .intersect(size_of_page(page).to_rect())
                .area()
                > 0.0;
            if is_on_page && annotation.dict.get::<u32>(F).unwrap_or(0) & NOT_SHOWN == 0 {
                all.add(&annotation, page.resources(), budget)?;
            }
        }
        Ok(all)
    }

    /// Takes out the glyphs that are covered, and those of appearances that a viewer draws anew.
    pub fn remove_hidden(&self, glyphs: &mut Vec<Glyph>, page: Size) {
        let texts = self.texts.iter().map(|text| text.bounds);
        let ticks = self.ticks.iter().map(|(frame, _)| *frame);
        let redrawn = BoxIndex::new(page.height, texts.chain(ticks));
        let covers = BoxIndex::new(page.height, self.covers.iter().copied());
        glyphs.retain(|glyph| {
            let middle = glyph.probes[1];
            !(covers.covers(middle) || glyph.is_annotation && redrawn.covers(middle))
        });
    }

    pub fn into_words(self) -> impl Iterator<Item = Fragment> {
        let texts = self.texts.into_iter().flat_map(|text| text.words);
        texts.chain(self.ticks.into_iter().map(|(_, tick)| tick))
    }

    fn add<'a>(
        &mut self,
        annotation: &Annotation<'a, '_>,
        resources: &Resources<'a>,
        budget: &Budget,
    ) -> Result<(), FileError> {
        let dict = &annotation.dict;
        let has_appearance = annotation.appearance().is_some();
        let damage = match annotation.appearance() {
            Some(Object::Stream(form)) => content::check_form(form, resources, budget)?,
            _ => None,
        };
        let is_redrawn = !has_appearance
            || damage.is_some()
            || annotation.form.get(NEED_APPEARANCES) == Some(true);
        let field_type = annotation.inherited::<Name<'_>>(FT);
        let subtype = dict.get::<Name<'_>>(SUBTYPE);
        let mut text = None;
        match (subtype.as_deref(), field_type.as_deref()) {
            (Some(b"Widget"), Some(b"Btn")) if !annotation.has_flag(PUSH_BUTTON) => {
                let frame = annotation.bounds();
                let direction = annotation.direction();
                let tick = markup::tick(frame, direction, annotation.is_ticked());
                self.ticks.push((frame, tick));
            }
            (Some(b"Widget"), Some(b"Tx" | b"Ch")) if is_redrawn => text = Some(annotation.value()),
            _ if has_appearance => self.damage = self.damage.or(damage),
            (Some(b"FreeText"), _) => text = dict.get(CONTENTS).map(|it| text_of(&it)),
            (Some(b"StrikeOut"), _) => self.strikes.extend(annotation.struck_lines()),
            (Some(b"Square"), _) if annotation.is_filled() => self.covers.push(annotation.bounds()),
            _ => {}
        }
        if let Some(text) = text {
            // Many fields can share one long value, and each letter may become a word.
            budget.spend((text.len() * size_of::<Fragment>()) as u64)?;
            self.texts.push(FieldText {
                bounds: annotation.bounds(),
                words: annotation.typeset(&text),
            });
        }
        Ok(())
    }
}

struct Annotation<'a, 'f> {
    dict: Dict<'a>,
    form: &'f Dict<'a>,
    /// In the file's coordinates.
    rect: Rect,
    to_page: Affine,
}

impl<'a> Annotation<'a, '_> {
    fn bounds(&self) -> Rect {
        self.to_page.transform_rect_bbox(self.rect)
    }

    /// An entry of the field, of its ancestors, or of the form.
    fn inherited<T: TryFrom<Object<'a>>>(&self, key: &[u8]) -> Option<T> {
        let ancestors = std::iter::successors(Some(self.dict.clone()), |it| it.get(PARENT));
        let mut ancestors = ancestors.take(MAX_FIELD_DEPTH).chain([self.form.clone()]);
        ancestors
            .find_map(|it| it.get::<Object<'a>>(key))?
            .try_into()
            .ok()
    }

    fn has_flag(&self, flag: u32) -> bool {
        self.inherited::<u32>(FF).unwrap_or(0) & flag != 0
    }

    fn appearance(&self) -> Option<Object<'a>> {
        self.dict.get::<Dict<'_>>(AP)?.get(N)
    }

    fn is_ticked(&self) -> bool {
        let state = self.dict.get::<Name<'_>>(AS).or_else(|| self.inherited(V));
        state.is_some_and(|state| {
            // The buttons of a group share their value, and each has a picture for its own.
            let is_own = match self.appearance() {
                Some(Object::Dict(states)) => states.contains_key(&*state),
                _ => true,
            };
            is_own && !matches!(&*state, b"Off" | b"")
        })
    }

    fn is_filled(&self) -> bool {
        let color = self.dict.get::<Array<'_>>(IC);
        color.is_some_and(|color| color.raw_iter().next().is_some())
            && self
                .dict
                .get::<f64>(b"CA")
                .is_none_or(|opacity| opacity >= 1.0)
    }

    /// The value as it is shown. A choice may store a code for what it shows.
    fn value(&self) -> String {
        let value = self
            .inherited::<Object<'_>>(V)
            .filter(|_| !self.has_flag(PASSWORD));
        let values = match value {
            Some(Object::Array(values)) => values.iter::<Object<'_>>().collect(),
            value => Vec::from_iter(value),
        };
        let options = self.inherited::<Array<'_>>(OPT);
        let shown = |value: &Object<'_>| {
            let code = text_of(value);
            let mut pairs = options
                .iter()
                .flat_map(Array::iter::<Object<'_>>)
                .filter_map(|it| {
                    let pair = it.into_array()?;
                    let mut pair = pair.iter::<Object<'_>>().map(|it| text_of(&it));
                    pair.next().zip(pair.next())
                });
            pairs
                .find(|pair| pair.0 == code)
                .map_or(code, |pair| pair.1)
        };
        values.iter().map(shown).collect::<Vec<_>>().join("\n")
    }

    /// The middle line of each quadrilateral that a strike-out marks.
    fn struck_lines(&self) -> Vec<Line> {
        let numbers: Vec<f64> = self.dict.get(b"QuadPoints").unwrap_or_default();
        let around = |quad: &[f64]| {
            let corners = quad.chunks_exact(2).map(|it| Point::new(it[0], it[1]));
            corners.fold(Rect::new(quad[0], quad[1], quad[0], quad[1]), |all, it| {
                all.union_pt(it)
            })
        };
        let mut rects: Vec<_> = numbers.chunks_exact(8).map(around).collect();
        rects.extend(rects.is_empty().then_some(self.rect));
        let middle = |it: Rect| Line::new((it.x0, it.center().y), (it.x1, it.center().y));
        rects
            .into_iter()
            .map(|it| self.to_page * middle(it))
            .collect()
    }

    /// The size of the field as its text runs, and the way from its top left corner to the page.
    fn frame(&self) -> (Size, Affine) {
        let degrees = self
            .dict
            .get::<Dict<'_>>(MK)
            .and_then(|it| it.get::<i32>(R));
        let degrees = degrees.unwrap_or(0);
        let size = match degrees % 180 {
            0 => self.rect.size(),
            _ => Size::new(self.rect.height(), self.rect.width()),
        };
        let to_page = self.to_page
            * Affine::translate(self.rect.center().to_vec2())
            * Affine::rotate(f64::from(degrees).to_radians())
            * Affine::FLIP_Y
            * Affine::translate(-size.to_vec2() / 2.0);
        (size, to_page)
    }

    fn direction(&self) -> Vec2 {
        let [x, y, ..] = self.frame().1.as_coeffs();
        Vec2::new(x, y)
    }

    /// The size that the field's default appearance sets with `Tf`. Zero leaves it to the viewer.
    fn font_size(&self) -> Option<f64> {
        let operators = self.inherited::<object::String<'_>>(DA)?;
        let operators = String::from_utf8_lossy(operators.as_bytes());
        let size = operators
            .split_once("Tf")?
            .0
            .split_whitespace()
            .next_back()?;
        size.parse().ok().filter(|&size| size >= 1.0)
    }

    /// Sets the text in the field's box, in a font small enough for it to fit.
    #[expect(clippy::cast_precision_loss, reason = "these are counts of letters")]
    fn typeset(&self, text: &str) -> Vec<Fragment> {
        let (size, to_page) = self.frame();
        let largest = self.font_size().unwrap_or(11.0).min(size.height);
        let wraps = self.has_flag(MULTILINE) || self.inherited::<Name<'_>>(FT).is_none();
        let max_letters = if wraps {
            size.width / largest / 0.5
        } else {
            f64::MAX
        };
        let mut lines: Vec<String> = Vec::new();
        for paragraph in text.split(['\r', '\n']) {
            let mut length = f64::INFINITY;
            for word in paragraph.split_whitespace() {
                let letters = word.chars().count() as f64;
                length += 1.0 + letters;
                match lines.last_mut() {
                    Some(line) if length <= max_letters => line.extend([" ", word]),
                    _ => {
                        lines.push(word.into());
                        length = letters;
                    }
                }
            }
        }

        let em = largest.min(size.height / lines.len() as f64);
        let top = if wraps {
            0.0
        } else {
            (size.height - em * lines.len() as f64) / 2.0
        };
        let alignment = f64::from(self.inherited::<u8>(Q).unwrap_or(0).min(2)) / 2.0;
        let mut words = Vec::new();
        for (row, line) in lines.iter().map(|it| spelling::printed(it)).enumerate() {
            let letters = line.chars().count() as f64;
            let letter = (LETTER_WIDTH * em).min(size.width / letters);
            let mut x = (size.width - letter * letters) * alignment;
            for word in line.split(' ') {
                let start = to_page * Point::new(x, top + em * (row as f64 + 0.8));
                let width = letter * word.chars().count() as f64;
                words.push(Fragment::word(
                    word.into(),
                    start,
                    self.direction() * width,
                    em,
                ));
                x += width + letter;
            }
        }
        words.retain(|word| word.direction.is_finite());
        words
    }
}

fn text_of(value: &Object<'_>) -> String {
    match value {
        Object::String(text) => spelling::decode_string(text.as_bytes()),
        Object::Stream(text) => spelling::decode_string(&text.decoded_data().unwrap_or_default()),
        Object::Name(name) => String::from_utf8_lossy(name).into_owned(),
        Object::Number(number) => number.as_f64().to_string(),
        _ => String::new(),
    }
}
