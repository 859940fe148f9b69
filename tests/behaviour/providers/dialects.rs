//! What constrained decoders are sent, and what happens when they cannot take a schema.

use std::collections::HashMap;

use repair_core::provider::{Client, Fault, Model, ModelError};
use repair_core::{Cited, Dialect, Extractable, Mode, Repair, Reply, Schema, Tool};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{CRATE, Crate, DOCUMENT, GOOD, ask, client, converse, value_of};
use crate::providers::fake::{self, PROVIDERS, Say};

#[derive(Debug, PartialEq, Extractable)]
#[serde(rename_all = "lowercase")]
enum Colour {
    Red,
    /// Also teal.
    Blue,
}

#[derive(Extractable)]
struct Address {
    city: String,
}

#[derive(Extractable)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Payment {
    Card { last4: String },
    Cash,
}

#[derive(Extractable)]
struct Review {
    working: String,
    #[extract(range = 1..=5)]
    stars: u8,
    #[extract(regex = r"^\d{4}$", length = 4..=4)]
    year: Option<String>,
    colour: Option<Colour>,
    /// Where
    at: Address,
    pay: Payment,
    tags: Vec<String>,
    pair: (u64, String),
    #[extract(conflict)]
    conflict: bool,
}

#[derive(Extractable)]
struct Stock {
    counts: HashMap<String, u8>,
}

#[derive(Extractable)]
struct Tree {
    /// Below it
    children: Vec<Tree>,
    next: Option<Box<Tree>>,
}

#[derive(Extractable)]
struct Loose {
    anything: Value,
}

#[derive(Extractable)]
struct Page<T> {
    item: T,
}

#[derive(Extractable)]
struct Four<T> {
    a: T,
    b: T,
    c: T,
    d: T,
}

type Twice<T> = Page<Page<T>>;
type Eleven = Twice<Twice<Twice<Twice<Twice<Page<u8>>>>>>;
type Huge = Four<Four<Four<Four<Four<Four<Four<Four<u8>>>>>>>>;

/// One call for a `T`, and the text that holds its schema, if it was made.
async fn call<T: Extractable>(
    provider: &'static str,
    mode: Option<Mode>,
) -> (Result<Reply, ModelError>, Option<String>) {
    let server = fake::start(provider, ["{}"]);
    let client = mode
        .into_iter()
        .fold(client(provider, &server), Client::mode);
    let reply = client.complete(Repair::<T>::new(DOCUMENT).request()).await;
    let body = server.requests().pop().map(|request| {
        // Bedrock takes the schema as a string.
        let format = &request.json()["outputConfig"]["textFormat"];
        let schema = format["structure"]["jsonSchema"]["schema"].as_str();
        schema.map_or(request.body, str::to_owned)
    });
    (reply, body)
}

async fn openai_schema<T: Extractable>() -> Value {
    let body = call::<T>("openai", None).await.1.unwrap();
    let body: Value = serde_json::from_str(&body).unwrap();
    body["response_format"]["json_schema"]["schema"].clone()
}

/// Checks that just `able` hold a model to `T`, and that the rest fall back or name the obstacle.
async fn check_limit<T: Extractable>(able: &[&str], obstacle: &str) {
    for provider in PROVIDERS {
        let is_able = able.contains(&fake::protocol_of(provider));
        let mode = call::<T>(provider, None).await.0.unwrap().mode;
        assert_eq!(
            mode,
            if is_able { Mode::Native } else { Mode::Prompt },
            "{provider}"
        );
        for mode in [Mode::Native, Mode::Tool] {
            match call::<T>(provider, Some(mode)).await {
                (Ok(reply), _) => assert!(is_able && reply.mode == mode, "{provider}"),
                (Err(error), body) => {
                    assert!(!is_able && body.is_none(), "{provider}: {error}");
                    assert_eq!(error.fault(), Fault::UnsupportedSchema);
                    assert!(error.message().contains(obstacle), "{error}");
                }
            }
        }
    }
}

#[tokio::test]
async fn every_decoder_takes_an_ordinary_schema() {
    check_limit::<Review>(&PROVIDERS, "").await;
    check_limit::<Page<Crate>>(&PROVIDERS, "").await;
    check_limit::<Payment>(&PROVIDERS, "").await;
}

#[tokio::test]
async fn rules_travel_as_text_and_values_may_be_null() {
    let schema = openai_schema::<Review>().await;
    let (fields, nothing) = (&schema["properties"], json!({"type": "null"}));
    assert_eq!(fields["working"], json!({"type": ["string", "null"]}));
    assert_eq!(
        fields["stars"],
        json!({"type": ["integer", "null"], "description": "1 to 5"})
    );
    assert_eq!(
        fields["year"]["description"]
            .to_string()
            .matches("{4}")
            .count(),
        1
    );
    assert_eq!(
        fields["colour"],
        json!({
            "anyOf": [{"type": "string", "enum": ["red", "blue"]}, nothing],
            "description": "\"blue\": Also teal.",
        })
    );
    assert_eq!(fields["at"]["description"], "Where");
    assert_eq!(fields["at"]["anyOf"][1], nothing);
}

#[tokio::test]
async fn a_citation_and_an_iban_need_no_keyword_of_their_own() {
    #[derive(Extractable)]
    struct Payee {
        #[extract(format = "iban")]
        account: Cited<String>,
    }
    check_limit::<Payee>(&PROVIDERS, "").await;
    let schema = openai_schema::<Payee>().await;
    assert_eq!(
        schema["properties"]["account"]["anyOf"][0]["properties"]["value"],
        json!({"type": ["string", "null"], "description": "IBAN"})
    );
}

#[tokio::test]
async fn tags_elements_and_conflict_flags_may_not_be_null() {
    let schema = openai_schema::<Review>().await;
    let fields = &schema["properties"];
    let tag = &fields["pay"]["anyOf"][0]["properties"]["kind"];
    assert_eq!(*tag, json!({"type": "string", "enum": ["card"]}));
    assert_eq!(
        fields["tags"]["anyOf"][0]["items"],
        json!({"type": "string"})
    );
    assert_eq!(fields["conflict"]["type"], "boolean");
}

#[tokio::test]
async fn an_open_enum_is_not_bent_to_its_listed_values() {
    #[derive(Extractable)]
    enum Open {
        Known,
        #[serde(other)]
        Other,
    }
    let item = &openai_schema::<Page<Open>>().await["properties"]["item"];
    assert!(
        item.get("enum").is_none() && item.get("anyOf").is_none(),
        "{item}"
    );
    assert!(item["description"].to_string().contains("Known"));
}

#[tokio::test]
async fn fields_are_sent_in_declaration_order() {
    for provider in PROVIDERS {
        let body = call::<Review>(provider, None).await.1.unwrap();
        let names = [
            "working", "stars", "year", "colour", "at", "pay", "conflict",
        ];
        let places = names.map(|name| body.find(&format!("\"{name}\":{{")).unwrap());
        assert!(places.is_sorted(), "{body}");
    }
}

#[tokio::test]
async fn a_schema_past_the_limits_falls_back_or_is_a_clear_error() {
    check_limit::<Stock>(&["gemini", "ollama"], "a map").await;
    check_limit::<Tree>(
        &["openai", "openai-responses", "azure"],
        "the recursive type Tree",
    )
    .await;
    check_limit::<Loose>(&[], "any JSON").await;
    check_limit::<Four<Four<u8>>>(&PROVIDERS[1..7], "20 fields that may be null").await;
    check_limit::<Eleven>(&["anthropic", "bedrock", "gemini", "ollama"], "11 levels").await;
    check_limit::<Huge>(&[], "more than 20000 values").await;
}

#[tokio::test]
async fn only_anthropics_own_api_lifts_the_limit_on_unions_from_claude_5_6() {
    let repair = Repair::<Four<Four<u8>>>::new(DOCUMENT);
    for (name, is_held) in [
        ("anthropic/claude-sonnet-5-6", true),
        ("anthropic/claude-opus-5-6-20261201", true),
        ("anthropic/claude-opus-6", true),
        ("anthropic/claude-sonnet-5-5", false),
        ("anthropic/claude-opus-5-20260724", false),
        ("anthropic/claude-3-7-sonnet-20250219", false),
        ("openrouter/anthropic/claude-sonnet-5.6", false),
        ("bedrock/us.anthropic.claude-sonnet-5-6", false),
        ("bedrock/openai.gpt-oss-120b-1:0", true),
    ] {
        let server = Server::script([Response::reset()]);
        let client = Client::new(name).unwrap().base_url(server.url()).unwrap();
        client.complete(repair.request()).await.unwrap_err();
        let body = server.requests().remove(0).body;
        assert_eq!(body.contains("json_schema"), is_held, "{name}");
    }
}

#[tokio::test]
async fn recursion_refers_to_a_top_level_definition() {
    let schema = openai_schema::<Tree>().await;
    for tree in [&schema, &schema["$defs"]["Tree"]] {
        let children = &tree["properties"]["children"]["anyOf"][0];
        assert_eq!(children["items"], json!({"$ref": "#/$defs/Tree"}));
    }
}

#[tokio::test]
async fn other_roots_are_wrapped_and_unwrapped() {
    let wrapped = r#"{ "extracted" : [{"number":7,"kg":40}] }"#;
    let bare = r#"[{"number":7,"kg":40}]"#;
    for provider in ["anthropic", "openai", "gemini"] {
        for mode in [Mode::Native, Mode::Tool] {
            // The second is what a server gives that ignores the constraint.
            for say in [Say::Value(wrapped), Say::Text(bare)] {
                let server = fake::start(provider, [say]);
                let (repair, mut preview) = (Repair::<Vec<Crate>>::new(DOCUMENT), String::new());
                let client = client(provider, &server).mode(mode);
                let mut on_text = |piece: &str| preview += piece;
                let reply = client.stream(repair.request(), &mut on_text).await.unwrap();
                assert_eq!((reply.text.as_str(), preview.trim()), (bare, bare));
                assert_eq!(value_of(converse(&client, repair, false).await), [CRATE]);
            }
        }
        let server = fake::start(provider, [r#"{"extracted":"red"}"#]);
        let outcome = converse(
            &client(provider, &server),
            Repair::<Colour>::new("red"),
            false,
        )
        .await;
        assert_eq!(value_of(outcome), Colour::Red);
    }
}

#[tokio::test]
async fn a_wrapped_reply_goes_back_as_it_was_written() {
    let wrapped = r#"{"extracted":[{"number":7,"kg":4000}]}"#;
    let server = fake::start("openai", [wrapped, "[]"]);
    let repair = Repair::<Vec<Crate>>::new(DOCUMENT);
    value_of(converse(&client("openai", &server), repair, false).await);
    assert_eq!(
        server.requests()[1].json()["messages"][2]["content"],
        wrapped
    );
}

fn refusing_schemas() -> Server {
    Server::start(|request| {
        if request.json()["output_config"].is_null() {
            return Response::anthropic(GOOD);
        }
        let message = "Schema is too complex for compilation";
        Response::json(
            400,
            json!({"error": {"type": "invalid_request_error", "message": message}}),
        )
    })
}

#[tokio::test]
async fn the_default_mode_learns_that_a_server_refuses_a_schema() {
    let server = refusing_schemas();
    let client = client("anthropic", &server);
    assert_eq!(
        (ask(&client).await.unwrap().mode, server.calls()),
        (Mode::Prompt, 2)
    );
    assert_eq!(
        (ask(&client).await.unwrap().mode, server.calls()),
        (Mode::Prompt, 3)
    );
}

#[tokio::test]
async fn a_chosen_mode_passes_the_servers_refusal_on() {
    let server = refusing_schemas();
    let error = ask(&client("anthropic", &server).mode(Mode::Native))
        .await
        .unwrap_err();
    assert!(error.message().contains("too complex") && server.calls() == 1);
}

/// Checks that the public schema is there just when a client sends one, and is that one to the byte.
async fn check_public<T: Extractable>() {
    for provider in PROVIDERS {
        let dialect = match fake::protocol_of(provider) {
            "anthropic" | "bedrock" => Dialect::Anthropic,
            "gemini" => Dialect::Gemini,
            "ollama" => Dialect::Ollama,
            "openrouter" => Dialect::OpenRouter,
            _ => Dialect::OpenAi,
        };
        let (_, body) = call::<T>(provider, Some(Mode::Native)).await;
        match (Schema::of::<T>().strict(dialect), body) {
            (Ok(strict), Some(body)) => assert!(body.contains(&strict.json_schema().to_string())),
            (strict, body) => assert!(strict.is_err() && body.is_none(), "{provider}"),
        }
    }
}

#[tokio::test]
async fn the_public_schema_is_what_the_clients_send() {
    check_public::<Review>().await;
    check_public::<Vec<Crate>>().await;
    check_public::<Stock>().await;
    check_public::<Tree>().await;
    check_public::<Eleven>().await;

    let error = Schema::of::<Stock>().strict(Dialect::OpenAi).unwrap_err();
    let message = "a model cannot be held to Stock, because it has a map";
    assert_eq!(error.to_string(), message);
}

#[test]
fn only_a_wrapper_that_the_schema_asked_for_is_taken_off() {
    let wrapped = r#" { "extracted" : [1, 2] } "#;
    let list = |dialect| Schema::of::<Vec<u8>>().strict(dialect).unwrap();
    assert_eq!(list(Dialect::OpenAi).record(wrapped), "[1, 2]");
    assert_eq!(list(Dialect::Ollama).record(wrapped), wrapped);
    for other in [
        "[[1]]",
        r#"{"extracted":[1],"more":[2]}"#,
        r#"{"extracted":[1"#,
        "",
    ] {
        assert_eq!(list(Dialect::OpenAi).record(other), other);
    }
    let object = Schema::of::<Crate>().strict(Dialect::OpenAi).unwrap();
    assert_eq!(object.record(wrapped), wrapped);
}

#[test]
fn a_type_too_large_to_write_out_is_no_tool() {
    let error = Tool::<Huge>::new(Dialect::Gemini).unwrap_err();
    assert!(error.to_string().ends_with("more than 20000 values"));
}
