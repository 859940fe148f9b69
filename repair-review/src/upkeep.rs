//! What goes on between requests: decisions are delivered, and new letters found.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use repair_core::review::{Delivery, Review};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};

const DELIVER_EVERY: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(10);
/// The pause after a refresh is at least this many times as long as the refresh took.
const REST_FACTOR: u32 = 20;
const MAX_TROUBLES: usize = 3;

type BoxError = Box<dyn std::error::Error + Send + Sync>;
type HandOverFuture = Pin<Box<dyn Future<Output = Result<(), BoxError>> + Send>>;
pub(crate) type HandOver<T> = Arc<dyn Fn(Delivery<T>) -> HandOverFuture + Send + Sync>;

/// The background tasks, which end when this is dropped.
pub(crate) struct Upkeep {
    /// What went wrong in each task's last round.
    troubles: [watch::Receiver<Vec<String>>; 2],
    _tasks: JoinSet<()>,
}

impl Upkeep {
    pub fn start<T: Send + 'static>(
        review: &Review<T>,
        hand_over: HandOver<T>,
        refresh_every: Duration,
    ) -> Self {
        let delivering = watch::Sender::default();
        let refreshing = watch::Sender::default();
        let troubles = [delivering.subscribe(), refreshing.subscribe()];
        let mut tasks = JoinSet::new();
        tasks.spawn(deliver(review.clone(), hand_over, delivering));
        tasks.spawn(refresh(review.clone(), refresh_every, refreshing));
        Self {
            troubles,
            _tasks: tasks,
        }
    }

    pub fn troubles(&self) -> Vec<String> {
        let each = self.troubles.iter().map(|task| task.borrow().clone());
        each.flatten().collect()
    }
}

async fn deliver<T: Send + 'static>(
    review: Review<T>,
    hand_over: HandOver<T>,
    troubles: watch::Sender<Vec<String>>,
) {
    // In a task of its own, so that a panic fails one delivery and not all later ones.
    let in_own_task = |delivery| {
        let hand_over = Arc::clone(&hand_over);
        let task = tokio::spawn(async move { hand_over(delivery).await });
        async move { task.await? }
    };
    loop {
        let mut failures: Vec<_> = match review.deliver(&in_own_task).await {
            Ok(delivered) => delivered.left.iter().map(ToString::to_string).collect(),
            Err(error) => vec![error.to_string()],
        };
        for failure in &mut failures {
            tracing::warn!(%failure, "a decision was not delivered");
            failure.insert_str(0, "A decision is saved, but has not reached the program. ");
        }
        failures.truncate(MAX_TROUBLES);
        let pause = failures.first().map_or(DELIVER_EVERY, |_| AFTER_FAILURE);
        troubles.send_replace(failures);
        sleep(pause).await;
    }
}

async fn refresh<T>(review: Review<T>, pause: Duration, troubles: watch::Sender<Vec<String>>) {
    let mut took = Duration::ZERO;
    loop {
        sleep(pause.max(took * REST_FACTOR)).await;
        let start = Instant::now();
        let failure = review.refresh().await.err().map(|error| {
            tracing::warn!(%error, "the letters were not read");
            format!("New letters cannot be read: {error}")
        });
        took = start.elapsed();
        troubles.send_replace(failure.into_iter().collect());
    }
}
