//! Strict reading against two oracles: serde, and the `jsonschema` crate on the exported schema.

mod attributes;
mod builtin;
mod differences;
mod enums;
mod faults;
mod flatten;
mod foreign;
mod mutate;
mod oracle;
mod rules;
mod structs;
