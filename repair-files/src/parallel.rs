use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::FileError;

/// Works on as many pages at once as there are cores, so only that many pictures are in memory.
///
/// The results come in order. After an error, no further page is started.
pub(crate) fn map_pages<T: Send>(
    count: usize,
    work: impl Fn(usize) -> Result<T, FileError> + Sync,
) -> Result<Vec<T>, FileError> {
    let next = AtomicUsize::new(0);
    let results = Mutex::new(Vec::new());
    let worker = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                break;
            }
            let result = work(index);
            if result.is_err() {
                next.store(count, Ordering::Relaxed);
            }
            let mut results = results.lock().expect("pushing does not panic");
            results.push((index, result));
        }
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    thread::scope(|scope| {
        for _ in 1..cores.min(count) {
            // If the system gives no more threads, the others do the work.
            drop(thread::Builder::new().spawn_scoped(scope, worker));
        }
        worker();
    });
    let mut results = results.into_inner().expect("pushing does not panic");
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
