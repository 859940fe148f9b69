//! One letter, as a person is shown it.

use std::sync::Arc;

use super::change::{self, Rows};
use super::rules::Rules;
use super::untyped::UntypedReview;
use super::{Checked, Decision, Draft, Error, words};
use crate::dead_letter::{Answer, Letter};
use crate::issue::{Code, Issue, Path};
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

/// A value that the extraction doubted. It does not stand in the way of an approval.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Doubt {
    /// The value's path.
    pub path: Path,
    /// The kind of doubt, such as `ungrounded` or `low_confidence`.
    pub code: Code,
    /// The doubt as a sentence, to stand at its field.
    pub message: String,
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
        let letter = self.index.letter(event_id).await?;
        let checked = self.rules.check(Arc::clone(&letter), &Draft::new()).await?;
        let shared = Arc::clone(&letter);
        let disputes = self.rules.aside(move |rules| disputes(rules, &shared));
        Ok(Item {
            doubts: doubts(&letter, &checked),
            disputes: disputes.await?,
            decision: self.decision_on(event_id).await?,
            checked,
            letter,
        })
    }
}

fn doubts(letter: &Letter, checked: &Checked) -> Vec<Doubt> {
    let is_repeated = |issue: &Issue| {
        let mut present = checked.problems.iter().map(|problem| &problem.issue);
        present.any(|other| other.code() == issue.code() && other.path() == issue.path())
    };
    let doubt = |issue: &Issue| Doubt {
        path: issue.path().clone(),
        code: issue.code(),
        message: words::doubt(issue),
    };
    let issues = letter.issues.iter();
    issues.filter(|it| !is_repeated(it)).map(doubt).collect()
}

/// A letter's record is its last readable answer, except where a repair was taken back.
fn disputes(rules: &Rules, letter: &Letter) -> Vec<Dispute> {
    let options = rules.options(letter);
    let read = |answer: &Answer| rules.mended(answer.whole_record()?, &options);
    let finished = letter
        .answers
        .iter()
        .filter(|answer| answer.stop == Stop::Finished);
    let Some(repair) = letter.record.as_ref().and(finished.rev().find_map(read)) else {
        return Vec::new();
    };
    let changes = change::between(&rules.record_of(letter, &options), &repair, Rows::Whole);
    let disputes = changes.into_iter().map(|change| Dispute {
        path: change.path,
        earlier: change.before,
        repair: change.after,
    });
    disputes.collect()
}
