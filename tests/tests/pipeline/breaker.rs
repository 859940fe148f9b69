use std::time::Duration;

use futures_util::FutureExt;
use repair_core::provider::{Fault, Retries, Scripted};
use repair_core::{Breaker, BreakerState, ErrorKind, Extractor};
use tokio::time::advance;

use crate::{BAD, Crate, GOOD, NOTE, fault};

const COOL_DOWN: Duration = Duration::from_secs(30);

fn guarded(script: &[Result<&str, Fault>], breaker: Breaker) -> (Extractor, Scripted) {
    let model = script
        .iter()
        .fold(Scripted::default(), |model, step| match step {
            Ok(text) => model.then_reply(*text),
            Err(cause) => model.then_fail(fault(*cause)),
        });
    let extractor = Extractor::new(model.clone())
        .max_attempts(1)
        .retries(Retries::new(0));
    (extractor.breaker(breaker), model)
}

/// Sends this many documents, each through a clone, and gives the last one's error.
async fn send(extractor: &Extractor, documents: usize) -> Option<ErrorKind> {
    let mut last = None;
    for _ in 0..documents {
        last = extractor.clone().extract::<Crate>(NOTE).await.err();
    }
    last.map(|error| error.kind())
}

#[tokio::test(start_paused = true)]
async fn a_run_of_failures_opens_it_until_a_probe_succeeds() {
    let down = Err(Fault::Unavailable);
    let (extractor, model) = guarded(&[down, down, down, Ok(GOOD)], Breaker::new().failures(2));
    assert_eq!(send(&extractor, 5).await, Some(ErrorKind::BreakerOpen));
    assert_eq!(
        (extractor.breaker_state(), model.requests().len()),
        (BreakerState::Open, 2)
    );

    advance(COOL_DOWN).await;
    assert_eq!(extractor.breaker_state(), BreakerState::HalfOpen);
    assert_eq!(send(&extractor, 5).await, Some(ErrorKind::BreakerOpen));
    assert_eq!(model.requests().len(), 3);

    advance(COOL_DOWN).await;
    assert_eq!(send(&extractor, 1).await, None);
    assert_eq!(extractor.breaker_state(), BreakerState::Closed);
}

#[tokio::test]
async fn a_success_ends_the_run_and_a_documents_own_fault_is_not_counted() {
    let (down, too_long) = (Err(Fault::Unavailable), Err(Fault::ContextOverflow));
    let (extractor, _) = guarded(
        &[down, Ok(GOOD), down, too_long, too_long],
        Breaker::new().failures(2),
    );
    send(&extractor, 5).await;
    assert_eq!(extractor.breaker_state(), BreakerState::Closed);
}

#[tokio::test]
async fn a_high_share_of_quarantines_opens_it_but_escalations_do_not() {
    let (bad, absent) = (Ok(BAD[0]), Ok(r#"{"kg":null}"#));
    let (extractor, _) = guarded(
        &[bad, absent, absent, bad, Ok(GOOD), bad],
        Breaker::new().quarantines(2, 3),
    );
    assert_eq!(send(&extractor, 6).await, None);
    let error = extractor.extract::<Crate>(NOTE).await.unwrap_err();
    assert!(error.to_string().contains("quarantined"));
    assert_eq!(error.transcript().unwrap().source().unwrap(), NOTE);
}

#[tokio::test(start_paused = true)]
async fn one_probe_runs_at_a_time_and_a_cancelled_one_makes_room() {
    let (extractor, _) = guarded(&[Err(Fault::Timeout), Ok(GOOD)], Breaker::new().failures(1));
    // The rate limit holds the probe up.
    let extractor = extractor.rate_limit(1, Duration::from_hours(1));
    send(&extractor, 1).await;
    advance(COOL_DOWN).await;

    let mut probe = Box::pin(extractor.extract::<Crate>(NOTE));
    assert!(probe.as_mut().now_or_never().is_none());
    assert_eq!(send(&extractor, 1).await, Some(ErrorKind::BreakerOpen));
    drop(probe);
    assert_eq!(send(&extractor, 1).await, None);
}
