//! OpenAI Responses, with nothing stored at the server.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::answer::{Echo, arguments, discarded, refused};
use super::chat::{CountDetails, File, Function, NamedSchema, Scored};
use super::conversation::{Message, only_text};
use super::json::{Lax, append, filled, parse};
use super::openai::{Explicit, explicit_caching};
use super::{
    ALTERNATIVES, Answer, Call, Endpoint, OnText, Progress, Protocol, Reader, data_url, unreadable,
};
use crate::message::{Part, Stop, Token, Usage};
use crate::provider::ModelError;

pub(super) struct Responses;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    store: bool,
    max_output_tokens: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<Input<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<Text<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prompt_cache_options: Option<Explicit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<bool>,
}

#[derive(Serialize)]
struct Text<'a> {
    format: Format<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Format<'a> {
    JsonSchema(NamedSchema<'a>),
}

#[derive(Serialize)]
struct Tools<'a> {
    tools: [Tool<'a>; 1],
    tool_choice: &'static str,
    parallel_tool_calls: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function(Function<'a>),
}

#[derive(Serialize)]
struct LogProbabilities {
    include: [&'static str; 1],
    top_logprobs: u8,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Input<'a> {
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
        prompt_cache_breakpoint: Option<Explicit>,
    },
    #[serde(rename = "input_image")]
    Image {
        image_url: String,
        detail: &'static str,
    },
    #[serde(rename = "input_file")]
    File(File),
}

impl Protocol for Responses {
    fn name(&self) -> &'static str {
        "responses"
    }

    fn endpoint(&self, _: &Call<'_>) -> Endpoint {
        Endpoint::new(["responses"])
    }

    fn body(&self, call: &Call<'_>) -> serde_json::Result<String> {
        let system = &*call.conversation.system;
        let prompt_cache_options = explicit_caching(call);
        let breakpoint = prompt_cache_options.filter(|_| call.caches_prompt);
        // `instructions` is a plain string, which cannot carry a breakpoint.
        let mut input = Vec::from_iter(breakpoint.map(|_| Input::Message {
            role: "developer",
            content: Content::Parts(vec![InputPart::Text {
                text: system,
                prompt_cache_breakpoint: breakpoint,
            }]),
        }));
        for message in &call.conversation.messages {
            add_message(&mut input, message)?;
        }
        serde_json::to_string(&Body {
            model: call.target.model,
            store: false,
            max_output_tokens: call.max_tokens,
            instructions: breakpoint.is_none().then_some(system),
            input,
            text: call.hold.format().map(|schema| Text {
                format: Format::JsonSchema(NamedSchema::new(schema)),
            }),
            tools: call.hold.tool().map(|(schema, may_call)| Tools {
                tools: [Tool::Function(Function::new(schema))],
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

    fn reader(&self, call: &Call<'_>) -> Box<dyn Reader> {
        Box::new(Gathered {
            max_tokens: call.max_tokens.into(),
            ..Gathered::default()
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

fn add_message<'a>(input: &mut Vec<Input<'a>>, message: &'a Message<'_>) -> serde_json::Result<()> {
    match message {
        Message::Plain(text) => input.push(Input::Message {
            role: "assistant",
            content: Content::Text(Cow::Borrowed(text)),
        }),
        Message::Echo(items) => {
            let items: Vec<_> = serde_json::from_str(items.get())?;
            input.extend(items.into_iter().map(Input::Echo));
        }
        Message::User { results, parts } => {
            input.extend(results.iter().map(|(call, output)| {
                let call_id = call.id.as_deref().unwrap_or_default();
                Input::FunctionCallOutput { call_id, output }
            }));
            if !parts.is_empty() {
                let list = || Content::Parts(parts.iter().map(|part| input_part(part)).collect());
                input.push(Input::Message {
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
        Part::Pdf { data, .. } => InputPart::File(File::pdf(data)),
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Response {
    id: Lax<Option<String>>,
    model: Lax<Option<String>>,
    status: Option<String>,
    incomplete_details: Lax<Incomplete>,
    output: Option<Vec<Box<RawValue>>>,
    usage: Lax<Counts>,
}

#[derive(Default, Deserialize)]
struct Incomplete {
    reason: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Counts {
    input_tokens: Lax<u64>,
    output_tokens: Lax<u64>,
    input_tokens_details: Lax<CountDetails>,
    output_tokens_details: Lax<CountDetails>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Item<'a> {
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
    logprobs: Lax<Vec<Scored>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    #[serde(rename = "type")]
    kind: String,
    output_index: Lax<u64>,
    delta: Lax<String>,
    logprobs: Lax<Vec<Scored>>,
    item: Option<Box<RawValue>>,
    response: Option<Response>,
}

#[derive(Default)]
struct Gathered {
    max_tokens: u64,
    response: Option<Response>,
    /// The index of the last item that was a remark on the way, and not the answer.
    commentary: Option<u64>,
    /// A stream's items and tokens, for a last event that does not repeat them.
    items: Vec<Box<RawValue>>,
    tokens: Vec<Token>,
}

impl Reader for Gathered {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.response = Some(serde_json::from_str(json)?);
        Ok(())
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let event: Event = serde_json::from_str(json)?;
        let index = Some(event.output_index.0);
        match event.kind.strip_prefix("response.").unwrap_or_default() {
            "output_item.added" => {
                let item = event.item.as_ref().and_then(|item| parse(item.get()));
                if item.as_ref().is_some_and(Item::is_commentary) {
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

    fn progress(&self) -> Progress {
        Progress {
            has_stopped: self.response.is_some(),
            is_over: self.response.is_some(),
        }
    }

    fn usage(&self) -> Usage {
        let Some(Lax(counts)) = self.response.as_ref().map(|response| &response.usage) else {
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

    fn answer(self: Box<Self>) -> Result<Answer, ModelError> {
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
        (answer.id, answer.model) = (filled(response.id.0), filled(response.model.0));
        Ok(answer)
    }
}

fn read_items(items: &[Box<RawValue>], stop: Stop) -> serde_json::Result<Answer> {
    let mut answer = Answer {
        stop,
        ..Answer::default()
    };
    let (mut is_only_text, mut is_self_contained) = (true, true);
    for item in items {
        let item: Item<'_> = serde_json::from_str(item.get())?;
        is_only_text &= item.kind == "message" && item.phase.is_none();
        match (item.kind.as_str(), item.content) {
            ("message", Some(content)) if !item.is_commentary() => {
                for part in serde_json::from_str::<Vec<OutputPart>>(content.get())? {
                    append(&mut answer.prose, part.text.unwrap_or_default());
                    let tokens = part.logprobs.0.into_iter().map(Token::from);
                    answer.tokens.extend(tokens);
                    if let Some(refusal) = filled(part.refusal) {
                        answer.stop = Stop::Refused(refusal);
                    }
                }
            }
            ("function_call", _) => {
                is_self_contained &= item.call_id.is_some();
                let name = item.name.unwrap_or_default();
                answer.add_call(item.call_id, name, arguments(item.arguments));
            }
            // Without its content it refers to something that was not stored.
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

impl Item<'_> {
    fn is_commentary(&self) -> bool {
        self.phase.as_deref() == Some("commentary")
    }
}
