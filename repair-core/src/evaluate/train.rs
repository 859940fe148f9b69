//! Trains a gate: the model reads each labelled document once, and the rest is work on the CPU.

use std::borrow::Borrow;
use std::sync::Arc;
use std::time::Instant;

use futures_util::{StreamExt, stream};

use super::calibrate::check_max_error;
use super::grader::{FinishedDocument, Grader};
use super::halt::Halt;
use super::rehearsal::{LoopEnding, Rehearsal};
use super::row::ReportRow;
use super::statistics::RISK;
use super::{Error, Gate, Labelled, Report, TrainOptions, Training, threshold};
use crate::driver::{Driver, offload};
use crate::extractor::Extractor;
use crate::issue::printable;
use crate::learn::confidence::{GateTraining, GateUnit};
use crate::learn::ranker::{CrossFit, ModelAnswer, TrainingSet, without_copies};
use crate::message::Document;
use crate::repair::Conclusion;
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

/// The learning curve halves the labels, down to this many.
const MIN_CURVE_LABELS: usize = 10;

impl Extractor {
    /// Learns from labels where each field's value stands and how far to trust the model on it. Under
    /// the [gate](Self::gate) that this gives, with 95% confidence at most `max_error` of the valid
    /// records are wrong, on documents drawn as these were.
    ///
    /// The model extracts each document once, as in an [evaluation](Self::evaluate), and need give no
    /// log-probabilities. It takes at least 29 labels for an error of 0.1, and works best from 100 on.
    /// With too few, the error says how many more are needed.
    ///
    /// ```no_run
    /// use repair_core::evaluate::Labelled;
    /// # #[derive(repair_core::Extractable)] struct Invoice { total: f64 }
    /// # async fn run(extractor: repair_core::Extractor) -> Result<(), Box<dyn std::error::Error>> {
    ///
    /// let gate = extractor.train::<Invoice>(Labelled::read("approved.jsonl")?, 0.1).await?;
    /// gate.save("gate.json")?;
    /// let extractor = extractor.gate(gate);
    /// # Ok(()) }
    /// ```
    pub fn train<T: Extractable>(
        &self,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        max_error: f64,
    ) -> impl Future<Output = Result<Gate, Error>> + 'static {
        let options = TrainOptions::new(max_error);
        let trainer = Trainer::new(self, erased_schema_of::<T>(), options);
        let training = trainer.train(owned(labelled), false);
        async move { training.await?.gate }
    }

    /// [Trains](Self::train) with your own options, and tells what to expect of the gate.
    ///
    /// If the labels do not bear out the bound, that error is in [`Training::gate`], beside the figures.
    pub fn train_with<T: Extractable>(
        &self,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        options: TrainOptions,
    ) -> impl Future<Output = Result<Training, Error>> + 'static {
        Trainer::new(self, erased_schema_of::<T>(), options).train(owned(labelled), true)
    }

    /// [`train_with`](Self::train_with), for a schema that is known only at run time.
    pub fn train_json(
        &self,
        schema: &Schema,
        labelled: impl IntoIterator<Item = impl Borrow<Labelled>>,
        options: TrainOptions,
    ) -> impl Future<Output = Result<Training, Error>> + 'static {
        Trainer::new(self, schema.erased(), options).train(owned(labelled), true)
    }
}

fn owned(labelled: impl IntoIterator<Item = impl Borrow<Labelled>>) -> Vec<Labelled> {
    labelled.into_iter().map(|it| it.borrow().clone()).collect()
}

struct Trainer {
    /// It has no gate and no cascade: the new gate is for the first model's own records.
    extractor: Extractor,
    erased: Arc<dyn ErasedSchema>,
    options: TrainOptions,
}

impl Trainer {
    fn new(extractor: &Extractor, erased: Arc<dyn ErasedSchema>, options: TrainOptions) -> Self {
        let mut extractor = extractor.without_side_effects();
        extractor.scoring.gate = None;
        extractor.scoring.cascade = None;
        extractor.settings_mut().hides_own_label = true;
        Self {
            extractor,
            erased,
            options,
        }
    }

    async fn train(
        self,
        mut labelled: Vec<Labelled>,
        draws_curve: bool,
    ) -> Result<Training, Error> {
        let (driver, schema) = (self.driver(), self.erased.schema());
        check_max_error(self.options.max_error)?;
        let setup = self.extractor.scoring.setup(driver, schema);
        let grader = Grader {
            schema,
            reading: driver.settings.build_options_for(&Document::default()),
            read: &|text, options| {
                serde_json::from_str(self.erased.read(text, options).finished_json()?).ok()
            },
            options: &self.options.evaluation,
            model: &setup.model,
        };
        let unknown = grader.check(&mut labelled)?;
        let given = labelled.len();
        let mut set = self.prepare(labelled).await?;
        let labels = set.documents.len();
        self.check_before_calls(&set, given)?;
        let (rows, endings) = self.ask_model(&grader, &mut set).await?;
        let report = Report::new(setup, unknown, rows);

        let set = Arc::new(set);
        let halves = std::iter::successors(Some(labels / 2), |count| Some(count / 2));
        let halves = halves.take_while(|count| draws_curve && *count >= MIN_CURVE_LABELS);
        let mut curve = Vec::new();
        for count in halves.collect::<Vec<_>>().into_iter().rev() {
            let (_, rehearsal) = self.rehearse(&set, &endings, count).await?;
            curve.push(rehearsal.curve_point());
        }
        let (cross_fit, rehearsal) = self.rehearse(&set, &endings, labels).await?;
        curve.push(rehearsal.curve_point());

        let (fields, records) = rehearsal.accuracy(schema, &set.ranked_columns());
        let (skipped, calls_saved) = rehearsal.savings();
        Ok(Training {
            gate: self.gate(set, cross_fit, &rehearsal, &report).await,
            max_error: self.options.max_error,
            labels,
            copies: given - labels,
            more_labels: rehearsal.more_labels(),
            only_escalations: report.bias().is_some(),
            coverage: rehearsal.curve_point().coverage,
            cuts: rehearsal.coverages(),
            fields,
            records,
            skipped,
            calls_saved,
            curve,
            report,
        })
    }

    fn driver(&self) -> &Driver {
        &self.extractor.driver
    }

    async fn prepare(&self, labelled: Vec<Labelled>) -> Result<TrainingSet, Error> {
        let (erased, settings) = (
            Arc::clone(&self.erased),
            Arc::clone(&self.driver().settings),
        );
        let equalities = self.options.evaluation.equalities.clone();
        compute(|| TrainingSet::new(erased, settings, equalities, without_copies(labelled))).await
    }

    fn check_before_calls(&self, set: &TrainingSet, given: usize) -> Result<(), Error> {
        if let Some((path, what)) = set.unfillable.first().filter(|_| self.options.skips_model) {
            return Err(Error::new(format!(
                "the model cannot be skipped: `{}` is {what}, and the ranker can fill only a number, \
                 a date or a text that the documents print",
                printable(&path.to_string())
            )));
        }
        let (max_error, labels) = (self.options.max_error, set.documents.len());
        let needed = threshold::needed(max_error, RISK);
        if labels >= needed {
            return Ok(());
        }
        let copies = match given - labels {
            0 => String::new(),
            copies => format!(", not counting {copies} that are copies of others"),
        };
        let message = format!(
            "too few labels: an error of at most {max_error} needs at least {needed}, and there are \
             {labels}{copies}. Label at least {} more",
            needed - labels
        );
        Err(Error::new(message).needing(needed))
    }

    /// Gives each document the model's answer. Returns the rows of the model's report, and how each loop ended.
    async fn ask_model(
        &self,
        grader: &Grader<'_>,
        set: &mut TrainingSet,
    ) -> Result<(Vec<ReportRow>, Vec<LoopEnding>), Error> {
        let all = set.documents.len();
        let show_progress = |done: usize| {
            tracing::info!(done, documents = all, "training");
            if let Some(show) = &self.options.evaluation.on_progress {
                show(done, all);
            }
        };
        show_progress(0);
        let (halt, mut asked) = (&Halt::default(), Vec::new());
        {
            let documents = &set.documents;
            let ask = |position: usize| async move {
                (
                    position,
                    self.ask(grader, halt, &documents[position].labelled).await,
                )
            };
            let at_once = self.options.concurrency.max(1);
            let mut running = stream::iter(0..all).map(ask).buffer_unordered(at_once);
            while let Some(one) = running.next().await {
                if let Some(cause) = halt.cause() {
                    return Err(cause.clone());
                }
                asked.push(one);
                show_progress(asked.len());
            }
        }
        asked.sort_by_key(|(position, _)| *position);
        let asked = asked.into_iter().zip(&mut set.documents);
        let rows = asked.map(|((_, (row, ending, answer)), document)| {
            document.answer = answer;
            (row, ending)
        });
        Ok(rows.collect())
    }

    async fn ask(
        &self,
        grader: &Grader<'_>,
        halt: &Halt,
        labelled: &Labelled,
    ) -> (ReportRow, LoopEnding, Option<ModelAnswer>) {
        let started = Instant::now();
        let extraction = async {
            let document = labelled.document.clone();
            let machine = self.driver().start(&self.erased, document).await?;
            self.extractor.conclude(machine, None).await
        };
        let result = halt.watch(extraction).await;
        let conclusion = result.as_ref().ok();
        let answer = conclusion.filter(|it| self.extractor.scoring.is_gateable(self.driver(), it));
        let answer = answer.and_then(ModelAnswer::of);
        let failure = conclusion.and_then(|it| it.failure.clone());
        let grader = grader.for_document(&labelled.document);
        let row = grader.row(labelled, &result.map(finished), started.elapsed());
        let calls = row.calls.len();
        (row, LoopEnding { failure, calls }, answer)
    }

    async fn rehearse(
        &self,
        set: &Arc<TrainingSet>,
        endings: &[LoopEnding],
        count: usize,
    ) -> Result<(CrossFit, Rehearsal), Error> {
        let shared = Arc::clone(set);
        let cross_fit = compute(move || shared.cross_fit(count)).await?;
        let (driver, options) = (self.driver(), &self.options);
        let rehearsal =
            Rehearsal::new(driver, &self.erased, options, set, endings, &cross_fit).await;
        Ok((cross_fit, rehearsal))
    }

    async fn gate(
        &self,
        set: Arc<TrainingSet>,
        cross_fit: CrossFit,
        rehearsal: &Rehearsal,
        report: &Report,
    ) -> Result<Gate, Error> {
        report.check_for_gate()?;
        let threshold = rehearsal.threshold()?;
        if let Some(bias) = report.bias() {
            tracing::warn!("{bias}");
        }
        let (max_error, labels) = (self.options.max_error, set.documents.len());
        let gate = Gate::new(
            threshold,
            max_error,
            GateUnit::Records,
            labels,
            report.setup.clone(),
        );
        Ok(gate.trained(GateTraining {
            skip_threshold: rehearsal.skip_threshold.map(|it| it.max(threshold)),
            only_escalations: report.bias().is_some(),
            ranker: compute(move || set.fit(cross_fit)).await?,
        }))
    }
}

fn finished(conclusion: Conclusion) -> FinishedDocument {
    let record = conclusion.transcript.record();
    FinishedDocument {
        record: record
            .and_then(|json| serde_json::from_str(json).ok())
            .unwrap_or_default(),
        case: conclusion.failure.map(|it| (it.status, it.reason)),
        confidence: conclusion.confidence,
        transcript: conclusion.transcript,
    }
}

/// Does work of seconds off the runtime's own threads.
async fn compute<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> Result<R, Error> {
    let done = offload(usize::MAX, work).await;
    done.map_err(|error| Error::new(error.to_string()))
}
