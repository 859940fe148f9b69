use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::Price;
use crate::learn::matching::Equality;

/// How [`Extractor::evaluate_with`](crate::Extractor::evaluate_with) compares, prices and reports.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(super) equalities: BTreeMap<String, Equality>,
    pub(super) prices: BTreeMap<String, Price>,
    pub(super) requires_scores: bool,
    pub(super) on_progress: Option<Arc<dyn Fn(usize, usize) + Send + Sync>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Says when a value at `path` is right. The function gets the label and the value, where
    /// there are both.
    ///
    /// The path has no positions, as in `lines.name`. For a list, the function gets elements. A label
    /// there may have any form, such as that of a type with a `Serialize` of its own. Elsewhere:
    ///
    /// | Value | Is right if |
    /// | --- | --- |
    /// | Text | it is the same apart from letter case, Unicode form and the width of gaps |
    /// | Number | it is the same integer, or the same to 15 digits |
    /// | Date, time | it is the same day, time or instant, however it is spelled. An epoch is refused |
    /// | Boolean | the label is the same, or says so with `yes`, `no`, `y`, `n`, `1` or `0` |
    /// | `Cited` | its `value` is right. The label may give that bare |
    /// | `null`, `""`, `[]` | Never: where the label has none either, it is counted apart, as "both null" |
    ///
    /// A list, map or tuple is labelled whole. Rows are paired so that the most values agree, so a missed
    /// row is one miss in each of its columns, and rows that share no value are one missing and one
    /// invented. Where more than about 50 rows differ, each is tried only with those that share its
    /// rarest values.
    pub fn compare(
        mut self,
        path: impl Into<String>,
        is_right: impl Fn(&Value, &Value) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.equalities.insert(path.into(), Arc::new(is_right));
        self
    }

    /// Sets the price of `provider/model`, in place of any that the feature `prices` knows.
    ///
    /// Those come from the crate `genai-prices`, whose authors call them estimates. If a model has no
    /// price, or a server reports no usage, the cost is unknown, and never zero.
    pub fn price(mut self, model: impl Into<String>, price: Price) -> Self {
        self.prices.insert(model.into(), price);
        self
    }

    /// Fails as soon as it is clear that records get no scores, since a report without them
    /// [calibrates](super::Report::calibrate) no gate. That is before any call if the model
    /// [says so](crate::provider::Model::has_log_probabilities), and else after the first reply.
    pub fn require_scores(mut self, is_required: bool) -> Self {
        self.requires_scores = is_required;
        self
    }

    /// Is told how many documents are done and how many there are, at the start and after each.
    pub fn on_progress(mut self, show: impl Fn(usize, usize) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(show));
        self
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("compared", &self.equalities.keys())
            .field("prices", &self.prices)
            .finish_non_exhaustive()
    }
}
