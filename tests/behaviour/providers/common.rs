use std::time::Duration;

use repair_core::provider::{Client, Model, ModelError, Retries};
use repair_core::{Extractable, Extractor, Mode, Outcome, Repair, Reply, Step};
use repair_tests::server::{Response, Server};
use serde_json::json;

pub const KEY: &str = "sk-test-0123456789";
pub const MODES: [Mode; 3] = [Mode::Prompt, Mode::Native, Mode::Tool];

pub const DOCUMENT: &str = "crate 7 weighs 40 kg";
pub const BAD: &str = r#"{"number":7,"kg":4000}"#;
pub const GOOD: &str = r#"{"number":7,"kg":40}"#;

#[derive(Debug, PartialEq, Extractable)]
pub struct Crate {
    pub number: u32,
    #[extract(range = 1..=100)]
    pub kg: u32,
}

pub const CRATE: Crate = Crate { number: 7, kg: 40 };

pub fn model_name(provider: &str) -> String {
    match provider {
        "bedrock" => "bedrock/us.anthropic.claude-some-model-v1:0".to_owned(),
        "vertex-claude" => "vertex/claude-some-model".to_owned(),
        "vertex-gemini" => "vertex/some-model".to_owned(),
        _ => format!("{provider}/some-model"),
    }
}

pub fn client(provider: &str, server: &Server) -> Client {
    let url = match provider {
        "openai" | "openai-responses" | "openrouter" => format!("{}/v1", server.url()),
        _ => server.url().to_owned(),
    };
    let client = Client::new(&model_name(provider)).unwrap();
    let client = client.base_url(&url).unwrap().api_key(KEY).unwrap();
    match provider {
        // Or its first requests would ask for the window.
        "ollama" => client.window(8192),
        "vertex-claude" | "vertex-gemini" => {
            let client = client.project("some-project").unwrap();
            client.region("us-east5").unwrap()
        }
        _ => client,
    }
}

pub fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"error": {"message": message}}))
}

/// An extractor that retries twice and hardly waits.
pub fn extractor(model: impl Model + 'static) -> Extractor {
    Extractor::new(model).retries(Retries::new(2).first_wait(Duration::from_millis(1)))
}

/// One call for a [`Crate`].
pub async fn ask(model: &impl Model) -> Result<Reply, ModelError> {
    let repair = Repair::<Crate>::new(DOCUMENT);
    model.complete(repair.request()).await
}

/// One streamed call for a [`Crate`], with the pieces that it gave.
pub async fn ask_streamed(model: &impl Model) -> (Result<Reply, ModelError>, Vec<String>) {
    let (repair, mut pieces) = (Repair::<Crate>::new(DOCUMENT), Vec::new());
    let mut on_text = |piece: &str| pieces.push(piece.to_owned());
    (model.stream(repair.request(), &mut on_text).await, pieces)
}

/// The error of one call to a server that gives `response`.
pub async fn error_from(provider: &str, response: Response) -> ModelError {
    let server = Server::script([response]);
    ask(&client(provider, &server)).await.unwrap_err()
}

/// Runs the loop with no retries, so that a refused request fails the test with its reason.
pub async fn converse<T: Extractable>(
    model: &impl Model,
    mut repair: Repair<T>,
    is_streamed: bool,
) -> Outcome<T> {
    loop {
        let reply = if is_streamed {
            model.stream(repair.request(), &mut |_| {}).await
        } else {
            model.complete(repair.request()).await
        };
        match repair.reply(reply.unwrap_or_else(|error| panic!("{}: {error}", model.name()))) {
            Step::Ask(next) => repair = next,
            Step::Done(outcome) => return outcome,
        }
    }
}

#[track_caller]
pub fn value_of<T: std::fmt::Debug>(outcome: Outcome<T>) -> T {
    match outcome {
        Outcome::Valid(done) => done.value,
        other => panic!("not valid: {other:#?}"),
    }
}
