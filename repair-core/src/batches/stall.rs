//! Runs a document's future until only a batch could take it further.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;
use tokio::task::yield_now;

use crate::driver::BUSY;

/// Passes a wake-up on, and remembers that there was one.
#[derive(Default)]
struct WakeWatch {
    task: AtomicWaker,
    has_woken: AtomicBool,
}

/// The future's output, or `None` once it `has_deferred` a call and has nothing else to do.
///
/// To give up too early would only put some requests into a later round.
pub(super) async fn until_stalled<T>(
    future: impl Future<Output = T>,
    has_deferred: impl Fn() -> bool,
) -> Option<T> {
    let busy = Arc::new(AtomicUsize::new(0));
    let mut future = pin!(BUSY.scope(Arc::clone(&busy), future));
    let watch = Arc::new(WakeWatch::default());
    let waker = Waker::from(Arc::clone(&watch));
    loop {
        let output = poll_fn(|context| {
            watch.task.register(context.waker());
            watch.has_woken.store(false, Ordering::SeqCst);
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => Poll::Ready(Some(output)),
                _ if has_deferred() && busy.load(Ordering::Relaxed) == 0 => Poll::Ready(None),
                Poll::Pending => Poll::Pending,
            }
        });
        if let Some(output) = output.await {
            return Some(output);
        }
        // The runtime holds back the wake-up of a future that yields until the task has yielded, and
        // may then deliver ours first.
        yield_now().await;
        yield_now().await;
        if !watch.has_woken.load(Ordering::SeqCst) {
            return None;
        }
    }
}

impl Wake for WakeWatch {
    fn wake(self: Arc<Self>) {
        self.has_woken.store(true, Ordering::SeqCst);
        self.task.wake();
    }
}
