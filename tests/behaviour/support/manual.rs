//! Makes each Rust block of the README and the docs a doctest.

#[doc = include_str!("../../../README.md")]
mod readme {}

#[path = "../../../repair-core/src/manual.rs"]
mod pages;
