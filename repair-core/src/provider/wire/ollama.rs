//! Ollama and its native chat protocol. Unlike Ollama's `/v1`, that takes a context window, and can
//! be told not to truncate a conversation.

use std::borrow::Cow;
use std::collections::HashMap;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::answer::{Echo, arguments, discarded};
use super::chat::{
    self, ChatOptions, Function, LogProbabilities, ResponseFunction, TokenLogprob, ToolDefinition,
};
use super::conversation::{WireMessage, text_of};
use super::json::{OrDefault, append, parse, update};
use super::service::FallbackProtocol;
use super::{
    ContextWindow, Endpoint, Framing, KeyHeader, ModelTarget, NeedsKey, OnText, Protocol,
    ResponseReader, Service, StreamState, WindowLookup, WireAnswer, WireRequest, base64,
    unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Token, Turn, Usage};
use crate::prompt::dialect::Dialect;
use crate::provider::{Fault, ModelError};
use crate::repair::Request;

pub(super) const SERVICE: Service = Service {
    name: "ollama",
    default_url: Some("http://127.0.0.1:11434"),
    url_variable: "OLLAMA_HOST",
    read_url,
    version: "/v1",
    own_host: "ollama.com",
    key_variables: &[("OLLAMA_API_KEY", KeyHeader::Bearer)],
    needs_key: NeedsKey::Never,
    protocol: &OllamaChat,
    fallback: Some(FallbackProtocol {
        protocol: &OllamaV1,
        is_needed_for: |_| false,
        // A gateway may pass on `/v1` alone. Ollama's own 404 is about the model.
        is_needed_after: |error| {
            matches!(error.status(), Some(404 | 405)) && !error.message().contains("model")
        },
    }),
    decoder: |_| Dialect::Ollama.decoder(),
    ignores_schemas: is_in_cloud,
    lookups,
    check_request,
    check_usage,
    ..Service::USUAL
};

const PORT: u16 = 11434;

/// Ollama's own default is 0.8 or 1.0.
const TEMPERATURE: u8 = 0;

/// How a reply ends when Ollama stops a model that repeats one token. At temperature 0 the same
/// request would repeat it again, so neither a retry nor a higher cap helps.
pub(super) const REPETITION: Stop = Stop::ContextFull;

/// A shorter conversation fits any window that Ollama is run with.
const MIN_OVERFLOW_TOKENS: u64 = 1024;

/// `OLLAMA_HOST` also sets where the server listens, so it may be `0.0.0.0`, `:8000` or `box`.
fn read_url(host: &str) -> Option<Url> {
    if host.contains("://") {
        return Url::parse(host).ok();
    }
    let host = match host.strip_prefix("0.0.0.0").unwrap_or(host) {
        rest if rest.is_empty() || rest.starts_with(':') => format!("127.0.0.1{rest}"),
        _ => host.to_owned(),
    };
    // Under a scheme with no usual port, `:80` is not taken for no port at all.
    let port = Url::parse(&format!("ollama://{host}")).ok()?.port();
    let mut url = Url::parse(&format!("http://{host}")).ok()?;
    url.set_port(port.or(Some(PORT))).ok()?;
    Some(url)
}

fn is_in_cloud(target: ModelTarget<'_>) -> bool {
    target.is_at_own_host || target.model.ends_with(":cloud") || target.model.ends_with("-cloud")
}

fn lookups(target: ModelTarget<'_>) -> Vec<WindowLookup> {
    let shown = WindowLookup {
        endpoint: Endpoint::unversioned(["api", "show"]),
        body: Some(json!({"model": target.model}).to_string()),
        read: shown_window,
    };
    let loaded = WindowLookup::get(Endpoint::unversioned(["api", "ps"]), loaded_window);
    vec![shown, loaded]
}

/// What the model was trained for, and what its Modelfile sets.
fn shown_window(json: &str, _: &str) -> Option<ContextWindow> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct ModelInfo {
        model_info: OrDefault<HashMap<String, OrDefault<Option<u32>>>>,
        parameters: OrDefault<String>,
    }
    let shown: ModelInfo = parse(json)?;
    let is_window = |name: &str| matches!(name.split_once('.'), Some((_, "context_length")));
    let mut facts = shown.model_info.0.iter();
    let mut lines = shown.parameters.0.lines();
    Some(ContextWindow {
        largest: facts.find_map(|(name, value)| value.0.filter(|_| is_window(name))),
        configured: lines.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok()),
    })
}

/// The window that the model is running with, if it is loaded.
fn loaded_window(json: &str, model: &str) -> Option<ContextWindow> {
    #[derive(Deserialize)]
    struct LoadedModels {
        models: Vec<LoadedModel>,
    }
    #[derive(Deserialize)]
    struct LoadedModel {
        name: String,
        context_length: Option<u32>,
    }
    let is_ours = |name: &str| name == model || name.strip_suffix(":latest") == Some(model);
    let mut models = parse::<LoadedModels>(json)?.models.into_iter();
    Some(ContextWindow {
        largest: None,
        configured: models.find(|loaded| is_ours(&loaded.name))?.context_length,
    })
}

fn check_request(request: &Request) -> Result<(), ModelError> {
    let mut parts = request.document.parts.iter();
    if parts.any(|part| matches!(part, Part::Pdf { .. })) {
        let message = "Ollama takes no PDFs: give it the text, or the pages as images";
        return Err(ModelError::new(Fault::InvalidRequest, message));
    }
    Ok(())
}

/// Through `/v1`, and before version 0.12.6, Ollama cuts a conversation whatever it is told. Only
/// the count of input tokens can give that away: it is lower than that of the `earlier` call which
/// this one continues, or lower than the number of words.
fn check_usage(request: &Request, usage: Usage, earlier: Option<Usage>) -> Result<(), ModelError> {
    let read = usage.input_tokens;
    let has_shrunk = earlier.is_some_and(|earlier| {
        earlier.total() >= MIN_OVERFLOW_TOKENS && (1..earlier.input_tokens).contains(&read)
    });
    if has_shrunk || (read >= MIN_OVERFLOW_TOKENS && read < words(request)) {
        let message = format!(
            "Ollama read only {read} tokens of the conversation and dropped the rest; \
             raise OLLAMA_CONTEXT_LENGTH on the server, or the model's num_ctx"
        );
        return Err(ModelError::new(Fault::ContextOverflow, message).with_usage(usage));
    }
    Ok(())
}

/// Counts the words of the prompt. Replies are left out, since a chat template may strip their reasoning.
fn words(request: &Request) -> u64 {
    let count = |text: &str| {
        let runs = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        runs.filter(|run| !run.is_empty()).count() as u64
    };
    let turns = request.turns.iter();
    let turns = turns.filter(|turn| !matches!(turn, Turn::Assistant(_)));
    count(&request.system) + turns.map(|turn| count(&turn.text())).sum::<u64>()
}

/// Ollama's `/v1`, which speaks chat completions.
struct OllamaV1;

impl Protocol for OllamaV1 {
    fn name(&self) -> &'static str {
        chat::NAME
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        chat::endpoint()
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct RequestBody<'a> {
            #[serde(flatten)]
            chat: chat::RequestBody<'a>,
            temperature: u8,
        }
        let options = ChatOptions {
            has_new_cap_name: false,
            cache_mark: None,
            forces_tool: true,
        };
        serde_json::to_string(&RequestBody {
            chat: chat::RequestBody::new(call, options),
            temperature: TEMPERATURE,
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        chat::reader()
    }
}

struct OllamaChat;

#[derive(Serialize)]
struct RequestBody<'a> {
    model: &'a str,
    messages: Vec<RequestMessage<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'a Ordered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[ToolDefinition<'a>; 1]>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
    options: ModelOptions,
    stream: bool,
    /// Whether the start of a prompt may be dropped before the reply, and during it.
    truncate: bool,
    shift: bool,
}

#[derive(Serialize)]
struct ModelOptions {
    num_predict: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_ctx: Option<u32>,
    temperature: u8,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum RequestMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Cow<'a, str>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        images: Vec<String>,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "str::is_empty")]
        thinking: &'a str,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        tool_calls: &'a [Box<RawValue>],
    },
    Tool {
        content: &'a str,
        tool_name: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        tool_call_id: Option<&'a str>,
    },
    #[serde(untagged)]
    Echo(&'a RawValue),
}

impl Protocol for OllamaChat {
    fn name(&self) -> &'static str {
        "ollama chat"
    }

    fn endpoint(&self, _: &WireRequest<'_>) -> Endpoint {
        Endpoint::unversioned(["api", "chat"])
    }

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        let content = &call.conversation.system;
        let mut messages = vec![RequestMessage::System { content }];
        for message in &call.conversation.messages {
            add_message(&mut messages, message);
        }
        // There is no `tool_choice`, so a tool that may not be called is left out.
        let tool = call.enforcement.tool().filter(|&(_, may_call)| may_call);
        let function = tool.map(|(schema, _)| Function::new(schema));
        serde_json::to_string(&RequestBody {
            model: call.target.model,
            messages,
            format: call.enforcement.format(),
            tools: function.map(|function| [ToolDefinition { function }]),
            log_probabilities: LogProbabilities::of(call),
            options: ModelOptions {
                num_predict: call.max_tokens,
                num_ctx: call.window,
                temperature: TEMPERATURE,
            },
            stream: call.is_streamed,
            truncate: false,
            shift: false,
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        Box::<OllamaReader>::default()
    }

    /// A field of chat completions keeps the meaning that it has on Ollama's `/v1`.
    fn patch(&self, name: &str, value: &Value) -> Value {
        let think = |effort: &Value| match effort.as_str() {
            Some("none") => json!({"think": false}),
            _ => json!({"think": effort}),
        };
        match name {
            "stop" if value.is_string() => json!({"options": {"stop": [value]}}),
            "temperature" | "top_p" | "seed" | "stop" | "frequency_penalty"
            | "presence_penalty" => json!({"options": { name: value }}),
            "max_tokens" => json!({"options": {"num_predict": value}}),
            "reasoning_effort" => think(value),
            "reasoning" => think(&value["effort"]),
            "response_format" => match (value["type"].as_str(), &value["json_schema"]["schema"]) {
                (Some("json_object"), _) => json!({"format": "json"}),
                (_, schema) if schema.is_object() => json!({"format": schema}),
                (Some("json_schema") | None, _) if value.is_object() => json!({ name: value }),
                _ => json!({"format": null}),
            },
            _ => json!({ name: value }),
        }
    }

    fn sets_window(&self) -> bool {
        true
    }

    fn window_in(&self, name: &str, value: &Value) -> Option<u32> {
        let tokens = value["num_ctx"].as_u64().filter(|_| name == "options")?;
        tokens.try_into().ok()
    }

    fn framing(&self) -> Framing {
        Framing::Lines
    }
}

fn add_message<'a>(messages: &mut Vec<RequestMessage<'a>>, message: &'a WireMessage<'_>) {
    match message {
        WireMessage::Plain(content) => messages.push(RequestMessage::Assistant {
            content,
            thinking: "",
            tool_calls: &[],
        }),
        WireMessage::Echo(message) => messages.push(RequestMessage::Echo(message)),
        WireMessage::User { results, parts } => {
            messages.extend(results.iter().map(|(call, content)| RequestMessage::Tool {
                content,
                tool_name: &call.name,
                tool_call_id: call.id.as_deref(),
            }));
            let images = parts.iter().filter_map(|part| match &**part {
                Part::Image { data, .. } => Some(base64(data)),
                Part::Text(_) | Part::Pdf { .. } => None,
            });
            if !parts.is_empty() {
                messages.push(RequestMessage::User {
                    content: text_of(parts),
                    images: images.collect(),
                });
            }
        }
    }
}

/// A whole response, or a line of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    model: OrDefault<Option<String>>,
    message: Option<ResponseMessage>,
    done: bool,
    done_reason: Option<String>,
    logprobs: OrDefault<Vec<TokenLogprob>>,
    prompt_eval_count: OrDefault<u64>,
    eval_count: OrDefault<u64>,
}

#[derive(Deserialize)]
struct ResponseMessage {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Option<Vec<Box<RawValue>>>,
}

#[derive(Deserialize)]
struct ResponseToolCall<'a> {
    id: Option<String>,
    #[serde(borrow)]
    function: ResponseFunction<'a>,
}

#[derive(Default)]
struct OllamaReader {
    answer: WireAnswer,
    thinking: String,
    calls: Vec<Box<RawValue>>,
    is_done: bool,
    done_reason: Option<String>,
    usage: Usage,
}

impl ResponseReader for OllamaReader {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.take_event(json, &mut |_| {})
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let response: Response = serde_json::from_str(json)?;
        update(&mut self.answer.model, response.model.0);
        self.is_done = response.done;
        self.done_reason = response.done_reason;
        self.usage = Usage::new(response.prompt_eval_count.0, response.eval_count.0);
        let tokens = response.logprobs.0.into_iter().map(Token::from);
        self.answer.tokens.extend(tokens);
        let Some(message) = response.message else {
            return Ok(());
        };
        let text = message.content.unwrap_or_default();
        on_text(&text);
        append(&mut self.answer.prose, text);
        append(&mut self.thinking, message.thinking.unwrap_or_default());
        for json in message.tool_calls.into_iter().flatten() {
            let ResponseToolCall { id, function } = serde_json::from_str(json.get())?;
            let arguments = arguments(function.arguments);
            on_text(&arguments);
            let name = function.name.unwrap_or_default();
            self.answer.add_call(id, name, arguments);
            self.calls.push(json);
        }
        Ok(())
    }

    fn stream_state(&self) -> StreamState {
        StreamState {
            has_stopped: self.is_done,
            is_over: self.is_done,
        }
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        let mut answer = self.answer;
        answer.stop = match self.done_reason.as_deref() {
            // Older servers report a stop for repetition only by leaving the reply unfinished.
            _ if !self.is_done && !answer.prose.is_empty() => REPETITION,
            _ if !self.is_done => return Err(unreadable("the response is not `done`")),
            Some("length") => Stop::TokenCap,
            Some("stop") | None => Stop::Finished,
            Some(reason) => return Err(discarded(reason)),
        };
        answer.thinking_bytes = self.thinking.len();
        if !self.calls.is_empty() {
            answer.echo = Echo::of(&RequestMessage::Assistant {
                content: &answer.prose,
                thinking: &self.thinking,
                tool_calls: &self.calls,
            });
        }
        Ok(answer)
    }
}
