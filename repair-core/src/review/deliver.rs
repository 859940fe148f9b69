//! From a decision to a label, to the user's program, and to a settled letter.
//!
//! Each step is durable before the next begins, so that a delivery can go on from wherever a crash
//! left it: closed, labelled, handed over, settled.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::desk::Desk;
use super::error::failed;
use super::index::Walk;
use super::journal::{Stage, Standing};
use super::{Decision, Error, Review, label};
use crate::dead_letter::file::Locked;
use crate::dead_letter::{Letter, unblock};
use crate::repair::Status;
use crate::replay::Unsettled;

/// Held for a whole delivery, since not every store keeps a second pass from a letter.
const LOCK: &str = "delivery.lock";
/// How soon the store is read again for a letter that was missed, which another pass may have held.
const LOOK_AGAIN: Duration = Duration::from_mins(1);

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
/// It has had the record of a [sample](crate::Extractor::review_sample) already, so a sample has
/// verdicts of its own, and one that was approved unchanged is not handed over.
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

/// What became of the decision on a letter that is held.
enum Step {
    Taken,
    /// It was undone meanwhile.
    Skipped,
    Left(String),
}

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl<T> Review<T> {
    /// Hands over each decision that is past the [undo window](Self::undo_window), whichever process
    /// made it, and settles its letter. While none is, a call leaves the store alone.
    ///
    /// A decision that `hand_over` has taken with `Ok` is never handed over again. One that it
    /// failed on, or that a crash interrupted, comes again as a [repeat](Delivery::may_be_repeat).
    pub async fn deliver<F>(
        &self,
        mut hand_over: impl FnMut(Delivery<T>) -> F,
    ) -> Result<Delivered, Error>
    where
        F: Future<Output = Result<(), Box<dyn std::error::Error + Send + Sync>>>,
    {
        let mut due = self.desk.due(self.undo_window).await?;
        if due.is_empty() {
            return Ok(Delivered::default());
        }
        let (index, lock) = (&self.desk.index, self.desk.folder.join(LOCK));
        let _alone = unblock(move || Locked::open(&lock).map_err(failed(&lock))).await?;
        let filter = match due.first().filter(|_| due.len() == 1) {
            Some(only) => index.filter.clone().event_id(only),
            None => index.filter.clone(),
        };
        let mut walk = index.walk(index.store.pending(filter).await?);
        let delivered = self.walk(&mut walk, &mut due, &mut hand_over).await;
        let mut delivered = walk.end(delivered).await?;
        delivered.left.extend(self.desk.miss(due).await?);
        Ok(delivered)
    }

    /// Takes from `due` each letter that it finds.
    async fn walk<F: Future<Output = Result<(), Cause>>>(
        &self,
        walk: &mut Walk<'_>,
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
            match self.hand(letter, hand_over).await? {
                Step::Taken => {
                    walk.pass.settle().await?;
                    self.desk.index.contents().forget(&event_id);
                    delivered.settled += 1;
                }
                Step::Skipped => {}
                Step::Left(reason) => delivered.left.push(Unsettled { event_id, reason }),
            }
        }
        Ok(delivered)
    }

    async fn hand<F: Future<Output = Result<(), Cause>>>(
        &self,
        letter: Letter,
        hand_over: &mut impl FnMut(Delivery<T>) -> F,
    ) -> Result<Step, Error> {
        let desk = &self.desk;
        let standing = desk.standing_on(&letter.event_id).await?;
        let Some(Standing { decision, stage }) = standing.filter(|it| it.is_due(self.undo_window))
        else {
            return Ok(Step::Skipped);
        };
        if stage == Stage::HandedOver {
            return Ok(Step::Taken);
        }
        let options = desk.rules.options(&letter.document);
        let value = decision.record.as_deref().map(|record| {
            let is_valid = desk.rules.still_admit(record, &decision, &letter.document);
            (self.build)(&*desk.rules.contract, record, &options).filter(|_| is_valid)
        });
        let verdict = match (value, decision.status) {
            (Some(None), _) => return desk.reopen(&decision).await,
            (Some(Some(_)), Status::Sampled) if decision.changes.is_empty() => None,
            (Some(Some(value)), Status::Sampled) => Some(Verdict::Amended(value)),
            (Some(Some(value)), _) => Some(Verdict::Approved(value)),
            (None, Status::Sampled) => Some(Verdict::Withdrawn),
            (None, _) => Some(Verdict::Rejected),
        };
        let may_be_repeat = stage == Stage::Closed;
        if !may_be_repeat && !desk.advance(&decision, Stage::Open, Stage::Closed).await? {
            return Ok(Step::Skipped);
        }
        desk.label(&decision, &letter, may_be_repeat).await?;
        if let Some(verdict) = verdict {
            let taken = hand_over(Delivery {
                decision: Decision::clone(&decision),
                verdict,
                letter,
                may_be_repeat,
            });
            if let Err(cause) = taken.await {
                return Ok(Step::Left(format!("it was not handed over: {cause}")));
            }
        }
        (desk.advance(&decision, Stage::Closed, Stage::HandedOver)).await?;
        Ok(Step::Taken)
    }
}

impl Standing {
    fn is_due(&self, window: Duration) -> bool {
        let age = |when: Timestamp| Timestamp::now().duration_since(when).unsigned_abs();
        let is_old = |when| age(when) >= window;
        self.stage != Stage::Open || self.decision.when.parse().map_or(true, is_old)
    }
}

impl Desk {
    /// The ids of the letters that a delivery has work on.
    async fn due(&self, window: Duration) -> Result<BTreeSet<String>, Error> {
        self.index.read_once().await?;
        if !self.index.contents().missed.is_empty() {
            self.index.refresh(LOOK_AGAIN).await?;
        }
        let index = Arc::clone(&self.index);
        let due = self.journal.turn(move |turn| {
            let contents = index.contents();
            let may_be_stored = |it: &&Standing| {
                let id = &it.decision.event_id;
                contents.cards.contains_key(id)
                    || (it.stage != Stage::HandedOver && !contents.missed.contains(id))
            };
            let due = (turn.book.standing().filter(may_be_stored)).filter(|it| it.is_due(window));
            Ok(due.map(|it| it.decision.event_id.clone()).collect())
        });
        due.await
    }

    /// Notes the letters that the store did not give. Tells of those that the program still lacks.
    async fn miss(&self, event_ids: BTreeSet<String>) -> Result<Vec<Unsettled>, Error> {
        let mut left = Vec::new();
        for event_id in event_ids {
            let standing = self.standing_on(&event_id).await?;
            let mut contents = self.index.contents();
            contents.forget(&event_id);
            if standing.is_some_and(|it| it.stage != Stage::HandedOver) {
                contents.missed.insert(event_id.clone());
                let reason =
                    "a replay has settled or holds the letter, or it has expired".to_owned();
                left.push(Unsettled { event_id, reason });
            }
        }
        Ok(left)
    }

    /// Moves a decision on, unless it has left the stage `from`.
    async fn advance(
        &self,
        decision: &Arc<Decision>,
        from: Stage,
        to: Stage,
    ) -> Result<bool, Error> {
        let decision = Arc::clone(decision);
        let moved = self.journal.turn(move |turn| {
            let standing = turn.book.on(&decision.event_id);
            if !standing.is_some_and(|it| it.decision.id == decision.id && it.stage == from) {
                return Ok(false);
            }
            turn.move_to(to, &decision).map(|()| true)
        });
        moved.await
    }

    async fn reopen(&self, decision: &Arc<Decision>) -> Result<Step, Error> {
        let is_undone = self.advance(decision, Stage::Open, Stage::Undone).await?;
        let sequel = if is_undone {
            ", so the letter is in the queue again"
        } else {
            ""
        };
        let reason = format!("the approved record does not fit today's type{sequel}");
        Ok(Step::Left(reason))
    }

    async fn label(
        &self,
        decision: &Arc<Decision>,
        letter: &Letter,
        may_be_there: bool,
    ) -> Result<(), Error> {
        // It would teach a model, and score it, on a text that no model was given.
        if letter.redacted {
            return Ok(());
        }
        let (folder, decision) = (Arc::clone(&self.folder), Arc::clone(decision));
        let document = letter.document.clone();
        let write = move || {
            label::write(&folder, &decision, &document, may_be_there)
                .map_err(failed(&folder.join(label::FILE)))
        };
        Ok(unblock(write).await?)
    }
}
