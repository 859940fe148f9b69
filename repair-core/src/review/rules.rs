//! Judges a person's record by the rules of its type.

use std::sync::Arc;

use super::change::{self, Change, Rows};
use super::{Decision, Draft, Error, evidence, words};
use crate::dead_letter::Letter;
use crate::driver;
use crate::issue::{Class, Evidence, Issue, Issues};
use crate::json::Ordered;
use crate::message::digest;
use crate::provider::BoxFuture;
use crate::repair::Settings;
use crate::validate::{ErasedSchema, ReadOptions};

type Validation = BoxFuture<'static, Result<Issues, driver::Error>>;
/// Gives `None` for a record that cannot be built.
type Validators = dyn Fn(&str, &ReadOptions) -> Validation + Send + Sync;

/// A letter's record under a [`Draft`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Checked {
    /// The record as compact JSON, with its edits and mends made. It is `null` if there is none.
    pub record: String,
    /// What is wrong with it, waived or not.
    pub problems: Vec<Problem>,
    /// Where each value stands in the [document's text](crate::Document::text), if it was found there.
    pub evidence: Vec<Evidence>,
    /// How it differs from the letter's record.
    pub changes: Vec<Change>,
}

/// An issue that stands between a record and its approval.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Names it in [`Draft::waive`]. It is made from the issue's path, words and value, so a waiver
    /// lapses when they change.
    pub name: String,
    /// The issue, as data.
    pub issue: Issue,
    /// The issue as a sentence, to stand at its field.
    pub message: String,
    /// False while the record cannot be built as its type, as when a required value is missing.
    pub can_be_waived: bool,
    /// Whether the draft waives it.
    pub is_waived: bool,
}

#[derive(Clone)]
pub(super) struct Rules {
    pub erased: Arc<dyn ErasedSchema>,
    pub settings: Arc<Settings>,
    pub validators: Option<Arc<Validators>>,
}

impl Checked {
    /// Whether every problem is waived.
    pub fn can_be_approved(&self) -> bool {
        self.problems.iter().all(|problem| problem.is_waived)
    }
}

impl Problem {
    fn of(issue: &Issue, is_built: bool, draft: &Draft) -> Self {
        let name = name_of(issue);
        let can_be_waived = is_built && issue.class() != Class::Syntax;
        Self {
            is_waived: can_be_waived && draft.reason_for(&name).is_some(),
            message: words::problem(issue),
            // The span would point into a text that is no reply.
            issue: issue.clone().with_span(None),
            can_be_waived,
            name,
        }
    }
}

impl Rules {
    pub async fn check(&self, letter: Arc<Letter>, draft: &Draft) -> Result<Checked, Error> {
        let own_draft = draft.clone();
        let options = self.options(&letter);
        let building = options.for_building();
        let declared = move |rules: &Self| rules.check_declared(&letter, &own_draft, &options);
        let mut checked = self.aside(declared).await??;
        let validators = self.validators.as_ref();
        let validation = (validators.filter(|_| checked.can_be_approved()))
            .map(|validate| validate(&checked.record, &building));
        if let Some(validation) = validation {
            let issues = validation.await.map_err(|it| Error::Validator(it.into()))?;
            let problems = issues.iter().map(|issue| Problem::of(issue, true, draft));
            checked.problems.extend(problems);
        }
        Ok(checked)
    }

    /// Whether an approved record is what the person saw, and valid, under a type that has changed since.
    pub fn still_admit(&self, record: &str, decision: &Decision, letter: &Letter) -> bool {
        if decision.schema.fingerprint == self.erased.schema().fingerprint() {
            return true;
        }
        let draft = (decision.waivers.iter()).fold(Draft::new(), |draft, waiver| {
            draft.waive(name_of(&waiver.issue), &waiver.reason)
        });
        let options = self.options(letter).for_building();
        let mends = self.erased.read(record, &options).mends;
        let problems = self.problems(record, &draft, &options);
        mends.is_empty() && problems.iter().all(|problem| problem.is_waived)
    }

    /// Works off the runtime's own threads. The user's functions may panic there, since a waiver
    /// shows them values that break the rules they rely on.
    pub async fn aside<R: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> R + Send + 'static,
    ) -> Result<R, Error> {
        let rules = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&rules)).await;
        done.map_err(|cause| Error::Validator(cause.into()))
    }

    /// How to read for mends and evidence. Text beside an image is searched too, since a value that
    /// is not found is no fault here. `today()` is the letter's own day.
    pub fn options(&self, letter: &Letter) -> ReadOptions {
        let mut texts = letter.document.clone();
        texts.parts.retain(|part| part.as_text().is_some());
        let settings = self.settings.as_of(&letter.timestamp);
        let mut options = settings.read_options_for(&texts).without_validators();
        options.strict = false;
        options
    }

    /// The record in `text`, with its mends made.
    pub fn mended(&self, text: &str, options: &ReadOptions) -> Option<Ordered> {
        Ordered::parse(self.erased.read(text, options).finished_json()?)
    }

    pub fn record_of(&self, letter: &Letter, options: &ReadOptions) -> Ordered {
        let record = letter.record.as_deref();
        let record = record.and_then(|it| self.mended(it, options).or_else(|| Ordered::parse(it)));
        record.unwrap_or(Ordered::Null)
    }

    fn check_declared(
        &self,
        letter: &Letter,
        draft: &Draft,
        options: &ReadOptions,
    ) -> Result<Checked, Error> {
        let before = self.record_of(letter, options);
        let edited = draft.applied_to(before.clone())?;
        let reading = self.erased.read(&edited.to_string(), options);
        draft.check_kept(&reading.mends)?;
        let after = reading.finished_json().and_then(Ordered::parse);
        let after = after.unwrap_or(edited);
        let record = after.to_string();
        let evidence = (options.indexed_source())
            .map(|source| evidence::of(&after, source, &letter.document, reading.evidence));
        Ok(Checked {
            problems: self.problems(&record, draft, options),
            evidence: evidence.unwrap_or_default(),
            changes: change::between(&before, &after, Rows::Each),
            record,
        })
    }

    /// A validator sees only what has no fault, so a waiver can bring further problems to light.
    fn problems(&self, record: &str, draft: &Draft, options: &ReadOptions) -> Vec<Problem> {
        let mut options = options.for_building();
        options.calls_validators = true;
        let mut problems = Vec::new();
        loop {
            let reading = self.erased.read(record, &options);
            let (mut open, known) = (Vec::new(), problems.len());
            for issue in reading.issues {
                let problem = Problem::of(&issue, reading.value.is_some(), draft);
                if !problem.is_waived {
                    open.push(problem);
                } else if !options.waived.contains(&issue) {
                    options.waived.push(issue);
                    problems.push(problem);
                }
            }
            if problems.len() == known {
                problems.extend(open);
                return problems;
            }
        }
    }
}

fn name_of(issue: &Issue) -> String {
    let path = format!("{:?}", issue.path().segments().collect::<Vec<_>>());
    let received = issue.received().unwrap_or_default();
    digest([&path, issue.code().as_str(), issue.expected(), received])
}
