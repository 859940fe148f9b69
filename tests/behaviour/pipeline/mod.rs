//! The async extractor: faults, hooks, the breaker, batches, streams and traces.

mod batch;
mod breaker;
mod disputes;
mod ergonomics;
mod faults;
mod hooks;
mod jobs;
mod replay;
mod report;
mod rules;
mod schemas;
mod stream;
mod trace;

use repair_core::Extractable;
use repair_tests::outcomes::{fault, status};

#[derive(Debug, Extractable)]
struct Crate {
    #[extract(range = 1..=99)]
    kg: u32,
}

const NOTE: &str = "crate 7 weighs 40 kg";
const GOOD: &str = r#"{"kg":40}"#;
const BAD: [&str; 3] = [r#"{"kg":0}"#, r#"{"kg":400}"#, r#"{"kg":4000}"#];
