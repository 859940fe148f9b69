//! The methods that set an extractor up. Each only stores its argument.

use std::any::Any;
use std::borrow::Borrow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::Extractor;
use super::scoring::Cascade;
use crate::dead_letter::Store;
use crate::driver::{Breaker, Circuit, Progress, RateLimiter};
use crate::issue::Issues;
use crate::learn::confidence::Gate;
use crate::learn::examples::{Archive, Followed};
use crate::learn::labels::{self, Labelled, Opener};
use crate::message::Document;
use crate::provider::{BoxFuture, Model, Retries};
use crate::repair::{Attempt, Case, Settings, setting_methods};
use crate::validate::Extractable;

/// The loop and its limits.
impl Extractor {
    setting_methods!();

    /// The size of the largest document, with its images and PDFs: 64 MiB by default. A larger one
    /// is [refused](crate::ErrorKind::DocumentTooLarge) before any work is done.
    #[must_use]
    pub fn max_document_bytes(mut self, bytes: usize) -> Self {
        self.driver.max_document_bytes = bytes;
        self
    }

    /// How many parts of one long document are under way at once: 4 by default, and at least 1.
    #[must_use]
    pub fn parts_at_once(mut self, parts: usize) -> Self {
        self.driver.parts_at_once = parts.max(1);
        self
    }

    pub(crate) fn settings_mut(&mut self) -> &mut Settings {
        Arc::make_mut(&mut self.driver.settings)
    }
}

/// Calls to the model.
impl Extractor {
    /// How a call is repeated after a transient fault.
    #[must_use]
    pub fn retries(mut self, retries: Retries) -> Self {
        self.driver.models.retries = retries;
        self
    }

    /// A model that takes a document over when a transient fault outlasts the retries.
    #[must_use]
    pub fn fallback(mut self, model: impl Model + 'static) -> Self {
        self.driver.models.fallback = Some(Arc::new(model));
        self
    }

    /// A stronger model for the last repair. When the first model stalls, this one is asked at once.
    #[must_use]
    pub fn last_attempt(mut self, model: impl Model + 'static) -> Self {
        self.driver.models.last_attempt = Some(Arc::new(model));
        self.settings_mut().has_last_attempt_model = true;
        self
    }

    /// Stops calling the model while it is down or most records fail. There is none by default.
    #[must_use]
    pub fn breaker(mut self, breaker: Breaker) -> Self {
        self.driver.models.circuit = Some(Arc::new(Circuit::new(breaker)));
        self
    }

    /// Spaces calls evenly, so that at most `calls` start in each `period`. Repairs and retries count.
    #[must_use]
    pub fn rate_limit(mut self, calls: u32, period: Duration) -> Self {
        let interval = period / calls.max(1);
        self.driver.models.rate_limiter = Some(Arc::new(RateLimiter::new(interval)));
        self
    }

    /// Puts prompts, documents and replies into `tracing` spans. They are left out by default.
    #[must_use]
    pub fn trace_content(mut self, is_on: bool) -> Self {
        self.driver.models.traces_content = is_on;
        self
    }
}

/// Your own code in the loop.
impl Extractor {
    /// Adds a check that needs the outside world, for extractions of exactly the type `T`.
    ///
    /// It sees only records that passed their declared rules. Its issues go to the model as
    /// feedback, or to a person if their code is `absent` or `conflict`. Its `Err` is an
    /// [`Error`](crate::Error), of which the model is not told.
    ///
    /// ```
    /// # use repair_core::{Extractable, Extractor, Issue, Issues, provider::Scripted};
    /// # #[derive(Extractable)] struct Invoice { vendor: String }
    /// # async fn is_known(_: &str) -> std::io::Result<bool> { Ok(true) }
    /// # let extractor = Extractor::new(Scripted::default());
    /// let extractor = extractor.validator(|invoice: &Invoice| {
    ///     let vendor = invoice.vendor.clone();
    ///     async move {
    ///         let mut issues = Issues::new();
    ///         if !is_known(&vendor).await? {
    ///             issues.push(Issue::custom("must be one of our vendors").at("vendor"));
    ///         }
    ///         Ok(issues)
    ///     }
    /// });
    /// ```
    #[must_use]
    pub fn validator<T, F>(mut self, validate: impl Fn(&T) -> F + Send + Sync + 'static) -> Self
    where
        T: Extractable,
        F: Future<Output = Result<Issues, Box<dyn std::error::Error + Send + Sync>>>
            + Send
            + 'static,
    {
        let validator = move |record: &dyn Any| -> Option<BoxFuture<'static, _>> {
            Some(Box::pin(validate(record.downcast_ref()?)))
        };
        self.driver.hooks.validators.push(Arc::new(validator));
        self
    }

    /// Asks for more of the source, such as an appendix, before a case is escalated as
    /// `information_absent`.
    ///
    /// What the hook returns is added to the document, and extraction starts once more with new
    /// attempts. With `None` the case is escalated. The hook is asked once for each document.
    #[must_use]
    pub fn missing_source<F>(mut self, fetch: impl Fn(&Case) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<Option<Document>, Box<dyn std::error::Error + Send + Sync>>>
            + Send
            + 'static,
    {
        self.driver.hooks.missing_source = Some(Arc::new(move |case| Box::pin(fetch(case))));
        self
    }

    /// Adds a function that is called with each reply once it has been judged.
    #[must_use]
    pub fn on_attempt(
        mut self,
        observe: impl Fn(&Document, &Attempt) + Send + Sync + 'static,
    ) -> Self {
        self.driver.hooks.on_attempt.push(Arc::new(observe));
        self
    }

    /// Adds a function that is called after each part of a document that is read in parts.
    #[must_use]
    pub fn on_progress(
        mut self,
        observe: impl Fn(&Document, &Progress) + Send + Sync + 'static,
    ) -> Self {
        self.driver.hooks.on_progress.push(Arc::new(observe));
        self
    }
}

/// What goes to a person.
impl Extractor {
    /// Writes each escalated or quarantined case to this store before returning it.
    #[must_use]
    pub fn dead_letters(mut self, store: impl Store + 'static) -> Self {
        self.driver.store = Some(Arc::new(store));
        self
    }

    /// Writes this share of the valid records, drawn at random, to the
    /// [store](Self::dead_letters) as well, for a [review](crate::review). The default is 0.
    ///
    /// Their letters have the status [`Sampled`](crate::Status::Sampled). Their outcome stays
    /// valid, even if the write fails.
    #[must_use]
    pub fn review_sample(mut self, share: f64) -> Self {
        self.review_share = share;
        self
    }
}

/// Scores, gates and approved records.
impl Extractor {
    /// Asks for log-probabilities, and scores each value by its least likely token. A model that
    /// has none gives no score: use [`agreement`](Self::agreement) or [`samples`](Self::samples).
    #[must_use]
    pub fn confidence(mut self, is_on: bool) -> Self {
        self.settings_mut().log_probabilities = is_on;
        self
    }

    /// Asks one more model, once for each valid record, and scores each value by the share of
    /// answers that give it.
    #[must_use]
    pub fn agreement(mut self, model: impl Model + 'static) -> Self {
        self.scoring.others.push(Arc::new(model));
        self
    }

    /// As [`agreement`](Self::agreement), with this many more answers of the extractor's own model.
    /// At temperature 0 they all agree, and say nothing.
    #[must_use]
    pub fn samples(mut self, answers: u32) -> Self {
        self.scoring.samples = answers;
        self
    }

    /// Escalates, as `low_confidence`, each record that does not pass the gate.
    ///
    /// It turns [`confidence`](Self::confidence) on if the gate was calibrated with it. If the model,
    /// schema, prompt or scoring is not the gate's, an extraction is the error
    /// [`ErrorKind::Gate`](crate::ErrorKind::Gate).
    #[must_use]
    pub fn gate(mut self, gate: Gate) -> Self {
        self.settings_mut().log_probabilities |= gate.setup.log_probabilities;
        self.scoring.gate = Some(Arc::new(gate));
        self
    }

    /// Has a stronger model extract anew what the [gate](Self::gate) does not pass.
    ///
    /// Its record is valid if it passes the rules, and its own gate if you give one. Otherwise the
    /// first record is escalated. The first gate's bound does not cover the stronger model's records, so
    /// make its own gate from such documents.
    #[must_use]
    pub fn cascade(mut self, model: impl Model + 'static, gate: impl Into<Option<Gate>>) -> Self {
        self.scoring.cascade = Some(Cascade {
            model: Arc::new(model),
            gate: gate.into().map(Arc::new),
        });
        self
    }

    /// Shows the model the approved record of the most similar document, if one is similar enough.
    ///
    /// It replaces any approved records that were given before.
    ///
    /// A document is similar if the cosine of the two sets of words is at least 0.5, in the first
    /// 8 KB of each and without numbers of under five digits. Of those, the one that shares the rarest
    /// words is shown, and of equals the latest. The example has the record, the lines that print its
    /// values, and the document's first 120 bytes. It gives way to the next best if today's rules would
    /// refuse the record as an answer to those lines, or if it has over 4,000 bytes, spaces aside.
    ///
    /// It goes before the document, so the system prompt stays the same, and it is dropped if the
    /// model's window is full. Only the request holds it. A reply with a value or a word that only the
    /// example has is withheld from the transcript and from recordings, and the next attempt goes
    /// without the example. A value that only the example prints is never valid, `grounded` or not.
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
    /// starts. The file need not exist yet, and is read again when its length or time has changed.
    ///
    /// A bad line is an error now. Later it is logged and passed over, so that it stops no pipeline.
    pub fn approved_in(mut self, path: impl AsRef<Path>) -> Result<Self, labels::Error> {
        self.settings_mut().approved =
            Some(Arc::new(Followed::open(path.as_ref(), Opener::default())?));
        Ok(self)
    }

    /// As [`approved_in`](Self::approved_in), for labels whose files need a password or other options.
    #[cfg(feature = "pdf")]
    pub fn approved_in_with(
        mut self,
        path: impl AsRef<Path>,
        options: &crate::open::OpenOptions,
    ) -> Result<Self, labels::Error> {
        let followed = Followed::open(path.as_ref(), Opener::new(options))?;
        self.settings_mut().approved = Some(Arc::new(followed));
        Ok(self)
    }
}
