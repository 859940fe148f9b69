//! What is particular to Bedrock and Vertex AI: regions, projects, tokens that expire, and Converse.

use std::convert::Infallible;
use std::future::{pending, ready};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use repair_core::provider::{Client, Fault, Model};
use repair_core::{Mode, Repair, Stop};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, KEY, ask, ask_streamed, client, converse, error_from,
    extractor, refusal, value_of,
};
use crate::providers::fake::bedrock::{event, event_stream, frame};
use crate::providers::fake::{self, Say};

fn on_bedrock(model: &str, server: &Server) -> Client {
    let client = Client::new(&format!("bedrock/{model}")).unwrap();
    client.base_url(server.url()).unwrap().api_key(KEY).unwrap()
}

fn bedrock_reply(content: &Value, stop_reason: &str) -> Response {
    let output = json!({"message": {"content": content}});
    Response::json(200, json!({"output": output, "stopReason": stop_reason}))
}

fn bedrock_refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"message": message}))
}

#[test]
fn the_region_decides_the_address_unless_a_base_url_is_set() {
    let google = |host: &str| format!("https://{host}.googleapis.com/v1");
    let amazon = "https://bedrock-runtime.eu-west-3.amazonaws.com/";
    for (name, region, address) in [
        ("bedrock/m", "eu-west-3", amazon.to_owned()),
        ("vertex/claude-m", "global", google("aiplatform")),
        ("vertex/claude-m", "eu", google("aiplatform.eu.rep")),
        (
            "vertex/m",
            "us-east5",
            google("us-east5-aiplatform") + "beta1",
        ),
    ] {
        let client = Client::new(name).unwrap().region(region).unwrap();
        let shown = format!("{client:?}");
        assert!(shown.contains(&format!("{address:?}")), "{shown}");
        let client = client.base_url("http://localhost:1").unwrap();
        assert!(format!("{:?}", client.region(region).unwrap()).contains("localhost:1"));
    }
}

#[test]
fn a_region_cannot_name_another_host() {
    for region in ["", "x.example/", "a@b", "eu#", "US East"] {
        let refused = Client::new("vertex/m").unwrap().region(region);
        assert_eq!(refused.unwrap_err().fault(), Fault::Configuration);
    }
    assert!(Client::new("openai/m").unwrap().region("eu").is_err());
    assert!(Client::new("bedrock/m").unwrap().project("p").is_err());
}

#[tokio::test]
async fn vertex_is_not_called_without_its_project_and_region() {
    let server = Server::script([Response::reset()]);
    let bare = Client::new("vertex/m").unwrap();
    let bare = bare.base_url(server.url()).unwrap();
    for (client, lacking) in [
        (bare.clone().region("eu").unwrap(), "no project"),
        (bare.project("p").unwrap(), "no region"),
    ] {
        let error = ask(&client).await.unwrap_err();
        assert!(error.message().starts_with(lacking), "{error}");
    }
    assert_eq!(server.calls(), 0);
}

#[tokio::test]
async fn each_call_has_the_current_token_and_none_is_quoted() {
    for provider in ["bedrock", "vertex-claude", "vertex-gemini", "azure"] {
        let server = Server::start(|request| {
            assert_eq!(request.header("api-key"), None);
            let token = request.header("authorization").unwrap();
            refusal(401, &format!("{token} has expired"))
        });
        let renewals = AtomicUsize::new(0);
        let client = client(provider, &server).bearer_token(move || {
            let number = renewals.fetch_add(1, Ordering::SeqCst);
            ready(Ok::<_, Infallible>(format!("ya29.token-{number}\n")))
        });
        for number in 0..2 {
            let error = ask(&client).await.unwrap_err();
            assert_eq!(error.message(), "[hidden] has expired");
            let sent = format!("Bearer ya29.token-{number}");
            let request = server.requests().remove(number);
            assert_eq!(request.header("authorization"), Some(&*sent));
        }
    }
}

#[tokio::test]
async fn a_token_that_could_not_be_renewed_is_asked_for_again() {
    let server = fake::start("vertex-claude", [GOOD]);
    let asked = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&asked);
    let client = client("vertex-claude", &server).bearer_token(move || {
        let has_failed = counted.fetch_add(1, Ordering::SeqCst) < 2;
        ready(if has_failed {
            Err("offline")
        } else {
            Ok(KEY.to_owned())
        })
    });
    let error = ask(&client).await.unwrap_err();
    assert_eq!(error.fault(), Fault::Authentication);
    assert!(error.message().ends_with("offline"), "{error}");

    let outcome = extractor(client).extract::<Crate>(DOCUMENT).await;
    assert_eq!(value_of(outcome.unwrap()), CRATE);
    assert_eq!((asked.load(Ordering::SeqCst), server.calls()), (3, 1));
}

#[tokio::test]
async fn a_token_function_that_hangs_or_gives_no_token_costs_no_call() {
    let server = Server::script([Response::reset()]);
    let client = client("bedrock", &server).timeout(Duration::from_millis(20));
    let hanging = client
        .clone()
        .bearer_token(pending::<Result<String, Infallible>>);
    assert!(ask(&hanging).await.unwrap_err().is_passing());
    let forged = || ready(Ok::<_, Infallible>("a\r\nx-more: b".to_owned()));
    let error = ask(&client.bearer_token(forged)).await.unwrap_err();
    assert_eq!((error.fault(), server.calls()), (Fault::Configuration, 0));
}

#[tokio::test]
async fn the_window_is_asked_for_with_the_token() {
    let server = Server::script([Response::json(200, json!({"max_input_tokens": 9000}))]);
    let token = || ready(Ok::<_, Infallible>("renewed".to_owned()));
    let client = client("anthropic", &server).bearer_token(token);
    assert_eq!(client.context_window().await, Some(9000));
    let request = server.requests().remove(0);
    assert_eq!(request.header("authorization"), Some("Bearer renewed"));
}

#[tokio::test]
async fn an_arn_stays_one_segment_of_the_path() {
    let server = fake::start("bedrock", [BAD, GOOD]);
    let arn = "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1";
    let client = on_bedrock(arn, &server).mode(Mode::Tool);
    let outcome = converse(&client, Repair::<Crate>::new(DOCUMENT), false).await;
    assert_eq!(value_of(outcome), CRATE);
    let path = server.requests().remove(0).path;
    assert!(path.ends_with("profile%2Fa1/converse"), "{path}");
}

#[tokio::test]
async fn bedrocks_errors_are_classed_and_keep_their_id() {
    for (status, message, fault) in [
        (
            400,
            "The provided model identifier is invalid.",
            Fault::Configuration,
        ),
        (
            400,
            "Invocation of model ID m with on-demand throughput isn’t supported.",
            Fault::Configuration,
        ),
        (
            400,
            "Input is too long for requested model.",
            Fault::ContextOverflow,
        ),
        (400, "Malformed input request", Fault::InvalidRequest),
        (403, "Bearer Token has expired", Fault::Authentication),
        (408, "The model timed out", Fault::Timeout),
        (424, "The model failed", Fault::Unavailable),
        (429, "Too many tokens, please wait.", Fault::RateLimited),
        (
            429,
            "Too many tokens per day, please wait.",
            Fault::QuotaSpent,
        ),
    ] {
        for key in ["message", "Message"] {
            let response = Response::json(status, json!({key: message}));
            let error = error_from("bedrock", response.header("x-amzn-RequestId", "r1")).await;
            let got = (error.fault(), error.message(), error.request_id());
            assert_eq!(got, (fault, message, Some("r1")));
        }
    }
}

#[tokio::test]
async fn a_bedrock_model_with_no_output_format_or_a_low_cap_still_answers() {
    let message = "This model doesn't support the outputConfig field.";
    let server = fake::refusing("bedrock", "outputConfig", bedrock_refusal(400, message));
    let reply = ask(&on_bedrock("amazon.nova-lite-v1:0", &server)).await;
    assert_eq!((reply.unwrap().mode, server.calls()), (Mode::Prompt, 2));

    let message = "The maximum tokens you requested exceeds the model limit of 2048.";
    let server = fake::refusing("bedrock", ":4096", bedrock_refusal(400, message));
    ask(&on_bedrock("meta.llama", &server)).await.unwrap();
    let body = server.requests()[1].json();
    assert_eq!(body["inferenceConfig"]["maxTokens"], 2048);
}

#[tokio::test]
async fn only_a_finished_converse_reply_counts_as_finished() {
    for (reason, ending) in [
        ("end_turn", Ok(Stop::Finished)),
        ("model_context_window_exceeded", Ok(Stop::ContextFull)),
        (
            "content_filtered",
            Ok(Stop::Refused("content_filtered".into())),
        ),
        ("malformed_model_output", Err(Fault::Interrupted)),
        ("malformed_tool_use", Err(Fault::Interrupted)),
    ] {
        let server = Server::script([bedrock_reply(&json!([{"text": GOOD}]), reason)]);
        let result = ask(&client("bedrock", &server)).await;
        assert_eq!(result.map(|it| it.stop).map_err(|it| it.fault()), ending);
    }
}

#[tokio::test]
async fn reasoning_goes_back_to_bedrock_only_if_it_is_signed_or_sealed() {
    let sealed = json!({"reasoningContent": {"redactedContent": "c2VhbGVk"}});
    let unsigned = json!({"reasoningContent": {"reasoningText": {"text": "hmm"}}});
    let text = json!({"text": BAD});
    for (reasoning, echoed) in [(&sealed, json!([sealed, text])), (&unsigned, json!([text]))] {
        let server = Server::script([
            bedrock_reply(&json!([reasoning, text]), "end_turn"),
            bedrock_reply(&json!([{"text": GOOD}]), "end_turn"),
        ]);
        let repair = Repair::<Crate>::new(DOCUMENT);
        value_of(converse(&client("bedrock", &server), repair, false).await);
        let body = server.requests()[1].json();
        assert_eq!(body["messages"][1]["content"], echoed);
    }
}

#[tokio::test]
async fn a_converse_stream_that_breaks_off_or_fails_is_no_reply() {
    let opening = event("contentBlockDelta", &json!({"delta": {"text": GOOD}}));
    let stop = event("messageStop", &json!({"stopReason": "end_turn"}));
    let exception = |name| frame("exception", name, &json!({"message": "sorry"}));
    for (last, fault) in [
        (Vec::new(), Fault::Interrupted),
        (stop[..stop.len() - 8].to_vec(), Fault::Interrupted),
        (vec![0; 40], Fault::Interrupted),
        (exception("throttlingException"), Fault::RateLimited),
        (exception("validationException"), Fault::InvalidRequest),
        (exception("modelStreamErrorException"), Fault::Unavailable),
    ] {
        let server = Server::script([event_stream(&[opening.clone(), last])]);
        let (result, _) = ask_streamed(&client("bedrock", &server)).await;
        assert_eq!(result.unwrap_err().fault(), fault);
    }
}

#[tokio::test]
async fn a_gateway_may_answer_a_converse_stream_in_one_piece() {
    let server = Server::script([bedrock_reply(&json!([{"text": GOOD}]), "end_turn")]);
    let (reply, pieces) = ask_streamed(&client("bedrock", &server)).await;
    assert_eq!([reply.unwrap().text, pieces.concat()], [GOOD; 2]);
}

#[tokio::test]
async fn a_reply_has_the_responses_id_before_the_requests() {
    let server = Server::start(|request| {
        fake::answer("vertex-claude", request, Say::Text(GOOD)).header("request-id", "req_1")
    });
    let reply = ask(&client("vertex-claude", &server)).await.unwrap();
    assert_eq!(reply.id.as_deref(), Some("msg_1"));

    let server = fake::start("bedrock", [GOOD]);
    let reply = ask(&client("bedrock", &server)).await.unwrap();
    assert_eq!(reply.id.as_deref(), Some("request-1"));
}
