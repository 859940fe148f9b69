//! How often the document prints a value, and how often an answer uses it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use super::entry::{Entry, Grounding, Sheet, Value};
use crate::grounding::Source;
use crate::issue::Path;

/// The most bytes of a row that are shown on each side of a value.
const ROW_BYTES: usize = 120;

pub(super) struct Occurrences<'a> {
    source: &'a Source,
    known: RefCell<HashMap<Value, Rc<[Range<usize>]>>>,
    /// The columns of integers that the document prints as hundredths, as it does money in cents.
    in_cents: HashSet<&'a Path>,
}

impl<'a> Occurrences<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            source,
            known: RefCell::default(),
            in_cents: HashSet::new(),
        }
    }

    /// Reads a column as cents if the document prints more of its values that way.
    pub fn with_cents_of(mut self, entries: impl Iterator<Item = &'a Entry<'a>>) -> Self {
        let mut votes = HashMap::<_, isize>::new();
        for entry in entries {
            let as_cents = cents(&entry.value).is_some_and(|value| self.count(&value) > 0);
            *votes.entry(&entry.column).or_default() +=
                isize::from(as_cents) - isize::from(self.count(&entry.value) > 0);
        }
        votes.retain(|_, votes| *votes > 0);
        self.in_cents = votes.into_keys().collect();
        self
    }

    /// The value as the document would print it.
    pub fn printed(&self, entry: &Entry<'_>) -> Value {
        let in_cents = cents(&entry.value).filter(|_| self.in_cents.contains(&entry.column));
        let value = in_cents.unwrap_or_else(|| entry.value.clone());
        let Value::Number(number) = &value else {
            return value;
        };
        // What a check subtracts may be printed with a minus, and `grounded(abs)` takes either sign.
        let is_subtracted = entry.term.is_some_and(|term| term.is_subtracted);
        let may_turn = (is_subtracted && !number.to_string().starts_with('-'))
            || (matches!(entry.grounding, Grounding::Found(_)) && self.count(&value) == 0);
        let turned = may_turn.then(|| Value::Number(-number.clone()));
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
    ) -> HashMap<Value, usize> {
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

    /// Where the entry's value stands, and its row. It is the `nth` of its column with that value.
    pub fn row(&self, entry: &Entry<'_>, nth: usize) -> Option<(usize, String)> {
        let all = self.all(&self.printed(entry));
        let span = match &entry.grounding {
            Grounding::Found(span) => span,
            _ => all.get(nth).or(all.last())?,
        };
        let text = self.source.text();
        let before =
            text.get(text.ceil_char_boundary(span.start.saturating_sub(ROW_BYTES))..span.start)?;
        let after = text.get(span.start..text.floor_char_boundary(span.end + ROW_BYTES))?;
        let row = [before.rsplit('\n').next()?, after.split('\n').next()?].concat();
        Some((
            span.start,
            row.split_whitespace().collect::<Vec<_>>().join(" "),
        ))
    }

    pub fn count(&self, value: &Value) -> usize {
        self.all(value).len()
    }

    fn all(&self, value: &Value) -> Rc<[Range<usize>]> {
        let search = || match value {
            Value::Number(number) => self.source.all_numbers(&number.to_string()),
            Value::Text(text) => match text.parse() {
                Ok(date) => self.source.all_dates(date),
                Err(_) => self.source.all_text(text),
            },
        };
        let mut known = self.known.borrow_mut();
        Rc::clone(
            known
                .entry(value.clone())
                .or_insert_with(|| search().into()),
        )
    }
}

fn cents(value: &Value) -> Option<Value> {
    match value {
        Value::Number(number) if !number.to_string().contains('.') => {
            number.clone().scaled(-2).map(Value::Number)
        }
        _ => None,
    }
}
