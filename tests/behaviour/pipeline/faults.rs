use repair_core::dead_letter::{self, Jsonl, Letter, Store};
use repair_core::provider::{BoxFuture, Client, Fault, Retries, Scripted};
use repair_core::{ErrorKind, Extractor, Reply, Status, Usage};
use repair_tests::server::{Response, Server};

use crate::pipeline::{BAD, Crate, GOOD, NOTE, fault, status};

fn at(server: &Server, name: &str) -> Extractor {
    Extractor::new(Client::new(name).unwrap().base_url(server.url()).unwrap())
}

#[tokio::test]
async fn a_server_that_corrects_itself_takes_two_calls_on_both_wires() {
    type Respond = fn(&str) -> Response;
    let wires: [(_, Respond); 2] = [
        ("openai/m", Response::openai),
        ("anthropic/m", Response::anthropic),
    ];
    for (name, response) in wires {
        let server = Server::script([BAD[0], GOOD].map(response));
        let outcome = at(&server, name).extract::<Crate>(NOTE).await.unwrap();
        assert_eq!((status(&outcome), server.calls()), ("valid", 2));
        assert!(server.requests()[1].body.contains("out_of_range"));
    }
}

#[tokio::test]
async fn a_server_that_never_does_gets_three_calls_and_leaves_one_letter() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("dlq.jsonl");
    let server = Server::script(BAD.into_iter().chain([GOOD]).map(Response::openai));
    let extractor = at(&server, "openai/m").dead_letters(Jsonl::open(&path).unwrap());

    let outcome = extractor.extract::<Crate>(NOTE).await.unwrap();
    assert_eq!(
        (status(&outcome), server.calls()),
        ("circuit_breaker_tripped", 3)
    );
    assert_eq!(
        status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
        "valid"
    );
    let letter: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(letter["attempts"], 3);
    assert!(letter["last_error"].as_str().unwrap().contains("4000"));
}

#[tokio::test]
async fn one_extraction_leaves_nothing_in_the_next() {
    let model = Scripted::new([BAD[0], GOOD, GOOD]);
    let extractor = Extractor::new(model.clone());
    let note = NOTE.to_owned();
    // The futures borrow neither the extractor nor the document.
    _ = tokio::spawn(extractor.extract::<Crate>(&note))
        .await
        .unwrap()
        .unwrap();
    _ = tokio::spawn(extractor.extract::<Crate>(note))
        .await
        .unwrap()
        .unwrap();
    let requests = model.requests();
    assert_eq!(
        (&requests[0].system, &requests[0].turns),
        (&requests[2].system, &requests[2].turns)
    );
}

#[tokio::test(start_paused = true)]
async fn a_passing_fault_repeats_the_request_on_its_own_budget() {
    let billed = fault(Fault::Interrupted).with_usage(Usage::new(7, 1));
    let model = Scripted::new([BAD[0]])
        .then_fail(fault(Fault::RateLimited))
        .then_fail(billed)
        .then_reply(GOOD);
    let outcome = Extractor::new(model.clone())
        .max_attempts(2)
        .extract::<Crate>(NOTE)
        .await
        .unwrap();
    assert_eq!(
        (status(&outcome), outcome.transcript().usage().total()),
        ("valid", 8)
    );
    assert_eq!(model.requests()[3].turns, model.requests()[1].turns);
}

#[tokio::test]
async fn a_lasting_fault_stops_at_once_with_the_conversation() {
    for lasting in [
        Fault::Authentication,
        Fault::QuotaSpent,
        Fault::ContextOverflow,
    ] {
        let first = Reply::new(BAD[0]).with_usage(Usage::new(100, 20));
        let model = Scripted::new([first])
            .then_fail(fault(lasting))
            .then_reply(GOOD);
        let extractor = Extractor::new(model).fallback(Scripted::new([GOOD]));
        let error = extractor.extract::<Crate>(NOTE).await.unwrap_err();
        assert_eq!(error.model_error().unwrap().fault(), lasting);
        assert_eq!(error.usage().total(), 120);
        let [attempt] = error.transcript().unwrap().attempts() else {
            panic!()
        };
        assert_eq!((&*attempt.reply.text, attempt.issues.len()), (BAD[0], 1));
        assert!(!format!("{error:?}").contains(NOTE));
    }
}

#[tokio::test]
async fn errors_name_their_cause() {
    assert!(
        Extractor::for_model("acme/m")
            .unwrap_err()
            .to_string()
            .contains("acme")
    );

    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let client = Client::new("openai/m")
        .unwrap()
        .base_url(&format!("http://{closed}"))
        .unwrap();
    let error = Extractor::new(client)
        .retries(Retries::new(0))
        .extract::<Crate>(NOTE)
        .await
        .unwrap_err();
    assert!(error.to_string().contains(&closed.to_string()), "{error}");
}

#[tokio::test]
async fn a_failed_write_gives_an_error_that_carries_the_case() {
    struct Full;
    impl Store for Full {
        fn write<'a>(&'a self, _: &'a Letter) -> BoxFuture<'a, Result<(), dead_letter::Error>> {
            Box::pin(async {
                Err(dead_letter::Error::new(
                    dead_letter::ErrorKind::Unavailable,
                    "disk full",
                ))
            })
        }
    }
    let error = Extractor::new(Scripted::new(BAD))
        .dead_letters(Full)
        .extract::<Crate>(NOTE)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Store);
    assert!(error.to_string().contains("disk full"));
    assert_eq!(error.case().unwrap().status, Status::CircuitBreakerTripped);
    assert_eq!(error.transcript().unwrap().attempts().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn the_fallback_takes_a_document_over_in_an_outage() {
    let down = Scripted::default()
        .then_fail(fault(Fault::Unavailable))
        .then_fail(fault(Fault::Timeout));
    let extractor = Extractor::new(down.clone())
        .retries(Retries::new(1))
        .fallback(Scripted::new([BAD[0], GOOD]));
    assert_eq!(
        status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
        "valid"
    );
    assert_eq!(down.requests().len(), 2);
}

#[tokio::test]
async fn a_stronger_model_makes_the_last_attempt_and_takes_over_a_stall() {
    for (attempts, replies) in [(3, [BAD[0], BAD[1]]), (9, [BAD[0], BAD[0]])] {
        let strong = Scripted::new([GOOD]);
        let extractor = Extractor::new(Scripted::new(replies))
            .max_attempts(attempts)
            .last_attempt(strong.clone());
        assert_eq!(
            status(&extractor.extract::<Crate>(NOTE).await.unwrap()),
            "valid"
        );
        assert_eq!(strong.requests()[0].turns.len(), 5);
    }
}

#[tokio::test]
async fn an_error_says_when_it_is_another_models() {
    let failing = |cause| Scripted::default().then_fail(fault(cause));
    let outage = Extractor::new(failing(Fault::Unavailable))
        .retries(Retries::new(0))
        .fallback(failing(Fault::Authentication));
    let error = outage.extract::<Crate>(NOTE).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "test/scripted: provider unavailable: as scripted; \
         then the fallback test/scripted: authentication failed: as scripted"
    );
    assert_eq!(error.model_error().unwrap().fault(), Fault::Authentication);

    let stall = Extractor::new(Scripted::new(BAD)).last_attempt(failing(Fault::QuotaSpent));
    let error = stall.extract::<Crate>(NOTE).await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "the last attempt's model test/scripted: quota spent: as scripted"
    );
}
