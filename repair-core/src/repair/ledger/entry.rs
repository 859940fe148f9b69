//! The numbers and texts of one answer, each with what is known of it.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::term::{self, Origin, Term};
use crate::issue::{Code, Issue, Path};
use crate::json::{Exact, Ordered};
use crate::repair::answer::Answer;

pub(super) struct Sheet<'a> {
    pub answer: &'a Answer,
    pub entries: Vec<Entry<'a>>,
    /// Where an issue lies that asks for another value.
    blamed: HashSet<&'a Path>,
}

pub(super) struct Entry<'a> {
    pub path: Path,
    pub column: Path,
    pub json: &'a Ordered,
    pub value: Value,
    /// A digest of the innermost list element that holds it, equal for equal elements.
    pub element: Option<u64>,
    /// Its part in the checks, if it has one.
    pub term: Option<Term>,
    pub grounding: Grounding,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Grounding {
    /// It is not `grounded`.
    Free,
    /// The document has no text to look in.
    Unseen,
    Found(Range<usize>),
    NotFound,
}

/// A value in one spelling, so that `1240`, `1240.00` and `"1240.0"` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Number(Exact),
    Text(String),
}

impl Value {
    pub fn of(json: &Ordered) -> Option<Self> {
        let (Ordered::Number(text) | Ordered::Text(text)) = json else {
            return None;
        };
        Some(Exact::parse(text).map_or_else(|| Self::Text(text.to_lowercase()), Self::Number))
    }

    pub fn is(&self, number: &str) -> bool {
        matches!(self, Self::Number(own) if Exact::parse(number).as_ref() == Some(own))
    }
}

impl<'a> Sheet<'a> {
    pub fn of(answer: &'a Answer) -> Self {
        let mut groundings = HashMap::new();
        for evidence in &answer.evidence {
            let grounding = evidence.span().map_or(Grounding::Unseen, Grounding::Found);
            groundings.insert(evidence.path(), grounding);
        }
        let unfound = answer
            .issues
            .iter()
            .filter(|one| one.code() == Code::Ungrounded);
        groundings.extend(unfound.map(|issue| (issue.path(), Grounding::NotFound)));

        let terms = term::terms(answer, |path| groundings.contains_key(path));
        let mut digests = HashMap::new();
        let mut entries = Vec::new();
        answer
            .tree()
            .for_each_scalar(Path::root(), &mut |path, json| {
                let digest = |at: &Path| {
                    let digest = || digest(answer.tree().at(at));
                    *digests.entry(at.clone()).or_insert_with(digest)
                };
                entries.extend(Value::of(json).map(|value| Entry {
                    column: path.column(),
                    element: path.element().map(digest),
                    term: terms.get(&path).copied(),
                    grounding: groundings.get(&path).cloned().unwrap_or(Grounding::Free),
                    path: path.clone(),
                    json,
                    value,
                }));
            });
        let asks_for_another = |issue: &&Issue| {
            !matches!(
                issue.code(),
                Code::Ungrounded | Code::CrossField | Code::NotUnique
            )
        };
        let blamed = answer
            .issues
            .iter()
            .filter(asks_for_another)
            .map(Issue::path);
        Self {
            answer,
            entries,
            blamed: blamed.collect(),
        }
    }

    /// Whether the value broke a rule of its own, so that the model was told to change it.
    pub fn blames(&self, entry: &Entry<'_>) -> bool {
        self.blamed.contains(&entry.path)
    }
}

impl Entry<'_> {
    /// What uses an occurrence. A line uses one only once, for both its price and its amount.
    pub fn owner(&self) -> &Path {
        self.path.element().unwrap_or(&self.path)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.value, Value::Number(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        (self.term).is_some_and(|term| term.origin == Origin::Arithmetic)
    }

    /// Whether a check uses it as read from the document, so that it may not simply go.
    pub fn is_held(&self) -> bool {
        self.term.is_some() && !self.is_arithmetic() && !self.is_default()
    }

    pub fn needs_occurrence(&self) -> bool {
        self.term.is_some_and(|term| {
            // A document leaves out a line's quantity of 1 too.
            let is_single = self.value.is("1") && self.element.is_some() && !term.is_summed;
            term.origin == Origin::Read && !self.is_default() && !is_single
        })
    }

    /// A term of 0 is only a default, which a document leaves out.
    fn is_default(&self) -> bool {
        self.value.is("0")
            && self.grounding == Grounding::Free
            && self.term.is_some_and(|term| !term.is_alone)
    }
}

pub(super) fn has_grounded(answer: &Answer) -> bool {
    !answer.evidence.is_empty()
        || answer
            .issues
            .iter()
            .any(|one| one.code() == Code::Ungrounded)
}

fn digest(element: Option<&Ordered>) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Some(element) = element {
        element.for_each_scalar(Path::root(), &mut |_, json| {
            Value::of(json).hash(&mut hasher);
        });
    }
    hasher.finish()
}
