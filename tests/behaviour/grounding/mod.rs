//! Whether a document prints a value, and where.

mod cases;
mod date_spellings;
mod dates;
mod evidence;
mod layout;
mod markup;
mod numbers;
mod text;
