use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::Drawn;
use super::row::{CallPurpose, ReportRow, ReportedCall, RowEnding};
use super::statistics::real;
use crate::issue::excerpt;
use crate::learn::confidence::ScoringSetup;
use crate::message::{Recorded, Usage};
use crate::storage::version;

const VERSION: u32 = 1;

/// How an extractor did on labelled documents.
///
/// It displays as tables, with at most 20 rows of each list of documents. Intervals are Clopper and
/// Pearson's, at 95%; for values they take each to err on its own. *Withheld* are the labelled values
/// of the documents that did not end valid.
///
/// Its serde form is a stored format, which every later release opens. It holds no document's text:
///
/// | Key | Holds |
/// | --- | --- |
/// | `version` | 1 |
/// | `setup` | `model`, `last_attempt`, `schema`, `fingerprint`, the digest of the `prompt`, `log_probabilities` and `agreement` |
/// | `documents` | Each with its `id`, any `document_id`, `ending`, `score`, `calls`, and `marks` of `path`, `verdict`, `value`, `label` and `score` |
///
/// ```no_run
/// # use repair_core::{Extractor, evaluate::Labelled};
/// # #[derive(repair_core::Extractable, serde::Serialize)] struct Invoice { total: f64 }
/// # async fn run(extractor: Extractor) -> Result<(), Box<dyn std::error::Error>> {
/// let report = extractor.evaluate::<Invoice>(Labelled::read("labels.jsonl")?, 8).await?;
/// println!("{} of {} valid records are wrong", report.valid_but_wrong(), report.valid());
/// std::fs::write("report.html", report.to_html())?;
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    pub(super) setup: ScoringSetup,
    /// The labelled paths that the schema lacks.
    unknown: BTreeSet<String>,
    #[serde(rename = "documents")]
    pub(super) rows: Vec<ReportRow>,
}

impl Report {
    pub(super) fn new(
        setup: ScoringSetup,
        unknown: BTreeSet<String>,
        rows: Vec<ReportRow>,
    ) -> Self {
        Self {
            version: VERSION,
            setup,
            unknown,
            rows,
        }
    }

    /// How many documents there are, those that ended in an error included.
    pub fn documents(&self) -> usize {
        self.rows.len()
    }

    /// How many gave a valid record.
    pub fn valid(&self) -> usize {
        self.count(ReportRow::is_valid)
    }

    /// How many gave a valid record with a wrong, missing or invented value.
    pub fn valid_but_wrong(&self) -> usize {
        self.count(ReportRow::is_valid_but_wrong)
    }

    /// How many had a right first answer, and did not end valid.
    pub fn false_alarms(&self) -> usize {
        self.count(|row| !row.false_alarm.is_empty())
    }

    /// How many had a value that was right in the first answer, and is wrong in the valid record.
    pub fn harmed(&self) -> usize {
        self.count(|row| !row.harm.is_empty())
    }

    /// How many ended in an error.
    pub fn errors(&self) -> usize {
        self.count(|row| row.ending == RowEnding::Error)
    }

    /// How many values of the valid records are right. Agreed nulls are not counted.
    pub fn right_values(&self) -> usize {
        self.rows.iter().map(ReportRow::right_values).sum()
    }

    /// How many values of the valid records are wrong, missing or invented.
    pub fn wrong_values(&self) -> usize {
        let marks = self.rows.iter().flat_map(ReportRow::passed);
        marks.filter(|mark| mark.verdict.is_fault()).count()
    }

    /// How many calls gave a reply, whatever they were for.
    pub fn calls(&self) -> usize {
        let calls = self.each_call();
        calls
            .filter(|call| call.purpose != CallPurpose::Failed)
            .count()
    }

    /// The tokens of all calls.
    pub fn usage(&self) -> Usage {
        self.rows.iter().map(ReportRow::usage).sum()
    }

    /// What all calls cost in US dollars. `None` if a model's price or a call's usage is unknown.
    pub fn cost(&self) -> Option<f64> {
        dollars(self.each_call())
    }

    /// What limits the figures, such as a recording that was made under another prompt.
    pub fn warnings(&self) -> Vec<String> {
        self.warnings_if(self.setup.log_probabilities || !self.setup.agreement.is_empty())
    }

    /// A trained gate does not need the model's scores.
    pub(super) fn warnings_if(&self, needs_scores: bool) -> Vec<String> {
        let recorded = |how| self.count(|row| row.calls.iter().any(|it| it.recorded == Some(how)));
        let unscored = self.count(|row| needs_scores && row.is_valid() && row.score.is_none());
        let counted = [
            (
                recorded(Recorded::Changed),
                "The prompt has changed since the recording, which cannot show what that does",
            ),
            (
                recorded(Recorded::Unknown),
                "The recording is too old to tell whether the prompt has changed",
            ),
            (self.errors(), "The extraction ended in an error"),
            (
                self.count(|row| row.marks.is_empty()),
                "Nothing is labelled",
            ),
            (
                unscored,
                "A valid record has no score, so no gate would pass it",
            ),
        ];
        let counted = counted.into_iter().filter(|(count, _)| *count > 0);
        let all = self.documents();
        let counted = counted.map(|(count, what)| format!("{what}: {count} of {all} documents."));
        let unknown = (!self.unknown.is_empty()).then(|| {
            let columns: Vec<_> = self.unknown.iter().map(|it| excerpt(it)).collect();
            format!(
                "Labelled, but not in the schema and so not scored: {}.",
                columns.join(", ")
            )
        });
        let bias = self.bias().map(str::to_owned);
        counted.chain(unknown).chain(bias).collect()
    }

    /// Why these documents are not like those that a gate will see, if their labels show it.
    pub(super) fn bias(&self) -> Option<&'static str> {
        let escalations = self.count(|row| row.drawn == Some(Drawn::Escalation));
        (escalations > 0 && escalations == self.documents()).then_some(
            "Every label comes from an escalation, so neither these figures nor a gate's bound hold \
             for the records that pass unseen: review a random sample too, with `review_sample`.",
        )
    }

    /// The report on only the documents whose id is kept, such as one half to calibrate on.
    #[must_use]
    pub fn filter(&self, mut keeps: impl FnMut(&str) -> bool) -> Self {
        let rows = self.rows.iter().filter(|row| keeps(&row.id)).cloned();
        Self::new(self.setup.clone(), self.unknown.clone(), rows.collect())
    }

    pub(super) fn count(&self, counts: impl Fn(&ReportRow) -> bool) -> usize {
        self.rows.iter().filter(|row| counts(row)).count()
    }

    pub(super) fn each_call(&self) -> impl Iterator<Item = &ReportedCall> {
        self.rows.iter().flat_map(|row| &row.calls)
    }
}

/// The cost of the calls. `None` if one has no price, or if there are none: a call that failed
/// unseen may have been billed.
pub(super) fn dollars<'a>(calls: impl Iterator<Item = &'a ReportedCall>) -> Option<f64> {
    let costs = calls.map(|call| call.nanodollars);
    let sum = costs.reduce(|sum, cost| Some(sum?.saturating_add(cost?)))??;
    Some(real(sum) / 1e9)
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title())?;
        for warning in self.warnings() {
            writeln!(f, "Warning: {warning}")?;
        }
        let tables = self.tables();
        tables.iter().try_for_each(|table| write!(f, "{table}"))
    }
}
