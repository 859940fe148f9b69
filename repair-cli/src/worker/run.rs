//! `repair worker`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, process};

use anyhow::{Context, Result};
use repair_core::dead_letter::Postgres;
use repair_core::worker::{DocumentQueue, ResultTable};
use repair_core::{Breaker, Extractor};
use tokio::sync::watch;
use tokio::task::{JoinError, JoinSet};
use tokio::time::sleep;

use super::document::{Finished, Worker};
use super::{QueueOption, retrying, url_in};
use crate::setup::{Setup, share, with};
use crate::terminal::note;
use crate::{Exit, files, signals};

/// Between two looks at an empty queue.
const IDLE_PAUSE: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    queue: QueueOption,
    #[expect(clippy::doc_markdown, reason = "it is the help text")]
    /// Where results and letters go, as in postgres://user:password@host/app [default: $REPAIR_DATABASE]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
    #[command(flatten)]
    setup: Setup,
    /// End when the queue is empty, and do not wait for more documents
    #[arg(long)]
    until_empty: bool,
    /// Give this share of the valid records a letter too, as spot checks
    #[arg(long, value_name = "SHARE", value_parser = share)]
    review_sample: Option<f64>,
    /// How long to wait for a provider or a server that keeps failing, before the worker stops
    #[arg(long, value_name = "MINUTES", default_value_t = 15)]
    wait: u16,
}

/// The documents under way, and the count of those that have ended.
#[derive(Default)]
struct Workload {
    tasks: JoinSet<Result<Finished>>,
    statuses: BTreeMap<&'static str, u64>,
    tokens: u64,
}

impl WorkerArgs {
    pub async fn run(self) -> Result<Exit> {
        let worker = Arc::new(self.worker().await?);
        let queue = self.queue.open(&worker.schema).await?;
        let (stop, mut stopped) = watch::channel(false);
        tokio::spawn(stop_on_signal(stop));
        if !self.setup.quiet {
            note(format_args!("Taking documents from the {queue:?}."));
        }

        let mut workload = Workload::default();
        let mut ended = tokio::select! {
            biased;
            Ok(()) = stopped.changed() => Ok(()),
            ended = self.take_documents(&queue, &worker, &mut workload) => ended,
        };
        // Calls under way are paid for, so they may finish.
        while let Some(joined) = workload.tasks.join_next().await {
            ended = ended.and(workload.count(joined));
        }
        if !self.setup.quiet {
            note(&workload);
        }
        ended.map(|()| Exit::Success)
    }

    async fn worker(&self) -> Result<Worker> {
        let (setup, wait) = (&self.setup, Duration::from_mins(self.wait.into()));
        let schema = files::schema(&setup.schema)?;
        let read: Vec<_> = setup.files_read().collect();
        files::check_writable(setup.file_written().as_slice(), &read)?;
        let extractor = setup.extractor(setup.model()?, false)?;
        let extractor = extractor.breaker(Breaker::new().wait(wait));
        let schemes = ["postgres", "postgresql"];
        let url = url_in(self.database.as_deref(), "REPAIR_DATABASE", &schemes).context(
            "name the database with --database or REPAIR_DATABASE, \
             as in postgres://user:password@localhost/app",
        )?;
        Ok(Worker {
            extractor: with(extractor, self.review_sample, Extractor::review_sample),
            results: ResultTable::open(Postgres::new(&url.with_secrets())?, &schema).await?,
            schema,
            wait,
        })
    }

    /// A document is taken only when there is room for it, so a slow worker keeps none from the others.
    async fn take_documents(
        &self,
        queue: &DocumentQueue,
        worker: &Arc<Worker>,
        workload: &mut Workload,
    ) -> Result<()> {
        loop {
            while let Some(joined) = workload.tasks.try_join_next() {
                workload.count(joined)?;
            }
            if workload.tasks.len() < self.setup.concurrency.into() {
                match retrying(worker.wait, || queue.take()).await? {
                    Some(held) => _ = workload.tasks.spawn(Arc::clone(worker).finish(held)),
                    None if self.until_empty && workload.tasks.is_empty() => return Ok(()),
                    None => sleep(IDLE_PAUSE).await,
                }
            } else if let Some(joined) = workload.tasks.join_next().await {
                workload.count(joined)?;
            }
        }
    }
}

async fn stop_on_signal(stop: watch::Sender<bool>) {
    while signals::stop_requested().await.is_ok() {
        if stop.send_replace(true) {
            process::exit(Exit::Interrupted as i32);
        }
        note(
            "Finishing the documents under way. Press Ctrl-C again to leave them to other workers.",
        );
    }
}

impl Workload {
    fn count(&mut self, joined: Result<Result<Finished>, JoinError>) -> Result<()> {
        let finished = joined??;
        *self.statuses.entry(finished.status).or_default() += 1;
        self.tokens = self.tokens.saturating_add(finished.tokens);
        Ok(())
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} documents", self.statuses.values().sum::<u64>())?;
        for (status, count) in &self.statuses {
            write!(f, ", {count} {status}")?;
        }
        write!(f, "; {} tokens", self.tokens)
    }
}
