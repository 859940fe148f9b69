//! What the stored formats share: their version, and files of JSON Lines that survive a crash.

pub(crate) mod file;
pub(crate) mod lines;
pub(crate) mod version;
