//! Compares the figures of two answers with each other and with the page.

use std::collections::{BTreeSet, HashMap};

use super::change::Change;
use super::claims::Claims;
use super::figure::Figure;
use super::page::Page;
use super::printing::Kind;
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

impl Audit<'_> {
    pub fn against(mut self, page: &Page<'_>) -> Vec<Issue> {
        self.read_cents(page);
        let claims = Claims::new(
            page,
            self.after
                .iter()
                .filter(|one| !self.roles.is_computed(&one.column)),
        );
        // A source that prints no number of the record, or no text of it, says nothing about any.
        let printed = self.all().filter(|one| page.prints(&one.value));
        let kinds: BTreeSet<_> = printed.map(|one| one.value.is_number()).collect();
        let is_evidence = |figure: &Figure| kinds.contains(&figure.value.is_number());
        let mut objections = Vec::new();
        for column in self.columns() {
            let change = Change::new(column, &self.before, &self.after);
            let mut changed = change.gone.iter().chain(&change.new);
            let Some(sample) = changed.find(|one| is_evidence(one)) else {
                continue;
            };
            let in_list = sample.element.is_some();
            let mut table = in_list.then(|| Table::new(page, &change, self.totals(page)));
            let lost = change
                .gone
                .iter()
                .filter(|old| !self.may_go(old, &change, table.as_mut(), &claims));
            objections.extend(lost.take(MOST_OBJECTIONS).map(|old| {
                objection(
                    old,
                    "a repair changed or removed",
                    "which the document backs",
                )
            }));
            let made_up = change
                .new
                .iter()
                .filter(|new| !self.may_come(new, table.as_ref(), &claims));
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
            let Change { gone, new, .. } = Change::new(column, &self.before, &self.after);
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

    fn may_go<'a>(
        &self,
        old: &'a Figure,
        change: &Change<'_>,
        table: Option<&mut Table<'a, '_>>,
        claims: &Claims<'_, '_>,
    ) -> bool {
        let is_replaced = !change.new.is_empty();
        if (old.is_faulty && is_replaced) || self.is_arithmetic(old) {
            return true;
        }
        let is_printed = claims.page.prints(&old.value);
        let is_spoken_for = claims.cover(&old.value);
        match table {
            None => !is_printed || (is_replaced && (is_spoken_for || self.has_moved(old))),
            Some(table) if is_printed => {
                is_spoken_for || table.is_copy(old) || table.is_corrected(old)
            }
            Some(table) => {
                !self.roles.is_summed(&old.column)
                    || self.roles.is_computed(&old.column)
                    || !table.implies(old)
            }
        }
    }

    fn may_come(
        &self,
        new: &Figure,
        table: Option<&Table<'_, '_>>,
        claims: &Claims<'_, '_>,
    ) -> bool {
        let is_computed = self.roles.is_computed(&new.column);
        let is_unclaimed = claims.are_met(&new.value);
        // A document leaves out a tax of 0, and a line's quantity of 1.
        let Some(table) = table else {
            return is_computed || new.value.is_zero() || is_unclaimed;
        };
        (is_computed && new.is_result)
            || new.value.is_zero()
            || (new.value.is_one() && !self.roles.is_summed(&new.column))
            || table
                .shows(new)
                .is_some_and(|kind| kind == Kind::Implied || is_unclaimed)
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

    fn all(&self) -> impl Iterator<Item = &Figure> {
        self.before.iter().chain(&self.after)
    }

    fn columns(&self) -> BTreeSet<&Path> {
        self.all().map(|one| &one.column).collect()
    }

    /// Where the figures outside the lists start, in order.
    fn totals(&self, page: &Page<'_>) -> Vec<usize> {
        let totals = self
            .all()
            .filter(|one| one.element.is_none() && !self.is_arithmetic(one));
        let values = totals.map(|one| one.value.clone());
        page.starts(values.filter(|value| !value.is_zero() && !value.is_one()))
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

fn objection(figure: &Figure, deed: &str, why: &str) -> Issue {
    let value = excerpt(&figure.written);
    Issue::new(Code::Conflict, format!("{deed} {value}, {why}")).at(&figure.path)
}
