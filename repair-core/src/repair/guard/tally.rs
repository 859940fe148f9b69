//! Whether one value may go or come, by the occurrences that the two answers use.

use std::collections::{HashMap, HashSet};

use super::entry::{Entry, Sheet};
use super::occurrences::Occurrences;
use crate::issue::Path;
use crate::json::Comparable;
use crate::validate::{CheckVerdict, Part};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finding {
    Accepted,
    Disputed,
    Refused(&'static str),
}

pub(super) struct Tally<'a> {
    found: &'a Occurrences<'a>,
    /// By the checks of the earlier answer. It falls as values go.
    uses_before: HashMap<Comparable, usize>,
    /// By the checks of the later answer, and by all of it.
    uses_after: [HashMap<Comparable, usize>; 2],
    /// The earlier lines that have a text with an occurrence of its own.
    named: HashSet<&'a Path>,
    /// The others that a later line equals, if their text has its occurrence only then.
    doubled: HashSet<&'a Path>,
    /// The later lines that lack an occurrence in a column where each earlier line had one.
    unbacked: HashSet<&'a Path>,
    /// Whether the earlier answer gave a reason to make a value up.
    is_pressed: bool,
    prints_numbers: bool,
    prints_texts: bool,
}

impl<'a> Tally<'a> {
    pub fn new(before: &'a Sheet<'a>, after: &'a Sheet<'a>, found: &'a Occurrences<'a>) -> Self {
        let is_read = |entry: &Entry<'_>| !entry.is_arithmetic();
        let is_term = |entry: &Entry<'_>| entry.term.is_some() && is_read(entry);
        let [all_before, all_after] = [before, after].map(|sheet| found.uses(sheet, is_read));
        let is_backed = |entry: &Entry<'_>, uses: &HashMap<Comparable, usize>| {
            (uses.get(&found.printed(entry))).is_some_and(|uses| *uses <= found.of(entry))
        };
        let in_lines =
            |sheet: &'a Sheet<'a>| sheet.entries.iter().filter(|one| one.element.is_some());
        let mut columns = HashMap::new();
        for entry in in_lines(before) {
            let is_printed = columns.entry(&entry.column).or_insert(true);
            *is_printed = *is_printed && is_backed(entry, &all_before);
        }
        let is_printed = |one: &&Entry<'_>| columns.get(&one.column) == Some(&true);
        let unbacked = in_lines(after).filter(|one| is_printed(one) && !is_backed(one, &all_after));
        let kept: HashSet<_> = in_lines(after).map(|one| one.element).collect();
        let texts = in_lines(before).filter(|one| !one.is_number());
        let (named, mut doubled): (Vec<_>, Vec<_>) =
            texts.partition(|it| is_backed(it, &all_before));
        doubled.retain(|one| kept.contains(&one.element) && is_backed(one, &all_after));

        let prints = |numbers: bool| {
            let mut all = before.entries.iter().chain(&after.entries);
            all.any(|one| one.term.is_some() && one.is_number() == numbers && found.of(one) > 0)
        };
        // A check that could not be read may have hidden a failure.
        let is_unread = before.answer.has_check_that(CheckVerdict::Unread);
        Self {
            uses_before: found.uses(before, is_term),
            named: named.into_iter().map(Entry::line).collect(),
            doubled: doubled.into_iter().map(Entry::line).collect(),
            unbacked: unbacked.map(Entry::line).collect(),
            is_pressed: before.answer.has_failed_check()
                || (is_unread && before.entries.iter().any(is_term)),
            prints_numbers: prints(true),
            prints_texts: prints(false),
            uses_after: [found.uses(after, is_term), all_after],
            found,
        }
    }

    /// A document that prints no number of the checks says nothing about any.
    pub fn can_judge(&self, entry: &Entry<'_>) -> bool {
        self.prints_numbers || !entry.is_number()
    }

    pub fn judge(
        &mut self,
        going: Option<&Entry<'_>>,
        coming: Option<&Entry<'_>>,
        is_dropped: bool,
    ) -> Finding {
        let going = going.map(|old| self.going(old, is_dropped));
        going
            .max(coming.map(|new| self.coming(new)))
            .unwrap_or(Finding::Accepted)
    }

    /// A value may go if it is not printed, or was used more often than it is printed.
    fn going(&mut self, old: &Entry<'_>, is_dropped: bool) -> Finding {
        let uses = self.uses_before.get_mut(&self.found.printed(old));
        let is_named = self.named.contains(old.line());
        match (self.found.of(old), uses) {
            (0, _) if is_dropped && is_named => Finding::Disputed,
            _ if is_dropped && !is_named && self.doubled.contains(old.line()) => Finding::Accepted,
            (printed, Some(uses)) if *uses > printed => {
                *uses -= 1;
                Finding::Accepted
            }
            (0, _) => Finding::Accepted,
            _ => Finding::Disputed,
        }
    }

    /// A value may come if it has an occurrence of its own.
    fn coming(&self, new: &Entry<'_>) -> Finding {
        // Texts that are never printed, such as the names of categories, are the model's to choose.
        if !self.is_pressed || !(new.is_number() || self.prints_texts) {
            return Finding::Accepted;
        }
        let (value, printed) = (self.found.printed(new), self.found.of(new));
        let is_overdrawn = |uses: &HashMap<_, _>| uses.get(&value).is_some_and(|it| *it > printed);
        match self.uses_after.each_ref().map(is_overdrawn) {
            _ if printed == 0 => Finding::Refused("which the document does not print"),
            // A field outside the checks may repeat a total, as an amount due does.
            [false, true] if new.is(Part::Alone) => Finding::Disputed,
            [_, true] => Finding::Refused("more often than the document prints it"),
            _ if self.unbacked.contains(new.line()) => Finding::Disputed,
            _ => Finding::Accepted,
        }
    }
}
