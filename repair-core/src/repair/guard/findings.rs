//! All that speaks against a repair, and what follows from it.

use std::collections::HashSet;

use super::dispute::{Dispute, Side};
use crate::issue::{Issue, Issues, Path};
use crate::json::Ordered;

/// A person needs to see that values were changed, and not each one of a thousand.
pub(super) const MOST_ISSUES: usize = 20;

/// What a repair did to one earlier answer.
#[derive(Default)]
pub(super) struct Findings {
    /// The guard's refusals.
    pub refused: Vec<Issue>,
    /// Values whose words the document has, and that were shortened, or given up as not found.
    pub cut: Vec<Issue>,
    /// The shortened texts, each at the path of its rest, and the paths of the others.
    pub whole_texts: Vec<(Path, Ordered)>,
    pub given_up: Vec<Path>,
    /// Values that were found, and are gone.
    pub missing: Vec<Issue>,
    pub disputes: Vec<Dispute>,
    /// Every value of a check that the repair changed, rightly or not.
    pub changed: Vec<Path>,
}

/// Why a repair is not accepted as it stands.
pub(in crate::repair) struct Objection {
    pub issues: Issues,
    /// What a second reading could settle. Empty if the repair is refused outright.
    pub disputes: Vec<Dispute>,
    /// The position of the answer that was better, and the paths to take from it.
    pub(super) earlier: usize,
    pub(super) paths: HashSet<Path>,
    pub(super) whole_texts: Vec<(Path, Ordered)>,
}

impl Findings {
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
            issues: issues.into_iter().take(MOST_ISSUES).collect(),
            disputes: self.disputes,
            whole_texts: self.whole_texts,
            earlier,
            paths,
        })
    }
}

impl Objection {
    pub fn can_be_settled(&self) -> bool {
        (1..=MOST_ISSUES).contains(&self.disputes.len())
    }

    /// The side that a second reading takes on every dispute. `given` is its value at a path.
    pub fn side_of<'a>(&self, given: &impl Fn(&Path) -> Option<&'a Ordered>) -> Option<Side> {
        let mut sides = self.disputes.iter().map(|dispute| dispute.side(given));
        let side = sides.next()??;
        sides.all(|other| other == Some(side)).then_some(side)
    }

    /// A refusal outweighs a dispute, and one second reading must settle the disputes with both answers.
    pub(super) fn with(mut self, later: Self) -> Self {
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
