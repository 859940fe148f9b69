use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

/// Lets callers through in their order of arrival, one in each interval.
pub(crate) struct RateLimiter {
    interval: Duration,
    last: Mutex<Option<Instant>>,
}

impl RateLimiter {
    pub fn new(interval: Duration) -> Self {
        Self {
            interval,
            last: Mutex::new(None),
        }
    }

    pub async fn wait(&self) {
        // The lock is the queue, so a caller that is dropped gives up its turn.
        let mut last = self.last.lock().await;
        // The timer wakes up to a millisecond late, which must not lower a high rate.
        let slack = Duration::from_millis(2);
        let now = Instant::now();
        let due = last.and_then(|last| last.checked_add(self.interval));
        let due = due
            .filter(|due| now.duration_since(*due) <= slack)
            .unwrap_or(now);
        if due > now {
            sleep(due - now).await;
        }
        *last = Some(due);
    }
}
