//! The approved documents, and the choice of one.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::excerpt::example;
use super::index::Index;
use crate::learn::labels::Labelled;
use crate::message::{Document, Part};
use crate::repair::{Approved, ApprovedExample, Settings};
use crate::validate::ErasedSchema;

#[derive(Default)]
pub(crate) struct Archive {
    index: Index,
    /// By the index's numbers. `None` for an approval that was taken back.
    entries: Vec<Option<Labelled>>,
}

impl Archive {
    /// Gives the number by which to [`remove`](Self::remove) it.
    pub fn add(&mut self, labelled: &Labelled) -> usize {
        let text = labelled.document.text().unwrap_or_default();
        self.index.add(&text);
        self.entries.push(Some(Labelled {
            // Only text is shown, so images need no room.
            document: Document {
                parts: vec![Part::Text(text.into_owned())],
                markup: labelled.document.markup,
                locale: labelled.document.locale.clone(),
                ..Document::default()
            },
            record: labelled.record.clone(),
            cells: labelled.cells,
            ..Labelled::new("", "", Value::Null)
        }));
        self.entries.len() - 1
    }

    pub fn remove(&mut self, number: usize) {
        self.entries[number] = None;
    }
}

impl Approved for Archive {
    fn example(
        &self,
        document: &Document,
        erased: &dyn ErasedSchema,
        settings: &Settings,
    ) -> Option<ApprovedExample> {
        let text = document.text()?;
        let own = settings.hides_own_label.then(|| letters(&text));
        let is_copy = |entry: &Labelled| {
            own.is_some_and(|own| own == letters(&entry.document.text().unwrap_or_default()))
        };
        let similar = self.index.similar(&text, |it| self.entries[it].is_some());
        let entries = similar.into_iter().flat_map(|it| &self.entries[it]);
        entries.filter(|entry| !is_copy(entry)).find_map(|entry| {
            let mut entry = entry.clone();
            entry.fit(erased.schema()).ok()?;
            example(&entry.document, &entry.record.to_string(), erased, settings)
        })
    }
}

/// The same for a copy that was saved with other spacing, letter case or Unicode form.
fn letters(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    let letters = text.nfkc().filter(|letter| letter.is_alphanumeric());
    (letters.flat_map(char::to_lowercase)).for_each(|letter| letter.hash(&mut hasher));
    hasher.finish()
}
