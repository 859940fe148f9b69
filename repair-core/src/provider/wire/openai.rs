//! OpenAI chat completions, which Ollama, llama-server, vLLM and OpenRouter also speak.

use std::collections::BTreeMap;

use super::conversation::only_text;
use super::{
    Answer, Assembler, Call, Hold, Message, OnText, Protocol, TOOL_DESCRIPTION, TOOL_NAME, base64,
    discarded, refused, unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Usage};
use crate::provider::ModelError;
use crate::provider::json::object;

pub(in crate::provider) struct OpenAi;

impl Protocol for OpenAi {
    fn endpoint(&self, _: &Call<'_>) -> (Vec<String>, Option<&'static str>) {
        (vec!["chat".to_owned(), "completions".to_owned()], None)
    }

    fn body(&self, call: &Call<'_>) -> Ordered {
        let mut messages = vec![object! {"role": "system", "content": call.conversation.system}];
        for message in &call.conversation.messages {
            add_message(&mut messages, message);
        }
        let mut body = object! {"model": call.model, "messages": Ordered::List(messages)};
        if call.has_renamed_cap {
            body.set("max_completion_tokens", call.max_tokens);
        } else {
            body.set("max_tokens", call.max_tokens);
        }
        match call.hold {
            Hold::Prompt => {}
            Hold::Native(schema) => {
                let schema = object! {"name": TOOL_NAME, "strict": true, "schema": schema.clone()};
                let format = object! {"type": "json_schema", "json_schema": schema};
                body.set("response_format", format);
            }
            Hold::Tool { schema, may_call } => {
                let function = object! {
                    "name": TOOL_NAME,
                    "description": TOOL_DESCRIPTION,
                    "parameters": schema.clone(),
                    "strict": true,
                };
                body.set(
                    "tools",
                    [object! {"type": "function", "function": function}],
                );
                // llama-server ignores a choice by name.
                body.set("tool_choice", if may_call { "required" } else { "none" });
                body.set("parallel_tool_calls", false);
            }
        }
        if call.is_streamed {
            body.set("stream", true);
            body.set("stream_options", object! {"include_usage": true});
        }
        body
    }

    fn answer(&self, response: &Ordered) -> Result<Answer, ModelError> {
        let choice = &response["choices"][0];
        let (message, reason) = (&choice["message"], &choice["finish_reason"]);
        if message.is_null() && reason.is_null() {
            return Err(unreadable("the response has no `choices[0].message`"));
        }
        let stop = match reason.text() {
            _ if message["refusal"].filled_text().is_some() => refused([&message["refusal"]]),
            "content_filter" => refused([reason]),
            "length" => Stop::TokenCap,
            "model_length" => Stop::ContextFull,
            reason @ ("error" | "abort") => return Err(discarded(reason)),
            _ => Stop::Finished,
        };
        let prose = text_of(&message["content"]);
        let mut answer = Answer::new(echo(message, &prose), stop, &response["id"]);
        answer.prose = prose;
        for call in message["tool_calls"].items() {
            let function = &call["function"];
            answer.add_call(&call["id"], &function["name"], &function["arguments"]);
        }
        Ok(answer)
    }

    fn usage(&self, response: &Ordered) -> Usage {
        let usage = &response["usage"];
        Usage {
            input_tokens: usage["prompt_tokens"].count(),
            output_tokens: usage["completion_tokens"].count(),
            cache_read_tokens: usage["prompt_tokens_details"]["cached_tokens"].count(),
            cache_write_tokens: usage["prompt_tokens_details"]["cache_write_tokens"].count(),
            reasoning_tokens: usage["completion_tokens_details"]["reasoning_tokens"].count(),
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Chunks {
            response: object! {},
            choice: object! {},
            calls: BTreeMap::new(),
            reasoning: BTreeMap::new(),
        })
    }
}

fn add_message(messages: &mut Vec<Ordered>, message: &Message<'_>) {
    match message {
        Message::Plain(text) => messages.push(object! {"role": "assistant", "content": *text}),
        Message::Echo(message) => messages.push(message.clone()),
        Message::User { results, parts } => {
            messages.extend(results.iter().map(|(call, result)| {
                let id = call.id.as_deref().unwrap_or_default();
                object! {"role": "tool", "tool_call_id": id, "content": *result}
            }));
            if !parts.is_empty() {
                let list = || Ordered::list(parts.iter().map(|part| content_part(part)));
                let content = only_text(parts).map_or_else(list, Ordered::from);
                messages.push(object! {"role": "user", "content": content});
            }
        }
    }
}

fn content_part(part: &Part) -> Ordered {
    let url = |media_type: &str, data| format!("data:{media_type};base64,{}", base64(data));
    match part {
        Part::Text(text) => object! {"type": "text", "text": text.as_str()},
        Part::Image {
            media_type, data, ..
        } => {
            object! {"type": "image_url", "image_url": object! {"url": url(media_type, data)}}
        }
        Part::Pdf { data, .. } => {
            let data = url("application/pdf", data);
            object! {"type": "file", "file": object! {"filename": "document.pdf", "file_data": data}}
        }
    }
}

/// Content is a string, or on some servers a list of parts.
fn text_of(content: &Ordered) -> String {
    let parts = content.items().iter();
    let texts = parts.filter(|part| part["type"].text() == "text");
    let texts = texts.map(|part| part["text"].text());
    texts.chain([content.text()]).collect()
}

/// The fields of a response's message that a request may hold. Null if a call has no id to answer.
fn echo(message: &Ordered, prose: &str) -> Ordered {
    let mut echo = object! {"role": "assistant", "content": prose};
    let calls = message["tool_calls"].items();
    if calls.iter().any(|call| call["id"].filled_text().is_none()) {
        return Ordered::Null;
    }
    if !calls.is_empty() {
        echo.update(message, &["tool_calls", "reasoning_content"]);
        if prose.trim().is_empty() {
            echo.set("content", Ordered::Null);
        }
    }
    echo.update(message, &["reasoning_details"]);
    echo
}

struct Chunks {
    response: Ordered,
    choice: Ordered,
    /// By index.
    calls: BTreeMap<u64, Ordered>,
    /// OpenRouter's `reasoning_details`, by index and type.
    reasoning: BTreeMap<(u64, String), Ordered>,
}

impl Assembler for Chunks {
    fn take(&mut self, chunk: &Ordered, on_text: &mut OnText<'_>) {
        let choice = &chunk["choices"][0];
        let delta = &choice["delta"];
        self.response.update(chunk, &["id", "usage"]);
        if choice["finish_reason"].filled_text().is_some() {
            self.choice.update(choice, &["finish_reason"]);
        }

        let (message, text) = (self.choice.entry("message"), text_of(&delta["content"]));
        message.entry("content").append(&text);
        append_texts(message, delta, ["refusal", "reasoning_content"]);
        on_text(&text);

        for fragment in delta["tool_calls"].items() {
            let call = self.calls.entry(fragment["index"].count());
            let call = call.or_insert_with(|| object! {"type": "function"});
            if call["id"].filled_text().is_none() {
                call.update(fragment, &["id"]);
            }
            call.update(fragment, &["extra_content"]);
            let (function, more) = (call.entry("function"), &fragment["function"]);
            if function["name"].filled_text().is_none() {
                function.update(more, &["name"]);
            }
            append_texts(function, more, ["arguments"]);
            on_text(more["arguments"].text());
        }
        for fragment in delta["reasoning_details"].items() {
            let key = (fragment["index"].count(), fragment["type"].text().into());
            let detail = self.reasoning.entry(key).or_insert(Ordered::Null);
            detail.update(fragment, &["type", "id", "index", "format"]);
            append_texts(detail, fragment, ["text", "summary", "data", "signature"]);
        }
    }

    fn is_complete(&self) -> bool {
        !self.choice["finish_reason"].is_null()
    }

    fn response(mut self: Box<Self>) -> Ordered {
        let message = self.choice.entry("message");
        *message.entry("tool_calls") = Ordered::list(self.calls.into_values());
        if !self.reasoning.is_empty() {
            *message.entry("reasoning_details") = Ordered::list(self.reasoning.into_values());
        }
        self.response.set("choices", [self.choice]);
        self.response
    }
}

fn append_texts<const N: usize>(whole: &mut Ordered, fragment: &Ordered, keys: [&str; N]) {
    for key in keys {
        if let Ordered::Text(more) = &fragment[key] {
            whole.entry(key).append(more);
        }
    }
}
