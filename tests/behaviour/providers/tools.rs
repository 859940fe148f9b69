//! A type as an agent's tool: its definition, and what becomes of its arguments.

use std::collections::BTreeMap;

use repair_core::{Code, Dialect, Extractable, InvalidArguments, ReadOptions, Schema, Tool};
use serde_json::{Value, json};

use crate::providers::fake;

/// Pays money back.
#[derive(Debug, PartialEq, Extractable)]
struct RefundOrder {
    /// As on the receipt.
    #[extract(grounded)]
    order: String,
    #[extract(range = 1..=500)]
    euros: u32,
    note: Option<String>,
    #[serde(default)]
    is_urgent: bool,
}

#[derive(Debug, PartialEq, Extractable)]
#[serde(tag = "action", rename_all = "lowercase")]
enum Light {
    Dim {
        #[extract(range = 1..=9)]
        level: u8,
    },
    Off,
}

#[derive(Debug, Extractable)]
struct GetHTTPStatus;

#[derive(Debug, Extractable)]
struct Annotate {
    labels: BTreeMap<String, Value>,
    page: Option<u32>,
}

fn tool<T: Extractable>() -> Tool<T> {
    Tool::new(Dialect::OpenAi).unwrap()
}

fn faults(invalid: &InvalidArguments) -> Vec<(String, Code)> {
    let issues = invalid.issues().iter();
    issues
        .map(|it| (it.path().to_string(), it.code()))
        .collect()
}

#[test]
fn a_type_gives_the_definition_and_only_what_may_be_left_out_may_be_null() {
    let expected = json!({
        "name": "refund_order",
        "description": "Pays money back.",
        "parameters": {
            "type": "object",
            "properties": {
                "order": {"type": "string", "description": "As on the receipt. (copied in full)"},
                "euros": {"type": "integer", "description": "1 to 500"},
                "note": {"type": ["string", "null"]},
                "is_urgent": {"type": ["boolean", "null"]},
            },
            "required": ["order", "euros", "note", "is_urgent"],
            "additionalProperties": false,
        },
        "strict": true,
    });
    assert_eq!(json!(tool::<RefundOrder>()), expected);

    let renamed = tool::<RefundOrder>()
        .with_name("pay")
        .with_description("Pays.");
    assert_eq!((renamed.name(), renamed.description()), ("pay", "Pays."));
    assert_eq!(tool::<GetHTTPStatus>().name(), "get_http_status");
    assert_eq!(tool::<Vec<Light>>().name(), "vec_light");
    assert_eq!(tool::<()>().name(), "tool");
}

#[test]
fn every_provider_takes_the_parameters() {
    fn check<T: Extractable>() {
        for (provider, dialect) in [
            ("anthropic", Dialect::Anthropic),
            ("gemini", Dialect::Gemini),
            ("ollama", Dialect::Ollama),
            ("openai", Dialect::OpenAi),
            ("openrouter", Dialect::OpenRouter),
        ] {
            let tool = Tool::<T>::new(dialect).unwrap();
            assert!(tool.is_strict());
            fake::schema::check(provider, &json!(tool.parameters()), true).unwrap();
        }
    }
    check::<RefundOrder>();
    check::<Light>();
    check::<Vec<u8>>();
    check::<GetHTTPStatus>();
}

#[test]
fn what_no_decoder_takes_is_a_tool_that_is_not_strict() {
    let tool = tool::<Annotate>();
    assert!(!tool.is_strict());
    let parameters = json!(tool.parameters());
    assert_eq!(parameters["required"], json!(["labels"]));
    let labels = json!({"type": "object", "additionalProperties": {}});
    assert_eq!(parameters["properties"]["labels"], labels);
    let value = tool.read(r#"{"labels": {"a": [1]}}"#).unwrap().value;
    assert_eq!((&value.labels["a"], value.page), (&json!([1]), None));
}

#[test]
fn arguments_are_mended_unless_the_options_forbid_it() {
    let arguments = r#"{"order": "A-1", "euros": "20", "note": null, "is_urgent": null,}"#;
    let parsed = tool::<RefundOrder>().read(arguments).unwrap();
    assert_eq!((parsed.value.euros, parsed.value.is_urgent), (20, false));
    assert_eq!(parsed.mends.len(), 3);
    let strict = ReadOptions::new().strict();
    assert!(tool::<RefundOrder>().read_with(arguments, &strict).is_err());
}

#[test]
fn the_result_names_every_fault_and_speaks_of_no_document() {
    let options = ReadOptions::new().source("Refund order A-17.");
    let read = |arguments| tool::<RefundOrder>().read_with(arguments, &options);
    assert!(read(r#"{"order": "A-17", "euros": 5}"#).is_ok());

    let invalid = read(r#"{"order": "A-18", "euros": null}"#).unwrap_err();
    let expected = "The tool did not run, because its arguments have 2 issues.\n\
        - Field 'order': [ungrounded] must stand in the text that you were given, and does not \
        (received \"A-18\")\n\
        - Field 'euros': [absent] is required, and may not be null (received null)\n\
        If these are your own slips, call the tool again with all its arguments. Never invent a \
        value, or change one that you were given, to pass: ask the user instead.";
    assert_eq!(invalid.feedback(), expected);
    assert_eq!(invalid.to_string(), expected);

    for broken in [
        r#"{"order": "A-"#,
        "no",
        r#"{"euros": 1} {"euros": 2}"#,
        "[]",
    ] {
        let feedback = read(broken).unwrap_err().feedback();
        for word in ["document", "reply", "record", "source", "raw JSON"] {
            assert!(!feedback.contains(word), "{feedback}");
        }
    }
}

#[test]
fn a_wrapped_value_is_read_even_if_damaged_and_its_faults_are_where_the_model_wrote_them() {
    let tool = tool::<Light>();
    for off in [
        r#"{"extracted": {"action": "off"}}"#,
        "{extracted: {'action': 'off',},}",
        r#"{"action": "off"}"#,
    ] {
        assert_eq!(tool.read(off).unwrap().value, Light::Off);
    }
    let arguments = r#"{"extracted": {"action": "dim", "level": 77}}"#;
    let invalid = tool.read(arguments).unwrap_err();
    assert_eq!(
        faults(&invalid),
        [("extracted.level".into(), Code::OutOfRange)]
    );
    let span = invalid.issues().iter().next().unwrap().span().unwrap();
    assert_eq!(&arguments[span], "77");

    let twice = r#"{"extracted": {"action": "off"}, "extracted": {"action": "dim", "level": 1}}"#;
    assert!(tool.read(twice).is_err());
    assert!(tool.read(r#"{"extracted": {"action": "off"}"#).is_err());
    let short = ReadOptions::new().max_bytes(20);
    let invalid = tool.read_with(r#"{"extracted": {"action": "off"}}"#, &short);
    assert_eq!(faults(&invalid.unwrap_err())[0].1, Code::TooLarge);
}

#[test]
fn no_text_is_no_arguments() {
    let missing = [
        ("order".into(), Code::Missing),
        ("euros".into(), Code::Missing),
    ];
    assert_eq!(
        faults(&tool::<RefundOrder>().read(" ").unwrap_err()),
        missing
    );

    let tool = tool::<GetHTTPStatus>();
    assert_eq!(json!(tool.parameters())["properties"], json!({}));
    assert!(tool.read("").is_ok() && tool.read("{ }").is_ok());
    let invalid = tool.read(r#"{"host": "a"}"#).unwrap_err();
    assert!(invalid.feedback().contains("the tool takes no arguments"));
}

#[test]
fn a_schema_loaded_at_run_time_is_a_tool_and_has_a_strict_form() {
    let json = json!({
        "title": "Ship it (v2)",
        "description": "Ships a crate.",
        "type": "object",
        "properties": {"kg": {"type": "integer", "maximum": 9}, "note": {"type": "string"}},
        "required": ["kg"],
    });
    let schema = Schema::from_json_schema(&json.to_string()).unwrap();
    let strict = schema.strict(Dialect::OpenAi).unwrap();
    fake::schema::check("openai", &json!(strict.json_schema()), false).unwrap();

    let tool = Tool::for_schema(&schema, Dialect::OpenAi).unwrap();
    assert_eq!(
        (tool.name(), tool.description()),
        ("ship_it_v2", "Ships a crate.")
    );
    // A strict decoder cannot leave a key out.
    let parsed = tool.read(r#"{"kg": "3", "note": null}"#).unwrap();
    assert_eq!(parsed.value, json!({"kg": 3}));
    let invalid = tool.read(r#"{"kg": 10}"#).unwrap_err();
    assert_eq!(faults(&invalid), [("kg".into(), Code::OutOfRange)]);
}
