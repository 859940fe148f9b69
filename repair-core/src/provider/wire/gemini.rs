//! Gemini `generateContent`.

use super::{
    Answer, Assembler, Call, Hold, Message, OnText, Protocol, TOOL_DESCRIPTION, TOOL_NAME, base64,
    discarded, refused, unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Usage};
use crate::provider::json::object;
use crate::provider::{Fault, ModelError};

pub(in crate::provider) struct Gemini;

impl Protocol for Gemini {
    fn endpoint(&self, call: &Call<'_>) -> (Vec<String>, Option<&'static str>) {
        let model = call.model.strip_prefix("models/").unwrap_or(call.model);
        let (method, query) = if call.is_streamed {
            ("streamGenerateContent", Some("alt=sse"))
        } else {
            ("generateContent", None)
        };
        (vec!["models".into(), format!("{model}:{method}")], query)
    }

    fn body(&self, call: &Call<'_>) -> Ordered {
        let conversation = call.conversation;
        let mut config = object! {"maxOutputTokens": call.max_tokens};
        let mut body = object! {
            "systemInstruction": object! {"parts": [object! {"text": conversation.system}]},
            "contents": Ordered::list(conversation.messages.iter().map(content)),
        };
        match call.hold {
            Hold::Prompt => {}
            Hold::Native(schema) => {
                config.set("responseMimeType", "application/json");
                config.set("responseJsonSchema", schema.clone());
            }
            Hold::Tool { schema, may_call } => {
                let function = object! {
                    "name": TOOL_NAME,
                    "description": TOOL_DESCRIPTION,
                    "parametersJsonSchema": schema.clone(),
                };
                let calling = if may_call {
                    object! {"mode": "ANY", "allowedFunctionNames": [TOOL_NAME]}
                } else {
                    object! {"mode": "NONE"}
                };
                body.set("tools", [object! {"functionDeclarations": [function]}]);
                body.set("toolConfig", object! {"functionCallingConfig": calling});
            }
        }
        body.set("generationConfig", config);
        body
    }

    fn answer(&self, response: &Ordered) -> Result<Answer, ModelError> {
        let (candidate, feedback) = (&response["candidates"][0], &response["promptFeedback"]);
        let stop = if feedback["blockReason"].filled_text().is_some() {
            refused([&feedback["blockReason"], &feedback["blockReasonMessage"]])
        } else if candidate.is_null() {
            return Err(unreadable("the response has no `candidates`"));
        } else {
            stop_of(candidate)?
        };
        let parts = &candidate["content"]["parts"];
        let mut answer = Answer::new(parts.clone(), stop, &response["responseId"]);
        for part in parts.items() {
            answer.prose += answer_text(part);
            if let Some(call) = part.get("functionCall") {
                answer.add_call(&call["id"], &call["name"], &call["args"]);
            }
        }
        Ok(answer)
    }

    fn usage(&self, response: &Ordered) -> Usage {
        let count = |key: &str| response["usageMetadata"][key].count();
        let reasoning_tokens = count("thoughtsTokenCount");
        Usage {
            input_tokens: count("promptTokenCount")
                .saturating_add(count("toolUsePromptTokenCount")),
            output_tokens: count("candidatesTokenCount").saturating_add(reasoning_tokens),
            cache_read_tokens: count("cachedContentTokenCount"),
            cache_write_tokens: 0,
            reasoning_tokens,
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Chunks {
            response: object! {},
            candidate: object! {},
            parts: Vec::new(),
        })
    }
}

fn content(message: &Message<'_>) -> Ordered {
    let (role, parts) = match message {
        Message::Plain(text) => ("model", [object! {"text": *text}].into()),
        Message::Echo(parts) => ("model", parts.clone()),
        Message::User { results, parts } => {
            let results = results.iter().map(|(call, result)| {
                let error = object! {"error": *result};
                let mut response = object! {"name": call.name.as_str(), "response": error};
                if let Some(id) = &call.id {
                    response.set("id", id.as_str());
                }
                object! {"functionResponse": response}
            });
            let parts = parts.iter().map(|part| content_part(part));
            ("user", Ordered::list(results.chain(parts)))
        }
    };
    object! {"role": role, "parts": parts}
}

fn content_part(part: &Part) -> Ordered {
    let (media_type, data) = match part {
        Part::Text(text) => return object! {"text": text.as_str()},
        Part::Image {
            media_type, data, ..
        } => (media_type.as_str(), data),
        Part::Pdf { data, .. } => ("application/pdf", data),
    };
    object! {"inlineData": object! {"mimeType": media_type, "data": base64(data)}}
}

fn stop_of(candidate: &Ordered) -> Result<Stop, ModelError> {
    let reason = &candidate["finishReason"];
    match reason.text() {
        "STOP" | "" => Ok(Stop::Finished),
        "MAX_TOKENS" | "CONTINUATION" => Ok(Stop::TokenCap),
        "MISSING_THOUGHT_SIGNATURE" => Err(ModelError::new(Fault::InvalidRequest, reason.text())),
        "MALFORMED_FUNCTION_CALL"
        | "MALFORMED_RESPONSE"
        | "UNEXPECTED_TOOL_CALL"
        | "TOO_MANY_TOOL_CALLS"
        | "OTHER"
        | "FINISH_REASON_UNSPECIFIED" => Err(discarded(reason.text())),
        // The rest are filters, and their list keeps growing.
        _ => Ok(refused([reason, &candidate["finishMessage"]])),
    }
}

fn answer_text(part: &Ordered) -> &str {
    match part["thought"] {
        Ordered::Bool(true) => "",
        _ => part["text"].text(),
    }
}

struct Chunks {
    response: Ordered,
    candidate: Ordered,
    parts: Vec<Ordered>,
}

impl Assembler for Chunks {
    fn take(&mut self, chunk: &Ordered, on_text: &mut OnText<'_>) {
        let candidate = &chunk["candidates"][0];
        self.response
            .update(chunk, &["responseId", "usageMetadata", "promptFeedback"]);
        self.candidate
            .update(candidate, &["finishReason", "finishMessage"]);
        for part in candidate["content"]["parts"].items() {
            on_text(answer_text(part));
            if let Some(arguments) = part["functionCall"].get("args") {
                on_text(&arguments.to_string());
            }
            // A part with a signature must go back as it came.
            let is_bare_text =
                |part: &Ordered| matches!(part.members(), [(key, _)] if key == "text");
            match self.parts.last_mut() {
                Some(last) if is_bare_text(last) && is_bare_text(part) => {
                    last.entry("text").append(part["text"].text());
                }
                _ if is_bare_text(part) && part["text"].text().is_empty() => {}
                _ => self.parts.push(part.clone()),
            }
        }
    }

    fn is_complete(&self) -> bool {
        !self.candidate["finishReason"].is_null()
            || !self.response["promptFeedback"]["blockReason"].is_null()
    }

    fn response(mut self: Box<Self>) -> Ordered {
        let content = object! {"parts": Ordered::List(self.parts)};
        self.candidate.set("content", content);
        self.response.set("candidates", [self.candidate]);
        self.response
    }
}
