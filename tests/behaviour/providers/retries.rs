//! The waits between retries, on a paused clock.

use std::time::Duration;

use repair_core::Extractor;
use repair_core::provider::{Fault, ModelError, Retries, Scripted};
use tokio::time::Instant;

use crate::providers::common::{Crate, DOCUMENT};

/// The calls made and the time taken on a paused clock, by a user's own model that fails so.
async fn retried(error: ModelError, retries: Retries) -> (usize, Duration) {
    let model = (0..10).fold(Scripted::default(), |model, _| {
        model.then_fail(error.clone())
    });
    let (extractor, start) = (
        Extractor::new(model.clone()).retries(retries),
        Instant::now(),
    );
    extractor.extract::<Crate>(DOCUMENT).await.unwrap_err();
    (model.requests().len(), start.elapsed())
}

#[tokio::test(start_paused = true)]
async fn retries_back_off_with_jitter_on_their_own_budget() {
    let busy = ModelError::new(Fault::Unavailable, "busy");
    let mut waits = Vec::new();
    for _ in 0..5 {
        let (calls, wait) = retried(busy.clone(), Retries::default()).await;
        assert!(
            calls == 5 && (3750..=7510).contains(&wait.as_millis()),
            "{wait:?}"
        );
        waits.push(wait);
    }
    assert!(waits.iter().any(|wait| *wait != waits[0]));

    assert_eq!(
        retried(busy.clone(), Retries::new(0)).await,
        (1, Duration::ZERO)
    );
    let at_once = Retries::new(3).longest_wait(Duration::ZERO);
    assert_eq!(retried(busy, at_once).await, (4, Duration::ZERO));
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_obeyed_unless_it_is_too_long() {
    let limited = |seconds| {
        ModelError::new(Fault::RateLimited, "wait").with_retry_after(Duration::from_secs(seconds))
    };
    let (calls, wait) = retried(limited(30), Retries::new(1)).await;
    assert_eq!((calls, wait.as_secs()), (2, 30));
    assert_eq!(
        retried(limited(3600), Retries::new(1)).await,
        (1, Duration::ZERO)
    );
}

#[tokio::test(start_paused = true)]
async fn waits_of_whole_seconds_and_the_longest_wait_have_jitter_too() {
    let second = Duration::from_secs(1);
    let once = Retries::new(1).first_wait(second);
    for retries in [once, once.longest_wait(second)] {
        let mut waits = Vec::new();
        for _ in 0..5 {
            let busy = ModelError::new(Fault::Unavailable, "busy");
            waits.push(retried(busy, retries).await.1.as_millis());
        }
        assert!(waits.iter().all(|wait| (1000..=2001).contains(wait)));
        assert!(waits.iter().any(|wait| *wait != waits[0]), "{waits:?}");
    }
}
