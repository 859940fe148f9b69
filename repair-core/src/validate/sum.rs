//! The quick way to sum one field of each row, which is the usual check.

use std::ops::ControlFlow;

use crate::json::{Amount, Number};

/// Why a sum, or any other part of a check, has no value. Of two reasons, the later one here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NoValue {
    /// It needs the row before the first. An aggregate passes over such a row.
    NoRow,
    Null,
    /// An operand has an issue of its own.
    Unread,
    /// `when` or `unless` says that the check does not apply.
    Waived,
    /// Overflow, or division by zero.
    Incomputable,
}

/// A running total, or the reason why there is none.
pub struct Sum {
    total: Amount,
    /// What a null counts as.
    null: Option<Number>,
    stop: Option<NoValue>,
}

impl Sum {
    pub(super) fn new(null: Option<Number>) -> Self {
        Self {
            total: Amount::ZERO,
            null,
            stop: None,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, term: Number) -> ControlFlow<()> {
        match self.total.add(term) {
            Some(()) => ControlFlow::Continue(()),
            None => self.stop(NoValue::Incomputable),
        }
    }

    pub(super) fn add_null(&mut self) -> ControlFlow<()> {
        match self.null {
            Some(term) => self.add(term),
            None => self.stop(NoValue::Null),
        }
    }

    pub(super) fn stop(&mut self, why: NoValue) -> ControlFlow<()> {
        self.stop = Some(why);
        ControlFlow::Break(())
    }

    pub(super) fn total(self) -> Result<Amount, NoValue> {
        self.stop.map_or(Ok(self.total), Err)
    }
}
