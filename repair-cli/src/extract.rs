//! `repair extract`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, mem, process};

use anyhow::{Result, ensure};
use futures_util::StreamExt;
use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Fault, ModelError};
use repair_core::{Breaker, Document, ErrorKind, Extractor, Schema};
use tokio::sync::{Semaphore, watch};

use crate::documents::{Inputs, Next};
use crate::output::{Destination, Earlier, Output};
use crate::rows::{DocumentRows, VALID};
use crate::setup::{Setup, share, with};
use crate::terminal::{self, note};
use crate::{Exit, files};

/// Results are written in order, so finished ones wait behind a slow document. This many may wait
/// for each document under way.
const BUFFERED_PER_TASK: usize = 8;

#[derive(clap::Args)]
pub struct ExtractArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    destination: Destination,
    /// The schema describes one item: give a row for each that a document lists, however long it is
    #[arg(long, conflicts_with_all = ["gate", "confidence", "samples", "approved", "resume", "review_sample"])]
    list: bool,
    /// Add to the JSON Lines of --output, and pass over each document that has a row there
    #[arg(long, requires = "output")]
    resume: bool,
    /// Add each case that is not valid to this file, for `repair review`
    #[arg(short, long, value_name = "FILE")]
    dead_letters: Option<PathBuf>,
    /// Add this share of the valid records to the dead letters too, as spot checks
    #[arg(long, value_name = "SHARE", value_parser = share, requires = "dead_letters")]
    review_sample: Option<f64>,
    /// How long to wait for a provider that keeps failing, before the run stops
    #[arg(
        long,
        value_name = "MINUTES",
        default_value_t = 0,
        help_heading = "Model"
    )]
    wait: u16,
}

/// Why no further document is started.
#[derive(Clone, Copy, PartialEq)]
enum StopCause {
    Interrupted,
    Fault,
}

struct ExtractRun {
    extractor: Extractor,
    schema: Schema,
    is_list: bool,
    permits: Semaphore,
    stop: watch::Sender<Option<StopCause>>,
}

enum DocumentResult {
    Read(String, DocumentRows),
    Earlier,
    Unreadable(anyhow::Error),
    NotStarted,
}

#[derive(Default)]
struct RunSummary {
    documents: usize,
    statuses: BTreeMap<&'static str, usize>,
    tokens: u64,
    has_failed: bool,
    is_quarantined: bool,
    needs_person: bool,
}

impl ExtractArgs {
    pub async fn run(self) -> Result<Exit> {
        let setup = &self.setup;
        let is_quiet = setup.quiet;
        let schema = files::schema(&setup.schema)?;
        let inputs = self.checked_inputs()?;
        let extractor = self.extractor()?;
        let earlier = if self.resume {
            Earlier::Keep
        } else {
            Earlier::Refuse
        };
        let mut output = self.destination.open(&schema, earlier)?;

        let total = inputs.count();
        let bar = terminal::progress(total, is_quiet);
        let shown = bar.downgrade();
        let run = Arc::new(ExtractRun {
            extractor: extractor.on_progress(move |_, progress| {
                let percent = progress.read * 100 / progress.total.max(1);
                if let Some(bar) = shown.upgrade() {
                    bar.set_message(format!("{percent}% of a long document"));
                }
            }),
            schema,
            is_list: self.list,
            permits: Semaphore::new(setup.concurrency.into()),
            stop: watch::Sender::new(None),
        });
        tokio::spawn(Arc::clone(&run).stop_on_interrupt());

        let mut stop = run.stop.subscribe();
        let documents = inputs.read(mem::take(&mut output.finished));
        let mut endings = pin!(
            documents
                .take_until(async move { _ = stop.changed().await })
                .map(|next| Arc::clone(&run).take(next))
                .buffered(usize::from(setup.concurrency) * BUFFERED_PER_TASK)
        );
        let mut summary = RunSummary::default();
        while let Some(ended) = endings.next().await {
            summary.add(ended, &mut output)?;
            bar.set_message(summary.to_string());
            bar.inc(1);
        }
        bar.finish_and_clear();

        let stop = *run.stop.borrow();
        ensure!(
            summary.documents > 0 || stop.is_some(),
            "the input holds no documents"
        );
        if !is_quiet {
            note(&summary);
        }
        if stop.is_some() && total != Some(summary.documents) {
            note("The run has stopped before the end of its input.");
        }
        Ok(match stop {
            Some(StopCause::Interrupted) => Exit::Interrupted,
            _ if summary.has_failed => Exit::Failed,
            _ if summary.is_quarantined => Exit::Quarantined,
            _ if summary.needs_person => Exit::NeedsPerson,
            _ => Exit::Success,
        })
    }

    fn checked_inputs(&self) -> Result<Inputs> {
        ensure!(
            !(self.resume && self.destination.is_csv()),
            "--resume needs JSON Lines. With --record, a second run for CSV pays for no reply twice"
        );
        let written = [
            self.destination.output.as_deref(),
            self.dead_letters.as_deref(),
            self.setup.file_written(),
        ];
        let written: Vec<&Path> = written.into_iter().flatten().collect();
        let mut read: Vec<_> = self.setup.files_read().collect();
        let inputs = self.inputs.listed(&[&*written, &*read].concat())?;
        read.extend(self.inputs.paths.iter().map(PathBuf::as_path));
        files::check_writable(&written, &read)?;
        Ok(inputs)
    }

    fn extractor(&self) -> Result<Extractor> {
        let breaker = Breaker::new().wait(Duration::from_mins(self.wait.into()));
        let extractor = self.setup.extractor(self.setup.model()?, false)?;
        let store = self.dead_letters.as_ref().map(Jsonl::open).transpose()?;
        let extractor = with(extractor.breaker(breaker), store, Extractor::dead_letters);
        Ok(with(
            extractor,
            self.review_sample,
            Extractor::review_sample,
        ))
    }
}

impl ExtractRun {
    /// Calls under way are paid for, so the first Ctrl-C lets them finish.
    async fn stop_on_interrupt(self: Arc<Self>) {
        while tokio::signal::ctrl_c().await.is_ok() {
            if self.stop.send_replace(Some(StopCause::Interrupted)) == Some(StopCause::Interrupted)
            {
                process::exit(Exit::Interrupted as i32);
            }
            note("Finishing the documents under way. Press Ctrl-C again to drop them.");
        }
    }

    async fn take(self: Arc<Self>, next: Next) -> DocumentResult {
        let document = match next {
            Next::Document(document) => document,
            Next::Finished => return DocumentResult::Earlier,
            Next::Unreadable(error) => return DocumentResult::Unreadable(error),
        };
        let _permit = self.permits.acquire().await;
        if self.stop.borrow().is_some() {
            return DocumentResult::NotStarted;
        }
        let id = document.id.clone().unwrap_or_default();
        // In a task, the extraction goes on while the output blocks, and a panic stops no other.
        match tokio::spawn(Arc::clone(&self).extract(id.clone(), document)).await {
            Ok(rows) => {
                if rows.errors.iter().any(would_fail_every_document) {
                    self.stop
                        .send_modify(|it| *it = it.or(Some(StopCause::Fault)));
                }
                DocumentResult::Read(id, rows)
            }
            Err(panic) => DocumentResult::Unreadable(anyhow::Error::new(panic).context(id)),
        }
    }

    async fn extract(self: Arc<Self>, id: String, document: Document) -> DocumentRows {
        let rows = if self.is_list {
            let listing = self.extractor.extract_all_json(&self.schema, document);
            listing.await.map(|it| DocumentRows::of_listing(&id, it))
        } else {
            let outcome = self.extractor.extract_json(&self.schema, document);
            outcome.await.map(|it| DocumentRows::of_outcome(&id, it))
        };
        rows.unwrap_or_else(DocumentRows::of_error)
    }
}

fn would_fail_every_document(error: &repair_core::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::BreakerOpen | ErrorKind::Gate | ErrorKind::Store
    ) || matches!(
        error.model_error().map(ModelError::fault),
        Some(Fault::Authentication | Fault::Configuration | Fault::QuotaSpent)
    )
}

impl RunSummary {
    fn add(&mut self, ended: DocumentResult, output: &mut Output) -> Result<()> {
        match ended {
            DocumentResult::NotStarted => return Ok(()),
            DocumentResult::Earlier => self.count("done earlier"),
            DocumentResult::Unreadable(error) => self.fail(format_args!("{error:#}")),
            DocumentResult::Read(id, read) => {
                output.write(&read.rows)?;
                for row in &read.rows {
                    self.count(row.status);
                    self.needs_person |= row.status != VALID;
                }
                for error in &read.errors {
                    self.fail(format_args!("{id}: {error}"));
                }
                if read.may_lack_items {
                    note(format_args!(
                        "warning: {id}: a skipped item would not show, \
                         since not every item has a `grounded` value that places it"
                    ));
                }
                self.is_quarantined |= read.is_quarantined;
                self.tokens = self.tokens.saturating_add(read.usage.total());
            }
        }
        self.documents += 1;
        Ok(())
    }

    fn count(&mut self, status: &'static str) {
        *self.statuses.entry(status).or_default() += 1;
    }

    fn fail(&mut self, error: fmt::Arguments) {
        note(format_args!("error: {error}"));
        self.count("failed");
        self.has_failed = true;
    }
}

impl fmt::Display for RunSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} valid", self.statuses.get(VALID).unwrap_or(&0))?;
        for (status, count) in self.statuses.iter().filter(|(it, _)| **it != VALID) {
            write!(f, ", {count} {status}")?;
        }
        write!(f, "; {} tokens", self.tokens)
    }
}
