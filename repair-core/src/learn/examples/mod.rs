//! Shows the model what a person approved for the most similar document.

mod archive;
mod excerpt;
mod followed;
mod index;

use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;

use crate::evaluate::{Error, Labelled};
use crate::extractor::Extractor;
use archive::Archive;
use followed::Followed;

impl Extractor {
    /// Shows the model the approved record of the most similar document, if one is similar enough.
    ///
    /// The example goes before the document, so the system prompt stays the same. Values are still
    /// grounded on the document alone. It replaces any approved records that were given before.
    ///
    /// ```
    /// use repair_core::evaluate::Labelled;
    /// use repair_core::{Extractor, provider::Scripted};
    ///
    /// let record = serde_json::json!({"shop": "Oak Cafe", "total": 9.5});
    /// let approved = [Labelled::new("r-1", "OAK CAFE\nTOTAL 9.50", record)];
    /// let extractor = Extractor::new(Scripted::new(["{}"])).approved(approved);
    /// ```
    #[must_use]
    pub fn approved(mut self, labelled: impl IntoIterator<Item = impl Borrow<Labelled>>) -> Self {
        let mut archive = Archive::default();
        for labelled in labelled {
            archive.add(labelled.borrow());
        }
        self.settings_mut().approved = Some(Arc::new(archive));
        self
    }

    /// As [`approved`](Self::approved), with the labels that this file holds when each extraction
    /// starts. The file need not exist yet.
    ///
    /// A bad line is an error now. Later it is logged and passed over, so that it stops no pipeline.
    pub fn approved_in(mut self, path: impl AsRef<Path>) -> Result<Self, Error> {
        self.settings_mut().approved = Some(Arc::new(Followed::open(path.as_ref())?));
        Ok(self)
    }
}
