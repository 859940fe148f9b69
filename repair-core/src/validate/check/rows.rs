//! Takes an aggregate through the rows of its list.
//!
//! Its list is the deepest one on its paths that no aggregate around it goes through. If there is none,
//! it goes through the deepest one again, as the `sum` in `all(rows.x <= sum(rows.x))` does.

use std::ops::ControlFlow;

use super::scope::{Item, List, Row, Scope};
use crate::schema::{Aggregate, Expr};
use crate::validate::sum::Stop;
use crate::validate::view::View;

/// Of one check. It is a few seconds of work, which only an aggregate within another comes to.
const MAX_VISITS: usize = 50_000_000;

/// Is called with the scope of each row, or with the reason why a list has no rows to give.
pub(super) type Visit<'v, 'a> = &'v mut dyn FnMut(Result<Scope<'a, '_>, Stop>) -> ControlFlow<()>;

impl<'a> Scope<'a, '_> {
    /// Visits the rows that pass the aggregate's filter.
    pub fn for_each_row(self, aggregate: &'a Aggregate, visit: Visit<'_, 'a>) {
        let lists = self.lists_to_enter(aggregate);
        _ = self.enter(&lists, &mut |row| {
            let passes = |row: Scope<'a, '_>| match &aggregate.filter {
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
        work: impl FnOnce(Scope<'a, '_>) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let paths = own_paths(expr).into_iter();
        let deepest = paths.max_by_key(Vec::len).and_then(|mut lists| lists.pop());
        let current = deepest
            .and_then(|list| self.row_of(list))
            .ok_or(Stop::Unread)?;
        let previous = Row {
            outer: self.row,
            index: current.index.checked_sub(1).ok_or(Stop::NoRow)?,
            ..*current
        };
        work(Scope {
            row: Some(&previous),
            ..self
        })
    }

    /// The lists that the aggregate goes through, outermost first.
    fn lists_to_enter(self, aggregate: &'a Aggregate) -> Vec<List<'a>> {
        let mut paths = own_paths(&aggregate.value);
        if paths.iter().all(Vec::is_empty) {
            // As in `max(sum(orders.lines.amount))`, where the inner one keeps the last list.
            paths = nested_paths(&aggregate.value);
            paths.iter_mut().for_each(|lists| _ = lists.pop());
        }
        paths.extend(aggregate.filter.iter().flat_map(own_paths));

        let entered = |lists: &[List<'_>]| {
            let lists = lists.iter();
            lists
                .take_while(|list| self.row_of(**list).is_some())
                .count()
        };
        let by_need = |lists: &Vec<List<'_>>| (lists.len() - entered(lists), lists.len());
        // Of equals, `max_by_key` gives the last, and the first is wanted.
        let mut lists = paths
            .into_iter()
            .rev()
            .max_by_key(by_need)
            .unwrap_or_default();
        let start = entered(&lists).min(lists.len().saturating_sub(1));
        lists.split_off(start)
    }

    fn enter(self, lists: &[List<'a>], visit: Visit<'_, 'a>) -> ControlFlow<()> {
        let Some((&list, inner)) = lists.split_first() else {
            return visit(Ok(self));
        };
        let items = match self.items(list) {
            Ok(items) => items,
            Err(stop) => return visit(Err(stop)),
        };
        for index in 0..items.len() {
            let row = Row {
                outer: self.row,
                list,
                items: &items,
                index,
            };
            let scope = Scope {
                row: Some(&row),
                ..self
            };
            scope.enter(inner, visit)?;
        }
        ControlFlow::Continue(())
    }

    fn items(self, list: List<'a>) -> Result<Vec<Item<'a>>, Stop> {
        if self.visits.get() > MAX_VISITS {
            return Err(Stop::Incomputable);
        }
        let items: Vec<_> = match self.reach_level(list.steps, list.level)? {
            View::List(items) => items.map(|value| Item { key: None, value }).collect(),
            View::Map(entries) => {
                let item = |(key, value)| Item {
                    key: Some(key),
                    value,
                };
                entries.map(item).collect()
            }
            _ => return Err(Stop::Unread),
        };
        self.visits.set(self.visits.get() + items.len());
        Ok(items)
    }
}

/// The lists on each path that `expr` reads outside any aggregate of its own.
fn own_paths(expr: &Expr) -> Vec<Vec<List<'_>>> {
    match expr {
        Expr::Field(steps) => vec![List::along(steps).collect()],
        // These take a list as a whole.
        Expr::Len(steps) | Expr::Present(steps) => {
            vec![List::along(&steps[..steps.len().saturating_sub(1)]).collect()]
        }
        Expr::Aggregate(_) => Vec::new(),
        _ => expr.children().flat_map(own_paths).collect(),
    }
}

/// The lists on each path that the aggregates in `expr` reduce.
fn nested_paths(expr: &Expr) -> Vec<Vec<List<'_>>> {
    match expr {
        Expr::Aggregate(inner) => [own_paths(&inner.value), nested_paths(&inner.value)].concat(),
        _ => expr.children().flat_map(nested_paths).collect(),
    }
}
