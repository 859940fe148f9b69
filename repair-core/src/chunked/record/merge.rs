//! Joins what the parts gave into one record.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::pieces::{Given, Piece};
use crate::issue::{Code, Issue, Issues, Path, excerpt};
use crate::json::{Comparable, Ordered};
use crate::schema::{Schema, Shape};

pub(super) struct Merger<'a> {
    schema: &'a Schema,
    /// The different values that parts gave for each path, in the document's order.
    values: BTreeMap<Path, Vec<Given>>,
    lists: BTreeMap<Path, MergedList>,
}

/// The elements that the parts gave for one list, in the document's order.
#[derive(Default)]
pub(super) struct MergedList {
    pub elements: Vec<Given>,
    /// Whether any of them is a row, which its place in the document tells from the others.
    has_rows: bool,
    /// Where each part starts that gave an element from prose.
    pub prose_parts: BTreeSet<usize>,
    /// Whether the elements are from prose, and no reading of all their passages has confirmed them.
    pub is_unsettled: bool,
}

impl MergedList {
    /// Adds an element of prose that no part gave as its own. A row is left to its own part, which
    /// must account for its line.
    fn add_mention(&mut self, given: Given, part: usize) {
        if !self.has_rows && !self.elements.iter().any(|it| agree(&it.tree, &given.tree)) {
            self.prose_parts.insert(part);
            self.elements.push(given);
        }
    }
}

impl<'a> Merger<'a> {
    pub fn new(schema: &'a Schema, pieces: impl Iterator<Item = Piece>) -> Self {
        let mut values = BTreeMap::<_, Vec<Given>>::new();
        let mut lists = BTreeMap::<_, MergedList>::new();
        let mut first_named_in = HashMap::new();
        let mut mentions = Vec::new();
        for piece in pieces {
            match piece {
                Piece::Value(given) => values.entry(given.path.clone()).or_default().push(given),
                Piece::List(list) => _ = lists.entry(list).or_default(),
                Piece::Mention { list, given, part } => mentions.push((list, given, part)),
                Piece::Element { list, given, part } => {
                    // Prose names the same party on many pages.
                    let key = || {
                        (
                            list.clone(),
                            essence(&given.tree).to_string().to_lowercase(),
                        )
                    };
                    let is_new = |part| *first_named_in.entry(key()).or_insert(part) == part;
                    if part.is_none_or(is_new) {
                        let list = lists.entry(list).or_default();
                        list.has_rows |= part.is_none();
                        list.prose_parts.extend(part);
                        list.elements.push(given);
                    }
                }
            }
        }
        for (list, given, part) in mentions {
            lists.entry(list).or_default().add_mention(given, part);
        }
        for (path, all) in &mut values {
            let is_flag = schema.is_conflict_flag(path);
            let rank = |it: &Given| (it.is_clean, it.is_found, is_flag && it.tree == true.into());
            let best = all.iter().map(rank).max();
            for given in std::mem::take(all) {
                if Some(rank(&given)) == best && !all.iter().any(|it| agree(&it.tree, &given.tree))
                {
                    all.push(given);
                }
            }
        }
        Self {
            schema,
            values,
            lists,
        }
    }

    /// The values on which parts disagree. Each has its candidates, of which one is to be left.
    pub fn conflicts(&mut self) -> Vec<&mut Vec<Given>> {
        let all = self.values.values_mut();
        all.filter(|all| all.len() > 1 && all[0].is_clean).collect()
    }

    /// The lists that have elements, and no row of a table among them.
    pub fn prose_lists(&mut self) -> Vec<(&Path, &mut MergedList)> {
        let lists = self.lists.iter_mut();
        let prose = lists.filter(|(_, list)| !list.has_rows && !list.elements.is_empty());
        prose.collect()
    }

    /// The record, with the first candidate of any conflict, and the issues that only the parts show.
    pub fn finish(self) -> (Ordered, Issues) {
        let (mut record, mut doubts) = (Ordered::Null, Issues::new());
        let unfound = |path: Path| {
            let text = "must stand in the part of the document that it was read from";
            Issue::new(Code::Ungrounded, text).at(path)
        };
        for (path, all) in self.values {
            if !all[0].is_found {
                doubts.push(unfound(path.clone()));
            } else if all.len() > 1 && all[0].is_clean {
                let given: Vec<_> = all.iter().map(|it| essence(&it.tree).to_string()).collect();
                let text = format!(
                    "parts of the document give {}",
                    excerpt(&given.join(" and "))
                );
                doubts.push(Issue::new(Code::Disputed, text).at(&path));
            }
            insert(&mut record, &path, all[0].tree.clone());
        }
        for (path, list) in self.lists {
            if list.is_unsettled {
                let text =
                    "was gathered from several passages, and no reading of them all confirms it";
                doubts.push(Issue::new(Code::Disputed, text).at(&path));
            }
            let all = list.elements;
            let lacking = (0..all.len()).filter(|&at| !all[at].is_found);
            doubts.extend(lacking.map(|at| unfound(path.index(at))));
            insert(
                &mut record,
                &path,
                Ordered::list(all.into_iter().map(|it| it.tree)),
            );
        }
        let root = &self.schema.root.shape;
        if record == Ordered::Null && !matches!(root, Shape::Optional(_)) {
            match self.schema.behind(root) {
                Shape::Object(_) | Shape::Map { .. } => record = empty(),
                Shape::List(_) => record = Ordered::List(Vec::new()),
                _ => {}
            }
        }
        fill(self.schema, root, &mut record);
        (record, doubts)
    }
}

/// A `Cited` value without its quotation, and any other as it is.
pub(super) fn essence(tree: &Ordered) -> &Ordered {
    tree.get("quote").and(tree.get("value")).unwrap_or(tree)
}

pub(super) fn agree(a: &Ordered, b: &Ordered) -> bool {
    match (essence(a), essence(b)) {
        (Ordered::Object(ours), Ordered::Object(theirs)) => {
            let mut keys = ours.iter().chain(theirs.iter()).map(|(key, _)| key);
            keys.all(|key| {
                let [a, b] = [ours, theirs].map(|it| it.get(key).unwrap_or(&Ordered::Null));
                agree(a, b)
            })
        }
        (a, b) => a == b || Comparable::of(a).is_some_and(|a| Some(a) == Comparable::of(b)),
    }
}

fn insert(record: &mut Ordered, path: &Path, value: Ordered) {
    let above: Vec<_> = path.ancestry().skip(1).collect();
    for at in above.into_iter().rev() {
        if !matches!(record.at(at), Some(Ordered::Object(_))) {
            record.put(at, empty());
        }
    }
    record.put(path, value);
}

/// Gives null for each required field that no part has, so that it is `absent`.
fn fill(schema: &Schema, shape: &Shape, tree: &mut Ordered) {
    let (Shape::Object(object), Ordered::Object(members)) = (schema.behind(shape), tree) else {
        return;
    };
    for property in &object.properties {
        let mut names = std::iter::once(&property.name).chain(&property.aliases);
        let given = names.find(|name| members.get(name).is_some());
        if let Some(name) = given.or(property.required.then_some(&property.name)) {
            fill(schema, &property.node.shape, members.entry(name));
        }
    }
}

fn empty() -> Ordered {
    Ordered::Object(std::iter::empty().collect())
}
