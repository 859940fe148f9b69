//! Responses recorded from llama-server, build 9222, running SmolLM2-360M-Instruct.

use repair_core::provider::{Fault, ModelError};
use repair_core::{Reply, Stop};
use repair_tests::server::{Response, Server};
use serde::Deserialize;

use crate::providers::common::{ask, ask_streamed, client};

#[derive(Deserialize)]
struct Recorded {
    name: String,
    path: String,
    status: u16,
    content_type: String,
    body: String,
}

async fn replayed(name: &str) -> Result<Reply, ModelError> {
    let lines = include_str!("fixtures/llama-server.jsonl").lines();
    let mut all = lines.map(|line| serde_json::from_str::<Recorded>(line).unwrap());
    let found = all.find(|recorded| recorded.name == name).unwrap();
    let server = Server::script([Response::new(found.status, &found.content_type, found.body)]);
    let provider = if found.path == "/v1/messages" {
        "anthropic"
    } else {
        "openai"
    };
    if name.contains("stream") {
        ask_streamed(&client(provider, &server)).await.0
    } else {
        ask(&client(provider, &server)).await
    }
}

#[tokio::test]
async fn answers_are_read_with_their_usage() {
    let ada = "{\n  \"name\": \"Ada Lovelace\",\n  \"year\": 1815\n}\n";
    let spaced = r#"{"name": "person", "year": 1815}"#;
    let compact = r#"{"name":"person","year":1815}"#;
    let answers = [
        ("chat.schema", ada, (49, 30)),
        ("chat.stream", ada, (49, 30)),
        ("chat.tool_required", spaced, (147, 37)),
        ("x.tool_stream", spaced, (0, 0)),
        (
            "msg.plain",
            "Ada Lovelace was born on 10 December 1815.",
            (36, 19),
        ),
        (
            "msg.stream",
            "Ada Lovelace was born on 10th October 1815.",
            (49, 20),
        ),
        ("msg.tool_forced", compact, (147, 37)),
        ("x.msg_tool_stream", spaced, (147, 37)),
    ];
    for (name, text, tokens) in answers {
        let reply = replayed(name).await.unwrap();
        assert_eq!(
            (reply.text.as_str(), reply.stop),
            (text, Stop::Finished),
            "{name}"
        );
        assert_eq!(
            (reply.usage.input_tokens, reply.usage.output_tokens),
            tokens,
            "{name}"
        );
    }
}

#[tokio::test]
async fn cut_off_answers_say_so_even_when_their_json_is_whole() {
    let chat = [
        "chat.truncated",
        "chat.truncated_stream",
        "chat.tool_named",
        "x.tool_truncated",
    ];
    for name in chat
        .into_iter()
        .chain(["msg.truncated", "x.msg_tool_truncated"])
    {
        assert_eq!(replayed(name).await.unwrap().stop, Stop::TokenCap, "{name}");
    }
}

#[tokio::test]
async fn overflows_and_grammar_failures_last() {
    let faults = [
        ("chat.overflow", Fault::ContextOverflow),
        ("chat.overflow_stream", Fault::ContextOverflow),
        ("msg.overflow", Fault::ContextOverflow),
        ("kw.pattern_d", Fault::InvalidResponse),
        ("x.pattern_d_stream", Fault::InvalidResponse),
    ];
    for (name, fault) in faults {
        let error = replayed(name).await.unwrap_err();
        assert_eq!(
            (error.fault(), error.is_passing()),
            (fault, false),
            "{name}"
        );
    }
}
