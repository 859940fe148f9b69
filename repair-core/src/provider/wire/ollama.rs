//! Ollama, and its own chat protocol: the only one there that takes a window, and can be told not to
//! cut a conversation to fit it.

use std::borrow::Cow;
use std::collections::HashMap;

use reqwest::Url;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::answer::{Echo, arguments, discarded};
use super::chat::{self, Function, LogProbabilities, Manner, Scored, Tool, WrittenFunction};
use super::conversation::{Message, text_of};
use super::json::{Lax, append, parse, update};
use super::service::Detour;
use super::{
    Answer, Call, Endpoint, Framing, KeyHeader, Lookup, NeedsKey, OnText, Progress, Protocol,
    Reader, Service, Target, Window, base64, unreadable,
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
    protocol: &Native,
    detour: Some(Detour {
        protocol: &Compatible,
        is_needed_for: |_| false,
        // A gateway may pass on `/v1` alone. Ollama's own 404 is about the model.
        is_needed_after: |error| {
            matches!(error.status(), Some(404 | 405)) && !error.message().contains("model")
        },
    }),
    dialect: |_| Dialect::Ollama,
    // In its cloud.
    ignores_schemas: |Target {
                          model,
                          is_at_own_host,
                      }| {
        is_at_own_host || model.ends_with(":cloud") || model.ends_with("-cloud")
    },
    lookups,
    check_request,
    check_usage,
    ..Service::USUAL
};

const PORT: u16 = 11434;

/// Left out, it is 0.8 or 1.0.
const TEMPERATURE: u8 = 0;

/// A shorter conversation fits any window that Ollama is run with.
const SHORTEST_OVERFLOW: u64 = 1024;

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

fn lookups(target: Target<'_>) -> Vec<Lookup> {
    let shown = Lookup {
        endpoint: Endpoint::unversioned(["api", "show"]),
        body: Some(json!({"model": target.model}).to_string()),
        read: shown_window,
    };
    let loaded = Lookup::get(Endpoint::unversioned(["api", "ps"]), loaded_window);
    vec![shown, loaded]
}

/// What the model was trained for, and what its Modelfile sets.
fn shown_window(json: &str, _: &str) -> Option<Window> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Shown {
        model_info: Lax<HashMap<String, Lax<Option<u32>>>>,
        parameters: Lax<String>,
    }
    let shown: Shown = parse(json)?;
    let is_window = |name: &str| matches!(name.split_once('.'), Some((_, "context_length")));
    let (mut facts, mut lines) = (shown.model_info.0.iter(), shown.parameters.0.lines());
    Some(Window {
        largest: facts.find_map(|(name, value)| value.0.filter(|_| is_window(name))),
        configured: lines.find_map(|line| line.strip_prefix("num_ctx")?.trim().parse().ok()),
    })
}

/// What the model is running with, if it is.
fn loaded_window(json: &str, model: &str) -> Option<Window> {
    #[derive(Deserialize)]
    struct List {
        models: Vec<Loaded>,
    }
    #[derive(Deserialize)]
    struct Loaded {
        name: String,
        context_length: Option<u32>,
    }
    let is_ours = |name: &str| name == model || name.strip_suffix(":latest") == Some(model);
    let mut models = parse::<List>(json)?.models.into_iter();
    Some(Window {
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
        earlier.total() >= SHORTEST_OVERFLOW && (1..earlier.input_tokens).contains(&read)
    });
    if has_shrunk || (read >= SHORTEST_OVERFLOW && read < words(request)) {
        let message = format!(
            "Ollama read only {read} tokens of the conversation and dropped the rest; \
             raise OLLAMA_CONTEXT_LENGTH on the server, or the model's num_ctx"
        );
        return Err(ModelError::new(Fault::ContextOverflow, message).with_usage(usage));
    }
    Ok(())
}

/// Replies are left out, since a chat template may strip their reasoning.
fn words(request: &Request) -> u64 {
    let count = |text: &str| {
        let runs = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        runs.filter(|run| !run.is_empty()).count() as u64
    };
    let turns = request.turns.iter();
    let turns = turns.filter(|turn| !matches!(turn, Turn::Assistant(_)));
    count(&request.system) + turns.map(|turn| count(&turn.text())).sum::<u64>()
}

/// Chat completions.
struct Compatible;

impl Protocol for Compatible {
    fn name(&self) -> &'static str {
        chat::NAME
    }

    fn endpoint(&self, _: &Call<'_>) -> Endpoint {
        chat::endpoint()
    }

    fn body(&self, call: &Call<'_>) -> serde_json::Result<String> {
        #[derive(Serialize)]
        struct Body<'a> {
            #[serde(flatten)]
            chat: chat::Body<'a>,
            temperature: u8,
        }
        let manner = Manner {
            has_new_cap_name: false,
            cache_mark: None,
            forces_tool: true,
        };
        serde_json::to_string(&Body {
            chat: chat::Body::new(call, manner),
            temperature: TEMPERATURE,
        })
    }

    fn reader(&self, _: &Call<'_>) -> Box<dyn Reader> {
        chat::reader()
    }
}

struct Native;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    messages: Vec<Sent<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    format: Option<&'a Ordered>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tool<'a>; 1]>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
    options: Options,
    stream: bool,
    /// Whether the start of a prompt may be dropped before the reply, and during it.
    truncate: bool,
    shift: bool,
}

#[derive(Serialize)]
struct Options {
    num_predict: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_ctx: Option<u32>,
    temperature: u8,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Sent<'a> {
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

impl Protocol for Native {
    fn name(&self) -> &'static str {
        "ollama chat"
    }

    fn endpoint(&self, _: &Call<'_>) -> Endpoint {
        Endpoint::unversioned(["api", "chat"])
    }

    fn body(&self, call: &Call<'_>) -> serde_json::Result<String> {
        let content = &call.conversation.system;
        let mut messages = vec![Sent::System { content }];
        for message in &call.conversation.messages {
            add_message(&mut messages, message);
        }
        // There is no `tool_choice`, so a tool that may not be called is left out.
        let tool = call.hold.tool().filter(|&(_, may_call)| may_call);
        let function = tool.map(|(schema, _)| Function::new(schema));
        serde_json::to_string(&Body {
            model: call.target.model,
            messages,
            format: call.hold.format(),
            tools: function.map(|function| [Tool { function }]),
            log_probabilities: LogProbabilities::of(call),
            options: Options {
                num_predict: call.max_tokens,
                num_ctx: call.window,
                temperature: TEMPERATURE,
            },
            stream: call.is_streamed,
            truncate: false,
            shift: false,
        })
    }

    fn reader(&self, _: &Call<'_>) -> Box<dyn Reader> {
        Box::<Gathered>::default()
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

fn add_message<'a>(messages: &mut Vec<Sent<'a>>, message: &'a Message<'_>) {
    match message {
        Message::Plain(content) => messages.push(Sent::Assistant {
            content,
            thinking: "",
            tool_calls: &[],
        }),
        Message::Echo(message) => messages.push(Sent::Echo(message)),
        Message::User { results, parts } => {
            messages.extend(results.iter().map(|(call, content)| Sent::Tool {
                content,
                tool_name: &call.name,
                tool_call_id: call.id.as_deref(),
            }));
            let images = parts.iter().filter_map(|part| match &**part {
                Part::Image { data, .. } => Some(base64(data)),
                Part::Text(_) | Part::Pdf { .. } => None,
            });
            if !parts.is_empty() {
                let (content, images) = (text_of(parts), images.collect());
                messages.push(Sent::User { content, images });
            }
        }
    }
}

/// A whole response, or a line of a stream.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    model: Lax<Option<String>>,
    message: Option<Written>,
    done: bool,
    done_reason: Option<String>,
    logprobs: Lax<Vec<Scored>>,
    prompt_eval_count: Lax<u64>,
    eval_count: Lax<u64>,
}

#[derive(Deserialize)]
struct Written {
    content: Option<String>,
    thinking: Option<String>,
    tool_calls: Option<Vec<Box<RawValue>>>,
}

#[derive(Deserialize)]
struct WrittenCall<'a> {
    id: Option<String>,
    #[serde(borrow)]
    function: WrittenFunction<'a>,
}

#[derive(Default)]
struct Gathered {
    answer: Answer,
    thinking: String,
    calls: Vec<Box<RawValue>>,
    is_done: bool,
    done_reason: Option<String>,
    usage: Usage,
}

impl Reader for Gathered {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.take_event(json, &mut |_| {})
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let response: Response = serde_json::from_str(json)?;
        update(&mut self.answer.model, response.model.0);
        (self.is_done, self.done_reason) = (response.done, response.done_reason);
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
            let WrittenCall { id, function } = serde_json::from_str(json.get())?;
            let arguments = arguments(function.arguments);
            on_text(&arguments);
            let name = function.name.unwrap_or_default();
            self.answer.add_call(id, name, arguments);
            self.calls.push(json);
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        Progress {
            has_stopped: self.is_done,
            is_over: self.is_done,
        }
    }

    fn usage(&self) -> Usage {
        self.usage
    }

    fn answer(self: Box<Self>) -> Result<Answer, ModelError> {
        let mut answer = self.answer;
        answer.stop = match self.done_reason.as_deref() {
            _ if !self.is_done => return Err(unreadable("the response is not `done`")),
            Some("length") => Stop::TokenCap,
            Some("stop") | None => Stop::Finished,
            Some(reason) => return Err(discarded(reason)),
        };
        if !self.calls.is_empty() {
            answer.echo = Echo::of(&Sent::Assistant {
                content: &answer.prose,
                thinking: &self.thinking,
                tool_calls: &self.calls,
            });
        }
        Ok(answer)
    }
}
