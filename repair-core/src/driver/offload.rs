//! Keeps long work on a document off the runtime's own threads.

use std::panic::resume_unwind;

use tokio::runtime::Handle;

use super::deferral::Busy;
use super::{Error, ErrorKind};

/// Up to this many bytes of input, the work takes a millisecond or so.
const MAX_INLINE_BYTES: usize = 32 << 10;

/// Does work whose time grows with `bytes`.
pub(crate) async fn offload<R: Send + 'static>(
    bytes: usize,
    work: impl FnOnce() -> R + Send + 'static,
) -> Result<R, Error> {
    let runtime = (bytes > MAX_INLINE_BYTES).then(Handle::try_current);
    let Some(Ok(runtime)) = runtime else {
        return Ok(work());
    };
    let done = Busy::during(runtime.spawn_blocking(work)).await;
    done.map_err(|error| match error.try_into_panic() {
        Ok(panic) => resume_unwind(panic),
        Err(cancelled) => Error::new(ErrorKind::Task, cancelled.to_string()),
    })
}
