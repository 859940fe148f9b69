//! Anthropic, and its Messages protocol.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::answer::{Echo, arguments, discarded, refused};
use super::conversation::{WireMessage, only_text};
use super::json::{OrDefault, append, extend, parse, update};
use super::{
    ContextWindow, Endpoint, KeyHeader, ModelTarget, OnText, Protocol, ResponseReader, Service,
    StreamState, WindowLookup, WireAnswer, WireRequest, base64, unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Usage};
use crate::prompt::dialect::{Decoder, Dialect};
use crate::prompt::tool;
use crate::provider::ModelError;

pub(super) const SERVICE: Service = Service {
    name: "anthropic",
    default_url: Some("https://api.anthropic.com"),
    url_variable: "ANTHROPIC_BASE_URL",
    version: "/v1",
    own_host: "api.anthropic.com",
    key_variables: &[
        ("ANTHROPIC_API_KEY", KeyHeader::Named("x-api-key")),
        ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer),
    ],
    // A key that is not tied to one workspace needs it.
    header_variables: &[("ANTHROPIC_WORKSPACE_ID", "anthropic-workspace-id")],
    // The next API version refuses `temperature` even on the models that have it.
    headers: &[("anthropic-version", "2023-06-01")],
    protocol: &Messages,
    decoder,
    // It sends pings while the model thinks.
    longest_silence: Some(Duration::from_mins(5)),
    lookups: |target| {
        vec![WindowLookup::get(
            Endpoint::new(["models", target.model]),
            window,
        )]
    },
    ..Service::USUAL
};

pub(super) const EPHEMERAL: CacheControl = CacheControl { kind: "ephemeral" };

/// From this version on, Anthropic's own API takes any number of unions. The clouds keep the limit.
const FIRST_WITHOUT_UNION_LIMIT: (u32, u32) = (5, 6);

fn decoder(target: ModelTarget<'_>) -> Decoder {
    if claude_version(target.model) >= Some(FIRST_WITHOUT_UNION_LIMIT) {
        Decoder::PLAINEST
    } else {
        Dialect::Anthropic.decoder()
    }
}

/// As in `claude-sonnet-5-6` and `claude-opus-5-20260724`, whose last number is a date.
fn claude_version(model: &str) -> Option<(u32, u32)> {
    let words = model.strip_prefix("claude-")?.split('-');
    let mut numbers = words.filter_map(|word| word.parse().ok().filter(|_| word.len() <= 2));
    Some((numbers.next()?, numbers.next().unwrap_or(0)))
}

fn window(json: &str, _: &str) -> Option<ContextWindow> {
    #[derive(Deserialize)]
    struct ModelInfo {
        max_input_tokens: u32,
    }
    ContextWindow::of(parse::<ModelInfo>(json)?.max_input_tokens)
}

pub(super) struct Messages;

/// A body names its model. In a cloud the path does, and the body names the API's version instead.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Addressee<'a> {
    Model(&'a str),
    AnthropicVersion(&'static str),
}

#[derive(Serialize)]
struct RequestBody<'a> {
    #[serde(flatten)]
    addressee: Addressee<'a>,
    max_tokens: u32,
    system: Content<'a>,
    messages: Vec<RequestMessage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<OutputConfig<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<bool>,
}

#[derive(Serialize)]
struct OutputConfig<'a> {
    format: OutputFormat<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct OutputFormat<'a> {
    schema: &'a Ordered,
}

#[derive(Serialize)]
struct Tools<'a> {
    tools: [ToolDefinition<'a>; 1],
    tool_choice: ToolChoice,
}

#[derive(Serialize)]
struct ToolDefinition<'a> {
    name: &'static str,
    description: &'static str,
    input_schema: &'a Ordered,
    strict: bool,
}

/// Current models answer 400 to a forced tool.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ToolChoice {
    Auto { disable_parallel_tool_use: bool },
    None,
}

#[derive(Serialize)]
struct RequestMessage<'a> {
    role: &'static str,
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Blocks(Vec<RequestBlock<'a>>),
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum RequestBlock<'a> {
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cache_control: Option<CacheControl>,
    },
    Image {
        source: MediaSource<'a>,
    },
    Document {
        source: MediaSource<'a>,
    },
    ToolResult {
        tool_use_id: &'a str,
        is_error: bool,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct MediaSource<'a> {
    media_type: &'a str,
    data: String,
}

#[derive(Clone, Copy, Serialize)]
pub(super) struct CacheControl {
    #[serde(rename = "type")]
    kind: &'static str,
}

impl Protocol for Messages {
    fn name(&self) -> &'static str {
        "messages"
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        Endpoint::new(["messages"])
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        body(call, Addressee::Model(call.target.model))
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        Box::<MessagesReader>::default()
    }

    fn has_log_probabilities(&self) -> bool {
        false
    }
}

pub(super) fn body(call: &WireRequest<'_>, addressee: Addressee<'_>) -> serde_json::Result<String> {
    let text = &*call.conversation.system;
    // Only the system prompt is cached: writing costs extra, and most documents need no repair.
    let system = if call.caches_prompt {
        Content::Blocks(vec![RequestBlock::Text {
            text,
            cache_control: Some(EPHEMERAL),
        }])
    } else {
        Content::Text(text.into())
    };
    serde_json::to_string(&RequestBody {
        addressee,
        max_tokens: call.max_tokens,
        system,
        messages: call.conversation.messages.iter().map(sent).collect(),
        output_config: call.enforcement.format().map(|schema| OutputConfig {
            format: OutputFormat { schema },
        }),
        tools: call
            .enforcement
            .tool()
            .map(|(input_schema, may_call)| Tools {
                tools: [ToolDefinition {
                    name: tool::NAME,
                    description: tool::DESCRIPTION,
                    input_schema,
                    strict: true,
                }],
                tool_choice: if may_call {
                    ToolChoice::Auto {
                        disable_parallel_tool_use: true,
                    }
                } else {
                    ToolChoice::None
                },
            }),
        stream: call.is_streamed.then_some(true),
    })
}

fn sent<'a>(message: &'a WireMessage<'_>) -> RequestMessage<'a> {
    let (role, content) = match message {
        WireMessage::Plain(text) => ("assistant", Content::Text(Cow::Borrowed(text))),
        WireMessage::Echo(blocks) => ("assistant", Content::Echo(blocks)),
        WireMessage::User { results, parts } => {
            let text = only_text(parts).filter(|_| results.is_empty());
            let results = results
                .iter()
                .map(|(call, content)| RequestBlock::ToolResult {
                    tool_use_id: call.id.as_deref().unwrap_or_default(),
                    is_error: true,
                    content,
                });
            let blocks = results.chain(parts.iter().map(|part| sent_block(part)));
            let blocks = || Content::Blocks(blocks.collect());
            ("user", text.map_or_else(blocks, Content::Text))
        }
    };
    RequestMessage { role, content }
}

fn sent_block(part: &Part) -> RequestBlock<'_> {
    let source = |media_type, data| MediaSource {
        media_type,
        data: base64(data),
    };
    match part {
        Part::Text(text) => RequestBlock::Text {
            text,
            cache_control: None,
        },
        Part::Image {
            media_type, data, ..
        } => RequestBlock::Image {
            source: source(media_type, data),
        },
        Part::Pdf { data, .. } => RequestBlock::Document {
            source: source("application/pdf", data),
        },
    }
}

/// A whole message, the start of a streamed one, or the change that ends it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Response<'a> {
    id: OrDefault<Option<String>>,
    model: OrDefault<Option<String>>,
    #[serde(borrow)]
    content: Option<Vec<&'a RawValue>>,
    stop_reason: Option<String>,
    stop_details: OrDefault<Option<StopDetails>>,
    usage: OrDefault<TokenCounts>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StopDetails {
    category: OrDefault<String>,
    explanation: OrDefault<String>,
}

/// A stream spreads the counts over several events.
#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenCounts {
    input_tokens: OrDefault<Option<u64>>,
    output_tokens: OrDefault<Option<u64>>,
    cache_read_input_tokens: OrDefault<Option<u64>>,
    cache_creation_input_tokens: OrDefault<Option<u64>>,
    output_tokens_details: OrDefault<OutputDetails>,
}

#[derive(Default, Deserialize)]
struct OutputDetails {
    thinking_tokens: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StreamEvent<'a> {
    #[serde(rename = "type")]
    kind: String,
    index: OrDefault<usize>,
    #[serde(borrow)]
    message: Option<Response<'a>>,
    #[serde(borrow)]
    content_block: Option<&'a RawValue>,
    #[serde(borrow)]
    delta: Option<&'a RawValue>,
    usage: OrDefault<TokenCounts>,
}

#[derive(Deserialize)]
struct BlockDelta {
    text: Option<String>,
    thinking: Option<String>,
    signature: Option<String>,
    partial_json: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct ContentBlock {
    #[serde(rename = "type")]
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Box<RawValue>>,
    /// The input so far, in a stream.
    #[serde(skip)]
    partial_json: String,
    /// A block of another kind than text, as it came, until a delta changes it.
    #[serde(skip)]
    original: Option<Box<RawValue>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum EchoedBlock<'a> {
    Original(&'a RawValue),
    Rebuilt(&'a ContentBlock),
}

#[derive(Default)]
struct MessagesReader {
    answer: WireAnswer,
    has_content: bool,
    /// By index.
    blocks: BTreeMap<usize, ContentBlock>,
    stop_reason: Option<String>,
    stop_details: StopDetails,
    counts: TokenCounts,
    is_over: bool,
}

impl ResponseReader for MessagesReader {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.take_response(serde_json::from_str(json)?)
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let event: StreamEvent<'_> = serde_json::from_str(json)?;
        let delta = event.delta.map_or("{}", RawValue::get);
        match (event.kind.as_str(), event.content_block) {
            ("message_start", _) => self.take_response(event.message.unwrap_or_default())?,
            ("content_block_start", Some(json)) => {
                let block = ContentBlock::read(json)?;
                on_text(block.text.as_deref().unwrap_or_default());
                self.blocks.insert(event.index.0, block);
            }
            ("content_block_delta", _) => {
                let delta: BlockDelta = serde_json::from_str(delta)?;
                let piece = delta.text.as_ref().or(delta.partial_json.as_ref());
                on_text(piece.map_or("", String::as_str));
                let text_block = || ContentBlock {
                    kind: "text".to_owned(),
                    ..ContentBlock::default()
                };
                let block = self.blocks.entry(event.index.0).or_insert_with(text_block);
                block.add(delta);
            }
            ("message_delta", _) => self.take_response(Response {
                usage: event.usage,
                ..serde_json::from_str(delta)?
            })?,
            ("message_stop", _) => self.is_over = true,
            _ => {}
        }
        Ok(())
    }

    fn stream_state(&self) -> StreamState {
        StreamState {
            has_stopped: self.stop_reason.is_some(),
            is_over: self.is_over,
        }
    }

    fn usage(&self) -> Usage {
        let counts = &self.counts;
        let count = Option::<u64>::unwrap_or_default;
        let cache_read_tokens = count(counts.cache_read_input_tokens.0);
        let cache_write_tokens = count(counts.cache_creation_input_tokens.0);
        let cached = cache_read_tokens.saturating_add(cache_write_tokens);
        Usage {
            input_tokens: count(counts.input_tokens.0).saturating_add(cached),
            output_tokens: count(counts.output_tokens.0),
            cache_read_tokens,
            cache_write_tokens,
            reasoning_tokens: count(counts.output_tokens_details.0.thinking_tokens),
        }
    }

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        let mut answer = self.answer;
        let details = self.stop_details;
        answer.stop = match self.stop_reason.as_deref() {
            None if !self.has_content => return Err(unreadable("the response has no `content`")),
            Some("max_tokens") => Stop::TokenCap,
            Some("model_context_window_exceeded") => Stop::ContextFull,
            Some(reason @ "refusal") => {
                refused([reason, &details.category.0, &details.explanation.0])
            }
            Some(reason @ ("schema_enforcement_failed" | "pause_turn")) => {
                return Err(discarded(reason));
            }
            _ => Stop::Finished,
        };
        let mut blocks: Vec<_> = self.blocks.into_values().collect();
        for block in blocks.iter_mut().filter(|block| block.kind == "tool_use") {
            let input = block.finish_input();
            let name = block.name.clone().unwrap_or_default();
            answer.add_call(block.id.clone(), name, input);
        }
        if blocks.iter().any(|block| block.kind != "text") {
            let echoed: Vec<_> = blocks.iter().filter_map(ContentBlock::echoed).collect();
            answer.echo = Echo::of(&echoed);
        }
        for block in blocks.into_iter().filter(|block| block.kind == "text") {
            append(&mut answer.prose, block.text.unwrap_or_default());
        }
        Ok(answer)
    }
}

impl MessagesReader {
    fn take_response(&mut self, response: Response<'_>) -> serde_json::Result<()> {
        update(&mut self.answer.id, response.id.0);
        update(&mut self.answer.model, response.model.0);
        update(&mut self.stop_reason, response.stop_reason);
        if let Some(details) = response.stop_details.0 {
            self.stop_details = details;
        }
        self.counts.update(&response.usage.0);
        self.has_content |= response.content.is_some();
        for (index, json) in response.content.into_iter().flatten().enumerate() {
            self.blocks.insert(index, ContentBlock::read(json)?);
        }
        Ok(())
    }
}

impl TokenCounts {
    fn update(&mut self, newer: &Self) {
        let thinking = &mut self.output_tokens_details.0.thinking_tokens;
        *thinking = newer.output_tokens_details.0.thinking_tokens.or(*thinking);
        for (count, newer) in [
            (&mut self.input_tokens, newer.input_tokens),
            (&mut self.output_tokens, newer.output_tokens),
            (
                &mut self.cache_read_input_tokens,
                newer.cache_read_input_tokens,
            ),
            (
                &mut self.cache_creation_input_tokens,
                newer.cache_creation_input_tokens,
            ),
        ] {
            count.0 = newer.0.or(count.0);
        }
    }
}

impl ContentBlock {
    fn read(json: &RawValue) -> serde_json::Result<Self> {
        let mut block: Self = serde_json::from_str(json.get())?;
        block.original = (block.kind != "text").then(|| json.to_owned());
        Ok(block)
    }

    fn add(&mut self, delta: BlockDelta) {
        self.original = None;
        extend(&mut self.text, delta.text);
        extend(&mut self.thinking, delta.thinking);
        extend(&mut self.signature, delta.signature);
        let more = delta.partial_json.unwrap_or_default();
        append(&mut self.partial_json, more);
    }

    /// The input as text, which a stream may have left broken.
    fn finish_input(&mut self) -> String {
        if self.partial_json.is_empty() {
            return arguments(self.input.as_deref());
        }
        self.input = parse(&self.partial_json);
        std::mem::take(&mut self.partial_json)
    }

    /// The block to send back. The API refuses a blank text block, so that gives `None`.
    fn echoed(&self) -> Option<EchoedBlock<'_>> {
        let is_blank = self.text.as_ref().is_none_or(|text| text.trim().is_empty());
        match &self.original {
            Some(json) => Some(EchoedBlock::Original(json)),
            None if self.kind == "text" && is_blank => None,
            None => Some(EchoedBlock::Rebuilt(self)),
        }
    }
}
