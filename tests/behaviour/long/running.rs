//! Windows and caps, faults, the budget, streams and resuming.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::StreamExt;
use repair_core::dead_letter::{Jsonl, Letter};
use repair_core::provider::{BoxFuture, Client, Fault, Model, ModelError, Recorder};
use repair_core::{Breaker, Code, ErrorKind, Extractor, ListEvent, Reply, Request, Stop, Usage};
use repair_tests::server::{Response, Server};
use repair_tests::statement::{Reader, Row, print, read, rows};
use serde_json::{Value, json};

use crate::long::{extractor, fault, list, values};

#[tokio::test]
async fn a_long_list_comes_back_whole_from_a_small_window_and_a_model_that_stops_early() {
    let mut rows = rows(1, 1550, 130, 0.02);
    rows[777].amount = 31_415.92;
    let text = print(&rows);
    let server = Server::start(|received| {
        let request = received.json();
        let Some(messages) = request["messages"].as_array() else {
            return Response::json(404, "{}");
        };
        let contents = messages.iter().filter_map(|it| it["content"].as_str());
        let shown: String = contents.collect();
        if shown.len() > 5000 {
            let error = json!({"code": "context_length_exceeded", "message": "It is too long."});
            return Response::json(400, json!({ "error": error }));
        }
        let first: Vec<_> = read(&shown).into_iter().take(60).collect();
        Response::openai(&json!({ "items": first }).to_string())
    });
    let client = Client::new("openai/some-model").unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("letters.jsonl");
    let extractor = Extractor::new(client.base_url(server.url()).unwrap())
        .max_tokens(8000)
        .dead_letters(Jsonl::open(&path).unwrap());
    let listing = extractor.extract_all::<Row>(&text).await.unwrap();

    let bad = rows.remove(777);
    assert_eq!(values(&listing), rows);
    for item in &listing.items {
        let printed = item.evidence.iter().map(|it| &text[it.span().unwrap()]);
        let Row {
            account,
            payee,
            amount,
        } = &item.value;
        assert!(printed.eq([account, payee, &format!("{amount:.2}")]));
    }
    let starts = listing
        .items
        .iter()
        .map(|it| it.span.clone().unwrap().start);
    assert!(starts.is_sorted_by(|a, b| a < b));

    let [case] = &listing.failed[..] else {
        panic!("{:?}", listing.failed)
    };
    assert_eq!(case.value.as_ref(), Some(&bad));
    assert!(
        case.issues
            .iter()
            .map(|it| (it.code(), it.path().to_string()))
            .eq([(Code::OutOfRange, "amount".to_owned())])
    );
    assert!(text[case.transcript.stretch().unwrap()].ends_with("31415.92"));
    assert!(listing.missed.is_empty() && !listing.is_complete());

    let letter = Letter::from_json(std::fs::read_to_string(path).unwrap()).unwrap();
    assert_eq!(letter.schema.name, "Row");
    assert_eq!(read(&letter.document.text().unwrap()), [json!(bad)]);
    assert_eq!(server.calls(), 38);
}

#[tokio::test]
async fn a_reply_that_is_cut_off_has_its_part_split() {
    for stop in [Stop::TokenCap, Stop::ContextFull] {
        let model = Reader::new(move |text, _| {
            let reply = Value::from(read(text)).to_string();
            Ok(match reply.get(..2000) {
                Some(start) => Reply::new(start).with_stop(stop.clone()),
                None => reply.into(),
            })
        });
        let rows = rows(2, 600, 50, 0.0);
        let listing = list::<Row>(&model, &print(&rows)).await;
        assert!(listing.is_complete() && values(&listing) == rows);
        assert_eq!(model.calls(), 25);
    }
}

#[tokio::test]
async fn a_cap_that_was_spent_on_thinking_is_raised() {
    let model = Reader::new(|text, request| {
        Ok(match request.max_tokens {
            ..5000 => Reply::new("").with_stop(Stop::TokenCap),
            _ => Value::from(read(text)).to_string().into(),
        })
    });
    let listing = list::<Row>(&model, &print(&rows(2, 40, 50, 0.0))).await;
    assert_eq!((listing.items.len(), model.calls()), (40, 2));
}

#[tokio::test]
async fn a_known_window_wastes_no_call() {
    let mut model = Reader::listing(|text| {
        assert!(text.len() < 1000);
        read(text)
    });
    model.window = Some(1200);
    assert!(
        list::<Row>(&model, &print(&rows(3, 400, 50, 0.0)))
            .await
            .is_complete()
    );
}

#[tokio::test]
async fn a_model_that_never_answers_is_an_error_after_few_calls() {
    let text = print(&rows(4, 5000, 50, 0.0));
    for (cause, calls) in [
        (Fault::Authentication, 1),
        (Fault::Unavailable, 8),
        (Fault::ContextOverflow, 28),
    ] {
        let model = Reader::new(move |_, _| Err(fault(cause)));
        let error = extractor(&model)
            .extract_all::<Row>(&text)
            .await
            .unwrap_err();
        assert_eq!(error.model_error().unwrap().fault(), cause);
        assert_eq!(error.transcript().unwrap().source().unwrap(), text);
        assert_eq!(model.calls(), calls, "{cause:?}");
    }
    let small = extractor(&Reader::listing(read)).max_document_bytes(1000);
    let error = small.extract_all::<Row>(&text).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DocumentTooLarge);
}

fn failing_after(good: usize, cause: Fault) -> Reader {
    let calls = AtomicUsize::new(0);
    Reader::new(move |text, _| {
        if calls.fetch_add(1, SeqCst) >= good {
            return Err(fault(cause));
        }
        let reply = Reply::new(Value::from(read(text)).to_string());
        Ok(reply.with_usage(Usage::new(1100, 2000)))
    })
}

#[tokio::test]
async fn the_breaker_and_the_budget_stop_a_run_and_the_rest_is_named() {
    let text = print(&rows(5, 3000, 50, 0.0));
    let (down, dear) = (
        failing_after(3, Fault::Unavailable),
        failing_after(99, Fault::Timeout),
    );
    for (extractor, model, calls, why) in [
        (
            extractor(&down).breaker(Breaker::new().failures(2)),
            &down,
            5,
            "breaker",
        ),
        (extractor(&dear).token_budget(10_000), &dear, 3, "budget"),
    ] {
        let listing = extractor.extract_all::<Row>(&text).await.unwrap();
        let unread = listing
            .missed
            .iter()
            .map(|it| read(&text[it.span.clone()]).len());
        assert_eq!(listing.items.len() + unread.sum::<usize>(), 3000);
        assert!(listing.missed.last().unwrap().reason.contains(why));
        assert_eq!(
            (model.calls(), listing.transcript.usage().total()),
            (calls, 9300)
        );
    }
}

#[tokio::test]
async fn a_run_that_was_interrupted_pays_for_no_part_twice() {
    let rows = rows(6, 2000, 50, 0.05);
    let (text, folder) = (print(&rows), tempfile::tempdir().unwrap());
    let run = async |model: &Reader, name| {
        let recorder = Recorder::resume(folder.path().join(name), model.clone()).unwrap();
        Extractor::new(recorder)
            .extract_all::<Row>(&text)
            .await
            .unwrap()
    };
    let [whole, first, second] = [99, 6, 99].map(|good| failing_after(good, Fault::QuotaSpent));
    assert!(run(&whole, "whole").await.is_complete());
    let interrupted = run(&first, "halves").await;
    assert_eq!(
        (interrupted.is_complete(), interrupted.errors.len()),
        (false, 1)
    );
    assert_eq!(values(&run(&second, "halves").await), rows);
    assert_eq!(second.calls(), whole.calls() - 6);
}

#[tokio::test]
async fn items_stream_in_order_before_the_end_with_progress() {
    let (rows, model) = (rows(7, 3000, 50, 0.0), Reader::listing(read));
    let (text, seen) = (print(&rows), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&seen);
    let extractor =
        extractor(&model).on_progress(move |_, it| log.lock().unwrap().push((it.read, it.total)));
    let (mut events, mut items) = (extractor.stream_all::<Row>(&text), Vec::new());
    let mut calls_at_first_item = None;
    let listing = loop {
        match events.next().await.unwrap().unwrap() {
            ListEvent::Item(item) => items.push(item.value),
            ListEvent::Done(listing) => break listing,
            _ => {}
        }
        calls_at_first_item.get_or_insert(model.calls());
    };
    assert_eq!(calls_at_first_item, Some(1));
    assert!(events.next().await.is_none() && listing.is_complete() && items == rows);
    let seen = seen.lock().unwrap();
    assert!(seen.len() == model.calls() && seen.is_sorted());
    assert_eq!(seen.last(), Some(&(text.len(), text.len())));
}

#[tokio::test(start_paused = true)]
async fn parts_run_at_once_up_to_the_limit() {
    #[derive(Default)]
    struct Slow(AtomicUsize, AtomicUsize);
    impl Model for Slow {
        fn name(&self) -> &'static str {
            "test/slow"
        }

        fn complete<'a>(
            &'a self,
            request: &'a Request,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async move {
                let now = self.0.fetch_add(1, SeqCst) + 1;
                self.1.fetch_max(now, SeqCst);
                tokio::time::sleep(Duration::from_secs(9 - now as u64)).await;
                self.0.fetch_sub(1, SeqCst);
                Ok(Value::from(read(&request.turns[0].text()))
                    .to_string()
                    .into())
            })
        }
    }
    let (rows, model) = (rows(8, 1200, 50, 0.0), Arc::new(Slow::default()));
    let extractor = Extractor::new(Arc::clone(&model)).parts_at_once(3);
    let listing = tokio::spawn(extractor.extract_all::<Row>(print(&rows))).await;
    assert_eq!(
        (values(&listing.unwrap().unwrap()), model.1.load(SeqCst)),
        (rows, 3)
    );
}
