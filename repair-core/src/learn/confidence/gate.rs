use std::io::{self, Write};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::ScoringSetup;
use crate::issue::{Code, Confidence, Issue, Issues, Path, printable};
use crate::learn::ranker::Ranker;
use crate::storage::{file, version};

const VERSION: u32 = 2;

/// A gate that is not trained is written as this version, which every release opens.
const UNTRAINED_VERSION: u32 = 1;

const UNSCORED: &str = "none, as when the model gives no log-probabilities";

/// Decides which records pass, so that no more than a chosen share of them is wrong.
///
/// One from [`Extractor::train`](crate::Extractor::train) has learned where values stand, and may
/// overrule the model. One from [`Report::calibrate`](crate::evaluate::Report::calibrate) is only a
/// threshold on the model's own scores.
///
/// It holds for the model, schema, prompt and scoring that it was made for, and knows them. It never
/// changes. Its serde form is a stored format, which every later release opens.
///
/// ```no_run
/// # use repair_core::{Extractor, Gate, evaluate::Labelled};
/// # #[derive(repair_core::Extractable)] struct Invoice { total: f64 }
/// # async fn run(extractor: Extractor, labels: &[Labelled]) -> Result<(), Box<dyn std::error::Error>> {
/// // Once: at most 5% of the records that pass may be wrong.
/// extractor.train::<Invoice>(labels, 0.05).await?.save("gate.json")?;
///
/// // At each start:
/// let extractor = extractor.gate(Gate::open("gate.json")?);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gate {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    threshold: f64,
    max_error: f64,
    pub(crate) unit: GateUnit,
    /// How many records or values it was calibrated on.
    labels: usize,
    pub(crate) setup: ScoringSetup,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    training: Option<Box<GateTraining>>,
}

/// What a trained gate has beside its threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GateTraining {
    /// The lowest score at which the ranker's own record passes with no call. `None` if none may.
    pub skip_threshold: Option<f64>,
    /// Whether every label came from an escalation.
    pub only_escalations: bool,
    pub ranker: Ranker,
}

/// What an error rate is a share of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GateUnit {
    Records,
    Values,
}

impl Gate {
    pub(crate) fn new(
        threshold: f64,
        max_error: f64,
        unit: GateUnit,
        labels: usize,
        setup: ScoringSetup,
    ) -> Self {
        Self {
            version: UNTRAINED_VERSION,
            threshold,
            max_error,
            unit,
            labels,
            setup,
            training: None,
        }
    }

    pub(crate) fn trained(mut self, training: GateTraining) -> Self {
        self.version = VERSION;
        self.setup.trained = true;
        self.training = Some(Box::new(training));
        self
    }

    /// Reads a gate that was [saved](Self::save).
    pub fn open(path: impl AsRef<std::path::Path>) -> io::Result<Self> {
        let json = fs::read(path)?;
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&json);
        version::parse(json, VERSION)
            .map_err(|why| io::Error::new(io::ErrorKind::InvalidData, format!("not a gate: {why}")))
    }

    /// Writes the gate as JSON, and replaces an older file only when the new one is whole.
    ///
    /// On Unix the file is for its owner alone, since a trained gate holds values of documents.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> io::Result<()> {
        let mut draft = path.as_ref().as_os_str().to_owned();
        draft.push(format!(".{}.part", std::process::id()));
        let write = || {
            let mut file = file::open(draft.as_ref())?;
            file::truncate(draft.as_ref(), 0)?;
            file.write_all((serde_json::to_string(self)? + "\n").as_bytes())?;
            file.sync_all()?;
            fs::rename(&draft, &path)
        };
        write().inspect_err(|_| _ = fs::remove_file(&draft))
    }

    /// The lowest score that passes.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The share of what passes that may be wrong.
    pub fn max_error(&self) -> f64 {
        self.max_error
    }

    /// Whether it may pass a document with no call to the model.
    pub fn skips_model(&self) -> bool {
        self.skip_threshold().is_some()
    }

    pub(crate) fn ranker(&self) -> Option<&Ranker> {
        Some(&self.training.as_ref()?.ranker)
    }

    fn skip_threshold(&self) -> Option<f64> {
        self.training.as_ref()?.skip_threshold
    }

    pub(crate) fn passes_without_model(&self, score: Option<f64>) -> bool {
        let scores = score.zip(self.skip_threshold());
        scores.is_some_and(|(score, lowest)| score >= lowest)
    }

    pub(crate) fn passes(&self, score: Option<f64>) -> bool {
        score.is_some_and(|score| score >= self.threshold)
    }

    /// An issue for each value that does not pass, the most doubtful first.
    pub(crate) fn doubts(&self, confidence: &Confidence) -> Issues {
        let mut scores: Vec<_> = confidence.iter().collect();
        let root = Path::root();
        if scores.is_empty() {
            scores.push((&root, None));
        }
        scores.retain(|(_, score)| !self.passes(*score));
        scores.sort_by(|(_, a), (_, b)| a.unwrap_or(-1.0).total_cmp(&b.unwrap_or(-1.0)));
        let doubt = |(path, score): (&Path, Option<f64>)| {
            let has = score.map_or_else(|| UNSCORED.to_owned(), |score| score.to_string());
            let expected = format!("needs a score of {}, and has {has}", self.threshold);
            Issue::new(Code::LowConfidence, expected).at(path)
        };
        scores.into_iter().map(doubt).collect()
    }

    /// For a trained gate, whose record's score is the product of its values'. It names the most
    /// doubtful values first, until the others would pass by themselves.
    pub(crate) fn doubts_together(&self, confidence: &Confidence) -> Issues {
        let threshold = self.threshold;
        let whole = confidence.lowest().unwrap_or_default();
        let values = confidence.iter().filter(|(path, _)| !path.is_root());
        let mut values: Vec<_> = values
            .map(|(path, it)| (path, it.unwrap_or_default()))
            .collect();
        values.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let products = values.iter().scan(1.0, |product, (_, score)| {
            *product *= score;
            Some(*product)
        });
        let mut sure = products.take_while(|product| *product >= threshold).count();
        // Its score passes, but a likelier value than the model's could not take that one's place.
        if whole >= threshold {
            sure = values.len().saturating_sub(1);
        }
        let record = format!("needs a score of {threshold:.3}, and has {whole:.3}");
        let doubts = values[sure..].iter().rev().map(|(path, score)| {
            let expected = if whole >= threshold {
                format!("has a score of {score:.3}, and another value is likelier")
            } else {
                format!("has a score of {score:.3}; the record {record}")
            };
            Issue::new(Code::LowConfidence, expected).at(*path)
        });
        let doubts: Issues = doubts.collect();
        if doubts.is_empty() {
            return Issue::new(Code::LowConfidence, record).into();
        }
        doubts
    }
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "a score of {} passes, so that at most {:.1}% of {unit} are wrong (from {} {unit} of {} on {})",
            self.threshold,
            self.max_error * 100.0,
            self.labels,
            printable(&self.setup.schema),
            printable(&self.setup.model),
            unit = self.unit,
        )?;
        if let Some(lowest) = self.skip_threshold() {
            write!(f, "; from a score of {lowest}, the model is not called")?;
        }
        if self.training.as_ref().is_some_and(|it| it.only_escalations) {
            f.write_str(
                "; but every label came from an escalation, so that bound does not follow",
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for GateUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Records => "records",
            Self::Values => "values",
        })
    }
}
