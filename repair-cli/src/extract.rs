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
use crate::rows::{Rows, VALID};
use crate::setup::{Setup, share, with};
use crate::terminal::{self, note};
use crate::{Exit, files};

/// Results leave in order, so this many documents for each under way may wait behind a slow one.
const AHEAD: usize = 8;

#[derive(clap::Args)]
pub struct Arguments {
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
enum Stop {
    Interrupted,
    Fault,
}

struct Run {
    extractor: Extractor,
    schema: Schema,
    is_list: bool,
    turns: Semaphore,
    stop: watch::Sender<Option<Stop>>,
}

enum Ended {
    Read(String, Rows),
    Earlier,
    Unreadable(anyhow::Error),
    NotStarted,
}

#[derive(Default)]
struct Tally {
    documents: usize,
    statuses: BTreeMap<&'static str, usize>,
    tokens: u64,
    has_failed: bool,
    is_quarantined: bool,
    needs_person: bool,
}

impl Arguments {
    pub async fn run(self) -> Result<Exit> {
        let (setup, is_quiet) = (&self.setup, self.setup.quiet);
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
        let run = Arc::new(Run {
            extractor: extractor.on_progress(move |_, progress| {
                let percent = progress.read * 100 / progress.total.max(1);
                if let Some(bar) = shown.upgrade() {
                    bar.set_message(format!("{percent}% of a long document"));
                }
            }),
            schema,
            is_list: self.list,
            turns: Semaphore::new(setup.concurrency.into()),
            stop: watch::Sender::new(None),
        });
        tokio::spawn(Arc::clone(&run).stop_on_interrupt());

        let mut stop = run.stop.subscribe();
        let documents = inputs.read(mem::take(&mut output.finished));
        let mut endings = pin!(
            documents
                .take_until(async move { _ = stop.changed().await })
                .map(|next| Arc::clone(&run).take(next))
                .buffered(usize::from(setup.concurrency) * AHEAD)
        );
        let mut tally = Tally::default();
        while let Some(ended) = endings.next().await {
            tally.add(ended, &mut output)?;
            bar.set_message(tally.to_string());
            bar.inc(1);
        }
        bar.finish_and_clear();

        let stop = *run.stop.borrow();
        ensure!(
            tally.documents > 0 || stop.is_some(),
            "the input holds no documents"
        );
        if !is_quiet {
            note(&tally);
        }
        if stop.is_some() && total != Some(tally.documents) {
            note("The run has stopped before the end of its input.");
        }
        Ok(match stop {
            Some(Stop::Interrupted) => Exit::Interrupted,
            _ if tally.has_failed => Exit::Failed,
            _ if tally.is_quarantined => Exit::Quarantined,
            _ if tally.needs_person => Exit::NeedsPerson,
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
        files::check_apart(&written, &read)?;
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

impl Run {
    /// Calls under way are paid for, so the first Ctrl-C lets them finish.
    async fn stop_on_interrupt(self: Arc<Self>) {
        while tokio::signal::ctrl_c().await.is_ok() {
            if self.stop.send_replace(Some(Stop::Interrupted)) == Some(Stop::Interrupted) {
                process::exit(Exit::Interrupted as i32);
            }
            note("Finishing the documents under way. Press Ctrl-C again to drop them.");
        }
    }

    async fn take(self: Arc<Self>, next: Next) -> Ended {
        let document = match next {
            Next::Document(document) => document,
            Next::Finished => return Ended::Earlier,
            Next::Unreadable(error) => return Ended::Unreadable(error),
        };
        let _turn = self.turns.acquire().await;
        if self.stop.borrow().is_some() {
            return Ended::NotStarted;
        }
        let id = document.id.clone().unwrap_or_default();
        // As a task it goes on while the output blocks, and its panic stops no other.
        match tokio::spawn(Arc::clone(&self).extract(id.clone(), document)).await {
            Ok(rows) => {
                if rows.errors.iter().any(would_meet_every_document) {
                    self.stop.send_modify(|it| *it = it.or(Some(Stop::Fault)));
                }
                Ended::Read(id, rows)
            }
            Err(panic) => Ended::Unreadable(anyhow::Error::new(panic).context(id)),
        }
    }

    async fn extract(self: Arc<Self>, id: String, document: Document) -> Rows {
        let rows = if self.is_list {
            let listing = self.extractor.extract_all_json(&self.schema, document);
            listing.await.map(|it| Rows::of_listing(&id, it))
        } else {
            let outcome = self.extractor.extract_json(&self.schema, document);
            outcome.await.map(|it| Rows::of_outcome(&id, it))
        };
        rows.unwrap_or_else(Rows::of_error)
    }
}

fn would_meet_every_document(error: &repair_core::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::BreakerOpen | ErrorKind::Gate | ErrorKind::Store
    ) || matches!(
        error.model_error().map(ModelError::fault),
        Some(Fault::Authentication | Fault::Configuration | Fault::QuotaSpent)
    )
}

impl Tally {
    fn add(&mut self, ended: Ended, output: &mut Output) -> Result<()> {
        match ended {
            Ended::NotStarted => return Ok(()),
            Ended::Earlier => self.count("done earlier"),
            Ended::Unreadable(error) => self.fail(format_args!("{error:#}")),
            Ended::Read(id, read) => {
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

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} valid", self.statuses.get(VALID).unwrap_or(&0))?;
        for (status, count) in self.statuses.iter().filter(|(it, _)| **it != VALID) {
            write!(f, ", {count} {status}")?;
        }
        write!(f, "; {} tokens", self.tokens)
    }
}
