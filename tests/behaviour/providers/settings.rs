//! The client's settings, as the server sees them.

use repair_core::provider::{Client, Fault, reqwest};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{GOOD, KEY, ask, ask_streamed, client};
use crate::providers::fake;

#[tokio::test]
async fn body_fields_are_added_merged_and_removed() {
    let server = Server::script([Response::anthropic(GOOD)]);
    let client = client("anthropic", &server)
        .body_field("output_config", json!({"effort": "low"}))
        .body_field("metadata", json!({"user_id": "u1", "tags": {}}))
        .body_field("temperature", 0.5)
        .body_field("system", Value::Null);
    ask(&client).await.unwrap();
    let body = server.requests()[0].json();
    assert_eq!(body["output_config"]["effort"], "low");
    assert_eq!(body["output_config"]["format"]["type"], "json_schema");
    assert_eq!(body["metadata"], json!({"user_id": "u1", "tags": {}}));
    assert_eq!(
        (&body["temperature"], body.get("system")),
        (&json!(0.5), None)
    );
}

#[tokio::test]
async fn headers_and_an_own_http_client_are_used() {
    let server = Server::script([Response::anthropic(GOOD)]);
    let builder = reqwest::Client::builder().no_proxy().user_agent("ours");
    let client = client("anthropic", &server).http_client(builder.build().unwrap());
    ask(&client.header("Anthropic-Version", "2026-10-21").unwrap())
        .await
        .unwrap();
    let request = server.requests().remove(0);
    assert_eq!(request.header("user-agent"), Some("ours"));
    assert_eq!(request.header("anthropic-version"), Some("2026-10-21"));
}

#[tokio::test]
async fn caching_marks_the_system_prompt() {
    let server = fake::start("anthropic", [GOOD]);
    ask(&client("anthropic", &server)).await.unwrap();
    ask(&client("anthropic", &server).cache_prompt(true))
        .await
        .unwrap();
    let [plain, cached] = [0, 1].map(|index| server.requests()[index].json()["system"].clone());
    let block = json!({"type": "text", "text": plain, "cache_control": {"type": "ephemeral"}});
    assert_eq!(cached, json!([block]));
}

#[tokio::test]
async fn base_urls_are_taken_as_people_write_them() {
    let urls = [
        ("anthropic/m", "/", "/v1/messages"),
        ("anthropic/m", "/proxy/v1/", "/proxy/v1/messages"),
        ("openai/m", "", "/chat/completions"),
        ("openai/m", "/v1/ ", "/v1/chat/completions"),
        (
            "openai/m",
            "/deployments/d?api-version=1",
            "/deployments/d/chat/completions?api-version=1",
        ),
        ("ollama/m", "/v1", "/api/chat"),
        ("ollama/m", "/proxy/?a=b", "/proxy/api/chat?a=b"),
        ("azure/m", "/", "/openai/v1/chat/completions"),
        ("azure/m", "/openai", "/openai/v1/chat/completions"),
        ("azure/m", "/openai/v1/", "/openai/v1/chat/completions"),
        (
            "gemini/models/m",
            "",
            "/v1beta/models/m:streamGenerateContent?alt=sse",
        ),
        (
            "gemini/a/b?c#",
            "/v1beta",
            "/v1beta/models/a%2Fb%3Fc%23:streamGenerateContent?alt=sse",
        ),
    ];
    for (name, suffix, path) in urls {
        let server = Server::script([Response::json(404, "")]);
        let url = format!("{}{suffix}", server.url());
        let client = Client::new(name).unwrap().base_url(&url).unwrap();
        ask_streamed(&client.window(8192)).await.0.unwrap_err();
        assert_eq!(server.requests()[0].path, path);
    }
}

#[tokio::test]
async fn a_models_name_may_have_slashes() {
    let server = Server::script([Response::openai(GOOD)]);
    let client = Client::new("openrouter/meta/llama:free").unwrap();
    ask(&client.base_url(server.url()).unwrap()).await.unwrap();
    assert_eq!(server.requests()[0].json()["model"], "meta/llama:free");
}

#[tokio::test]
async fn the_token_cap_is_renamed_once_a_server_asks_for_it() {
    let server = Server::start(|request| {
        if request.json()["max_completion_tokens"] == 4096 {
            return Response::openai(GOOD);
        }
        let message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
        Response::json(400, json!({"error": {"message": message}}))
    });
    let client = client("openai", &server);
    ask(&client).await.unwrap();
    ask(&client).await.unwrap();
    assert_eq!(server.calls(), 3);
    assert_eq!(server.requests()[2].json().get("max_tokens"), None);
}

#[test]
fn a_bad_setting_is_refused_without_being_quoted() {
    let client = || Client::new("openai/m").unwrap();
    let refusals = [
        client().api_key(" "),
        client().api_key(&format!("{KEY}\r\nx-other: 1")),
        client().header("x-key", &format!("{KEY}\n")),
        client().header(&format!("Bearer {KEY}"), "swapped"),
        client().base_url(&format!("localhost:8000/{KEY}")),
        client().base_url(&format!("ftp://user:{KEY}@localhost")),
    ];
    for refusal in refusals {
        let error = refusal.unwrap_err();
        assert_eq!(error.fault(), Fault::Configuration);
        assert!(!format!("{error:?}").contains(KEY));
    }
    let client = client().base_url(&format!("http://user:{KEY}@localhost/v1?key={KEY}"));
    assert!(!format!("{client:?}").contains(KEY));
}
