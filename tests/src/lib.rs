//! What the tests and benchmarks share.

pub mod cases;
pub mod server;
