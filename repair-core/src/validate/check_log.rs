//! How each check went, so that the loop can see when a repair makes a failure go away dishonestly.

use std::collections::HashMap;
use std::ptr;
use std::sync::Arc;

use super::explanation::Explanation;
use super::validation::ValidatorCall;
use crate::issue::Path;
use crate::schema::{Check, FindFormula, Operand, OperandRole};

/// One check on one record. A failed `all(..)` has a further run for each row in which it failed.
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
    pub explanations: Vec<Explanation>,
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

    pub(super) fn add(
        &mut self,
        check: &Check,
        record: Path,
        verdict: CheckVerdict,
        find: FindFormula<'_, '_>,
    ) {
        let describe = |check: &Check, operands: Vec<Operand>| CheckRun {
            record: record.clone(),
            verdict,
            text: check.to_string().into(),
            operands: operands.into(),
        };
        let run = if !check.severity.is_repair() {
            // No repair answers to such a check. All that matters of it here is that it did not run.
            if verdict != CheckVerdict::Null {
                return;
            }
            describe(check, Vec::new())
        } else if check.reads_computed() {
            let expanded = check.expanded(find);
            describe(&expanded, expanded.operands())
        } else {
            let first = self.firsts.entry(ptr::from_ref(check).addr());
            first
                .or_insert_with(|| describe(check, check.operands()))
                .clone()
        };
        self.runs.push(CheckRun {
            record,
            verdict,
            ..run
        });
    }

    /// Notes one row in which the last check failed, as a run whose operands are that row's own.
    pub(super) fn add_failed_row(&mut self, operands: Vec<Operand>) {
        let operands = operands.into();
        let row = self.runs.last().map(|run| CheckRun {
            operands,
            ..run.clone()
        });
        self.runs.extend(row);
    }

    /// Notes a call of a `validate` function on a part of the value at `path`, if it says what it read.
    pub(super) fn add_call(&mut self, call: &ValidatorCall, path: &Path) {
        let Some(reads) = &call.reads else { return };
        let operand = |path: &Path| {
            let mut operand = Operand::at(path);
            // A longer path may lead through a list.
            if operand.keys.len() > 1 {
                operand.role = OperandRole::Sum;
            }
            operand
        };
        let operands = reads.iter().map(operand).collect();
        self.runs.push(CheckRun {
            record: path.join(&call.path),
            verdict: if call.issues.is_empty() {
                CheckVerdict::Passed
            } else {
                CheckVerdict::Failed
            },
            text: call.name.into(),
            operands,
        });
    }
}
