//! `repair extract --batch`: the pass over the inputs, through the provider's batch API.

use std::collections::HashMap;
use std::future::ready;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use futures_util::stream::{BoxStream, Stream};
use futures_util::{StreamExt, TryStreamExt};
use indicatif::ProgressBar;
use repair_core::batches::{BatchCounts, BatchError, BatchEvent, Batches, Ended};
use repair_core::evaluate::Price;
use repair_core::run::{DocumentIdentity, Job, RunJournal};
use repair_core::{Document, ErrorKind};
use tokio::sync::mpsc;

use super::job_output::JobOutput;
use super::pass::{DocumentResult, ExtractRun, ResultWriter, StopCause};
use super::plan::{InputName, InputTask, RunPlan};
use super::summary::RunSummary;
use crate::documents::Inputs;
use crate::rows::DocumentRows;
use crate::setup::{Setup, price};
use crate::signals;
use crate::terminal::note;

const HOW_TO_GO_ON: &str = "Run the command with --batch again to go on, \
                            or with --cancel-batches in its place to cancel what is under way.";

#[derive(clap::Args)]
#[command(next_help_heading = "Batches")]
pub struct BatchArgs {
    /// Use the provider's batch API: half the price, and up to a day for each round of repairs
    #[arg(long, requires = "output", conflicts_with_all = ["record", "replay"])]
    batch: bool,
    /// Cancel the batches of --output that are under way, and keep what they have answered
    #[arg(long, requires = "output", conflicts_with_all = ["record", "replay"])]
    cancel_batches: bool,
    /// Send a round of at most this many requests live, at the full price
    #[arg(long, value_name = "REQUESTS")]
    finish_live: Option<usize>,
    /// The model's usual price, in dollars for a million tokens, to show what the batches cost
    #[arg(long, value_name = "IN,OUT", value_parser = price)]
    price: Option<Price>,
}

/// An input, and what is to be done about it if it does not go into a batch.
type SeenInput = (InputName, Option<InputTask>);

/// Gives each input its rows, in the order in which the documents end.
struct BatchWriter<'a> {
    run: &'a Arc<ExtractRun>,
    writer: ResultWriter<'a>,
    bar: &'a ProgressBar,
    /// The first input of each document that has not ended, and then its copies.
    waiting: HashMap<DocumentIdentity, Vec<InputName>>,
}

impl BatchArgs {
    /// `None` for a live run.
    pub fn batches(
        &self,
        job: &Job,
        journal: Option<&RunJournal>,
        setup: &Setup,
        bar: &ProgressBar,
    ) -> Result<Option<Batches>> {
        if !self.batch && !self.cancel_batches {
            ensure!(
                self.finish_live.is_none() && self.price.is_none(),
                "--finish-live and --price need --batch"
            );
            let are_unfinished = journal.map(Batches::are_unfinished).transpose()?;
            ensure!(
                are_unfinished != Some(true),
                "this output has unfinished batches, which a live run would pay for again. \
                 {HOW_TO_GO_ON}"
            );
            return Ok(None);
        }
        let batches = Batches::new(job)?
            .concurrency(setup.concurrency.into())
            .finish_live(self.finish_live.unwrap_or(0))
            .on_event(progress(bar, setup.quiet));
        Ok(Some(if self.cancel_batches {
            batches.cancel()
        } else {
            batches
        }))
    }

    /// Says what the job's batches have cost, whichever run sent them.
    pub fn report_usage(&self, batches: &Batches) -> Result<()> {
        let usage = batches.usage()?;
        // The price is of one model, and a fallback has another.
        let price = self.price.filter(|_| usage.len() == 1);
        for (model, usage) in usage {
            let (halved, live) = (usage.batched.total(), usage.live.total());
            let cost = price.map(|price| format!("; ${:.4}", usage.cost(price)));
            let cost = cost.unwrap_or_default();
            note(format_args!(
                "{model}: {halved} tokens at the batch price, {live} live{cost}"
            ));
        }
        Ok(())
    }
}

impl ExtractRun {
    pub async fn pass_in_batches(
        self: &Arc<Self>,
        batches: &Batches,
        inputs: Inputs,
        mut plan: RunPlan,
        output: &mut JobOutput,
        bar: &ProgressBar,
    ) -> Result<RunSummary> {
        let done = plan.done_identities();
        let is_done = move |identity| done.contains(&identity);
        let (sender, mut seen) = mpsc::unbounded_channel::<SeenInput>();
        let inputs = inputs.read(self.schema.clone(), self.is_list, is_done);
        let documents = inputs.filter_map(move |input| {
            let (input, task) = plan.task_for(input);
            let (document, task) = match task {
                InputTask::Extract(document) => (Some((input.identity, document)), None),
                other => (None, Some(other)),
            };
            _ = sender.send((input, task));
            ready(document)
        });
        let mut ended = self.rows_of(batches, documents);
        let mut writer = BatchWriter {
            run: self,
            writer: ResultWriter::new(&self.job, output),
            bar,
            waiting: HashMap::new(),
        };

        let mut signal = pin!(signals::stop_requested());
        let stop = loop {
            let next = tokio::select! {
                biased;
                Ok(()) = &mut signal => {
                    note(format_args!("Any batch that was sent keeps running. {HOW_TO_GO_ON}"));
                    break Some(StopCause::Interrupted);
                }
                Some(input) = seen.recv() => {
                    writer.add_input(input).await?;
                    continue;
                }
                next = ended.try_next() => next,
            };
            while let Ok(input) = seen.try_recv() {
                writer.add_input(input).await?;
            }
            match next {
                Ok(Some((identity, rows))) => {
                    let is_fatal = rows.errors.iter().any(would_fail_every_document);
                    writer.add_ended(identity, rows)?;
                    if is_fatal {
                        break Some(StopCause::Fault);
                    }
                }
                // Documents are left only if their batches were cancelled.
                Ok(None) => break (!writer.waiting.is_empty()).then_some(StopCause::Interrupted),
                Err(error) => {
                    note(format_args!("error: {error}"));
                    break Some(StopCause::Batches);
                }
            }
        };
        self.stop.send_replace(stop);
        Ok(writer.writer.summary)
    }

    fn rows_of<'a>(
        &self,
        batches: &Batches,
        documents: impl Stream<Item = (DocumentIdentity, Document)> + Send + 'a,
    ) -> BoxStream<'a, Result<(DocumentIdentity, DocumentRows), BatchError>> {
        if self.is_list {
            let ended = batches.extract_all_json(&self.schema, documents);
            let ended = ended.map_ok(|it| rows(it, DocumentRows::of_listing));
            ended.boxed()
        } else {
            let ended = batches.extract_json(&self.schema, documents);
            let ended = ended.map_ok(|it| rows(it, DocumentRows::of_outcome));
            ended.boxed()
        }
    }
}

impl BatchWriter<'_> {
    async fn add_input(&mut self, (input, task): SeenInput) -> Result<()> {
        let is_waiting = self.waiting.contains_key(&input.identity);
        match task {
            Some(task) if !is_waiting || !matches!(task, InputTask::CopyOf(_)) => {
                let (input, result) = Arc::clone(self.run).take((input, task)).await;
                self.write(&input, result)
            }
            _ => {
                self.waiting.entry(input.identity).or_default().push(input);
                Ok(())
            }
        }
    }

    fn add_ended(&mut self, identity: DocumentIdentity, rows: DocumentRows) -> Result<()> {
        let inputs = self.waiting.remove(&identity).unwrap_or_default();
        let Some((first, copies)) = inputs.split_first() else {
            return Ok(());
        };
        self.write(first, DocumentResult::Rows(rows))?;
        let copy = || DocumentResult::CopyOf(first.id.clone());
        copies.iter().try_for_each(|it| self.write(it, copy()))
    }

    fn write(&mut self, input: &InputName, result: DocumentResult) -> Result<()> {
        self.writer.add(input, result)?;
        self.bar.inc(1);
        Ok(())
    }
}

fn rows<R>(ended: Ended<R>, of: fn(&str, R) -> DocumentRows) -> (DocumentIdentity, DocumentRows) {
    let id = ended.id.unwrap_or_default();
    let rows = match ended.result {
        Ok(done) => of(&id, done),
        Err(error) => DocumentRows::of_error(&id, error),
    };
    (ended.identity, rows)
}

/// A request that the provider has refused is no reason to leave the paid replies of others unread.
fn would_fail_every_document(error: &repair_core::Error) -> bool {
    matches!(error.kind(), ErrorKind::Gate | ErrorKind::Store)
}

/// Shows the provider's counts in the bar, or with no terminal in a line whenever they change.
fn progress(bar: &ProgressBar, is_quiet: bool) -> impl Fn(&BatchEvent<'_>) + Send + Sync + use<> {
    let (bar, shown) = (bar.downgrade(), Mutex::new(BatchCounts::default()));
    move |event| match *event {
        BatchEvent::NotDeleted { path, error, .. } => note(format_args!(
            "warning: {path} is still with the provider, and the next run deletes it: {error}"
        )),
        _ if is_quiet => {}
        BatchEvent::Submitted { id, requests, .. } => {
            note(format_args!("Sent the batch {id}, of {requests} requests."));
        }
        BatchEvent::SendingLive { requests, .. } => {
            note(format_args!("Sending {requests} requests live."));
        }
        BatchEvent::Polled(counts) => {
            let (succeeded, failed, total) = (counts.succeeded, counts.failed, counts.total);
            let message = format!("{succeeded} of {total} requests answered, {failed} failed");
            let mut shown = shown.lock().unwrap_or_else(PoisonError::into_inner);
            match bar.upgrade().filter(|bar| !bar.is_hidden()) {
                Some(bar) => bar.set_message(message),
                None if *shown != counts => note(message),
                None => {}
            }
            *shown = counts;
        }
        _ => {}
    }
}
