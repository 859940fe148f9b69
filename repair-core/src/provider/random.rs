use std::hash::{BuildHasher, RandomState};

/// A random number that the operating system seeds. A generator that the user can seed could give
/// two processes the same ids.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
