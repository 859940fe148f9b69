//! A value's score, and the gate.

mod gate;
mod score;
mod setup;
mod tokens;
mod value_spans;

pub use gate::Gate;
pub(crate) use gate::{GateTraining, GateUnit};
pub(crate) use score::Scorer;
pub(crate) use setup::ScoringSetup;
