//! Where an expression finds its fields: in one record, and in the rows that its aggregates are at.

use std::cell::Cell;

use crate::issue::Path;
use crate::schema::record::Record;
use crate::schema::{Expr, Step, Style};
use crate::validate::options::ReadOptions;
use crate::validate::rules::key_text;
use crate::validate::sum::NoValue;
use crate::validate::view::{Inspect, View};

/// `'a` is the life of the values, and `'r` that of the walk through their rows.
#[derive(Clone, Copy)]
pub(super) struct CheckScope<'a, 'r> {
    pub record: &'a Record<'a>,
    pub value: &'a dyn Inspect,
    pub options: &'r ReadOptions,
    /// The innermost row, if the expression stands in an aggregate.
    pub row: Option<&'r CurrentRow<'a, 'r>>,
    /// How many rows have been visited. Aggregates within aggregates multiply that.
    pub visits: &'r Cell<usize>,
}

/// One row of a list, or one entry of a map.
#[derive(Clone, Copy)]
pub(super) struct CurrentRow<'a, 'r> {
    pub outer: Option<&'r CurrentRow<'a, 'r>>,
    pub list: ListField<'a>,
    pub items: &'r [RowValue<'a>],
    pub index: usize,
}

#[derive(Clone, Copy)]
pub(super) struct RowValue<'a> {
    /// That of a map's entry.
    pub key: Option<&'a dyn Inspect>,
    pub value: &'a dyn Inspect,
}

/// A list or a map, by where it stands.
#[derive(Clone, Copy)]
pub(super) struct ListField<'a> {
    /// The way to its field.
    pub steps: &'a [Step],
    /// How many lists of that same field lie around it.
    pub level: u8,
}

impl<'a> ListField<'a> {
    /// The lists on a path, outermost first.
    pub fn along(steps: &'a [Step]) -> impl Iterator<Item = Self> {
        steps.iter().enumerate().flat_map(move |(position, step)| {
            let steps = &steps[..=position];
            (0..step.lists).map(move |level| Self { steps, level })
        })
    }

    fn is(self, other: ListField<'_>) -> bool {
        let index = |step: &Step| step.index;
        self.level == other.level
            && self
                .steps
                .iter()
                .map(index)
                .eq(other.steps.iter().map(index))
    }
}

impl<'a, 'r> CheckScope<'a, 'r> {
    /// The row that the expression is at in `list`.
    pub fn row_of(self, list: ListField<'_>) -> Option<&'r CurrentRow<'a, 'r>> {
        let mut rows = std::iter::successors(self.row, |row| row.outer);
        rows.find(|row| row.list.is(list))
    }

    /// The value at the end of `steps`, in the current row of each list on the way.
    pub fn reach(self, steps: &[Step]) -> Result<&'a dyn Inspect, NoValue> {
        self.reach_level(steps, u8::MAX)
    }

    /// [`Self::reach`], which enters no more than `level` of the last field's own lists.
    pub fn reach_level(self, steps: &[Step], level: u8) -> Result<&'a dyn Inspect, NoValue> {
        let mut record = self.value;
        for (position, step) in steps.iter().enumerate() {
            let is_last = position + 1 == steps.len();
            let entered = if is_last {
                step.lists.min(level)
            } else {
                step.lists
            };
            let value = match entered.checked_sub(1) {
                None => record.field(step.index),
                Some(level) => {
                    let steps = &steps[..=position];
                    let row = self
                        .row_of(ListField { steps, level })
                        .ok_or(NoValue::Unread)?;
                    row.items[row.index].value
                }
            };
            let value = present(value)?;
            if is_last {
                return Ok(value);
            }
            let View::Record(_, inner) = value.view() else {
                break;
            };
            record = inner;
        }
        Err(NoValue::Unread)
    }

    /// The path of a field from the record. It ends at the first list that is at no row.
    pub fn path_of(self, steps: &[Step]) -> Path {
        let mut path = Path::root();
        let mut is_in_row = false;
        for (position, step) in steps.iter().enumerate() {
            if step.repeated && !is_in_row {
                break;
            }
            path = match &step.wire {
                Some(wire) if self.record.style == Style::Tuple => path.join(&Path::from(&**wire)),
                Some(wire) => path.key(wire.to_cow()),
                None => path,
            };
            for level in 0..step.lists {
                let steps = &steps[..=position];
                let Some(row) = self.row_of(ListField { steps, level }) else {
                    return path;
                };
                path = match row.items[row.index].key {
                    Some(key) => path.key(key_text(key)),
                    None => path.index(row.index),
                };
                is_in_row = true;
            }
        }
        path
    }

    /// The formula of the computed field at `steps`, as the first row that has the field shows it.
    pub fn formula(self, steps: &[Step]) -> Option<&'a Expr> {
        formula_in(View::Record(self.record, self.value), steps)
    }

    /// `expr` in terms of the fields that the model gives.
    pub fn expanded(self, expr: &Expr) -> Expr {
        expr.expanded(&|steps| self.formula(steps))
    }
}

/// The value inside any newtype structs, if there is one.
fn present(value: &dyn Inspect) -> Result<&dyn Inspect, NoValue> {
    match value.view() {
        View::Record(record, inner) if record.is_newtype_struct() => present(inner.field(0)),
        View::Null => Err(NoValue::Null),
        View::Unread => Err(NoValue::Unread),
        _ => Ok(value),
    }
}

fn formula_in<'a>(view: View<'a>, steps: &[Step]) -> Option<&'a Expr> {
    match (view.plain(), steps) {
        (View::Record(record, _), [last]) => record.fields.get(last.index)?.formula(),
        (View::Record(_, value), [step, rest @ ..]) => {
            formula_in(value.field(step.index).view(), rest)
        }
        (View::List(mut items), _) => items.find_map(|item| formula_in(item.view(), steps)),
        (View::Map(mut entries), _) => entries.find_map(|(_, item)| formula_in(item.view(), steps)),
        _ => None,
    }
}
