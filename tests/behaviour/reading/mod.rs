//! From the text of a reply to a value or its issues.

mod cases;
mod choice;
mod damage;
mod diagnostic;
mod files;
mod limits;
mod locate;
mod mends;
mod names;
mod numbers;
mod pdf;
mod properties;
mod schemas;
mod support;
mod syntax;
