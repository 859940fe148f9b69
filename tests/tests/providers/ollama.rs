//! The OpenAI and Anthropic clients against a real Ollama on its usual port, with a model named
//! `smollm2` or as `REPAIR_OLLAMA_MODEL` says:
//!
//! `cargo test -p repair-tests --test providers ollama:: -- --ignored --test-threads 1 --nocapture`

use std::collections::BTreeMap;

use repair_core::provider::{Client, Fault, Model};
use repair_core::{Extractable, Mode, Repair, Settings, Step, Stop};

use crate::common::{BAD, CRATE, Crate, DOCUMENT, ask, ask_streamed, converse, value_of};

const URL: &str = "http://127.0.0.1:11434";

fn named(provider: &str, model: &str) -> Client {
    let url = if provider == "openai" {
        format!("{URL}/v1")
    } else {
        URL.to_owned()
    };
    let client = Client::new(&format!("{provider}/{model}")).unwrap();
    client.base_url(&url).unwrap().body_field("temperature", 0)
}

fn clients() -> [Client; 3] {
    let model = std::env::var("REPAIR_OLLAMA_MODEL").unwrap_or_else(|_| "smollm2".to_owned());
    ["ollama", "openai", "anthropic"].map(|provider| named(provider, &model))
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
    for (client, is_streamed) in clients().into_iter().zip([false, true, true]) {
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
