//! What the tests and benchmarks share.

pub mod cases;
#[cfg(doctest)]
mod manual;
pub mod repairs;
pub mod server;
