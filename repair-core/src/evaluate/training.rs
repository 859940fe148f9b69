//! How a gate is trained, and what the training found.

use super::{Coverage, Error, Gate, Options, Rate, Report};

/// How [`Extractor::train_with`](crate::Extractor::train_with) trains a gate.
#[derive(Clone, Debug)]
#[must_use]
pub struct TrainOptions {
    pub(super) max_error: f64,
    pub(super) concurrency: usize,
    pub(super) skips_model: bool,
    pub(super) evaluation: Options,
}

impl TrainOptions {
    /// For a gate under which, with 95% confidence, at most `max_error` of the valid records are wrong.
    pub fn new(max_error: f64) -> Self {
        Self {
            max_error,
            concurrency: 4,
            skips_model: false,
            evaluation: Options::new(),
        }
    }

    /// How many labelled documents are extracted at a time. The default is 4.
    pub fn concurrency(mut self, documents: usize) -> Self {
        self.concurrency = documents;
        self
    }

    /// Lets the gate pass a document that the ranker is sure of with no call, within the same bound.
    ///
    /// Training refuses this for a type with a field that the ranker cannot fill, such as a list or
    /// a category.
    pub fn skip_model(mut self, is_allowed: bool) -> Self {
        self.skips_model = is_allowed;
        self
    }

    /// Says when a value is right, what calls cost and how progress is shown, as for an evaluation.
    pub fn evaluation(mut self, options: Options) -> Self {
        self.evaluation = options;
        self
    }
}

/// A trained gate, with what to expect of it.
///
/// Every figure is cross-fitted: a label is judged by a ranker that was fitted without it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Training {
    /// The gate, or why no threshold is shown to hold the error.
    pub gate: Result<Gate, Error>,
    /// The share of what passes that may be wrong.
    pub max_error: f64,
    /// How many labelled documents were used.
    pub labels: usize,
    /// How many were left out as copies of another.
    pub copies: usize,
    /// With no gate, about how many more labels would give one. `None` if more of the same would not.
    pub more_labels: Option<usize>,
    /// Whether every label comes from an escalation, so that the bound does not follow.
    pub only_escalations: bool,
    /// Each labelled field, in the order of the schema.
    pub fields: Vec<FieldAccuracy>,
    /// The same for whole records, under the name `record`.
    pub records: FieldAccuracy,
    /// What the gate passes of the labelled documents. With no gate, that is none.
    pub coverage: Coverage,
    /// The documents that pass with no call, of all.
    pub skipped: Rate,
    /// The calls that those would have cost, of all calls.
    pub calls_saved: Rate,
    /// What each threshold would pass, the strictest first.
    pub cuts: Vec<Coverage>,
    /// What fewer labels give. The last point is for all of them.
    pub curve: Vec<CurvePoint>,
    /// The evaluation of the model alone on these labels.
    pub report: Report,
}

/// How often a field's value is right.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldAccuracy {
    /// The field's path without positions, as in `lines.amount`.
    pub column: String,
    /// As the model gives it.
    pub model: Rate,
    /// As the ranker picks it with no model. `None` for a field with no candidates.
    pub ranker: Option<Rate>,
    /// As the two give it together.
    pub both: Rate,
}

/// What training on some of the labels gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// How many labels were used.
    pub labels: usize,
    /// The records that are wholly right.
    pub right: Rate,
    /// What their gate passes. If they give no gate, that is none.
    pub coverage: Coverage,
}
