use repair_tests::server::{Received, Response};
use serde_json::{Value, json};

use super::{
    Say, Verdict, is_filled, is_name, items, only_keys, pieces, require, schema, with_arguments,
};
use crate::providers::common::KEY;

const SIGNATURE: &str = "c2lnbmVk";

pub fn answer(request: &Received, say: Say) -> Result<Response, String> {
    require(request.header("x-goog-api-key") == Some(KEY), "no key")?;
    content("/v1beta", request, say)
}

pub fn content(root: &str, request: &Received, say: Say) -> Result<Response, String> {
    let body = request.json();
    let model = format!("{root}/models/some-model:");
    let is_streamed = match request.path.strip_prefix(&model) {
        Some("generateContent") => false,
        Some("streamGenerateContent?alt=sse") => true,
        _ => return Err("no such path".to_owned()),
    };
    check(&body)?;

    let may_call = body["toolConfig"]["functionCallingConfig"]["mode"] == "ANY";
    let (text, arguments) = say.content(may_call);
    let mut parts = vec![json!({"text": "{\"kg\": 1}, perhaps", "thought": true})];
    let texts = pieces(text.unwrap_or_default());
    parts.extend(texts.into_iter().map(|text| json!({"text": text})));
    parts.extend((0..arguments.len()).map(|number| {
        let call = json!({"id": format!("call_{number}"), "name": "record", "args": "ARGUMENTS"});
        json!({"functionCall": call, "thoughtSignature": SIGNATURE})
    }));
    let usage = json!({
        "promptTokenCount": 100,
        "cachedContentTokenCount": 30,
        "candidatesTokenCount": 15,
        "thoughtsTokenCount": 5,
    });
    let response = |parts: &[Value], reason: Option<&str>| {
        let mut candidate =
            json!({"content": {"role": "model", "parts": parts}, "finishReason": reason});
        if body["generationConfig"]["responseLogprobs"] == true {
            candidate["logprobsResult"] = scores(parts);
        }
        json!({"responseId": "r1", "candidates": [candidate], "usageMetadata": usage})
    };
    let reason = Some(if matches!(say, Say::Cut(_)) {
        "MAX_TOKENS"
    } else {
        "STOP"
    });
    let responses = if matches!(say, Say::Refusal) {
        let feedback = json!({"blockReason": "SAFETY", "blockReasonMessage": "No."});
        vec![json!({"promptFeedback": feedback, "usageMetadata": usage})]
    } else if is_streamed && arguments.is_empty() {
        let chunks = parts.chunks(1).map(|parts| response(parts, None));
        chunks
            .chain([response(&[json!({"text": ""})], reason)])
            .collect()
    } else {
        vec![response(&parts, reason)]
    };
    let mut texts = responses
        .iter()
        .map(|json| with_arguments(json, &arguments));
    Ok(if is_streamed {
        let events: Vec<_> = texts.map(|text| format!("data: {text}\r\n\r\n")).collect();
        Response::new(200, "text/event-stream", events.concat())
    } else {
        Response::json(200, texts.next().unwrap())
    })
}

fn scores(parts: &[Value]) -> Value {
    let is_token = |part: &&Value| part["thought"].is_null() && is_filled(&part["text"]);
    let chosen = parts.iter().filter(is_token);
    let chosen = chosen.map(|part| json!({"token": part["text"], "logProbability": -0.25}));
    let top = json!({"candidates": [{"token": "?", "logProbability": -2}]});
    json!({"chosenCandidates": chosen.collect::<Value>(), "topCandidates": vec![top; parts.len()]})
}

fn check(body: &Value) -> Verdict {
    only_keys(
        body,
        "systemInstruction contents generationConfig tools toolConfig",
    )?;
    let config = &body["generationConfig"];
    only_keys(
        config,
        "maxOutputTokens responseMimeType responseJsonSchema responseLogprobs logprobs",
    )?;
    if let Some(schema) = config.get("responseJsonSchema") {
        require(
            config["responseMimeType"] == "application/json",
            "no MIME type",
        )?;
        schema::check("gemini", schema, false)?;
    }
    for function in items(&body["tools"][0]["functionDeclarations"]) {
        require(is_name(&function["name"]), "bad name")?;
        schema::check("gemini", &function["parametersJsonSchema"], true)?;
    }

    let contents = items(&body["contents"]);
    require(contents.len() % 2 == 1, "a trailing model turn")?;
    let mut unanswered = Vec::new();
    for (position, content) in contents.iter().enumerate() {
        let parts = items(&content["parts"]);
        require(
            content["role"] == ["user", "model"][position % 2],
            "roles alternate",
        )?;
        let is_blank = |part: &Value| part.get("text").is_some_and(|text| !is_filled(text));
        require(!parts.iter().all(is_blank), "blank turn")?;
        let named = |key| {
            let calls = parts.iter().filter_map(move |part| part.get(key));
            calls
                .map(|call| (&call["id"], &call["name"]))
                .collect::<Vec<_>>()
        };
        require(
            named("functionResponse") == unanswered,
            "each call needs its response",
        )?;
        unanswered = named("functionCall");
        for part in parts {
            only_keys(
                part,
                "text thought thoughtSignature functionCall functionResponse inlineData",
            )?;
            let is_signed = part["thoughtSignature"] == SIGNATURE;
            require(
                part["functionCall"].is_null() || is_signed,
                "no thought signature",
            )?;
            if let Some(result) = part.get("functionResponse") {
                require(result["response"].is_object(), "a response is an object")?;
            }
        }
    }
    Ok(())
}
