//! `repair train`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use repair_core::evaluate::{TrainOptions, Training};

use crate::escape::plain;
use crate::grading::GradingArgs;
use crate::setup::share;
use crate::{Exit, output};

#[derive(clap::Args)]
#[command(mut_arg("gate", |gate| gate.hide(true).conflicts_with("max_error")))]
pub struct TrainArgs {
    #[command(flatten)]
    grading: GradingArgs,

    /// The share of the records that pass which may be wrong, as 0.1 is for 10%
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = "Gate")]
    max_error: f64,
    /// Write the gate to this file, for --gate
    #[arg(long, value_name = "FILE", help_heading = "Gate")]
    save_gate: Option<PathBuf>,
    /// Let a document that the ranker is sure of pass with no call, within the same bound
    #[arg(long, help_heading = "Gate")]
    skip_model: bool,
}

impl TrainArgs {
    pub async fn run(self) -> Result<Exit> {
        let run = self.grading.prepare(self.save_gate.as_deref(), true)?;
        let options = TrainOptions::new(self.max_error)
            .skip_model(self.skip_model)
            .concurrency(self.grading.setup.concurrency.into())
            .evaluation(run.options);
        let training = run
            .extractor
            .train_json(&run.schema, &run.labelled, options)
            .await?;

        let (report, mut text) = (&training.report, training.to_string());
        let exit = self.grading.judge(report, run.earlier.as_ref(), &mut text);
        // The replies are paid for, so each result is given even if another cannot be.
        let results = [
            self.grading.save(report, || training.to_html()),
            self.save_gate(&training, &mut text),
            output::print(&plain(&text)),
        ];
        results.into_iter().collect::<Result<()>>()?;
        Ok(exit)
    }

    fn save_gate(&self, training: &Training, text: &mut String) -> Result<()> {
        let gate = training.gate.as_ref().map_err(Clone::clone)?;
        writeln!(text, "\nThe gate: {gate}.")?;
        match &self.save_gate {
            Some(path) => {
                let saved = gate.save(path);
                saved.with_context(|| format!("cannot write {}", path.display()))
            }
            None => Ok(writeln!(text, "To keep it, add --save-gate FILE.")?),
        }
    }
}
