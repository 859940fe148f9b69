//! What a model is shown: the prompt, the JSON Schema and the feedback.

mod feedback;
mod fingerprints;
mod schema;
