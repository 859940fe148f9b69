//! What the manual claims, beyond its doctests.

mod links;
mod tutorial;
