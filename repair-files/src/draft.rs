//! A page before OCR, and how what OCR reads completes it.

use hayro_interpret::kurbo::{Rect, Size};

use crate::box_index::BoxIndex;
use crate::ink::{MIN_LETTERS_IN_LINE, PrintedLine};
use crate::layout::{self, Fragment};
use crate::{FileError, FileErrorKind, Page, Unread};

/// A line of this many marks is surely print. Shorter ones also come about in logos and photos.
const MIN_LETTERS_IN_SURE_LINE: usize = 8;

pub(crate) struct Draft {
    pub size: Size,
    pub words: Vec<Fragment>,
    /// Words with glyphs for which the font gives no text.
    pub unmapped: Vec<Fragment>,
    /// Print in pictures and shapes for which there is no word.
    pub print: Vec<PrintedLine>,
    /// The box of all ink in pictures and small shapes, be it print or not.
    #[cfg_attr(not(feature = "ocr"), expect(dead_code))]
    pub inked: Option<Rect>,
    /// The boxes of glyphs that are struck out, which OCR must not bring back.
    pub struck: Vec<Rect>,
}

impl Draft {
    pub fn needs_ocr(&self) -> bool {
        !self.print.is_empty() || !self.unmapped.is_empty()
    }

    /// The part of the page outside which OCR has nothing to find.
    #[cfg(feature = "ocr")]
    pub fn region_for_ocr(&self) -> Rect {
        let unmapped = self.unmapped.iter().map(|word| word.bounds.inset(word.em));
        let region = unmapped.chain(self.inked).reduce(|a, b| a.union(b));
        region
            .unwrap_or_default()
            .inset(self.size.min_side() / 50.0)
    }

    /// Lays out the page with what OCR has read of it. `place` names the page in messages.
    pub fn finish(mut self, ocr: Result<Vec<Fragment>, FileError>, place: &str) -> Page {
        let why = match ocr {
            Ok(read) => {
                self.add(read);
                let message =
                    "OCR could not read it. It may be faint, or in a language that was not named";
                FileError::new(FileErrorKind::Illegible, message)
            }
            Err(error) => error,
        };
        let unread = |what: String, bounds: Option<Rect>| {
            Some(Unread {
                bounds: Some(layout::fractions(bounds?, self.size)),
                cause: FileError::new(why.kind(), format!("{what}: {why}")),
            })
        };
        let print = self.print.iter().map(PrintedLine::bounds);
        let unmapped = self.unmapped.iter().map(|word| word.bounds);
        let unread = [
            unread(
                format!("{place} shows print that has no text layer"),
                print.reduce(|a, b| a.union(b)),
            ),
            unread(
                format!("the fonts on {place} give no text for some glyphs"),
                unmapped.reduce(|a, b| a.union(b)),
            ),
        ];
        self.words.append(&mut self.unmapped);
        Page {
            unread: unread.into_iter().flatten().collect(),
            ..layout::page(self.words, self.size)
        }
    }

    /// Takes the words that the page had no text for, and keeps only what is still unread.
    fn add(&mut self, mut read: Vec<Fragment>) {
        let known: Vec<_> = self
            .words
            .iter()
            .map(|it| it.bounds)
            .chain(self.struck.drain(..))
            .collect();
        let index = BoxIndex::new(self.size.height, known.iter().copied());
        read.retain(|word| {
            let overlapping = index.overlapping(word.bounds).map(|at| known[at]);
            let alike = overlapping.filter(|it| !dwarfs(*it, word.bounds));
            let shared: f64 = alike.map(|it| it.intersect(word.bounds).area()).sum();
            shared < word.bounds.area() / 2.0
        });

        let index = BoxIndex::new(self.size.height, read.iter().map(|word| word.bounds));
        let middle = |word: &Fragment| word.bounds.inset(-word.bounds.size().min_side() / 4.0);
        self.unmapped
            .retain(|word| index.overlapping(middle(word)).next().is_none());
        self.words.append(&mut read);
        self.print = lines_without_words(&self.print, &self.words, self.size);
        self.print
            .retain(|line| line.letters.len() >= MIN_LETTERS_IN_SURE_LINE);
    }
}

/// A watermark lies over much print, and stands for none of it.
fn dwarfs(word: Rect, print: Rect) -> bool {
    word.size().min_side() > 5.0 * print.height()
}

/// What is left of the lines when the letters that lie under a word are taken out.
pub(crate) fn lines_without_words(
    lines: &[PrintedLine],
    words: &[Fragment],
    page: Size,
) -> Vec<PrintedLine> {
    if lines.is_empty() {
        return Vec::new();
    }
    let reach = |word: &Fragment| word.bounds.inset(0.2 * word.em);
    let index = BoxIndex::new(page.height, words.iter().map(reach));
    let is_unread = |letter: &&Rect| {
        let mut over_it = index.at(letter.center());
        over_it.all(|at| dwarfs(words[at].bounds, **letter))
    };
    let rest = lines.iter().map(|line| PrintedLine {
        letters: line.letters.iter().filter(is_unread).copied().collect(),
    });
    rest.filter(|line| line.letters.len() >= MIN_LETTERS_IN_LINE)
        .collect()
}
