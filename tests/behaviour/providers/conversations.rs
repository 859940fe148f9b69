//! Repair conversations for every provider and mode, plain and streamed.

use repair_core::provider::{Fault, Model};
use repair_core::{
    Code, Document, Extractable, History, Mode, Outcome, Part, Repair, Settings, Status, Step,
    Usage,
};
use repair_tests::server::{Response, Server};
use serde_json::{Value, json};

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, MODES, client, converse, model_name, value_of,
};
use crate::providers::fake::{self, PROVIDERS, Say, protocol_of};

const WORSE: &str = r#"{"number":7,"kg":5000}"#;

fn every_way() -> impl Iterator<Item = (&'static str, Mode, bool)> {
    let in_modes = |provider| MODES.map(|mode| (provider, mode));
    let pairs = PROVIDERS.into_iter().flat_map(in_modes);
    pairs.flat_map(|(provider, mode)| [false, true].map(|streamed| (provider, mode, streamed)))
}

/// The outcome, and the bodies of the requests.
async fn run(
    (provider, mode, is_streamed): (&'static str, Mode, bool),
    settings: Settings,
    answers: impl IntoIterator<Item = impl Into<Say>>,
) -> (Outcome<Crate>, Vec<String>) {
    println!("{provider}, {mode}, streamed: {is_streamed}");
    let server = fake::start(provider, answers);
    let repair = Repair::with_settings(DOCUMENT, settings);
    let outcome = converse(&client(provider, &server).mode(mode), repair, is_streamed).await;
    let requests = server.requests().into_iter();
    (outcome, requests.map(|request| request.body).collect())
}

#[tokio::test]
async fn a_repair_carries_the_document_the_reply_and_the_issues() {
    for way in every_way() {
        let (outcome, bodies) = run(way, Settings::new(), [BAD, WORSE, GOOD]).await;
        let attempts = outcome.transcript().attempts();
        let replies: Vec<_> = attempts.iter().map(|attempt| &attempt.reply).collect();
        let texts: Vec<_> = replies.iter().map(|reply| reply.text.as_str()).collect();
        assert_eq!(texts, [BAD, WORSE, GOOD]);
        assert!(replies.iter().all(|reply| reply.mode == way.1));
        assert_eq!(replies[0].model, Some(model_name(way.0)));
        assert!(bodies[2].contains(DOCUMENT));
        assert_eq!(bodies[2].matches("[out_of_range]").count(), 2);

        let usage = outcome.transcript().usage();
        assert_eq!((usage.input_tokens, usage.output_tokens), (300, 60));
        let details = match protocol_of(way.0) {
            "ollama" => [0, 0, 0],
            "anthropic" => [90, 30, 15],
            "bedrock" => [90, 30, 0],
            _ => [90, 0, 15],
        };
        let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
        assert_eq!([read, written, usage.reasoning_tokens], details);
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn thinking_and_tool_calls_are_echoed() {
    for way in every_way() {
        let (_, bodies) = run(way, Settings::new(), [BAD, GOOD]).await;
        let marks: &[&str] = match (protocol_of(way.0), way.1, way.2) {
            ("anthropic" | "bedrock", Mode::Tool, _) => {
                &["signed-", r#""input":{"number":7,"kg":4000}"#]
            }
            ("anthropic" | "bedrock", ..) => &["signed-"],
            ("gemini", Mode::Tool, _) => &["thoughtSignature", r#""args":{"number":7,"kg":4000}"#],
            ("gemini", ..) => &[r#""thought":true"#],
            ("ollama", Mode::Tool, _) => &["thinking", r#""arguments":{"number":7,"kg":4000}"#],
            ("openai-responses", Mode::Tool, _) => &["encrypted_content", "function_call_output"],
            ("openai-responses", ..) => &["encrypted_content", "final_answer"],
            (_, Mode::Tool, _) => &[
                "tool_call_id",
                r#""arguments":"{\"number\":7,\"kg\":4000}""#,
            ],
            _ => &[r#"{"role":"assistant","content":"{\"number\":7,\"kg\":4000}"}"#],
        };
        assert!(
            marks.iter().all(|mark| bodies[1].contains(mark)),
            "{}",
            bodies[1]
        );
    }
}

#[tokio::test]
async fn every_tool_call_gets_a_result_and_none_is_picked_for_passing() {
    for way in every_way().filter(|way| way.1 == Mode::Tool) {
        let answers = [Say::Both(BAD, GOOD), Say::Value(GOOD)];
        let (outcome, bodies) = run(way, Settings::new(), answers).await;
        let issues = &outcome.transcript().attempts()[0].issues;
        assert_eq!(issues.iter().next().unwrap().code(), Code::Ambiguous);
        assert_eq!(bodies[1].matches("[ambiguous]").count(), 2);
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_blank_reply_is_not_sent_back() {
    for way in every_way() {
        for blank in [Say::Nothing, Say::Text(""), Say::Text(" \n")] {
            for answers in [
                vec![blank, GOOD.into()],
                vec![BAD.into(), blank, GOOD.into()],
            ] {
                let calls = answers.len();
                let (outcome, bodies) = run(way, Settings::new(), answers).await;
                assert_eq!((value_of(outcome), bodies.len()), (CRATE, calls));
            }
        }
    }
}

#[tokio::test]
async fn text_is_taken_in_any_mode() {
    for way in every_way() {
        let (outcome, _) = run(way, Settings::new(), [Say::Text(BAD), Say::Text(GOOD)]).await;
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_call_with_broken_arguments_goes_back_as_text() {
    for way in every_way().filter(|way| way.0.starts_with("openai") && way.1 == Mode::Tool) {
        let (outcome, bodies) = run(way, Settings::new(), [r#"{"number":7,"kg":}"#, GOOD]).await;
        assert!(bodies[1].contains(r#""content":"{\"number\":7,\"kg\":}""#));
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_short_history_keeps_no_signature_of_a_longer_one() {
    for way in every_way() {
        let settings = Settings::new().history(History::Latest);
        let (outcome, bodies) = run(way, settings, [BAD, WORSE, GOOD]).await;
        assert!(bodies[2].contains("5000") && !bodies[2].contains("4000"));
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_patch_is_unconstrained_in_a_legal_conversation() {
    #[derive(Debug, Extractable)]
    struct Cargo {
        crates: Vec<Crate>,
    }
    let crates = format!("{{\"crates\":[{BAD}{}]}}", format!(",{GOOD}").repeat(20));
    let crates = &*crates.leak();
    for (provider, mode, is_streamed) in every_way() {
        let server = fake::start(provider, [crates, r#"{"crates.0.kg":40}"#]);
        let repair = Repair::<Cargo>::with_settings(DOCUMENT, Settings::new().patch_above(100));
        let outcome = converse(&client(provider, &server).mode(mode), repair, is_streamed).await;

        let attempt = &outcome.transcript().attempts()[1];
        assert_eq!(
            (attempt.patched.len(), attempt.reply.mode),
            (1, Mode::Prompt)
        );
        let body = server.requests().remove(1).body;
        assert!(!body.contains("json_schema") && !body.contains("responseJsonSchema"));
        // Ollama cannot be told not to call a tool that it has.
        let keeps_tool = mode == Mode::Tool && provider != "ollama";
        assert_eq!(body.contains(r#""tools""#), keeps_tool);
        assert_eq!(value_of(outcome).crates[0], CRATE);
    }
}

#[tokio::test]
async fn another_models_reply_is_echoed_as_text() {
    for (first, second) in PROVIDERS
        .into_iter()
        .flat_map(|a| PROVIDERS.map(|b| (a, b)))
    {
        let (server, other) = (fake::start(first, [BAD]), fake::start(second, [GOOD]));
        let repair = Repair::<Crate>::new(DOCUMENT);
        let model = client(first, &server).mode(Mode::Tool);
        let reply = model.complete(repair.request()).await.unwrap();
        let Step::Ask(repair) = repair.reply(reply) else {
            panic!("the reply needs a repair");
        };
        let outcome = converse(&client(second, &other), repair, false).await;
        let body = other.requests().remove(0).body;
        assert!(body.contains(&json!(BAD).to_string()), "{body}");
        assert!(
            !body.contains("ignature") && !body.contains("call_"),
            "{body}"
        );
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_cut_off_reply_is_asked_for_again_with_a_larger_cap() {
    for way in every_way() {
        // Even when what was cut off happens to be whole JSON.
        let settings = Settings::new().max_tokens(100);
        let (outcome, bodies) = run(way, settings, [Say::Cut(GOOD), Say::Value(GOOD)]).await;
        assert_eq!(bodies[1], bodies[0].replace("\":100", "\":400"));
        assert_ne!(bodies[1], bodies[0]);
        assert_eq!(outcome.transcript().usage().output_tokens, 40);
        assert_eq!(value_of(outcome), CRATE);
    }
}

#[tokio::test]
async fn a_refusal_ends_the_loop_with_its_reason() {
    for way in every_way().filter(|way| way.0 != "ollama") {
        let (outcome, bodies) = run(way, Settings::new(), [Say::Refusal]).await;
        let case = outcome.case().unwrap();
        assert_eq!((case.status, bodies.len()), (Status::Refused, 1));
        assert!(case.reason.contains("No."), "{}", case.reason);
    }
}

#[tokio::test]
async fn tool_arguments_keep_their_digits_order_and_repeated_keys() {
    let arguments = r#"{"z":0.10,"kg":340282366920938463463374607431768211455,"kg":1e999}"#;
    for way in every_way().filter(|way| way.1 == Mode::Tool) {
        let (outcome, _) = run(way, Settings::new().max_attempts(1), [arguments]).await;
        assert_eq!(outcome.transcript().attempts()[0].reply.text, arguments);
    }
}

#[tokio::test]
async fn images_and_pdfs_are_sent_in_each_providers_form() {
    let parts = [Part::image("image/png", *b"PNG"), Part::pdf(*b"PDF")];
    let document = Document::from_iter(parts);
    let base64 =
        |media_type, data| json!({"type": "base64", "media_type": media_type, "data": data});
    let file = json!({"filename": "document.pdf", "file_data": "data:application/pdf;base64,UERG"});
    let forms: [(_, _, Value); 5] = [
        (
            "anthropic",
            "/messages/0/content",
            json!([
                {"type": "image", "source": base64("image/png", "UE5H")},
                {"type": "document", "source": base64("application/pdf", "UERG")},
            ]),
        ),
        (
            "openai",
            "/messages/1/content",
            json!([
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,UE5H"}},
                {"type": "file", "file": file},
            ]),
        ),
        (
            "openai-responses",
            "/input/0/content",
            json!([
                {"type": "input_image", "image_url": "data:image/png;base64,UE5H", "detail": "auto"},
                {"type": "input_file", "filename": file["filename"], "file_data": file["file_data"]},
            ]),
        ),
        (
            "bedrock",
            "/messages/0/content",
            json!([
                {"image": {"format": "png", "source": {"bytes": "UE5H"}}},
                {"document": {"format": "pdf", "name": "Document 1", "source": {"bytes": "UERG"}}},
                {"text": "The document is attached."},
            ]),
        ),
        (
            "gemini",
            "/contents/0/parts",
            json!([
                {"inlineData": {"mimeType": "image/png", "data": "UE5H"}},
                {"inlineData": {"mimeType": "application/pdf", "data": "UERG"}},
            ]),
        ),
    ];
    for (provider, pointer, form) in forms {
        let server = fake::start(provider, [BAD, GOOD]);
        let repair = Repair::<Crate>::new(&document);
        assert_eq!(
            value_of(converse(&client(provider, &server), repair, false).await),
            CRATE
        );
        assert_eq!(server.requests()[1].json().pointer(pointer), Some(&form));
    }

    let server = fake::start("ollama", [GOOD]);
    let repair = Repair::<Crate>::new(document);
    let error = client("ollama", &server)
        .complete(repair.request())
        .await
        .unwrap_err();
    assert!(error.message().contains("no PDFs") && server.calls() == 0);
    let repair = Repair::<Crate>::new(Part::image("image/png", *b"PNG"));
    value_of(converse(&client("ollama", &server), repair, false).await);
    assert_eq!(
        server.requests()[0].json()["messages"][1]["images"],
        json!(["UE5H"])
    );
}

#[tokio::test]
async fn a_document_that_an_old_ollama_dropped_is_an_overflow() {
    let reply = |text, input| {
        let message = json!({"content": text});
        let response = json!({"message": message, "done": true, "prompt_eval_count": input, "eval_count": 500});
        Response::json(200, response)
    };
    let server = Server::script([reply(BAD, 3800), reply(GOOD, 700)]);
    let extractor = crate::providers::common::extractor(client("ollama", &server));
    let error = extractor.extract::<Crate>(DOCUMENT).await.unwrap_err();
    assert_eq!(error.model_error().unwrap().fault(), Fault::ContextOverflow);
    assert_eq!(error.usage(), Usage::new(4500, 1000));
}

#[tokio::test]
async fn a_first_request_that_an_old_ollama_cut_is_an_overflow() {
    let reply = json!({"message": {"content": GOOD}, "done": true, "prompt_eval_count": 4096});
    let server = Server::script([Response::json(200, reply)]);
    let call = async |words| {
        let repair = Repair::<Crate>::new("crate ".repeat(words));
        client("ollama", &server).complete(repair.request()).await
    };
    assert_eq!(call(3900).await.unwrap().text, GOOD);
    assert_eq!(
        call(4100).await.unwrap_err().fault(),
        Fault::ContextOverflow
    );
}
