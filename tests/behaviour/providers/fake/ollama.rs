use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::{
    Say, Verdict, is_filled, items, only_keys, pieces, require, schema, scored, with_arguments,
};

pub fn answer(request: &Received, say: Say) -> Result<Response, String> {
    let body = request.json();
    require(request.path == "/api/chat", "no such path")?;
    check(&body)?;

    let (text, arguments) = say.content(body["tools"].is_array());
    let calls = (0..arguments.len()).map(|index| {
        let function = json!({"index": index, "name": "record", "arguments": "ARGUMENTS"});
        json!({"id": format!("call_{index}"), "function": function})
    });
    let line = |text: &str| {
        let message = json!({"role": "assistant", "content": text});
        let mut line = json!({"model": "some-model", "message": message, "done": false});
        if body["logprobs"] == true {
            line["logprobs"] = scored(text);
        }
        line
    };
    let (text, is_streamed) = (text.unwrap_or_default(), body["stream"] != false);
    let mut last = line(if is_streamed { "" } else { text });
    last["message"]["thinking"] = "{\"kg\": 1}, perhaps".into();
    last["message"]["tool_calls"] = calls.collect();
    last["done"] = true.into();
    last["done_reason"] = json!(if matches!(say, Say::Cut(_)) {
        "length"
    } else {
        "stop"
    });
    (last["prompt_eval_count"], last["eval_count"]) = (100.into(), 20.into());
    let last = with_arguments(&last, &arguments);
    if !is_streamed {
        return Ok(Response::json(200, last));
    }
    let lines = pieces(text)
        .into_iter()
        .map(|piece| line(&piece).to_string());
    let lines: Vec<_> = lines.chain([last]).collect();
    Ok(Response::new(200, "application/x-ndjson", lines.join("\n")))
}

fn check(body: &Value) -> Verdict {
    let known = "model messages format tools options stream truncate shift logprobs top_logprobs";
    only_keys(body, known)?;
    only_keys(&body["options"], "num_predict num_ctx temperature")?;
    let may_cut = body["truncate"] != false || body["shift"] != false;
    require(!may_cut, "the document could be dropped")?;
    if let Some(format) = body.get("format") {
        schema::check("ollama", format, false)?;
    }
    for tool in items(&body["tools"]) {
        schema::check("ollama", &tool["function"]["parameters"], true)?;
    }
    let mut unanswered = 0_usize;
    for message in items(&body["messages"]) {
        let known = "role content images thinking tool_calls tool_name tool_call_id";
        only_keys(message, known)?;
        require(message["content"].is_string(), "content is a string")?;
        let calls = items(&message["tool_calls"]);
        let has_more = !calls.is_empty() || message["images"].is_array();
        require(is_filled(&message["content"]) || has_more, "blank turn")?;
        let is_object = |call: &Value| call["function"]["arguments"].is_object();
        require(calls.iter().all(is_object), "arguments are an object")?;
        if message["role"] == "tool" {
            unanswered = unanswered.checked_sub(1).ok_or("a result for no call")?;
        } else {
            require(unanswered == 0, "each call needs its result first")?;
            unanswered = calls.len();
        }
    }
    Ok(())
}
