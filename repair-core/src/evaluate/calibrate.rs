use std::fmt;

use super::row::{CallPurpose, ReportRow, RowEnding};
use super::threshold::{self, ScoredSample, ThresholdCut};
use super::{Error, Rate, Report};
use crate::learn::confidence::{Gate, GateUnit};
use crate::learn::matching::Grade;
use crate::message::Recorded;
use crate::repair::Status;

/// What a gate lets through, in records or in values, whichever it was calibrated on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// Those that pass, of all.
    pub passed: Rate,
    /// Those that are wrong, of those that pass.
    pub wrong: Rate,
}

impl Report {
    /// The laxest gate under which, with 95% confidence, at most `max_error` of the valid records
    /// are wrong, on documents drawn as these were.
    ///
    /// It needs scores, and at least 29 records for an error of 0.1, 59 for 0.05 and 299 for 0.01.
    /// If every label comes from an escalation, it logs that [warning](Self::warnings).
    pub fn calibrate(&self, max_error: f64) -> Result<Gate, Error> {
        self.gate(max_error, GateUnit::Records)
    }

    /// As [`calibrate`](Self::calibrate), but bounds the error among the values that the gate does
    /// not name as doubtful. It takes a record's values to err independently, so the bound is
    /// approximate.
    pub fn calibrate_values(&self, max_error: f64) -> Result<Gate, Error> {
        self.gate(max_error, GateUnit::Values)
    }

    /// What `gate` would let through of these documents. For a fair figure, they are not those
    /// that it was made from. A trained gate changes records, so the evaluation must have had it.
    pub fn coverage(&self, gate: &Gate) -> Result<Coverage, Error> {
        self.check_for_gate()?;
        let changes = gate.setup.changes(&self.setup);
        if !changes.is_empty() {
            let changes = changes.join("; ");
            return Err(Error::new(format!("the gate does not fit: {changes}")));
        }
        let cuts = self.cuts(gate.unit);
        let cut = cuts.iter().rfind(|cut| gate.passes(Some(cut.threshold)));
        let wrong = cut.map_or(Rate::new(0, 0), |cut| cut.wrong);
        let passed = Rate::new(wrong.total, self.total(gate.unit));
        Ok(Coverage { passed, wrong })
    }

    fn gate(&self, max_error: f64, unit: GateUnit) -> Result<Gate, Error> {
        check_max_error(max_error)?;
        self.check_for_gate()?;
        if self.setup.trained {
            return Err(Error::new(
                "these scores are those of a trained gate: train it again, or evaluate without it",
            ));
        }
        if let Some(bias) = self.bias() {
            tracing::warn!("{bias}");
        }
        let cuts = self.cuts(unit);
        let all = cuts.last().map_or(Rate::new(0, 0), |cut| cut.wrong);
        let labels = all.total;
        if labels == 0 && self.valid() > 0 && self.count(|row| row.score.is_some()) == 0 {
            return Err(Error::no_scores());
        }
        if let Some(cut) = threshold::laxest(&cuts, max_error) {
            let setup = self.setup.clone();
            return Ok(Gate::new(cut.threshold, max_error, unit, labels, setup));
        }
        let needed = threshold::needed_among(labels, max_error);
        if labels < needed {
            let needed = threshold::needed_at_this_rate(all, max_error);
            return Err(Error::new(format!(
                "too few labels: an error of at most {max_error} needs at least {needed} labelled \
                 {unit} that are valid, scored and right, and there are {}",
                labels - all.count
            ))
            .needing(needed));
        }
        let enough = cuts.iter().filter(|cut| cut.wrong.total >= needed);
        let upper = |cut: &&ThresholdCut| cut.wrong.interval().1;
        let best = enough.min_by(|a, b| upper(a).total_cmp(&upper(b)));
        let best = best.map_or(Rate::new(0, 0), |cut| cut.wrong);
        Err(Error::new(format!(
            "no threshold is shown to hold an error of {max_error}, which needs at least {needed} \
             right {unit} above it: at the best one, the wrong {unit} are {best}, which is \
             no proof, as it is picked in hindsight. Allow more error, label more documents, or use \
             a better model"
        )))
    }

    pub(super) fn check_for_gate(&self) -> Result<(), Error> {
        for call in self.each_call() {
            let why = match (call.purpose, call.recorded) {
                (CallPurpose::Cascade, _) => {
                    "a gate is for one model: evaluate without the cascade"
                }
                (CallPurpose::First, Some(Recorded::Changed)) => {
                    "the prompt has changed since the recording, and scores depend on it: record again"
                }
                _ => continue,
            };
            return Err(Error::new(why));
        }
        Ok(())
    }

    /// What each threshold lets through of the records that passed their rules.
    pub(super) fn cuts(&self, unit: GateUnit) -> Vec<ThresholdCut> {
        let is_sound = |row: &&ReportRow| {
            row.is_valid() || row.ending == RowEnding::Case(Status::LowConfidence)
        };
        let rows = self
            .rows
            .iter()
            .filter(is_sound)
            .filter(|row| !row.marks.is_empty());
        threshold::cuts(match unit {
            GateUnit::Records => rows
                .filter_map(|row| {
                    Some(ScoredSample {
                        score: row.score?,
                        is_wrong: row.has_fault(),
                    })
                })
                .collect(),
            GateUnit::Values => {
                let marks = rows.flat_map(|row| &row.marks);
                let values = marks.filter(|mark| mark.verdict != Grade::Empty);
                values
                    .filter_map(|mark| {
                        Some(ScoredSample {
                            score: mark.score?,
                            is_wrong: mark.verdict.is_fault(),
                        })
                    })
                    .collect()
            }
        })
    }

    pub(super) fn total(&self, unit: GateUnit) -> usize {
        let marks = self.rows.iter().flat_map(|row| &row.marks);
        match unit {
            GateUnit::Records => self.count(|row| !row.marks.is_empty()),
            GateUnit::Values => marks.filter(|mark| mark.verdict != Grade::Empty).count(),
        }
    }
}

pub(super) fn check_max_error(max_error: f64) -> Result<(), Error> {
    if max_error > 0.0 && max_error < 1.0 {
        return Ok(());
    }
    let message = format!("max_error is a share between 0 and 1, as 0.05, not {max_error}");
    Err(Error::new(message))
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "passed {}; wrong among them {}", self.passed, self.wrong)
    }
}
