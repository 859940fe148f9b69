//! The `version` of a stored JSON object. Versions count from 1, and a release reads all up to its own.

use std::fmt;

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};

use super::lines::is_torn;
use crate::issue::excerpt;

/// How every versioned line starts, since `version` is written first.
pub(crate) const LINE_START: &[u8] = br#"{"version":"#;

/// Why stored JSON could not be read.
pub(crate) enum StoredError {
    /// A later release wrote it.
    Newer { found: u32, latest: u32 },
    /// Its writer was stopped before the end.
    Torn,
    /// With serde's description of the fault.
    Damaged(String),
}

/// Reads a `version` field, for `#[serde(deserialize_with)]`.
pub(crate) fn up_to<'de, const LATEST: u32, D: Deserializer<'de>>(
    from: D,
) -> Result<u32, D::Error> {
    match u32::deserialize(from)? {
        0 => Err(de::Error::custom("there is no version 0")),
        found if found > LATEST => Err(de::Error::custom(StoredError::Newer {
            found,
            latest: LATEST,
        })),
        known => Ok(known),
    }
}

/// Reads a `T` whose `version` field is read by [`up_to`] with the same `latest`.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8], latest: u32) -> Result<T, StoredError> {
    serde_json::from_slice(json).map_err(|cause| diagnose(json, latest, &cause))
}

/// The version is read on its own, since a later format may fail on a key that comes before it.
fn diagnose(json: &[u8], latest: u32, cause: &serde_json::Error) -> StoredError {
    #[derive(Deserialize)]
    struct VersionOnly {
        version: u32,
    }

    if is_torn(json, LINE_START) {
        return StoredError::Torn;
    }
    if let Ok(VersionOnly { version: found }) = serde_json::from_slice(json)
        && found > latest
    {
        return StoredError::Newer { found, latest };
    }
    // The position is left out, since its "line 1" would contradict the line of the file.
    let cause = cause.to_string();
    let (fault, _) = cause.rsplit_once(" at line ").unwrap_or((&cause, ""));
    StoredError::Damaged(excerpt(fault))
}

impl fmt::Display for StoredError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Newer { found, latest } => write!(
                f,
                "version {found} needs a later release, since this one reads up to version \
                 {latest}: upgrade repair-core"
            ),
            Self::Torn => f.write_str("it is cut off"),
            Self::Damaged(fault) => f.write_str(fault),
        }
    }
}
