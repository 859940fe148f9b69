//! `repair evaluate`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use repair_core::evaluate::{self, Labelled, Report};

use crate::escape::plain;
use crate::grading::GradingArgs;
use crate::setup::share;
use crate::{Exit, output};

#[derive(clap::Args)]
pub struct EvaluateArgs {
    #[command(flatten)]
    grading: GradingArgs,

    /// Find the gate under which at most this share of the valid records is wrong
    #[arg(long, value_name = "SHARE", value_parser = share, help_heading = "Confidence")]
    #[arg(conflicts_with = "gate")]
    calibrate: Option<f64>,
    /// Write that gate to this file, for --gate
    #[arg(
        long,
        value_name = "FILE",
        requires = "calibrate",
        help_heading = "Confidence"
    )]
    save_gate: Option<PathBuf>,
    /// Calibrate the strictest gates on every other document, and try them on the rest
    #[arg(long, conflicts_with = "gate", help_heading = "Confidence")]
    holdout: bool,
}

impl EvaluateArgs {
    pub async fn run(self) -> Result<Exit> {
        let needs_scores = self.calibrate.is_some() || self.holdout;
        let run = self
            .grading
            .prepare(self.save_gate.as_deref(), needs_scores)?;
        let options = run.options.require_scores(needs_scores);
        let concurrency = self.grading.setup.concurrency.into();
        let report = run
            .extractor
            .evaluate_json(&run.schema, &run.labelled, concurrency, options);
        let report = report.await.map_err(in_our_words)?;

        let mut text = report.to_string();
        let exit = self.grading.judge(&report, run.earlier.as_ref(), &mut text);
        // The replies are paid for, so each result is given even if another cannot be.
        let results = [
            self.grading.save(&report, || report.to_html()),
            self.holdout(&report, &run.labelled, &mut text),
            self.calibrate(&report, &mut text),
            output::print(&plain(&text)),
        ];
        results.into_iter().collect::<Result<()>>()?;
        Ok(exit)
    }

    fn calibrate(&self, report: &Report, text: &mut String) -> Result<()> {
        let Some(max_error) = self.calibrate else {
            return Ok(());
        };
        let gate = report.calibrate(max_error).map_err(in_our_words)?;
        writeln!(text, "\n{gate}\n  {}", report.coverage(&gate)?)?;
        if let Some(path) = &self.save_gate {
            let saved = gate.save(path);
            saved.with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    fn holdout(&self, report: &Report, labelled: &[Labelled], text: &mut String) -> Result<()> {
        if !self.holdout {
            return Ok(());
        }
        let ids: HashSet<_> = labelled.iter().step_by(2).map(|it| &*it.id).collect();
        let seen = report.filter(|id| ids.contains(id));
        let unseen = report.filter(|id| !ids.contains(id));
        let calibrated = seen.documents();
        let tried = unseen.documents();
        writeln!(
            text,
            "\nCalibrated on {calibrated} documents, tried on {tried}:"
        )?;
        for calibrate in [Report::calibrate, Report::calibrate_values] {
            let at = |percent: u8| calibrate(&seen, f64::from(percent) / 100.0);
            let strictest = (1..99).find_map(|percent| at(percent).ok());
            match strictest.map_or_else(|| at(99), Ok) {
                Ok(gate) => writeln!(text, "{gate}\n  {}", unseen.coverage(&gate)?)?,
                Err(error) => writeln!(text, "{}", in_our_words(error))?,
            }
        }
        Ok(())
    }
}

/// The library's message names its methods, where the user needs options.
fn in_our_words(error: evaluate::Error) -> anyhow::Error {
    if !error.lacks_scores() {
        return error.into();
    }
    anyhow!(
        "there are no scores to calibrate on, since the model gives no log-probabilities: \
         use `repair train`, which needs none, or score by agreement with --samples"
    )
}
