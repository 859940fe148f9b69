//! `repair check-model`, against a model that can do everything and against one flaw at a time.

use std::time::Duration;

use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use crate::support::{Desk, Ran, asked};

const CHECK: &str = "check-model --schema bill.json";
const SUBJECTS: [&str; 7] = [
    "key",
    "model",
    "mode",
    "schema",
    "repair",
    "log-probabilities",
    "images",
];

/// What a model that can do everything writes.
fn record(request: &Received) -> Value {
    let knows_keys = request.body.contains("tracking_code");
    let code = if request.body.contains("data:image/png;base64,iVBOR") {
        "ZX-7395"
    } else {
        "PK-2041"
    };
    let is_corrected = asked(request).contains("must be 12");
    let kilograms = if is_corrected { 12 } else { 15 };
    if knows_keys {
        json!({"tracking_code": code, "kilograms": kilograms})
    } else {
        json!({"shop": null, "amount": null})
    }
}

fn able(request: &Received) -> Response {
    let (body, text) = (request.json(), record(request).to_string());
    let mut choice = json!({"message": {"content": text}, "finish_reason": "stop"});
    if body["logprobs"] == true && body["tools"].is_null() {
        choice["logprobs"] = json!({"content": [{"token": text, "logprob": -0.1}]});
    }
    Response::json(200, json!({"choices": [choice]}))
}

fn refusal(status: u16, message: &str) -> Response {
    Response::json(status, json!({"error": {"message": message}}))
}

/// Gives `response` to each request that has all these words, and is otherwise able.
fn flawed(words: &'static [&'static str], response: Response) -> Desk {
    Desk::with(move |request| {
        if words.iter().all(|word| request.body.contains(word)) {
            return response.clone();
        }
        able(request)
    })
}

/// The verdict, and the text down to the next finding.
fn finding<'a>(ran: &'a Ran, subject: &str) -> Option<(&'a str, String)> {
    let is_other =
        |line: &&str| line.starts_with(' ') || line.split_whitespace().nth(1) != Some(subject);
    let mut lines = ran.out.lines().skip_while(is_other);
    let first = lines.next()?;
    let advice: String = lines.take_while(|line| line.starts_with(' ')).collect();
    Some((first.split(' ').next()?, format!("{first}{advice}")))
}

/// Checks one finding, and that no other is anything but `ok`.
#[track_caller]
fn finds_only(ran: &Ran, subject: &str, verdict: &str, words: &[&str]) {
    let (found, text) = finding(ran, subject).unwrap_or_else(|| panic!("{ran:#?}"));
    let has_words = words.iter().all(|word| text.contains(word));
    assert!(found == verdict && has_words, "{ran:#?}");
    for other in SUBJECTS.into_iter().filter(|&other| other != subject) {
        let is_ok = finding(ran, other).is_none_or(|(found, _)| found == "ok");
        assert!(is_ok, "{other} in {ran:#?}");
    }
}

#[test]
fn an_able_model_passes_every_check_in_a_few_calls() {
    for (option, mode) in [("", "native"), (" --mode prompt", "prompt")] {
        let desk = Desk::with(able);
        let ran = desk.run(&format!("{CHECK}{option}")).exits(0);
        for subject in SUBJECTS {
            assert_eq!(finding(&ran, subject).unwrap().0, "ok", "{ran:#?}");
        }
        assert!(
            ran.out
                .contains(&format!("Bill is accepted in {mode} mode"))
        );
        assert!(desk.server.calls() <= 8);
    }
}

#[test]
fn a_first_call_that_fails_names_its_setting_and_is_the_last() {
    let moved = Response::json(301, "").header("location", "/elsewhere");
    let no_workspace = refusal(400, "anthropic-workspace-id is required");
    for (response, subject, words) in [
        (
            refusal(401, "bad key"),
            "key",
            ["bad key", "OPENAI_API_KEY"],
        ),
        (
            refusal(403, "denied"),
            "key",
            ["denied", "may use this model"],
        ),
        (
            refusal(402, "no credit"),
            "key",
            ["no credit", "Add credit"],
        ),
        (no_workspace, "key", ["required", "ANTHROPIC_WORKSPACE_ID"]),
        (
            refusal(404, "no such model"),
            "model",
            ["--model", "OPENAI_BASE_URL"],
        ),
        (moved, "address", ["/elsewhere", "OPENAI_BASE_URL"]),
    ] {
        let desk = flawed(&[], response);
        let ran = desk.run(CHECK).exits(1);
        finds_only(&ran, subject, "FAILED", &words);
        assert!(!ran.out.contains("ok  ") && desk.server.calls() == 1);
    }
    let page = flawed(&[], Response::new(200, "text/html", "<html>"));
    let ran = page.run(CHECK).exits(1);
    finds_only(&ran, "address", "FAILED", &["OPENAI_BASE_URL"]);
}

#[test]
fn a_server_that_is_not_there_names_its_variable() {
    let desk = Desk::new();
    // Bound, so that no one else has the port, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let mut command = desk.command(&format!("{CHECK} --model ollama/granite"));
    command.env("OLLAMA_HOST", socket.local_addr().unwrap().to_string());
    let ran = Ran::of(command.spawn().unwrap()).exits(1);
    finds_only(&ran, "address", "FAILED", &["OLLAMA_HOST"]);
}

#[test]
fn the_key_is_named_by_its_variable_and_never_shown() {
    let desk = flawed(&[], refusal(401, "sk-0123456789\nok\u{1b}[2J is wrong"));
    let mut command = desk.command(&format!("{CHECK} --model gemini/m"));
    command.env("GOOGLE_GEMINI_BASE_URL", desk.server.url());
    command.env("GEMINI_API_KEY", "sk-0123456789");
    let ran = Ran::of(command.spawn().unwrap()).exits(1);
    finds_only(&ran, "key", "FAILED", &["Set GEMINI_API_KEY", "is wrong"]);
    assert!(!ran.out.contains("0123456789") && !ran.out.contains('\u{1b}'));

    let ran = desk.run(&format!("{CHECK} --model anthropic/m"));
    ran.exits(1).says("set ANTHROPIC_API_KEY");
}

#[test]
fn claude_gets_its_workspace_and_is_not_asked_for_log_probabilities() {
    let desk = Desk::with(|request| match request.header("anthropic-workspace-id") {
        Some("wrkspc_1") => Response::anthropic(&record(request).to_string()),
        _ => refusal(400, "anthropic-workspace-id is required"),
    });
    let mut command = desk.command(&format!("{CHECK} --model anthropic/m"));
    command.env("ANTHROPIC_BASE_URL", desk.server.url());
    command.env("ANTHROPIC_API_KEY", "sk-0123456789");
    command.env("ANTHROPIC_WORKSPACE_ID", "wrkspc_1");
    let ran = Ran::of(command.spawn().unwrap()).exits(0);
    let (verdict, text) = finding(&ran, "log-probabilities").unwrap();
    assert!(verdict == "no" && text.contains("--samples"), "{ran:#?}");
    assert_eq!(desk.server.calls(), 7);
}

#[test]
fn a_mode_that_is_refused_or_ignored_names_one_that_works() {
    let desk = flawed(&["\"tools\""], refusal(400, "no tools"));
    let ran = desk.run(&format!("{CHECK} --mode tool")).exits(1);
    finds_only(&ran, "mode", "FAILED", &["no tools", "--mode native"]);

    let desk = flawed(&["\"strict\""], refusal(400, "no response_format"));
    let ran = desk.run(&format!("{CHECK} --mode native")).exits(1);
    finds_only(&ran, "mode", "FAILED", &["--mode prompt"]);
    let ran = desk.run(CHECK).exits(0);
    finds_only(&ran, "mode", "no", &["no native mode", "No other mode"]);

    let prose = Response::openai("The parcel weighs 15 kg.");
    let desk = flawed(&["a short record", "response_format"], prose);
    let ran = desk.run(CHECK).exits(0);
    finds_only(&ran, "mode", "no", &["does not enforce", "--mode tool"]);
}

#[test]
fn a_schema_that_is_refused_is_told_from_its_mode() {
    let too_complex = refusal(400, "Schema is too complex");
    let desk = flawed(&["shop", "response_format"], too_complex);
    finds_only(&desk.run(CHECK).exits(0), "schema", "no", &["too complex"]);
    let ran = desk.run(&format!("{CHECK} --mode native")).exits(1);
    finds_only(&ran, "schema", "FAILED", &["too complex", "--mode prompt"]);

    let desk = flawed(&["shop"], refusal(400, "prompt is too long"));
    finds_only(&desk.run(CHECK).exits(1), "schema", "FAILED", &["window"]);

    let refused = json!({"choices": [{"message": {"refusal": "I will not."}}]});
    let ran = flawed(&["shop"], Response::json(200, refused)).run(CHECK);
    finds_only(
        &ran.exits(1),
        "schema",
        "FAILED",
        &["I will not.", "Reword"],
    );

    let desk = Desk::with(able);
    let map = json!({"type": "object", "additionalProperties": {"type": "number"}});
    desk.write("bill.json", map.to_string());
    let ran = desk.run(CHECK).exits(0);
    finds_only(&ran, "schema", "no", &["it has a map"]);
    assert!(!ran.out.contains("Mode::"));
}

#[test]
fn a_repair_that_is_refused_or_not_followed_is_found() {
    let refused = || refusal(400, "roles must alternate");
    for (words, advice) in [
        (&["\"assistant\""][..], "--max-attempts 1"),
        (&["that field alone"], "--max-attempts 1"),
        (&["\"assistant\"", "response_format"], "--mode prompt"),
    ] {
        let ran = flawed(words, refused()).run(CHECK).exits(1);
        finds_only(&ran, "repair", "FAILED", &["alternate", advice]);
    }
    for stubborn in [
        r#"{"tracking_code":"PK-2041","kilograms":15}"#,
        r#"{"tracking_code":"unknown","kilograms":12}"#,
    ] {
        let desk = flawed(&["\"assistant\""], Response::openai(stubborn));
        finds_only(&desk.run(CHECK).exits(0), "repair", "no", &["--model"]);
    }
}

#[test]
fn log_probabilities_that_are_refused_or_left_out_are_found() {
    for response in [refusal(400, "no logprobs"), Response::openai("{}")] {
        let ran = flawed(&["logprobs"], response).run(CHECK).exits(0);
        finds_only(&ran, "log-probabilities", "no", &["--samples"]);
    }
    let ran = Desk::with(able).run(&format!("{CHECK} --mode tool"));
    finds_only(&ran.exits(0), "log-probabilities", "no", &["--mode native"]);
}

#[test]
fn an_image_that_is_refused_or_not_seen_is_found() {
    for response in [
        refusal(400, "no vision"),
        refusal(500, "image input is not supported"),
        Response::openai(r#"{"tracking_code":"AB-1234","kilograms":8}"#),
    ] {
        let ran = flawed(&["image_url"], response).run(CHECK).exits(0);
        finds_only(&ran, "images", "no", &["--text-only"]);
    }
}

#[test]
fn a_busy_server_is_asked_again_and_blames_no_setting() {
    let busy = || refusal(429, "slow down").header("retry-after", "0");
    let desk = Desk::with(move |request| match request.index {
        1 => busy(),
        _ => able(request),
    });
    finds_only(&desk.run(CHECK).exits(0), "mode", "ok", &[]);

    let ran = flawed(&["shop"], busy()).run(CHECK).exits(1);
    finds_only(&ran, "schema", "unknown", &["--per-minute"]);
    let slow = flawed(&[], Response::openai("{}").after(Duration::from_mins(1)));
    let ran = slow.run(&format!("{CHECK} --timeout 1")).exits(1);
    finds_only(&ran, "model", "unknown", &["--timeout"]);
}
