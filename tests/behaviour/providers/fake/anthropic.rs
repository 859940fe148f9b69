use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::{
    Say, Verdict, is_filled, is_name, items, only_keys, pieces, require, schema, with_arguments,
};
use crate::providers::common::KEY;

pub fn answer(request: &Received, say: Say) -> Result<Response, String> {
    require(request.path == "/v1/messages", "no such path")?;
    require(request.header("x-api-key") == Some(KEY), "no key")?;
    require(request.header("anthropic-version").is_some(), "no version")?;
    message(request, &request.json(), say)
}

pub fn message(request: &Received, body: &Value, say: Say) -> Result<Response, String> {
    check(body)?;

    let (text, arguments) = say.content(body["tool_choice"]["type"] == "auto");
    let signature = signature(body, items(&body["messages"]));
    let mut blocks = vec![json!({"type": "thinking", "thinking": "", "signature": signature})];
    blocks.extend(text.map(|text| json!({"type": "text", "text": text})));
    blocks.extend((1..=arguments.len()).map(|number| {
        let id = format!("toolu_{}_{number}", request.index);
        json!({"type": "tool_use", "id": id, "name": "record", "input": "ARGUMENTS"})
    }));
    let mut message = json!({
        "id": "msg_1",
        "content": blocks,
        "stop_reason": match say {
            Say::Cut(_) => "max_tokens",
            Say::Refusal => "refusal",
            _ if arguments.is_empty() => "end_turn",
            _ => "tool_use",
        },
        "usage": {
            "input_tokens": 60,
            "cache_read_input_tokens": 30,
            "cache_creation_input_tokens": 10,
            "output_tokens": 20,
            "output_tokens_details": {"thinking_tokens": 5},
        },
    });
    if matches!(say, Say::Refusal) {
        message["stop_details"] =
            json!({"type": "refusal", "category": null, "explanation": "No."});
    }
    Ok(if body["stream"] == true {
        stream(&message, &arguments)
    } else {
        Response::json(200, with_arguments(&message, &arguments))
    })
}

fn check(body: &Value) -> Verdict {
    let known = "model max_tokens system messages output_config tools tool_choice stream";
    only_keys(body, known)?;
    require(body["max_tokens"].is_u64(), "max_tokens is required")?;
    if let Some(format) = body["output_config"].get("format") {
        require(format["type"] == "json_schema", "unknown format")?;
        schema::check("anthropic", &format["schema"], false)?;
    }
    for tool in items(&body["tools"]) {
        require(is_name(&tool["name"]) && tool["strict"] == true, "bad tool")?;
        schema::check("anthropic", &tool["input_schema"], true)?;
    }
    let choice = body["tool_choice"]["type"].as_str();
    require(!matches!(choice, Some("tool" | "any")), "no forced tool")?;

    let messages = items(&body["messages"]);
    require(messages.len() % 2 == 1, "no prefill")?;
    let mut unanswered = Vec::new();
    for (position, message) in messages.iter().enumerate() {
        let (role, blocks) = (
            ["user", "assistant"][position % 2],
            items(&message["content"]),
        );
        require(message["role"] == role, "roles alternate")?;
        require(
            is_filled(&message["content"]) || !blocks.is_empty(),
            "blank turn",
        )?;
        let results = blocks
            .iter()
            .take_while(|block| block["type"] == "tool_result");
        let answered: Vec<_> = results.map(|block| &block["tool_use_id"]).collect();
        require(
            answered == unanswered,
            "each tool_use needs its result first",
        )?;
        unanswered.clear();
        for block in blocks {
            match block["type"].as_str() {
                Some("text") => require(is_filled(&block["text"]), "blank text block")?,
                Some("thinking") => require(
                    block["signature"] == signature(body, &messages[..position]),
                    "the signature is bound to a different conversation",
                )?,
                Some("tool_use") => {
                    require(body["tools"].is_array(), "tool_use without tools")?;
                    require(block["input"].is_object(), "input is an object")?;
                    unanswered.push(&block["id"]);
                }
                Some("tool_result") => require(is_filled(&block["content"]), "blank result")?,
                Some("image" | "document") => only_keys(&block["source"], "type media_type data")?,
                _ => return Err(format!("unknown block {block}")),
            }
        }
    }
    Ok(())
}

pub fn signature(body: &Value, earlier: &[Value]) -> String {
    let mut hasher = DefaultHasher::new();
    let signed = json!([body["system"], body["tools"], earlier]);
    signed.to_string().hash(&mut hasher);
    format!("signed-{:x}", hasher.finish())
}

fn stream(message: &Value, arguments: &[&str]) -> Response {
    let mut usage = message["usage"].clone();
    usage["output_tokens"] = 1.into();
    let start = json!({"id": "msg_1", "content": [], "stop_reason": null, "usage": usage});
    let mut events = vec![
        json!({"type": "message_start", "message": start}),
        json!({"type": "ping"}),
    ];
    let mut arguments = arguments.iter();
    for (index, block) in items(&message["content"]).iter().enumerate() {
        let (field, kind, key) = match block["type"].as_str() {
            Some("thinking") => ("signature", "signature_delta", "signature"),
            Some("text") => ("text", "text_delta", "text"),
            _ => ("input", "input_json_delta", "partial_json"),
        };
        let (whole, blank) = match field {
            "input" => (*arguments.next().unwrap(), json!({})),
            _ => (block[field].as_str().unwrap(), json!("")),
        };
        let mut opening = block.clone();
        opening[field] = blank;
        events
            .push(json!({"type": "content_block_start", "index": index, "content_block": opening}));
        events.extend(pieces(whole).into_iter().map(|piece| {
            json!({"type": "content_block_delta", "index": index, "delta": {"type": kind, key: piece}})
        }));
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let end =
        json!({"stop_reason": message["stop_reason"], "stop_details": message["stop_details"]});
    let usage = json!({"output_tokens": 20, "cache_read_input_tokens": null});
    events.push(json!({"type": "message_delta", "delta": end, "usage": usage}));
    events.push(json!({"type": "message_stop"}));

    let mut body = String::new();
    for event in events {
        let name = event["type"].as_str().unwrap();
        write!(body, "event: {name}\ndata: {event}\n\n").unwrap();
    }
    Response::new(200, "text/event-stream", body)
}
