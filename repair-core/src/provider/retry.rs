use std::time::Duration;

use super::{ModelError, random};

/// How a call is repeated after a transient fault. These retries are not attempts: the request stays
/// the same, and the model is never told.
///
/// By default a call is repeated up to 4 times. The wait starts at 250 ms and doubles, and up to
/// as much again is added at random. A `retry-after` from the provider is waited for on top.
///
/// ```
/// use std::time::Duration;
/// use repair_core::provider::Retries;
///
/// let patient = Retries::new(10).first_wait(Duration::from_secs(1));
/// let none = Retries::new(0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Retries {
    limit: u32,
    first_wait: Duration,
    longest_wait: Duration,
}

impl Retries {
    /// Repeats each call at most `limit` times.
    pub fn new(limit: u32) -> Self {
        Self {
            limit,
            first_wait: Duration::from_millis(250),
            longest_wait: Duration::from_mins(2),
        }
    }

    /// The wait before the first retry.
    #[must_use]
    pub fn first_wait(mut self, wait: Duration) -> Self {
        self.first_wait = wait;
        self
    }

    /// Where the doubling stops, 2 minutes by default. If the provider asks for a longer wait, the
    /// call fails at once.
    #[must_use]
    pub fn longest_wait(mut self, wait: Duration) -> Self {
        self.longest_wait = wait;
        self
    }

    /// The budget for one request.
    pub(crate) fn budget(self) -> RetryBudget {
        RetryBudget {
            left: self.limit,
            wait: self.first_wait.min(self.longest_wait),
            longest_wait: self.longest_wait,
        }
    }
}

impl Default for Retries {
    fn default() -> Self {
        Self::new(4)
    }
}

pub(crate) struct RetryBudget {
    left: u32,
    wait: Duration,
    longest_wait: Duration,
}

impl RetryBudget {
    /// Waits until the call may be repeated, or returns false at once if it may not.
    pub(crate) async fn wait_after(&mut self, error: &ModelError) -> bool {
        let asked = error.retry_after().unwrap_or_default();
        if !error.is_passing() || self.left == 0 || asked > self.longest_wait {
            return false;
        }
        self.left -= 1;
        // Jitter is added to a `retry-after` too, or all callers would retry at the same moment.
        let jitter = (self.wait / 1024).saturating_mul((random() % 1024) as u32);
        let wait = asked.saturating_add(self.wait).saturating_add(jitter);
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        self.wait = self.wait.saturating_mul(2).min(self.longest_wait);
        true
    }
}
