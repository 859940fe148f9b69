//! How often the document prints a value, and how often a record uses it.

use std::collections::{HashMap, HashSet};

use super::leaves::{Grounding, Leaf, Leaves};
use crate::document::source::{Occurrences, Source};
use crate::json::{Comparable, Exact};
use crate::validate::Part;

/// A longer line is a paragraph, and singles out no value.
const MAX_LINE_BYTES: usize = 300;
/// A sum is looked for among so many unused numbers that follow each other, and of so many terms.
/// With more of either, some sum would fit by chance.
const SUM_WINDOW: usize = 8;
const MAX_SUMMANDS: usize = 4;
/// A long document prints the hundredth of about one in so many amounts by chance.
const ONE_BY_CHANCE_IN: usize = 20;

/// How many rows or fields of a record use each value, by its [spelling](PrintedValues::spelling).
pub(super) type Uses = HashMap<Comparable, usize>;

pub(super) struct PrintedValues<'a> {
    source: &'a Source,
    /// Whether the checks' integers are printed as hundredths, as money in cents is.
    is_in_cents: bool,
}

impl<'a> PrintedValues<'a> {
    /// Only the earlier record says how values are printed, or a new one could vouch for itself.
    pub fn new(source: &'a Source, earlier: &Leaves<'_>) -> Self {
        let mut printed = Self {
            source,
            is_in_cents: false,
        };
        let is_amount = |leaf: &&Leaf<'_>| leaf.term.is_some() && !leaf.is(Part::Factor);
        let amounts = || earlier.all.iter().filter(is_amount);
        let as_cents = amounts().filter_map(|leaf| printed.as_cents(leaf)).count();
        let as_given = amounts().filter(|it| printed.contains(&it.value)).count();
        printed.is_in_cents = as_cents > as_given.max(amounts().count() / ONE_BY_CHANCE_IN);
        printed
    }

    pub fn contains(&self, value: &Comparable) -> bool {
        !self.find(value).is_empty()
    }

    /// How often the document prints the value. Grounding may know spellings that this does not.
    pub fn count(&self, leaf: &Leaf<'_>) -> usize {
        let is_found = matches!(leaf.grounding, Grounding::Found(_));
        self.find(&self.spelling(leaf)).len().max(is_found.into())
    }

    /// The value as the document would print it.
    pub fn spelling(&self, leaf: &Leaf<'_>) -> Comparable {
        let in_cents = self.is_in_cents.then(|| self.as_cents(leaf)).flatten();
        let value = in_cents.unwrap_or_else(|| leaf.value.clone());
        let Comparable::Number(number) = &value else {
            return value;
        };
        // What a check subtracts may be printed with a minus, and `grounded(abs)` takes either sign.
        let is_subtracted = leaf.term.is_some_and(|term| term.is_subtracted);
        let is_found = matches!(leaf.grounding, Grounding::Found(_));
        let may_differ_in_sign = (is_subtracted && !number.to_string().starts_with('-'))
            || (is_found && !self.contains(&value));
        let negated = may_differ_in_sign.then(|| Comparable::Number(-number.clone()));
        negated.filter(|it| self.contains(it)).unwrap_or(value)
    }

    /// Whether one stretch of the document spells both values.
    pub fn are_same_place(&self, a: &Leaf<'_>, b: &Leaf<'_>) -> bool {
        let others = self.find(&self.spelling(b));
        self.find(&self.spelling(a)).iter().any(|one| {
            let next = others.partition_point(|other| other.end <= one.start);
            others.get(next).is_some_and(|other| other.start < one.end)
        })
    }

    /// The uses by those of the record's values that `counts`.
    pub fn uses(&self, record: &Leaves<'_>, counts: impl Fn(&Leaf<'_>) -> bool) -> Uses {
        let leaves = record.all.iter().filter(|leaf| counts(leaf));
        // A table that grows hashes its keys again, and theirs lie all over the heap.
        let mut distinct = HashSet::with_capacity(record.all.len());
        distinct.extend(leaves.map(|it| (self.spelling(it), it.owner())));
        let mut uses = Uses::with_capacity(distinct.len());
        for (value, _) in distinct {
            *uses.entry(value).or_default() += 1;
        }
        uses
    }

    /// Whether the document prints the value as often as it is used.
    pub fn is_backed(&self, leaf: &Leaf<'_>, uses: &Uses) -> bool {
        let uses = uses.get(&self.spelling(leaf));
        uses.is_some_and(|uses| *uses <= self.count(leaf))
    }

    /// Whether the value is the sum of a few numbers that are printed near each other and not used.
    pub fn is_sum_of_unused(&self, leaf: &Leaf<'_>, uses: &Uses) -> bool {
        let Comparable::Number(number) = &leaf.value else {
            return false;
        };
        let exponent = if self.is_in_cents { -2 } else { 0 };
        let Some(target) = number
            .clone()
            .scaled(exponent)
            .as_ref()
            .and_then(millionths)
        else {
            return false;
        };
        let mut unused = Vec::new();
        for (number, spans) in self.source.printed_numbers() {
            let taken = uses.get(&Comparable::Number(number.clone()));
            let amount = millionths(number).filter(|amount| (1..target).contains(amount));
            let free_spans = spans.iter().skip(taken.copied().unwrap_or(0));
            unused.extend(free_spans.filter_map(|span| Some((span.start, amount?))));
        }
        unused.sort_unstable();
        let amounts: Vec<_> = unused.into_iter().map(|(_, amount)| amount).collect();
        (0..amounts.len()).any(|first| {
            let following = &amounts[first + 1..amounts.len().min(first + SUM_WINDOW)];
            has_sum(following, target - amounts[first], MAX_SUMMANDS - 1)
        })
    }

    /// The line that prints the value, which is the `nth` of its column to be equal to it.
    pub fn line(&self, leaf: &Leaf<'_>, nth: usize) -> Option<String> {
        let all = self.find(&self.spelling(leaf));
        let grounded = all
            .iter()
            .find(|it| leaf.grounding == Grounding::Found(it.start));
        let occurrence = grounded.or(all.get(nth)).or(all.last())?;
        let mut lines = self.source.plain().text().split('\n');
        let words: Vec<_> = lines.nth(occurrence.line)?.split_whitespace().collect();
        Some(words.join(" ")).filter(|line| line.len() <= MAX_LINE_BYTES)
    }

    fn as_cents(&self, leaf: &Leaf<'_>) -> Option<Comparable> {
        let integer = Some(leaf.json.to_string()).filter(|it| !it.contains('.'))?;
        let cents = Comparable::Number(Exact::parse(&integer)?.scaled(-2)?);
        self.contains(&cents).then_some(cents)
    }

    fn find(&self, value: &Comparable) -> Occurrences {
        self.source.find_value(&value.into())
    }
}

/// The size of a number, whatever its sign. `None` if it is too large or too fine for an amount.
fn millionths(number: &Exact) -> Option<u64> {
    let digits = number.clone().scaled(6)?.to_string();
    digits.trim_start_matches('-').parse().ok()
}

/// Whether at most `terms` of the amounts add up to `target`.
fn has_sum(amounts: &[u64], target: u64, terms: usize) -> bool {
    if target == 0 || terms == 0 {
        return target == 0;
    }
    amounts.iter().enumerate().any(|(position, amount)| {
        let rest = target.checked_sub(*amount);
        rest.is_some_and(|rest| has_sum(&amounts[position + 1..], rest, terms - 1))
    })
}
