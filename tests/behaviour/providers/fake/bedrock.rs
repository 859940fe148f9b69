use std::collections::HashSet;

use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::anthropic::signature;
use super::{
    Say, Verdict, has_bearer, is_filled, is_name, items, only_keys, pieces, require, schema,
    with_arguments,
};

pub fn answer(request: &Received, say: Say) -> Result<Response, String> {
    let body = request.json();
    let (model, is_streamed) = match request.path.split('/').collect::<Vec<_>>()[..] {
        ["", "model", model, "converse"] => (model, false),
        ["", "model", model, "converse-stream"] => (model, true),
        _ => return Err("no such path".to_owned()),
    };
    has_bearer(request)?;
    check(&body, model.contains("claude"))?;

    let is_forbidden = body["additionalModelRequestFields"]["tool_choice"]["type"] == "none";
    let (text, arguments) = say.content(body["toolConfig"].is_object() && !is_forbidden);
    let text = text.or(matches!(say, Say::Refusal).then_some("No."));
    let signature = signed(&body, items(&body["messages"]));
    let reasoning = json!({"reasoningText": {"text": "hmm", "signature": signature}});
    let mut blocks = vec![json!({"reasoningContent": reasoning})];
    blocks.extend(text.map(|text| json!({"text": text})));
    blocks.extend((1..=arguments.len()).map(|number| {
        let id = format!("tooluse_{}_{number}", request.index);
        json!({"toolUse": {"toolUseId": id, "name": "record", "input": "ARGUMENTS"}})
    }));
    let response = json!({
        "output": {"message": {"role": "assistant", "content": blocks}},
        "stopReason": match say {
            Say::Cut(_) => "max_tokens",
            Say::Refusal => "guardrail_intervened",
            _ if arguments.is_empty() => "end_turn",
            _ => "tool_use",
        },
        "usage": {
            "inputTokens": 60,
            "cacheReadInputTokens": 30,
            "cacheWriteInputTokens": 10,
            "outputTokens": 20,
            "totalTokens": 120,
        },
    });
    let response = if is_streamed {
        stream(&response, &arguments)
    } else {
        Response::json(200, with_arguments(&response, &arguments))
    };
    Ok(response.header("x-amzn-RequestId", "request-1"))
}

fn check(body: &Value, is_claude: bool) -> Verdict {
    let known = "system messages inferenceConfig outputConfig toolConfig";
    if is_claude {
        only_keys(body, &format!("{known} additionalModelRequestFields"))?;
    } else {
        only_keys(body, known)?;
    }
    only_keys(&body["inferenceConfig"], "maxTokens")?;
    let dialect = if is_claude { "anthropic" } else { "bedrock" };
    if let Some(format) = body["outputConfig"].get("textFormat") {
        require(format["type"] == "json_schema", "unknown format")?;
        let text = format["structure"]["jsonSchema"]["schema"].as_str();
        let schema = text.and_then(|text| text.parse().ok());
        schema::check(dialect, &schema.ok_or("the schema is a string")?, false)?;
    }
    for tool in items(&body["toolConfig"]["tools"]) {
        require(is_name(&tool["toolSpec"]["name"]), "bad tool")?;
        schema::check(dialect, &tool["toolSpec"]["inputSchema"]["json"], true)?;
    }
    let choice = body["toolConfig"].get("toolChoice");
    let is_free = choice.is_none_or(|choice| choice["auto"].is_object());
    require(is_free, "this model cannot be forced to call a tool")?;
    check_messages(body)
}

fn check_messages(body: &Value) -> Verdict {
    let messages = items(&body["messages"]);
    require(messages.len() % 2 == 1, "no prefill")?;
    let (mut unanswered, mut names) = (Vec::new(), HashSet::new());
    for (position, message) in messages.iter().enumerate() {
        let role = ["user", "assistant"][position % 2];
        require(message["role"] == role, "roles alternate")?;
        let blocks = items(&message["content"]);
        require(!blocks.is_empty(), "blank turn")?;
        let results = blocks.iter().map_while(|block| block.get("toolResult"));
        let answered: Vec<_> = results.map(|result| &result["toolUseId"]).collect();
        require(answered == unanswered, "each toolUse needs its result")?;
        unanswered.clear();
        for block in blocks {
            let members: Vec<_> = block.as_object().into_iter().flatten().collect();
            let [(kind, inner)] = members[..] else {
                return Err(format!("a block has one member: {block}"));
            };
            match kind.as_str() {
                "text" => require(is_filled(inner), "blank text block")?,
                "reasoningContent" => require(
                    inner["reasoningText"]["signature"] == signed(body, &messages[..position]),
                    "the signature is bound to a different conversation",
                )?,
                "toolUse" => {
                    require(body["toolConfig"].is_object(), "toolUse without toolConfig")?;
                    require(inner["input"].is_object(), "input is an object")?;
                    unanswered.push(&inner["toolUseId"]);
                }
                "toolResult" => require(is_filled(&inner["content"][0]["text"]), "blank result")?,
                "image" => {
                    let formats = ["png", "jpeg", "gif", "webp"];
                    require(formats.iter().any(|it| inner["format"] == *it), "format")?;
                }
                "document" => {
                    let has_text = blocks.iter().any(|block| block["text"].is_string());
                    require(has_text, "a document needs a text block")?;
                    let is_new = names.insert(inner["name"].as_str().ok_or("no name")?);
                    require(is_new, "two documents have one name")?;
                }
                _ => return Err(format!("unknown block {block}")),
            }
        }
    }
    Ok(())
}

fn signed(body: &Value, earlier: &[Value]) -> String {
    let context = json!({"system": body["system"], "tools": body["toolConfig"]});
    signature(&context, earlier)
}

fn stream(response: &Value, arguments: &[&str]) -> Response {
    let mut frames = vec![event("messageStart", &json!({"role": "assistant"}))];
    let mut arguments = arguments.iter();
    let blocks = items(&response["output"]["message"]["content"]);
    for (index, block) in blocks.iter().enumerate() {
        let deltas: Vec<_> = if let Some(call) = block.get("toolUse") {
            let start = json!({"toolUse": {"toolUseId": call["toolUseId"], "name": call["name"]}});
            let start = json!({"contentBlockIndex": index, "start": start});
            frames.push(event("contentBlockStart", &start));
            let pieces = pieces(arguments.next().unwrap()).into_iter();
            pieces.map(|it| json!({"toolUse": {"input": it}})).collect()
        } else if let Some(text) = block["text"].as_str() {
            let pieces = pieces(text).into_iter();
            pieces.map(|piece| json!({"text": piece})).collect()
        } else {
            let reasoning = &block["reasoningContent"]["reasoningText"];
            let delta = |key: &str| json!({"reasoningContent": {key: reasoning[key]}});
            vec![delta("text"), delta("signature")]
        };
        frames.extend(deltas.iter().map(|delta| {
            let payload = json!({"contentBlockIndex": index, "delta": delta, "p": "abcd"});
            event("contentBlockDelta", &payload)
        }));
        let stop = json!({"contentBlockIndex": index});
        frames.push(event("contentBlockStop", &stop));
    }
    let stop = json!({"stopReason": response["stopReason"]});
    frames.push(event("messageStop", &stop));
    frames.push(event("metadata", &json!({"usage": response["usage"]})));
    event_stream(&frames)
}

pub fn event_stream(frames: &[Vec<u8>]) -> Response {
    Response::bytes(200, "application/vnd.amazon.eventstream", frames.concat())
}

pub fn event(name: &str, payload: &Value) -> Vec<u8> {
    frame("event", name, payload)
}

/// `kind` is `event` or `exception`.
pub fn frame(kind: &str, name: &str, payload: &Value) -> Vec<u8> {
    let mut headers = Vec::new();
    for (name, value) in [
        (&*format!(":{kind}-type"), name),
        (":content-type", "application/json"),
        (":message-type", kind),
    ] {
        headers.push(name.len().try_into().unwrap());
        headers.extend(name.bytes());
        headers.push(7);
        headers.extend(u16::try_from(value.len()).unwrap().to_be_bytes());
        headers.extend(value.bytes());
    }
    let with_checksum = |bytes: &[u8]| {
        let mut checksum = flate2::Crc::new();
        checksum.update(bytes);
        [bytes, &checksum.sum().to_be_bytes()].concat()
    };
    let payload = payload.to_string().into_bytes();
    let lengths = [16 + headers.len() + payload.len(), headers.len()];
    let lengths = lengths.map(|length| u32::try_from(length).unwrap().to_be_bytes());
    with_checksum(&[with_checksum(lengths.as_flattened()), headers, payload].concat())
}
