use std::borrow::Borrow;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::Serialize;
use serde_json::Value;

use super::grader::{FinishedDocument, Grader};
use super::halt::Halt;
use super::row::ReportRow;
use super::{Error, Labelled, Options, Report};
use crate::driver::{self, ErrorKind};
use crate::extractor::Extractor;
use crate::message::Document;
use crate::repair::Outcome;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, ReadOptions, erased_schema_of};

impl Extractor {
    /// Extracts a `T` from each document, at most `concurrency` at a time, and scores it against
    /// its label.
    ///
    /// It writes no dead letter, and neither heeds nor trips the breaker. Your validators and hooks run.
    /// A document that fails is
    /// counted, and stops no other. A fault that all would meet, such as a wrong key, stops the run
    /// at once: it is the error if no reply has come yet, and else the report counts the rest as failed.
    /// Labels that cannot be used are an error before the first call.
    pub fn evaluate<T: Extractable + Serialize>(
        &self,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        concurrency: usize,
    ) -> impl Future<Output = Result<Report, Error>> + 'static {
        run::<T>(
            self.without_side_effects(),
            erased_schema_of::<T>(),
            owned(labelled),
            concurrency,
            Options::new(),
        )
    }

    /// [Evaluates](Self::evaluate) with your own comparisons, prices or display of progress.
    pub fn evaluate_with<T: Extractable + Serialize>(
        &self,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        concurrency: usize,
        options: Options,
    ) -> impl Future<Output = Result<Report, Error>> + 'static {
        run::<T>(
            self.without_side_effects(),
            erased_schema_of::<T>(),
            owned(labelled),
            concurrency,
            options,
        )
    }

    /// [`evaluate_with`](Self::evaluate_with), for a schema that is known only at run time.
    pub fn evaluate_json(
        &self,
        schema: &Schema,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        concurrency: usize,
        options: Options,
    ) -> impl Future<Output = Result<Report, Error>> + 'static {
        run::<Value>(
            self.without_side_effects(),
            schema.erased(),
            owned(labelled),
            concurrency,
            options,
        )
    }
}

fn owned(labelled: impl IntoIterator<Item = impl Borrow<Labelled>>) -> Vec<Labelled> {
    labelled.into_iter().map(|it| it.borrow().clone()).collect()
}

async fn run<T: Extractable + Serialize>(
    mut extractor: Extractor,
    erased: Arc<dyn ErasedSchema>,
    mut labelled: Vec<Labelled>,
    concurrency: usize,
    options: Options,
) -> Result<Report, Error> {
    extractor.settings_mut().hides_own_label = true;
    let schema = erased.schema();
    let driver = &extractor.driver;
    let scoring = &extractor.scoring;
    let setup = scoring.setup(driver, schema);
    let checked = scoring.check_gates(driver, schema);
    checked.map_err(|error| Error::new(error.to_string()))?;
    let grader = Grader {
        schema,
        reading: driver.settings.build_options_for(&Document::default()),
        read: &|text, options| read::<T>(&*erased, text, options),
        options: &options,
        model: &setup.model,
    };
    let unknown = grader.check(&mut labelled)?;
    // Only a reply shows for certain that a server gives log-probabilities.
    let needs_tokens =
        options.requires_scores && setup.agreement.is_empty() && scoring.gate.is_none();
    if needs_tokens && !(setup.log_probabilities && driver.models.first.has_log_probabilities()) {
        return Err(Error::no_scores());
    }

    let halt = Halt::default();
    let mut rows = Vec::<(usize, ReportRow)>::new();
    let mut is_probing = needs_tokens;
    let mut running = FuturesUnordered::new();
    let mut waiting = labelled.iter().enumerate();
    loop {
        tracing::info!(done = rows.len(), documents = labelled.len(), "evaluating");
        if let Some(show) = &options.on_progress {
            show(rows.len(), labelled.len());
        }
        let at_once = if is_probing { 1 } else { concurrency.max(1) };
        while running.len() < at_once
            && let Some((position, labelled)) = waiting.next()
        {
            let row = row::<T>(&extractor, &erased, &grader, &halt, labelled);
            running.push(async move { (position, row.await) });
        }
        let Some((position, (row, has_tokens))) = running.next().await else {
            break;
        };
        if is_probing && has_tokens == Some(false) {
            return Err(Error::no_scores());
        }
        is_probing &= has_tokens.is_none();
        rows.push((position, row));
    }
    rows.sort_by_key(|(position, _)| *position);
    let rows = rows.into_iter().map(|(_, row)| row).collect();
    let report = Report::new(setup.clone(), unknown, rows);
    match halt.cause() {
        Some(cause) if report.calls() == 0 => Err(cause.clone()),
        _ => Ok(report),
    }
}

/// The document's row, and for a valid record, whether its replies have log-probabilities.
async fn row<T: Extractable + Serialize>(
    extractor: &Extractor,
    erased: &Arc<dyn ErasedSchema>,
    grader: &Grader<'_>,
    halt: &Halt,
    labelled: &Labelled,
) -> (ReportRow, Option<bool>) {
    let grader = grader.for_document(&labelled.document);
    let started = Instant::now();
    let work = async {
        let document = labelled.document.clone();
        let extraction = extractor.extract_as::<T>(Arc::clone(erased), document, None);
        let result = halt.watch(extraction).await.and_then(ended);
        let valid = result.as_ref().ok().filter(|it| it.case.is_none());
        let has_tokens = valid.map(|it| it.transcript.replies().any(|it| !it.tokens.is_empty()));
        (grader.row(labelled, &result, started.elapsed()), has_tokens)
    };
    // A task would catch the panic too, but only for a `T` that is `Send`.
    let mut work = pin!(work);
    let caught =
        poll_fn(
            |context| match catch_unwind(AssertUnwindSafe(|| work.as_mut().poll(context))) {
                Ok(polled) => polled.map(Some),
                Err(_) => Poll::Ready(None),
            },
        );
    caught.await.unwrap_or_else(|| {
        let panicked = Err(driver::Error::new(ErrorKind::Task, "it panicked"));
        (grader.row(labelled, &panicked, started.elapsed()), None)
    })
}

fn ended<T: Serialize>(outcome: Outcome<T>) -> Result<FinishedDocument, driver::Error> {
    Ok(match outcome.into_result() {
        Ok(done) => FinishedDocument {
            record: json(&done.value).map_err(|error| {
                let message = format!("the record cannot be written as JSON: {error}");
                driver::Error::new(ErrorKind::Task, message)
                    .with_transcript(done.transcript.clone())
            })?,
            case: None,
            confidence: done.confidence,
            transcript: done.transcript,
        },
        Err(case) => {
            let typed = case.value.as_ref().and_then(|value| json(value).ok());
            FinishedDocument {
                record: typed.or(case.json).unwrap_or_default(),
                case: Some((case.status, case.reason)),
                confidence: case.confidence,
                transcript: case.transcript,
            }
        }
    })
}

fn read<T: Extractable + Serialize>(
    erased: &dyn ErasedSchema,
    text: &str,
    options: &ReadOptions,
) -> Option<Value> {
    let typed = erased
        .build::<T>(text, options)
        .and_then(|value| json(&value).ok());
    typed.or_else(|| serde_json::from_str(&erased.read(text, options).json?).ok())
}

/// Converts by way of text, since `to_value` makes 0.10000000149 of an `f32`, and refuses a large `u128`.
fn json(value: &impl Serialize) -> serde_json::Result<Value> {
    serde_json::from_str(&serde_json::to_string(value)?)
}
