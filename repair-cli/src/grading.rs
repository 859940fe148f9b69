//! What `evaluate` and `train` share: the labels, when a value is right, and the report.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use repair_core::evaluate::{Labelled, Options, Price, Report};
use repair_core::{Extractor, Schema};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::documents::Opening;
use crate::setup::{Setup, price, with};
use crate::{Exit, files, terminal};

#[derive(clap::Args)]
pub struct GradingArgs {
    /// Documents with their right records: JSON Lines or a JSON list of {"id", "text" or "file",
    /// "record"}, or CSV or a spreadsheet with a column "text" or "file" and one for each field
    labels: PathBuf,
    #[command(flatten)]
    pub setup: Setup,
    #[command(flatten)]
    opening: Opening,
    /// Pass over this many documents first
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Labels")]
    skip: usize,
    /// Use at most this many documents
    #[arg(long, value_name = "N", help_heading = "Labels")]
    limit: Option<usize>,
    /// Compare these text fields by their letters and digits alone, as in company,lines.name
    #[arg(
        long,
        value_name = "FIELDS",
        value_delimiter = ',',
        help_heading = "Labels"
    )]
    ignore_punctuation: Vec<String>,

    /// Dollars for a million tokens in and a million out, as in 0.4,1.6
    #[arg(long, value_name = "IN,OUT", value_parser = price, help_heading = "Report")]
    price: Option<Price>,
    /// Write the report on the model's records as JSON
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
}

/// All that is read and checked before the first call.
pub struct Grading {
    pub schema: Schema,
    pub labelled: Vec<Labelled>,
    pub extractor: Extractor,
    pub options: Options,
    pub earlier: Option<Report>,
}

impl GradingArgs {
    pub fn prepare(&self, save_gate: Option<&Path>, wants_scores: bool) -> Result<Grading> {
        let schema = files::schema(&self.setup.schema)?;
        self.check_files(save_gate)?;
        let labelled = self.labelled()?;
        let earlier = self.earlier(&labelled)?;
        let model = self.setup.model()?;
        let options = self.options(model.name());
        let extractor = self
            .setup
            .extractor_with(model, wants_scores, &self.opening.options())?;
        let bar = terminal::progress(Some(labelled.len()), self.setup.quiet);
        Ok(Grading {
            options: options.on_progress(move |done, _| bar.set_position(done as u64)),
            schema,
            labelled,
            extractor,
            earlier,
        })
    }

    /// `--against` is not among the files checked, since a new report may overwrite the earlier one.
    fn check_files(&self, save_gate: Option<&Path>) -> Result<()> {
        let (json, html) = (self.json.as_deref(), self.html.as_deref());
        let written = [json, html, save_gate, self.setup.file_written()];
        let read: Vec<&Path> = self.setup.files_read().chain([&*self.labels]).collect();
        files::check_writable(&written.into_iter().flatten().collect::<Vec<_>>(), &read)
    }

    /// A label's own locale goes before `--locale`.
    fn labelled(&self) -> Result<Vec<Labelled>> {
        let all = Labelled::read_with(&self.labels, &self.opening.options())?;
        ensure!(
            !all.is_empty(),
            "there are no labelled documents in {}. A review adds each approval once it can no longer be undone",
            self.labels.display()
        );
        let wanted = all.into_iter().skip(self.skip);
        let mut labelled: Vec<_> = wanted.take(self.limit.unwrap_or(usize::MAX)).collect();
        for Labelled { document, .. } in &mut labelled {
            document.locale = document.locale.take().or(self.opening.locale.clone());
        }
        Ok(labelled)
    }

    fn earlier(&self, labelled: &[Labelled]) -> Result<Option<Report>> {
        let Some(path) = &self.against else {
            return Ok(None);
        };
        let earlier: Report = files::json("report", path)?;
        let ids: HashSet<_> = labelled.iter().map(|it| it.id.as_str()).collect();
        ensure!(
            !self.fail_if_worse || earlier.filter(|id| ids.contains(id)).documents() > 0,
            "--fail-if-worse has nothing to compare: no document of {} has the id of a label",
            path.display()
        );
        Ok(Some(earlier))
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

    /// Adds any comparison to `text`, and gives the exit code that the report calls for.
    pub fn judge(&self, report: &Report, earlier: Option<&Report>, text: &mut String) -> Exit {
        let comparison = earlier.map(|earlier| report.compare(earlier));
        if let Some(comparison) = &comparison {
            _ = write!(text, "\n{comparison}");
        }
        if report.errors() > 0 {
            Exit::Failed
        } else if self.fail_if_worse && comparison.is_some_and(|it| !it.worse().is_empty()) {
            Exit::NeedsPerson
        } else {
            Exit::Success
        }
    }

    pub fn save(&self, report: &Report, page: impl FnOnce() -> String) -> Result<()> {
        let json = |path| files::write(path, serde_json::to_string(report)? + "\n");
        let json = self.json.as_deref().map_or(Ok(()), json);
        let html = self.html.as_deref().map(|path| files::write(path, page()));
        json.and(html.unwrap_or(Ok(())))
    }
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
