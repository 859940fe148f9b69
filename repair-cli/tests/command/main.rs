//! The command, as a user runs it.

mod check_model;
mod csv;
mod evaluate;
mod extract;
mod inputs;
#[cfg(unix)]
mod review;
mod schemas;
mod stores;
mod support;
mod terminal;
