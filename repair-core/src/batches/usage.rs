//! What the replies of a run in batches have cost.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use crate::evaluate::Price;
use crate::journal::RunJournal;
use crate::message::Usage;

const TABLE: &str = "batch_usage";
/// The share of the usual price that both providers charge in a batch.
const BATCH_PRICE: f64 = 0.5;

/// The tokens of one model, by the price that they are charged at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BatchUsage {
    /// Those in batches.
    pub batched: Usage,
    /// Those of rounds that were [sent live](super::Batches::finish_live).
    pub live: Usage,
}

/// What one result cost. It is stored under that result's key, so reading it twice counts once.
#[derive(Serialize, Deserialize)]
pub(super) struct Charge {
    pub model: String,
    pub usage: Usage,
    pub is_live: bool,
}

impl BatchUsage {
    /// The cost in US dollars, given the model's usual price. Tokens in a batch cost half of that.
    pub fn cost(&self, usual: Price) -> f64 {
        usual.of(self.batched) * BATCH_PRICE + usual.of(self.live)
    }
}

impl Charge {
    pub fn put(&self, journal: &RunJournal, key: &str) -> io::Result<()> {
        journal.put_unsynced(TABLE, key, self)
    }
}

pub(super) fn total(journal: &RunJournal) -> io::Result<BTreeMap<String, BatchUsage>> {
    let mut total = BTreeMap::<_, BatchUsage>::new();
    for key in journal.keys(TABLE) {
        if let Some(charge) = journal.get::<Charge>(TABLE, &key)? {
            let sum = total.entry(charge.model).or_default();
            if charge.is_live {
                sum.live += charge.usage;
            } else {
                sum.batched += charge.usage;
            }
        }
    }
    Ok(total)
}
