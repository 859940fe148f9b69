//! Keeps a document's files from making its letter too large.

use super::{Error, ErrorKind, Letter, Store};
use crate::message::{Document, Part, SourceFile};

/// Each failed item of a long list has a letter, and they would all hold the same file. So for
/// those, a larger one is kept by its path, if it has one.
const MAX_REPEATED_BYTES: u64 = 1 << 20;

/// The document as a letter keeps it.
pub(super) fn stored(document: &Document) -> Document {
    let mut stored = document.clone();
    for file in &mut stored.files.0 {
        let Some(original) = &mut file.original else {
            continue;
        };
        let is_part = document.parts.iter().any(|part| match part {
            Part::Image { data, .. } | Part::Pdf { data, .. } => original.data() == Some(data),
            Part::Text(_) => false,
        });
        let is_bulky = file.is_excerpt && original.size() > MAX_REPEATED_BYTES;
        if is_part || (is_bulky && original.path().is_some()) {
            original.drop_data();
        }
    }
    stored
}

/// What makes a file smaller, the least loss first.
pub(crate) const SHRINKINGS: [fn(&mut SourceFile); 2] = [drop_data, drop_boxes];

/// Writes a letter. If it is too large for the store, its files become references, and if it
/// still is, the boxes of its words go too.
pub(crate) async fn write_within_limit(store: &dyn Store, letter: &Letter) -> Result<(), Error> {
    let mut written = store.write(letter).await;
    let mut smaller = None;
    for shrink in SHRINKINGS {
        if !written
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::TooLarge)
        {
            break;
        }
        let smaller = smaller.get_or_insert_with(|| letter.clone());
        let before = smaller.document.files.0.clone();
        smaller.document.files.0.iter_mut().for_each(shrink);
        if smaller.document.files.0 != before {
            written = store.write(smaller).await;
        }
    }
    written
}

fn drop_data(file: &mut SourceFile) {
    if let Some(original) = &mut file.original {
        original.drop_data();
    }
}

/// The doubtful words stay, or a replay would pass the values that rest on them.
fn drop_boxes(file: &mut SourceFile) {
    file.words = file
        .words
        .iter()
        .filter(|word| word.is_doubtful)
        .cloned()
        .collect();
}
