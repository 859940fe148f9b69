use std::hash::{BuildHasher, RandomState};

/// A number that the operating system seeds, so that no seed of the user's makes two processes agree.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(())
}
