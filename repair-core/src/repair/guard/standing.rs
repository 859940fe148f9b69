//! `absent` and `conflict` stand across attempts: a model that was asked about something else has
//! learned nothing new about them.

use std::collections::{HashMap, HashSet};

use crate::issue::{Code, Evidence, Issue, Issues, Path};
use crate::json::Ordered;
use crate::repair::record::Record;

/// Each issue, with the length of every list on its way. In a shorter list, the path may name
/// another element.
#[derive(Default)]
pub(super) struct Standing(Vec<(Issue, Vec<usize>)>);

impl Standing {
    /// Adds the earlier issues that still stand to those of this answer, and keeps the new ones.
    pub fn carry(&mut self, answer: &Record) -> Issues {
        if !self.0.is_empty() {
            let found = answer.evidence.iter().filter(|one| one.is_verified());
            let found = found.map(Evidence::path).collect();
            self.0
                .retain(|(issue, before)| !is_lifted(issue.path(), before, answer, &found));
        }
        // To ask for a better value where the source has none would press the model to invent.
        let standing: HashMap<_, _> = self.0.iter().map(|(one, _)| (one.path(), one)).collect();
        let is_covered = |issue: &Issue| {
            let covers =
                |at: &Path, old: &Issue| !at.is_root() || old.expected() == issue.expected();
            (issue.path().ancestry()).any(|at| standing.get(at).is_some_and(|old| covers(at, old)))
        };
        let fresh: Vec<_> = answer
            .issues
            .iter()
            .filter(|one| !is_covered(one))
            .collect();
        let all = fresh
            .iter()
            .copied()
            .cloned()
            .chain(self.issues())
            .collect();

        // A rule in `review(..)` is about the values, so it is tested anew on each answer.
        let stands = |one: &&Issue| !one.class().is_retryable() && one.code() != Code::NeedsReview;
        for issue in fresh.into_iter().filter(stands) {
            (self.0).push((issue.clone().with_span(None), lengths(answer, issue.path())));
        }
        all
    }

    pub fn issues(&self) -> impl Iterator<Item = Issue> {
        self.0.iter().map(|(issue, _)| issue.clone())
    }

    pub fn forget(&mut self, is_void: impl Fn(&Issue) -> bool) {
        self.0.retain(|(issue, _)| !is_void(issue));
    }
}

/// Whether there are values at the path now, and each is `grounded` and was found.
fn is_lifted(path: &Path, before: &[usize], answer: &Record, found: &HashSet<&Path>) -> bool {
    let mut are_found = None;
    if let Some(value) = answer.tree().at(path) {
        value.for_each_scalar(path.clone(), &mut |at, _| {
            *are_found.get_or_insert(true) &= found.contains(&at);
        });
    }
    let mut lists = lengths(answer, path).into_iter().zip(before);
    are_found == Some(true) && lists.all(|(now, before)| now >= *before)
}

fn lengths(answer: &Record, path: &Path) -> Vec<usize> {
    let length = |at: &Path| match answer.tree().at(at)? {
        Ordered::List(items) => Some(items.len()),
        _ => None,
    };
    path.element()
        .into_iter()
        .flat_map(Path::ancestry)
        .filter(|at| *at != path)
        .filter_map(length)
        .collect()
}
