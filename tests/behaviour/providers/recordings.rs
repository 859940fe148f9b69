//! The models for users' tests: scripted, recording and replaying.

use std::fs;

use repair_core::provider::{BoxFuture, Fault, Model, ModelError, Recorder, Recording, Scripted};
use repair_core::{Document, Extractor, Part, Reply, Request, Status, Token};
use repair_tests::statement::{Row, print, rows};
use tempfile::NamedTempFile;

use crate::providers::common::{
    BAD, CRATE, Crate, DOCUMENT, GOOD, KEY, ask, ask_streamed, client, value_of,
};
use crate::providers::fake;

const VERSION_1: &str = include_str!("fixtures/recording-v1.jsonl");

fn replay_of(text: impl AsRef<[u8]>) -> Result<Recording, ModelError> {
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    Recording::open(&file)
}

#[tokio::test]
async fn a_script_is_played_in_order_and_then_runs_out() {
    let model = Scripted::new([BAD, "Łódź, Łódź, Łódź"]);
    assert_eq!(ask(&model).await.unwrap().text, BAD);
    let (reply, pieces) = ask_streamed(&model).await;
    assert!(pieces.len() > 1 && pieces.concat() == reply.unwrap().text);
    let error = ask(&model).await.unwrap_err();
    assert!(error.message().contains("call 3") && !error.is_passing());
    assert!(model.requests()[0].turns[0].text().contains(DOCUMENT));
}

#[tokio::test]
async fn an_own_model_can_be_boxed_and_streams_one_piece() {
    struct Own;
    impl Model for Own {
        fn name(&self) -> &'static str {
            "own/model"
        }
        fn complete<'a>(&'a self, _: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async { Ok(GOOD.into()) })
        }
    }
    let model: Box<dyn Model> = Box::new(Own);
    assert_eq!(ask_streamed(&model).await.1, [GOOD]);
    let outcome = Extractor::new(model).extract::<Crate>(DOCUMENT).await;
    assert_eq!(value_of(outcome.unwrap()), CRATE);
}

#[tokio::test]
async fn a_recorded_repair_replays_in_any_order_and_under_another_prompt() {
    let other = r#"{"number":8,"kg":1}"#;
    let (server, file) = (
        fake::start("anthropic", [BAD, GOOD, other]),
        NamedTempFile::new().unwrap(),
    );
    let live = Extractor::new(Recorder::create(&file, client("anthropic", &server)).unwrap());
    let recorded = live.extract::<Crate>(DOCUMENT).await.unwrap();
    value_of(live.extract::<Crate>("crate 8").await.unwrap());
    assert!(!fs::read_to_string(&file).unwrap().contains(KEY));

    let replay = Recording::open(&file).unwrap();
    assert_eq!(replay.name(), "replay/anthropic/some-model");
    let offline = Extractor::new(replay).instructions("Be brief.");
    assert_eq!(
        value_of(offline.extract::<Crate>("crate 8").await.unwrap()).number,
        8
    );
    for _ in 0..2 {
        let replayed = offline.extract::<Crate>(DOCUMENT).await.unwrap();
        assert_eq!(replayed.transcript().attempts()[0].reply.text, BAD);
        assert_eq!(replayed.transcript().usage(), recorded.transcript().usage());
        assert_eq!(value_of(replayed), CRATE);
    }
    let error = offline.extract::<Crate>("crate 9").await.unwrap_err();
    assert!(
        error.to_string().contains("no reply for attempt 1"),
        "{error}"
    );
    assert_eq!(server.calls(), 3);
}

#[tokio::test]
async fn version_2_has_the_question_on_lines_the_window_and_a_refusal() {
    let recording = replay_of(include_str!("fixtures/recording-v2.jsonl")).unwrap();
    assert_eq!(recording.context_window().await, Some(1500));
    let extractor = Extractor::new(recording);
    let text = print(&rows(1, 3, 50, 0.0)) + "Overdraft limit  500.00\n";
    let listing = extractor.extract_all::<Row>(&text).await.unwrap();
    assert_eq!((listing.items.len(), listing.passed_over.len()), (3, 1));
    let error = extractor.extract::<Crate>("a long note").await.unwrap_err();
    assert_eq!(error.model_error().unwrap().fault(), Fault::ContextOverflow);
}

#[tokio::test]
async fn version_1_opens_however_it_was_saved() {
    let from_windows = format!("\u{feff}{}", VERSION_1.replace('\n', "\r\n\r\n"));
    let document = Document::from(DOCUMENT)
        .with_part(Part::image("image/png", *b"PNG"))
        .with_part(Part::pdf(*b"PDF"));
    for text in [VERSION_1, VERSION_1.trim_end(), &from_windows] {
        let extractor = Extractor::new(replay_of(text).unwrap());
        let outcome = extractor.extract::<Crate>(&document).await.unwrap();
        assert_eq!(outcome.transcript().usage().cache_write_tokens, 20);
        assert_eq!(value_of(outcome), CRATE);
        let outcome = extractor
            .extract::<Crate>("a forbidden crate")
            .await
            .unwrap();
        assert_eq!(outcome.case().unwrap().status, Status::Refused);
    }
}

#[test]
fn a_recording_that_cannot_be_read_says_why() {
    let refusal = |text: &[u8]| replay_of(text).unwrap_err().to_string();
    assert!(
        refusal(br#"{"version":3,"new":true}"#).contains("line 1: version 3 needs a later release")
    );
    assert!(refusal(format!("{VERSION_1}{{\"vers").as_bytes()).contains("line 4"));
    assert!(refusal(b"\xff\xfe{\0").contains("UTF-16: save it as UTF-8"));
    let version_0 = VERSION_1.replace(r#""version":1"#, r#""version":0"#);
    assert!(refusal(version_0.as_bytes()).contains("line 1: there is no version 0"));
    let missing = Recording::open("no-such-recording.jsonl").unwrap_err();
    assert!(missing.to_string().contains("no-such-recording.jsonl"));
}

#[tokio::test]
async fn a_recording_keeps_the_tokens_bit_for_bit() {
    let half = Token::new([0xc5], -0.123_456_789).with_alternatives([Token::new("L", -2.5)]);
    let odd = [f64::NAN, f64::NEG_INFINITY, 0.5].map(|value| Token::new("?", value));
    let reply = Reply::new(GOOD).with_tokens([half].into_iter().chain(odd));
    let file = NamedTempFile::new().unwrap();
    let recorder = Recorder::create(&file, Scripted::new([reply.clone()])).unwrap();
    ask(&recorder).await.unwrap();

    let replayed = ask(&Recording::open(&file).unwrap()).await.unwrap();
    assert_eq!(replayed.tokens, reply.tokens);
    let is_possible = |token: &Token| token.log_probability().exp() > 0.0;
    let possible: Vec<_> = replayed.tokens.iter().map(is_possible).collect();
    assert_eq!(possible, [true, false, false, true]);
    let without = serde_json::to_string(&Reply::new(GOOD)).unwrap();
    assert!(!without.contains("\"tokens\""), "{without}");
}

#[test]
fn resuming_removes_a_last_line_that_is_torn_anywhere_and_no_other() {
    let file = NamedTempFile::new().unwrap();
    let resumed = |tail: &[u8]| {
        std::fs::write(&file, [VERSION_1.as_bytes(), tail].concat()).unwrap();
        let is_opened = Recorder::resume(&file, Scripted::default()).is_ok();
        let left = std::fs::read(&file).unwrap().split_off(VERSION_1.len());
        (is_opened, left)
    };
    let line = r#"{"version":1,"reply":{"text":"é\u00e9","p":[-0.5e-3,true]}}"#.as_bytes();
    for length in 1..line.len() {
        assert_eq!(resumed(&line[..length]), (true, Vec::new()), "{length}");
    }
    let long = format!(r#"{{"version":1,"text":"{}"#, "x".repeat(100_000));
    assert_eq!(resumed(long.as_bytes()), (true, Vec::new()));

    let whole = VERSION_1.lines().next().unwrap();
    for edited in [&format!("{whole},"), r#"{"note":"mine"#] {
        assert_eq!(resumed(edited.as_bytes()), (false, edited.into()));
    }
}
