//! Where each element of a part's reply stands in the whole document, and whether it is this part's.

use std::collections::{HashMap, HashSet};

use super::excerpt::{Excerpt, LineRole};
use crate::document::source::Source;
use crate::grounding::rows::{Coverage, PlacedRow, Problem, RowFault, RowPattern};
use crate::grounding::{Claim, Placement, ValueKind, words};
use crate::issue::{Code, Evidence, Issue, Path};
use crate::json::Ordered;

/// How many unused lines are tried for an element whose values were not found.
const MAX_VACANCIES_TRIED: usize = 64;

/// An element of a list, as one reply gave it.
pub(super) struct ListElement<'a> {
    pub tree: &'a Ordered,
    /// The paths of its claims and issues start with this.
    pub path: Path,
    pub claims: &'a [Claim],
    pub issues: Vec<&'a Issue>,
}

pub(super) enum Location {
    At(Box<RowPlace>),
    /// Nothing shows where it stands.
    Unknown,
    /// It stands whole on this line, which another part owns.
    Elsewhere(usize),
    /// It is a repeat, or the excerpt shows only an end of it.
    Surplus,
}

/// Positions are those of the whole document.
#[derive(Clone)]
pub(super) struct RowPlace {
    /// It has no values if the element was only guessed to be this line's.
    pub row: PlacedRow,
    pub id: RowId,
    pub evidence: Vec<Evidence>,
    /// What is wrong with the element, given the other rows.
    pub faults: Vec<Issue>,
}

/// The same for an item in every reply that gives it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct RowId {
    list: Path,
    anchor: usize,
    /// Tells apart the items of one line that have no key of their own.
    json: Option<String>,
}

impl RowPlace {
    /// Whether its place alone tells it from other items. A document has only so many such places,
    /// so reading again for as long as that finds one comes to an end.
    pub fn is_distinct(&self) -> bool {
        self.id.json.is_none()
    }
}

impl ListElement<'_> {
    /// False if a `grounded` value was not found, or if it has issues and no `grounded` value though
    /// `others_have` some.
    fn is_printed(&self, others_have: bool) -> bool {
        let is_unfound = |issue: &&Issue| {
            issue.code() == Code::Ungrounded
                && !self
                    .claims
                    .iter()
                    .any(|it| it.path.starts_with(issue.path()))
        };
        !self.issues.iter().any(is_unfound)
            && (self.issues.is_empty() || !self.claims.is_empty() || !others_have)
    }

    /// Whether it lacks a value because the excerpt shows only the start or the end of it.
    fn is_cut_off(&self, excerpt: &Excerpt) -> bool {
        let is_at_edge = |claim: &Claim| {
            let mut roles = claim.found().iter().map(|one| excerpt.role_at(one.start));
            roles.any(|role| role != LineRole::Own)
        };
        let mut codes = self.issues.iter().map(|issue| issue.code());
        codes.any(|code| matches!(code, Code::Absent | Code::Missing))
            && !self.claims.is_empty()
            && self.claims.iter().all(is_at_edge)
    }
}

/// Locates the elements of one list. `source` is the excerpt's, and `pattern` is what is known of
/// the list's rows so far.
pub(super) fn locate(
    excerpt: &Excerpt,
    source: Option<&Source>,
    pattern: &RowPattern,
    elements: &[ListElement<'_>],
) -> Vec<Location> {
    let mut locations: Vec<_> = elements.iter().map(|_| Location::Unknown).collect();
    let Some(source) = source else {
        return locations;
    };
    let has_claims = elements.iter().any(|element| !element.claims.is_empty());
    let mut flat = FlatClaims::default();
    let mut unprinted = Vec::new();
    for (index, element) in elements.iter().enumerate() {
        if element.is_cut_off(excerpt) {
            locations[index] = Location::Surplus;
        } else if element.is_printed(has_claims) {
            flat.add(index, element, source);
        } else {
            unprinted.push(index);
        }
    }
    let mut aligned = Aligned::new(source, &flat, elements.len());
    aligned.place_copies(elements, &mut locations);
    aligned.place_unprinted(source, pattern, elements, &unprinted);
    for (index, row) in aligned.rows.into_iter().enumerate() {
        let Some(mut row) = row else { continue };
        if matches!(locations[index], Location::Surplus) {
            continue;
        }
        if excerpt.role_at(row.anchor) != LineRole::Own {
            let anchor = excerpt.original(&(row.anchor..row.anchor)).start;
            locations[index] = Location::Elsewhere(excerpt.outline.source.line_at(anchor));
            continue;
        }
        row.map_spans(|span| excerpt.original(span));
        let evidence = std::mem::take(&mut aligned.evidence[index]).into_iter();
        let element = &elements[index];
        locations[index] = Location::At(Box::new(RowPlace {
            id: RowId {
                list: element.path.parent().clone(),
                anchor: row.anchor,
                json: (!row.has_key && !row.values.is_empty()).then(|| element.tree.to_string()),
            },
            evidence: evidence.map(|one| excerpt.evidence(one)).collect(),
            faults: aligned.faults[index]
                .iter()
                .map(|fault| issue_of(fault, element, source))
                .collect(),
            row,
        }));
    }
    locations
}

/// The issue of a fault whose path is one of the element's.
fn issue_of(fault: &RowFault, element: &ListElement<'_>, source: &Source) -> Issue {
    let mut given = None;
    element
        .tree
        .for_each_scalar(element.path.clone(), &mut |path, value| {
            if path == fault.path {
                given = Some(value.to_string());
            }
        });
    given
        .into_iter()
        .fold(fault.issue(source), Issue::with_received)
}

/// The claims of all elements as one list of flat rows, so that the values of an element's own lists
/// count as its cells.
#[derive(Default)]
struct FlatClaims {
    claims: Vec<Claim>,
    /// For each claim, its element and its path there.
    origins: Vec<(usize, Path)>,
}

impl FlatClaims {
    /// The values that need not be printed are added too, since they tell equal rows apart.
    fn add(&mut self, index: usize, element: &ListElement<'_>, source: &Source) {
        let mut claims = element.claims.to_vec();
        let grounded: HashSet<_> = element.claims.iter().map(|claim| &claim.path).collect();
        element
            .tree
            .for_each_scalar(element.path.clone(), &mut |path, value| {
                if !grounded.contains(&path) {
                    claims.push(Claim::hint(path, value, source));
                }
            });
        let row = Path::root().index(index);
        let depth = element.path.segments().len();
        for mut claim in claims {
            claim.allow_either_sign(source);
            let field = format!(
                "{:?}",
                claim.path.segments().skip(depth).collect::<Vec<_>>()
            );
            let path = std::mem::replace(&mut claim.path, row.key(field));
            self.origins.push((index, path));
            self.claims.push(claim);
        }
    }
}

/// What the alignment found for each element, in the excerpt's positions.
struct Aligned {
    rows: Vec<Option<PlacedRow>>,
    evidence: Vec<Vec<Evidence>>,
    faults: Vec<Vec<RowFault>>,
    /// The elements that repeat another, each with that one and whether they have an amount.
    copies: Vec<(usize, usize, bool)>,
}

impl Aligned {
    fn new(source: &Source, flat: &FlatClaims, count: usize) -> Self {
        let placement = Placement::new(Some(source), &flat.claims);
        let mut aligned = Self {
            rows: vec![None; count],
            evidence: vec![Vec::new(); count],
            faults: vec![Vec::new(); count],
            copies: Vec::new(),
        };
        let mut origins = HashMap::new();
        for ((claim, origin), evidence) in flat
            .claims
            .iter()
            .zip(&flat.origins)
            .zip(placement.evidence)
        {
            let (element, path) = origin;
            origins.insert(&claim.path, origin);
            origins.entry(claim.path.parent()).or_insert(origin);
            if claim.kind != ValueKind::Hint {
                aligned.evidence[*element].push(evidence.moved_to(path.clone()));
            }
        }
        for mut row in placement.tables.into_iter().flat_map(|table| table.rows) {
            let (element, _) = origins[&row.path];
            for value in &mut row.values {
                value.path = origins[&value.path].1.clone();
            }
            aligned.rows[*element] = Some(row);
        }
        for fault in placement.faults {
            let (element, path) = origins[&fault.path];
            match &fault.problem {
                Problem::Repeat { of, has_amount } => {
                    aligned.copies.push((*element, origins[of].0, *has_amount));
                }
                _ => aligned.faults[*element].push(RowFault {
                    path: path.clone(),
                    ..fault
                }),
            }
        }
        aligned
    }

    /// An exact copy is dropped. An item that differs only in values which are not printed shares the
    /// row of its original, unless that would make one amount count twice.
    fn place_copies(&mut self, elements: &[ListElement<'_>], locations: &mut [Location]) {
        for &(copy, original, has_amount) in &self.copies {
            let is_placed_by_hints = elements[copy].claims.is_empty();
            if elements[copy].tree == elements[original].tree {
                let mut scalars = 0;
                elements[copy]
                    .tree
                    .for_each_scalar(Path::root(), &mut |_, _| scalars += 1);
                let printed = self.rows[original]
                    .as_ref()
                    .map_or(0, |row| row.values.len());
                if !is_placed_by_hints || printed == scalars {
                    locations[copy] = Location::Surplus;
                }
            } else if !has_amount {
                let row = self.rows[original].clone();
                self.rows[copy] = row.map(|row| PlacedRow {
                    has_key: false,
                    ..row
                });
            }
        }
    }

    /// Gives an element whose values were not all found the unused line that has most of its words,
    /// among those between its neighbours. It is repaired on that line.
    fn place_unprinted(
        &mut self,
        source: &Source,
        pattern: &RowPattern,
        elements: &[ListElement<'_>],
        unprinted: &[usize],
    ) {
        if unprinted.is_empty() {
            return;
        }
        let mut pattern = pattern.clone();
        let mut coverage = Coverage::default();
        for row in self.rows.iter().flatten() {
            pattern.learn(source, row);
            coverage.add_row(source, row);
        }
        let unused = coverage.unused_lines(source, &pattern, 0..source.lines().len());
        let mut vacant: Vec<_> = unused.iter().map(|line| line.span(source)).collect();
        for &index in unprinted {
            let anchor = |row: &Option<PlacedRow>| Some(row.as_ref()?.anchor);
            let after = self.rows[..index]
                .iter()
                .rev()
                .find_map(anchor)
                .unwrap_or(0);
            let before = self.rows[index..]
                .iter()
                .find_map(anchor)
                .unwrap_or(usize::MAX);
            let given: HashSet<_> = words(&elements[index].tree.to_string())
                .into_iter()
                .collect();
            let shared_words = |&position: &usize| {
                let printed = words(&source.text()[vacant[position].clone()]);
                std::cmp::Reverse(printed.iter().filter(|word| given.contains(*word)).count())
            };
            let first = vacant.partition_point(|span| span.start < after);
            let between = (first..vacant.len()).take_while(|&it| vacant[it].start < before);
            if let Some(position) = between.take(MAX_VACANCIES_TRIED).min_by_key(shared_words) {
                let start = vacant.remove(position).start;
                self.rows[index] = Some(PlacedRow {
                    path: Path::root().index(index),
                    home: start,
                    anchor: start,
                    has_key: false,
                    values: Vec::new(),
                });
            }
        }
    }
}
