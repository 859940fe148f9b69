//! What becomes of one letter.

use super::{Reextract, Replay};
use crate::dead_letter::{Answer, Letter};
use crate::extractor::Error;
use crate::issue::Class;
use crate::message::{Reply, Usage};
use crate::provider::Fault;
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
        let document = letter.document.clone();
        match self.extractor.extract_again::<T>(document).await {
            Ok(outcome) => {
                *usage += outcome.transcript().usage();
                let failed = |case| Retried::Left(format!("it failed again as {case}"));
                Ok(outcome
                    .into_result()
                    .map_or_else(failed, Retried::Extracted))
            }
            Err(error) => {
                *usage += error.usage();
                // One such letter would otherwise stop every replay at the same place.
                if lies_in_the_document(&error) {
                    Ok(Retried::Left(error.to_string()))
                } else {
                    Err(error)
                }
            }
        }
    }

    /// Reads all the replies, since the last one alone may hide what an earlier one admitted.
    async fn reread(&self, letter: &Letter) -> Result<Option<Extracted<T>>, Error> {
        let replies = letter
            .answers
            .iter()
            .filter_map(|answer| whole_record(answer, letter));
        let repair = self.extractor.start::<T>(letter.document.clone());
        let Some(done) = repair.reread(replies.clone()) else {
            return Ok(None);
        };
        let passes = self.passes_validators(letter, replies.collect()).await?;
        Ok(passes.then_some(done))
    }

    /// Validators see each record as they did in the loop, since their `absent` and `conflict` stick.
    async fn passes_validators(&self, letter: &Letter, replies: Vec<Reply>) -> Result<bool, Error> {
        let mut repair = self.extractor.start::<T>(letter.document.clone());
        let mut passes = false;
        for reply in replies {
            let mut verdict = repair.read(&reply);
            let record = repair.candidate(&verdict);
            if let Some(validation) = record.map(|record| self.extractor.validate(record)) {
                let issues = validation.await?;
                repair.overrule(&mut verdict, issues);
            }
            passes = repair.candidate(&verdict).is_some();
        }
        Ok(passes)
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

/// The request was refused, or the model answered it and the answer was of no use.
fn lies_in_the_document(error: &Error) -> bool {
    let is_unusable_answer = error
        .model_error()
        .is_some_and(|error| match error.fault() {
            Fault::Interrupted => error.usage().total() > 0,
            Fault::InvalidResponse => !error.is_passing(),
            _ => false,
        });
    is_unusable_answer || error.lies_in_the_request()
}
