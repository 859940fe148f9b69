//! Scripted faults, and how an extraction ended.

use repair_core::Outcome;
use repair_core::provider::{Fault, ModelError};

pub fn fault(fault: Fault) -> ModelError {
    ModelError::new(fault, "as scripted")
}

pub fn status<T>(outcome: &Outcome<T>) -> &'static str {
    outcome.case().map_or("valid", |case| case.status.as_str())
}
