//! OpenAI Responses, with nothing stored at the server.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::answer::{Echo, arguments, discarded, refused};
use super::chat::{Function, InlineFile, NamedSchema, TokenCountDetails, TokenLogprob};
use super::conversation::{WireMessage, only_text};
use super::json::{OrDefault, append, non_blank, parse};
use super::openai::{ExplicitCaching, explicit_caching};
use super::{
    ALTERNATIVES, Endpoint, OnText, Protocol, ResponseReader, StreamState, WireAnswer, WireRequest,
    data_url, unreadable,
};
use crate::message::{Part, Stop, Token, Usage};
use crate::provider::ModelError;

pub(super) struct Responses;

#[derive(Serialize)]
struct RequestBody<'a> {
    model: &'a str,
    store: bool,
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<InputItem<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<TextOptions<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<ExplicitCaching>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<bool>,
}

#[derive(Serialize)]
struct TextOptions<'a> {
    format: OutputFormat<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum OutputFormat<'a> {
    JsonSchema(NamedSchema<'a>),
}

#[derive(Serialize)]
struct Tools<'a> {
    tools: [ToolDefinition<'a>; 1],
    tool_choice: &'static str,
    parallel_tool_calls: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ToolDefinition<'a> {
    Function(Function<'a>),
}

#[derive(Serialize)]
struct LogProbabilities {
    include: [&'static str; 1],
    top_logprobs: u8,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum InputItem<'a> {
    Message {
        role: &'static str,
        content: Content<'a>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: &'a str,
    },
    #[serde(untagged)]
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<InputPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type")]
enum InputPart<'a> {
    #[serde(rename = "input_text")]
    Text {
        text: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        prompt_cache_breakpoint: Option<ExplicitCaching>,
    },
    #[serde(rename = "input_image")]
    Image {
        image_url: String,
        detail: &'static str,
    },
    #[serde(rename = "input_file")]
    File(InlineFile),
}

impl Protocol for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        Endpoint::new(["responses"])
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        let system = &*call.conversation.system;
        let prompt_cache_options = explicit_caching(call);
        let breakpoint = prompt_cache_options.filter(|_| call.caches_prompt);
        // `instructions` is a plain string, which cannot carry a breakpoint.
        let mut input = Vec::from_iter(breakpoint.map(|_| InputItem::Message {
            role: "developer",
            content: Content::Parts(vec![InputPart::Text {
                text: system,
                prompt_cache_breakpoint: breakpoint,
            }]),
        }));
        for message in &call.conversation.messages {
            add_message(&mut input, message)?;
        }
        serde_json::to_string(&RequestBody {
            model: call.target.model,
            store: false,
            max_output_tokens: call.max_tokens,
            instructions: breakpoint.is_none().then_some(system),
            input,
            text: call.enforcement.format().map(|schema| TextOptions {
                format: OutputFormat::JsonSchema(NamedSchema::new(schema)),
            }),
            tools: call.enforcement.tool().map(|(schema, may_call)| Tools {
                tools: [ToolDefinition::Function(Function::new(schema))],
                tool_choice: if may_call { "required" } else { "none" },
                parallel_tool_calls: false,
            }),
            log_probabilities: call.log_probabilities.then_some(LogProbabilities {
                include: ["message.output_text.logprobs"],
                top_logprobs: ALTERNATIVES,
            }),
            prompt_cache_options,
            stream: call.is_streamed.then_some(true),
        })
    }

    fn reader(&self, call: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        Box::new(ResponsesReader {
            max_tokens: call.max_tokens.into(),
            ..ResponsesReader::default()
        })
    }

    /// A client that was set up for chat completions may be sent here.
    fn patch(&self, name: &str, value: &Value) -> Value {
        match name {
            "reasoning_effort" => json!({"reasoning": {"effort": value}}),
            "verbosity" => json!({"text": {"verbosity": value}}),
            "max_tokens" | "max_completion_tokens" => json!({"max_output_tokens": value}),
            _ => json!({ name: value }),
        }
    }
}

fn add_message<'a>(
    input: &mut Vec<InputItem<'a>>,
    message: &'a WireMessage<'_>,
) -> serde_json::Result<()> {
    match message {
        WireMessage::Plain(text) => input.push(InputItem::Message {
            role: "assistant",
            content: Content::Text(Cow::Borrowed(text)),
        }),
        WireMessage::Echo(items) => {
            let items: Vec<_> = serde_json::from_str(items.get())?;
            input.extend(items.into_iter().map(InputItem::Echo));
        }
        WireMessage::User { results, parts } => {
            input.extend(results.iter().map(|(call, output)| {
                let call_id = call.id.as_deref().unwrap_or_default();
                InputItem::FunctionCallOutput { call_id, output }
            }));
            if !parts.is_empty() {
                let list = || Content::Parts(parts.iter().map(|part| input_part(part)).collect());
                input.push(InputItem::Message {
                    role: "user",
                    content: only_text(parts).map_or_else(list, Content::Text),
                });
            }
        }
    }
    Ok(())
}

fn input_part(part: &Part) -> InputPart<'_> {
    match part {
        Part::Text(text) => InputPart::Text {
            text,
            prompt_cache_breakpoint: None,
        },
        Part::Image {
            media_type, data, ..
        } => InputPart::Image {
            image_url: data_url(media_type, data),
            detail: "auto",
        },
        Part::Pdf { data, .. } => InputPart::File(InlineFile::pdf(data)),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    id: OrDefault<Option<String>>,
    model: OrDefault<Option<String>>,
    status: Option<String>,
    incomplete_details: OrDefault<IncompleteDetails>,
    output: Option<Vec<Box<RawValue>>>,
    usage: OrDefault<TokenCounts>,
}

#[derive(Default, Deserialize)]
struct IncompleteDetails {
    reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenCounts {
    input_tokens: OrDefault<u64>,
    output_tokens: OrDefault<u64>,
    input_tokens_details: OrDefault<TokenCountDetails>,
    output_tokens_details: OrDefault<TokenCountDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputItem<'a> {
    #[serde(rename = "type")]
    kind: String,
    phase: Option<String>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    call_id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    encrypted_content: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OutputPart {
    text: Option<String>,
    refusal: Option<String>,
    logprobs: OrDefault<Vec<TokenLogprob>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StreamEvent {
    #[serde(rename = "type")]
    kind: String,
    output_index: OrDefault<u64>,
    delta: OrDefault<String>,
    logprobs: OrDefault<Vec<TokenLogprob>>,
    item: Option<Box<RawValue>>,
    response: Option<Response>,
}

#[derive(Default)]
struct ResponsesReader {
    max_tokens: u64,
    response: Option<Response>,
    /// The index of the last item of the phase `commentary`, which is not part of the answer.
    commentary: Option<u64>,
    /// A stream's items and tokens, for a last event that does not repeat them.
    items: Vec<Box<RawValue>>,
    tokens: Vec<Token>,
}

impl ResponseReader for ResponsesReader {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.response = Some(serde_json::from_str(json)?);
        Ok(())
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let event: StreamEvent = serde_json::from_str(json)?;
        let index = Some(event.output_index.0);
        match event.kind.strip_prefix("response.").unwrap_or_default() {
            "output_item.added" => {
                let item = event.item.as_ref().and_then(|item| parse(item.get()));
                if item.as_ref().is_some_and(OutputItem::is_commentary) {
                    self.commentary = index;
                }
            }
            "output_text.delta" | "function_call_arguments.delta" if index != self.commentary => {
                on_text(&event.delta.0);
                let tokens = event.logprobs.0.into_iter().map(Token::from);
                self.tokens.extend(tokens);
            }
            "output_item.done" => self.items.extend(event.item),
            "completed" | "incomplete" | "failed" => self.response = event.response,
            _ => {}
        }
        Ok(())
    }

    fn stream_state(&self) -> StreamState {
        StreamState {
            has_stopped: self.response.is_some(),
            is_over: self.response.is_some(),
        }
    }

    fn usage(&self) -> Usage {
        let Some(OrDefault(counts)) = self.response.as_ref().map(|response| &response.usage) else {
            return Usage::default();
        };
        Usage {
            input_tokens: counts.input_tokens.0,
            output_tokens: counts.output_tokens.0,
            cache_read_tokens: counts.input_tokens_details.0.cached_tokens.0,
            cache_write_tokens: counts.input_tokens_details.0.cache_write_tokens.0,
            reasoning_tokens: counts.output_tokens_details.0.reasoning_tokens.0,
        }
    }

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        // Local servers say `completed` of an answer that they cut off.
        let is_at_cap = self.usage().output_tokens >= self.max_tokens;
        let response = self.response.unwrap_or_default();
        let stop = match response.status.as_deref() {
            None if response.output.is_none() => {
                return Err(unreadable("the response has no `output`"));
            }
            None | Some("completed") if is_at_cap => Stop::TokenCap,
            None | Some("completed") => Stop::Finished,
            Some("incomplete") => match response.incomplete_details.0.reason.as_str() {
                "max_output_tokens" | "" => Stop::TokenCap,
                reason @ "content_filter" => refused([reason]),
                reason => return Err(discarded(reason)),
            },
            Some(status) => return Err(discarded(status)),
        };
        let items = response.output.filter(|items| !items.is_empty());
        let mut answer = read_items(&items.unwrap_or(self.items), stop)
            .map_err(|error| unreadable(format!("an item of `output` is unreadable: {error}")))?;
        if answer.tokens.is_empty() {
            answer.tokens = self.tokens;
        }
        answer.id = non_blank(response.id.0);
        answer.model = non_blank(response.model.0);
        Ok(answer)
    }
}

fn read_items(items: &[Box<RawValue>], stop: Stop) -> serde_json::Result<WireAnswer> {
    let mut answer = WireAnswer {
        stop,
        ..WireAnswer::default()
    };
    let mut is_only_text = true;
    let mut is_self_contained = true;
    for item in items {
        let item: OutputItem<'_> = serde_json::from_str(item.get())?;
        is_only_text &= item.kind == "message" && item.phase.is_none();
        match (item.kind.as_str(), item.content) {
            ("message", Some(content)) if !item.is_commentary() => {
                for part in serde_json::from_str::<Vec<OutputPart>>(content.get())? {
                    append(&mut answer.prose, part.text.unwrap_or_default());
                    let tokens = part.logprobs.0.into_iter().map(Token::from);
                    answer.tokens.extend(tokens);
                    if let Some(refusal) = non_blank(part.refusal) {
                        answer.stop = Stop::Refused(refusal);
                    }
                }
            }
            ("function_call", _) => {
                is_self_contained &= item.call_id.is_some();
                let name = item.name.unwrap_or_default();
                answer.add_call(item.call_id, name, arguments(item.arguments));
            }
            // Reasoning without its content refers to state that the server was told not to store.
            ("reasoning", _) => is_self_contained &= item.encrypted_content.is_some(),
            _ => {}
        }
    }
    answer.echo = match (is_only_text, is_self_contained) {
        (true, _) => Echo::Text,
        (false, true) => Echo::of(&items),
        (false, false) => Echo::Impossible,
    };
    Ok(answer)
}

impl OutputItem<'_> {
    fn is_commentary(&self) -> bool {
        self.phase.as_deref() == Some("commentary")
    }
}
