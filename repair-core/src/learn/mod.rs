//! What approved records teach: examples for the prompt, where values stand, their scores, and the gate.

pub(crate) mod confidence;
pub(crate) mod examples;
pub(crate) mod labels;
pub(crate) mod matching;
pub(crate) mod ranker;
