use std::io::{self, Write};
use std::{fmt, fs};

use serde::{Deserialize, Serialize};

use super::ScoringSetup;
use crate::issue::{Code, Confidence, Issue, Issues, Path, printable};
use crate::storage::{file, version};

const VERSION: u32 = 1;

const UNSCORED: &str = "none, as when the model gives no log-probabilities";

/// The lowest score that may pass, from [`Report::calibrate`](crate::evaluate::Report::calibrate).
///
/// It holds for the model, schema, prompt and scoring that it was calibrated for, and knows them.
/// Its serde form is a stored format, which every later release opens.
///
/// ```no_run
/// # use repair_core::{Extractor, evaluate::Report};
/// # fn run(extractor: Extractor, report: Report) -> Result<(), Box<dyn std::error::Error>> {
/// // Once: at most 5% of the records that pass may be wrong.
/// std::fs::write("gate.json", serde_json::to_string(&report.calibrate(0.05)?)?)?;
///
/// // At each start:
/// let extractor = extractor.gate(serde_json::from_slice(&std::fs::read("gate.json")?)?);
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
            version: VERSION,
            threshold,
            max_error,
            unit,
            labels,
            setup,
        }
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
        )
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
