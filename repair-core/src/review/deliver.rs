//! From a decision to a label, to the user's program, and to a settled letter.
//!
//! Each step is durable before the next begins, so that a delivery can go on from wherever a crash
//! left it: closed, labelled, handed over, settled.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::error::failed;
use super::index::IndexPass;
use super::journal::{JournalEvent, Stage, StagedDecision};
use super::untyped::UntypedReview;
use super::{Decision, Error, Review, label};
use crate::dead_letter::{Letter, unblock};
use crate::repair::Status;
use crate::replay::Unsettled;

/// How soon the store is read again for a letter that was not found. Another pass may have held it.
const RETRY_NOT_FOUND_AFTER: Duration = Duration::from_mins(1);

/// A decision on its way to your program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Delivery<T> {
    /// What was decided.
    pub verdict: Verdict<T>,
    /// Who decided it, when and why, and what they changed.
    pub decision: Decision,
    /// The letter, with its document.
    pub letter: Letter,
    /// Whether an earlier delivery began on this decision, and crashed or failed. If so, look its
    /// [`id`](Decision::id) up before you act on it.
    pub may_be_repeat: bool,
}

/// What a decision asks of your program.
///
/// Your program has had the record of a [sample](crate::Extractor::review_sample) already. So a
/// sample has verdicts of its own, and one that was approved unchanged is not handed over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict<T> {
    /// The document gives this record.
    Approved(T),
    /// The document gives no record.
    Rejected,
    /// A record that passed as valid was wrong, and this one takes its place.
    Amended(T),
    /// A record that passed as valid should not have, and none takes its place.
    Withdrawn,
}

/// What [`Review::deliver`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivered {
    /// How many letters were settled.
    pub settled: u64,
    /// The letters whose decision was due, and did not reach your program.
    pub left: Vec<Unsettled>,
}

/// The result of handing one decision over.
enum HandOverResult {
    Taken,
    /// The decision was undone meanwhile.
    Skipped,
    Left(String),
}

type BoxError = Box<dyn std::error::Error + Send + Sync>;

impl<T> Review<T> {
    /// Hands over each decision that is past the [undo window](Self::undo_window), whichever process
    /// made it, and settles its letter. While none is, a call leaves the store alone.
    ///
    /// A decision that `hand_over` has taken with `Ok` is never handed over again. One that it
    /// failed on, or that a crash interrupted, comes again as a [repeat](Delivery::may_be_repeat).
    /// One whose letter the store no longer has is not handed over, and is listed in
    /// [`left`](Delivered::left) once in each process.
    pub async fn deliver<F>(
        &self,
        mut hand_over: impl FnMut(Delivery<T>) -> F,
    ) -> Result<Delivered, Error>
    where
        F: Future<Output = Result<(), Box<dyn std::error::Error + Send + Sync>>>,
    {
        self.untyped.add_labels_of_others().await?;
        if self.untyped.due(self.undo_window).await?.is_empty() {
            return Ok(Delivered::default());
        }
        // Held for a whole delivery, since not every store keeps a second pass from a letter.
        let _lock = self.untyped.backend.lock_delivery().await?;
        // The last holder may have done the work.
        let mut due = self.untyped.due(self.undo_window).await?;
        if due.is_empty() {
            return Ok(Delivered::default());
        }
        let index = &self.untyped.index;
        let filter = match due.first().filter(|_| due.len() == 1) {
            Some(only) => index.filter.clone().event_id(only),
            None => index.filter.clone(),
        };
        let mut walk = index.walk(index.store.pending(filter).await?);
        let delivered = self
            .hand_over_all(&mut walk, &mut due, &mut hand_over)
            .await;
        let mut delivered = walk.end(delivered).await?;
        delivered
            .left
            .extend(self.untyped.note_not_found(due).await?);
        Ok(delivered)
    }

    /// Hands over each due letter that the pass gives, and removes its id from `due`.
    async fn hand_over_all<F: Future<Output = Result<(), BoxError>>>(
        &self,
        walk: &mut IndexPass<'_>,
        due: &mut BTreeSet<String>,
        hand_over: &mut impl FnMut(Delivery<T>) -> F,
    ) -> Result<Delivered, Error> {
        let mut delivered = Delivered::default();
        while !due.is_empty()
            && let Some(letter) = walk.next().await?
        {
            let Some(event_id) = due.take(&letter.event_id) else {
                continue;
            };
            match self.hand_over_one(letter, hand_over).await? {
                HandOverResult::Taken => {
                    walk.pass.settle().await?;
                    self.untyped.note_settled(&event_id).await?;
                    delivered.settled += 1;
                }
                HandOverResult::Skipped => {}
                HandOverResult::Left(reason) => delivered.left.push(Unsettled { event_id, reason }),
            }
        }
        Ok(delivered)
    }

    async fn hand_over_one<F: Future<Output = Result<(), BoxError>>>(
        &self,
        letter: Letter,
        hand_over: &mut impl FnMut(Delivery<T>) -> F,
    ) -> Result<HandOverResult, Error> {
        let untyped = &self.untyped;
        let staged = untyped.staged_decision_on(&letter.event_id).await?;
        let Some(StagedDecision { decision, stage }) =
            staged.filter(|it| it.is_due(self.undo_window))
        else {
            return Ok(HandOverResult::Skipped);
        };
        if stage.is_handed_over() {
            return Ok(HandOverResult::Taken);
        }
        let options = untyped.rules.options(&letter);
        let value = decision.record.as_deref().map(|record| {
            let is_valid = untyped.rules.still_admit(record, &decision, &letter);
            (self.build)(&*untyped.rules.erased, record, &options).filter(|_| is_valid)
        });
        let verdict = match (value, decision.status) {
            (Some(None), _) => return untyped.reopen(&decision).await,
            (Some(Some(_)), Status::Sampled) if decision.changes.is_empty() => None,
            (Some(Some(value)), Status::Sampled) => Some(Verdict::Amended(value)),
            (Some(Some(value)), _) => Some(Verdict::Approved(value)),
            (None, Status::Sampled) => Some(Verdict::Withdrawn),
            (None, _) => Some(Verdict::Rejected),
        };
        let may_be_repeat = stage == Stage::Closed;
        if !may_be_repeat
            && !untyped
                .advance(&decision, Stage::Open, Stage::Closed)
                .await?
        {
            return Ok(HandOverResult::Skipped);
        }
        untyped.label(&decision, &letter, may_be_repeat).await?;
        if let Some(verdict) = verdict {
            let taken = hand_over(Delivery {
                decision: Decision::clone(&decision),
                verdict,
                letter,
                may_be_repeat,
            });
            if let Err(cause) = taken.await {
                return Ok(HandOverResult::Left(format!(
                    "it was not handed over: {cause}"
                )));
            }
        }
        untyped
            .advance(&decision, Stage::Closed, Stage::HandedOver)
            .await?;
        Ok(HandOverResult::Taken)
    }
}

impl StagedDecision {
    fn is_due(&self, window: Duration) -> bool {
        let age = |when: Timestamp| Timestamp::now().duration_since(when).unsigned_abs();
        let is_old = |when| age(when) >= window;
        self.stage != Stage::Open || self.decision.when.parse().map_or(true, is_old)
    }
}

impl UntypedReview {
    /// The ids of the letters that a delivery has work on.
    async fn due(&self, window: Duration) -> Result<BTreeSet<String>, Error> {
        self.index.read_once().await?;
        if !self.index.contents().not_found.is_empty() {
            self.index.refresh(RETRY_NOT_FOUND_AFTER).await?;
        }
        let journal = self.journal.read().await?;
        let contents = self.index.synced_with(&journal);
        let may_be_stored = |it: &&StagedDecision| {
            let id = &it.decision.event_id;
            contents.has(id) || (!it.stage.is_handed_over() && !contents.not_found.contains(id))
        };
        let stored = journal.not_undone().filter(may_be_stored);
        let due = stored.filter(|it| it.is_due(window));
        Ok(due.map(|it| it.decision.event_id.clone()).collect())
    }

    /// Tells the other servers that the letter is gone, and drops what was kept for an undo.
    async fn note_settled(&self, event_id: &str) -> Result<(), Error> {
        self.index.contents().forget(event_id);
        self.backend.remove_draft(event_id).await?;
        if let Some(staged) = self.staged_decision_on(event_id).await? {
            self.advance(&staged.decision, Stage::HandedOver, Stage::Settled)
                .await?;
        }
        self.mark(event_id).await;
        Ok(())
    }

    /// Remembers the due letters that the store did not give. Returns those whose decision has not
    /// reached the user's program.
    async fn note_not_found(&self, event_ids: BTreeSet<String>) -> Result<Vec<Unsettled>, Error> {
        let mut left = Vec::new();
        for event_id in event_ids {
            let staged = self.staged_decision_on(&event_id).await?;
            let mut contents = self.index.contents();
            contents.forget(&event_id);
            if staged.is_some_and(|it| !it.stage.is_handed_over()) {
                contents.not_found.insert(event_id.clone());
                let reason =
                    "a replay has settled or holds the letter, or it has expired".to_owned();
                left.push(Unsettled { event_id, reason });
            }
        }
        Ok(left)
    }

    /// Moves a decision to the stage `to`, and returns false if it is no longer at `from`.
    async fn advance(
        &self,
        decision: &Arc<Decision>,
        from: Stage,
        to: Stage,
    ) -> Result<bool, Error> {
        let moved = self.journal.update(|journal| {
            let is_there = (journal.decision(&decision.id)).is_some_and(|it| it.stage == from);
            let event = is_there.then(|| JournalEvent::moving(decision, to));
            Ok((event, is_there))
        });
        moved.await
    }

    async fn reopen(&self, decision: &Arc<Decision>) -> Result<HandOverResult, Error> {
        let is_undone = self.advance(decision, Stage::Open, Stage::Undone).await?;
        self.mark(&decision.event_id).await;
        let sequel = if is_undone {
            ", so the letter is in the queue again"
        } else {
            ""
        };
        let reason = format!("the approved record does not fit today's type{sequel}");
        Ok(HandOverResult::Left(reason))
    }

    /// Writes the labels of what other servers delivered, so that each server's folder has them all.
    async fn add_labels_of_others(&self) -> Result<(), Error> {
        if !self.backend.is_remote() {
            return Ok(());
        }
        let mut labelled = self.labelled.lock().await;
        if labelled.is_none() {
            let file = self.folder.join(label::FILE);
            *labelled = Some(unblock(move || label::ids(&file).map_err(failed(&file))).await?);
        }
        let labelled = labelled.get_or_insert_default();
        let lacking: Vec<_> = {
            let journal = self.journal.read().await?;
            let delivered = journal.not_undone().filter(|it| it.stage.is_handed_over());
            let decisions = delivered.map(|it| &it.decision);
            let lacking =
                decisions.filter(|it| it.gives_label() && !labelled.contains(&it.event_id));
            lacking.cloned().collect()
        };
        for decision in lacking {
            if let Some(letter) = self.backend.settled_letter(&decision.event_id).await? {
                self.label(&decision, &letter, true).await?;
            }
            labelled.insert(decision.event_id.clone());
        }
        Ok(())
    }

    async fn label(
        &self,
        decision: &Arc<Decision>,
        letter: &Letter,
        may_be_there: bool,
    ) -> Result<(), Error> {
        if !label::can_be_made_of(letter) {
            return Ok(());
        }
        let folder = Arc::clone(&self.folder);
        let decision = Arc::clone(decision);
        let document = letter.document.clone();
        let write = move || {
            label::write(&folder, &decision, &document, may_be_there)
                .map_err(failed(&folder.join(label::FILE)))
        };
        Ok(unblock(write).await?)
    }
}
