//! What becomes of one letter.

use super::{Reextract, Replay};
use crate::dead_letter::{Answer, Letter};
use crate::extractor::Error;
use crate::issue::Class;
use crate::message::{Reply, Usage};
use crate::provider::{Fault, ModelError};
use crate::repair::Extracted;
use crate::validate::Extractable;

pub(super) enum Retried<T> {
    Reread(Extracted<T>),
    Extracted(Extracted<T>),
    Left(String),
}

impl<T: Extractable> Replay<'_, T> {
    pub(super) async fn retry(
        &self,
        letter: &Letter,
        usage: &mut Usage,
    ) -> Result<Retried<T>, Error> {
        let left = |why| Ok(Retried::Left(format!("{why}: {}", letter.last_error)));
        // Otherwise "[redacted]" could be handed over as a valid name.
        if letter.redacted {
            return left("it is redacted, so it needs a person");
        }
        if let Some(done) = self.reread(letter).await? {
            return Ok(Retried::Reread(done));
        }
        match self.extracts {
            Reextract::Never => return left("its last reply is still not valid"),
            Reextract::Quarantined if blames_the_source(letter) => {
                return left("it needs a person");
            }
            Reextract::Quarantined | Reextract::All => {}
        }
        match self.extractor.run::<T>(letter.document.clone()).await {
            Ok(outcome) => {
                *usage += outcome.transcript().usage();
                let failed = |case| Retried::Left(format!("it failed again as {case}"));
                Ok(outcome
                    .into_result()
                    .map_or_else(failed, Retried::Extracted))
            }
            // One such letter would otherwise stop every replay at the same place.
            Err(error) if error.model_error().is_some_and(lies_in_the_document) => {
                *usage += error.usage();
                Ok(Retried::Left(error.to_string()))
            }
            Err(error) => Err(error),
        }
    }

    /// Reads all the replies, since the last one alone may hide what an earlier one admitted.
    async fn reread(&self, letter: &Letter) -> Result<Option<Extracted<T>>, Error> {
        let replies = letter
            .answers
            .iter()
            .filter_map(|answer| whole_record(answer, letter));
        let repair = self.extractor.start::<T>(letter.document.clone());
        let Some(done) = repair.reread(replies) else {
            return Ok(None);
        };
        let issues = self.extractor.validate(&done.value).await?;
        Ok(issues.is_empty().then_some(done))
    }
}

/// A patch stands for the record that it gave, and for nothing if it could not be applied.
fn whole_record(answer: &Answer, letter: &Letter) -> Option<Reply> {
    let text = if answer.patched.is_empty() {
        &answer.text
    } else {
        answer.merged.as_ref()?
    };
    Some(Reply {
        stop: answer.stop.clone(),
        mode: answer.mode,
        model: letter.model.clone(),
        ..Reply::new(text)
    })
}

/// A quarantined letter can too, when the attempts ran out over another issue.
fn blames_the_source(letter: &Letter) -> bool {
    let mut classes = letter.issues.iter().map(crate::Issue::class);
    letter.status.is_escalation() || classes.any(|class| class == Class::AbsentFromSource)
}

fn lies_in_the_document(error: &ModelError) -> bool {
    matches!(
        error.fault(),
        Fault::ContextOverflow | Fault::InvalidRequest
    )
}
