//! `provider/model` and the environment. Each case runs in a process of its own, since a test may
//! not change the variables of a process with other threads.

use repair_core::Extractor;
use repair_core::provider::Client;
use repair_tests::server::{Response, Server};
use tokio::process::Command;

use crate::providers::common::{Crate, DOCUMENT, GOOD, KEY, model_name, value_of};
use crate::providers::fake::{self, Say};

/// With `EXTRACT_WITH` it extracts, and with `DESCRIBE` it only shows the client.
#[tokio::test]
#[ignore = "the other tests here run it"]
async fn child() {
    if let Ok(name) = std::env::var("DESCRIBE") {
        println!(
            "{:?}",
            Client::from_env(&name).map_err(|error| error.to_string())
        );
    }
    if let Ok(name) = std::env::var("EXTRACT_WITH") {
        let outcome = Extractor::for_model(&name)
            .unwrap()
            .extract::<Crate>(DOCUMENT)
            .await;
        println!("{:?}", value_of(outcome.unwrap()));
    }
}

async fn output_with(variables: &[(&str, &str)]) -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([
        "--exact",
        "providers::environment::child",
        "--ignored",
        "--nocapture",
    ]);
    let output = command.env_clear().envs(variables.iter().copied()).output();
    let output = output.await.unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
async fn each_provider_is_set_up_by_its_usual_variables() {
    let setups = [
        ("anthropic", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", ""),
        ("openai", "OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"),
        ("gemini", "GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", ""),
        ("gemini", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "/"),
        ("ollama", "OLLAMA_API_KEY", "OLLAMA_HOST", ""),
        (
            "openai-responses",
            "OPENAI_API_KEY",
            "OPENAI_BASE_URL",
            "/v1",
        ),
        (
            "azure",
            "AZURE_OPENAI_API_KEY",
            "AZURE_OPENAI_ENDPOINT",
            "/",
        ),
        (
            "openrouter",
            "OPENROUTER_API_KEY",
            "OPENROUTER_BASE_URL",
            "/v1",
        ),
    ];
    for (provider, key_name, url_name, suffix) in setups {
        let (server, proxy) = (
            fake::start(provider, [Say::Text(GOOD)]),
            Server::script([Response::reset()]),
        );
        let output = output_with(&[
            ("EXTRACT_WITH", &format!("{provider}/some-model")),
            // As read from a file with Windows line ends.
            (key_name, &format!("{KEY}\r")),
            (url_name, &format!("{}{suffix}", server.url())),
            ("HTTP_PROXY", proxy.url()),
        ])
        .await;
        assert!(output.contains("Crate { number: 7, kg: 40 }"));
        let lookups = if provider == "ollama" { 2 } else { 0 };
        assert_eq!((server.calls(), proxy.calls()), (1 + lookups, 0));
    }
}

#[tokio::test]
async fn each_cloud_is_set_up_by_its_usual_variables() {
    let google = [
        ("GOOGLE_CLOUD_PROJECT", "some-project"),
        ("GOOGLE_CLOUD_LOCATION", "us-east5"),
        ("CLOUDSDK_AUTH_ACCESS_TOKEN", KEY),
    ];
    let anthropic = [
        ("ANTHROPIC_VERTEX_PROJECT_ID", "some-project"),
        ("CLOUD_ML_REGION", "us-east5"),
        ("GOOGLE_CLOUD_LOCATION", "global"),
        ("GOOGLE_OAUTH_ACCESS_TOKEN", KEY),
    ];
    let amazon = [("AWS_BEARER_TOKEN_BEDROCK", KEY)];
    for (provider, url_name, variables) in [
        ("bedrock", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", &amazon[..]),
        ("vertex-gemini", "GOOGLE_VERTEX_BASE_URL", &google),
        ("vertex-claude", "ANTHROPIC_VERTEX_BASE_URL", &google),
        ("vertex-claude", "ANTHROPIC_VERTEX_BASE_URL", &anthropic),
    ] {
        let (server, name) = (fake::start(provider, [GOOD]), model_name(provider));
        let own = [("EXTRACT_WITH", &*name), (url_name, server.url())];
        let output = output_with(&[&own, variables].concat()).await;
        assert!(output.contains("Crate { number: 7, kg: 40 }"));
        assert_eq!(server.calls(), 1);
    }
}

#[tokio::test]
async fn a_cloud_names_the_variable_that_it_lacks() {
    let (region, project) = (("AWS_DEFAULT_REGION", "eu"), ("GOOGLE_CLOUD_PROJECT", "p"));
    for (name, variable, lack) in [
        ("bedrock/m", project, "set AWS_REGION"),
        ("bedrock/m", region, "set AWS_BEARER_TOKEN_BEDROCK"),
        ("bedrock/m", ("AWS_REGION", "a.b/"), "AWS_REGION may have"),
        ("vertex/m", region, "set GOOGLE_CLOUD_PROJECT"),
        ("vertex/m", project, "set GOOGLE_CLOUD_LOCATION"),
    ] {
        let output = output_with(&[("DESCRIBE", name), variable]).await;
        assert!(output.contains(lack), "{output}");
    }
}

#[tokio::test]
async fn an_anthropic_workspace_is_sent_as_its_header() {
    let server = fake::start("anthropic", [Say::Text(GOOD)]);
    output_with(&[
        ("EXTRACT_WITH", "anthropic/some-model"),
        ("ANTHROPIC_BASE_URL", server.url()),
        ("ANTHROPIC_API_KEY", KEY),
        ("ANTHROPIC_WORKSPACE_ID", "wrkspc_1"),
    ])
    .await;
    let request = server.requests().remove(0);
    assert_eq!(request.header("anthropic-workspace-id"), Some("wrkspc_1"));
}

#[tokio::test]
async fn a_compatible_server_needs_no_key() {
    let server = Server::script([Response::openai(GOOD)]);
    output_with(&[
        ("EXTRACT_WITH", "openai/local"),
        ("OPENAI_BASE_URL", server.url()),
        ("OPENAI_API_KEY", ""),
        ("OPENAI_PROJECT_ID", "p1"),
    ])
    .await;
    let request = server.requests().remove(0);
    assert_eq!(request.header("authorization"), None);
    assert_eq!(request.header("openai-project"), Some("p1"));
}

#[tokio::test]
async fn an_anthropic_token_is_sent_as_a_bearer() {
    let server = Server::script([Response::anthropic(GOOD)]);
    output_with(&[
        ("EXTRACT_WITH", "anthropic/m"),
        ("ANTHROPIC_BASE_URL", server.url()),
        ("ANTHROPIC_AUTH_TOKEN", "token"),
    ])
    .await;
    let request = server.requests().remove(0);
    assert_eq!(request.header("authorization"), Some("Bearer token"));
    assert_eq!(request.header("x-api-key"), None);
}

#[tokio::test]
async fn a_missing_key_or_a_bad_address_names_its_variable() {
    for provider in ["anthropic", "openai", "gemini", "openrouter"] {
        let variable = format!("{}_API_KEY", provider.to_uppercase());
        let output = output_with(&[("DESCRIBE", &format!("{provider}/m")), (&variable, " ")]).await;
        assert!(
            output.contains("no API key") && output.contains(&variable),
            "{output}"
        );
    }
    let output = output_with(&[("DESCRIBE", "openai/m"), ("OPENAI_BASE_URL", "box:80")]).await;
    assert!(output.contains("OPENAI_BASE_URL is not a URL"), "{output}");
    let output = output_with(&[("DESCRIBE", "azure/m")]).await;
    assert!(output.contains("set AZURE_OPENAI_ENDPOINT"), "{output}");
}

#[tokio::test]
async fn ollama_host_is_read_as_ollama_reads_it() {
    let hosts = [
        ("", "http://127.0.0.1:11434/v1"),
        ("0.0.0.0", "http://127.0.0.1:11434/v1"),
        (":8000", "http://127.0.0.1:8000/v1"),
        ("box", "http://box:11434/v1"),
        ("box:80", "http://box/v1"),
        ("[::1]:8000", "http://[::1]:8000/v1"),
        ("https://box/", "https://box/v1"),
    ];
    for (host, address) in hosts {
        let output = output_with(&[("DESCRIBE", "ollama/m"), ("OLLAMA_HOST", host)]).await;
        assert!(output.contains(&format!("{address:?}")), "{output}");
    }
}

#[test]
fn an_unknown_provider_is_named_beside_the_known_ones() {
    let refusal = |name| Extractor::for_model(name).unwrap_err().to_string();
    let known = "anthropic, openai, gemini, ollama, openrouter";
    assert!(
        refusal("acme/m").contains("unknown provider `acme`") && refusal("acme/m").contains(known)
    );
    for name in ["gpt-6-luna", "openai/", ""] {
        assert!(refusal(name).contains("provider/model"), "{name}");
    }
}
