//! Where the source prints a value.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::figure::Value;
use crate::grounding::Source;
use crate::spelling::DateOrder;

pub(super) type Spot = Range<usize>;

pub(super) struct Page<'a> {
    text: &'a str,
    source: Source<'a>,
    spots: RefCell<HashMap<Value, Rc<[Spot]>>>,
    /// Where each row that is not blank ends.
    row_ends: OnceCell<Vec<usize>>,
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str, order: Option<DateOrder>) -> Self {
        Self {
            text,
            source: Source::new(text, order),
            spots: RefCell::default(),
            row_ends: OnceCell::new(),
        }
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

    /// How many rows apart two places are, not counting blank ones.
    pub fn rows_apart(&self, a: usize, b: usize) -> usize {
        let ends = self.row_ends.get_or_init(|| {
            let rows = self.text.split_inclusive('\n').scan(0, |end, row| {
                *end += row.len();
                Some((*end, row))
            });
            let filled = rows.filter(|(_, row)| !row.trim().is_empty());
            filled.map(|(end, _)| end).collect()
        });
        let row = |place| ends.partition_point(|end| *end <= place);
        row(a).abs_diff(row(b))
    }

    /// Whether no other number follows on the spot's row.
    pub fn ends_row(&self, spot: &Spot) -> bool {
        let mut rest = self.text[spot.end..]
            .bytes()
            .take_while(|byte| *byte != b'\n');
        !rest.any(|byte| byte.is_ascii_digit())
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
