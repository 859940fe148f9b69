//! Draws valid records for review, since only those show what passes unseen.

use std::sync::Arc;

use super::Extractor;
use crate::dead_letter::Letter;
use crate::provider::random;
use crate::repair::{Attempt, Outcome, Settings};
use crate::validate::Contract;

impl Extractor {
    /// Writes this share of the valid records, drawn at random, to the
    /// [store](Self::dead_letters) as well, for a [review](crate::review). The default is 0.
    ///
    /// Their letters have the status [`Sampled`](crate::Status::Sampled). Their outcome stays
    /// valid, even if the write fails.
    #[must_use]
    pub fn review_sample(mut self, share: f64) -> Self {
        self.review_share = share;
        self
    }

    pub(crate) fn shared_settings(&self) -> Arc<Settings> {
        Arc::clone(&self.settings)
    }

    /// The letter of a valid record, if it is drawn.
    pub(super) fn draw<T>(&self, contract: &dyn Contract, outcome: &Outcome<T>) -> Option<Letter> {
        #[expect(clippy::cast_precision_loss, reason = "53 bits fit")]
        let chance = || (random() >> 11) as f64 / (1_u64 << 53) as f64;
        let is_drawn =
            self.store.is_some() && self.review_share > 0.0 && chance() < self.review_share;
        let (true, Outcome::Valid(done)) = (is_drawn, outcome) else {
            return None;
        };
        let text = (done.transcript.attempts().last()).and_then(Attempt::whole_record)?;
        let options = self.settings.read_options_for(done.transcript.document());
        let record = contract.read(text, &options.without_validators()).json?;
        Some(Letter::sample(&done.transcript, record))
    }

    pub(super) async fn store_sample(&self, letter: Option<Letter>) {
        if let (Some(store), Some(letter)) = (&self.store, letter)
            && let Err(error) = store.write(&letter).await
        {
            tracing::warn!(%error, "a record that was drawn for review was not stored");
        }
    }
}
