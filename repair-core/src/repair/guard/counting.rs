//! Whether one value of a check may go or come, by counting how often the document prints it.

use std::collections::{HashMap, HashSet};

use super::change::Revision;
use super::leaves::{Leaf, Leaves};
use super::objection::MAX_ISSUES;
use super::occurrences::{PrintedValues, Uses};
use crate::issue::Path;
use crate::validate::{CheckVerdict, Part};

/// From the mildest to the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ChangeRuling {
    Accepted,
    Disputed,
    Refused(&'static str),
}

pub(super) struct OccurrenceCount<'a> {
    printed: &'a PrintedValues<'a>,
    /// What the earlier record's checks use. It falls as values go.
    check_uses_before: Uses,
    /// What the later record's checks use.
    check_uses_after: Uses,
    /// What the whole later record uses.
    uses_after: Uses,
    /// The earlier rows that have a text with an occurrence of its own.
    named_rows: HashSet<&'a Path>,
    /// The rows that the earlier record listed more often than the document prints them. A repair
    /// may drop the extra copy.
    repeated_rows: HashSet<&'a Path>,
    /// The later rows that lack an occurrence in a column where each earlier row had one.
    unbacked_rows: HashSet<&'a Path>,
    /// Whether the earlier record gave the model a reason to make a value up.
    is_under_pressure: bool,
    /// Whether the document prints any number, and any text, that a check uses.
    prints_numbers: bool,
    prints_texts: bool,
    /// How many more unprinted values may be tried as sums. The search is not cheap.
    sums_to_try: usize,
}

impl<'a> OccurrenceCount<'a> {
    /// `None` if the document has no text.
    pub fn new(revision: &'a Revision<'a>) -> Option<Self> {
        let printed = revision.printed.as_ref()?;
        let (before, after) = (revision.before, revision.after);
        let is_read = |leaf: &Leaf<'_>| !leaf.is_arithmetic();
        let is_term = |leaf: &Leaf<'_>| leaf.term.is_some() && is_read(leaf);
        let uses_before = printed.uses(before, is_read);
        let uses_after = printed.uses(after, is_read);

        let mut is_column_backed = HashMap::new();
        let mut named_rows = HashSet::new();
        let mut repeated_rows = HashSet::new();
        let later_rows: HashSet<_> = in_rows(after).map(|leaf| leaf.row_hash).collect();
        for leaf in in_rows(before) {
            let is_backed = printed.is_backed(leaf, &uses_before);
            *is_column_backed.entry(&leaf.column).or_insert(true) &= is_backed;
            if leaf.is_number() {
                continue;
            }
            if is_backed {
                named_rows.insert(leaf.row());
            } else if later_rows.contains(&leaf.row_hash) && printed.is_backed(leaf, &uses_after) {
                repeated_rows.insert(leaf.row());
            }
        }
        let unbacked = in_rows(after).filter(|leaf| {
            is_column_backed.get(&leaf.column) == Some(&true)
                && !printed.is_backed(leaf, &uses_after)
        });
        let unbacked_rows = unbacked.map(Leaf::row).collect();

        let prints_a_term = |is_number: bool| {
            let mut leaves = before.all.iter().chain(&after.all);
            leaves
                .any(|it| it.term.is_some() && it.is_number() == is_number && printed.count(it) > 0)
        };
        // A check that could not be read may have hidden a failure.
        let may_have_failed =
            before.record.has_check_that(CheckVerdict::Unread) && before.all.iter().any(is_term);
        Some(Self {
            printed,
            check_uses_before: printed.uses(before, is_term),
            check_uses_after: printed.uses(after, is_term),
            uses_after,
            named_rows,
            repeated_rows,
            unbacked_rows,
            is_under_pressure: before.record.has_failed_check() || may_have_failed,
            prints_numbers: prints_a_term(true),
            prints_texts: prints_a_term(false),
            sums_to_try: MAX_ISSUES,
        })
    }

    /// A document that prints no number of the checks says nothing about any.
    pub fn can_judge(&self, leaf: &Leaf<'_>) -> bool {
        self.prints_numbers || !leaf.is_number()
    }

    /// The graver of the rulings on the value that goes and on the one that comes.
    pub fn rule_on(
        &mut self,
        going: Option<&Leaf<'_>>,
        coming: Option<&Leaf<'_>>,
        is_dropped: bool,
    ) -> ChangeRuling {
        let going = going.map_or(ChangeRuling::Accepted, |old| self.may_go(old, is_dropped));
        let coming = coming.map_or(ChangeRuling::Accepted, |new| self.may_come(new));
        going.max(coming)
    }

    /// A value may go if it is not printed, or was used more often than it is printed.
    fn may_go(&mut self, old: &Leaf<'_>, is_dropped: bool) -> ChangeRuling {
        let occurrences = self.printed.count(old);
        let is_named = self.named_rows.contains(old.row());
        if is_dropped && is_named && occurrences == 0 {
            // The row is there, so its amount was misread and not invented.
            return ChangeRuling::Disputed;
        }
        if is_dropped && !is_named && self.repeated_rows.contains(old.row()) {
            return ChangeRuling::Accepted;
        }
        match self.check_uses_before.get_mut(&self.printed.spelling(old)) {
            Some(uses) if *uses > occurrences => {
                *uses -= 1;
                ChangeRuling::Accepted
            }
            _ if occurrences == 0 => ChangeRuling::Accepted,
            _ => ChangeRuling::Disputed,
        }
    }

    /// A value may come if it has an occurrence of its own.
    fn may_come(&mut self, new: &Leaf<'_>) -> ChangeRuling {
        // Texts that are never printed, such as the names of categories, are the model's to choose.
        if !self.is_under_pressure || !(new.is_number() || self.prints_texts) {
            return ChangeRuling::Accepted;
        }
        let occurrences = self.printed.count(new);
        if occurrences == 0 && self.is_sum_of_unused_amounts(new) {
            return ChangeRuling::Disputed;
        }
        if occurrences == 0 {
            return ChangeRuling::Refused("which the document does not print");
        }
        let spelling = self.printed.spelling(new);
        let is_overused = |uses: &Uses| uses.get(&spelling).is_some_and(|it| *it > occurrences);
        if is_overused(&self.uses_after) {
            // A field outside the checks may repeat a total, as an amount due does.
            if new.is(Part::Alone) && !is_overused(&self.check_uses_after) {
                return ChangeRuling::Disputed;
            }
            return ChangeRuling::Refused("more often than the document prints it");
        }
        if self.unbacked_rows.contains(new.row()) {
            return ChangeRuling::Disputed;
        }
        ChangeRuling::Accepted
    }

    /// One field, such as `taxes`, may stand for several printed amounts. A row of a sum may not.
    fn is_sum_of_unused_amounts(&mut self, new: &Leaf<'_>) -> bool {
        if new.is(Part::Summed) || new.is(Part::Factor) || self.sums_to_try == 0 {
            return false;
        }
        self.sums_to_try -= 1;
        self.printed.is_sum_of_unused(new, &self.uses_after)
    }
}

fn in_rows<'a>(record: &'a Leaves<'a>) -> impl Iterator<Item = &'a Leaf<'a>> {
    record.all.iter().filter(|leaf| leaf.row_hash.is_some())
}
