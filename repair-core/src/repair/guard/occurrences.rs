//! How often the document prints a value, and how often an answer uses it.

use std::collections::{HashMap, HashSet};

use super::entry::{Entry, Grounding, Sheet};
use crate::document::source::{self, Source};
use crate::json::{Comparable, Exact};
use crate::validate::Part;

/// A longer line is a paragraph, and singles out no value.
const MOST_ROW_BYTES: usize = 300;

pub(super) struct Occurrences<'a> {
    source: &'a Source,
    /// Whether the checks' integers are printed as hundredths, as money in cents is.
    in_cents: bool,
}

impl<'a> Occurrences<'a> {
    /// Only the earlier answer says how values are printed, or a new one could vouch for itself.
    pub fn new(source: &'a Source, earlier: &Sheet<'_>) -> Self {
        let mut found = Self {
            source,
            in_cents: false,
        };
        let is_amount = |entry: &&Entry<'_>| entry.term.is_some() && !entry.is(Part::Factor);
        let votes = earlier.entries.iter().filter(is_amount).map(|entry| {
            isize::from(found.as_cents(entry).is_some())
                - isize::from(found.count(&entry.value) > 0)
        });
        found.in_cents = votes.sum::<isize>() > 0;
        found
    }

    fn as_cents(&self, entry: &Entry<'_>) -> Option<Comparable> {
        let integer = Some(entry.json.to_string()).filter(|it| !it.contains('.'))?;
        let cents = Comparable::Number(Exact::parse(&integer)?.scaled(-2)?);
        (self.count(&cents) > 0).then_some(cents)
    }

    /// The value as the document would print it.
    pub fn printed(&self, entry: &Entry<'_>) -> Comparable {
        let in_cents = self.in_cents.then(|| self.as_cents(entry)).flatten();
        let value = in_cents.unwrap_or_else(|| entry.value.clone());
        let Comparable::Number(number) = &value else {
            return value;
        };
        // What a check subtracts may be printed with a minus, and `grounded(abs)` takes either sign.
        let is_subtracted = entry.term.is_some_and(|term| term.is_subtracted);
        let may_turn = (is_subtracted && !number.to_string().starts_with('-'))
            || (matches!(entry.grounding, Grounding::Found(_)) && self.count(&value) == 0);
        let turned = may_turn.then(|| Comparable::Number(-number.clone()));
        turned
            .filter(|turned| self.count(turned) > 0)
            .unwrap_or(value)
    }

    /// How often the document prints the entry's value. Grounding may know spellings that this does not.
    pub fn of(&self, entry: &Entry<'_>) -> usize {
        let is_found = matches!(entry.grounding, Grounding::Found(_));
        self.count(&self.printed(entry)).max(is_found.into())
    }

    /// How many lines or fields of the sheet use each printed value.
    pub fn uses(
        &self,
        sheet: &Sheet<'_>,
        counts: impl Fn(&Entry<'_>) -> bool,
    ) -> HashMap<Comparable, usize> {
        let entries = sheet.entries.iter().filter(|entry| counts(entry));
        let owned: HashSet<_> = entries
            .map(|one| (self.printed(one), one.owner()))
            .collect();
        let mut uses = HashMap::new();
        for (value, _) in owned {
            *uses.entry(value).or_default() += 1;
        }
        uses
    }

    /// The row that prints the entry's value. The entry is the `nth` of its column with that value.
    pub fn row(&self, entry: &Entry<'_>, nth: usize) -> Option<String> {
        let all = self.all(&self.printed(entry));
        let grounded = (all.iter()).find(|one| entry.grounding == Grounding::Found(one.start));
        let occurrence = grounded.or(all.get(nth)).or(all.last())?;
        let line = self
            .source
            .plain()
            .text()
            .split('\n')
            .nth(occurrence.line)?;
        let row = line.split_whitespace().collect::<Vec<_>>().join(" ");
        (row.len() <= MOST_ROW_BYTES).then_some(row)
    }

    pub fn count(&self, value: &Comparable) -> usize {
        self.all(value).len()
    }

    fn all(&self, value: &Comparable) -> source::Occurrences {
        self.source.find_value(&value.into())
    }
}
