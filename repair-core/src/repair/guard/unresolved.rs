//! `absent` and `conflict` issues outlast their attempt: a model that was asked about something else
//! has learned nothing new about them.

use std::collections::{HashMap, HashSet};

use crate::issue::{Code, Evidence, Issue, Issues, Path};
use crate::json::Ordered;
use crate::repair::record::Record;

#[derive(Default)]
pub(super) struct Unresolved(Vec<UnresolvedIssue>);

struct UnresolvedIssue {
    issue: Issue,
    /// The length of each list on the way to it. In a shorter list, its path may name another row.
    list_lengths: Vec<usize>,
}

impl Unresolved {
    /// Takes in a new record. Gives its issues, with the earlier ones that it does not resolve.
    pub fn update(&mut self, record: &Record) -> Issues {
        if !self.0.is_empty() {
            let found = record.evidence.iter().filter(|one| one.is_verified());
            let found = found.map(Evidence::path).collect();
            self.0
                .retain(|earlier| !earlier.is_resolved_by(record, &found));
        }
        // To ask for a better value where the document has none would press the model to invent.
        let earlier: HashMap<_, _> = self
            .0
            .iter()
            .map(|it| (it.issue.path(), &it.issue))
            .collect();
        let is_covered = |issue: &Issue| {
            let covers = |old: &&Issue| !old.path().is_root() || old.expected() == issue.expected();
            let mut above = issue.path().ancestry();
            above.any(|at| earlier.get(at).is_some_and(covers))
        };
        let fresh: Vec<_> = record.issues.iter().filter(|it| !is_covered(it)).collect();
        let all = fresh
            .iter()
            .copied()
            .cloned()
            .chain(self.issues())
            .collect();

        // A rule in `review(..)` is about the values, so it is tested anew on each record.
        let outlasts = |it: &&Issue| !it.class().is_retryable() && it.code() != Code::NeedsReview;
        for issue in fresh.into_iter().filter(outlasts) {
            self.0.push(UnresolvedIssue {
                issue: issue.clone().with_span(None),
                list_lengths: list_lengths(record, issue.path()),
            });
        }
        all
    }

    pub fn issues(&self) -> impl Iterator<Item = Issue> {
        self.0.iter().map(|unresolved| unresolved.issue.clone())
    }

    pub fn forget(&mut self, is_void: impl Fn(&Issue) -> bool) {
        self.0.retain(|unresolved| !is_void(&unresolved.issue));
    }
}

impl UnresolvedIssue {
    /// Whether the record has values at the issue's path, and each is `grounded` and was `found`.
    fn is_resolved_by(&self, record: &Record, found: &HashSet<&Path>) -> bool {
        let path = self.issue.path();
        let mut are_found = None;
        if let Some(value) = record.tree().at(path) {
            value.for_each_scalar(path.clone(), &mut |at, _| {
                *are_found.get_or_insert(true) &= found.contains(&at);
            });
        }
        let mut lists = list_lengths(record, path)
            .into_iter()
            .zip(&self.list_lengths);
        are_found == Some(true) && lists.all(|(now, before)| now >= *before)
    }
}

fn list_lengths(record: &Record, path: &Path) -> Vec<usize> {
    let length = |at: &Path| match record.tree().at(at)? {
        Ordered::List(items) => Some(items.len()),
        _ => None,
    };
    let above = path.element().into_iter().flat_map(Path::ancestry);
    above.filter(|at| *at != path).filter_map(length).collect()
}
