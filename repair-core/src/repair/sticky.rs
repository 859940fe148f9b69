//! `absent` and `conflict` stand across attempts: a model that was asked about something else has
//! learned nothing new about them.

use super::answer;
use crate::issue::{Evidence, Issue, Issues, Path};
use crate::json::Ordered;

#[derive(Debug, Default)]
pub(super) struct Sticky(Vec<Stuck>);

#[derive(Debug)]
struct Stuck {
    issue: Issue,
    /// The length of each list on the way. In a shorter one, the path may name another element.
    lengths: Vec<usize>,
}

impl Sticky {
    /// Adds the earlier issues that still stand to those of this answer, and keeps the new ones.
    pub fn carry(&mut self, issues: Issues, answer: &Ordered, evidence: &[Evidence]) -> Issues {
        self.0.retain(|stuck| !stuck.is_lifted(answer, evidence));
        // To ask for a better value where the source has none would press the model to invent.
        let is_open = |issue: &Issue| !self.0.iter().any(|stuck| stuck.covers(issue));
        let fresh: Vec<_> = issues.into_iter().filter(is_open).collect();
        let earlier: Vec<_> = self.issues().collect();

        let sticking = fresh.iter().filter(|issue| !issue.class().is_retryable());
        self.0.extend(sticking.map(|issue| Stuck {
            issue: issue.clone().with_span(None),
            lengths: lengths(answer, issue.path()),
        }));
        fresh.into_iter().chain(earlier).collect()
    }

    pub fn issues(&self) -> impl Iterator<Item = Issue> {
        self.0.iter().map(|stuck| stuck.issue.clone())
    }
}

impl Stuck {
    fn covers(&self, issue: &Issue) -> bool {
        let path = self.issue.path();
        *issue == self.issue || (!path.is_root() && issue.path().starts_with(path))
    }

    /// Whether every value now at the path is `grounded` and was found.
    fn is_lifted(&self, answer: &Ordered, evidence: &[Evidence]) -> bool {
        let path = self.issue.path();
        let below = evidence.iter().filter(|one| one.path().starts_with(path));
        let found = below.filter(|one| one.is_verified()).count();
        let mut lists = lengths(answer, path).into_iter().zip(&self.lengths);
        found > 0
            && answer::at(answer, path).is_some_and(|value| count_values(value) <= found)
            && lists.all(|(now, before)| now >= *before)
    }
}

fn lengths(answer: &Ordered, path: &Path) -> Vec<usize> {
    let above = answer::ancestry(path).into_iter().filter(|at| at != path);
    let length = |at: Path| match answer::at(answer, &at)? {
        Ordered::List(items) => Some(items.len()),
        _ => None,
    };
    above.filter_map(length).collect()
}

fn count_values(value: &Ordered) -> usize {
    match value {
        Ordered::Null => 0,
        Ordered::List(items) => items.iter().map(count_values).sum(),
        Ordered::Object(members) => members.iter().map(|(_, value)| count_values(value)).sum(),
        _ => 1,
    }
}
