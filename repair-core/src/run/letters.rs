//! The letters of a job, whose ids follow from their documents.

use std::collections::HashMap;
use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::dead_letter::{Error, Letter, Store};
use crate::issue::Issues;
use crate::journal::{DocumentIdentity, FieldDigest};
use crate::message::Document;
use crate::provider::BoxFuture;
use crate::repair::{Status, Transcript};

/// Stands in for the store while one document is under way.
#[derive(Default)]
pub(super) struct HeldLetters(Mutex<Vec<Letter>>);

impl HeldLetters {
    /// The letter of a record, if it has one.
    pub fn of_record(&self, identity: DocumentIdentity) -> Vec<Letter> {
        let mut letters = mem::take(&mut *self.letters());
        for letter in &mut letters {
            letter.event_id = identity.letter_id();
        }
        letters
    }

    /// The letters of a listing. Its parts end in any order, so each is named by the lines that it
    /// is about, and numbered only among those about the same text.
    pub fn of_listing(&self, identity: DocumentIdentity) -> Vec<Letter> {
        let mut letters = mem::take(&mut *self.letters());
        let mut counts = HashMap::<_, u32>::new();
        for letter in &mut letters {
            let start = FieldDigest::default()
                .add(letter.status.as_str())
                .add(letter.record.as_deref().unwrap_or_default());
            let parts = letter.document.parts.iter();
            let digest = parts.fold(start, FieldDigest::add_part).finish() >> 64;
            let count = counts.entry(digest).or_default();
            *count += 1;
            letter.event_id = format!("{identity}-{digest:016x}-{count}");
        }
        letters
    }

    fn letters(&self) -> MutexGuard<'_, Vec<Letter>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for HeldLetters {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        self.letters().push(letter.clone());
        Box::pin(async { Ok(()) })
    }
}

pub(super) fn error_letter(id: &str, transcript: &Transcript, reason: &str) -> Letter {
    let mut letter = Letter::of(transcript, Status::Error);
    id.clone_into(&mut letter.event_id);
    reason.clone_into(&mut letter.last_error);
    letter
}

/// The letter with only its document's id, for a store that cannot take more.
pub(super) fn without_content(mut letter: Letter) -> Letter {
    letter.document = Document {
        id: letter.document.id,
        ..Document::default()
    };
    letter.raw_prompt.clear();
    letter.history.clear();
    letter.answers.clear();
    letter.second_readings.clear();
    letter.warnings = Issues::new();
    letter.record = None;
    letter
}
