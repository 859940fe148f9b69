//! The command on the servers that `tests/system/services` starts.

mod crashes;
mod letters;
mod support;
mod worker;
