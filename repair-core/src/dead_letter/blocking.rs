//! Runs a store's blocking calls off the async threads.

use std::sync::Arc;

use tokio::sync::Mutex;

use super::{Error, Letter, Pass};
use crate::provider::BoxFuture;

pub(crate) async fn unblock<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let joined = tokio::task::spawn_blocking(work).await;
    joined.map_err(|cause| Error::unavailable("the store's task ended early", &cause))?
}

/// A [`Pass`] whose calls block, over a log. An unsettled letter needs no call to be released.
pub(super) trait BlockingPass: Send + 'static {
    fn next(&mut self) -> Result<Option<Letter>, Error>;

    /// Settles the letter that `next` gave last.
    fn settle(&mut self, event_id: String) -> Result<(), Error>;
}

pub(super) fn pass(inner: impl BlockingPass) -> Box<dyn Pass> {
    Box::new(UnblockedPass {
        inner: Arc::new(Mutex::new(inner)),
        held: None,
    })
}

struct UnblockedPass<P> {
    inner: Arc<Mutex<P>>,
    held: Option<String>,
}

impl<P: BlockingPass> Pass for UnblockedPass<P> {
    fn next(&mut self) -> BoxFuture<'_, Result<Option<Letter>, Error>> {
        Box::pin(async {
            self.held = None;
            let mut inner = Arc::clone(&self.inner).lock_owned().await;
            let letter = unblock(move || inner.next()).await?;
            self.held = letter.as_ref().map(|letter| letter.event_id.clone());
            Ok(letter)
        })
    }

    fn settle(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(async {
            let event_id = self.held.take().ok_or_else(Error::nothing_held)?;
            let mut inner = Arc::clone(&self.inner).lock_owned().await;
            unblock(move || inner.settle(event_id)).await
        })
    }
}
