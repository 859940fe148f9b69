//! One pass over a job's inputs, which leaves each with its rows.

use std::collections::HashMap;
use std::pin::pin;
use std::process;
use std::sync::Arc;

use anyhow::Result;
use futures_util::StreamExt;
use indicatif::ProgressBar;
use repair_core::run::{DocumentIdentity, Job};
use repair_core::{Document, Schema};
use tokio::sync::{Semaphore, watch};

use super::entries::InputEntry;
use super::job_output::JobOutput;
use super::plan::{InputName, InputTask, RunPlan};
use super::summary::{RowCounts, RunSummary};
use crate::documents::Inputs;
use crate::rows::{DocumentRows, ERROR};
use crate::terminal::note;
use crate::{Exit, signals};

/// Results are written in order, so finished ones wait behind a slow document. This many may wait
/// for each document under way.
const BUFFERED_PER_TASK: usize = 8;

/// Why no further document is started.
#[derive(Clone, Copy, PartialEq)]
pub enum StopCause {
    Interrupted,
    Fault,
    /// The batches cannot go on, whatever the rows say.
    Batches,
}

pub struct ExtractRun {
    pub job: Job,
    pub schema: Schema,
    pub is_list: bool,
    concurrency: usize,
    permits: Semaphore,
    pub stop: watch::Sender<Option<StopCause>>,
}

pub enum DocumentResult {
    Rows(DocumentRows),
    CopyOf(String),
    Earlier(RowCounts, Option<InputEntry>),
    NotStarted,
}

/// Takes the results of a pass. A copy must come after its original.
pub struct ResultWriter<'a> {
    job: &'a Job,
    output: &'a mut JobOutput,
    pub summary: RunSummary,
    /// The documents of this pass that are not done, with whether they were tried.
    unfinished: HashMap<DocumentIdentity, bool>,
    has_warned_of_recording: bool,
}

impl ExtractRun {
    pub fn new(job: Job, schema: Schema, is_list: bool, concurrency: usize) -> Arc<Self> {
        Arc::new(Self {
            job,
            schema,
            is_list,
            concurrency,
            permits: Semaphore::new(concurrency),
            stop: watch::Sender::new(None),
        })
    }

    pub fn stop_cause(&self) -> Option<StopCause> {
        *self.stop.borrow()
    }

    /// Calls under way are paid for, so the first signal lets them finish.
    pub async fn stop_on_signal(self: Arc<Self>) {
        while signals::stop_requested().await.is_ok() {
            let interrupted = Some(StopCause::Interrupted);
            if self.stop.send_replace(interrupted) == interrupted {
                process::exit(Exit::Interrupted as i32);
            }
            note("Finishing the documents under way. Press Ctrl-C again to drop them.");
        }
    }

    pub async fn pass(
        self: &Arc<Self>,
        inputs: Inputs,
        mut plan: RunPlan,
        output: &mut JobOutput,
        bar: &ProgressBar,
    ) -> Result<RunSummary> {
        let done = plan.done_identities();
        let is_done = move |identity| done.contains(&identity);
        let mut stop = self.stop.subscribe();
        let mut results = pin!(
            inputs
                .read(self.schema.clone(), self.is_list, is_done)
                .take_until(async move { _ = stop.wait_for(Option::is_some).await })
                .map(|input| Arc::clone(self).take(plan.task_for(input)))
                .buffered(self.concurrency * BUFFERED_PER_TASK)
        );
        let mut writer = ResultWriter::new(&self.job, output);
        while let Some((input, result)) = results.next().await {
            writer.add(&input, result)?;
            bar.set_message(writer.summary.to_string());
            bar.inc(1);
        }
        Ok(writer.summary)
    }

    pub async fn take(
        self: Arc<Self>,
        (input, task): (InputName, InputTask),
    ) -> (InputName, DocumentResult) {
        let result = match task {
            InputTask::Extract(document) => self.extract_in_turn(&input, document).await,
            InputTask::Unreadable(content, reason) => self.fail(&input, content, reason).await,
            InputTask::CopyOf(original) => DocumentResult::CopyOf(original),
            InputTask::Done(counts) => DocumentResult::Earlier(counts, None),
            InputTask::Unlisted(it) => DocumentResult::Earlier(it.counts.clone(), Some(it)),
        };
        (input, result)
    }

    async fn extract_in_turn(
        self: &Arc<Self>,
        input: &InputName,
        document: Document,
    ) -> DocumentResult {
        let _permit = self.permits.acquire().await;
        if self.stop_cause().is_some() {
            return DocumentResult::NotStarted;
        }
        // In a task, the extraction goes on while the output blocks, and a panic stops no other.
        let extraction = Arc::clone(self).extract(input.id.clone(), input.identity, document);
        match tokio::spawn(extraction).await {
            Ok(rows) => self.checked(rows),
            Err(panic) => self.fail(input, input.identity, panic.to_string()).await,
        }
    }

    async fn extract(
        self: Arc<Self>,
        id: String,
        identity: DocumentIdentity,
        document: Document,
    ) -> DocumentRows {
        let (job, schema) = (&self.job, &self.schema);
        let rows = if self.is_list {
            let listing = job.extract_all_json(schema, identity, document).await;
            listing.map(|it| DocumentRows::of_listing(&id, it))
        } else {
            let outcome = job.extract_json(schema, identity, document).await;
            outcome.map(|it| DocumentRows::of_outcome(&id, it))
        };
        rows.unwrap_or_else(|error| DocumentRows::of_error(&id, error))
    }

    async fn fail(
        &self,
        input: &InputName,
        content: DocumentIdentity,
        reason: String,
    ) -> DocumentResult {
        let InputName { id, identity, .. } = input;
        let letter = self
            .job
            .report_unreadable(&self.schema, *identity, content, id, &reason);
        self.checked(match letter.await {
            Ok(()) => DocumentRows::of_unreadable(id, reason),
            Err(error) => DocumentRows::of_error(id, error),
        })
    }

    /// Stops the run if other documents would fail as this one did.
    fn checked(&self, rows: DocumentRows) -> DocumentResult {
        if rows
            .errors
            .iter()
            .any(repair_core::Error::would_fail_every_document)
        {
            self.stop
                .send_modify(|it| *it = it.or(Some(StopCause::Fault)));
        }
        DocumentResult::Rows(rows)
    }
}

impl<'a> ResultWriter<'a> {
    pub fn new(job: &'a Job, output: &'a mut JobOutput) -> Self {
        Self {
            job,
            output,
            summary: RunSummary::default(),
            unfinished: HashMap::new(),
            has_warned_of_recording: false,
        }
    }

    pub fn add(&mut self, input: &InputName, result: DocumentResult) -> Result<()> {
        let id = &input.id;
        match result {
            DocumentResult::Rows(rows) => self.write(input, &rows, false)?,
            DocumentResult::CopyOf(original) => match self.unfinished.get(&input.identity) {
                None => self.write(input, &DocumentRows::of_copy(id, &original), true)?,
                Some(true) => {
                    let reason = format!("it is the same as {original}, which could not be done");
                    self.write(input, &DocumentRows::of_unreadable(id, reason), true)?;
                }
                Some(false) => {}
            },
            DocumentResult::Earlier(counts, unlisted) => {
                self.output.pass_over(input, unlisted)?;
                self.summary.add_earlier(&counts);
                self.job.mark_done(input.identity);
                self.job.mark_done(input.place);
            }
            DocumentResult::NotStarted => _ = self.unfinished.insert(input.identity, false),
        }
        Ok(())
    }

    fn write(&mut self, input: &InputName, read: &DocumentRows, is_copy: bool) -> Result<()> {
        let counts = RowCounts::new(read.rows.iter().map(|row| row.status), read.usage.total());
        self.output.write(input, &read.rows, &counts, is_copy)?;
        self.summary.add(&counts);
        if counts.has_error() {
            self.unfinished.insert(input.identity, true);
        }
        if input.identity != input.place {
            self.job.mark_done(input.place);
        }
        self.report(&input.id, read);
        Ok(())
    }

    fn report(&mut self, id: &str, read: &DocumentRows) {
        for row in read.rows.iter().filter(|row| row.status == ERROR) {
            match row.reason.as_deref().unwrap_or_default() {
                reason if read.errors.is_empty() && reason.contains(id) => {
                    note(format_args!("error: {reason}"));
                }
                reason => note(format_args!("error: {id}: {reason}")),
            }
        }
        if read.may_lack_items {
            note(format_args!(
                "warning: {id}: a skipped item would not show, \
                 since not every item has a `grounded` value that places it"
            ));
        }
        if read.has_outdated_replies && !self.has_warned_of_recording {
            self.has_warned_of_recording = true;
            note(
                "warning: the prompt has changed since the recording was made, \
                 so the model might now answer otherwise",
            );
        }
    }
}
