//! `repair extract`.

mod batch;
mod entries;
mod job_output;
mod pass;
mod plan;
mod recovery;
mod summary;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use repair_core::run::Job;
use repair_core::{Breaker, Extractor, Schema};

use self::batch::BatchArgs;
use self::entries::JobEntry;
use self::job_output::JobOutput;
use self::pass::{ExtractRun, StopCause};
use self::plan::RunPlan;
use crate::documents::Inputs;
use crate::output::{Destination, Earlier};
use crate::setup::{Setup, share, with};
use crate::store::StoreAddress;
use crate::terminal::{self, note};
use crate::{Exit, files};

#[derive(clap::Args)]
pub struct ExtractArgs {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    setup: Setup,
    #[command(flatten)]
    destination: Destination,
    /// The schema describes one item: give a row for each that a document lists, however long it is
    #[arg(long, conflicts_with_all = ["gate", "confidence", "samples", "approved", "review_sample"])]
    list: bool,
    /// Add to --output though another command wrote it. The same command goes on without this
    #[arg(long, requires = "output")]
    resume: bool,
    /// Keep each case that is not valid, and each error, in this file or on this server
    #[arg(short, long, value_name = "FILE|URL")]
    dead_letters: Option<StoreAddress>,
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
    #[command(flatten)]
    batch: BatchArgs,
}

impl ExtractArgs {
    pub async fn run(self) -> Result<Exit> {
        let setup = &self.setup;
        let schema = files::schema(&setup.schema)?;
        let inputs = self.checked_inputs()?;
        let extractor = self.extractor().await?;
        let (mut output, plan) = self.open_output(&schema)?;

        let total = inputs.count();
        let bar = terminal::progress(total, setup.quiet);
        let job = Job::start(&with_progress(extractor, &bar), output.journal()).await?;
        let run = ExtractRun::new(job.clone(), schema, self.list, setup.concurrency.into());
        let batches = self
            .batch
            .batches(&job, output.journal().as_ref(), setup, &bar)?;
        let summary = match &batches {
            Some(batches) => {
                run.pass_in_batches(batches, inputs, plan, &mut output, &bar)
                    .await?
            }
            None => {
                tokio::spawn(Arc::clone(&run).stop_on_signal());
                run.pass(inputs, plan, &mut output, &bar).await?
            }
        };
        bar.finish_and_clear();
        // An error's letter is settled only once the row that replaces it is safe.
        output.finish()?;
        job.finish().await?;

        let stop = run.stop_cause();
        ensure!(
            summary.documents > 0 || stop.is_some(),
            "the input holds no documents"
        );
        if !setup.quiet {
            note(&summary);
            batches.map_or(Ok(()), |it| self.batch.report_usage(&it))?;
        }
        if stop.is_some() && total != Some(summary.documents) {
            note("The run has stopped before the end of its input.");
        }
        Ok(match stop {
            Some(StopCause::Interrupted) => Exit::Interrupted,
            Some(StopCause::Batches) => Exit::Failed,
            _ => summary.exit(),
        })
    }

    fn checked_inputs(&self) -> Result<Inputs> {
        let output = self.destination.output.as_deref();
        let journal = output.map(|path| path.with_added_extension("journal"));
        let results = journal
            .as_ref()
            .map(|it| it.with_added_extension("batches"));
        let written = [
            output,
            journal.as_deref(),
            results.as_deref(),
            self.dead_letters.as_ref().and_then(StoreAddress::path),
            self.setup.file_written(),
        ];
        let written: Vec<&Path> = written.into_iter().flatten().collect();
        let mut read: Vec<_> = self.setup.files_read().collect();
        let inputs = self.inputs.listed(&[&*written, &*read].concat())?;
        read.extend(self.inputs.paths.iter().map(PathBuf::as_path));
        files::check_writable(&written, &read)?;
        Ok(inputs)
    }

    async fn extractor(&self) -> Result<Extractor> {
        let breaker = Breaker::new().wait(Duration::from_mins(self.wait.into()));
        let (model, opening) = (self.setup.model()?, self.inputs.opening.options());
        let extractor = self.setup.extractor_with(model, false, &opening)?;
        let mut extractor = extractor.breaker(breaker);
        if let Some(address) = &self.dead_letters {
            extractor = extractor.dead_letters(address.open().await?);
        }
        Ok(with(
            extractor,
            self.review_sample,
            Extractor::review_sample,
        ))
    }

    fn open_output(&self, schema: &Schema) -> Result<(JobOutput, RunPlan)> {
        let job = JobEntry {
            schema: (schema.name().to_owned(), schema.fingerprint()),
            is_list: self.list,
            inputs: self.inputs.names(),
            ..JobEntry::default()
        };
        let earlier = if self.resume {
            Earlier::Keep
        } else {
            Earlier::Refuse
        };
        JobOutput::open(&self.destination, schema, job, earlier)
    }
}

fn with_progress(extractor: Extractor, bar: &ProgressBar) -> Extractor {
    let shown = bar.downgrade();
    extractor.on_progress(move |_, progress| {
        let percent = progress.read * 100 / progress.total.max(1);
        if let Some(bar) = shown.upgrade() {
            bar.set_message(format!("{percent}% of a long document"));
        }
    })
}
