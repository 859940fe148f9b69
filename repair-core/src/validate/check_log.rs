//! How each check went, so that the loop can see when a repair makes a failure go away dishonestly.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use crate::issue::Path;
use crate::schema::{Check, Operand};

/// One check on one record.
#[derive(Clone, Debug)]
pub(crate) struct CheckRun {
    pub record: Path,
    pub verdict: CheckVerdict,
    /// The check in wire names, as in `total == sum(lines.amount)`.
    pub text: Arc<str>,
    pub operands: Arc<[Operand]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckVerdict {
    Passed,
    /// It does not hold, or cannot be computed.
    Failed,
    /// `when` or `unless` says that it does not apply.
    Waived,
    /// It did not run, because an operand is null.
    Null,
    /// It did not run, because an operand or a condition has an issue of its own.
    Unread,
    /// It did not run, because it is Rust code and the schema was loaded.
    LeftBehind,
}

#[derive(Default)]
pub(super) struct CheckLog {
    pub runs: Vec<CheckRun>,
    /// The first run of each check, by its address. Later runs share its text and operands.
    firsts: HashMap<usize, CheckRun>,
}

impl CheckLog {
    /// Notes Rust code that would have run on a value, had it been read as its type.
    pub(super) fn add_left_behind(&mut self, code: &str, record: Path) {
        self.runs.push(CheckRun {
            record,
            verdict: CheckVerdict::LeftBehind,
            text: code.into(),
            operands: Arc::default(),
        });
    }

    pub(super) fn add(&mut self, check: &Check, record: Path, verdict: CheckVerdict) {
        let first = self.firsts.entry(ptr::from_ref(check).addr());
        let first = first.or_insert_with(|| CheckRun {
            record: record.clone(),
            verdict,
            text: check.to_string().into(),
            operands: check.operands().into(),
        });
        self.runs.push(CheckRun {
            record,
            verdict,
            ..first.clone()
        });
    }
}
