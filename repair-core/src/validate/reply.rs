//! From the text of a reply to a value or its issues.

use super::check_log::{CheckLog, CheckRun};
use super::choice::LazyRootShape;
use super::explanation::Explanation;
use super::options::ReadOptions;
use super::place::Place;
use super::reader::Reader;
use super::root_shape::RootShape;
use super::wire::ReadValue;
use super::{canonical, choice, rows};
use crate::grounding::Claim;
use crate::issue::{Code, Evidence, Issue, Issues, Mend, Path};
use crate::json::Ordered;
use crate::json::syntax::{Json, Tree, too_long};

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
    /// The rules in `warn(..)` that it breaks.
    pub warnings: Issues,
}

/// All that was learned from a reply, valid or not.
pub(crate) struct Reading<T> {
    /// There whenever it could be built, even if it breaks rules.
    pub value: Option<T>,
    pub issues: Issues,
    pub warnings: Issues,
    /// `json` with the computed fields, which the model must not see. `None` if there are none.
    pub completed: Option<String>,
    pub mends: Vec<Mend>,
    pub evidence: Vec<Evidence>,
    /// Every occurrence of each value that has evidence.
    pub claims: Vec<Claim>,
    /// The answer as compact JSON with its mends made. `None` after a reply-level issue.
    pub json: Option<String>,
    pub checks: Vec<CheckRun>,
    /// Of the checks that failed, if the options ask for them.
    #[cfg_attr(
        not(feature = "extractor"),
        expect(dead_code, reason = "reviews need it")
    )]
    pub explanations: Vec<Explanation>,
    /// For a list whose items are judged one by one, the text of each item.
    pub items: Vec<String>,
}

pub(super) fn read<T: ReadValue>(text: &str, options: &ReadOptions) -> Result<Parsed<T>, Issues> {
    read_typed(text, options).into_result()
}

/// All that the loop needs to know of a reply, but the value itself.
pub(super) fn read_in_full<T: ReadValue>(text: &str, options: &ReadOptions) -> Reading<()> {
    read_reply(
        text,
        options,
        true,
        &|| RootShape::of::<T>(),
        |json, reader| T::read(json, &Place::root(), reader).ok().map(drop),
    )
}

/// The value of a reply that has been judged, whatever was wrong with it.
pub(super) fn build<T: ReadValue>(text: &str, options: &ReadOptions) -> Option<T> {
    read_typed(text, &options.for_building()).value
}

fn read_typed<T: ReadValue>(text: &str, options: &ReadOptions) -> Reading<T> {
    read_reply(
        text,
        options,
        false,
        &|| RootShape::of::<T>(),
        |json, reader| T::read(json, &Place::root(), reader).ok(),
    )
}

/// Reads a reply that has no schema, as a patch has none.
pub(crate) fn read_untyped(
    text: &str,
    options: &ReadOptions,
) -> Result<(Ordered, Vec<Mend>), Issues> {
    let mut reader = Reader::new(options);
    let tree = answer(text, &|| RootShape::of::<serde_json::Value>(), &mut reader)?;
    // This finds the keys that stand twice.
    _ = serde_json::Value::read(tree.root(), &Place::root(), &mut reader);
    reader.take_issues().into_result()?;
    Ok((tree.root().into(), reader.mends))
}

/// The one value in a reply, whatever it is.
#[cfg(feature = "extractor")]
pub(crate) fn untyped_answer<'a>(text: &'a str, options: &ReadOptions) -> Result<Tree<'a>, Issue> {
    answer(
        text,
        &|| RootShape::of::<serde_json::Value>(),
        &mut Reader::new(options),
    )
}

#[inline]
fn answer<'a>(
    text: &'a str,
    root_shape: LazyRootShape<'_>,
    reader: &mut Reader<'_>,
) -> Result<Tree<'a>, Issue> {
    let options = reader.options;
    if text.len() > options.max_bytes {
        return Err(too_long(options.max_bytes));
    }
    choice::answer(text, options.syntax(), root_shape, &mut reader.mends)
}

pub(crate) fn read_reply<V>(
    text: &str,
    options: &ReadOptions,
    in_full: bool,
    root_shape: LazyRootShape<'_>,
    read: impl FnOnce(Json<'_>, &mut Reader<'_>) -> Option<V>,
) -> Reading<V> {
    let mut reader = Reader::new(options);
    let tree = match answer(text, root_shape, &mut reader) {
        Ok(tree) => tree,
        Err(issue) => return Reading::refused(issue),
    };
    reader.checks = in_full.then(CheckLog::default);
    let value = read(tree.root(), &mut reader);
    let evidence = rows::place(tree.root(), &mut reader);
    let issues = reader.take_issues();
    let is_unknown_key = |issue: &Issue| issue.code() == Code::UnknownField;
    if (reader.tally.dropped_keys > 0 || issues.iter().any(is_unknown_key))
        && let Some(issue) = choice::schema_sent_back(tree.root(), root_shape)
    {
        return Reading::refused(issue);
    }
    let log = reader.checks.take().unwrap_or_default();
    let write_json = || canonical::write(tree.root(), &reader.edits);
    let json = in_full.then(write_json);
    let mut reading = Reading {
        value,
        issues,
        warnings: reader.warnings.into(),
        completed: json
            .as_deref()
            .and_then(|json| completed(json, &reader.computed)),
        json,
        mends: reader.mends,
        claims: reader.evidence,
        evidence,
        checks: log.runs,
        explanations: log.explanations,
        items: Vec::new(),
    };
    if let Some(legibility) = &options.legibility {
        legibility.judge(
            write_json,
            &mut reading.evidence,
            &mut reading.issues,
            options.indexed_source(),
            options.allows_unchecked,
        );
    }
    reading
}

/// `json` with the values of its computed fields, if it has any.
fn completed(json: &str, computed: &[(Path, String)]) -> Option<String> {
    if computed.is_empty() {
        return None;
    }
    let mut record = Ordered::parse(json)?;
    for (path, value) in computed {
        // The object may be a default, which the reply does not have.
        _ = record.put(path, Ordered::parse(value)?);
    }
    Some(record.to_string())
}

#[cfg(feature = "extractor")]
impl Reading<()> {
    /// A reply against which there is nothing, and of which nothing more is known.
    pub fn accepted(json: String) -> Self {
        Self {
            value: Some(()),
            issues: Issues::new(),
            warnings: Issues::new(),
            completed: None,
            mends: Vec::new(),
            evidence: Vec::new(),
            claims: Vec::new(),
            json: Some(json),
            checks: Vec::new(),
            explanations: Vec::new(),
            items: Vec::new(),
        }
    }
}

impl<T> Reading<T> {
    /// The record as a person or a program gets it, which is with its computed fields.
    #[cfg(feature = "extractor")]
    pub fn finished_json(&self) -> Option<&str> {
        self.completed.as_deref().or(self.json.as_deref())
    }

    #[inline]
    pub(crate) fn into_result(self) -> Result<Parsed<T>, Issues> {
        match self.value {
            Some(value) if self.issues.is_empty() => Ok(Parsed {
                value,
                mends: self.mends,
                evidence: self.evidence,
                warnings: self.warnings,
            }),
            _ => Err(self.issues),
        }
    }

    pub fn refused(issue: Issue) -> Self {
        Self {
            value: None,
            issues: issue.into(),
            warnings: Issues::new(),
            completed: None,
            mends: Vec::new(),
            evidence: Vec::new(),
            claims: Vec::new(),
            json: None,
            checks: Vec::new(),
            explanations: Vec::new(),
            items: Vec::new(),
        }
    }
}
