//! Gemini, and its `generateContent` protocol.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::answer::{Echo, arguments, discarded, refused};
use super::conversation::WireMessage;
use super::json::{OrDefault, append, parse, update};
use super::{
    ALTERNATIVES, ContextWindow, Endpoint, KeyHeader, ModelTarget, OnText, Protocol,
    ResponseReader, Service, StreamState, WindowLookup, WireAnswer, WireRequest, base64,
    unreadable,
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
    decoder: |_| Dialect::Gemini.decoder(),
    vague_refusals: &[VAGUE_REFUSAL],
    lookups: |target| {
        let endpoint = Endpoint::new(["models", model(target)]);
        vec![WindowLookup::get(endpoint, window)]
    },
    ..Service::USUAL
};

pub(super) const VAGUE_REFUSAL: &str = "request contains an invalid argument";

fn model(target: ModelTarget<'_>) -> &str {
    target.model.strip_prefix("models/").unwrap_or(target.model)
}

fn window(json: &str, _: &str) -> Option<ContextWindow> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ModelInfo {
        input_token_limit: u32,
    }
    ContextWindow::of(parse::<ModelInfo>(json)?.input_token_limit)
}

pub(super) struct GenerateContent;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RequestBody<'a> {
    system_instruction: RequestMessage<'a>,
    contents: Vec<RequestMessage<'a>>,
    #[serde(flatten)]
    tools: Option<Tools<'a>>,
    generation_config: GenerationConfig<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct GenerationConfig<'a> {
    max_output_tokens: u32,
    #[serde(flatten)]
    format: Option<OutputFormat<'a>>,
    #[serde(flatten)]
    log_probabilities: Option<LogProbabilities>,
}

/// Google's SDK sends the deprecated form, and marks its successor as not yet taken by this API.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum OutputFormat<'a> {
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
    tools: [ToolDefinition<'a>; 1],
    tool_config: ToolConfig,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolDefinition<'a> {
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
    function_calling_config: FunctionCallingConfig,
}

#[derive(Serialize)]
#[serde(
    tag = "mode",
    rename_all = "UPPERCASE",
    rename_all_fields = "camelCase"
)]
enum FunctionCallingConfig {
    Any {
        allowed_function_names: [&'static str; 1],
    },
    None,
}

#[derive(Serialize)]
struct RequestMessage<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
    parts: ContentParts<'a>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ContentParts<'a> {
    List(Vec<RequestPart<'a>>),
    Echo(&'a RawValue),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum RequestPart<'a> {
    Text(&'a str),
    InlineData {
        mime_type: &'a str,
        data: String,
    },
    FunctionResponse {
        name: &'a str,
        response: FunctionError<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        id: Option<&'a str>,
    },
    #[serde(untagged)]
    Echo(&'a RawValue),
}

#[derive(Serialize)]
struct FunctionError<'a> {
    error: &'a str,
}

impl Protocol for GenerateContent {
    fn name(&self) -> &'static str {
        "generateContent"
    }

    fn endpoint(&self, call: &WireRequest<'_>) -> Endpoint {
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

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String> {
        serde_json::to_string(&RequestBody {
            system_instruction: RequestMessage {
                role: None,
                parts: ContentParts::List(vec![RequestPart::Text(&call.conversation.system)]),
            },
            contents: call.conversation.messages.iter().map(sent).collect(),
            tools: call.enforcement.tool().map(tools),
            generation_config: GenerationConfig {
                max_output_tokens: call.max_tokens,
                format: call
                    .enforcement
                    .format()
                    .map(|schema| format(schema, call.has_new_names)),
                log_probabilities: call.log_probabilities.then_some(LogProbabilities {
                    response_logprobs: true,
                    logprobs: ALTERNATIVES,
                }),
            },
        })
    }

    fn reader(&self, _: &WireRequest<'_>) -> Box<dyn ResponseReader> {
        Box::<GeminiReader>::default()
    }

    fn asks_for_new_names(&self) -> &'static [&'static str] {
        &["responsemimetype", "response_mime_type"]
    }
}

fn format(schema: &Ordered, has_new_names: bool) -> OutputFormat<'_> {
    if has_new_names {
        let mime_type = "APPLICATION_JSON";
        let response_format = ResponseFormat::Text { mime_type, schema };
        return OutputFormat::New { response_format };
    }
    OutputFormat::Deprecated {
        response_mime_type: "application/json",
        response_json_schema: schema,
    }
}

fn tools((schema, may_call): (&Ordered, bool)) -> Tools<'_> {
    let function_calling_config = if may_call {
        FunctionCallingConfig::Any {
            allowed_function_names: [tool::NAME],
        }
    } else {
        FunctionCallingConfig::None
    };
    Tools {
        tools: [ToolDefinition {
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

fn sent<'a>(message: &'a WireMessage<'_>) -> RequestMessage<'a> {
    let (role, parts) = match message {
        WireMessage::Plain(text) => ("model", ContentParts::List(vec![RequestPart::Text(text)])),
        WireMessage::Echo(parts) => ("model", ContentParts::Echo(parts)),
        WireMessage::User { results, parts } => {
            let results = results
                .iter()
                .map(|(call, error)| RequestPart::FunctionResponse {
                    name: &call.name,
                    response: FunctionError { error },
                    id: call.id.as_deref(),
                });
            let parts = parts.iter().map(|part| sent_part(part));
            ("user", ContentParts::List(results.chain(parts).collect()))
        }
    };
    let role = Some(role);
    RequestMessage { role, parts }
}

fn sent_part(part: &Part) -> RequestPart<'_> {
    let (mime_type, data) = match part {
        Part::Text(text) => return RequestPart::Text(text),
        Part::Image {
            media_type, data, ..
        } => (media_type.as_str(), base64(data)),
        Part::Pdf { data, .. } => ("application/pdf", base64(data)),
    };
    RequestPart::InlineData { mime_type, data }
}

/// A whole response, or a chunk of a stream.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Response<'a> {
    response_id: OrDefault<Option<String>>,
    model_version: OrDefault<Option<String>>,
    #[serde(borrow)]
    candidates: Option<Vec<ResponseCandidate<'a>>>,
    prompt_feedback: OrDefault<PromptFeedback>,
    usage_metadata: OrDefault<Option<TokenCounts>>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PromptFeedback {
    block_reason: Option<String>,
    block_reason_message: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseCandidate<'a> {
    #[serde(borrow)]
    content: Option<ResponseMessage<'a>>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    logprobs_result: OrDefault<LogprobsResult>,
}

#[derive(Deserialize)]
struct ResponseMessage<'a> {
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
struct ResponsePart<'a> {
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
struct LogprobsResult {
    chosen_candidates: Vec<TokenLogprob>,
    top_candidates: Vec<TopCandidates>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TopCandidates {
    candidates: Vec<TokenLogprob>,
}

/// A zero is left out, as protocol buffers have it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TokenLogprob {
    token: String,
    log_probability: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TokenCounts {
    prompt_token_count: OrDefault<u64>,
    tool_use_prompt_token_count: OrDefault<u64>,
    cached_content_token_count: OrDefault<u64>,
    candidates_token_count: OrDefault<u64>,
    thoughts_token_count: OrDefault<u64>,
}

enum KeptPart {
    /// A range of the answer's prose.
    Text(Range<usize>),
    /// A part with a signature must go back as it came.
    Original(Box<RawValue>),
}

#[derive(Default)]
struct GeminiReader {
    answer: WireAnswer,
    has_candidate: bool,
    parts: Vec<KeptPart>,
    finish_reason: Option<String>,
    finish_message: Option<String>,
    feedback: PromptFeedback,
    counts: TokenCounts,
}

impl ResponseReader for GeminiReader {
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

    fn stream_state(&self) -> StreamState {
        StreamState {
            has_stopped: self.finish_reason.is_some() || self.feedback.block_reason.is_some(),
            is_over: false,
        }
    }

    fn usage(&self) -> Usage {
        let counts = &self.counts;
        let sum = |first: OrDefault<u64>, second: OrDefault<u64>| first.0.saturating_add(second.0);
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

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError> {
        let (reason, message) = match self.feedback.block_reason {
            Some(reason) => (Some(reason), self.feedback.block_reason_message),
            None if self.has_candidate => (self.finish_reason, self.finish_message),
            None => return Err(unreadable("the response has no `candidates`")),
        };
        let reason = reason.unwrap_or_default();
        let message = message.unwrap_or_default();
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
        if self
            .parts
            .iter()
            .any(|part| matches!(part, KeptPart::Original(_)))
        {
            let parts = self.parts.iter().map(|part| match part {
                KeptPart::Text(range) => RequestPart::Text(&answer.prose[range.clone()]),
                KeptPart::Original(json) => RequestPart::Echo(json),
            });
            answer.echo = Echo::of(&parts.collect::<Vec<_>>());
        }
        Ok(answer)
    }
}

impl GeminiReader {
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
        let part: ResponsePart<'_> = serde_json::from_str(json.get())?;
        if let Some(text) = part.text.filter(|_| part.thought != Some(true)) {
            on_text(&text);
            append(prose, text);
        }
        if let Some(FunctionCall { id, name, args }) = part.function_call {
            let name = name.unwrap_or_default();
            let arguments = arguments(args);
            on_text(&arguments);
            self.answer.add_call(id, name, arguments);
        }
        self.parts.push(KeptPart::Original(json.to_owned()));
        Ok(())
    }
}

impl LogprobsResult {
    fn tokens(self) -> impl Iterator<Item = Token> {
        let token = |logprob: TokenLogprob| Token::new(logprob.token, logprob.log_probability);
        let mut places = self.top_candidates.into_iter();
        self.chosen_candidates.into_iter().map(move |chosen| {
            let alternatives = places.next().unwrap_or_default().candidates;
            token(chosen).with_alternatives(alternatives.into_iter().map(token))
        })
    }
}
