//! The stored note that an id is settled, which keeps a letter that is written again from coming back.

use serde::{Deserialize, Serialize};

use super::{Error, ErrorKind, now};
use crate::storage::version::{self, StoredError};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Settlement {
    #[serde(deserialize_with = "version::up_to::<VERSION, _>")]
    version: u32,
    event_id: String,
    timestamp: String,
}

impl Settlement {
    /// One line of JSON that settles `event_id` now.
    pub fn json_for(event_id: &str) -> String {
        let settlement = Self {
            version: VERSION,
            event_id: event_id.to_owned(),
            timestamp: now(),
        };
        serde_json::to_string(&settlement).expect("a settlement holds only text and a number")
    }

    /// The id that `json` settles.
    ///
    /// A damaged settlement gives none: a torn one was never acknowledged, so its letter is rightly
    /// given again. One of a later release is an error, as to skip it could hand a letter over twice.
    pub fn id_in(json: &[u8]) -> Result<Option<String>, Error> {
        match version::parse::<Self>(json, VERSION) {
            Ok(settlement) => Ok(Some(settlement.event_id)),
            Err(newer @ StoredError::Newer { .. }) => {
                Err(Error::new(ErrorKind::NewerVersion, newer))
            }
            Err(_) => Ok(None),
        }
    }
}
