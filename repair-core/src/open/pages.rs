//! From a file's pages to one text, with the words in it.

use repair_files::{Page, WordOrigin};

use crate::issue::PageBox;
use crate::message::{SourceFile, Unread, Word};

const PAGE_BREAK: &str = "\x0c";

pub(super) fn text(pages: &[Page]) -> String {
    let texts: Vec<_> = pages.iter().map(|page| page.text.as_str()).collect();
    texts.join(PAGE_BREAK)
}

/// What a document keeps of these pages, whose [`text`] it has.
pub(super) fn source_file(pages: &[Page], text: &str) -> SourceFile {
    let mut file = SourceFile::default();
    let mut words = Vec::new();
    let mut start = 0;
    for (number, page) in (1..).zip(pages) {
        words.extend(page.words.iter().map(|it| word(it, number, start)));
        file.unread.extend(page.unread.iter().map(|unread| Unread {
            page: number,
            cause: unread.cause.to_string(),
        }));
        file.ocr_pages.extend(page.is_ocr().then_some(number));
        start += page.text.len() + PAGE_BREAK.len();
    }
    file.text = text.into();
    file.words = words.into();
    file
}

/// Whether the file's own text, with any layer of earlier OCR, does not give all that it shows.
pub(super) fn needs_ocr(page: &Page) -> bool {
    !page.unread.is_empty() || page.words.iter().any(|word| confidence(word).is_some())
}

fn word(word: &repair_files::Word, page: usize, page_start: usize) -> Word {
    Word {
        span: page_start + word.span.start..page_start + word.span.end,
        bounds: PageBox {
            page,
            left: PageBox::edge(word.bounds.left),
            top: PageBox::edge(word.bounds.top),
            right: PageBox::edge(word.bounds.right),
            bottom: PageBox::edge(word.bounds.bottom),
        },
        confidence: confidence(word),
        is_doubtful: word.is_doubtful(),
    }
}

#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "it is clamped"
)]
fn confidence(word: &repair_files::Word) -> Option<u8> {
    match word.origin {
        WordOrigin::Ocr { confidence } => Some((confidence.clamp(0.0, 1.0) * 100.0).round() as u8),
        _ => None,
    }
}
