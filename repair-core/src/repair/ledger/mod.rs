//! Every answer on a document, and what a later one may do to the earlier ones.
//!
//! The cheapest way to be rid of an issue is to spoil a value that was read correctly. So an answer
//! with nothing left to fix is held against each answer before it.

mod change;
mod count;
mod dispute;
mod entry;
mod loss;
mod occurrences;
mod standing;
mod tally;
mod term;

use std::collections::HashSet;

use change::Change;
pub(super) use dispute::{Dispute, Side};
use entry::Sheet;
use standing::Standing;

use super::answer::Answer;
use crate::grounding::Source;
use crate::issue::{Code, Issue, Issues, Path};
use crate::json::Ordered;
use crate::validate::CheckVerdict;

/// A person needs to see that values were changed, and not each one of a thousand.
const MOST_ISSUES: usize = 20;

pub(super) struct Ledger {
    answers: Vec<Answer>,
    /// Where the answers of this conversation start.
    opened: usize,
    standing: Standing,
    is_guarded: bool,
}

/// What is made of an answer that has nothing left to fix.
pub(super) enum Ruling {
    Accepted,
    /// It lacks values that were found before, which the model is asked for again.
    Lost(Issues),
    Objected(Objection),
}

/// Why a repair is not accepted as it stands.
pub(super) struct Objection {
    pub issues: Issues,
    /// What a second reading could settle. Empty if the repair is refused outright.
    pub disputes: Vec<Dispute>,
    pub follows_failed_check: bool,
    /// The position of the answer that was better, and the paths to take from it.
    earlier: usize,
    paths: HashSet<Path>,
}

impl Objection {
    pub fn can_be_settled(&self) -> bool {
        (1..=MOST_ISSUES).contains(&self.disputes.len())
    }
}

impl Ledger {
    pub fn new(is_guarded: bool) -> Self {
        Self {
            answers: Vec::new(),
            opened: 0,
            standing: Standing::default(),
            is_guarded,
        }
    }

    pub fn latest(&self) -> Option<&Answer> {
        self.answers.last()
    }

    pub fn into_latest(mut self) -> Option<Answer> {
        self.answers.pop()
    }

    /// Adds an answer. Gives its issues, with the earlier ones that still stand.
    pub fn enter(&mut self, answer: Answer) -> Issues {
        let issues = self.standing.carry(&answer);
        self.answers.push(answer);
        issues
    }

    /// The `absent` and `conflict` issues that no later answer has lifted.
    pub fn standing(&self) -> impl Iterator<Item = Issue> {
        self.standing.issues()
    }

    /// Gives the latest answer the issues of validators.
    #[cfg(feature = "extractor")]
    pub fn overrule(&mut self, issues: Issues) -> Issues {
        let Some(mut answer) = self.answers.pop() else {
            return issues;
        };
        (answer.issues, answer.is_overruled) = (issues, true);
        self.enter(answer)
    }

    /// A new conversation is under no pressure from old feedback, but still wants to pass the checks.
    #[cfg(feature = "extractor")]
    pub fn close_conversation(&mut self) {
        self.opened = self.answers.len();
        self.standing = Standing::default();
    }

    /// Parts the issues about ungrounded values that an earlier answer had too from the others.
    pub fn part_insisted<'a>(&self, issues: impl Iterator<Item = &'a Issue>) -> (Issues, Issues) {
        let [earlier @ .., latest] = &self.answers[self.opened..] else {
            return (Issues::new(), issues.cloned().collect());
        };
        let told: HashSet<_> = (earlier.iter())
            .flat_map(|answer| {
                answer
                    .issues
                    .iter()
                    .filter_map(|one| ungrounded(answer, one))
            })
            .collect();
        let is_told =
            |issue: &Issue| ungrounded(latest, issue).is_some_and(|it| told.contains(&it));
        issues
            .cloned()
            .partition(|issue| !told.is_empty() && is_told(issue))
    }

    /// Holds the latest answer against each earlier one. `may_ask` is false when the case goes to a
    /// person anyway, and so is not worth another call.
    pub fn review(&self, source: Option<&Source>, may_ask: bool) -> Ruling {
        let Some((latest, earlier)) = self.answers.split_last() else {
            return Ruling::Accepted;
        };
        let (mut lost, mut disputed) = (Vec::new(), None::<Objection>);
        let mut after = None;
        for (position, answer) in earlier.iter().enumerate() {
            let is_recent = position >= self.opened;
            let has_failed = answer.has_check_that(CheckVerdict::Failed);
            let is_counted =
                self.is_guarded && (has_failed || (is_recent && !answer.checks.is_empty()));
            let kept_in = source.filter(|_| is_recent && entry::has_grounded(answer));
            if !is_counted && kept_in.is_none() {
                continue;
            }
            let (before, after) = (
                Sheet::of(answer),
                &*after.get_or_insert_with(|| Sheet::of(latest)),
            );
            let changes = Change::between(&before, after);
            let counted = is_counted.then(|| count::count(&before, after, &changes, source));
            let counted = counted.unwrap_or_default();
            let losses = kept_in.map(|source| loss::losses(&before, &changes, source));
            let losses = losses.unwrap_or_default();

            let objection = |issues: Vec<Issue>, paths: Vec<Path>, disputes| Objection {
                paths: paths
                    .iter()
                    .map(|path| path.outside_lists().clone())
                    .collect(),
                issues: issues.into_iter().take(MOST_ISSUES).collect(),
                follows_failed_check: has_failed,
                earlier: position,
                disputes,
            };
            if !counted.refused.is_empty() || !losses.cut.is_empty() {
                let mut paths: Vec<_> = losses.cut.iter().map(|cut| cut.path().clone()).collect();
                if !counted.refused.is_empty() || !counted.disputes.is_empty() {
                    paths.extend(counted.changed);
                }
                let issues = [counted.refused, losses.cut].concat();
                return Ruling::Objected(objection(issues, paths, Vec::new()));
            }
            if lost.is_empty() {
                lost = losses.missing;
            }
            match &mut disputed {
                Some(first) => first.join(counted.disputes),
                None if counted.disputes.is_empty() => {}
                None => {
                    let issues = counted.disputes.iter().map(Dispute::issue).collect();
                    disputed = Some(objection(issues, counted.changed, counted.disputes));
                }
            }
        }
        match disputed {
            _ if may_ask && !lost.is_empty() => {
                Ruling::Lost(lost.into_iter().take(MOST_ISSUES).collect())
            }
            Some(objection) => Ruling::Objected(objection),
            None => Ruling::Accepted,
        }
    }

    /// The latest answer, with the earlier values wherever the objection lies.
    pub fn restored(&self, objection: &Objection) -> Ordered {
        let earlier = self.answers[objection.earlier].tree();
        let mut record = self.latest().map_or(earlier, Answer::tree).clone();
        for path in &objection.paths {
            // Where the repair took away the parent too, that comes back whole.
            path.ancestry().find_map(|at| match earlier.at(at) {
                Some(old) => record.put(at, old.clone()),
                None => earlier
                    .at(at.parent())
                    .filter(|old| **old != Ordered::Null)
                    .and_then(|_| record.remove(at)),
            });
        }
        record
    }

    /// Adds the restored answer. What the repair said of the restored paths goes with the repair.
    pub fn take_back(&mut self, restored: Answer, objection: &Objection) -> Issues {
        let is_restored = |path: &Path| path.ancestry().any(|at| objection.paths.contains(at));
        (self.standing).forget(|issue| issue.code() == Code::Absent && is_restored(issue.path()));
        self.enter(restored)
    }
}

impl Objection {
    /// Adds the disputes with a later answer, which the same reading must settle.
    fn join(&mut self, disputes: Vec<Dispute>) {
        for dispute in disputes.into_iter().take(MOST_ISSUES + 1) {
            if !self
                .disputes
                .iter()
                .take(MOST_ISSUES)
                .any(|known| known.is_like(&dispute))
            {
                self.issues.push(dispute.issue());
                self.disputes.push(dispute);
            }
        }
    }
}

/// The column and the JSON of the value, if the issue is that it was not found.
fn ungrounded(answer: &Answer, issue: &Issue) -> Option<(Path, String)> {
    let path = Some(issue.path()).filter(|_| issue.code() == Code::Ungrounded)?;
    Some((path.column(), answer.tree().at(path)?.to_string()))
}
