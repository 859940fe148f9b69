//! Anthropic Messages.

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

pub(in crate::provider) struct Anthropic;

impl Protocol for Anthropic {
    fn endpoint(&self, _: &Call<'_>) -> (Vec<String>, Option<&'static str>) {
        (vec!["messages".to_owned()], None)
    }

    fn body(&self, call: &Call<'_>) -> Ordered {
        let conversation = call.conversation;
        // Only what documents share is cached: writing costs extra, and most need no repair.
        let system = if call.caches_prompt {
            let cache = object! {"type": "ephemeral"};
            [object! {"type": "text", "text": conversation.system, "cache_control": cache}].into()
        } else {
            Ordered::from(conversation.system)
        };
        let mut body = object! {
            "model": call.model,
            "max_tokens": call.max_tokens,
            "system": system,
            "messages": Ordered::list(conversation.messages.iter().map(message)),
        };
        match call.hold {
            Hold::Prompt => {}
            Hold::Native(schema) => {
                let format = object! {"type": "json_schema", "schema": schema.clone()};
                body.set("output_config", object! {"format": format});
            }
            Hold::Tool { schema, may_call } => {
                let tool = object! {
                    "name": TOOL_NAME,
                    "description": TOOL_DESCRIPTION,
                    "input_schema": schema.clone(),
                    "strict": true,
                };
                // Current models answer 400 to a forced tool.
                let choice = if may_call {
                    object! {"type": "auto", "disable_parallel_tool_use": true}
                } else {
                    object! {"type": "none"}
                };
                body.set("tools", [tool]);
                body.set("tool_choice", choice);
            }
        }
        if call.is_streamed {
            body.set("stream", true);
        }
        body
    }

    fn answer(&self, response: &Ordered) -> Result<Answer, ModelError> {
        if response.get("content").is_none() && response["stop_reason"].is_null() {
            return Err(unreadable("the response has no `content`"));
        }
        let details = &response["stop_details"];
        let stop = match response["stop_reason"].text() {
            "max_tokens" => Stop::TokenCap,
            "model_context_window_exceeded" => Stop::ContextFull,
            "refusal" => refused([
                &response["stop_reason"],
                &details["category"],
                &details["explanation"],
            ]),
            reason @ ("schema_enforcement_failed" | "pause_turn") => return Err(discarded(reason)),
            _ => Stop::Finished,
        };
        let blocks = response["content"].items();
        let is_blank = |block: &Ordered| {
            block["type"].text() == "text" && block["text"].filled_text().is_none()
        };
        let content = Ordered::list(blocks.iter().filter(|block| !is_blank(block)).cloned());
        let mut answer = Answer::new(content, stop, &response["id"]);
        for block in blocks {
            match block["type"].text() {
                "text" => answer.prose += block["text"].text(),
                "tool_use" => answer.add_call(&block["id"], &block["name"], &block["input"]),
                _ => {}
            }
        }
        Ok(answer)
    }

    fn usage(&self, response: &Ordered) -> Usage {
        let usage = &response["usage"];
        let cache_read_tokens = usage["cache_read_input_tokens"].count();
        let cache_write_tokens = usage["cache_creation_input_tokens"].count();
        let cached = cache_read_tokens.saturating_add(cache_write_tokens);
        Usage {
            input_tokens: usage["input_tokens"].count().saturating_add(cached),
            output_tokens: usage["output_tokens"].count(),
            cache_read_tokens,
            cache_write_tokens,
            reasoning_tokens: usage["output_tokens_details"]["thinking_tokens"].count(),
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Events {
            message: object! {},
            blocks: BTreeMap::new(),
        })
    }
}

fn message(message: &Message<'_>) -> Ordered {
    let (results, parts) = match message {
        Message::Plain(text) => return object! {"role": "assistant", "content": *text},
        Message::Echo(content) => return object! {"role": "assistant", "content": content.clone()},
        Message::User { results, parts } => (results, parts),
    };
    if let Some(text) = only_text(parts).filter(|_| results.is_empty()) {
        return object! {"role": "user", "content": text};
    }
    let results = results.iter().map(|(call, result)| {
        object! {
            "type": "tool_result",
            "tool_use_id": call.id.as_deref().unwrap_or_default(),
            "is_error": true,
            "content": *result,
        }
    });
    let blocks = results.chain(parts.iter().map(|part| block(part)));
    object! {"role": "user", "content": Ordered::list(blocks)}
}

fn block(part: &Part) -> Ordered {
    let (kind, media_type, data) = match part {
        Part::Text(text) => return object! {"type": "text", "text": text.as_str()},
        Part::Image {
            media_type, data, ..
        } => ("image", media_type.as_str(), data),
        Part::Pdf { data, .. } => ("document", "application/pdf", data),
    };
    let source = object! {"type": "base64", "media_type": media_type, "data": base64(data)};
    object! {"type": kind, "source": source}
}

struct Events {
    message: Ordered,
    /// By index: each block, and the JSON text of its input so far.
    blocks: BTreeMap<u64, (Ordered, String)>,
}

impl Assembler for Events {
    fn take(&mut self, event: &Ordered, on_text: &mut OnText<'_>) {
        let (index, delta) = (event["index"].count(), &event["delta"]);
        match event["type"].text() {
            "message_start" => self.message.update(&event["message"], &["id", "usage"]),
            "content_block_start" => {
                let block = event["content_block"].clone();
                on_text(block["text"].text());
                self.blocks.insert(index, (block, String::new()));
            }
            "content_block_delta" => {
                let text_block = || (object! {"type": "text"}, String::new());
                let (block, input) = self.blocks.entry(index).or_insert_with(text_block);
                for key in ["text", "thinking", "signature"] {
                    if let Ordered::Text(more) = &delta[key] {
                        block.entry(key).append(more);
                    }
                }
                input.push_str(delta["partial_json"].text());
                on_text(delta["text"].text());
                on_text(delta["partial_json"].text());
            }
            "message_delta" => {
                let counts = [
                    "input_tokens",
                    "output_tokens",
                    "cache_read_input_tokens",
                    "cache_creation_input_tokens",
                    "output_tokens_details",
                ];
                self.message.update(delta, &["stop_reason", "stop_details"]);
                self.message.entry("usage").update(&event["usage"], &counts);
            }
            _ => {}
        }
    }

    fn is_complete(&self) -> bool {
        !self.message["stop_reason"].is_null()
    }

    fn response(mut self: Box<Self>) -> Ordered {
        let blocks = self.blocks.into_values().map(|(mut block, input)| {
            if !input.is_empty() {
                block.set("input", Ordered::parse(&input).unwrap_or(input.into()));
            }
            block
        });
        self.message.set("content", Ordered::list(blocks));
        self.message
    }
}
