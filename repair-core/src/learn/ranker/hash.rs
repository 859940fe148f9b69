//! The hashes that stand for words and features. A gate stores them, so they never change.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

const ODD: u64 = 0x9e37_79b9_7f4a_7c15;

/// The hash of `a` followed by `b`.
pub(super) fn mix(a: u64, b: u64) -> u64 {
    let product = (a.rotate_left(23) ^ b).wrapping_add(1).wrapping_mul(ODD);
    product ^ (product >> 29)
}

/// What a gate stores of a hash.
pub(super) fn short(hash: u64) -> u32 {
    (hash.wrapping_mul(ODD) >> 32) as u32
}

/// The hash of a text, which can be joined to the next without a look at either. So a value has the
/// same hash however the document cuts it into words and lines.
#[derive(Clone, Copy)]
pub(super) struct TextHash {
    pub value: u64,
    power: u64,
}

impl TextHash {
    pub const EMPTY: Self = Self { value: 0, power: 1 };

    pub fn of(text: &str) -> Self {
        text.bytes().fold(Self::EMPTY, |hash, byte| {
            hash.then(Self {
                value: u64::from(byte) + 1,
                power: ODD,
            })
        })
    }

    pub fn then(self, next: Self) -> Self {
        Self {
            value: self.value.wrapping_mul(next.power).wrapping_add(next.value),
            power: self.power.wrapping_mul(next.power),
        }
    }
}

/// A map whose keys are hashes already.
pub(super) type ByHash<K, V> = HashMap<K, V, BuildHasherDefault<Spread>>;

#[derive(Clone, Copy, Default)]
pub(super) struct Spread(u64);

impl Hasher for Spread {
    fn write(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.write_u64(byte.into());
        }
    }

    fn write_u32(&mut self, hash: u32) {
        self.write_u64(hash.into());
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = mix(self.0, hash);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
