//! The numbers and texts of one record, each with what is known of it.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::issue::{Code, Path};
use crate::json::{Comparable, Ordered};
use crate::repair::record::Record;
use crate::validate::{Origin, Part, Term, terms};

pub(super) struct Leaves<'a> {
    pub record: &'a Record,
    pub all: Vec<Leaf<'a>>,
    /// The values that broke a rule of their own.
    faulty: HashSet<&'a Path>,
    /// The structs that a validator objected to. It may mean any value in one, whichever it names.
    rejected_by_validator: HashSet<&'a Path>,
}

/// A number or a text of a record.
pub(super) struct Leaf<'a> {
    pub path: Path,
    pub column: Path,
    pub json: &'a Ordered,
    pub value: Comparable,
    /// A hash of the innermost list element that holds it, equal for equal elements.
    pub row_hash: Option<u64>,
    /// Its part in the checks, if it has one.
    pub term: Option<Term>,
    pub grounding: Grounding,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grounding {
    /// The field is not `grounded`.
    NotRequired,
    /// The document has no text to look in.
    NoSource,
    /// The value starts at this byte of the document.
    Found(usize),
    NotFound,
}

impl<'a> Leaves<'a> {
    pub fn of(record: &'a Record) -> Self {
        let mut faulty = HashSet::new();
        let mut rejected_by_validator = HashSet::new();
        for issue in &record.issues {
            let (path, code) = (issue.path(), issue.code());
            if !matches!(code, Code::Ungrounded | Code::CrossField | Code::NotUnique) {
                faulty.insert(path);
            }
            if record.has_validator_issues {
                // The extractor's validators see the whole record.
                rejected_by_validator.extend(path.ancestry().last());
            } else if code == Code::Custom {
                rejected_by_validator.insert(path.parent());
            }
        }
        Self {
            record,
            all: leaves(record),
            faulty,
            rejected_by_validator,
        }
    }

    /// Whether the value broke a rule of its own.
    pub fn is_faulty(&self, leaf: &Leaf<'_>) -> bool {
        self.faulty.contains(&leaf.path)
    }

    /// Whether a validator that objected may have meant the value at `path`.
    pub fn is_rejected_by_validator(&self, path: &Path) -> bool {
        let mut above = path.ancestry();
        above.any(|at| self.rejected_by_validator.contains(at))
    }

    /// Whether the model may have been told to change the value.
    pub fn is_blamed(&self, leaf: &Leaf<'_>) -> bool {
        self.is_faulty(leaf) || self.is_rejected_by_validator(&leaf.path)
    }
}

impl Leaf<'_> {
    /// The list element that holds it, or else the value itself.
    pub fn row(&self) -> &Path {
        self.path.element().unwrap_or(&self.path)
    }

    /// What uses up an occurrence. A row needs only one for an equal price and amount, but values
    /// that are added to each other need one each.
    pub fn owner(&self) -> &Path {
        if self.is(Part::Plain) {
            &self.path
        } else {
            self.row()
        }
    }

    pub fn is(&self, part: Part) -> bool {
        self.term.is_some_and(|term| term.part == part)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.value, Comparable::Number(_))
    }

    /// Whether it is the model's own calculation, which the document need not print.
    pub fn is_arithmetic(&self) -> bool {
        self.has_origin(Origin::Arithmetic)
    }

    /// Whether a check takes it to be read from the document, so that it may not simply go.
    pub fn is_read_for_a_check(&self) -> bool {
        self.term.is_some() && !self.is_arithmetic() && !self.is_default()
    }

    pub fn needs_occurrence(&self) -> bool {
        // A document leaves out a quantity of 1.
        let is_single = self.is(Part::Factor) && self.value.is("1");
        self.has_origin(Origin::Read) && !self.is_default() && !is_single
    }

    /// A term of 0 is only a default, which a document leaves out.
    pub fn is_default(&self) -> bool {
        self.value.is("0") && self.grounding == Grounding::NotRequired && !self.is(Part::Alone)
    }

    fn has_origin(&self, origin: Origin) -> bool {
        self.term.is_some_and(|term| term.origin == origin)
    }
}

fn leaves(record: &Record) -> Vec<Leaf<'_>> {
    let mut groundings = HashMap::new();
    for evidence in &record.evidence {
        let found = evidence.span().map(|span| Grounding::Found(span.start));
        groundings.insert(evidence.path(), found.unwrap_or(Grounding::NoSource));
    }
    for path in record.paths_of(Code::Ungrounded) {
        groundings.insert(path, Grounding::NotFound);
    }
    let tree = record.tree();
    let terms = terms(tree, &record.checks, |path| groundings.contains_key(path));

    let mut leaves = Vec::new();
    let mut row_hashes = HashMap::new();
    tree.for_each_scalar(Path::root(), &mut |path, json| {
        let Some(value) = Comparable::of(json) else {
            return;
        };
        let row_hash = path.element().map(|row| {
            let known = row_hashes.entry(row.clone());
            *known.or_insert_with(|| hash_of_row(tree, row))
        });
        let grounding = groundings.get(&path).copied();
        leaves.push(Leaf {
            column: path.column(),
            term: terms.get(&path).copied(),
            grounding: grounding.unwrap_or(Grounding::NotRequired),
            path,
            json,
            value,
            row_hash,
        });
    });
    leaves
}

fn hash_of_row(tree: &Ordered, row: &Path) -> u64 {
    let mut hasher = DefaultHasher::new();
    if let Some(row) = tree.at(row) {
        row.for_each_scalar(Path::root(), &mut |_, json| {
            Comparable::of(json).hash(&mut hasher);
        });
    }
    hasher.finish()
}
