use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::{Say, Verdict, is_filled, is_name, items, only_keys, pieces, require, schema, scored};

const ENCRYPTED: &str = "c2VhbGVk";

pub fn answer(request: &Received, say: Say) -> Result<Response, String> {
    let body = request.json();
    require(request.path.ends_with("/v1/responses"), "no such path")?;
    check(&body)?;

    let (text, arguments) = say.content(body["tool_choice"] == "required");
    let is_scored = body["include"] == json!(["message.output_text.logprobs"]);
    let message = |phase, part| {
        json!({
            "type": "message",
            "id": format!("msg_{phase}"),
            "status": "completed",
            "role": "assistant",
            "phase": phase,
            "content": [part],
        })
    };
    let mut output = vec![
        json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": ENCRYPTED}),
        message(
            "commentary",
            json!({"type": "output_text", "text": "{\"kg\": 1}, perhaps", "annotations": []}),
        ),
    ];
    output.extend(text.map(|text| {
        let scores = scored(if is_scored { text } else { "" });
        message(
            "final_answer",
            json!({"type": "output_text", "text": text, "annotations": [], "logprobs": scores}),
        )
    }));
    output.extend(arguments.iter().enumerate().map(|(number, arguments)| {
        let id = format!("call_{}_{number}", request.index);
        json!({"type": "function_call", "call_id": id, "name": "record", "arguments": arguments})
    }));
    if matches!(say, Say::Refusal) {
        output.push(message(
            "final_answer",
            json!({"type": "refusal", "refusal": "No."}),
        ));
    }
    let is_cut = matches!(say, Say::Cut(_));
    let response = json!({
        "id": "resp_1",
        "status": if is_cut { "incomplete" } else { "completed" },
        "incomplete_details": is_cut.then(|| json!({"reason": "max_output_tokens"})),
        "error": null,
        "output": output,
        "usage": {
            "input_tokens": 100,
            "input_tokens_details": {"cached_tokens": 30},
            "output_tokens": 20,
            "output_tokens_details": {"reasoning_tokens": 5},
        },
    });
    Ok(if body["stream"] == true {
        stream(&response)
    } else {
        Response::json(200, response)
    })
}

fn check(body: &Value) -> Verdict {
    let known = "model store max_output_tokens instructions input text tools tool_choice \
                 parallel_tool_calls include top_logprobs stream reasoning prompt_cache_options";
    only_keys(body, known)?;
    require(body["store"] == false, "the document would be stored")?;
    if let Some(format) = body["text"].get("format") {
        let is_strict = format["type"] == "json_schema" && format["strict"] == true;
        require(is_strict && is_name(&format["name"]), "bad format")?;
        schema::check("openai", &format["schema"], false)?;
    }
    for tool in items(&body["tools"]) {
        require(
            tool["type"] == "function" && is_name(&tool["name"]),
            "bad tool",
        )?;
        schema::check("openai", &tool["parameters"], true)?;
    }
    let mut unanswered = Vec::new();
    for item in items(&body["input"]) {
        match item["type"].as_str() {
            Some("reasoning") => require(item["encrypted_content"] == ENCRYPTED, "not stored")?,
            Some("function_call") => unanswered.push(&item["call_id"]),
            Some("function_call_output") => {
                let call = unanswered.iter().position(|id| *id == &item["call_id"]);
                unanswered.remove(call.ok_or("an output for no call")?);
            }
            Some("message") => {
                let content = &item["content"];
                require(
                    is_filled(content) || !items(content).is_empty(),
                    "blank turn",
                )?;
            }
            _ => return Err(format!("unknown item {item}")),
        }
    }
    require(unanswered.is_empty(), "each call needs its output")
}

fn stream(response: &Value) -> Response {
    let created = json!({"id": "resp_1", "status": "in_progress", "output": [], "error": null});
    let mut events = vec![json!({"type": "response.created", "response": created})];
    for (index, item) in items(&response["output"]).iter().enumerate() {
        let event = |kind: &str, key: &str, value: Value| {
            let kind = format!("response.{kind}");
            json!({"type": kind, "output_index": index, key: value})
        };
        let opening = json!({"type": item["type"], "phase": item["phase"]});
        events.push(event("output_item.added", "item", opening));
        for (kind, text) in [
            ("output_text.delta", &item["content"][0]["text"]),
            ("refusal.delta", &item["content"][0]["refusal"]),
            ("function_call_arguments.delta", &item["arguments"]),
        ] {
            let pieces = pieces(text.as_str().unwrap_or_default()).into_iter();
            events.extend(pieces.map(|piece| event(kind, "delta", piece.into())));
        }
        events.push(event("output_item.done", "item", item.clone()));
    }
    let kind = format!("response.{}", response["status"].as_str().unwrap());
    events.push(json!({"type": kind, "response": response}));
    Response::events(events)
}
