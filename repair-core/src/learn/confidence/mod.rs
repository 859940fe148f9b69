//! A value's score, and the gate.

mod gate;
mod score;
mod setup;
mod tokens;
mod written;

pub use gate::Gate;
pub(crate) use gate::Unit;
pub(crate) use score::Scorer;
pub(crate) use setup::{Setup, version_1};
