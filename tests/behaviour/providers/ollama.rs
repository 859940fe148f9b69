//! Four protocols against a real Ollama on its usual port, with a model named `granite` or as `REPAIR_OLLAMA_MODEL` says:
//!
//! `cargo test -p repair-tests --test behaviour providers::ollama:: -- --ignored --test-threads 1 --nocapture`

use std::collections::BTreeMap;

use repair_core::provider::{Client, Fault, Model};
use repair_core::{Extractable, Mode, Repair, Settings, Step, Stop, Token};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, ask, ask_streamed, converse, value_of,
};

const URL: &str = "http://127.0.0.1:11434";

fn named(provider: &str, model: &str) -> Client {
    let url = if provider.starts_with("openai") {
        format!("{URL}/v1")
    } else {
        URL.to_owned()
    };
    let client = Client::new(&format!("{provider}/{model}")).unwrap();
    client.base_url(&url).unwrap().body_field("temperature", 0)
}

fn clients() -> [Client; 4] {
    let model = std::env::var("REPAIR_OLLAMA_MODEL").unwrap_or_else(|_| "granite".to_owned());
    ["ollama", "openai", "openai-responses", "anthropic"].map(|provider| named(provider, &model))
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn plain_and_streamed_calls_give_the_record() {
    for client in clients() {
        let (plain, (streamed, pieces)) =
            (ask(&client).await.unwrap(), ask_streamed(&client).await);
        let streamed = streamed.unwrap();
        assert!(pieces.len() > 1 && pieces.concat() == streamed.text);
        for reply in [plain, streamed] {
            println!("{}: {:?} {:?}", client.name(), reply.text, reply.usage);
            assert!(reply.usage.input_tokens > 0 && reply.usage.output_tokens > 0);
            let Step::Done(outcome) = Repair::<Crate>::new(DOCUMENT).reply(reply) else {
                panic!("the reply is not valid");
            };
            assert_eq!(value_of(outcome).kg, 40);
        }
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn feedback_repairs_a_wrong_reply() {
    for (client, is_streamed) in clients().into_iter().zip([false, true, true, true]) {
        let Step::Ask(repair) = Repair::<Crate>::new(DOCUMENT).reply(BAD) else {
            panic!("the reply needs a repair");
        };
        assert_eq!(
            value_of(converse(&client, repair, is_streamed).await),
            CRATE
        );
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_tool_call_is_repaired_through_its_result() {
    #[derive(Debug, Extractable)]
    #[extract(validate = in_kilograms)]
    struct Parcel {
        weight: u32,
    }
    fn in_kilograms(parcel: &Parcel) -> Result<(), String> {
        let is_right = parcel.weight < 1000;
        is_right
            .then_some(())
            .ok_or("weight must be in kilograms, not grams".into())
    }
    for (client, is_streamed) in clients().into_iter().zip([false, true, true]) {
        let repair = Repair::<Parcel>::new("The parcel weighs 4000 g.");
        let outcome = converse(&client.mode(Mode::Tool), repair, is_streamed).await;
        let attempts = outcome.transcript().attempts();
        for reply in attempts.iter().map(|attempt| &attempt.reply) {
            println!(
                "{:?} {:?} {:?} {:?}",
                reply.model, reply.text, reply.usage, reply.opaque
            );
        }
        let first = attempts[0].reply.opaque.as_ref().unwrap();
        assert!(attempts.len() > 1 && first.contains(r#""name":"record""#));
        assert_eq!(value_of(outcome).weight, 4);
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn the_tokens_spell_the_reply() {
    let mut request = Repair::<Crate>::new(DOCUMENT).request().clone();
    request.log_probabilities = true;
    for client in clients().into_iter().take(3) {
        let plain = client.complete(&request).await;
        for reply in [plain, client.stream(&request, &mut |_| {}).await] {
            let reply = reply.unwrap();
            let spelled: Vec<_> = reply
                .tokens
                .iter()
                .flat_map(Token::bytes)
                .copied()
                .collect();
            println!("{}: {} tokens", client.name(), reply.tokens.len());
            // Ollama 0.24.0 has none on its Responses endpoint.
            if !client.name().starts_with("openai-responses") {
                assert_eq!(
                    String::from_utf8(spelled).unwrap().trim(),
                    reply.text.trim()
                );
                assert!(
                    reply
                        .tokens
                        .iter()
                        .all(|token| token.alternatives().len() == 5)
                );
            }
        }
    }
}

/// Just over the default window of 4,096 tokens, with the record's values at its start.
fn long_document() -> Repair<Crate> {
    let filler = "The yard was swept and the gate was oiled.\n".repeat(320);
    Repair::new(format!("{DOCUMENT}\n{filler}"))
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_document_past_a_fixed_window_is_refused() {
    let [client, ..] = clients();
    let (client, repair) = (client.window(4096), long_document());
    let error = client.complete(repair.request()).await.unwrap_err();
    assert_eq!(error.fault(), Fault::ContextOverflow, "{error}");
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn a_document_past_the_default_window_is_read_whole() {
    let ([client, ..], repair) = (clients(), long_document());
    let reply = client.complete(repair.request()).await.unwrap();
    println!("{:?} {:?}", reply.usage, client.context_window().await);
    assert!(reply.usage.input_tokens > 4096);
    // The weight shows that the start was not cut. A small model may misread the rest.
    assert_eq!(Crate::from_reply(&reply.text).unwrap().value.kg, CRATE.kg);
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn the_token_cap_is_obeyed_and_reported() {
    let repair = Repair::<Crate>::with_settings(DOCUMENT, Settings::new().max_tokens(3));
    for client in clients().map(|client| client.mode(Mode::Prompt)) {
        let plain = client.complete(repair.request()).await;
        for reply in [plain, client.stream(repair.request(), &mut |_| {}).await] {
            let reply = reply.unwrap();
            assert_eq!((reply.stop, reply.usage.output_tokens), (Stop::TokenCap, 3));
        }
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn an_unknown_model_is_a_lasting_fault() {
    for provider in ["ollama", "anthropic"] {
        let error = ask(&named(provider, "no-such-model")).await.unwrap_err();
        assert_eq!(error.fault(), Fault::Configuration);
        assert!(error.message().contains("no-such-model"), "{error}");
    }
}

#[tokio::test]
#[ignore = "needs Ollama"]
async fn the_grammar_takes_the_dialect() {
    #[derive(Debug, Extractable)]
    #[serde(tag = "by")]
    enum Carrier {
        Ship,
        Rail,
    }
    #[derive(Debug, Extractable)]
    struct Load {
        #[extract(regex = r"^\d+$")]
        crate_id: Option<String>,
        carrier: Option<Carrier>,
        counts: BTreeMap<String, u8>,
    }
    let [client, ..] = clients();
    let repair = Repair::<Vec<Load>>::with_settings(
        "One load: crate 7 goes by ship with 3 pumps.",
        Settings::new().max_tokens(150),
    );
    let reply = client.complete(repair.request()).await.unwrap();
    println!("{}", reply.text);
    let loads: serde_json::Value = serde_json::from_str(&reply.text).unwrap();
    assert_eq!(reply.mode, Mode::Native);
    assert!(loads[0].get("counts").is_some());
}
