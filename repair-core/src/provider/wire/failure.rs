//! Reads the error bodies of all providers. Gateways pass on one another's, so one reader serves.

use std::time::Duration;

use crate::json::Ordered;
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

/// Most providers give no code for these, so their wording has to do. It never decides a 429.
const OVERFLOW_PHRASES: [&str; 3] = [
    "prompt is too long",
    "maximum context length",
    "exceeds the maximum number of tokens",
];
const QUOTA_PHRASES: [&str; 2] = ["credit balance is too low", "specified api usage limits"];

/// The `error` object of a response.
pub(in crate::provider) struct Failure<'a> {
    error: &'a Ordered,
    status: u16,
}

/// The failure that a response or an event reports, if any.
pub(in crate::provider) fn failure_in(body: &Ordered, status: u16) -> Option<Failure<'_>> {
    let places = [body, &body[0], &body["choices"][0]];
    let mut errors = places.into_iter().map(|place| &place["error"]);
    let error = errors.find(|error| !error.members().is_empty() || error.filled_text().is_some());
    let is_failure = status >= 300 || body["object"].text() == "error";
    let error = error.or(is_failure.then_some(body))?;
    Some(Failure { error, status })
}

impl Failure<'_> {
    pub fn message(&self) -> Option<&str> {
        let places = [self.error, &self.error["message"], &self.error["detail"]];
        places.into_iter().find_map(Ordered::filled_text)
    }

    /// Whether a content filter stopped the request, which is a refusal and not an error.
    pub fn is_filtered(&self) -> bool {
        self.has_code(|code| matches!(code, "content_filter" | "content_policy_violation"))
            || !self.error["metadata"]["flagged_input"].is_null()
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
        let message = self.message().unwrap_or_default().to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        let is_overflow_code = |code: &str| {
            matches!(
                code,
                "context_length_exceeded" | "exceed_context_size_error"
            )
        };
        match self.meant_status() {
            _ if self.is_quota_spent() => Fault::QuotaSpent,
            _ if self.has_code(is_overflow_code) => Fault::ContextOverflow,
            _ if self.has_code(|code| code == "API_KEY_INVALID") => Fault::Authentication,
            _ if self.has_code(|code| code == "FAILED_PRECONDITION") => Fault::Configuration,
            429 => Fault::RateLimited,
            402 if is_told_to_wait => Fault::RateLimited,
            402 => Fault::QuotaSpent,
            400 if says(&QUOTA_PHRASES) => Fault::QuotaSpent,
            401 | 403 | 407 => Fault::Authentication,
            300..400 | 404 | 405 => Fault::Configuration,
            408 | 504 => Fault::Timeout,
            413 => Fault::ContextOverflow,
            _ if says(&OVERFLOW_PHRASES) => Fault::ContextOverflow,
            // llama-server could not hold the model to the grammar, and will not next time.
            500 if says(&["failed to parse input at pos"]) => Fault::InvalidResponse,
            501 | 505 => Fault::InvalidRequest,
            409 | 425 | 500.. => Fault::Unavailable,
            _ => Fault::InvalidRequest,
        }
    }

    /// For an error inside a 200, the status that it would have had by itself.
    fn meant_status(&self) -> u64 {
        let by_name = |name| match name {
            "invalid_request_error" | "INVALID_ARGUMENT" => Some(400),
            "authentication_error" | "permission_error" | "invalid_api_key" => Some(401),
            "not_found_error" | "model_not_found" => Some(404),
            "request_too_large" => Some(413),
            "rate_limit_error" | "rate_limit_exceeded" | "RESOURCE_EXHAUSTED" => Some(429),
            _ => None,
        };
        match (self.status, self.error["code"].count()) {
            (300.., _) => self.status.into(),
            (_, code @ 400..600) => code,
            _ => self.codes().find_map(by_name).unwrap_or(500),
        }
    }

    fn is_quota_spent(&self) -> bool {
        let details = self.error["details"].items().iter();
        let mut violations = details.flat_map(|detail| detail["violations"].items());
        self.has_code(|code| QUOTA_CODES.contains(&code) || code.ends_with("_spend_limit_exceeded"))
            || violations.any(|violation| violation["quotaId"].text().contains("PerDay"))
    }

    fn has_code(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.codes().any(is_wanted)
    }

    /// The machine-readable names of the error, the most specific first.
    fn codes(&self) -> impl Iterator<Item = &str> {
        let (error, details) = (self.error, &self.error["details"]);
        let reasons = details.items().iter().map(|detail| &detail["reason"]);
        let names = [
            &details["error_code"],
            &error["code"],
            &error["type"],
            &error["status"],
        ];
        reasons.chain(names).filter_map(Ordered::filled_text)
    }

    /// Gemini puts the delay in the body, as in `37s`.
    fn retry_delay(&self) -> Option<Duration> {
        self.error["details"].items().iter().find_map(|detail| {
            let seconds = detail["retryDelay"].text().strip_suffix('s')?;
            Duration::try_from_secs_f64(seconds.parse().ok()?).ok()
        })
    }
}
