//! `repair evaluate`.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use repair_core::evaluate::{Labelled, Options, Price, Report};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::escape::plain;
use crate::setup::{Setup, share, with};
use crate::{Exit, files, output, terminal};

#[derive(clap::Args)]
pub struct EvaluateArgs {
    /// JSON Lines of {"id", "text", "record"}, or with "file" in place of "text"
    labels: PathBuf,
    #[command(flatten)]
    setup: Setup,
    /// Pass over this many documents first
    #[arg(long, value_name = "N", default_value_t = 0)]
    skip: usize,
    /// Score at most this many documents
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Compare these text fields by their letters and digits alone, as in company,lines.name
    #[arg(long, value_name = "FIELDS", value_delimiter = ',')]
    ignore_punctuation: Vec<String>,

    /// Dollars for a million tokens in and a million out, as in 0.4,1.6
    #[arg(long, value_name = "IN,OUT", value_parser = price, help_heading = "Report")]
    price: Option<Price>,
    /// Write the report as JSON
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    json: Option<PathBuf>,
    /// Write the report as a page
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    html: Option<PathBuf>,
    /// Compare with the JSON of an earlier report
    #[arg(long, value_name = "FILE", help_heading = "Report")]
    against: Option<PathBuf>,
    /// Exit with 3 if any document ends worse than in that report
    #[arg(long, requires = "against", help_heading = "Report")]
    fail_if_worse: bool,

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
        let schema = files::schema(&self.setup.schema)?;
        self.check_files()?;
        let labelled = Labelled::read(&self.labels)?.into_iter().skip(self.skip);
        let labelled: Vec<_> = labelled.take(self.limit.unwrap_or(usize::MAX)).collect();
        let earlier = self.against.as_deref().map(|it| files::json("report", it));
        let earlier: Option<Report> = earlier.transpose()?;
        let model = self.setup.model()?;
        let options = self.options(model.name());
        let needs_scores = self.calibrate.is_some() || self.holdout;
        let extractor = self.setup.extractor(model, needs_scores)?;

        let bar = terminal::progress(Some(labelled.len()), self.setup.quiet);
        let options = options.on_progress(move |done, _| bar.set_position(done as u64));
        let concurrency = self.setup.concurrency.into();
        let report = extractor.evaluate_json(&schema, &labelled, concurrency, options);
        let report = report.await?;

        let mut text = report.to_string();
        let mut exit = Exit::Success;
        if let Some(earlier) = earlier {
            let comparison = report.compare(&earlier);
            write!(text, "\n{comparison}")?;
            if self.fail_if_worse && !comparison.worse().is_empty() {
                exit = Exit::NeedsPerson;
            }
        }
        // The replies are paid for, so each result is given even if another cannot be.
        let results = [
            self.save(&report),
            self.holdout(&report, &labelled, &mut text),
            self.calibrate(&report, &mut text),
            output::print(&plain(&text)),
        ];
        results.into_iter().collect::<Result<()>>()?;
        Ok(if report.errors() > 0 {
            Exit::Failed
        } else {
            exit
        })
    }

    /// `--against` is not among the files checked, since a new report may overwrite the earlier one.
    fn check_files(&self) -> Result<()> {
        let written = [&self.json, &self.html, &self.save_gate].map(Option::as_deref);
        let written = written.into_iter().chain([self.setup.file_written()]);
        let read: Vec<&Path> = self.setup.files_read().chain([&*self.labels]).collect();
        files::check_writable(&written.flatten().collect::<Vec<_>>(), &read)
    }

    fn options(&self, model: &str) -> Options {
        let options = self
            .ignore_punctuation
            .iter()
            .fold(Options::new(), |options, path| {
                options.compare(path.trim(), has_same_letters)
            });
        // A recording stands for the model that it recorded.
        let model = model.trim_start_matches("replay/");
        with(options, self.price, |it, price| it.price(model, price))
    }

    fn save(&self, report: &Report) -> Result<()> {
        if let Some(path) = &self.json {
            files::write(path, &(serde_json::to_string(report)? + "\n"))?;
        }
        if let Some(path) = &self.html {
            files::write(path, &report.to_html())?;
        }
        Ok(())
    }

    fn calibrate(&self, report: &Report, text: &mut String) -> Result<()> {
        let Some(max_error) = self.calibrate else {
            return Ok(());
        };
        let gate = report.calibrate(max_error)?;
        writeln!(text, "\n{gate}\n  {}", report.coverage(&gate)?)?;
        if let Some(path) = &self.save_gate {
            files::write(path, &(serde_json::to_string_pretty(&gate)? + "\n"))?;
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
                Err(error) => writeln!(text, "{error}")?,
            }
        }
        Ok(())
    }
}

fn price(text: &str) -> Result<Price, &'static str> {
    let dollars = |it: &str| {
        it.trim()
            .parse()
            .ok()
            .filter(|it: &f64| it.is_finite() && *it >= 0.0)
    };
    let both = text.split_once(',');
    let price = both
        .and_then(|(input, output)| Some(Price::per_million(dollars(input)?, dollars(output)?)));
    price.ok_or("it must be two amounts, as in 0.4,1.6")
}

/// Anything but text must be equal, or `1.50` would be right for `150`.
fn has_same_letters(label: &Value, value: &Value) -> bool {
    let letters = |text: &str| -> String {
        let upper = text.to_uppercase();
        upper.nfc().filter(|it| it.is_alphanumeric()).collect()
    };
    match (label, value) {
        (Value::String(label), Value::String(value)) => letters(label) == letters(value),
        _ => label == value,
    }
}
