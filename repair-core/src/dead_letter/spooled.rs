use super::{Error, ErrorKind, Filter, Jsonl, Letter, Pass, Store, write_within_limit};
use crate::provider::BoxFuture;

/// A store backed by a local file, which takes each letter that the store does not.
///
/// A write fails only when both do. Passes go over the store alone, so [`drain`](Self::drain) the
/// spool first, or replay it as the [`Jsonl`] store that it is.
#[derive(Clone, Debug)]
pub struct Spooled<S> {
    store: S,
    spool: Jsonl,
}

/// What [`Spooled::drain`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Drained {
    /// How many letters went to the store.
    pub moved: u64,
    /// Why each of the others stays in the spool: it is too large for the store, or unreadable.
    pub left: Vec<Error>,
}

impl<S: Store> Spooled<S> {
    /// Writes to `store`, and to `spool` when that fails.
    pub fn new(store: S, spool: Jsonl) -> Self {
        Self { store, spool }
    }

    /// Moves the spool's letters to the store. Writers may go on meanwhile.
    ///
    /// It stops with an error if the store is still down. A letter is settled in the spool only
    /// once the store has it, so a crash loses none.
    pub async fn drain(&self) -> Result<Drained, Error> {
        let mut drained = Drained::default();
        let mut pass = self.spool.moving().await?;
        loop {
            match pass.next().await {
                Ok(None) => return Ok(drained),
                Ok(Some(letter)) => match write_within_limit(&self.store, &letter).await {
                    Ok(()) => {
                        pass.settle().await?;
                        drained.moved += 1;
                    }
                    Err(error) if error.kind() == ErrorKind::TooLarge => {
                        let place = format!("letter {}", letter.event_id);
                        drained.left.push(error.at(place));
                    }
                    Err(error) => return Err(error),
                },
                Err(error) if error.is_unreadable_letter() => drained.left.push(error),
                Err(error) => return Err(error),
            }
        }
    }
}

impl<S: Store> Store for Spooled<S> {
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            let Err(refusal) = write_within_limit(&self.store, letter).await else {
                return Ok(());
            };
            let spooled = self.spool.write(letter).await;
            spooled.map_err(|error| error.at(format_args!("{refusal}; the spool failed too")))?;
            tracing::warn!(event_id = letter.event_id, cause = %refusal, "dead letter spooled");
            Ok(())
        })
    }

    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        self.store.pending(filter)
    }

    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        self.store.browse(filter)
    }

    fn mark_decided<'a>(
        &'a self,
        event_id: &'a str,
        is_decided: bool,
    ) -> BoxFuture<'a, Result<(), Error>> {
        self.store.mark_decided(event_id, is_decided)
    }

    fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
        self.store.is_decided(event_id)
    }

    fn settle<'a>(&'a self, event_ids: &'a [String]) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async {
            self.spool.settle(event_ids).await?;
            self.store.settle(event_ids).await
        })
    }
}
