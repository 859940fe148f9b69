//! Sends every kind of body to the hosted providers' fakes, for `tests/system/sdk-types` to judge.

use repair_core::provider::{Client, Model};
use repair_core::{Document, Extractable, Mode, Part, Repair, Settings};
use repair_tests::bodies;
use repair_tests::server::{Response, Server};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, KEY, MODES, ask, client, converse, refusal, value_of,
};
use crate::providers::fake::{self, PROVIDERS, Say};

#[derive(Debug, Extractable)]
struct Cargo {
    crates: Vec<Crate>,
}

fn keep_all(provider: &str, server: &Server) {
    for request in server.requests() {
        bodies::keep(provider, &request.path, &request.body);
    }
}

/// Answers `first` to a first attempt, and `then` to a repair or a second reading.
fn repairing(provider: &'static str, first: &'static str, then: &'static str) -> Server {
    Server::start(move |request| {
        let says = |words| request.body.contains(words);
        let is_later = says("[out_of_range]") || says("Which of these");
        let say = Say::Value(if is_later { then } else { first });
        if request.path.ends_with("/responses") {
            return fake::answer("openai-responses", request, say);
        }
        fake::answer(provider, request, say)
    })
}

fn every_way() -> impl Iterator<Item = (&'static str, Mode)> {
    let hosted = PROVIDERS.into_iter().filter(|&it| it != "ollama");
    hosted.flat_map(|provider| MODES.map(|mode| (provider, mode)))
}

#[tokio::test]
async fn a_record_is_repaired_from_text_an_image_and_pdfs() {
    let documents = [
        Document::from(DOCUMENT),
        Document::from(DOCUMENT).with_part(Part::image("image/png", *b"PNG")),
        Document::from_iter([Part::pdf(*b"PDF"), Part::pdf(*b"PDF 2")]),
    ];
    for (provider, mode) in every_way() {
        let server = repairing(provider, BAD, GOOD);
        let client = client(provider, &server).mode(mode);
        for (document, is_streamed) in documents.iter().flat_map(|it| [(it, false), (it, true)]) {
            let outcome = converse(&client, Repair::<Crate>::new(document), is_streamed).await;
            assert_eq!(outcome.transcript().attempts().len(), 2);
            assert_eq!(value_of(outcome), CRATE);
        }
        keep_all(provider, &server);
    }
}

#[tokio::test]
async fn a_record_is_patched_with_a_cached_prompt_and_log_probabilities() {
    let crates = format!("{{\"crates\":[{BAD}{}]}}", format!(",{GOOD}").repeat(20));
    let crates = &*crates.leak();
    for (provider, mode) in every_way() {
        let server = repairing(provider, crates, r#"{"crates.0.kg":40}"#);
        let client = client(provider, &server).mode(mode).cache_prompt(true);
        let repair = Repair::<Cargo>::with_settings(DOCUMENT, Settings::new().patch_above(100));
        let mut scored = repair.request().clone();
        scored.log_probabilities = true;
        client.complete(&scored).await.unwrap();
        let cargo = value_of(converse(&client, repair, false).await);
        assert_eq!(cargo.crates[0], CRATE);
        keep_all(provider, &server);
    }
}

#[tokio::test]
async fn some_models_and_refusals_bring_fields_of_their_own() {
    let new_cap = "Use 'max_completion_tokens' instead.";
    for (name, first_refusal, field) in [
        ("openai/gpt-6-luna", new_cap, "max_completion_tokens"),
        ("openai/gpt-6-luna", "", "prompt_cache_breakpoint"),
        ("openai-responses/gpt-6-luna", "", "prompt_cache_breakpoint"),
        ("openrouter/openai/gpt-6-luna", "", "prompt_cache_options"),
        ("openrouter/anthropic/claude-opus-5-5", "", "cache_control"),
    ] {
        let server = Server::script([refusal(400, first_refusal), Response::reset()]);
        let client = Client::new(name).unwrap().base_url(server.url()).unwrap();
        let client = client.api_key(KEY).unwrap().cache_prompt(true);
        ask(&client).await.unwrap_err();
        let body = server.requests().pop().unwrap().body;
        assert!(body.contains(field), "{body}");
        keep_all(name.split('/').next().unwrap(), &server);
    }
}
