//! One program for all areas, so that the generic code which they share is compiled and linked once.
//! `cargo test --test behaviour AREA::` runs one of them.

mod batches;
mod derive;
mod evaluation;
mod grounding;
mod long;
mod pipeline;
mod prompt;
mod providers;
mod reading;
mod repair_loop;
mod review;
