//! Strict reading against two oracles: serde, and the `jsonschema` crate on the exported schema.
//! A stored schema is held to its type, and a loaded JSON Schema to the `jsonschema` crate.

mod attributes;
mod builtin;
mod checks;
mod differences;
mod enums;
mod faults;
mod flatten;
mod foreign;
mod loaded;
mod mutate;
mod oracle;
mod rules;
mod stored;
mod structs;
mod with_schemars;
