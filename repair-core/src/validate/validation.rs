//! Gathers what the user's `validate` functions find in one value.

use super::context::{Context, ContextValues};
use crate::issue::{Issues, Path};
use crate::schema::rules::Severity;

pub struct Validation {
    context: Context,
    /// Whether a call that finds nothing is kept too, if it says what it read.
    keeps_passes: bool,
    calls: Vec<ValidatorCall>,
}

/// One call of one function.
pub(super) struct ValidatorCall {
    /// As in `validate = is_known`.
    pub name: &'static str,
    pub severity: Severity,
    /// The way to the function's argument, from the value. The paths below begin at the argument.
    pub path: Path,
    pub issues: Issues,
    /// The fields that the function says it reads.
    pub reads: Option<Vec<Path>>,
}

impl Validation {
    pub(super) fn new(values: &ContextValues, keeps_passes: bool) -> Self {
        Self {
            context: Context::new(values),
            keeps_passes,
            calls: Vec::new(),
        }
    }

    pub(super) fn context(&self) -> &Context {
        &self.context
    }

    pub(super) fn add(
        &mut self,
        name: &'static str,
        severity: Severity,
        path: &Path,
        issues: Issues,
    ) {
        let reads = self.context.take_reads();
        if (self.keeps_passes && reads.is_some()) || !issues.is_empty() {
            self.calls.push(ValidatorCall {
                name,
                severity,
                path: path.clone(),
                issues,
                reads,
            });
        }
    }

    pub(super) fn into_calls(self) -> Vec<ValidatorCall> {
        self.calls
    }
}
