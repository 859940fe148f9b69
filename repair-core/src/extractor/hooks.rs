//! The user's own code in the loop: validators, the missing source and observers.

use std::any::Any;
use std::sync::Arc;

use super::error::Cause;
use super::{Error, ErrorKind, Extractor, Progress};
use crate::issue::Issues;
use crate::message::Document;
use crate::provider::BoxFuture;
use crate::repair::{Attempt, Case, Transcript};
use crate::validate::Extractable;

type Pending<T> = BoxFuture<'static, Result<T, Cause>>;
/// Gives `None` for a record of another type.
type Validator = dyn Fn(&dyn Any) -> Option<Pending<Issues>> + Send + Sync;
type Supplier = dyn Fn(&Case) -> Pending<Option<Document>> + Send + Sync;
type Observer = dyn Fn(&Document, &Attempt) + Send + Sync;
type Follower = dyn Fn(&Document, &Progress) + Send + Sync;

#[derive(Clone, Default)]
pub(super) struct Hooks {
    validators: Vec<Arc<Validator>>,
    pub supplier: Option<Arc<Supplier>>,
    observers: Vec<Arc<Observer>>,
    followers: Vec<Arc<Follower>>,
}

impl Hooks {
    pub fn has_validators(&self) -> bool {
        !self.validators.is_empty()
    }
}

impl Extractor {
    /// Adds a check that needs the outside world, for extractions of exactly the type `T`.
    ///
    /// It sees only records that passed their declared rules. Its issues go to the model as
    /// feedback, or to a person if their code is `absent` or `conflict`. Its `Err` is an
    /// [`Error`], of which the model is not told.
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
        let validator = move |record: &dyn Any| -> Option<Pending<Issues>> {
            Some(Box::pin(validate(record.downcast_ref()?)))
        };
        self.hooks.validators.push(Arc::new(validator));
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
        self.hooks.supplier = Some(Arc::new(move |case| Box::pin(fetch(case))));
        self
    }

    /// Adds a function that is called with each reply once it has been judged.
    #[must_use]
    pub fn on_attempt(
        mut self,
        observe: impl Fn(&Document, &Attempt) + Send + Sync + 'static,
    ) -> Self {
        self.hooks.observers.push(Arc::new(observe));
        self
    }

    /// Adds a function that is called after each part of a document that is read in parts.
    #[must_use]
    pub fn on_progress(
        mut self,
        follow: impl Fn(&Document, &Progress) + Send + Sync + 'static,
    ) -> Self {
        self.hooks.followers.push(Arc::new(follow));
        self
    }

    pub(super) fn tell_progress(&self, document: &Document, progress: &Progress) {
        for follower in &self.hooks.followers {
            follower(document, progress);
        }
    }

    /// The issues of every validator for `T`, so that one feedback names them all.
    pub(crate) fn validate<T: Extractable>(
        &self,
        record: &T,
    ) -> impl Future<Output = Result<Issues, Error>> + use<T> {
        let validators = self.hooks.validators.iter();
        let pending: Vec<_> = validators
            .filter_map(|validator| validator(record))
            .collect();
        async move {
            let verdicts = futures_util::future::try_join_all(pending).await;
            let verdicts = verdicts.map_err(|cause| Error::new(ErrorKind::Validator, cause))?;
            Ok(verdicts.into_iter().flatten().collect())
        }
    }

    pub(super) fn observe(&self, transcript: &Transcript) {
        if let Some(attempt) = transcript.attempts().last() {
            super::trace::attempt(attempt);
            for observer in &self.hooks.observers {
                observer(transcript.document(), attempt);
            }
        }
    }
}
