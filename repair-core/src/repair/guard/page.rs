//! Where the source prints a value.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::figure::Value;
use super::spot::{Spot, gap};
use crate::grounding::Source;
use crate::spelling::is_currency;

/// The most bytes between two numbers of one line, with room for a description.
const WIDEST_GAP: usize = 160;

pub(super) struct Page<'a> {
    text: &'a str,
    source: &'a Source,
    spots: RefCell<HashMap<Value, Rc<[Spot]>>>,
    /// Where each row that is not blank ends.
    row_ends: OnceCell<Vec<usize>>,
}

impl<'a> Page<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self {
            text: source.text(),
            source,
            spots: RefCell::default(),
            row_ends: OnceCell::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Every printing of the value, in order.
    pub fn spots(&self, value: &Value) -> Rc<[Spot]> {
        let mut known = self.spots.borrow_mut();
        let spots = known.entry(value.clone());
        Rc::clone(spots.or_insert_with(|| self.search(value).into()))
    }

    pub fn prints(&self, value: &Value) -> bool {
        !self.spots(value).is_empty()
    }

    /// Where the printings of all these values start, in order.
    pub fn starts(&self, values: impl Iterator<Item = Value>) -> Vec<usize> {
        let mut starts = Vec::new();
        for value in values.collect::<HashSet<_>>() {
            starts.extend(self.spots(&value).iter().map(|spot| spot.start));
        }
        starts.sort_unstable();
        starts
    }

    /// The row of a place, not counting blank ones.
    pub fn row(&self, place: usize) -> usize {
        let ends = self.row_ends.get_or_init(|| {
            let rows = self.text.split_inclusive('\n').scan(0, |end, row| {
                *end += row.len();
                Some((*end, row))
            });
            let filled = rows.filter(|(_, row)| !row.trim().is_empty());
            filled.map(|(end, _)| end).collect()
        });
        ends.partition_point(|end| *end <= place)
    }

    pub fn rows_apart(&self, a: usize, b: usize) -> usize {
        self.row(a).abs_diff(self.row(b))
    }

    /// Whether no other number follows on the spot's row.
    pub fn ends_row(&self, spot: &Spot) -> bool {
        let mut rest = self.text[spot.end..]
            .bytes()
            .take_while(|byte| *byte != b'\n');
        !rest.any(|byte| byte.is_ascii_digit())
    }

    /// Whether two spots are close, with no number between them. A code such as `A4` is none.
    pub fn are_neighbours(&self, a: &Spot, b: &Spot) -> bool {
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        gap(a, b).is_some_and(|gap| {
            gap.len() <= WIDEST_GAP
                && !self.text[gap]
                    .split(|c: char| !c.is_alphanumeric())
                    .any(is_number)
        })
    }

    pub fn between(&self, a: &Spot, b: &Spot) -> &str {
        gap(a, b).map_or("", |gap| &self.text[gap])
    }

    /// Whether a number is written with cents, or beside a currency.
    pub fn is_money(&self, spot: &Spot) -> bool {
        let is_apart = |c: char| c.is_whitespace() || c.is_ascii_digit() || ",.;:|()<>".contains(c);
        let before = self.text[..spot.start]
            .trim_end_matches(' ')
            .rsplit(is_apart)
            .next();
        let after = self.text[spot.end..]
            .trim_start_matches(' ')
            .split(is_apart)
            .next();
        let number = self.text[spot.clone()].trim_end_matches('-');
        matches!(number.as_bytes(), [.., b'.' | b',', _, _])
            || number
                .split(is_apart)
                .chain(before)
                .chain(after)
                .any(|word| is_currency(word.trim_start_matches('-')))
    }

    fn search(&self, value: &Value) -> Vec<Spot> {
        match value {
            Value::Number(number) => {
                match (self.source.all_numbers(number), number.strip_prefix('-')) {
                    // A discount is often printed without its sign.
                    (spots, Some(magnitude)) if spots.is_empty() => {
                        self.source.all_numbers(magnitude)
                    }
                    (spots, _) => spots,
                }
            }
            Value::Text(text) => match text.parse() {
                Ok(date) => self.source.all_dates(date),
                Err(_) => self.source.all_text(text),
            },
        }
    }
}
