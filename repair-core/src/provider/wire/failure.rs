//! Reads the error bodies of all providers. Gateways pass on one another's, so one reader serves.

use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::json::{OrDefault, non_blank, parse};
use super::ollama;
use crate::message::Stop;
use crate::provider::{Fault, ModelError};

const QUOTA_CODES: [&str; 9] = [
    "insufficient_quota",
    "billing_error",
    "billing_not_active",
    "credit_balance_exhausted",
    "organization_usage_limit_exceeded",
    "enforced_spend_limit_reached",
    "contract_spend_limit_reached",
    "billing_hard_limit_reached",
    "exceeded_current_quota_error",
];
const OVERFLOW_CODES: [&str; 2] = ["context_length_exceeded", "exceed_context_size_error"];
const ACCOUNT_CODES: [&str; 3] = [
    "API_KEY_INVALID",
    "organization_on_hold",
    "PUP_LIMITED_DISABLED",
];
const SETUP_CODES: [&str; 2] = ["FAILED_PRECONDITION", "inference_geo_required"];
const FILTER_CODES: [&str; 5] = [
    "content_filter",
    "content_policy_violation",
    "image_content_policy_violation",
    "misalignment_policy_violation",
    "bio_policy",
];

/// Most providers give no code for these, so their wording has to do.
const OVERFLOW_PHRASES: [&str; 9] = [
    "prompt is too long",
    "input is too long",
    "input tokens exceeded",
    "maximum context length",
    "exceeds the maximum number of tokens",
    "exceeds the context length",
    "longer than the context length",
    "exceeded max context length",
    "context length is only",
];
const QUOTA_PHRASES: [&str; 2] = ["credit balance is too low", "specified api usage limits"];
/// Bedrock's 429 for a day's allowance.
const DAILY_QUOTA_PHRASE: &str = "too many tokens per day";
/// Bedrock's 400 for an unknown model, and for one that needs an inference profile.
const MODEL_NAME_PHRASES: [&str; 2] = ["model identifier is invalid", "with on-demand throughput"];
/// The 429 for one request that is larger than a whole minute's allowance.
const NEVER_FITS_PHRASES: [&str; 2] = ["request too large", "tokens must be reduced"];
/// OpenAI's 400 when reasoning has used up the cap.
const SPENT_CAP_PHRASE: &str = "model output limit was reached";
/// Ollama's 500 when a model repeats one token.
const REPETITION_PHRASE: &str = "token repeat limit reached";
const POLICY_PHRASES: [&str; 3] = ["policy", "flagged", "safety"];

/// The error that a response or an event reports.
#[derive(Default)]
pub(in crate::provider) struct ErrorResponse {
    pub message: Option<String>,
    pub request_id: Option<String>,
    status: u16,
    /// A numeric code, which inside a 200 stands for the status.
    number: Option<u16>,
    /// The machine-readable names of the error, the most specific first.
    codes: Vec<String>,
    details: Vec<ErrorDetail>,
    is_flagged: bool,
}

/// The places where an error may stand.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorEnvelope<'a> {
    #[serde(borrow)]
    error: Option<&'a RawValue>,
    #[serde(borrow)]
    choices: OrDefault<Vec<ErrorHolder<'a>>>,
    #[serde(borrow)]
    response: OrDefault<ErrorHolder<'a>>,
    object: OrDefault<String>,
    #[serde(rename = "type")]
    kind: OrDefault<String>,
    request_id: OrDefault<Option<String>>,
}

#[derive(Default, Deserialize)]
struct ErrorHolder<'a> {
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorObject<'a> {
    #[serde(alias = "Message")]
    message: OrDefault<Option<String>>,
    detail: OrDefault<Option<String>>,
    /// A name or a number.
    #[serde(borrow)]
    code: Option<&'a RawValue>,
    #[serde(rename = "type")]
    kind: OrDefault<Option<String>>,
    status: OrDefault<Option<String>>,
    /// One object from Anthropic, and a list from Gemini.
    #[serde(borrow)]
    details: Option<&'a RawValue>,
    #[serde(borrow)]
    metadata: OrDefault<ErrorMetadata<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorDetail {
    error_code: OrDefault<Option<String>>,
    reason: OrDefault<Option<String>>,
    violations: OrDefault<Vec<QuotaViolation>>,
    /// As in `37s`.
    #[serde(rename = "retryDelay")]
    retry_delay: OrDefault<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct QuotaViolation {
    quota_id: String,
}

/// OpenRouter's `error.metadata`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorMetadata<'a> {
    /// The upstream provider's response, mostly as a string.
    #[serde(borrow)]
    raw: Option<&'a RawValue>,
    error_type: OrDefault<Option<String>>,
    #[serde(borrow)]
    flagged_input: Option<&'a RawValue>,
}

impl ErrorResponse {
    /// The failure in a body, which need not be JSON, that came with this status.
    pub fn find(body: &str, status: u16) -> Option<Self> {
        let mut failure = Self {
            status,
            ..Self::default()
        };
        let is_failure = match error_in(body) {
            Some((error, request_id)) => {
                failure.request_id = non_blank(request_id);
                // Ollama passes llama-server's error on as JSON inside its message.
                let in_metadata = failure.take(error);
                let in_message = failure
                    .message
                    .take_if(|message| error_in(message).is_some());
                if let Some(cause) = in_metadata.or(in_message) {
                    failure.take(error_in(&cause).map_or(&cause, |(error, _)| error));
                }
                true
            }
            None if status >= 300 && parse::<&RawValue>(body).is_some() => {
                failure.take(body);
                true
            }
            None => status >= 300,
        };
        is_failure.then_some(failure)
    }

    /// Adds an error's message and codes. Returns the upstream server's error, if it wraps one.
    fn take(&mut self, error: &str) -> Option<String> {
        let Some(object) = parse::<ErrorObject<'_>>(error).filter(|_| is_object(error)) else {
            self.add_message(Some(parse(error).unwrap_or_else(|| error.to_owned())));
            return None;
        };
        self.add_message(non_blank(object.message.0).or(object.detail.0));
        let code = object.code.map(RawValue::get);
        let metadata = object.metadata.0;
        let details = object.details.map(RawValue::get);
        let mut details: Vec<ErrorDetail> = match details {
            Some(one) if is_object(one) => parse(one).into_iter().collect(),
            list => list.and_then(parse).unwrap_or_default(),
        };
        let specific = details.iter_mut();
        let specific =
            specific.flat_map(|detail| [detail.reason.0.take(), detail.error_code.0.take()]);
        let general = [
            metadata.error_type.0,
            code.and_then(parse),
            object.kind.0,
            object.status.0,
        ];
        self.codes.extend(specific.chain(general).flatten());
        self.details.append(&mut details);
        self.number = self.number.or(code.and_then(parse));
        self.is_flagged |= metadata.flagged_input.is_some();
        let cause = metadata.raw?.get();
        Some(parse(cause).unwrap_or_else(|| cause.to_owned()))
    }

    fn add_message(&mut self, more: Option<String>) {
        let messages = [self.message.take(), non_blank(more)].into_iter().flatten();
        self.message = messages.reduce(|first, cause| format!("{first}: {cause}"));
    }

    /// The stop reason, where a server reports as an error what is an ending of the reply.
    pub fn as_stop(&self, message: &str) -> Option<Stop> {
        if self.is_filtered() {
            Some(Stop::Refused(message.to_owned()))
        } else if self.says(&[SPENT_CAP_PHRASE]) {
            Some(Stop::TokenCap)
        } else if self.says(&[REPETITION_PHRASE]) {
            Some(ollama::REPETITION)
        } else {
            None
        }
    }

    fn is_filtered(&self) -> bool {
        self.is_flagged
            || self.has_code(&FILTER_CODES)
            || (self.has_code(&["invalid_prompt"]) && self.says(&POLICY_PHRASES))
    }

    /// `retry_after` is from the headers.
    pub fn to_error(&self, message: &str, retry_after: Option<Duration>) -> ModelError {
        let retry_after = retry_after.or_else(|| self.retry_delay());
        let error = ModelError::new(self.fault(retry_after.is_some()), message);
        match retry_after {
            Some(delay) => error.with_retry_after(delay),
            None => error,
        }
    }

    fn fault(&self, is_told_to_wait: bool) -> Fault {
        match self.effective_status() {
            _ if self.is_quota_spent() => Fault::QuotaSpent,
            _ if self.has_code(&OVERFLOW_CODES) => Fault::ContextOverflow,
            _ if self.has_code(&ACCOUNT_CODES) => Fault::Authentication,
            _ if self.has_code(&SETUP_CODES) => Fault::Configuration,
            429 if self.says(&NEVER_FITS_PHRASES) => Fault::ContextOverflow,
            429 if self.says(&[DAILY_QUOTA_PHRASE]) => Fault::QuotaSpent,
            429 => Fault::RateLimited,
            402 if is_told_to_wait => Fault::RateLimited,
            402 => Fault::QuotaSpent,
            400 if self.says(&QUOTA_PHRASES) => Fault::QuotaSpent,
            400 if self.says(&MODEL_NAME_PHRASES) => Fault::Configuration,
            401 | 403 | 407 => Fault::Authentication,
            300..400 | 404 | 405 => Fault::Configuration,
            408 | 504 => Fault::Timeout,
            413 => Fault::ContextOverflow,
            _ if self.says(&OVERFLOW_PHRASES) => Fault::ContextOverflow,
            // llama-server could not hold the model to the grammar, and will not next time.
            500 if self.says(&["failed to parse input at pos"]) => Fault::InvalidResponse,
            501 | 505 => Fault::InvalidRequest,
            409 | 424 | 425 | 500.. => Fault::Unavailable,
            _ => Fault::InvalidRequest,
        }
    }

    /// For an error inside a 200, the status that it would have had by itself.
    fn effective_status(&self) -> u16 {
        let by_name = |name: &String| match name.as_str() {
            "invalid_request_error"
            | "INVALID_ARGUMENT"
            | "validationException"
            | "invalid_prompt"
            | "invalid_image"
            | "image_too_large" => Some(400),
            "authentication_error" | "permission_error" | "invalid_api_key" => Some(401),
            "not_found_error" | "model_not_found" => Some(404),
            "request_too_large" => Some(413),
            "rate_limit_error"
            | "rate_limit_exceeded"
            | "RESOURCE_EXHAUSTED"
            | "throttlingException" => Some(429),
            _ => None,
        };
        match (self.status, self.number) {
            (300.., _) => self.status,
            (_, Some(number @ 400..600)) => number,
            _ => self.codes.iter().find_map(by_name).unwrap_or(500),
        }
    }

    fn is_quota_spent(&self) -> bool {
        let mut violations = self.details.iter().flat_map(|detail| &detail.violations.0);
        self.has_code(&QUOTA_CODES)
            || self
                .codes
                .iter()
                .any(|code| code.ends_with("_spend_limit_exceeded"))
            || violations.any(|violation| violation.quota_id.contains("PerDay"))
    }

    fn has_code(&self, wanted: &[&str]) -> bool {
        self.codes.iter().any(|code| wanted.contains(&&**code))
    }

    fn says(&self, phrases: &[&str]) -> bool {
        let message = self.message.as_deref().unwrap_or_default().to_lowercase();
        phrases.iter().any(|phrase| message.contains(phrase))
    }

    fn retry_delay(&self) -> Option<Duration> {
        self.details.iter().find_map(|detail| {
            let seconds = detail.retry_delay.0.strip_suffix('s')?;
            Duration::try_from_secs_f64(seconds.parse().ok()?).ok()
        })
    }
}

/// The JSON of the error in a body, and the request's id.
fn error_in(body: &str) -> Option<(&str, Option<String>)> {
    // Gemini at times wraps it in a list.
    let body = if is_object(body) {
        body
    } else {
        parse::<[&RawValue; 1]>(body)?[0].get()
    };
    let envelope: ErrorEnvelope<'_> = parse(body).filter(|_| is_object(body))?;
    let in_choice = envelope.choices.0.first().and_then(|choice| choice.error);
    let places = [envelope.error, in_choice, envelope.response.0.error];
    let mut errors = places.into_iter().flatten().map(RawValue::get);
    let is_error_itself = envelope.object.0 == "error" || envelope.kind.0 == "error";
    let error = errors.find(|error| is_filled(error));
    Some((
        error.or(is_error_itself.then_some(body))?,
        envelope.request_id.0,
    ))
}

fn is_object(json: &str) -> bool {
    json.trim_start().starts_with('{')
}

/// Whether it is an object or a string with something in it.
fn is_filled(json: &str) -> bool {
    let inside = json.strip_prefix(['{', '"']);
    inside.is_some_and(|rest| rest.trim_start().len() > 1)
}
