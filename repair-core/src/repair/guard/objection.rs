//! All that speaks against a repair, and what follows from it.

use std::collections::HashSet;

use super::change::Revision;
use super::dispute::{Dispute, Side};
use crate::issue::{Issue, Issues, Path};
use crate::json::Ordered;

/// A person needs to see that values were changed, and not each one of a thousand.
pub(super) const MAX_ISSUES: usize = 20;

/// What was found against a repair, in comparing it with one earlier record.
#[derive(Default)]
pub(super) struct Charges {
    /// Changes that cannot be honest.
    pub refused: Vec<Issue>,
    /// Changes that only a second reading can judge.
    pub disputes: Vec<Dispute>,
    /// Whether the earlier values of those disputes had broken a rule.
    pub follows_broken_rule: bool,
    /// The paths to restore if anything is refused or disputed.
    pub changed: Vec<Path>,
    /// Values that were found, and are gone.
    pub missing: Vec<Issue>,
    /// Values whose words the document has, and that were shortened or given up as not found.
    pub cut: Vec<Issue>,
    /// The whole text of each shortened value, at the path of what is left of it.
    pub whole_texts: Vec<(Path, Ordered)>,
    /// The paths of the values that were given up.
    pub given_up: Vec<Path>,
}

/// Why a repair is not accepted as it stands.
pub(in crate::repair) struct Objection {
    pub issues: Issues,
    /// What a second reading could settle. Empty if the repair is refused outright.
    pub disputes: Vec<Dispute>,
    /// Whether the values from before the repair had broken a rule.
    pub follows_broken_rule: bool,
    /// The position of the record that was better, and the paths to take from it.
    pub(super) earlier: usize,
    pub(super) paths: HashSet<Path>,
    pub(super) whole_texts: Vec<(Path, Ordered)>,
}

impl Charges {
    pub fn is_disputed(&self, path: &Path) -> bool {
        // Past this many, no second reading is asked, and one more changes nothing.
        let mut disputes = self.disputes.iter().take(MAX_ISSUES + 1);
        disputes.any(|dispute| path.starts_with(&dispute.question().path))
    }

    /// Disputes whatever the repair did to the value at `path`.
    pub fn dispute_at(&mut self, path: &Path, revision: &Revision<'_>) {
        if self.disputes.len() <= MAX_ISSUES && !self.is_disputed(path) {
            self.changed.push(path.clone());
            self.disputes.push(Dispute::at(path, revision));
        }
    }

    /// `earlier` is the position of the record that the repair was compared with.
    pub fn into_objection(mut self, earlier: usize) -> Option<Objection> {
        if self.refused.is_empty() && self.disputes.is_empty() {
            self.changed.clear();
        }
        let missing = self.missing.iter().map(Issue::path);
        let paths = self.changed.iter().chain(&self.given_up).chain(missing);
        let paths = paths.map(|path| path.outside_lists().clone()).collect();
        let mut issues = [self.refused, self.cut, self.missing].concat();
        if issues.is_empty() {
            issues.extend(self.disputes.iter().map(Dispute::issue));
        } else {
            self.disputes.clear();
        }
        (!issues.is_empty()).then(|| Objection {
            issues: issues.into_iter().take(MAX_ISSUES).collect(),
            disputes: self.disputes,
            follows_broken_rule: self.follows_broken_rule,
            earlier,
            paths,
            whole_texts: self.whole_texts,
        })
    }
}

impl Objection {
    pub fn can_be_settled(&self) -> bool {
        (1..=MAX_ISSUES).contains(&self.disputes.len())
    }

    /// The side that a second reading takes on every dispute. `given` is its value at a path.
    pub fn side_of<'a>(&self, given: &impl Fn(&Path) -> Option<&'a Ordered>) -> Option<Side> {
        let mut sides = self.disputes.iter().map(|dispute| dispute.side(given));
        let side = sides.next()??;
        sides.all(|other| other == Some(side)).then_some(side)
    }

    /// Joins the objection on behalf of a `later` record to this one. A refusal outweighs a dispute,
    /// and one second reading must settle the disputes with both records.
    pub(super) fn combine(mut self, later: Self) -> Self {
        if later.disputes.is_empty() && !self.disputes.is_empty() {
            return later;
        }
        for dispute in later.disputes {
            if self.can_be_settled() && !self.disputes.iter().any(|it| it.is_like(&dispute)) {
                self.issues.push(dispute.issue());
                self.disputes.push(dispute);
            }
        }
        self
    }
}
