use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::share;
use crate::issue::{Class, Code, Issue, Issues, Path, Segment, excerpt};
use crate::repair::Outcome;

const MAX_SAMPLES: usize = 3;

/// The model chooses unknown keys and the keys of maps, so the number of paths needs a bound.
const MAX_PATHS_PER_CODE: usize = 1000;
const OTHER_PATHS: &str = "(other paths)";

/// Groups the issues of many records by schema, path and code, in memory that does not grow with
/// the number of records.
///
/// It counts the issues of every attempt, so a field that always costs a repair shows up even if
/// no record ever fails.
#[derive(Clone, Debug, Default)]
pub struct IssueReport {
    schemas: BTreeMap<String, SchemaCounts>,
}

/// The records of one schema that had one code at one path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct IssueGroup {
    /// The name of the type.
    pub schema: String,
    /// The path with `*` for each index, as in `line_items.*.sku`. Past 1,000 paths for one schema
    /// and code, the rest are counted together as `(other paths)`.
    pub path: String,
    /// The kind of fault.
    pub code: Code,
    /// How many records had the issue in any attempt, however often.
    pub records: u64,
    /// How many of those were rid of it by their last reply that could be read.
    pub repaired: u64,
    /// `records` as a share of the schema's records in the report, from 0 to 1.
    pub share: f64,
    /// The first few issues that differ.
    pub samples: Vec<Sample>,
}

/// One issue of an [`IssueGroup`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Sample {
    /// The issue, with what was received.
    pub issue: Issue,
    /// The id of the document that it came from.
    pub document_id: Option<String>,
    /// The id of the dead letter that it came from.
    pub event_id: Option<String>,
}

#[derive(Clone, Debug, Default)]
struct SchemaCounts {
    records: u64,
    codes: BTreeMap<Code, BTreeMap<String, GroupCounts>>,
}

/// The counts for one code at one path.
#[derive(Clone, Debug, Default)]
struct GroupCounts {
    seen: RecordCounter,
    unrepaired: RecordCounter,
    samples: Vec<Sample>,
}

/// Counts each record once, by its number within its schema.
#[derive(Clone, Debug, Default)]
struct RecordCounter {
    records: u64,
    last_record: u64,
}

struct CountedRecord<'a> {
    schema: &'a str,
    document_id: Option<&'a str>,
    event_id: Option<&'a str>,
    final_issues: &'a Issues,
}

impl IssueReport {
    /// An empty report.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts an outcome. Add the clean ones too, so that shares are of all records.
    pub fn add_outcome<T>(&mut self, outcome: &Outcome<T>) {
        let transcript = outcome.transcript();
        let none = Issues::new();
        let record = CountedRecord {
            schema: transcript.schema().name(),
            document_id: transcript.document().id.as_deref(),
            event_id: None,
            final_issues: outcome.case().map_or(&none, |case| &case.issues),
        };
        self.add(&record, transcript.attempts().iter().map(|it| &it.issues));
    }

    /// Counts a dead letter, unless it is a valid record that was drawn for review.
    #[cfg(feature = "extractor")]
    pub fn add_letter(&mut self, letter: &crate::dead_letter::Letter) {
        if letter.is_sample() {
            return;
        }
        let record = CountedRecord {
            schema: &letter.schema.name,
            document_id: letter.document.id.as_deref(),
            event_id: Some(&letter.event_id),
            final_issues: &letter.issues,
        };
        self.add(&record, letter.answers.iter().map(|it| &it.issues));
    }

    /// How many outcomes and letters have been added.
    pub fn records(&self) -> u64 {
        self.schemas.values().map(|schema| schema.records).sum()
    }

    /// The groups, those with the most records first.
    pub fn groups(&self) -> Vec<IssueGroup> {
        let mut groups = Vec::new();
        for (name, schema) in &self.schemas {
            for (&code, paths) in &schema.codes {
                groups.extend(paths.iter().map(|(path, counts)| IssueGroup {
                    schema: name.clone(),
                    path: path.clone(),
                    code,
                    records: counts.seen.records,
                    repaired: counts.seen.records - counts.unrepaired.records,
                    share: share(counts.seen.records, schema.records),
                    samples: counts.samples.clone(),
                }));
            }
        }
        groups.sort_by_key(|group| Reverse(group.records));
        groups
    }

    fn add<'a>(&mut self, record: &CountedRecord<'a>, attempts: impl Iterator<Item = &'a Issues>) {
        let schema = self.schemas.entry(record.schema.to_owned()).or_default();
        schema.records += 1;
        let number = schema.records;
        let mut last_read = None;
        for issues in attempts.filter(|issues| !issues.is_empty()) {
            if !is_unreadable(issues) {
                last_read = Some(issues);
            }
            for issue in issues {
                schema.counts_of(issue).note(number, issue, record);
            }
        }
        // If the last reply cannot be read, the issues of the last readable one were not repaired.
        let still_open = last_read.filter(|_| is_unreadable(record.final_issues));
        for issue in still_open.into_iter().flatten().chain(record.final_issues) {
            let counts = schema.counts_of(issue);
            counts.note(number, issue, record);
            counts.unrepaired.count(number);
        }
    }
}

impl SchemaCounts {
    fn counts_of(&mut self, issue: &Issue) -> &mut GroupCounts {
        let paths = self.codes.entry(issue.code()).or_default();
        let mut path = wildcard_path(issue.path());
        if paths.len() >= MAX_PATHS_PER_CODE && !paths.contains_key(&path) {
            OTHER_PATHS.clone_into(&mut path);
        }
        paths.entry(path).or_default()
    }
}

impl GroupCounts {
    fn note(&mut self, number: u64, issue: &Issue, record: &CountedRecord) {
        let is_like = |Sample { issue: other, .. }: &Sample| {
            (other.received(), other.expected()) == (issue.received(), issue.expected())
        };
        let is_new_record = self.seen.count(number);
        if is_new_record && self.samples.len() < MAX_SAMPLES && !self.samples.iter().any(is_like) {
            self.samples.push(Sample {
                issue: issue.clone(),
                document_id: record.document_id.map(str::to_owned),
                event_id: record.event_id.map(str::to_owned),
            });
        }
    }
}

impl RecordCounter {
    /// Whether the record had not been counted yet.
    fn count(&mut self, record: u64) -> bool {
        let is_new = std::mem::replace(&mut self.last_record, record) != record;
        self.records += u64::from(is_new);
        is_new
    }
}

fn is_unreadable(issues: &Issues) -> bool {
    issues.iter().any(|issue| issue.class() == Class::Syntax)
}

/// The path with `*` for each index.
pub(crate) fn wildcard_path(path: &Path) -> String {
    if path.is_root() {
        return path.to_string();
    }
    let parts = path.segments().map(|segment| match segment {
        Segment::Key(key) => excerpt(key),
        Segment::Index(_) => "*".to_owned(),
    });
    parts.collect::<Vec<_>>().join(".")
}
