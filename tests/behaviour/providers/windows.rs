//! Windows and caps: nothing is cut unseen, and a refused cap is lowered.

use repair_core::provider::{Client, Fault, Model, Scripted};
use repair_core::{Repair, Settings, Status, Stop};
use repair_tests::server::{Received, Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    CRATE, Crate, DOCUMENT, GOOD, ask, client, error_from, extractor, refusal, value_of,
};

fn cap_of(request: &Received) -> u64 {
    request.json()["max_tokens"].as_u64().unwrap()
}

fn caps(server: &Server) -> Vec<u64> {
    server.requests().iter().map(cap_of).collect()
}

fn cut_off() -> Response {
    let choice = json!({"message": {"content": "{"}, "finish_reason": "length"});
    Response::json(200, json!({"choices": [choice]}))
}

/// A model that allows 8,192 output tokens, and needs `needed` for the record.
fn limited(message: &'static str, needed: u64) -> Server {
    Server::start(move |request| match cap_of(request) {
        8193.. => refusal(400, message),
        cap if cap < needed => cut_off(),
        _ => Response::openai(GOOD),
    })
}

#[tokio::test]
async fn a_cap_above_the_models_limit_is_lowered_to_it() {
    for message in [
        "max_tokens is too large: 12000. This model supports at most 8192 completion tokens, \
         whereas you provided 12000.",
        "max_tokens: 12000 > 8192, which is the maximum allowed number of output tokens for \
         claude-9000",
        "it has a maxOutputTokens value of 12000 but the supported range is from 1 (inclusive) \
         to 8193 (exclusive).",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]",
        "`max_tokens` must be less than or equal to `8192`, the maximum value for `max_tokens` is \
         less than the `context_window` for this model",
    ] {
        let server = limited(message, 8000);
        let extractor = extractor(client("openai", &server)).max_tokens(3000);
        for _ in 0..2 {
            assert_eq!(
                value_of(extractor.extract::<Crate>(DOCUMENT).await.unwrap()),
                CRATE
            );
        }
        assert_eq!(caps(&server), [3000, 12000, 8192, 3000, 8192], "{message}");
    }
}

#[tokio::test]
async fn reaching_a_lowered_cap_ends_the_loop() {
    // With no figure in the message, the cap is halved.
    let server = limited("max_tokens is too large", 9000);
    let extractor = extractor(client("openai", &server)).max_attempts(6);
    let outcome = extractor.extract::<Crate>(DOCUMENT).await.unwrap();
    assert_eq!(outcome.case().unwrap().status, Status::BudgetSpent);
    assert_eq!(caps(&server), [4096, 16384, 8192]);
}

#[tokio::test]
async fn a_cap_that_does_not_fit_beside_the_prompt_is_lowered() {
    let exact = [
        "This model's maximum context length is 4096 tokens. However, you requested 4126 tokens \
         (30 in the messages, 4096 in the completion).",
        "'max_tokens' or 'max_completion_tokens' is too large: 4096. This model's maximum context \
         length is 4096 tokens and your request has 30 input tokens (4096 > 4096 - 30).",
        "input length and `max_tokens` exceed context limit: 30 + 4096 > 4096, decrease either",
        "This endpoint's maximum context length is 4096 tokens. However, you requested about 4126 \
         tokens (20 of text input, 10 of tool input, 4096 in the output).",
    ];
    let vague = "This model's maximum context length is 4096 tokens. However, you requested 4096 \
                 output tokens and your prompt contains at least 1 input tokens.";
    for message in exact.into_iter().chain([vague]) {
        let server = Server::start(move |request| match cap_of(request) {
            4067.. => refusal(400, message),
            _ => Response::openai(GOOD),
        });
        let client = client("openai", &server);
        for _ in 0..2 {
            assert_eq!(ask(&client).await.unwrap().text, GOOD);
        }
        let caps = caps(&server);
        assert_eq!(
            (caps.len(), caps[1] == 4066),
            (3, message != vague),
            "{message}"
        );
        assert!(caps[1..].iter().all(|&cap| cap > 3500), "{caps:?}");
        assert_eq!(client.context_window().await, Some(4096));
    }
}

#[tokio::test]
async fn a_prompt_that_leaves_no_room_is_an_overflow_at_once() {
    for message in [
        "This model's maximum context length is 4096 tokens. However, you requested 9096 tokens \
         (5000 in the messages, 4096 in the completion).",
        "This model's maximum context length is 4096 tokens. However, your messages resulted in \
         5000 tokens.",
    ] {
        let server = Server::script([refusal(400, message)]);
        let error = ask(&client("openai", &server)).await.unwrap_err();
        assert_eq!((error.fault(), server.calls()), (Fault::ContextOverflow, 1));
    }
}

#[tokio::test]
async fn a_cap_in_the_users_body_fields_is_not_argued_over() {
    let server = limited("max_tokens is too large", 0);
    let client = client("openai", &server).body_field("max_tokens", 9000);
    assert_eq!(
        ask(&client).await.unwrap_err().fault(),
        Fault::InvalidRequest
    );
    assert_eq!(server.calls(), 1);
}

#[tokio::test]
async fn a_window_is_told_by_the_server_once_or_by_the_user() {
    let listed =
        |key: &str| json!({"data": [{"id": "x", key: 1}, {"id": "some-model", key: 5000}]});
    let properties = json!({"default_generation_settings": {"n_ctx": 5000}});
    for (provider, path, body) in [
        (
            "anthropic",
            "/v1/models/some-model",
            json!({"max_input_tokens": 5000}),
        ),
        (
            "gemini",
            "/v1beta/models/some-model",
            json!({"inputTokenLimit": 5000}),
        ),
        ("openai", "/v1/models", listed("max_model_len")),
        ("openai", "/props", properties),
        ("openrouter", "/v1/models", listed("context_length")),
    ] {
        let server = Server::start(move |request| {
            Response::json(if request.path == path { 200 } else { 404 }, &body)
        });
        let client = client(provider, &server);
        assert_eq!(client.clone().window(700).context_window().await, Some(700));
        assert_eq!(server.calls(), 0);
        let boxed: Box<dyn Model> = Box::new(client);
        assert_eq!(boxed.context_window().await, Some(5000), "{path}");
        let calls = server.calls();
        assert_eq!(
            (boxed.context_window().await, server.calls()),
            (Some(5000), calls)
        );
    }
    assert_eq!(Scripted::default().context_window().await, None);
}

#[tokio::test]
async fn a_server_that_was_busy_is_asked_for_its_window_again() {
    let told = Response::json(200, json!({"max_input_tokens": 5000}));
    let server = Server::script([refusal(503, "loading"), told]);
    let client = client("anthropic", &server);
    assert_eq!(client.context_window().await, None);
    assert_eq!(client.context_window().await, Some(5000));
}

/// Ollama with a model that was trained for 65,536 tokens, has memory for 32,768, and makes a token
/// of each digit and of four other bytes. It answers with the record only if it has read all.
fn ollama(parameters: &'static str) -> (Server, Client) {
    let server = Server::start(move |request| {
        let body = request.json();
        let info = json!({"general.architecture": "x", "x.context_length": 65536});
        match request.path.as_str() {
            "/api/show" => {
                return Response::json(200, json!({"model_info": info, "parameters": parameters}));
            }
            "/api/ps" => return Response::json(200, json!({"models": []})),
            "/api/chat" => {}
            _ => return Response::openai("{}"),
        }
        let text = body["messages"].to_string();
        let digits = text.bytes().filter(u8::is_ascii_digit).count() as u64;
        let input = digits + (text.len() as u64 - digits) / 4;
        let window = body["options"]["num_ctx"].as_u64().unwrap_or(4096);
        let error = |status, message| Response::json(status, json!({"error": message}));
        if input > window && body["truncate"] == false {
            return error(400, "the input length exceeds the context length");
        } else if window > 32768 {
            return error(500, "model requires more system memory");
        }
        let output = window.saturating_sub(input).min(100);
        let (text, reason) = match output {
            100 => (GOOD, "stop"),
            _ => ("{", "length"),
        };
        let response = json!({
            "message": {"content": text},
            "done": true,
            "done_reason": reason,
            "prompt_eval_count": input,
            "eval_count": output,
        });
        Response::json(200, response)
    });
    let client = Client::new("ollama/m").unwrap().base_url(server.url());
    (server, client.unwrap())
}

fn windows(server: &Server) -> Vec<u64> {
    let window = |request: Received| request.json()["options"]["num_ctx"].as_u64();
    server.requests().into_iter().filter_map(window).collect()
}

async fn read(client: &Client, document: String) -> Result<Stop, Fault> {
    let repair = Repair::<Crate>::new(document);
    let reply = client.complete(repair.request()).await;
    reply.map(|reply| reply.stop).map_err(|error| error.fault())
}

#[tokio::test]
async fn ollama_gets_a_window_that_grows_in_steps_and_never_shrinks() {
    let (server, client) = ollama("");
    for words in [1, 1000, 4000, 1, 5000] {
        assert_eq!(
            read(&client, "crate ".repeat(words)).await,
            Ok(Stop::Finished)
        );
    }
    assert_eq!(windows(&server), [8192, 8192, 16384, 16384, 16384]);
    assert_eq!(
        (client.context_window().await, server.calls()),
        (Some(65536), 7)
    );
}

#[tokio::test]
async fn ollama_keeps_a_window_of_its_own_that_is_large_enough() {
    let (server, client) = ollama("stop  \"<end>\"\nnum_ctx                        10000");
    for words in [1, 4000] {
        read(&client, "crate ".repeat(words)).await.unwrap();
    }
    assert_eq!(windows(&server), [10000, 16384]);
}

#[tokio::test]
async fn a_window_that_ollama_finds_too_small_is_doubled_as_far_as_the_model_goes() {
    let (server, client) = ollama("");
    assert_eq!(read(&client, "7".repeat(9000)).await, Ok(Stop::Finished));
    assert_eq!(
        read(&client, "7".repeat(70000)).await,
        Err(Fault::ContextOverflow)
    );
    assert_eq!(windows(&server), [8192, 16384, 32768, 65536]);
}

#[tokio::test]
async fn a_window_that_ollama_has_no_memory_for_is_not_kept() {
    let (server, client) = ollama("");
    assert_eq!(
        read(&client, "crate ".repeat(20000)).await,
        Err(Fault::Unavailable)
    );
    assert_eq!(read(&client, DOCUMENT.into()).await, Ok(Stop::Finished));
    assert_eq!(windows(&server), [65536, 8192]);
}

#[tokio::test]
async fn ollama_is_held_to_the_users_window() {
    let (server, client) = ollama("");
    let in_body = client
        .clone()
        .body_field("options", json!({"num_ctx": 2048}));
    let input = ask(&client.clone().window(2048))
        .await
        .unwrap()
        .usage
        .input_tokens;
    for client in [client.window(2048), in_body] {
        assert_eq!(
            read(&client, "7".repeat(3000)).await,
            Err(Fault::ContextOverflow)
        );
        let nearly = "7".repeat(2000 - usize::try_from(input).unwrap());
        assert_eq!(read(&client, nearly).await, Ok(Stop::ContextFull));
        assert_eq!(client.context_window().await, Some(2048));
    }
    assert_eq!((windows(&server), server.calls()), (vec![2048; 5], 5));
}

#[tokio::test]
async fn ollama_takes_body_fields_by_their_names_in_chat_completions() {
    let (server, client) = ollama("");
    let client = client
        .body_field("temperature", 0.5)
        .body_field("seed", 7)
        .body_field("stop", "END")
        .body_field("max_tokens", 300)
        .body_field("reasoning_effort", "none")
        .body_field("response_format", Value::Null)
        .body_field("options", json!({"top_k": 3}))
        .body_field("keep_alive", "1h");
    let repair = Repair::<Crate>::with_settings(DOCUMENT, Settings::new().max_tokens(100));
    client.complete(repair.request()).await.unwrap();
    let body = server.requests().pop().unwrap().json();
    let options = json!({
        "num_ctx": 4096, "num_predict": 300, "temperature": 0.5, "seed": 7, "stop": ["END"], "top_k": 3,
    });
    assert_eq!(body["options"], options);
    assert_eq!(
        (&body["think"], &body["keep_alive"], body.get("format")),
        (&json!(false), &json!("1h"), None)
    );
}

#[tokio::test]
async fn an_address_that_has_only_ollamas_v1_still_works() {
    let server = Server::start(|request| match request.path.as_str() {
        "/llm/v1/chat/completions" => Response::openai(GOOD),
        _ => Response::new(404, "text/plain", "404 page not found"),
    });
    let url = format!("{}/llm/v1", server.url());
    let client = Client::new("ollama/m").unwrap().base_url(&url).unwrap();
    let client = client.body_field("seed", 7);
    ask(&client).await.unwrap();
    let calls = server.calls();
    assert_eq!(
        (&*ask(&client).await.unwrap().text, server.calls()),
        (GOOD, calls + 1)
    );
    let body = server.requests().pop().unwrap().json();
    assert_eq!(
        (&body["seed"], &body["temperature"]),
        (&json!(7), &json!(0))
    );

    let unknown = Response::json(404, json!({"error": "model 'm' not found"}));
    assert_eq!(
        error_from("ollama", unknown).await.fault(),
        Fault::Configuration
    );
}
