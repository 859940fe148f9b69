//! One document's way through the extractor: it is read, scored, built and stored.

use std::sync::Arc;

use tracing::Instrument;

use super::Extractor;
use super::ranking::without_model;
use super::read::read;
use crate::dead_letter::{Letter, write_within_limit};
use crate::driver::{Error, Events, trace};
use crate::message::Document;
use crate::provider::{BoxFuture, random};
use crate::repair::{Conclusion, Machine, Outcome};
use crate::schema::Schema;
use crate::validate::{ErasedSchema, Extractable, erased_schema_of};

impl Extractor {
    /// Extracts a `T` from a document, which may be a string.
    ///
    /// A case is in the store before it is returned. The future is `Send` when `T` is, and can be
    /// spawned. In a closure that owns the extractor or the document, write
    /// `async move { extractor.extract(document).await }`.
    pub fn extract<T: Extractable>(
        &self,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Outcome<T>, Error>> + 'static {
        self.extract_as(erased_schema_of::<T>(), document.into(), None)
    }

    /// [Extracts](Self::extract) a record of a schema that is known only at run time.
    pub fn extract_json(
        &self,
        schema: &Schema,
        document: impl Into<Document>,
    ) -> impl Future<Output = Result<Outcome<serde_json::Value>, Error>> + 'static {
        self.extract_as(schema.erased(), document.into(), None)
    }

    /// `T` is the type of the erased schema's records.
    pub(crate) fn extract_as<T: 'static>(
        &self,
        erased: Arc<dyn ErasedSchema>,
        document: Document,
        events: Option<Events>,
    ) -> impl Future<Output = Result<Outcome<T>, Error>> + use<T> {
        let extractor = self.clone();
        async move {
            let machine = extractor.driver.start(&erased, document).await?;
            extractor.finish(machine, events.as_ref()).await
        }
    }

    /// Takes a machine that needs its first reply to its outcome.
    pub(crate) async fn finish<T: 'static>(
        &self,
        machine: Box<Machine>,
        events: Option<&Events>,
    ) -> Result<Outcome<T>, Error> {
        let span = trace::extraction(machine.transcript());
        let work = async {
            let outcome = self.conclude(machine, events).await?.into_outcome();
            let sample = self.draw_sample(&outcome);
            self.store_sample(sample).await;
            self.driver.store(outcome).await
        };
        let result = work.instrument(span.clone()).await;
        trace::extraction_ended(&span, &result);
        result
    }

    /// All that needs no type. It is boxed here, so that it is compiled once and not for each type.
    pub(crate) fn conclude<'a>(
        &'a self,
        machine: Box<Machine>,
        events: Option<&'a Events>,
    ) -> BoxFuture<'a, Result<Conclusion, Error>> {
        Box::pin(async move {
            let (driver, scoring) = (&self.driver, &self.scoring);
            if let Err(error) = scoring.check_gates(driver, machine.transcript().schema()) {
                return Err(error.with_transcript(machine.into_transcript()));
            }
            if let Some(gate) = scoring.gate.as_ref().filter(|gate| gate.skips_model())
                && let Some(conclusion) = Box::pin(without_model(gate, driver, &machine)).await
            {
                return Ok(conclusion);
            }
            let conclusion = read(driver, machine, events).await?;
            if !scoring.is_on(driver) {
                return Ok(conclusion);
            }
            // Boxed, so that an extraction without scores does not carry their state.
            Ok(Box::pin(scoring.apply(driver, conclusion, events)).await)
        })
    }

    /// The letter of a valid record, if it is drawn for review.
    fn draw_sample<T>(&self, outcome: &Outcome<T>) -> Option<Letter> {
        let Outcome::Valid(done) = outcome else {
            return None;
        };
        #[expect(clippy::cast_precision_loss, reason = "53 bits fit")]
        let chance = || (random() >> 11) as f64 / (1_u64 << 53) as f64;
        let is_drawn =
            self.driver.store.is_some() && self.review_share > 0.0 && chance() < self.review_share;
        is_drawn.then(|| Letter::sample(&done.transcript))
    }

    async fn store_sample(&self, sample: Option<Letter>) {
        if let (Some(store), Some(letter)) = (&self.driver.store, sample)
            && let Err(error) = write_within_limit(&**store, &letter).await
        {
            tracing::warn!(%error, "a record that was drawn for review was not stored");
        }
    }
}
