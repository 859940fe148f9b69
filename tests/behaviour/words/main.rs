//! Spellings, grounding, and the texts that a model is shown.

mod dates;
mod evidence;
mod feedback;
mod fingerprints;
mod grounded_cases;
mod grounded_dates;
mod grounded_layout;
mod grounded_markup;
mod grounded_numbers;
mod grounded_text;
mod names;
mod numbers;
mod schema;
