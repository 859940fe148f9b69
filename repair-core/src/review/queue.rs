//! The letters that wait for a decision, counted and filtered.

use std::collections::{BTreeMap, BTreeSet};

use super::index::{IndexContents, IndexEntry};
use super::untyped::UntypedReview;
use super::{Error, words};
use crate::dead_letter::Letter;
use crate::document::source::{Conventions, Source};
use crate::issue::Code;
use crate::message::{Document, Part};
use crate::repair::Status;
use crate::validate::ErasedSchema;

const PREVIEW_CHARS: usize = 120;
/// How many characters are read for a preview. A mail may begin with pages of styles.
const PREVIEW_REACH: usize = 16_000;

/// Which letters a [`Queue`] lists.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Query {
    status: Option<Status>,
    path: Option<String>,
    code: Option<Code>,
    /// In small letters.
    search: Option<String>,
    after: Option<String>,
    skip: usize,
    limit: usize,
}

/// The undecided letters that a [`Query`] asks for, and counts of them all.
///
/// Each of `statuses`, `paths` and `codes` counts letters under the other filters, and so tells
/// what choosing one of its keys would give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Queue {
    /// The letters, oldest first.
    pub letters: Vec<Summary>,
    /// How many pass the filters.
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
    /// How many of the store's unsettled letters are of other types.
    pub passed_over: usize,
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
    /// For the letter of one item of a list, some words that tell which.
    pub item: Option<String>,
    /// The document's first words.
    pub preview: String,
    /// Why it needs a person, as a sentence about its first issue.
    pub reason: String,
    /// How many issues it has.
    pub issues: usize,
    /// Whether somebody has begun to [edit](super::Review::edit) it.
    pub has_draft: bool,
}

impl Query {
    /// The first 50 of all undecided letters.
    pub fn all() -> Self {
        Self {
            status: None,
            path: None,
            code: None,
            search: None,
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

    /// Only those that have this text, in any letter case, in their id, their document's id or its first words.
    pub fn search(mut self, text: &str) -> Self {
        self.search = Some(text.trim().to_lowercase());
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

    /// The first matching letter that `is_free`, from the one after `after` round to the one before it.
    pub(super) fn next(
        &self,
        contents: &IndexContents,
        is_free: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let after = self.after.as_deref();
        let later = contents.waiting(after.and_then(|id| contents.place_of(id)));
        let mut entries = later.chain(contents.waiting(None));
        let next = entries.find(
            |IndexEntry {
                 summary, issues, ..
             }| {
                after != Some(&summary.event_id)
                    && self.status.is_none_or(|it| it == summary.status)
                    && self.has_issue(issues)
                    && self.finds(summary)
                    && is_free(&summary.event_id)
            },
        );
        next.map(|entry| entry.summary.event_id.clone())
    }

    fn has_issue(&self, issues: &BTreeSet<(String, Code)>) -> bool {
        let fits = |(path, code): &(String, Code)| {
            self.path.iter().all(|it| it == path) && self.code.iter().all(|it| it == code)
        };
        (self.path.is_none() && self.code.is_none()) || issues.iter().any(fits)
    }

    fn finds(&self, summary: &Summary) -> bool {
        let always = [&summary.event_id, &summary.preview].into_iter();
        let mut texts = always.chain(&summary.document_id).chain(&summary.item);
        let search = self.search.as_deref();
        search.is_none_or(|search| texts.any(|text| text.to_lowercase().contains(search)))
    }

    fn run(&self, contents: &IndexContents) -> Queue {
        let mut queue = Queue {
            waiting: contents.waiting_count(),
            unreadable: contents.unreadable,
            passed_over: contents.passed_over,
            ..Queue::default()
        };
        let start = self.after.as_ref().and_then(|id| contents.place_of(id));
        let is_later = |summary: &Summary| match &start {
            Some((time, id)) => (time, id) < (&summary.timestamp, &summary.event_id),
            // Ids that the library makes at random sort by time.
            None => self.after.iter().all(|id| *id < summary.event_id),
        };
        let mut listed = Vec::new();
        let mut paths = BTreeMap::new();
        for IndexEntry {
            summary, issues, ..
        } in contents.waiting(None).filter(|it| self.finds(&it.summary))
        {
            let at_path = |(path, _): &&(String, _)| self.path.iter().all(|it| it == path);
            let of_code = |(_, code): &&(_, Code)| self.code.iter().all(|it| it == code);
            let has_issue = self.has_issue(issues);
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
            if has_issue && is_later(summary) {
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
    pub(super) fn of(letter: &Letter, erased: &dyn ErasedSchema) -> Self {
        Self {
            event_id: letter.event_id.clone(),
            timestamp: letter.timestamp.clone(),
            status: letter.status,
            document_id: letter.document.id.clone(),
            item: words::item(letter),
            preview: preview(&letter.document),
            reason: words::reason(letter, erased),
            issues: letter.issues.len(),
            has_draft: false,
        }
    }
}

/// The first words that a reader of the document sees.
fn preview(document: &Document) -> String {
    let texts = document.parts.iter().filter_map(Part::as_text);
    let start = texts.flat_map(|text| text.chars().chain(['\n']));
    let start: String = start.take(PREVIEW_REACH).collect();
    let source = Source::new(start.into(), Conventions::default());
    let words = source.plain().body().split_whitespace();
    let spaced = words.flat_map(|word| " ".chars().chain(word.chars()));
    spaced.skip(1).take(PREVIEW_CHARS).collect()
}

impl UntypedReview {
    pub(super) async fn queue(&self, query: &Query) -> Result<Queue, Error> {
        let mut queue = query.run(&self.synced_index().await?.contents());
        let event_ids = queue.letters.iter().map(|it| it.event_id.clone());
        let drafted = self.backend.drafted(event_ids.collect()).await?;
        for summary in &mut queue.letters {
            summary.has_draft = drafted.contains(&summary.event_id);
        }
        Ok(queue)
    }
}

/// Counts one letter under each of these keys, once.
fn count<K: Ord>(counts: &mut BTreeMap<K, usize>, keys: impl IntoIterator<Item = K>) {
    for key in BTreeSet::from_iter(keys) {
        *counts.entry(key).or_default() += 1;
    }
}
