//! The user's own code in the loop: validators, the missing source and observers.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::deferral::Busy;
use super::error::Cause;
use super::{Error, ErrorKind, trace};
use crate::issue::Issues;
use crate::journal::FieldDigest;
use crate::message::{Document, Usage};
use crate::provider::BoxFuture;
use crate::repair::{Attempt, Case, Machine, Status, Transcript};
use crate::validate::{ErasedSchema, ReadOptions};

type HookFuture<T> = BoxFuture<'static, Result<T, Cause>>;
/// Gives `None` for a record of another type.
type Validator = dyn Fn(&dyn Any) -> Option<HookFuture<Issues>> + Send + Sync;
type SourceSupplier = dyn Fn(&Case) -> HookFuture<Option<Document>> + Send + Sync;
type AttemptObserver = dyn Fn(&Document, &Attempt) + Send + Sync;
type ProgressObserver = dyn Fn(&Document, &Progress) + Send + Sync;

#[derive(Clone, Default)]
pub(crate) struct Hooks {
    pub validators: Vec<Arc<Validator>>,
    pub missing_source: Option<Arc<SourceSupplier>>,
    pub on_attempt: Vec<Arc<AttemptObserver>>,
    pub on_progress: Vec<Arc<ProgressObserver>>,
    /// Set for a document that is run more than once, so that its hooks are asked only once.
    pub answers: Option<Arc<Mutex<HookAnswers>>>,
}

/// What the hooks have said of one document. A run in batches stores it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct HookAnswers {
    /// By a digest of the record.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    verdicts: BTreeMap<String, Issues>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_source: Option<Document>,
}

/// How far a document that is read in parts has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes of source text that are done. What looks missed may yet be asked about again.
    pub read: usize,
    /// The bytes of the whole source text.
    pub total: usize,
    /// The tokens spent so far.
    pub usage: Usage,
}

impl Hooks {
    /// The issues that every validator of the record's type finds, so that one feedback names all.
    ///
    /// The typed value is gone before the first wait, so the future is `Send` whatever that type is.
    pub fn validate(
        &self,
        erased: &dyn ErasedSchema,
        record: &str,
        options: &ReadOptions,
    ) -> impl Future<Output = Result<Issues, Error>> + use<> {
        let answers = self.answers.clone().filter(|_| !self.validators.is_empty());
        let memory = answers.map(|answers| {
            let digest = FieldDigest::default().add(erased.schema().name());
            (answers, format!("{:032x}", digest.add(record).finish()))
        });
        let known = memory.as_ref();
        let known = known.and_then(|(answers, key)| lock(answers).verdicts.get(key).cloned());
        let mut running = Vec::new();
        if !self.validators.is_empty()
            && known.is_none()
            && let Some(value) = erased.build_any(record, options)
        {
            let validators = self.validators.iter();
            running.extend(validators.filter_map(|validate| validate(&*value)));
        }
        async move {
            if let Some(issues) = known {
                return Ok(issues);
            }
            let found = Busy::during(try_join_all(running)).await;
            let found = found.map_err(|cause| Error::new(ErrorKind::Validator, cause))?;
            let issues: Issues = found.into_iter().flatten().collect();
            if let Some((answers, key)) = memory {
                lock(&answers).verdicts.insert(key, issues.clone());
            }
            Ok(issues)
        }
    }

    /// More of the document, if the loop ended because that lacks a value and the user has more.
    pub async fn more_source(&self, machine: &Machine) -> Result<Option<Document>, Error> {
        let status = machine.failure().map(|failure| failure.status);
        if status == Some(Status::InformationAbsent)
            && let Some(fetch) = &self.missing_source
            && let Some(case) = machine.case()
        {
            let answers = self.answers.as_deref();
            if let Some(known) = answers.and_then(|it| lock(it).more_source.clone()) {
                return Ok(Some(known));
            }
            let more = fetch(&case).await;
            let more =
                more.map_err(|cause| Error::new(ErrorKind::MissingSource, cause).with_case(case))?;
            if let Some(answers) = answers {
                lock(answers).more_source.clone_from(&more);
            }
            return Ok(more);
        }
        Ok(None)
    }

    /// Reports the transcript's last attempt.
    pub(super) fn report_attempt(&self, transcript: &Transcript) {
        let Some(attempt) = transcript.attempts().last() else {
            return;
        };
        trace::attempt(attempt);
        for observe in &self.on_attempt {
            observe(transcript.document(), attempt);
        }
    }

    pub fn report_progress(&self, document: &Document, progress: &Progress) {
        for observe in &self.on_progress {
            observe(document, progress);
        }
    }
}

fn lock(answers: &Mutex<HookAnswers>) -> MutexGuard<'_, HookAnswers> {
    answers.lock().unwrap_or_else(PoisonError::into_inner)
}
