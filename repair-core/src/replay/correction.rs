use super::{Replay, close, next_readable, settle_after};
use crate::dead_letter::Letter;
use crate::driver::Error;
use crate::issue::Issues;
use crate::validate::Extractable;

/// What became of a person's record, from [`Replay::correct`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "the record may have been refused"]
#[non_exhaustive]
pub enum Correction {
    /// It was valid and handed over, and the letter is settled.
    Settled,
    /// It has these issues. The letter stays.
    Invalid(Issues),
    /// No unsettled letter of this type has the id, or another replay holds it.
    NotFound,
    /// A person has decided the letter in a [review](crate::review), which will deliver that.
    Decided,
}

impl<T: Extractable> Replay<'_, T> {
    /// Settles a letter with the record that a person wrote for it, as JSON.
    ///
    /// The record must pass every rule and validator but `grounded`, since a person may know what
    /// the document does not say. The letter is settled after `hand_over` has taken the record.
    pub async fn correct<F>(
        self,
        event_id: &str,
        record: &str,
        hand_over: impl FnOnce(Letter, T) -> F,
    ) -> Result<Correction, Error>
    where
        F: Future<Output = Result<(), Box<dyn std::error::Error + Send + Sync>>>,
    {
        let driver = &self.extractor.driver;
        let options = driver
            .settings
            .read_options_for(&crate::Document::default());
        let issues = self.erased.read(record, &options).issues;
        let value = match self.erased.build::<T>(record, &options) {
            Some(value) if issues.is_empty() => value,
            _ => return Ok(Correction::Invalid(issues)),
        };
        let validation = driver.hooks.validate(&*self.erased, record, &options);
        if let Err(issues) = validation.await?.into_result() {
            return Ok(Correction::Invalid(issues));
        }
        let mut pass = self
            .store
            .pending(self.filter.clone().event_id(event_id))
            .await?;
        let corrected = async {
            let letter = next_readable(&mut *pass, &mut Vec::new()).await?;
            let Some(letter) = letter.filter(|it| !it.is_sample() && self.other_type(it).is_none())
            else {
                return Ok(Correction::NotFound);
            };
            if self.store.is_decided(event_id).await? {
                return Ok(Correction::Decided);
            }
            settle_after(hand_over(letter, value), &mut *pass).await?;
            Ok(Correction::Settled)
        };
        let corrected = corrected.await;
        close(pass, corrected).await
    }
}
