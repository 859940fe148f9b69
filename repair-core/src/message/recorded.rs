//! Whether a reply came from a recording, and answered the prompt of today.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// The prompt that a recorded reply answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recorded {
    Same,
    Changed,
    Unknown,
}

/// `None` for a live reply. It takes no part in comparisons, so a replayed reply equals the original.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Origin(pub Option<Recorded>);

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Origin {}

impl Hash for Origin {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// Names a prompt in recordings and gates, so it is the same in every release: 64-bit FNV-1a.
pub(crate) fn digest(texts: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    // No text holds the byte 0xff, so it parts them.
    let hash = texts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, text| {
        text.as_ref().bytes().chain([0xff]).fold(hash, step)
    });
    format!("{hash:016x}")
}
