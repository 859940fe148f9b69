use std::time::Duration;

use futures_util::{FutureExt, StreamExt, stream};
use repair_core::provider::{Fault, Retries, Scripted};
use repair_core::{Breaker, BreakerState, ErrorKind, Extractor};
use tokio::time::{Instant, advance};

use crate::pipeline::{BAD, Crate, GOOD, NOTE, fault};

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

/// The errors of a batch of 20 documents, of which 4 run at once.
async fn errors_of_batch(extractor: &Extractor) -> Vec<ErrorKind> {
    let results = extractor.batch::<Crate>(stream::iter([NOTE; 20]), 4);
    let results: Vec<_> = results.collect().await;
    assert_eq!(results.len(), 20);
    let errors = results.into_iter().filter_map(|(_, result)| result.err());
    errors.map(|error| error.kind()).collect()
}

#[tokio::test(start_paused = true)]
async fn a_batch_waits_through_an_outage() {
    let script = [&[Err(Fault::Unavailable); 3][..], &[Ok(GOOD); 17]].concat();
    let (extractor, _) = guarded(&script, Breaker::new().failures(1).wait(Duration::MAX));
    let began = Instant::now();
    assert_eq!(errors_of_batch(&extractor).await, [ErrorKind::Model; 3]);
    assert_eq!(began.elapsed(), 3 * COOL_DOWN);
}

#[tokio::test(start_paused = true)]
async fn the_wait_ends_with_its_limit_and_the_next_batch_waits_for_its_probe() {
    let script = [&[Err(Fault::Unavailable); 2][..], &[Ok(GOOD); 20]].concat();
    let limit = Duration::from_secs(45);
    let (extractor, model) = guarded(&script, Breaker::new().failures(1).wait(limit));
    let began = Instant::now();
    assert_eq!(
        errors_of_batch(&extractor).await[2..],
        [ErrorKind::BreakerOpen; 18]
    );
    assert_eq!((began.elapsed(), model.requests().len()), (limit, 2));

    advance(COOL_DOWN).await;
    // The validator holds the probe up.
    let extractor = extractor.validator(|_: &Crate| async {
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(repair_core::Issues::new())
    });
    assert_eq!(errors_of_batch(&extractor).await, []);
}
