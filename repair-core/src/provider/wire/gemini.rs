//! Gemini, and its `generateContent` protocol.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::answer::{Echo, arguments, discarded, refused};
use super::conversation::Message;
use super::json::{Lax, append, parse, update};
use super::{
    ALTERNATIVES, Answer, Call, Endpoint, KeyHeader, Lookup, OnText, Progress, Protocol, Reader,
    Service, Target, Window, base64, unreadable,
};
use crate::json::Ordered;
use crate::message::{Part, Stop, Token, Usage};
use crate::prompt::dialect::Dialect;
use crate::prompt::tool;
use crate::provider::{Fault, ModelError};

pub(super) const SERVICE: Service = Service {
    name: "gemini",
    default_url: Some("https://generativelanguage.googleapis.com"),
    url_variable: "GOOGLE_GEMINI_BASE_URL",
    version: "/v1beta",
    own_host: ".googleapis.com",
    key_variables: &[
        ("GOOGLE_API_KEY", KeyHeader::Named("x-goog-api-key")),
        ("GEMINI_API_KEY", KeyHeader::Named("x-goog-api-key")),
    ],
    protocol: &GenerateContent,
    dialect: |_| Dialect::Gemini,
    vague_refusals: &[VAGUE_REFUSAL],
    lookups: |target| {
        let endpoint = Endpoint::new(["models", model(target)]);
        vec![Lookup::get(endpoint, window)]
    },
    ..Service::USUAL
};

pub(super) const VAGUE_REFUSAL: &str = "request contains an invalid argument";

fn model(target: Target<'_>) -> &str {
    target.model.strip_prefix("models/").unwrap_or(target.model)
}

fn window(json: &str, _: &str) -> Option<Window> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Model {
        input_token_limit: u32,
    }
    Window::of(parse::<Model>(json)?.input_token_limit)
}

struct GenerateContent;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    system_instruction: Sent<'a>,
    contents: Vec<Sent<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    generation_config: Config<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Config<'a> {
    max_output_tokens: u32,
    #[serde(flatten)]
    format: Option<Format<'a>>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
}

/// Google's SDK sends the deprecated form, and marks its successor as not yet taken by this API.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Format<'a> {
    Deprecated {
        response_mime_type: &'static str,
        response_json_schema: &'a Ordered,
    },
    New {
        response_format: ResponseFormat<'a>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum ResponseFormat<'a> {
    Text {
        mime_type: &'static str,
        schema: &'a Ordered,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LogProbabilities {
    response_logprobs: bool,
    logprobs: u8,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    tools: [Tool<'a>; 1],
    tool_config: ToolConfig,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tool<'a> {
    function_declarations: [Function<'a>; 1],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Function<'a> {
    name: &'static str,
    description: &'static str,
    parameters_json_schema: &'a Ordered,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolConfig {
    function_calling_config: Calling,
}

#[derive(Serialize)]
#[serde(
    tag = "mode",
    rename_all = "UPPERCASE",
    rename_all_fields = "camelCase"
)]
enum Calling {
    Any {
        allowed_function_names: [&'static str; 1],
    },
    None,
}

#[derive(Serialize)]
struct Sent<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    parts: Parts<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Parts<'a> {
    List(Vec<SentPart<'a>>),
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum SentPart<'a> {
    Text(&'a str),
    InlineData {
        mime_type: &'a str,
        data: String,
    },
    FunctionResponse {
        name: &'a str,
        response: Refusal<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    },
    #[serde(untagged)]
    Echo(&'a RawValue),
}

#[derive(Serialize)]
struct Refusal<'a> {
    error: &'a str,
}

impl Protocol for GenerateContent {
    fn name(&self) -> &'static str {
        "generateContent"
    }

    fn endpoint(&self, call: &Call<'_>) -> Endpoint {
        let (method, query) = if call.is_streamed {
            ("streamGenerateContent", Some("alt=sse"))
        } else {
            ("generateContent", None)
        };
        Endpoint {
            query,
            ..Endpoint::new(["models", &format!("{}:{method}", model(call.target))])
        }
    }

    fn body(&self, call: &Call<'_>) -> serde_json::Result<String> {
        serde_json::to_string(&Body {
            system_instruction: Sent {
                role: None,
                parts: Parts::List(vec![SentPart::Text(&call.conversation.system)]),
            },
            contents: call.conversation.messages.iter().map(sent).collect(),
            tools: call.hold.tool().map(tools),
            generation_config: Config {
                max_output_tokens: call.max_tokens,
                format: (call.hold.format()).map(|schema| format(schema, call.has_new_names)),
                log_probabilities: call.log_probabilities.then_some(LogProbabilities {
                    response_logprobs: true,
                    logprobs: ALTERNATIVES,
                }),
            },
        })
    }

    fn reader(&self, _: &Call<'_>) -> Box<dyn Reader> {
        Box::<Gathered>::default()
    }

    fn asks_for_new_names(&self) -> &'static [&'static str] {
        &["responsemimetype", "response_mime_type"]
    }
}

fn format(schema: &Ordered, has_new_names: bool) -> Format<'_> {
    if has_new_names {
        let mime_type = "APPLICATION_JSON";
        let response_format = ResponseFormat::Text { mime_type, schema };
        return Format::New { response_format };
    }
    Format::Deprecated {
        response_mime_type: "application/json",
        response_json_schema: schema,
    }
}

fn tools((schema, may_call): (&Ordered, bool)) -> Tools<'_> {
    let function_calling_config = if may_call {
        Calling::Any {
            allowed_function_names: [tool::NAME],
        }
    } else {
        Calling::None
    };
    Tools {
        tools: [Tool {
            function_declarations: [Function {
                name: tool::NAME,
                description: tool::DESCRIPTION,
                parameters_json_schema: schema,
            }],
        }],
        tool_config: ToolConfig {
            function_calling_config,
        },
    }
}

fn sent<'a>(message: &'a Message<'_>) -> Sent<'a> {
    let (role, parts) = match message {
        Message::Plain(text) => ("model", Parts::List(vec![SentPart::Text(text)])),
        Message::Echo(parts) => ("model", Parts::Echo(parts)),
        Message::User { results, parts } => {
            let results = results
                .iter()
                .map(|(call, error)| SentPart::FunctionResponse {
                    name: &call.name,
                    response: Refusal { error },
                    id: call.id.as_deref(),
                });
            let parts = parts.iter().map(|part| sent_part(part));
            ("user", Parts::List(results.chain(parts).collect()))
        }
    };
    let role = Some(role);
    Sent { role, parts }
}

fn sent_part(part: &Part) -> SentPart<'_> {
    let (mime_type, data) = match part {
        Part::Text(text) => return SentPart::Text(text),
        Part::Image {
            media_type, data, ..
        } => (media_type.as_str(), base64(data)),
        Part::Pdf { data, .. } => ("application/pdf", base64(data)),
    };
    SentPart::InlineData { mime_type, data }
}

/// A whole response, or a chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    response_id: Lax<Option<String>>,
    model_version: Lax<Option<String>>,
    #[serde(borrow)]
    candidates: Option<Vec<Candidate<'a>>>,
    prompt_feedback: Lax<PromptFeedback>,
    usage_metadata: Lax<Option<Counts>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PromptFeedback {
    block_reason: Option<String>,
    block_reason_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Candidate<'a> {
    #[serde(borrow)]
    content: Option<Written<'a>>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    logprobs_result: Lax<Scores>,
}

#[derive(Deserialize)]
struct Written<'a> {
    #[serde(borrow)]
    parts: Option<Vec<&'a RawValue>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BareText {
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenPart<'a> {
    text: Option<String>,
    thought: Option<bool>,
    #[serde(borrow)]
    function_call: Option<FunctionCall<'a>>,
}

#[derive(Deserialize)]
struct FunctionCall<'a> {
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    args: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scores {
    chosen_candidates: Vec<Scored>,
    top_candidates: Vec<Alternatives>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Alternatives {
    candidates: Vec<Scored>,
}

/// A zero is left out, as protocol buffers have it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Scored {
    token: String,
    log_probability: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: Lax<u64>,
    tool_use_prompt_token_count: Lax<u64>,
    cached_content_token_count: Lax<u64>,
    candidates_token_count: Lax<u64>,
    thoughts_token_count: Lax<u64>,
}

enum KeptPart {
    /// Of the answer's prose.
    Text(Range<usize>),
    /// A part with a signature must go back as it came.
    Original(Box<RawValue>),
}

#[derive(Default)]
struct Gathered {
    answer: Answer,
    has_candidate: bool,
    parts: Vec<KeptPart>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    feedback: PromptFeedback,
    counts: Counts,
}

impl Reader for Gathered {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()> {
        self.take_event(json, &mut |_| {})
    }

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let response: Response<'_> = serde_json::from_str(json)?;
        update(&mut self.answer.id, response.response_id.0);
        update(&mut self.answer.model, response.model_version.0);
        if response.prompt_feedback.0.block_reason.is_some() {
            self.feedback = response.prompt_feedback.0;
        }
        if let Some(counts) = response.usage_metadata.0 {
            self.counts = counts;
        }
        let Some(candidate) = response.candidates.into_iter().flatten().next() else {
            return Ok(());
        };
        self.has_candidate = true;
        update(&mut self.finish_reason, candidate.finish_reason);
        update(&mut self.finish_message, candidate.finish_message);
        let tokens = candidate.logprobs_result.0.tokens();
        self.answer.tokens.extend(tokens);
        let parts = candidate.content.and_then(|content| content.parts);
        let mut parts = parts.into_iter().flatten();
        parts.try_for_each(|part| self.take_part(part, on_text))
    }

    fn progress(&self) -> Progress {
        Progress {
            has_stopped: self.finish_reason.is_some() || self.feedback.block_reason.is_some(),
            is_over: false,
        }
    }

    fn usage(&self) -> Usage {
        let counts = &self.counts;
        let sum = |first: Lax<u64>, second: Lax<u64>| first.0.saturating_add(second.0);
        Usage {
            input_tokens: sum(
                counts.prompt_token_count,
                counts.tool_use_prompt_token_count,
            ),
            output_tokens: sum(counts.candidates_token_count, counts.thoughts_token_count),
            cache_read_tokens: counts.cached_content_token_count.0,
            cache_write_tokens: 0,
            reasoning_tokens: counts.thoughts_token_count.0,
        }
    }

    fn answer(self: Box<Self>) -> Result<Answer, ModelError> {
        let (reason, message) = match self.feedback.block_reason {
            Some(reason) => (Some(reason), self.feedback.block_reason_message),
            None if self.has_candidate => (self.finish_reason, self.finish_message),
            None => return Err(unreadable("the response has no `candidates`")),
        };
        let (reason, message) = (reason.unwrap_or_default(), message.unwrap_or_default());
        let mut answer = self.answer;
        answer.stop = match reason.as_str() {
            "PUP_LIMITED_DISABLED" => {
                let message = format!("the account is restricted ({reason}) {message}");
                return Err(ModelError::new(Fault::Authentication, message));
            }
            _ if !self.has_candidate => refused([&reason, &message]),
            "STOP" | "" => Stop::Finished,
            "MAX_TOKENS" | "CONTINUATION" => Stop::TokenCap,
            "MISSING_THOUGHT_SIGNATURE" => {
                return Err(ModelError::new(Fault::InvalidRequest, reason));
            }
            "MALFORMED_FUNCTION_CALL"
            | "MALFORMED_RESPONSE"
            | "UNEXPECTED_TOOL_CALL"
            | "TOO_MANY_TOOL_CALLS"
            | "OTHER"
            | "FINISH_REASON_UNSPECIFIED" => return Err(discarded(&reason)),
            // The rest are filters, and their list keeps growing.
            _ => refused([&reason, &message]),
        };
        if (self.parts.iter()).any(|part| matches!(part, KeptPart::Original(_))) {
            let parts = self.parts.iter().map(|part| match part {
                KeptPart::Text(range) => SentPart::Text(&answer.prose[range.clone()]),
                KeptPart::Original(json) => SentPart::Echo(json),
            });
            answer.echo = Echo::of(&parts.collect::<Vec<_>>());
        }
        Ok(answer)
    }
}

impl Gathered {
    fn take_part(&mut self, json: &RawValue, on_text: &mut OnText<'_>) -> serde_json::Result<()> {
        let prose = &mut self.answer.prose;
        if let Some(BareText { text }) = parse(json.get()) {
            on_text(&text);
            let new = prose.len()..prose.len() + text.len();
            append(prose, text);
            match self.parts.last_mut() {
                Some(KeptPart::Text(range)) => range.end = new.end,
                _ if new.is_empty() => {}
                _ => self.parts.push(KeptPart::Text(new)),
            }
            return Ok(());
        }
        let part: WrittenPart<'_> = serde_json::from_str(json.get())?;
        if let Some(text) = part.text.filter(|_| part.thought != Some(true)) {
            on_text(&text);
            append(prose, text);
        }
        if let Some(FunctionCall { id, name, args }) = part.function_call {
            let (name, arguments) = (name.unwrap_or_default(), arguments(args));
            on_text(&arguments);
            self.answer.add_call(id, name, arguments);
        }
        self.parts.push(KeptPart::Original(json.to_owned()));
        Ok(())
    }
}

impl Scores {
    fn tokens(self) -> impl Iterator<Item = Token> {
        let token = |scored: Scored| Token::new(scored.token, scored.log_probability);
        let mut places = self.top_candidates.into_iter();
        self.chosen_candidates.into_iter().map(move |chosen| {
            let alternatives = places.next().unwrap_or_default().candidates;
            token(chosen).with_alternatives(alternatives.into_iter().map(token))
        })
    }
}
