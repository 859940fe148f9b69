use std::fs::{self, File};
use std::sync::atomic::{AtomicBool, Ordering};

use repair_core::dead_letter::Jsonl;
use repair_core::provider::{Client, Scripted};
use repair_core::{Extractor, Reply, Usage};
use repair_tests::server::{Response, Server};
use serde_json::json;
use tracing_subscriber::filter::{LevelFilter, dynamic_filter_fn};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::pipeline::{BAD, Crate, GOOD, NOTE};

/// Cleared at the end, so that the tests which run later do not pay for a log.
static IS_LOGGING: AtomicBool = AtomicBool::new(true);

// Spans are cached as enabled or not for the whole process, so only a global subscriber is sure to
// see them while other tests run. This test knows its own lines by the id of its document.
#[tokio::test]
async fn spans_have_the_standard_names_and_content_only_when_asked() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let writer = std::sync::Mutex::new(File::create(log.path()).unwrap());
    let subscriber = tracing_subscriber::fmt()
        .with_writer(writer)
        .with_max_level(LevelFilter::DEBUG);
    subscriber
        .with_span_events(FmtSpan::CLOSE)
        .finish()
        .with(dynamic_filter_fn(|_, _| IS_LOGGING.load(Ordering::Relaxed)))
        .init();

    for (id, has_content) in [("traced-plain", false), ("traced-full", true)] {
        let model = Scripted::new([
            Reply::new(BAD[2]).with_usage(Usage::new(100, 20)),
            GOOD.into(),
        ]);
        let document = repair_core::Document::from(NOTE).with_id(id);
        _ = Extractor::new(model)
            .trace_content(has_content)
            .extract::<Crate>(document)
            .await
            .unwrap();

        let all = fs::read_to_string(log.path()).unwrap();
        let own: String = all.lines().filter(|line| line.contains(id)).collect();
        for field in [
            r#"otel.name="chat scripted""#,
            r#"gen_ai.provider.name="test""#,
            "gen_ai.usage.input_tokens=100",
            "gen_ai.usage.cache_write.input_tokens=0",
            r#"gen_ai.response.finish_reasons=["stop"]"#,
            r#"repair.outcome="valid""#,
            "out_of_range",
        ] {
            assert!(own.contains(field), "{field} in {own}");
        }
        assert_eq!(
            [own.contains(NOTE), own.contains(":4000}")],
            [has_content; 2]
        );
    }

    let response =
        json!({"id": "chatcmpl-1", "model": "m-2026", "choices": [{"message": {"content": GOOD}}]});
    let server = Server::script([Response::json(200, response).header("x-request-id", "req_1")]);
    let client = Client::new("azure/m").unwrap().base_url(server.url());
    let document = repair_core::Document::from(NOTE).with_id("traced-served");
    _ = Extractor::new(client.unwrap())
        .extract::<Crate>(document)
        .await
        .unwrap();
    let all = fs::read_to_string(log.path()).unwrap();
    let own: String = all
        .lines()
        .filter(|line| line.contains("traced-served"))
        .collect();
    for field in [
        r#"gen_ai.provider.name="azure.ai.openai""#,
        r#"gen_ai.response.id="chatcmpl-1""#,
        r#"gen_ai.response.model="m-2026""#,
        r#"server.address="127.0.0.1""#,
    ] {
        assert!(own.contains(field), "{field} in {own}");
    }

    let folder = tempfile::tempdir().unwrap();
    let store = Jsonl::open(folder.path().join("dlq.jsonl")).unwrap();
    folder.close().unwrap();
    let document = repair_core::Document::from(NOTE).with_id("traced-unstored");
    let extractor = Extractor::new(Scripted::new(BAD)).dead_letters(store);
    extractor.extract::<Crate>(document).await.unwrap_err();
    let all = fs::read_to_string(log.path()).unwrap();
    let last = all.lines().rfind(|line| line.contains("traced-unstored"));
    assert!(last.unwrap().contains(r#"error.type="Store""#), "{last:?}");
    IS_LOGGING.store(false, Ordering::Relaxed);
}
