//! The `Extractable` derive. Depend on `repair-core`, which re-exports it.
