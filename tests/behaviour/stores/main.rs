//! Dead letters, their stores, replay and the reports across records.

mod conformance;
mod crash;
mod dismissals;
mod envelope;
mod issue_report;
mod jsonl;
mod repeats;
mod replay;
mod services;
mod support;
mod wrappers;
