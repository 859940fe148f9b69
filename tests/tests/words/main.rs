//! Spellings, grounding, and the texts that a model is shown.

mod dates;
mod feedback;
mod fingerprints;
mod grounded_numbers;
mod grounded_text;
mod names;
mod numbers;
mod schema;
