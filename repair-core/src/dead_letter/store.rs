use std::collections::HashSet;
use std::sync::Arc;

use super::{Error, ErrorKind, Letter};
use crate::provider::BoxFuture;

/// Keeps dead letters until they are settled.
///
/// Only [`write`](Self::write) is required. A store that can be replayed also has
/// [`pending`](Self::pending). Here a map stands for your table, and the last lines run the
/// [test](super::conformance) that our stores pass.
///
/// ```
/// use std::collections::BTreeMap;
/// use std::sync::{Arc, Mutex};
///
/// use repair_core::dead_letter::{Error, ErrorKind, Filter, Letter, Pass, Store, conformance};
/// use repair_core::provider::BoxFuture;
///
/// /// Each unsettled letter's JSON, by its id.
/// #[derive(Clone, Default)]
/// struct Table(Arc<Mutex<BTreeMap<String, String>>>);
///
/// impl Store for Table {
///     fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
///         Box::pin(async move {
///             self.0.lock().unwrap().insert(letter.event_id.clone(), letter.to_json());
///             Ok(())
///         })
///     }
///
///     fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
///         let rows = self.0.lock().unwrap().values().rev().cloned().collect();
///         let cursor = Cursor { table: self.clone(), rows, filter, held: None };
///         Box::pin(async move { Ok(Box::new(cursor) as _) })
///     }
/// }
///
/// struct Cursor {
///     table: Table,
///     rows: Vec<String>,
///     filter: Filter,
///     held: Option<String>,
/// }
///
/// impl Pass for Cursor {
///     fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
///         Box::pin(async move {
///             self.held = None;
///             while let Some(json) = self.rows.pop() {
///                 let letter = Letter::from_json(json)?;
///                 if self.filter.matches(&letter) {
///                     self.held = Some(letter.event_id.clone());
///                     return Ok(Some(letter));
///                 }
///             }
///             Ok(None)
///         })
///     }
///
///     fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
///         Box::pin(async move {
///             let id = self.held.take().ok_or(Error::new(ErrorKind::Invalid, "no letter is held"))?;
///             self.table.0.lock().unwrap().remove(&id);
///             Ok(())
///         })
///     }
/// }
///
/// #[tokio::main(flavor = "current_thread")]
/// async fn main() -> Result<(), Error> {
///     conformance::check(&Table::default()).await
/// }
/// ```
pub trait Store: Send + Sync {
    /// Stores a letter, and returns only once it is durable or acknowledged.
    ///
    /// After an error the letter may or may not have been stored, and it is safe to write it again.
    /// The first letter of an id stands, unless its status is [`Error`](crate::Status::Error): a
    /// later letter replaces that. Once an id is settled, no letter of it is given again.
    fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>>;

    /// Starts a pass over the unsettled letters that match `filter`.
    fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        drop(filter);
        let message = "this dead letter store cannot be read";
        Box::pin(async move { Err(Error::new(ErrorKind::Invalid, message)) })
    }

    /// Starts a pass that will settle nothing, as for a review's queue.
    ///
    /// It is [`pending`](Self::pending), unless the store can give letters without keeping them
    /// from other passes.
    fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
        self.pending(filter)
    }

    /// Settles the letters with these ids, as when a later run has read their documents. An id that
    /// has no unsettled letter is passed over.
    ///
    /// It takes a pass over the whole store, unless the store can look an id up. So gather the ids.
    fn settle<'a>(&'a self, event_ids: &'a [String]) -> BoxFuture<'a, Result<(), Error>> {
        Box::pin(async move {
            if event_ids.is_empty() {
                return Ok(());
            }
            let mut pass = self.pending(Filter::all()).await?;
            let settled = settle_in(&mut *pass, event_ids).await;
            settled.and(pass.close().await)
        })
    }

    /// Notes whether a person's decision on the letter stands, so that a replay leaves it alone. A
    /// store that cannot keep this does nothing.
    fn mark_decided<'a>(
        &'a self,
        event_id: &'a str,
        is_decided: bool,
    ) -> BoxFuture<'a, Result<(), Error>> {
        _ = (event_id, is_decided);
        Box::pin(async { Ok(()) })
    }

    /// Whether the letter is [marked](Self::mark_decided) as decided.
    fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
        _ = event_id;
        Box::pin(async { Ok(false) })
    }
}

async fn settle_in(pass: &mut dyn Pass, event_ids: &[String]) -> Result<(), Error> {
    let wanted: HashSet<_> = event_ids.iter().collect();
    loop {
        match pass.next().await {
            Ok(Some(letter)) if wanted.contains(&letter.event_id) => pass.settle().await?,
            Ok(None) => return Ok(()),
            Err(error) if !error.is_unreadable_letter() => return Err(error),
            Ok(Some(_)) | Err(_) => {}
        }
    }
}

/// One walk over a store's unsettled letters, which holds one of them at a time.
///
/// A letter that is not settled stays in the store for a later pass, also when the process dies.
pub trait Pass: Send {
    /// Gives back the letter that is held and takes the next, or `None` at the end.
    ///
    /// After an error that [is one unreadable letter](Error::is_unreadable_letter), the pass can
    /// go on. What could not be read stays in the store.
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>>;

    /// Settles the letter that is held, so that no later pass gives it.
    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>>;

    /// Ends the pass early and gives back what it holds. If a pass is only dropped, its letters
    /// come back when the store notices, which can take until a lease ends.
    fn close(self: Box<Self>) -> BoxFuture<'static, Result<(), Error>> {
        Box::pin(async { Ok(()) })
    }
}

/// Which letters a [`Pass`] gives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub(super) schema: Option<String>,
    pub(super) event_id: Option<String>,
}

impl Filter {
    /// Every unsettled letter.
    pub fn all() -> Self {
        Self::default()
    }

    /// Only the letters of the type with this [name](crate::Schema::name).
    #[must_use]
    pub fn schema(mut self, name: impl Into<String>) -> Self {
        self.schema = Some(name.into());
        self
    }

    /// Only the letter with this id.
    #[must_use]
    pub fn event_id(mut self, id: impl Into<String>) -> Self {
        self.event_id = Some(id.into());
        self
    }

    /// The name given to [`schema`](Self::schema), for a store that can look it up.
    pub fn wanted_schema(&self) -> Option<&str> {
        self.schema.as_deref()
    }

    /// The id given to [`event_id`](Self::event_id), for a store that can look it up.
    pub fn wanted_event_id(&self) -> Option<&str> {
        self.event_id.as_deref()
    }

    /// Whether a pass with this filter gives `letter`.
    pub fn matches(&self, letter: &Letter) -> bool {
        let fits = |wanted: &Option<String>, found| wanted.as_ref().is_none_or(|it| it == found);
        fits(&self.schema, &letter.schema.name) && fits(&self.event_id, &letter.event_id)
    }
}

macro_rules! forward_store {
    ($($pointer:ty),*) => {$(
        impl<S: Store + ?Sized> Store for $pointer {
            fn write<'a>(&'a self, letter: &'a Letter) -> BoxFuture<'a, Result<(), Error>> {
                S::write(self, letter)
            }

            fn pending(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
                S::pending(self, filter)
            }

            fn browse(&self, filter: Filter) -> BoxFuture<'_, Result<Box<dyn Pass>, Error>> {
                S::browse(self, filter)
            }

            fn settle<'a>(&'a self, event_ids: &'a [String]) -> BoxFuture<'a, Result<(), Error>> {
                S::settle(self, event_ids)
            }

            fn mark_decided<'a>(
                &'a self,
                event_id: &'a str,
                is_decided: bool,
            ) -> BoxFuture<'a, Result<(), Error>> {
                S::mark_decided(self, event_id, is_decided)
            }

            fn is_decided<'a>(&'a self, event_id: &'a str) -> BoxFuture<'a, Result<bool, Error>> {
                S::is_decided(self, event_id)
            }
        }
    )*};
}

forward_store!(&S, Box<S>, Arc<S>);
