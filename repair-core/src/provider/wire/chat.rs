//! Chat completions, which several services and most local servers speak.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::answer::{Echo, arguments, discarded, refused};
use super::anthropic::CacheControl;
use super::conversation::{WireMessage, only_text};
use super::json::{OrDefault, append, extend, non_blank, update};
use super::openai::ExplicitCaching;
use super::{
    ALTERNATIVES, Endpoint, OnText, ResponseReader, StreamState, WireAnswer, WireRequest, data_url,
    unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Token, Usage};
use crate::prompt::tool;
use crate::provider::ModelError;

pub(super) const NAME: &str = "chat completions";
pub(super) const NEW_NAMES: &[&str] = &["max_completion_tokens"];

pub(super) fn endpoint() -> Endpoint {
    Endpoint::new(["chat", "completions"])
}

pub(super) fn reader() -> Box<dyn ResponseReader> {
    Box::<ChatReader>::default()
}

/// What differs between the services that speak chat completions.
#[derive(Clone, Copy)]
pub(super) struct ChatOptions {
    /// OpenAI has renamed `max_tokens`, and most compatible servers have not.
    pub has_new_cap_name: bool,
    /// How the system prompt is marked for caching.
    pub cache_mark: Option<CacheMark>,
    pub forces_tool: bool,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CacheMark {
    PromptCacheBreakpoint(ExplicitCaching),
    CacheControl(CacheControl),
}

#[derive(Serialize)]
pub(super) struct RequestBody<'a> {
    model: &'a str,
    messages: Vec<RequestMessage<'a>>,
    #[serde(flatten)]
    cap: TokenCapField,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<OutputFormat<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
    #[serde(flatten)]
    stream: Option<StreamFields>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum TokenCapField {
    MaxTokens(u32),
    MaxCompletionTokens(u32),
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct OutputFormat<'a> {
    json_schema: NamedSchema<'a>,
}

#[derive(Serialize)]
pub(super) struct NamedSchema<'a> {
    name: &'static str,
    strict: bool,
    schema: &'a Ordered,
}

#[derive(Serialize)]
struct Tools<'a> {
    tools: [ToolDefinition<'a>; 1],
    tool_choice: &'static str,
    parallel_tool_calls: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub(super) struct ToolDefinition<'a> {
    pub function: Function<'a>,
}

#[derive(Serialize)]
pub(super) struct Function<'a> {
    name: &'static str,
    description: &'static str,
    parameters: &'a Ordered,
    strict: bool,
}

#[derive(Serialize)]
pub(super) struct LogProbabilities {
    logprobs: bool,
    top_logprobs: u8,
}

#[derive(Serialize)]
struct StreamFields {
    stream: bool,
    stream_options: StreamOptions,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum RequestMessage<'a> {
    System {
        content: Content<'a>,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: &'a str,
    },
    Tool {
        tool_call_id: &'a str,
        content: &'a str,
    },
    #[serde(untagged)]
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<RequestPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum RequestPart<'a> {
    Text {
        text: &'a str,
        #[serde(flatten)]
        cache_mark: Option<CacheMark>,
    },
    ImageUrl {
        image_url: ImageLink,
    },
    File {
        file: InlineFile,
    },
}

#[derive(Serialize)]
struct ImageLink {
    url: String,
}

#[derive(Serialize)]
pub(super) struct InlineFile {
    filename: &'static str,
    file_data: String,
}

impl<'a> RequestBody<'a> {
    pub fn new(call: &'a WireRequest<'_>, options: ChatOptions) -> Self {
        let text = &*call.conversation.system;
        let cache_mark = options.cache_mark;
        let content = match cache_mark {
            Some(_) => Content::Parts(vec![RequestPart::Text { text, cache_mark }]),
            None => Content::Text(text.into()),
        };
        let mut messages = vec![RequestMessage::System { content }];
        for message in &call.conversation.messages {
            add_message(&mut messages, message);
        }
        Self {
            model: call.target.model,
            messages,
            cap: if options.has_new_cap_name {
                TokenCapField::MaxCompletionTokens(call.max_tokens)
            } else {
                TokenCapField::MaxTokens(call.max_tokens)
            },
            response_format: call.enforcement.format().map(|schema| OutputFormat {
                json_schema: NamedSchema::new(schema),
            }),
            tools: call.enforcement.tool().map(|(schema, may_call)| Tools {
                tools: [ToolDefinition {
                    function: Function::new(schema),
                }],
                // llama-server ignores a choice by name.
                tool_choice: match (may_call, options.forces_tool) {
                    (true, true) => "required",
                    (true, false) => "auto",
                    (false, _) => "none",
                },
                parallel_tool_calls: false,
            }),
            log_probabilities: LogProbabilities::of(call),
            stream: call.is_streamed.then_some(StreamFields {
                stream: true,
                stream_options: StreamOptions {
                    include_usage: true,
                },
            }),
        }
    }
}

fn add_message<'a>(messages: &mut Vec<RequestMessage<'a>>, message: &'a WireMessage<'_>) {
    match message {
        WireMessage::Plain(content) => messages.push(RequestMessage::Assistant { content }),
        WireMessage::Echo(message) => messages.push(RequestMessage::Echo(message)),
        WireMessage::User { results, parts } => {
            messages.extend(results.iter().map(|(call, content)| RequestMessage::Tool {
                tool_call_id: call.id.as_deref().unwrap_or_default(),
                content,
            }));
            if !parts.is_empty() {
                let list = || Content::Parts(parts.iter().map(|part| sent_part(part)).collect());
                let content = only_text(parts).map_or_else(list, Content::Text);
                messages.push(RequestMessage::User { content });
            }
        }
    }
}

fn sent_part(part: &Part) -> RequestPart<'_> {
    match part {
        Part::Text(text) => RequestPart::Text {
            text,
            cache_mark: None,
        },
        Part::Image {
            media_type, data, ..
        } => RequestPart::ImageUrl {
            image_url: ImageLink {
                url: data_url(media_type, data),
            },
        },
        Part::Pdf { data, .. } => RequestPart::File {
            file: InlineFile::pdf(data),
        },
    }
}

impl<'a> NamedSchema<'a> {
    pub fn new(schema: &'a Ordered) -> Self {
        Self {
            name: tool::NAME,
            strict: true,
            schema,
        }
    }
}

impl<'a> Function<'a> {
    pub fn new(parameters: &'a Ordered) -> Self {
        Self {
            name: tool::NAME,
            description: tool::DESCRIPTION,
            parameters,
            strict: true,
        }
    }
}

impl LogProbabilities {
    pub fn of(call: &WireRequest<'_>) -> Option<Self> {
        call.log_probabilities.then_some(Self {
            logprobs: true,
            top_logprobs: ALTERNATIVES,
        })
    }
}

impl InlineFile {
    pub fn pdf(data: &[u8]) -> Self {
        Self {
            filename: "document.pdf",
            file_data: data_url("application/pdf", data),
        }
    }
}

/// A whole response, or a chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Completion<'a> {
    id: OrDefault<Option<String>>,
    model: OrDefault<Option<String>>,
    #[serde(borrow)]
    choices: Option<Vec<CompletionChoice<'a>>>,
    usage: OrDefault<Option<TokenCounts>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CompletionChoice<'a> {
    #[serde(borrow)]
    message: Option<ResponseMessage<'a>>,
    #[serde(borrow)]
    delta: Option<ResponseMessage<'a>>,
    finish_reason: Option<String>,
    logprobs: OrDefault<ChoiceLogprobs>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseMessage<'a> {
    /// A string, or on some servers a list of parts.
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    refusal: OrDefault<Option<String>>,
    #[serde(borrow)]
    tool_calls: Option<Vec<ResponseToolCall<'a>>>,
    reasoning_content: OrDefault<Option<String>>,
    reasoning: OrDefault<Option<String>>,
    #[serde(borrow)]
    reasoning_details: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ResponseToolCall<'a> {
    index: OrDefault<usize>,
    id: OrDefault<Option<String>>,
    #[serde(borrow)]
    function: Option<ResponseFunction<'a>>,
    extra_content: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
pub(super) struct ResponseFunction<'a> {
    pub name: Option<String>,
    #[serde(borrow)]
    pub arguments: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct ChoiceLogprobs {
    content: Vec<TokenLogprob>,
}

/// A token in the shape that Responses and Ollama share.
#[derive(Deserialize)]
pub(super) struct TokenLogprob {
    #[serde(default)]
    token: OrDefault<String>,
    bytes: Option<Vec<u8>>,
    logprob: Option<f64>,
    top_logprobs: Option<Vec<TokenLogprob>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenCounts {
    prompt_tokens: OrDefault<u64>,
    completion_tokens: OrDefault<u64>,
    prompt_tokens_details: OrDefault<TokenCountDetails>,
    completion_tokens_details: OrDefault<TokenCountDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TokenCountDetails {
    pub cached_tokens: OrDefault<u64>,
    pub cache_write_tokens: OrDefault<u64>,
    pub reasoning_tokens: OrDefault<u64>,
}

#[derive(Default)]
struct ChatReader {
    answer: WireAnswer,
    has_message: bool,
    finish_reason: Option<String>,
    refusal: String,
    counts: TokenCounts,
    thinking: Thinking,
    /// By index.
    calls: BTreeMap<usize, EchoedCall>,
    /// OpenRouter's reasoning, as it came or from a stream's fragments by index and type.
    details: Option<Box<RawValue>>,
    fragments: BTreeMap<(Option<u64>, Option<String>), ReasoningDetail>,
}

/// The fields of a response's message that a request may hold.
#[derive(Serialize)]
#[serde(tag = "role", rename = "assistant")]
struct EchoedMessage<'a> {
    content: Option<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    tool_calls: &'a [EchoedCall],
    #[serde(flatten)]
    thinking: Option<Thinking>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_details: Option<Box<RawValue>>,
}

/// Reasoning is sent back under the key that it came with.
#[derive(Default, Serialize)]
struct Thinking {
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<String>,
}

#[derive(Default, Serialize)]
#[serde(tag = "type", rename = "function")]
struct EchoedCall {
    id: Option<String>,
    function: EchoedFunction,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<Box<RawValue>>,
}

#[derive(Default, Serialize)]
struct EchoedFunction {
    name: String,
    arguments: String,
}

#[derive(Default, Serialize, Deserialize)]
struct ReasoningDetail {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    index: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
}

impl ResponseReader for ChatReader {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        let Some(mut message) = self.take_completion(json)?.message else {
            return Ok(());
        };
        for (index, call) in message.tool_calls.iter_mut().flatten().enumerate() {
            call.index = OrDefault(index);
        }
        self.details = message.reasoning_details.map(ToOwned::to_owned);
        self.take_message(message, &mut |_| {})
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let Some(delta) = self.take_completion(json)?.delta else {
            return Ok(());
        };
        if let Some(fragments) = delta.reasoning_details {
            let OrDefault::<Vec<ReasoningDetail>>(fragments) =
                serde_json::from_str(fragments.get())?;
            for fragment in fragments {
                let key = (fragment.index, fragment.kind.clone());
                self.fragments.entry(key).or_default().add(fragment);
            }
        }
        self.take_message(delta, on_text)
    }

    fn stream_state(&self) -> StreamState {
        StreamState {
            has_stopped: self.finish_reason.is_some(),
            is_over: false,
        }
    }

    fn usage(&self) -> Usage {
        let counts = &self.counts;
        Usage {
            input_tokens: counts.prompt_tokens.0,
            output_tokens: counts.completion_tokens.0,
            cache_read_tokens: counts.prompt_tokens_details.0.cached_tokens.0,
            cache_write_tokens: counts.prompt_tokens_details.0.cache_write_tokens.0,
            reasoning_tokens: counts.completion_tokens_details.0.reasoning_tokens.0,
        }
    }

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        let mut answer = self.answer;
        answer.stop = match self.finish_reason.as_deref() {
            None if !self.has_message => {
                return Err(unreadable("the response has no `choices[0].message`"));
            }
            _ if !self.refusal.trim().is_empty() => refused([&self.refusal]),
            Some(reason @ "content_filter") => refused([reason]),
            // vLLM cuts off a model that repeats itself, before it reaches the cap.
            Some("length" | "repetition") => Stop::TokenCap,
            Some("model_length") => Stop::ContextFull,
            Some(reason @ ("error" | "abort")) => return Err(discarded(reason)),
            _ => Stop::Finished,
        };
        answer.thinking_bytes = self.thinking.reasoning.as_ref().map_or(0, String::len);
        let calls: Vec<_> = self.calls.into_values().collect();
        let fragments: Vec<_> = self.fragments.into_values().collect();
        let streamed = (!fragments.is_empty()).then(|| to_raw_value(&fragments).ok());
        let reasoning_details = self.details.or(streamed.flatten());
        if calls.iter().any(|call| call.id.is_none()) {
            answer.echo = Echo::Impossible;
        } else if !calls.is_empty() || reasoning_details.is_some() {
            answer.echo = Echo::of(&EchoedMessage {
                content: Some(&*answer.prose).filter(|prose| !prose.trim().is_empty()),
                tool_calls: &calls,
                thinking: Some(self.thinking).filter(|_| !calls.is_empty()),
                reasoning_details,
            });
        }
        for EchoedCall { id, function, .. } in calls {
            answer.add_call(id, function.name, function.arguments);
        }
        Ok(answer)
    }
}

impl ChatReader {
    /// Takes the id, usage, stop reason and tokens, and returns the choice with the message.
    fn take_completion<'a>(&mut self, json: &'a str) -> serde_json::Result<CompletionChoice<'a>> {
        let completion: Completion<'_> = serde_json::from_str(json)?;
        update(&mut self.answer.id, completion.id.0);
        update(&mut self.answer.model, completion.model.0);
        if let Some(counts) = completion.usage.0 {
            self.counts = counts;
        }
        let choice = completion.choices.into_iter().flatten().next();
        let mut choice = choice.unwrap_or_default();
        update(&mut self.finish_reason, choice.finish_reason.take());
        let tokens = choice.logprobs.0.content.drain(..).map(Token::from);
        self.answer.tokens.extend(tokens);
        Ok(choice)
    }

    fn take_message(
        &mut self,
        message: ResponseMessage<'_>,
        on_text: &mut OnText<'_>,
    ) -> serde_json::Result<()> {
        self.has_message = true;
        let text = message.content.map(text_of).transpose()?;
        let text = text.unwrap_or_default();
        on_text(&text);
        append(&mut self.answer.prose, text);
        append(&mut self.refusal, message.refusal.0.unwrap_or_default());
        let thinking = &mut self.thinking;
        extend(&mut thinking.reasoning_content, message.reasoning_content.0);
        extend(&mut thinking.reasoning, message.reasoning.0);

        for fragment in message.tool_calls.into_iter().flatten() {
            let call = self.calls.entry(fragment.index.0).or_default();
            let function = fragment.function.unwrap_or_default();
            call.id = call.id.take().or(non_blank(fragment.id.0));
            call.extra_content = fragment.extra_content.or(call.extra_content.take());
            if call.function.name.is_empty() {
                call.function.name = function.name.unwrap_or_default();
            }
            let more = arguments(function.arguments);
            on_text(&more);
            append(&mut call.function.arguments, more);
        }
        Ok(())
    }
}

fn text_of(content: &RawValue) -> serde_json::Result<String> {
    #[derive(Deserialize)]
    struct ResponsePart {
        #[serde(rename = "type")]
        kind: Option<String>,
        text: Option<String>,
    }
    if !content.get().starts_with('[') {
        return serde_json::from_str(content.get());
    }
    let parts = serde_json::from_str::<Vec<ResponsePart>>(content.get())?.into_iter();
    let texts = parts.filter(|part| part.kind.as_deref() == Some("text"));
    Ok(texts.filter_map(|part| part.text).collect())
}

impl ReasoningDetail {
    fn add(&mut self, fragment: Self) {
        self.kind = fragment.kind;
        self.index = fragment.index;
        update(&mut self.id, fragment.id);
        update(&mut self.format, fragment.format);
        extend(&mut self.text, fragment.text);
        extend(&mut self.summary, fragment.summary);
        extend(&mut self.data, fragment.data);
        extend(&mut self.signature, fragment.signature);
    }
}

impl From<TokenLogprob> for Token {
    fn from(logprob: TokenLogprob) -> Self {
        let bytes = logprob.bytes.filter(|bytes| !bytes.is_empty());
        let bytes = bytes.unwrap_or_else(|| logprob.token.0.into());
        // JSON has no minus infinity, so servers write null.
        let token = Self::new(bytes, logprob.logprob.unwrap_or(f64::NEG_INFINITY));
        token.with_alternatives(logprob.top_logprobs.into_iter().flatten().map(Self::from))
    }
}
