//! Compares the figures of two answers with each other and with the page.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::figure::{Figure, Value};
use super::page::Page;
use super::roles::Roles;
use super::table::Table;
use crate::issue::{Code, Issue, Path, excerpt};

/// A person needs to see that figures were changed, and not each one of a thousand.
const MOST_OBJECTIONS: usize = 10;

pub(super) struct Audit<'a> {
    pub before: Vec<Figure>,
    pub after: Vec<Figure>,
    pub roles: &'a Roles,
}

/// What a repair did to one column.
#[derive(Default)]
struct Change<'a> {
    kept: Vec<&'a Figure>,
    gone: Vec<&'a Figure>,
    new: Vec<&'a Figure>,
}

impl Audit<'_> {
    pub fn against(mut self, page: &Page<'_>) -> Vec<Issue> {
        self.read_cents(page);
        let mut objections = Vec::new();
        for column in self.columns() {
            let change = self.change(column);
            let Some(sample) = change.gone.iter().chain(&change.new).next() else {
                continue;
            };
            // A source that prints no such figure at all, as one in words, is no evidence.
            let mut alike = self
                .all()
                .filter(|one| one.value.is_number() == sample.value.is_number());
            if !alike.any(|one| page.prints(&one.value)) {
                continue;
            }
            let table = sample
                .element
                .is_some()
                .then(|| self.table(page, column, &change));
            let lost = change
                .gone
                .iter()
                .filter(|old| !self.may_go(old, &change, table.as_ref(), page));
            objections.extend(lost.take(MOST_OBJECTIONS).map(|old| {
                objection(
                    old,
                    "a repair changed or removed",
                    "which the document prints",
                )
            }));
            let made_up = change
                .new
                .iter()
                .filter(|new| !self.may_come(new, &change, table.as_ref(), page));
            objections.extend(made_up.take(MOST_OBJECTIONS).map(|new| {
                objection(
                    new,
                    "a repair brought in",
                    "which the document does not print there",
                )
            }));
        }
        objections
    }

    /// With no text to look in, a corrected figure cannot be told from a bent one.
    pub fn unseen(self) -> Vec<Issue> {
        let changed = self.columns().into_iter().flat_map(|column| {
            let Change { gone, new, .. } = self.change(column);
            gone.into_iter()
                .chain(new)
                .filter(|one| !self.is_arithmetic(one))
                .take(1)
        });
        let why = "and the document has no text to check that against";
        changed
            .map(|one| objection(one, "a repair touched", why))
            .collect()
    }

    fn may_go(
        &self,
        old: &Figure,
        change: &Change<'_>,
        table: Option<&Table<'_, '_>>,
        page: &Page<'_>,
    ) -> bool {
        let printings = page.spots(&old.value).len();
        let is_replaced = !change.new.is_empty();
        if printings == 0 || (old.is_faulty && is_replaced) || self.is_arithmetic(old) {
            return true;
        }
        let is_spoken_for = || self.claims(&old.value) >= printings;
        let Some(table) = table else {
            return is_replaced && (is_spoken_for() || self.has_moved(old));
        };
        let is_copy = || (1..=self.copies(old)).contains(&table.count(old, 0));
        is_spoken_for() || is_copy() || change.new.iter().any(|new| table.corrects(old, new))
    }

    fn may_come(
        &self,
        new: &Figure,
        change: &Change<'_>,
        table: Option<&Table<'_, '_>>,
        page: &Page<'_>,
    ) -> bool {
        if self.roles.is_computed(&new.column) || new.value.goes_without_saying() {
            return true;
        }
        self.claims(&new.value) <= page.spots(&new.value).len()
            && table.is_none_or(|table| self.copies(new) <= table.count(new, change.new.len()))
    }

    /// Whether the figure is the model's own work, because another field holds the printed one.
    fn is_arithmetic(&self, figure: &Figure) -> bool {
        let was_read = |column: &Path| self.before.iter().any(|one| one.column == *column);
        self.roles.is_computed(&figure.column) && self.roles.witnesses(&figure.column).any(was_read)
    }

    /// Whether a field outside the lists has taken the value over, as when two were swapped.
    fn has_moved(&self, old: &Figure) -> bool {
        let holders = |figures: &[Figure]| {
            let read = figures
                .iter()
                .filter(|one| one.element.is_none() && !self.is_arithmetic(one));
            read.filter(|one| one.value == old.value).count()
        };
        holders(&self.after) >= holders(&self.before)
    }

    /// How many printings of the value the later answer needs.
    fn claims(&self, value: &Value) -> usize {
        let same = self.after.iter().filter(|one| one.value == *value);
        let read = same.filter(|one| !self.roles.is_computed(&one.column));
        read.map(Figure::owner).collect::<HashSet<_>>().len()
    }

    /// How many lines of the later answer say the same as this one.
    fn copies(&self, line: &Figure) -> usize {
        let same = self.after.iter().filter(|one| one.value == line.value);
        same.filter(|one| one.column == line.column && one.labels == line.labels)
            .count()
    }

    fn all(&self) -> impl Iterator<Item = &Figure> {
        self.before.iter().chain(&self.after)
    }

    fn columns(&self) -> BTreeSet<&Path> {
        self.all().map(|one| &one.column).collect()
    }

    /// Pairs figures by value and labels first, so that of two equal amounts the right one is new.
    fn change(&self, column: &Path) -> Change<'_> {
        let [gone, new] = [&self.before, &self.after]
            .map(|figures| figures.iter().filter(|one| one.column == *column).collect());
        let mut change = Change {
            kept: Vec::new(),
            gone,
            new,
        };
        change.pair(|one| (&one.value, one.labels.as_slice()));
        change.pair(|one| (&one.value, &[]));
        change
    }

    fn table<'a, 'text>(
        &'a self,
        page: &'a Page<'text>,
        column: &Path,
        change: &Change<'a>,
    ) -> Table<'a, 'text> {
        let lines: Vec<_> = self.all().filter(|one| one.column == *column).collect();
        let totals = self
            .all()
            .filter(|one| one.element.is_none() && !self.is_arithmetic(one));
        let totals: Vec<_> = totals
            .filter(|one| !one.value.goes_without_saying())
            .collect();
        Table::new(page, &change.kept, &lines, &totals)
    }

    /// Money is often declared in cents, and printed with a decimal point.
    fn read_cents(&mut self, page: &Page<'_>) {
        let mut votes: HashMap<Path, isize> = HashMap::new();
        for one in self.all() {
            let as_cents = one
                .value
                .as_cents()
                .is_some_and(|value| page.prints(&value));
            *votes.entry(one.column.clone()).or_default() +=
                isize::from(as_cents) - isize::from(page.prints(&one.value));
        }
        for one in self.before.iter_mut().chain(&mut self.after) {
            if let Some(value) = one.value.as_cents().filter(|_| votes[&one.column] > 0) {
                one.value = value;
            }
        }
    }
}

type Likeness<'a> = (&'a Value, &'a [(String, String)]);

impl<'a> Change<'a> {
    /// Moves figures that are both gone and new, by this likeness, to those kept.
    fn pair(&mut self, likeness: impl Fn(&'a Figure) -> Likeness<'a>) {
        let mut waiting: HashMap<_, Vec<&Figure>> = HashMap::new();
        for old in self.gone.drain(..).rev() {
            waiting.entry(likeness(old)).or_default().push(old);
        }
        let is_paired =
            |new: &mut &'a Figure| waiting.get_mut(&likeness(new)).and_then(Vec::pop).is_some();
        self.kept.extend(self.new.extract_if(.., is_paired));
        self.gone = waiting.into_values().flatten().collect();
        self.gone.sort_by(|a, b| a.path.cmp(&b.path));
    }
}

fn objection(figure: &Figure, deed: &str, why: &str) -> Issue {
    let value = excerpt(&figure.written);
    Issue::new(Code::Conflict, format!("{deed} {value}, {why}")).at(&figure.path)
}
