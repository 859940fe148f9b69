//! What becomes of one letter.

use super::{Reextract, Replay};
use crate::dead_letter::{Answer, Letter};
use crate::driver::{Caller, Error, ErrorKind, LiveCaller};
use crate::issue::Class;
use crate::message::{Reply, Usage};
use crate::provider::{BoxFuture, Fault};
use crate::repair::{Abort, Call, Extracted, Input, Machine, NoReply, Outcome, Status};
use crate::validate::Extractable;

pub(super) enum Retried<T> {
    Reread(Extracted<T>),
    Extracted(Extracted<T>),
    Left(String),
}

impl<T: Extractable> Replay<'_, T> {
    /// A person's word counts for more than a model's, even if it came while the model was asked.
    pub(super) async fn retry_undecided(
        &self,
        letter: &Letter,
        usage: &mut Usage,
    ) -> Result<Retried<T>, Error> {
        if !self.store.is_decided(&letter.event_id).await? {
            let retried = self.retry(letter, usage).await?;
            if !self.store.is_decided(&letter.event_id).await? {
                return Ok(retried);
            }
        }
        let reason = "a person has decided it, and the review will deliver that";
        Ok(Retried::Left(reason.to_owned()))
    }

    async fn retry(&self, letter: &Letter, usage: &mut Usage) -> Result<Retried<T>, Error> {
        let left = |why| Ok(Retried::Left(format!("{why}: {}", letter.last_error)));
        if let Some(path) = self.other_type(letter) {
            let why =
                format!("it is a letter of {path}; if that is this type, name it with `schema`");
            return Ok(Retried::Left(why));
        }
        // Otherwise "[redacted]" could be handed over as a valid name.
        if letter.redacted {
            return left("it is redacted, so it needs a person");
        }
        if letter.document.parts.is_empty() {
            return left("its document could not be opened");
        }
        // A rule on `today()` judges the letter by its own day.
        let mut driver = self.extractor.driver.clone();
        driver.settings = driver.settings.as_of(&letter.timestamp).into();
        let driver = &driver;
        let mut machine = match driver.start(&self.erased, letter.document.clone()).await {
            Err(error) if error.kind() == ErrorKind::DocumentTooLarge => {
                return Ok(Retried::Left(error.to_string()));
            }
            started => started?,
        };
        // The last reply decides, but the guard compares it, and any new one, with all of them.
        let mut is_valid = false;
        let answers = letter.answers.iter();
        let replies: Vec<_> = answers.filter_map(|it| stored_reply(it, letter)).collect();
        let mut replies_left = replies.len();
        for reply in replies {
            replies_left -= 1;
            machine = driver.step(machine, Input::StoredReply(reply)).await?;
            machine = if replies_left == 0 && self.may_ask_about_lines(letter) {
                LiveCaller::new(driver, None).run(machine).await?
            } else {
                driver.run(machine, &mut NoCalls).await?
            };
            is_valid = machine.failure().is_none();
        }
        *usage += machine.transcript().usage();
        // A letter keeps no scores, so its replies can pass no gate.
        let needs_scores =
            letter.status == Status::LowConfidence || self.extractor.scoring.gate.is_some();
        if is_valid && !needs_scores {
            return Ok(match machine.conclude().into_outcome().into_result() {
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
        match self.extract_again(machine).await {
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
                if is_caused_by_document(&error) {
                    Ok(Retried::Left(error.to_string()))
                } else {
                    Err(error)
                }
            }
        }
    }

    /// Where a row was missed, asking until the model denies it would lose that row.
    fn may_ask_about_lines(&self, letter: &Letter) -> bool {
        match self.extracts {
            Reextract::Never => false,
            Reextract::Quarantined => letter.status != Status::RowsMissed,
            Reextract::All => true,
        }
    }

    /// Asks the model anew, and writes no second letter. An open breaker refuses this, but is not
    /// told the result: that known failures fail again says nothing about new documents.
    async fn extract_again(&self, machine: Box<Machine>) -> Result<Outcome<T>, Error> {
        let driver = &self.extractor.driver;
        if let Some(circuit) = &driver.models.circuit {
            circuit.check()?;
        }
        let machine = driver.step(machine, Input::Restart).await?;
        let extractor = self.extractor.without_side_effects();
        extractor.finish(machine, None).await
    }
}

/// Leaves every question of the loop unanswered.
struct NoCalls;

impl Caller for NoCalls {
    fn call<'a>(&'a mut self, _: &'a Machine) -> BoxFuture<'a, Call> {
        let abort = Abort::new(Status::Unverified, "this replay does not call the model");
        let result = Err(NoReply::Failed(abort));
        Box::pin(std::future::ready(Call {
            result,
            lost: Usage::default(),
        }))
    }
}

fn stored_reply(answer: &Answer, letter: &Letter) -> Option<Reply> {
    Some(Reply {
        stop: answer.stop.clone(),
        mode: answer.mode,
        model: letter.model.clone(),
        ..Reply::new(answer.whole_record()?)
    })
}

/// Whether the document lacks a value or contradicts itself. A quarantined letter can say so too,
/// when the attempts ran out over another issue.
fn blames_the_source(letter: &Letter) -> bool {
    let mut classes = letter.issues.iter().map(crate::Issue::class);
    letter.status != Status::Error
        && (letter.status.is_escalation() || classes.any(|class| class == Class::AbsentFromSource))
}

/// The request was refused, or the model answered it and the answer was of no use.
fn is_caused_by_document(error: &Error) -> bool {
    let is_unusable_answer = error
        .model_error()
        .is_some_and(|error| match error.fault() {
            Fault::Interrupted => error.usage().total() > 0,
            Fault::InvalidResponse => !error.is_passing(),
            _ => false,
        });
    is_unusable_answer || error.is_caused_by_request()
}
