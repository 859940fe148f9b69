use std::fmt;

use crate::issue::printable;
use crate::message::Usage;

/// What a [`Replay`](crate::replay::Replay) did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Replayed {
    /// How many letters were settled by their stored reply, with no call to the model.
    pub reread: u64,
    /// How many were settled by extracting again.
    pub extracted: u64,
    /// The letters that stay in the store.
    pub unsettled: Vec<Unsettled>,
    /// What was skipped because it is damaged or of a newer version. It stays in the store too.
    pub unreadable: Vec<super::Error>,
    /// The tokens that the replay spent.
    pub usage: Usage,
}

/// A letter that a replay could not settle.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unsettled {
    /// The letter's id.
    pub event_id: String,
    /// Why it stays, in words.
    pub reason: String,
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} settled by a stored reply, {} extracted again, {} unsettled, {} unreadable",
            self.reread,
            self.extracted,
            self.unsettled.len(),
            self.unreadable.len(),
        )
    }
}

impl fmt::Display for Unsettled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (id, reason) = (printable(&self.event_id), printable(&self.reason));
        write!(f, "{id}: {reason}")
    }
}
