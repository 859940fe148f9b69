//! Judges a person's record by the rules of its type.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::alternatives::Alternatives;
use super::change::{self, Change, Rows};
use super::keyed::KeyedValue;
use super::supplied::{self, Supplied};
use super::words::{Phrase, Sentences};
use super::{Decision, Doubt, Draft, Error, evidence, selection};
use crate::dead_letter::Letter;
use crate::driver;
use crate::issue::{Class, Code, Evidence, Issue, Issues};
use crate::json::Ordered;
use crate::message::digest;
use crate::provider::BoxFuture;
use crate::repair::Settings;
use crate::schema::Format;
use crate::validate::{ErasedSchema, Explanation, ReadOptions};

/// The letters opened last are cached, since each is checked again as a person types.
const MAX_OPENED_LETTERS: usize = 16;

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
    /// The rules in `warn(..)` that it breaks.
    pub warnings: Vec<Doubt>,
    /// Where your program would get something else than was typed.
    pub supplied: Vec<Supplied>,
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
    /// lapses when they change, and stays with its row when other rows come or go.
    pub name: String,
    /// The issue, as data.
    pub issue: Issue,
    /// The issue as a sentence, to stand at its field.
    pub message: String,
    /// The same sentence in pieces, each with the value that it names.
    pub phrases: Vec<Phrase>,
    /// False while the record cannot be built as its type, as when a required value is missing.
    pub can_be_waived: bool,
    /// Whether the draft waives it.
    pub is_waived: bool,
    /// The reason, if it does.
    pub waiver: Option<String>,
}

#[derive(Clone)]
pub(super) struct Rules {
    pub erased: Arc<dyn ErasedSchema>,
    pub settings: Arc<Settings>,
    pub validators: Option<Arc<Validators>>,
    /// The same schema read at run time, which shows the defaults of any type as JSON.
    as_json: Arc<dyn ErasedSchema>,
    pub opened: Arc<Mutex<VecDeque<Arc<OpenedLetter>>>>,
}

/// A letter, with what is worked out once however often its record is edited.
pub(super) struct OpenedLetter {
    pub letter: Arc<Letter>,
    /// They hold the indexes of its text.
    pub options: ReadOptions,
    /// The model's record with its mends made, or null.
    pub record: Ordered,
    /// Its issues that no declared rule raises against that record.
    pub doubts: Vec<Doubt>,
    alternatives: OnceLock<Alternatives>,
}

impl OpenedLetter {
    pub fn alternatives(&self, rules: &Rules) -> &Alternatives {
        (self.alternatives).get_or_init(|| Alternatives::of(rules, self))
    }
}

/// Makes problems of the issues of one edited record.
struct ProblemContext<'a> {
    sentences: Sentences<'a>,
    draft: &'a Draft,
    edited: &'a KeyedValue,
}

impl Checked {
    /// Whether every problem is waived.
    pub fn can_be_approved(&self) -> bool {
        self.problems.iter().all(|problem| problem.is_waived)
    }
}

impl ProblemContext<'_> {
    fn problem(&self, issue: &Issue, is_built: bool, explanations: &[Explanation]) -> Problem {
        let name = name_of(&issue.clone().at(self.edited.keyed(issue.path())));
        // A JSON Schema keeps a date as text, so a record can be built with one that is no date.
        let format = || self.sentences.schema.cursor().at(issue.path()).format();
        let is_no_date = issue.code() == Code::Format && format().is_some_and(Format::is_moment);
        let can_be_waived = is_built && issue.class() != Class::Syntax && !is_no_date;
        let waiver = self.draft.reason_for(&name).filter(|_| can_be_waived);
        let phrases = self.sentences.problem(issue, explanations);
        Problem {
            is_waived: waiver.is_some(),
            waiver: waiver.map(str::to_owned),
            message: Phrase::joined(&phrases),
            phrases,
            // The span would point into a text that is no reply.
            issue: issue.clone().with_span(None),
            can_be_waived,
            name,
        }
    }
}

impl Rules {
    pub fn new(erased: Arc<dyn ErasedSchema>) -> Self {
        Self {
            as_json: erased.schema().erased(),
            erased,
            settings: Arc::default(),
            validators: None,
            opened: Arc::default(),
        }
    }

    pub async fn open(&self, letter: Arc<Letter>) -> Result<Arc<OpenedLetter>, Error> {
        let cache = || self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let is_it = |it: &&Arc<OpenedLetter>| {
            (&it.letter.event_id, &it.letter.timestamp) == (&letter.event_id, &letter.timestamp)
        };
        let cached = cache().iter().find(is_it).cloned();
        if let Some(opened) = cached {
            return Ok(opened);
        }
        let opened = Arc::new(self.aside(|rules| rules.read_letter(letter)).await?);
        let mut cache = cache();
        cache.push_front(Arc::clone(&opened));
        cache.truncate(MAX_OPENED_LETTERS);
        Ok(opened)
    }

    pub async fn check(&self, opened: &Arc<OpenedLetter>, draft: &Draft) -> Result<Checked, Error> {
        let (mut checked, edited) = self.check_aside(opened, draft, true).await?;
        let validators = self.validators.as_ref();
        let validation = (validators.filter(|_| checked.can_be_approved()))
            .map(|validate| validate(&checked.record, &opened.options.for_building()));
        if let Some(validation) = validation {
            let issues = validation.await.map_err(|it| Error::Validator(it.into()))?;
            let context = ProblemContext {
                sentences: self.sentences(&opened.letter, &opened.options, &checked.evidence),
                draft,
                edited: &edited,
            };
            let problems = issues.iter().map(|issue| context.problem(issue, true, &[]));
            checked.problems.extend(problems.collect::<Vec<_>>());
        }
        Ok(checked)
    }

    /// [`Self::check`], in which a validator's failure is a problem. A kept draft could otherwise
    /// never be opened again, to take back what made the validator fail.
    pub async fn check_to_show(
        &self,
        opened: &Arc<OpenedLetter>,
        draft: &Draft,
    ) -> Result<Checked, Error> {
        let cause = match self.check(opened, draft).await {
            Err(Error::Validator(cause)) => cause,
            checked => return checked,
        };
        let (mut checked, edited) = self.check_aside(opened, draft, false).await?;
        let context = ProblemContext {
            sentences: self.sentences(&opened.letter, &opened.options, &[]),
            draft,
            edited: &edited,
        };
        let failure = Issue::custom(format!("the program could not check this record: {cause}"));
        checked.problems.push(context.problem(&failure, false, &[]));
        Ok(checked)
    }

    async fn check_aside(
        &self,
        opened: &Arc<OpenedLetter>,
        draft: &Draft,
        calls_validators: bool,
    ) -> Result<(Checked, KeyedValue), Error> {
        let (opened, draft) = (Arc::clone(opened), draft.clone());
        let checked = self.aside(move |rules| {
            let edited = draft.applied_to(&opened.record)?;
            let checked = rules.check_declared(&opened, &draft, &edited, calls_validators)?;
            Ok((checked, edited))
        });
        checked.await?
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
        let context = ProblemContext {
            sentences: self.sentences(letter, &options, &[]),
            draft: &draft,
            edited: &KeyedValue::Scalar(Ordered::Null),
        };
        let (problems, _) = self.problems(record, &context, true);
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

    fn read_letter(&self, letter: Arc<Letter>) -> OpenedLetter {
        let options = self.options(&letter);
        let record = letter.record.as_deref();
        let record = record.and_then(|it| self.mended(it, &options).or_else(|| Ordered::parse(it)));
        let record = record.unwrap_or(Ordered::Null);
        let broken = self
            .erased
            .read(&record.to_string(), &options.for_building());
        let broken: HashSet<_> = broken
            .issues
            .iter()
            .map(|it| (it.path(), it.code()))
            .collect();
        let sentences = self.sentences(&letter, &options, &[]);
        let is_doubt = |it: &&Issue| !broken.contains(&(it.path(), it.code()));
        let doubts = letter.issues.iter().filter(is_doubt);
        OpenedLetter {
            doubts: doubts
                .map(|it| Doubt::new(it, sentences.doubt(it, &[])))
                .collect(),
            letter,
            options,
            record,
            alternatives: OnceLock::new(),
        }
    }

    fn sentences<'a>(
        &'a self,
        letter: &Letter,
        options: &'a ReadOptions,
        evidence: &'a [Evidence],
    ) -> Sentences<'a> {
        Sentences::new(self.erased.schema(), letter, options, evidence)
    }

    fn check_declared(
        &self,
        opened: &OpenedLetter,
        draft: &Draft,
        edited: &KeyedValue,
        calls_validators: bool,
    ) -> Result<Checked, Error> {
        let OpenedLetter {
            letter, options, ..
        } = opened;
        let typed = edited.to_ordered();
        let read = selection::read_typed(edited, &self.erased.schema().cursor(), opened);
        let reading = self.erased.read(&read.to_string(), options);
        draft.check_kept(&reading.mends)?;
        let after = reading.finished_json().and_then(Ordered::parse);
        let after = after.unwrap_or(read);
        let record = after.to_string();
        let evidence = (options.indexed_source())
            .map(|source| evidence::of(&after, source, &letter.document, reading.evidence));
        let evidence = evidence.unwrap_or_default();
        let context = ProblemContext {
            sentences: self.sentences(letter, options, &evidence),
            draft,
            edited,
        };
        let (problems, warnings) = self.problems(&record, &context, calls_validators);
        let built = self.as_json.build::<serde_json::Value>(&record, options);
        Ok(Checked {
            problems,
            warnings,
            supplied: supplied::of(self.erased.schema(), &typed, &after, built.as_ref()),
            changes: change::between(&opened.record, &after, Rows::Each(Some(edited))),
            evidence,
            record,
        })
    }

    /// The problems and the warnings. A validator sees only what has no fault, so a waiver can bring
    /// further problems to light.
    fn problems(
        &self,
        record: &str,
        context: &ProblemContext<'_>,
        calls_validators: bool,
    ) -> (Vec<Problem>, Vec<Doubt>) {
        let mut options = context.sentences.options.for_building();
        options.calls_validators = calls_validators;
        options.explains_checks = true;
        let mut problems = Vec::new();
        loop {
            let reading = self.erased.read(record, &options);
            let explanations = &reading.explanations;
            let (mut open, known) = (Vec::new(), problems.len());
            for issue in reading.issues {
                let problem = context.problem(&issue, reading.value.is_some(), explanations);
                if !problem.is_waived {
                    open.push(problem);
                } else if !options.waived.contains(&issue) {
                    options.waived.push(issue);
                    problems.push(problem);
                }
            }
            if problems.len() == known {
                problems.extend(open);
                let warning = |it| Doubt::new(it, context.sentences.problem(it, explanations));
                return (problems, reading.warnings.iter().map(warning).collect());
            }
        }
    }
}

pub(super) fn name_of(issue: &Issue) -> String {
    let path = format!("{:?}", issue.path().segments().collect::<Vec<_>>());
    let received = issue.received().unwrap_or_default();
    digest([&path, issue.code().as_str(), issue.expected(), received])
}
