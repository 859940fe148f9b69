//! What becomes of one letter.

use std::sync::Arc;

use super::{Reextract, Replay};
use crate::dead_letter::{Answer, Letter};
use crate::extractor::{Error, ErrorKind};
use crate::issue::Class;
use crate::message::{Reply, Usage};
use crate::provider::Fault;
use crate::repair::{Ending, Extracted, Status};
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
        if let Some(path) = self.namesake(letter) {
            let why =
                format!("it is a letter of {path}; if that is this type, name it with `schema`");
            return Ok(Retried::Left(why));
        }
        // Otherwise "[redacted]" could be handed over as a valid name.
        if letter.redacted {
            return left("it is redacted, so it needs a person");
        }
        let mut machine = match self
            .extractor
            .start(Arc::clone(&self.contract), letter.document.clone())
            .await
        {
            Err(error) if error.kind() == ErrorKind::DocumentTooLarge => {
                return Ok(Retried::Left(error.to_string()));
            }
            started => started?,
        };
        // The last reply decides, but the ledger holds it, and any new one, against them all.
        let mut is_valid = false;
        for reply in (letter.answers.iter()).filter_map(|answer| whole_record(answer, letter)) {
            let verdict;
            (machine, verdict) = self.extractor.judged::<T>(machine, reply).await?;
            is_valid = machine.file(verdict);
        }
        // A letter keeps no scores, so its replies can pass no gate.
        let needs_scores =
            letter.status == Status::LowConfidence || self.extractor.scoring.gate.is_some();
        if is_valid && !needs_scores {
            return Ok(match machine.finish(Ending::Valid).into_result() {
                Ok(done) => Retried::Reread(done),
                Err(case) => Retried::Left(case.to_string()),
            });
        }
        match self.extracts {
            Reextract::Never if is_valid => return left("only a new extraction can pass a gate"),
            Reextract::Never => return left("its last reply is still not valid"),
            Reextract::Quarantined if blames_the_source(letter) => {
                return left("it needs a person");
            }
            Reextract::Quarantined | Reextract::All => {}
        }
        match self.extractor.extract_again::<T>(machine).await {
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
}

fn whole_record(answer: &Answer, letter: &Letter) -> Option<Reply> {
    Some(Reply {
        stop: answer.stop.clone(),
        mode: answer.mode,
        model: letter.model.clone(),
        ..Reply::new(answer.whole_record()?)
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
