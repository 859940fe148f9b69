//! The numbers and texts of one answer, each with what is known of it.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::issue::{Code, Path};
use crate::json::{Comparable, Ordered};
use crate::repair::record::Record;
use crate::validate::{Origin, Part, Term, terms};

pub(super) struct Sheet<'a> {
    pub answer: &'a Record,
    pub entries: Vec<Entry<'a>>,
    faulty: HashSet<&'a Path>,
    /// A user's function may be about any value that it sees, not only the one that it names.
    doubted: HashSet<&'a Path>,
}

pub(super) struct Entry<'a> {
    pub path: Path,
    pub column: Path,
    pub json: &'a Ordered,
    pub value: Comparable,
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
    /// At this byte of the document.
    Found(usize),
    NotFound,
}

impl<'a> Sheet<'a> {
    pub fn of(answer: &'a Record) -> Self {
        let mut groundings = HashMap::new();
        for evidence in &answer.evidence {
            let grounding =
                (evidence.span()).map_or(Grounding::Unseen, |it| Grounding::Found(it.start));
            groundings.insert(evidence.path(), grounding);
        }
        groundings.extend(
            answer
                .paths_of(Code::Ungrounded)
                .map(|at| (at, Grounding::NotFound)),
        );
        let tree = answer.tree();
        let terms = terms(tree, &answer.checks, |path| groundings.contains_key(path));

        let (mut entries, mut digests) = (Vec::new(), HashMap::new());
        tree.for_each_scalar(Path::root(), &mut |path, json| {
            let digest = |at: &Path| {
                *digests
                    .entry(at.clone())
                    .or_insert_with(|| digest(tree, at))
            };
            entries.extend(Comparable::of(json).map(|value| Entry {
                column: path.column(),
                element: path.element().map(digest),
                term: terms.get(&path).copied(),
                grounding: groundings.get(&path).cloned().unwrap_or(Grounding::Free),
                path: path.clone(),
                json,
                value,
            }));
        });
        let (mut faulty, mut doubted) = (HashSet::new(), HashSet::new());
        for issue in &answer.issues {
            let (path, code) = (issue.path(), issue.code());
            if !matches!(code, Code::Ungrounded | Code::CrossField | Code::NotUnique) {
                faulty.insert(path);
            }
            if answer.has_validator_issues {
                doubted.extend(path.ancestry().last());
            } else if code == Code::Custom {
                doubted.insert(path.parent());
            }
        }
        Self {
            answer,
            entries,
            faulty,
            doubted,
        }
    }

    /// Whether the value broke a rule of its own.
    pub fn faults(&self, entry: &Entry<'_>) -> bool {
        self.faulty.contains(&entry.path)
    }

    /// Whether the model may have been told to change the value.
    pub fn blames(&self, entry: &Entry<'_>) -> bool {
        self.faults(entry) || entry.path.ancestry().any(|at| self.doubted.contains(at))
    }
}

impl Entry<'_> {
    /// The list element that holds it, or else the value itself.
    pub fn line(&self) -> &Path {
        self.path.element().unwrap_or(&self.path)
    }

    /// What uses an occurrence. A line uses one only once for its price and its amount, but values
    /// that are added up need one each.
    pub fn owner(&self) -> &Path {
        if self.is(Part::Plain) {
            &self.path
        } else {
            self.line()
        }
    }

    pub fn is(&self, part: Part) -> bool {
        self.term.is_some_and(|term| term.part == part)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.value, Comparable::Number(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        (self.term).is_some_and(|term| term.origin == Origin::Arithmetic)
    }

    /// Whether a check uses it as read from the document, so that it may not simply go.
    pub fn is_held(&self) -> bool {
        self.term.is_some() && !self.is_arithmetic() && !self.is_default()
    }

    pub fn needs_occurrence(&self) -> bool {
        // A document leaves out a quantity of 1 too.
        let is_single = self.is(Part::Factor) && self.value.is("1");
        self.term.is_some_and(|term| term.origin == Origin::Read)
            && !self.is_default()
            && !is_single
    }

    /// A term of 0 is only a default, which a document leaves out.
    pub fn is_default(&self) -> bool {
        self.value.is("0") && self.grounding == Grounding::Free && !self.is(Part::Alone)
    }
}

fn digest(tree: &Ordered, element: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Some(element) = tree.at(element) {
        element.for_each_scalar(Path::root(), &mut |_, json| {
            Comparable::of(json).hash(&mut hasher);
        });
    }
    hasher.finish()
}
