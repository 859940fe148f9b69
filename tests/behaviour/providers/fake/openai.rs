use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::{Say, Verdict, is_filled, is_name, items, only_keys, pieces, require, schema, scored};
use crate::providers::common::KEY;

pub fn answer(provider: &str, request: &Received, say: Say) -> Result<Response, String> {
    let body = request.json();
    check(provider, request, &body)?;

    let (text, arguments) = say.content(body["tool_choice"] == "required");
    let mut message =
        json!({"role": "assistant", "content": text, "refusal": null, "annotations": []});
    if !arguments.is_empty() {
        let calls = arguments.iter().enumerate().map(|(number, arguments)| {
            let id = format!("call_{}_{number}", request.index);
            json!({"id": id, "type": "function", "function": {"name": "record", "arguments": arguments}})
        });
        message["tool_calls"] = calls.collect();
    }
    if matches!(say, Say::Refusal) {
        message["refusal"] = "No.".into();
    }
    let reason = match say {
        Say::Cut(_) => "length",
        _ if arguments.is_empty() => "stop",
        _ => "tool_calls",
    };
    let usage = json!({
        "prompt_tokens": 100,
        "completion_tokens": 20,
        "prompt_tokens_details": {"cached_tokens": 30},
        "completion_tokens_details": {"reasoning_tokens": 5},
    });
    if body["stream"] == true {
        let usage = Some(usage).filter(|_| body["stream_options"]["include_usage"] == true);
        return Ok(stream(&message, reason, usage, body["logprobs"] == true));
    }
    let mut choice = json!({"index": 0, "message": message, "finish_reason": reason});
    if body["logprobs"] == true {
        choice["logprobs"] = json!({"content": text.map(scored)});
    }
    Ok(Response::json(
        200,
        json!({"id": "chatcmpl-1", "choices": [choice], "usage": usage}),
    ))
}

fn check(provider: &str, request: &Received, body: &Value) -> Verdict {
    let (root, header, key) = match provider {
        "azure" => ("/openai/v1", "api-key", KEY.to_owned()),
        _ => ("/v1", "authorization", format!("Bearer {KEY}")),
    };
    require(
        request.path == format!("{root}/chat/completions"),
        "no such path",
    )?;
    require(request.header(header) == Some(&key), "no key")?;
    let shared = "model messages max_tokens response_format tools tool_choice parallel_tool_calls \
                  stream stream_options logprobs top_logprobs";
    match provider {
        "openrouter" => only_keys(body, &format!("{shared} plugins provider"))?,
        _ => only_keys(body, shared)?,
    }
    if let Some(format) = body["response_format"].get("json_schema") {
        require(
            is_name(&format["name"]) && format["strict"] == true,
            "bad format",
        )?;
        schema::check(provider, &format["schema"], false)?;
    }
    for function in items(&body["tools"]).iter().map(|tool| &tool["function"]) {
        require(
            is_name(&function["name"]) && function["strict"] == true,
            "bad tool",
        )?;
        schema::check(provider, &function["parameters"], true)?;
    }
    require(
        body["tools"].is_array() || body["tool_choice"].is_null(),
        "tool_choice needs tools",
    )?;

    let (mut unanswered, mut last_role) = (Vec::new(), &Value::Null);
    for message in items(&body["messages"]) {
        only_keys(message, "role content tool_calls tool_call_id")?;
        let (role, content) = (&message["role"], &message["content"]);
        let calls = items(&message["tool_calls"]);
        let has_content = is_filled(content) || !items(content).is_empty();
        require(has_content || !calls.is_empty(), "blank turn")?;
        if role == "tool" {
            let call = unanswered
                .iter()
                .position(|id| *id == &message["tool_call_id"]);
            unanswered.remove(call.ok_or("a result for no call")?);
        } else {
            require(unanswered.is_empty(), "each call needs its result first")?;
            require(role != last_role, "roles alternate")?;
        }
        for call in calls {
            let arguments = call["function"]["arguments"].as_str().unwrap_or_default();
            require(
                serde_json::from_str::<Value>(arguments).is_ok(),
                "broken arguments",
            )?;
            unanswered.push(&call["id"]);
        }
        last_role = role;
    }
    require(
        unanswered.is_empty() && last_role != "assistant",
        "no prefill",
    )
}

fn stream(message: &Value, reason: &str, usage: Option<Value>, is_scored: bool) -> Response {
    let mut deltas = vec![json!({"role": "assistant", "content": null})];
    for key in ["content", "refusal"] {
        let text = message[key].as_str().unwrap_or_default();
        deltas.extend(pieces(text).into_iter().map(|piece| json!({key: piece})));
    }
    for (index, call) in items(&message["tool_calls"]).iter().enumerate() {
        let function = json!({"name": "record", "arguments": ""});
        let opening =
            json!({"index": index, "id": call["id"], "type": "function", "function": function});
        deltas.push(json!({"tool_calls": [opening]}));
        for piece in pieces(call["function"]["arguments"].as_str().unwrap()) {
            deltas
                .push(json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}));
        }
    }
    let chunk = |delta: Value, reason: Option<&str>| {
        let text = delta["content"].as_str().filter(|_| is_scored);
        let scores = text.map(|text| json!({"content": scored(text)}));
        let choice =
            json!({"index": 0, "delta": delta, "logprobs": scores, "finish_reason": reason});
        json!({"id": "chatcmpl-1", "choices": [choice], "usage": null})
    };
    let mut chunks: Vec<_> = deltas.into_iter().map(|delta| chunk(delta, None)).collect();
    chunks.push(chunk(json!({}), Some(reason)));
    chunks.extend(usage.map(|usage| json!({"choices": [], "usage": usage})));
    Response::events(
        chunks
            .iter()
            .map(Value::to_string)
            .chain(["[DONE]".to_owned()]),
    )
}
