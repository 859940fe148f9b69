//! What approved records teach: examples for the prompt, scores for each value, and the gate.

pub(crate) mod confidence;
pub(crate) mod examples;
pub(crate) mod labels;
pub(crate) mod matching;
