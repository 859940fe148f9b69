//! Takes an aggregate through the rows of its list.
//!
//! Its list is the deepest one on its paths that no aggregate around it goes through. If there is none,
//! it goes through the deepest one again, as the `sum` in `all(rows.x <= sum(rows.x))` does.

use std::ops::ControlFlow;

use super::scope::{CheckScope, CurrentRow, ListField, RowValue};
use crate::schema::{Aggregate, Expr};
use crate::validate::sum::NoValue;
use crate::validate::view::View;

/// Of one check. It is a few seconds of work, which only an aggregate within another comes to.
const MAX_VISITS: usize = 50_000_000;

/// Is called with the scope of each row, or with the reason why a list has no rows to give.
pub(super) type Visit<'v, 'a> =
    &'v mut dyn FnMut(Result<CheckScope<'a, '_>, NoValue>) -> ControlFlow<()>;

impl<'a> CheckScope<'a, '_> {
    /// Visits the rows that pass the aggregate's filter.
    pub fn for_each_row(self, aggregate: &'a Aggregate, visit: Visit<'_, 'a>) {
        let lists = self.lists_to_enter(aggregate);
        _ = self.enter(&lists, &mut |row| {
            let passes = |row: CheckScope<'a, '_>| match &aggregate.filter {
                Some(filter) => row.holds(filter),
                None => Ok(true),
            };
            match row.and_then(passes) {
                Ok(true) => visit(row),
                Ok(false) => ControlFlow::Continue(()),
                Err(stop) => visit(Err(stop)),
            }
        });
    }

    /// Calls `work` in the row before the current one, in the deepest list that `expr` reads.
    pub fn in_previous_row<T>(
        self,
        expr: &'a Expr,
        work: impl FnOnce(CheckScope<'a, '_>) -> Result<T, NoValue>,
    ) -> Result<T, NoValue> {
        let paths = own_paths(expr).into_iter();
        let deepest = paths.max_by_key(Vec::len).and_then(|mut lists| lists.pop());
        let current = deepest
            .and_then(|list| self.row_of(list))
            .ok_or(NoValue::Unread)?;
        let previous = CurrentRow {
            outer: self.row,
            index: current.index.checked_sub(1).ok_or(NoValue::NoRow)?,
            ..*current
        };
        work(CheckScope {
            row: Some(&previous),
            ..self
        })
    }

    /// The lists that the aggregate goes through, outermost first.
    fn lists_to_enter(self, aggregate: &'a Aggregate) -> Vec<ListField<'a>> {
        let mut paths = own_paths(&aggregate.value);
        if paths.iter().all(Vec::is_empty) {
            // As in `max(sum(orders.lines.amount))`, where the inner one keeps the last list.
            paths = nested_paths(&aggregate.value);
            for lists in &mut paths {
                lists.pop();
            }
        }
        paths.extend(aggregate.filter.iter().flat_map(own_paths));

        let entered = |lists: &[ListField<'_>]| {
            let lists = lists.iter();
            lists
                .take_while(|list| self.row_of(**list).is_some())
                .count()
        };
        let by_need = |lists: &Vec<ListField<'_>>| (lists.len() - entered(lists), lists.len());
        // Of equals, `max_by_key` gives the last, and the first is wanted.
        let mut lists = paths
            .into_iter()
            .rev()
            .max_by_key(by_need)
            .unwrap_or_default();
        let start = entered(&lists).min(lists.len().saturating_sub(1));
        lists.split_off(start)
    }

    fn enter(self, lists: &[ListField<'a>], visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let Some((&list, inner)) = lists.split_first() else {
            return visit(Ok(self));
        };
        let items = match self.items(list) {
            Ok(items) => items,
            Err(stop) => return visit(Err(stop)),
        };
        for index in 0..items.len() {
            let row = CurrentRow {
                outer: self.row,
                list,
                items: &items,
                index,
            };
            let scope = CheckScope {
                row: Some(&row),
                ..self
            };
            scope.enter(inner, visit)?;
        }
        ControlFlow::Continue(())
    }

    fn items(self, list: ListField<'a>) -> Result<Vec<RowValue<'a>>, NoValue> {
        if self.visits.get() > MAX_VISITS {
            return Err(NoValue::Incomputable);
        }
        let items: Vec<_> = match self.reach_level(list.steps, list.level)?.view() {
            View::List(items) => items.map(|value| RowValue { key: None, value }).collect(),
            View::Map(entries) => {
                let item = |(key, value)| RowValue {
                    key: Some(key),
                    value,
                };
                entries.map(item).collect()
            }
            _ => return Err(NoValue::Unread),
        };
        self.visits.set(self.visits.get() + items.len());
        Ok(items)
    }
}

/// The lists on each path that `expr` reads outside any aggregate of its own.
fn own_paths(expr: &Expr) -> Vec<Vec<ListField<'_>>> {
    match expr {
        Expr::Field(steps) => vec![ListField::along(steps).collect()],
        // These take a list as a whole.
        Expr::Len(steps) | Expr::Present(steps) => {
            vec![ListField::along(&steps[..steps.len().saturating_sub(1)]).collect()]
        }
        Expr::Aggregate(_) => Vec::new(),
        _ => expr.children().flat_map(own_paths).collect(),
    }
}

/// The lists on each path that the aggregates in `expr` reduce.
fn nested_paths(expr: &Expr) -> Vec<Vec<ListField<'_>>> {
    match expr {
        Expr::Aggregate(inner) => [own_paths(&inner.value), nested_paths(&inner.value)].concat(),
        _ => expr.children().flat_map(nested_paths).collect(),
    }
}
