//! The command, as a user runs it.

mod batch;
mod check_model;
mod csv;
mod evaluate;
mod extract;
mod inputs;
mod kills;
#[cfg(unix)]
mod review;
mod runs;
mod schemas;
#[cfg(unix)]
mod servers;
mod stores;
mod support;
mod tables;
mod terminal;
mod train;
