//! Work that is safe to kill and to run again.
//!
//! A [`Job`] knows each document by its [`DocumentIdentity`], so doing one twice leaves one letter.
//! With a [`RunJournal`] it pays for no reply twice either.

mod letters;
mod waiting;

use std::collections::HashSet;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use self::letters::{HeldLetters, error_letter};
use self::waiting::WaitingLetters;
use crate::chunked::Listing;
use crate::dead_letter::{self, Letter, Store, write_within_limit};
use crate::driver::{Error, ErrorKind};
use crate::extractor::Extractor;
use crate::journal::Replies;
pub use crate::journal::{DocumentIdentity, ParseIdentityError, RunJournal};
use crate::message::Document;
use crate::repair::{Outcome, Transcript};
use crate::schema::Schema;
use crate::validate::Extractable;

/// An [`Extractor`] for documents that may come again, as after a kill or from a queue.
///
/// A letter's id follows from its document's identity, so the store keeps one however often the
/// document is done. A document that ends in an [`Error`] has a letter too, with the status
/// [`Error`](crate::Status::Error). Once a later try has succeeded, [`finish`](Self::finish) settles
/// that letter, as it does the letter of a document that has since become valid.
///
/// Clones are cheap, and are the same job.
///
/// ```no_run
/// use repair_core::run::{DocumentIdentity, Job, RunJournal};
/// use repair_core::{Document, Extractable, Extractor, Schema};
/// # #[derive(Extractable)] struct Crate { kg: u32 }
///
/// # async fn run(extractor: Extractor, documents: Vec<Document>) -> Result<(), Box<dyn std::error::Error>> {
/// let job = Job::start(&extractor, Some(RunJournal::open("nightly.journal")?)).await?;
/// for document in documents {
///     let identity = DocumentIdentity::of(&Schema::of::<Crate>(), &document);
///     let outcome = job.extract::<Crate>(identity, document).await;
///     // Store the outcome under its identity, so that a second time is harmless.
/// }
/// job.finish().await?;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Job {
    pub(crate) extractor: Extractor,
    pub(crate) journal: Option<RunJournal>,
    waiting: Arc<Mutex<WaitingLetters>>,
}

impl Job {
    /// Starts a job, and looks in the extractor's store for the letters of earlier ones.
    ///
    /// With a journal, a request that the same model has answered there is not sent again.
    pub async fn start(extractor: &Extractor, journal: Option<RunJournal>) -> Result<Self, Error> {
        let waiting = match &extractor.driver.store {
            Some(store) => WaitingLetters::in_store(&**store).await?,
            None => WaitingLetters::default(),
        };
        Ok(Self {
            extractor: extractor.clone(),
            journal,
            waiting: Arc::new(Mutex::new(waiting)),
        })
    }

    /// [Extracts](Extractor::extract) a `T` from the document that has this identity.
    pub async fn extract<T: Extractable>(
        &self,
        identity: DocumentIdentity,
        document: impl Into<Document>,
    ) -> Result<Outcome<T>, Error> {
        let (extractor, held) = self.extractor_for(identity);
        let result = extractor.extract(document).await;
        self.conclude(identity, result, held.of_record(identity))
            .await
    }

    /// [`extract`](Self::extract), for a schema that is known only at run time.
    pub async fn extract_json(
        &self,
        schema: &Schema,
        identity: DocumentIdentity,
        document: impl Into<Document>,
    ) -> Result<Outcome<Value>, Error> {
        let (extractor, held) = self.extractor_for(identity);
        let result = extractor.extract_json(schema, document).await;
        self.conclude(identity, result, held.of_record(identity))
            .await
    }

    /// [Extracts every](Extractor::extract_all) `T` that the document lists. Give it a
    /// [`listed`](DocumentIdentity::listed) identity.
    ///
    /// A listing with [errors](Listing::errors) is to be tried again, so it has only the letter of an
    /// error. Its items get theirs once no call fails.
    pub async fn extract_all<T: Extractable>(
        &self,
        identity: DocumentIdentity,
        document: impl Into<Document>,
    ) -> Result<Listing<T>, Error> {
        let (extractor, held) = self.extractor_for(identity);
        let result = extractor.extract_all(document).await;
        self.conclude(identity, result, held.of_listing(identity))
            .await
    }

    /// [`extract_all`](Self::extract_all), for items of a schema that is known only at run time.
    pub async fn extract_all_json(
        &self,
        item: &Schema,
        identity: DocumentIdentity,
        document: impl Into<Document>,
    ) -> Result<Listing<Value>, Error> {
        let (extractor, held) = self.extractor_for(identity);
        let result = extractor.extract_all_json(item, document).await;
        self.conclude(identity, result, held.of_listing(identity))
            .await
    }

    /// Writes the letter of an input that gave no document, such as a damaged file. The letter's
    /// document has this `id`, and no parts.
    ///
    /// Mending changes its content, so it goes by an identity of its `place`, as made from its path.
    /// [Mark](Self::mark_done) that as done once the input can be read.
    pub async fn report_unreadable(
        &self,
        schema: &Schema,
        place: DocumentIdentity,
        content: DocumentIdentity,
        id: &str,
        reason: &str,
    ) -> Result<(), Error> {
        let document = Document::default().with_id(id);
        let settings = &self.extractor.driver.settings;
        let transcript = Transcript::new(&Arc::new(schema.clone()), document, settings);
        // A settled id never comes back, and another damaged file may come to the same place.
        let letter_id = format!("{}-{content}", place.error_letter_id());
        self.write_error(&letter_id, &transcript, reason).await?;
        self.waiting().outdate_errors(place, Some(&letter_id));
        Ok(())
    }

    /// Notes that a document needs no further try, so that [`finish`](Self::finish) settles the letter
    /// of its error, if it has one. The job knows this of the documents that it has done itself.
    pub fn mark_done(&self, identity: DocumentIdentity) {
        self.waiting().outdate_errors(identity, None);
    }

    /// Settles the letters of errors whose documents have been done since, and those of documents that
    /// have become valid, unless a person has decided them. Most stores are read whole for that, so
    /// call it at the end, or now and then in a job that has none.
    pub async fn finish(&self) -> Result<(), Error> {
        let outdated = self.waiting().outdated.clone();
        if let Some(store) = self.store().filter(|_| !outdated.is_empty()) {
            let mut undecided = Vec::new();
            for id in &outdated {
                if !store.is_decided(id).await? {
                    undecided.push(id.clone());
                }
            }
            store.settle(&undecided).await?;
            let settled: HashSet<_> = outdated.into_iter().collect();
            self.waiting().outdated.retain(|id| !settled.contains(id));
        }
        Ok(())
    }

    /// The extractor for one document. Its letters are held until it is known how the document ends.
    fn extractor_for(&self, identity: DocumentIdentity) -> (Extractor, Arc<HeldLetters>) {
        let (mut extractor, held) = (self.extractor.clone(), Arc::new(HeldLetters::default()));
        let driver = &mut extractor.driver;
        if driver.store.is_some() {
            driver.store = Some(Arc::clone(&held) as _);
        }
        let journal = self.journal.clone();
        driver.models.replies = journal.map(|journal| Replies::new(journal, identity));
        (extractor, held)
    }

    /// Writes the document's letters, or that of its error.
    async fn conclude<R: DocumentEnding>(
        &self,
        identity: DocumentIdentity,
        result: Result<R, Error>,
        letters: Vec<Letter>,
    ) -> Result<R, Error> {
        let failure = match &result {
            Ok(ending) => ending.failed_call(),
            Err(error) => error.transcript().map(|transcript| (error, transcript)),
        };
        if let Some((error, transcript)) = failure {
            let reason = error.to_string();
            self.write_error(&identity.error_letter_id(), transcript, &reason)
                .await?;
            return result;
        }
        let ending = result?;
        if let Err(error) = self.write(&letters).await {
            return Err(ending.attach_to(error));
        }
        self.mark_done(identity);
        self.waiting().outdate_cases(identity, &letters);
        Ok(ending)
    }

    async fn write(&self, letters: &[Letter]) -> Result<(), Error> {
        let Some(store) = self.store() else {
            return Ok(());
        };
        for letter in letters {
            match write_within_limit(store, letter).await {
                Err(error) if letter.is_sample() => {
                    tracing::warn!(%error, "a record that was drawn for review was not stored");
                }
                written => written?,
            }
        }
        Ok(())
    }

    async fn write_error(
        &self,
        letter_id: &str,
        transcript: &Transcript,
        reason: &str,
    ) -> Result<(), Error> {
        let Some(store) = self.store() else {
            return Ok(());
        };
        // A store that is only added to would grow by the document each night.
        if self
            .waiting()
            .errors
            .get(letter_id)
            .is_some_and(|it| it == reason)
        {
            return Ok(());
        }
        let letter = error_letter(letter_id, transcript, reason);
        let written = match write_within_limit(store, &letter).await {
            // The error may be that the document is too large.
            Err(error) if error.kind() == dead_letter::ErrorKind::TooLarge => {
                store.write(&letters::without_content(letter)).await
            }
            written => written,
        };
        written.map_err(|error| {
            let cause = error.at(format_args!("the letter of the error ({reason})"));
            Error::new(ErrorKind::Store, cause).with_transcript(transcript.clone())
        })?;
        let (id, reason) = (letter_id.to_owned(), reason.to_owned());
        self.waiting().errors.insert(id, reason);
        Ok(())
    }

    fn store(&self) -> Option<&dyn Store> {
        self.extractor.driver.store.as_deref()
    }

    fn waiting(&self) -> MutexGuard<'_, WaitingLetters> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// An outcome or a listing.
trait DocumentEnding {
    /// The error for which the document is to be tried again, though it gave a result.
    fn failed_call(&self) -> Option<(&Error, &Transcript)>;

    /// The store's error, with what could not be stored.
    fn attach_to(self, error: Error) -> Error;
}

impl<T> DocumentEnding for Outcome<T> {
    fn failed_call(&self) -> Option<(&Error, &Transcript)> {
        None
    }

    fn attach_to(self, error: Error) -> Error {
        match self.case() {
            Some(case) => error.with_case(case.untyped()),
            None => error,
        }
    }
}

impl<T> DocumentEnding for Listing<T> {
    fn failed_call(&self) -> Option<(&Error, &Transcript)> {
        Some((self.errors.first()?, &self.transcript))
    }

    fn attach_to(self, error: Error) -> Error {
        error.with_transcript(self.transcript)
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("extractor", &self.extractor)
            .field("journal", &self.journal)
            .finish_non_exhaustive()
    }
}
