//! What the tests and benchmarks share.

pub mod batches;
pub mod bodies;
pub mod cases;
pub mod grounded;
#[cfg(doctest)]
mod manual;
pub mod outcomes;
pub mod repairs;
pub mod server;
pub mod statement;
