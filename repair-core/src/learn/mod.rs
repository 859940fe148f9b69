//! What approved records teach: examples for the prompt, scores for each value, and the gate.

pub(crate) mod confidence;
mod examples;
pub(crate) mod matching;
