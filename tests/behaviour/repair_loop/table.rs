//! Each row of the table in the rustdoc of `Repair`, and the faults of other libraries' loops.

use repair_core::{
    Class, Extractable, History, Issues, ReadOptions, Reply, Settings, Stop, Turn, Usage,
};
use serde_json::json;

use crate::repair_loop::{run, run_with};

#[derive(Debug, Extractable)]
struct Crate {
    #[extract(range = 1..=99)]
    kg: u32,
}

#[derive(Debug, Extractable)]
#[serde(rename_all = "lowercase")]
enum Health {
    Healthy,
    Stopped,
}

#[derive(Debug, Extractable)]
struct Deployment {
    service_name: String,
    port: u16,
    status: Health,
}

const NOTE: &str = "crate 7 weighs 40 kg";
const GOOD: &str = r#"{"kg":40}"#;
const BAD: [&str; 3] = [r#"{"kg":0}"#, r#"{"kg":400}"#, r#"{"kg":4000}"#];

fn cut_off(text: &str) -> Reply {
    Reply::new(text)
        .with_stop(Stop::TokenCap)
        .with_usage(Usage::new(10, 5))
}

#[test]
fn a_mended_reply_is_valid_at_once() {
    let run = run::<Crate>(NOTE, ["Here it is:\n```json\n{\"kg\": \"40\"}\n```"]);
    run.assert_ends("valid", 1);
    let done = run.outcome.into_result().unwrap();
    assert_eq!(done.value.kg, 40);
    assert!(!done.mends.is_empty());
}

#[test]
fn a_repair_carries_the_document_the_exact_reply_and_the_issues() {
    let run = run::<Crate>(NOTE, [" { } ", GOOD]);
    run.assert_ends("valid", 2);
    let [document, reply, feedback] = &run.requests[1].turns[..] else {
        panic!()
    };
    assert!(document.text().contains(NOTE));
    assert_eq!(*reply, Turn::Assistant(" { } ".into()));
    assert!(feedback.text().contains("- Field 'kg': [missing]"));
    assert_eq!(run.requests[0].system, run.requests[1].system);
}

#[test]
fn one_feedback_names_every_fault() {
    let strict = Settings::new().read_options(ReadOptions::new().strict());
    let run = run_with::<Deployment>(
        strict,
        "auth-gateway is healthy on 8080",
        [
            r#"{"name":"auth-gateway","port":"8080","status":"active"}"#,
            r#"{"service_name":"auth-gateway","port":8080,"status":"healthy"}"#,
        ],
    );
    for part in [
        "'service_name': [missing]",
        "'port': [type_mismatch]",
        "'status': [enum_violation]",
        "stopped",
    ] {
        assert!(run.feedback(1).contains(part), "{part}");
    }
    assert!(
        matches!(run.value(), Deployment { service_name, port: 8080, status: Health::Healthy } if service_name == "auth-gateway")
    );
}

#[test]
fn syntax_and_schema_get_different_feedback() {
    let run = run::<Crate>(NOTE, ["I think forty.", BAD[0], GOOD]);
    let class = |n: usize| {
        run.outcome.transcript().attempts()[n]
            .issues
            .iter()
            .next()
            .unwrap()
            .class()
    };
    assert_eq!([class(0), class(1)], [Class::Syntax, Class::Semantic]);
    assert!(run.feedback(1).contains("[syntax]") && !run.feedback(2).contains("[syntax]"));
}

#[test]
fn spent_attempts_quarantine_with_every_reply() {
    let run = run::<Crate>(NOTE, BAD);
    run.assert_ends("circuit_breaker_tripped", 3);
    let numbers: Vec<_> = run
        .requests
        .iter()
        .map(|request| (request.attempt, request.is_last))
        .collect();
    assert_eq!(numbers, [(1, false), (2, false), (3, true)]);

    let case = run.outcome.case().unwrap();
    let attempts = case.transcript.attempts();
    assert!(attempts.iter().map(|attempt| &attempt.reply.text).eq(BAD));
    assert!(attempts.iter().all(|attempt| attempt.issues.len() == 1));
    assert_eq!(case.transcript.turns().len(), 6);
    assert_eq!(case.value.as_ref().unwrap().kg, 4000);
    assert!(case.reason.contains("kg: [out_of_range]"));
}

#[test]
fn the_number_of_attempts_is_a_setting() {
    run_with::<Crate>(Settings::new().max_attempts(0), NOTE, BAD)
        .assert_ends("circuit_breaker_tripped", 1);
    run_with::<Crate>(
        Settings::new().max_attempts(4),
        NOTE,
        BAD.into_iter().chain([GOOD]),
    )
    .assert_ends("valid", 4);
}

#[test]
fn a_case_keeps_the_last_answer_that_could_be_read() {
    let run = run::<Crate>(NOTE, [r#"{"kg":"heavy"}"#, "No idea.", "None at all."]);
    let case = run.outcome.case().unwrap();
    assert!(case.value.is_none());
    assert_eq!(case.json, Some(json!({"kg": "heavy"})));
    assert_eq!(run.issues(), ["root syntax"]);
}

#[test]
fn a_repeated_reply_stalls() {
    run::<Crate>(NOTE, [BAD[0], BAD[0]]).assert_ends("stalled", 2);
    run::<Crate>(NOTE, ["", ""]).assert_ends("stalled", 2);
    run_with::<Crate>(
        Settings::new().max_attempts(9),
        NOTE,
        [BAD[0], BAD[1], BAD[0]],
    )
    .assert_ends("stalled", 3);
}

#[test]
fn the_token_cap_grows_and_the_model_is_not_blamed() {
    let run = run::<Crate>(
        NOTE,
        [cut_off(r#"{"kg":4"#), cut_off(r#"{"kg":4"#), GOOD.into()],
    );
    run.assert_ends("valid", 3);
    let caps: Vec<_> = run
        .requests
        .iter()
        .map(|request| request.max_tokens)
        .collect();
    assert_eq!(caps, [4096, 16_384, 32_000]);
    assert_eq!(run.requests[2].turns, run.requests[0].turns);
    assert_eq!(run.outcome.transcript().usage().total(), 30);
}

#[test]
fn a_cut_off_reply_is_never_accepted() {
    let run = run::<Crate>(NOTE, [cut_off(GOOD), cut_off(GOOD), cut_off(GOOD)]);
    run.assert_ends("circuit_breaker_tripped", 3);
    assert_eq!(run.issues(), ["root truncated"]);
}

#[test]
fn a_cap_that_cannot_grow_ends_the_loop() {
    let settings = Settings::new().max_tokens(100).max_tokens_ceiling(100);
    run_with::<Crate>(settings, NOTE, [cut_off("{")]).assert_ends("budget_spent", 1);
    run::<Crate>(NOTE, [Reply::new("{").with_stop(Stop::ContextFull)])
        .assert_ends("budget_spent", 1);
}

#[test]
fn an_unfinished_reply_without_that_stop_reason_gets_feedback() {
    let run = run::<Crate>(NOTE, [r#"{"kg":4"#, GOOD]);
    assert!(run.feedback(1).contains("[truncated]"));
    assert_eq!(run.requests[1].max_tokens, run.requests[0].max_tokens);
}

#[test]
fn a_refusal_ends_at_once_with_its_reason() {
    let run = run::<Crate>(
        NOTE,
        [Reply::new(GOOD).with_stop(Stop::Refused("SAFETY".into()))],
    );
    run.assert_ends("refused", 1);
    assert_eq!(run.outcome.case().unwrap().reason, "SAFETY");
}

#[test]
fn the_token_budget_caps_a_repair_and_then_stops_it() {
    let replies = BAD.map(|text| Reply::new(text).with_usage(Usage::new(100, 20)));
    let run = run_with::<Crate>(Settings::new().token_budget(300), NOTE, replies);
    run.assert_ends("budget_spent", 2);
    assert_eq!(run.requests[1].max_tokens, 60);
}

#[test]
fn usage_is_summed_on_success_and_on_failure() {
    let mut cached = Usage::new(150, 25);
    cached.cache_read_tokens = 80;
    for last in [GOOD, BAD[0]] {
        let replies = [
            Reply::new(BAD[0]).with_usage(Usage::new(100, 20)),
            Reply::new(last).with_usage(cached),
        ];
        let run = run::<Crate>(NOTE, replies);
        let usage = run.outcome.transcript().usage();
        assert_eq!(
            (
                usage.input_tokens,
                usage.output_tokens,
                usage.cache_read_tokens
            ),
            (250, 45, 80)
        );
        assert_eq!(run.outcome.transcript().attempts()[1].reply.usage, cached);
    }
}

#[test]
fn history_is_whole_unless_set_to_the_latest() {
    let replies = || BAD.into_iter().chain([GOOD]);
    let settings = Settings::new().max_attempts(4);
    assert_eq!(
        run_with::<Crate>(settings.clone(), NOTE, replies()).requests[3]
            .turns
            .len(),
        7
    );

    let run = run_with::<Crate>(settings.history(History::Latest), NOTE, replies());
    let [document, reply, feedback] = &run.requests[3].turns[..] else {
        panic!()
    };
    assert!(
        document.text().contains(NOTE)
            && reply.text() == BAD[2]
            && feedback.text().contains("4000")
    );
    assert_eq!(run.outcome.transcript().turns().len(), 8);
}

#[test]
fn feedback_does_not_repeat_the_payload() {
    let reply = json!({"service_name": "x".repeat(5000), "port": -2}).to_string();
    let run = run::<Deployment>(NOTE, [&*reply, &reply]);
    assert!(run.feedback(1).contains("-2") && run.feedback(1).len() < 1000);
}

#[test]
fn feedback_can_be_replaced() {
    let settings = Settings::new().feedback(|issues: &Issues| format!("{} Fehler", issues.len()));
    assert_eq!(
        run_with::<Crate>(settings, NOTE, [BAD[0], GOOD]).feedback(1),
        "1 Fehler"
    );
}

#[test]
fn to_finish_a_reply_that_was_cut_off_is_no_stall() {
    run::<Crate>(NOTE, [cut_off(BAD[0]), BAD[0].into(), GOOD.into()]).assert_ends("valid", 3);
}

#[test]
fn a_refused_repair_leaves_the_issues_that_it_was_asked_about() {
    let refusal = Reply::new("").with_stop(Stop::Refused("policy".into()));
    let run = run::<Crate>(NOTE, [BAD[0].into(), refusal]);
    run.assert_ends("refused", 2);
    assert_eq!(run.issues(), ["kg out_of_range"]);
}

#[test]
fn the_only_attempt_is_the_last() {
    for (attempts, is_last) in [(1, true), (2, false)] {
        let run = run_with::<Crate>(Settings::new().max_attempts(attempts), NOTE, [GOOD]);
        assert_eq!(run.requests[0].is_last, is_last);
    }
}

#[test]
fn a_budget_is_used_to_its_last_token_and_no_cap_is_zero() {
    let caps = |budget| {
        let replies = [BAD[0], GOOD].map(|text| Reply::new(text).with_usage(Usage::new(10, 5)));
        let run = run_with::<Crate>(Settings::new().token_budget(budget), NOTE, replies);
        let caps = run.requests.iter().map(|request| request.max_tokens);
        caps.collect::<Vec<_>>()
    };
    // The first call takes 15 tokens, and so does the input of the second.
    assert_eq!(caps(31), [31, 1]);
    assert_eq!(caps(30), [30]);
    assert_eq!(caps(0), [1]);
}
