//! Bedrock's Converse protocol, which is one for all the models there.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::answer::{Echo, arguments, discarded, refused};
use super::conversation::WireMessage;
use super::json::{OrDefault, append, extend, parse, update};
use super::{
    Endpoint, Framing, ModelTarget, OnText, Protocol, ResponseReader, StreamState, WireAnswer,
    WireRequest, base64, unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Usage};
use crate::prompt::tool;
use crate::provider::ModelError;

/// A message with a document is refused unless it has some text too.
const BESIDE_DOCUMENT: &str = "The document is attached.";

pub(super) fn is_claude(target: ModelTarget<'_>) -> bool {
    target.model.contains("anthropic.claude")
}

pub(super) struct Converse;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RequestBody<'a> {
    system: Vec<RequestBlock<'a>>,
    messages: Vec<RequestMessage<'a>>,
    inference_config: InferenceConfig,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_config: Option<ToolConfig<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_model_request_fields: Option<Value>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct InferenceConfig {
    max_tokens: u32,
}

/// It has no `toolChoice`, since few models here can be forced to call a tool.
#[derive(Serialize)]
struct ToolConfig<'a> {
    tools: [ToolDefinition<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum ToolDefinition<'a> {
    ToolSpec {
        name: &'static str,
        description: &'static str,
        input_schema: InputSchema<'a>,
        strict: bool,
    },
}

#[derive(Serialize)]
struct InputSchema<'a> {
    json: &'a Ordered,
}

#[derive(Serialize)]
struct RequestMessage<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Blocks(Vec<RequestBlock<'a>>),
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum RequestBlock<'a> {
    Text(&'a str),
    Image {
        format: &'a str,
        source: MediaSource,
    },
    Document {
        format: &'static str,
        name: String,
        source: MediaSource,
    },
    /// It has no `status`, which only some models take.
    ToolResult {
        tool_use_id: &'a str,
        content: Vec<Self>,
    },
    CachePoint {
        #[serde(rename = "type")]
        kind: &'static str,
    },
}

#[derive(Serialize)]
struct MediaSource {
    bytes: String,
}

impl Protocol for Converse {
    fn name(&self) -> &'static str {
        "converse"
    }

    fn endpoint(&self, call: &WireRequest<'_>) -> Endpoint {
        let method = if call.is_streamed {
            "converse-stream"
        } else {
            "converse"
        };
        Endpoint::new(["model", call.target.model, method])
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        let mut system = vec![RequestBlock::Text(&call.conversation.system)];
        if call.caches_prompt {
            system.push(RequestBlock::CachePoint { kind: "default" });
        }
        let mut documents = 0;
        let messages = call.conversation.messages.iter();
        let offered = call.enforcement.tool();
        // Converse has no way to forbid a call, but passes Claude's own on.
        let forbids_call = matches!(offered, Some((_, false))) && is_claude(call.target);
        serde_json::to_string(&RequestBody {
            system,
            messages: messages.map(|it| sent(it, &mut documents)).collect(),
            inference_config: InferenceConfig {
                max_tokens: call.max_tokens,
            },
            output_config: call.enforcement.format().map(output_config).transpose()?,
            tool_config: offered.map(|(json, _)| ToolConfig {
                tools: [ToolDefinition::ToolSpec {
                    name: tool::NAME,
                    description: tool::DESCRIPTION,
                    input_schema: InputSchema { json },
                    strict: true,
                }],
            }),
            additional_model_request_fields: forbids_call
                .then(|| json!({"tool_choice": {"type": "none"}})),
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        Box::<ConverseReader>::default()
    }

    fn has_log_probabilities(&self) -> bool {
        false
    }

    fn framing(&self) -> Framing {
        Framing::AwsEvents
    }
}

/// The schema goes as a string that holds JSON.
fn output_config(schema: &Ordered) -> serde_json::Result<Value> {
    let schema = json!({"name": tool::NAME, "schema": serde_json::to_string(schema)?});
    Ok(json!({"textFormat": {"type": "json_schema", "structure": {"jsonSchema": schema}}}))
}

/// `documents` counts those of the whole request, in which no two may have one name.
fn sent<'a>(message: &'a WireMessage<'_>, documents: &mut usize) -> RequestMessage<'a> {
    let (role, content) = match message {
        WireMessage::Plain(text) => ("assistant", Content::Blocks(vec![RequestBlock::Text(text)])),
        WireMessage::Echo(blocks) => ("assistant", Content::Echo(blocks)),
        WireMessage::User { results, parts } => {
            let results = results.iter().map(|(call, text)| RequestBlock::ToolResult {
                tool_use_id: call.id.as_deref().unwrap_or_default(),
                content: vec![RequestBlock::Text(text)],
            });
            let earlier_documents = *documents;
            let mut blocks: Vec<_> = results.collect();
            blocks.extend(parts.iter().map(|part| sent_block(part, documents)));
            let has_text = parts.iter().any(|part| part.as_text().is_some());
            if *documents > earlier_documents && !has_text {
                blocks.push(RequestBlock::Text(BESIDE_DOCUMENT));
            }
            ("user", Content::Blocks(blocks))
        }
    };
    RequestMessage { role, content }
}

fn sent_block<'a>(part: &'a Part, documents: &mut usize) -> RequestBlock<'a> {
    let source = |data| MediaSource {
        bytes: base64(data),
    };
    match part {
        Part::Text(text) => RequestBlock::Text(text),
        Part::Image {
            media_type, data, ..
        } => RequestBlock::Image {
            format: media_type.trim_start_matches("image/"),
            source: source(data),
        },
        Part::Pdf { data, .. } => {
            *documents += 1;
            RequestBlock::Document {
                format: "pdf",
                name: format!("Document {documents}"),
                source: source(data),
            }
        }
    }
}

/// A whole response, or the event that ends a stream's message or gives its usage.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response {
    output: Option<ResponseOutput>,
    stop_reason: Option<String>,
    usage: OrDefault<Option<TokenCounts>>,
}

#[derive(Deserialize)]
struct ResponseOutput {
    message: ResponseMessage,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseMessage {
    content: Vec<ContentBlock>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TokenCounts {
    /// Without those read from the cache or written to it.
    input_tokens: OrDefault<u64>,
    output_tokens: OrDefault<u64>,
    cache_read_input_tokens: OrDefault<u64>,
    cache_write_input_tokens: OrDefault<u64>,
}

/// One of its fields is set.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ContentBlock {
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_use: Option<ToolUse>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<Reasoning>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ToolUse {
    tool_use_id: String,
    name: String,
    input: Option<Box<RawValue>>,
    /// The input so far, in a stream.
    #[serde(skip)]
    partial_input: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reasoning {
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_text: Option<ReasoningText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    redacted_content: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ReasoningText {
    text: String,
    signature: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct StreamEvent {
    content_block_start: Option<BlockEvent>,
    content_block_delta: Option<BlockEvent>,
    message_stop: Option<Response>,
    metadata: Option<Response>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BlockEvent {
    content_block_index: usize,
    start: ContentBlock,
    delta: BlockDelta,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct BlockDelta {
    text: Option<String>,
    tool_use: Option<ToolUseDelta>,
    reasoning_content: Option<ReasoningDelta>,
}

#[derive(Deserialize)]
struct ToolUseDelta {
    input: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReasoningDelta {
    text: Option<String>,
    signature: Option<String>,
    redacted_content: Option<String>,
}

#[derive(Default)]
struct ConverseReader {
    /// By index.
    blocks: BTreeMap<usize, ContentBlock>,
    stop_reason: Option<String>,
    counts: Option<TokenCounts>,
}

impl ResponseReader for ConverseReader {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.take_response(serde_json::from_str(json)?);
        Ok(())
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let event: StreamEvent = serde_json::from_str(json)?;
        if let Some(event) = event.content_block_start {
            self.blocks.insert(event.content_block_index, event.start);
        }
        if let Some(event) = event.content_block_delta {
            let block = self.blocks.entry(event.content_block_index).or_default();
            block.add(event.delta, on_text);
        }
        if let Some(response) = event.message_stop.or(event.metadata) {
            self.take_response(response);
        }
        Ok(())
    }

    fn stream_state(&self) -> StreamState {
        let has_stopped = self.stop_reason.is_some();
        StreamState {
            has_stopped,
            is_over: has_stopped && self.counts.is_some(),
        }
    }

    fn usage(&self) -> Usage {
        let Some(counts) = &self.counts else {
            return Usage::default();
        };
        let cache_read_tokens = counts.cache_read_input_tokens.0;
        let cache_write_tokens = counts.cache_write_input_tokens.0;
        let cached = cache_read_tokens.saturating_add(cache_write_tokens);
        Usage {
            input_tokens: counts.input_tokens.0.saturating_add(cached),
            output_tokens: counts.output_tokens.0,
            cache_read_tokens,
            cache_write_tokens,
            reasoning_tokens: 0,
        }
    }

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        let mut blocks: Vec<_> = self.blocks.into_values().collect();
        let prose: String = blocks.iter().filter_map(|it| it.text.as_deref()).collect();
        let stop = match self.stop_reason.as_deref() {
            None => return Err(unreadable("the response has no `stopReason`")),
            Some("max_tokens") => Stop::TokenCap,
            Some("model_context_window_exceeded") => Stop::ContextFull,
            // A guardrail puts its own message in place of the answer.
            Some(reason @ "guardrail_intervened") => refused([reason, &prose]),
            Some(reason @ ("content_filtered" | "refusal")) => refused([reason]),
            Some("end_turn" | "tool_use" | "stop_sequence") => Stop::Finished,
            Some(reason) => return Err(discarded(reason)),
        };
        let mut answer = WireAnswer {
            prose,
            stop,
            ..WireAnswer::default()
        };
        for call in blocks.iter_mut().filter_map(|it| it.tool_use.as_mut()) {
            let input = call.finish_input();
            answer.add_call(Some(call.tool_use_id.clone()), call.name.clone(), input);
        }
        blocks.retain(ContentBlock::can_be_echoed);
        if blocks.iter().any(|block| block.text.is_none()) {
            answer.echo = Echo::of(&blocks);
        }
        Ok(answer)
    }
}

impl ConverseReader {
    fn take_response(&mut self, response: Response) {
        if let Some(output) = response.output {
            self.blocks = output.message.content.into_iter().enumerate().collect();
        }
        update(&mut self.stop_reason, response.stop_reason);
        self.counts = response.usage.0.or(self.counts.take());
    }
}

impl ContentBlock {
    fn add(&mut self, delta: BlockDelta, on_text: &mut OnText<'_>) {
        if let Some(text) = delta.text {
            on_text(&text);
            append(self.text.get_or_insert_default(), text);
        }
        if let Some(ToolUseDelta { input }) = delta.tool_use {
            on_text(&input);
            let call = self.tool_use.get_or_insert_default();
            append(&mut call.partial_input, input);
        }
        if let Some(more) = delta.reasoning_content {
            let reasoning = self.reasoning_content.get_or_insert_default();
            if more.redacted_content.is_some() {
                extend(&mut reasoning.redacted_content, more.redacted_content);
            } else {
                let signed = reasoning.reasoning_text.get_or_insert_default();
                append(&mut signed.text, more.text.unwrap_or_default());
                extend(&mut signed.signature, more.signature);
            }
        }
    }

    /// Blank text is refused. So is reasoning, by some of the models that do not sign theirs.
    fn can_be_echoed(&self) -> bool {
        let is_signed = |reasoning: &Reasoning| match &reasoning.reasoning_text {
            Some(text) => text.signature.is_some(),
            None => reasoning.redacted_content.is_some(),
        };
        self.tool_use.is_some()
            || self.text.as_ref().is_some_and(|it| !it.trim().is_empty())
            || self.reasoning_content.as_ref().is_some_and(is_signed)
    }
}

impl ToolUse {
    /// The input as text, which a stream may have left broken.
    fn finish_input(&mut self) -> String {
        if self.partial_input.is_empty() {
            return arguments(self.input.as_deref());
        }
        self.input = parse(&self.partial_input);
        std::mem::take(&mut self.partial_input)
    }
}
