//! From the text of a reply to a value or its issues.

use std::convert::identity;

use super::check_log::{CheckLog, CheckRun};
use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::sketch::Sketch;
use super::wire::Wire;
use super::{canonical, choice};
use crate::grounding::{self, Claim};
use crate::issue::{Code, Evidence, Issue, Issues, Mend};
use crate::json::Ordered;
use crate::syntax::{Tree, too_long};

/// A value that passed every rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The value.
    pub value: T,
    /// What was changed to read it. Empty for a clean reply.
    pub mends: Vec<Mend>,
    /// Where each `grounded` value stands in the source.
    pub evidence: Vec<Evidence>,
}

/// All that was learned from a reply, valid or not.
pub(crate) struct Reading<T> {
    /// There whenever it could be built, even if it breaks rules.
    pub value: Option<T>,
    pub issues: Issues,
    pub mends: Vec<Mend>,
    pub evidence: Vec<Evidence>,
    /// Every occurrence of each value that has evidence. Empty unless it was read in full.
    #[cfg_attr(
        not(feature = "extractor"),
        expect(dead_code, reason = "parts need it")
    )]
    pub claims: Vec<Claim>,
    /// The answer as compact JSON with its mends made. `None` after a reply-level issue.
    pub json: Option<String>,
    pub checks: Vec<CheckRun>,
}

pub(super) fn read<T: Wire>(text: &str, options: &ReadOptions) -> Result<Parsed<T>, Issues> {
    let Reading {
        value,
        issues,
        mends,
        evidence,
        ..
    } = read_reply(text, options, false, identity);
    match value {
        Some(value) if issues.is_empty() => Ok(Parsed {
            value,
            mends,
            evidence,
        }),
        _ => Err(issues),
    }
}

/// All that the loop needs to know of a reply, but the value itself.
pub(super) fn read_in_full<T: Wire>(text: &str, options: &ReadOptions) -> Reading<()> {
    read_reply::<T, ()>(text, options, true, drop)
}

/// The value of a reply that has been judged, whatever was wrong with it.
pub(crate) fn build<T: Wire>(text: &str, options: &ReadOptions) -> Option<T> {
    read_reply(text, &options.for_building(), false, identity).value
}

/// Reads a reply that has no schema, as a patch has none.
pub(crate) fn read_untyped(
    text: &str,
    options: &ReadOptions,
) -> Result<(Ordered, Vec<Mend>), Issues> {
    let mut reader = Reader::new(options);
    let tree = answer::<serde_json::Value>(text, &mut reader)?;
    // This finds the keys that stand twice.
    _ = serde_json::Value::read(tree.root(), &Place::root(), &mut reader);
    reader.take_issues().into_result()?;
    Ok((tree.root().into(), reader.mends))
}

/// The one value in a reply, whatever it is.
#[cfg(feature = "extractor")]
pub(crate) fn untyped_answer<'a>(text: &'a str, options: &ReadOptions) -> Result<Tree<'a>, Issue> {
    answer::<serde_json::Value>(text, &mut Reader::new(options))
}

#[inline]
fn answer<'a, T: Wire>(text: &'a str, reader: &mut Reader<'_>) -> Result<Tree<'a>, Issue> {
    let options = reader.options;
    if text.len() > options.max_bytes {
        return Err(too_long(options.max_bytes));
    }
    choice::answer(text, options.syntax(), Sketch::of::<T>, &mut reader.mends)
}

fn read_reply<T: Wire, V>(
    text: &str,
    options: &ReadOptions,
    in_full: bool,
    keep: impl FnOnce(T) -> V,
) -> Reading<V> {
    let mut reader = Reader::new(options);
    let tree = match answer::<T>(text, &mut reader) {
        Ok(tree) => tree,
        Err(issue) => return Reading::refused(issue),
    };
    reader.checks = in_full.then(CheckLog::default);
    let value = T::read(tree.root(), &Place::root(), &mut reader)
        .ok()
        .map(keep);
    let issues = reader.take_issues();
    let is_unknown_key = |issue: &Issue| issue.code() == Code::UnknownField;
    if (reader.tally.dropped_keys > 0 || issues.iter().any(is_unknown_key))
        && let Some(issue) = choice::schema_sent_back(tree.root(), Sketch::of::<T>)
    {
        return Reading::refused(issue);
    }
    Reading {
        value,
        issues,
        json: in_full.then(|| canonical::write(tree.root(), &reader.edits)),
        mends: reader.mends,
        claims: if in_full {
            reader.evidence.clone()
        } else {
            Vec::new()
        },
        evidence: grounding::place(reader.evidence),
        checks: reader.checks.map_or_else(Vec::new, |log| log.runs),
    }
}

#[cfg(feature = "extractor")]
impl Reading<()> {
    /// A reply against which there is nothing, and of which nothing more is known.
    pub fn accepted(json: String) -> Self {
        Self {
            value: Some(()),
            issues: Issues::new(),
            mends: Vec::new(),
            evidence: Vec::new(),
            claims: Vec::new(),
            json: Some(json),
            checks: Vec::new(),
        }
    }
}

impl<T> Reading<T> {
    pub fn refused(issue: Issue) -> Self {
        Self {
            value: None,
            issues: issue.into(),
            mends: Vec::new(),
            evidence: Vec::new(),
            claims: Vec::new(),
            json: None,
            checks: Vec::new(),
        }
    }
}
