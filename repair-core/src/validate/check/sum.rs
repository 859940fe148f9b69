//! `sum(..)`, the one part of a check whose cost grows with the reply.

use std::ops::ControlFlow;

use super::amount::Amount;
use super::evaluate::Stop;
use crate::validate::kind::Member;
use crate::validate::view::{Inspect, View};

/// A running total, or the reason why there is none.
pub struct Sum {
    total: Amount,
    stop: Stop,
}

impl Sum {
    pub(super) fn of(value: &dyn Inspect, members: &[Member]) -> Result<Amount, Stop> {
        let mut sum = Self {
            total: Amount::ZERO,
            stop: Stop::Unread,
        };
        match value.add_to(&mut sum, members) {
            ControlFlow::Continue(()) => Ok(sum.total),
            ControlFlow::Break(()) => Err(sum.stop),
        }
    }

    /// Follows `members` from `view`, into every element of each list on the way.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(in crate::validate) fn add(
        &mut self,
        view: View<'_>,
        members: &[Member],
    ) -> ControlFlow<()> {
        self.stop = match (view, members) {
            (View::Number(number), []) => match self.total.add(number) {
                Some(()) => return ControlFlow::Continue(()),
                None => Stop::Incomputable,
            },
            (View::Record(record, value), _) if record.is_newtype_struct() => {
                return value.field(0).add_to(self, members);
            }
            (View::Record(_, value), [member, rest @ ..]) => {
                return value.field(member.index).add_to(self, rest);
            }
            (View::List(mut items), _) => {
                return items.try_for_each(|item| item.add_to(self, members));
            }
            (View::Map(mut entries), _) => {
                return entries.try_for_each(|(_, item)| item.add_to(self, members));
            }
            (View::Null, _) => Stop::Null,
            _ => Stop::Unread,
        };
        ControlFlow::Break(())
    }
}
