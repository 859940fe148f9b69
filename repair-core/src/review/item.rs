//! One letter, as a person is shown it.

use std::sync::Arc;

use super::change::{self, Rows};
use super::rules::{OpenedLetter, Rules};
use super::untyped::UntypedReview;
use super::{Checked, Decision, Draft, Error, Phrase, Problem};
use crate::dead_letter::{Answer, Letter};
use crate::issue::{Code, Issue, Path};
use crate::json::Ordered;
use crate::message::Stop;

/// All that a person needs to decide one letter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item {
    /// The letter, with its document and conversation.
    pub letter: Arc<Letter>,
    /// Its record with no edit.
    pub checked: Checked,
    /// The letter's issues that no rule repeats now. Low scores are in order, the lowest first.
    pub doubts: Vec<Doubt>,
    /// The values that the model read in two ways.
    pub disputes: Vec<Dispute>,
    /// The decision on it, if one stands.
    pub decision: Option<Decision>,
}

/// A value that the extraction doubted, or that breaks a rule in `warn(..)`. It does not stand in the way of an approval.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// The value's path.
    pub path: Path,
    /// The kind of doubt, such as `ungrounded` or `low_confidence`.
    pub code: Code,
    /// The doubt as a sentence, to stand at its field.
    pub message: String,
    /// The same sentence in pieces, each with the value that it names.
    pub phrases: Vec<Phrase>,
}

impl Doubt {
    pub(super) fn new(issue: &Issue, phrases: Vec<Phrase>) -> Self {
        Self {
            path: issue.path().clone(),
            code: issue.code(),
            message: Phrase::joined(&phrases),
            phrases,
        }
    }

    pub(super) fn is_among(&self, problems: &[Problem]) -> bool {
        let mut issues = problems.iter().map(|problem| &problem.issue);
        issues.any(|issue| issue.code() == self.code && *issue.path() == self.path)
    }
}

/// Two readings of one value, as JSON text. `None` is a reading that lacks the key.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispute {
    /// The value's path, or that of its list if the repair added or dropped rows.
    pub path: Path,
    /// The reading that the record holds.
    pub earlier: Option<String>,
    /// The reading of the repair, which was not accepted.
    pub repair: Option<String>,
}

impl UntypedReview {
    pub(super) async fn item(&self, event_id: &str) -> Result<Item, Error> {
        let opened = self.opened(event_id).await?;
        let checked = self.rules.check(&opened, &Draft::new()).await?;
        let shared = Arc::clone(&opened);
        let disputes = self.rules.aside(move |rules| disputes(rules, &shared));
        let doubts = opened.doubts.iter();
        let doubts = doubts.filter(|it| !it.is_among(&checked.problems));
        let staged = self.staged_decision_on(event_id).await?;
        Ok(Item {
            doubts: doubts.cloned().collect(),
            disputes: disputes.await?,
            decision: staged.map(|it| Decision::clone(&it.decision)),
            checked,
            letter: Arc::clone(&opened.letter),
        })
    }
}

/// A letter's record is its last readable answer, except where a repair was taken back. This is that answer.
pub(super) fn last_reading(rules: &Rules, opened: &OpenedLetter) -> Option<Ordered> {
    let letter = &opened.letter;
    let read = |answer: &Answer| rules.mended(answer.whole_record()?, &opened.options);
    let answers = letter.answers.iter();
    let finished = answers.filter(|answer| answer.stop == Stop::Finished);
    letter.record.as_ref().and(finished.rev().find_map(read))
}

fn disputes(rules: &Rules, opened: &OpenedLetter) -> Vec<Dispute> {
    let Some(repair) = last_reading(rules, opened) else {
        return Vec::new();
    };
    let changes = change::between(&opened.record, &repair, Rows::Whole);
    let disputes = changes.into_iter().map(|change| Dispute {
        path: change.path,
        earlier: change.before,
        repair: change.after,
    });
    disputes.collect()
}
