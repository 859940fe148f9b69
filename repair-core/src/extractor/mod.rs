//! The front of the library: an extractor is set up in `options`, and run by the other files.

mod batch;
mod extract;
mod list;
mod options;
pub(crate) mod ranking;
mod read;
mod scoring;
mod stream;

use std::fmt;
use std::sync::Arc;

use self::scoring::Scoring;
use crate::driver::{BreakerState, Driver, Models};
use crate::provider::Model;

/// Extracts records from documents with a model, and has it repair what it got wrong.
///
/// Clones are cheap, and share the model, the store, the breaker and the rate limit.
///
/// ```
/// use repair_core::provider::Scripted;
/// use repair_core::{Extractable, Extractor, Outcome};
///
/// #[derive(Extractable)]
/// struct Crate {
///     #[extract(grounded)]
///     kg: u32,
/// }
///
/// # async fn run() -> Result<(), repair_core::Error> {
/// let extractor = Extractor::new(Scripted::new([r#"{"kg":4}"#, r#"{"kg":40}"#])).max_attempts(2);
/// match extractor.extract::<Crate>("crate 7 weighs 40 kg").await? {
///     Outcome::Valid(done) => assert_eq!(done.value.kg, 40),
///     Outcome::Escalated(case) | Outcome::Quarantined(case) => panic!("{case}"),
/// }
/// # Ok(()) }
/// # tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(run()).unwrap();
/// ```
///
#[doc = include_str!("extractor.md")]
#[derive(Clone)]
pub struct Extractor {
    pub(crate) driver: Driver,
    pub(crate) scoring: Scoring,
    /// The share of valid records that is drawn for review.
    review_share: f64,
}

impl Extractor {
    /// An extractor on this model, with no store, breaker or rate limit.
    pub fn new(model: impl Model + 'static) -> Self {
        Self {
            driver: Driver::new(Models::new(Arc::new(model))),
            scoring: Scoring::default(),
            review_share: 0.0,
        }
    }

    /// An extractor on `provider/model`, as in `anthropic/claude-sonnet-5-5`, configured by the
    /// provider's usual environment variables.
    #[cfg(feature = "http")]
    pub fn for_model(name: impl AsRef<str>) -> Result<Self, crate::driver::Error> {
        Ok(Self::new(crate::provider::Client::from_env(name.as_ref())?))
    }

    /// Whether documents are let through. Without a breaker they always are.
    pub fn breaker_state(&self) -> BreakerState {
        let circuit = self.driver.models.circuit.as_ref();
        circuit.map_or(BreakerState::Closed, |circuit| circuit.state())
    }

    /// This extractor with no store and no breaker, for work that is not production.
    pub(crate) fn without_side_effects(&self) -> Self {
        Self {
            driver: self.driver.without_side_effects(),
            scoring: self.scoring.clone(),
            review_share: 0.0,
        }
    }
}

impl fmt::Debug for Extractor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Extractor")
            .field("model", &self.driver.models.first.name())
            .field("settings", &self.driver.settings)
            .finish_non_exhaustive()
    }
}
