//! The letters that wait for a decision, counted and filtered.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::index::IndexEntry;
use super::untyped::UntypedReview;
use super::{Error, words};
use crate::dead_letter::Letter;
use crate::issue::Code;
use crate::message::Part;
use crate::repair::Status;

const PREVIEW_CHARS: usize = 120;

/// Which letters a [`Queue`] lists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Query {
    status: Option<Status>,
    path: Option<String>,
    code: Option<Code>,
    after: Option<String>,
    skip: usize,
    limit: usize,
}

/// The undecided letters that a [`Query`] asks for, and counts of them all.
///
/// Each of `statuses`, `paths` and `codes` counts letters under the other two filters, and so tells
/// what choosing one of its keys would give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    /// The letters, oldest first.
    pub letters: Vec<Summary>,
    /// How many pass the filters by status, path and code.
    pub matching: usize,
    /// How many are undecided in all.
    pub waiting: usize,
    /// How many have each status.
    pub statuses: BTreeMap<Status, usize>,
    /// How many have an issue at each path, with `*` for an index, as in `lines.*.sku`.
    pub paths: BTreeMap<String, usize>,
    /// How many have an issue with each code.
    pub codes: BTreeMap<Code, usize>,
    /// How many of the store's letters are damaged or of a newer version.
    pub unreadable: usize,
}

/// One letter of a [`Queue`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The letter's id.
    pub event_id: String,
    /// When it was made, in RFC 3339 and UTC.
    pub timestamp: String,
    /// Why it came to review.
    pub status: Status,
    /// The id of its document.
    pub document_id: Option<String>,
    /// The document's first words.
    pub preview: String,
    /// Why it needs a person, as a sentence about its first issue.
    pub reason: String,
    /// How many issues it has.
    pub issues: usize,
}

impl Query {
    /// The first 50 of all undecided letters.
    pub fn all() -> Self {
        Self {
            status: None,
            path: None,
            code: None,
            after: None,
            skip: 0,
            limit: 50,
        }
    }

    /// Only those with this status.
    pub fn status(mut self, status: Status) -> Self {
        self.status = Some(status);
        self
    }

    /// Only those with an issue at this path, as [`Queue::paths`] spells it.
    pub fn path(mut self, path: impl Into<String>) -> Self {
        self.path = Some(path.into());
        self
    }

    /// Only those with an issue of this code. With a [`path`](Self::path), one issue must have both.
    pub fn code(mut self, code: Code) -> Self {
        self.code = Some(code);
        self
    }

    /// Lists only the letters after this one, which need not be in the queue any more.
    pub fn after(mut self, event_id: impl Into<String>) -> Self {
        self.after = Some(event_id.into());
        self
    }

    /// Leaves so many out at the start of the list.
    pub fn skip(mut self, letters: usize) -> Self {
        self.skip = letters;
        self
    }

    /// Lists so many at most.
    pub fn limit(mut self, letters: usize) -> Self {
        self.limit = letters;
        self
    }

    fn run<'a>(&self, waiting: impl Iterator<Item = &'a IndexEntry>) -> Queue {
        let mut queue = Queue::default();
        let mut listed = Vec::new();
        let mut paths = BTreeMap::new();
        for IndexEntry {
            summary, issues, ..
        } in waiting
        {
            let at_path = |(path, _): &&(String, _)| self.path.iter().all(|it| it == path);
            let of_code = |(_, code): &&(_, Code)| self.code.iter().all(|it| it == code);
            let has_issue = (self.path.is_none() && self.code.is_none())
                || issues.iter().any(|it| at_path(&it) && of_code(&it));
            queue.waiting += 1;
            count(&mut queue.statuses, has_issue.then_some(summary.status));
            if self.status.is_some_and(|it| it != summary.status) {
                continue;
            }
            count(
                &mut paths,
                issues.iter().filter(of_code).map(|(path, _)| path),
            );
            let codes = issues.iter().filter(at_path).map(|(_, code)| *code);
            count(&mut queue.codes, codes);
            queue.matching += usize::from(has_issue);
            if has_issue && self.after.iter().all(|id| *id < summary.event_id) {
                listed.push(summary);
            }
        }
        let listed = listed.into_iter().skip(self.skip).take(self.limit);
        queue.letters = listed.cloned().collect();
        queue.paths = paths
            .into_iter()
            .map(|(path, letters)| (path.clone(), letters))
            .collect();
        queue
    }
}

impl Default for Query {
    fn default() -> Self {
        Self::all()
    }
}

impl Summary {
    pub(super) fn of(letter: &Letter) -> Self {
        let texts = letter.document.parts.iter().filter_map(Part::as_text);
        let split = texts.flat_map(str::split_whitespace);
        let spaced = split.flat_map(|word| " ".chars().chain(word.chars()));
        Self {
            event_id: letter.event_id.clone(),
            timestamp: letter.timestamp.clone(),
            status: letter.status,
            document_id: letter.document.id.clone(),
            preview: spaced.skip(1).take(PREVIEW_CHARS).collect(),
            reason: words::reason(letter),
            issues: letter.issues.len(),
        }
    }
}

impl UntypedReview {
    pub(super) async fn queue(&self, query: Query) -> Result<Queue, Error> {
        self.index.read_once().await?;
        let index = Arc::clone(&self.index);
        let queue = self.journal.locked(move |journal| {
            let contents = index.contents();
            let entries = contents.entries.values();
            let waiting = entries
                .filter(|entry| journal.state.decision_on(&entry.summary.event_id).is_none());
            Ok(Queue {
                unreadable: contents.unreadable,
                ..query.run(waiting)
            })
        });
        queue.await
    }
}

/// Counts one letter under each of these keys, once.
fn count<K: Ord>(counts: &mut BTreeMap<K, usize>, keys: impl IntoIterator<Item = K>) {
    for key in BTreeSet::from_iter(keys) {
        *counts.entry(key).or_default() += 1;
    }
}
