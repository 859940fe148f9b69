use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::issue::{Issues, Mend, Path};
use crate::message::{Document, Reply, Turn, Usage};
use crate::schema::Schema;

/// All that was said and spent on one document. Every outcome carries one, and so does an error.
///
/// ```
/// fn show(transcript: &repair_core::Transcript) {
///     for attempt in transcript.attempts() {
///         println!("{}\n{}", attempt.reply.text, attempt.issues);
///     }
///     println!("{} tokens", transcript.usage().total());
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Transcript(pub(super) Box<Entries>);

#[derive(Clone, Debug)]
pub(super) struct Entries {
    pub schema: Arc<Schema>,
    pub document: Document,
    pub system: String,
    pub turns: Vec<Turn>,
    pub attempts: Vec<Attempt>,
    pub second_readings: Vec<SecondReading>,
    pub samples: Vec<Reply>,
    pub cascade: Option<Transcript>,
    pub parts: Vec<Transcript>,
    pub stretch: Option<Range<usize>>,
    /// Whether this conversation came after `cascade`.
    #[cfg(feature = "extractor")]
    pub is_stronger: bool,
    /// What calls that gave no reply were billed.
    pub lost: Usage,
    /// The text of [`Case::json`](super::Case::json), which keeps key order and every digit.
    pub record: Option<String>,
}

/// One reply of the model, and what was made of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attempt {
    /// Its place among the document's attempts, from 1.
    pub number: u32,
    /// The reply exactly as produced, with its usage, mode and model.
    pub reply: Reply,
    /// The paths that were asked for, when the request was for a patch. Otherwise empty.
    pub patched: Vec<Path>,
    /// The record that the patch gave when merged, as JSON.
    pub merged: Option<String>,
    /// What was wrong with it. Empty for the valid reply and for a refusal.
    pub issues: Issues,
    /// What was changed in it without asking the model.
    pub mends: Vec<Mend>,
}

/// A new conversation on the document, about the values that a repair put in dispute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SecondReading {
    /// The values in dispute.
    pub paths: Vec<Path>,
    /// What the model was asked after the document.
    pub question: String,
    /// What it answered, or `None` if the call failed.
    pub reply: Option<Reply>,
}

impl Transcript {
    pub(crate) fn new(schema: Arc<Schema>, document: Document, system: String) -> Self {
        Self(Box::new(Entries {
            turns: Vec::new(),
            attempts: Vec::new(),
            second_readings: Vec::new(),
            samples: Vec::new(),
            cascade: None,
            parts: Vec::new(),
            stretch: None,
            #[cfg(feature = "extractor")]
            is_stronger: false,
            lost: Usage::default(),
            record: None,
            schema,
            document,
            system,
        }))
    }

    /// The schema that the record was asked for in.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// The document, with any source that was supplied later as further parts.
    pub fn document(&self) -> &Document {
        &self.0.document
    }

    /// The text that values are looked up in, and that evidence spans point into.
    ///
    /// It is `None` for a document with an image or a PDF that has no
    /// [transcript](Document::with_transcript), since a value may stand there unseen.
    pub fn source(&self) -> Option<Cow<'_, str>> {
        self.document().source()
    }

    /// The system prompt.
    pub fn system(&self) -> &str {
        &self.0.system
    }

    /// The whole conversation from the document on, even where requests held only part of it.
    pub fn turns(&self) -> &[Turn] {
        &self.0.turns
    }

    /// Each reply with its issues, in order.
    pub fn attempts(&self) -> &[Attempt] {
        &self.0.attempts
    }

    /// The second readings, which are no attempts and no part of [`turns`](Self::turns).
    pub fn second_readings(&self) -> &[SecondReading] {
        &self.0.second_readings
    }

    /// The other answers that were asked for, to score the record by their agreement with it.
    pub fn samples(&self) -> &[Reply] {
        &self.0.samples
    }

    /// In a cascade, the conversation with the model whose record this is not.
    pub fn cascade(&self) -> Option<&Self> {
        self.0.cascade.as_ref()
    }

    /// For a document that was read in parts, the conversations on them, in the document's order.
    pub fn parts(&self) -> &[Self] {
        &self.0.parts
    }

    /// For a part or an item, the bytes of the whole document that it is about. Its own
    /// [`document`](Self::document) has those, after the headings that they fall under.
    pub fn stretch(&self) -> Option<Range<usize>> {
        self.0.stretch.clone()
    }

    #[cfg(feature = "extractor")]
    pub(crate) fn record(&self) -> Option<&str> {
        self.0.record.as_deref()
    }

    /// The tokens of every call for this document, failed ones that were billed included.
    pub fn usage(&self) -> Usage {
        let attempts = self.attempts().iter().map(|attempt| &attempt.reply);
        let readings = self.second_readings().iter().flat_map(|one| &one.reply);
        let replies = attempts.chain(readings).chain(self.samples());
        let others = self.cascade().into_iter().chain(self.parts());
        let others = self.0.lost + others.map(Self::usage).sum();
        replies.fold(others, |sum, reply| sum + reply.usage)
    }
}
