//! Whether a reply came from a recording, and whether the prompt has changed since.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// How the prompt that a recorded reply answered compares with the present one.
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
