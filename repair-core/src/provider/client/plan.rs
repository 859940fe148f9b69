//! How a request is put to a server, and what changes when the server refuses it.
//!
//! There is no table of what each model supports. A client remembers what its server has refused.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Client;
use super::token_limits::{KnownLimits, TokenLimits};
use crate::message::{Mode, Usage};
use crate::prompt::dialect::{Purpose, StrictSchema, UnsupportedSchema};
use crate::provider::wire::{CacheOptions, ContextWindow, Enforcement, Protocol};
use crate::provider::{Fault, ModelError};
use crate::repair::{Expects, Request};

/// An error that has one of these words is about the schema that was sent.
const CONSTRAINT_WORDS: [&str; 6] = [
    "schema",
    "response_format",
    "output_config",
    "outputconfig",
    "structured output",
    "grammar",
];

/// An error that has one of these is about thinking that was sent back.
const THINKING_WORDS: [&str; 4] = [
    "bound to a different conversation",
    "`signature`",
    "`thinking` block",
    "`redacted_thinking` block",
];

/// What a client has learned about its server. Clones of the client share it.
#[derive(Default)]
pub(super) struct ServerProfile {
    quirks: Mutex<ServerQuirks>,
    /// The window that the server reported.
    pub window: OnceLock<ContextWindow>,
}

/// What earlier calls had to change before the server took them.
#[derive(Default)]
pub(super) struct ServerQuirks {
    /// Digests of what the server was sent, since two types may have one name.
    refused_schemas: HashSet<u64>,
    uses_fallback: bool,
    has_new_names: bool,
    refuses_log_probabilities: bool,
    cache_options: CacheOptions,
    pub known_limits: KnownLimits,
}

/// The parts of a call that a refusal can change.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub(super) struct CallPlan {
    pub protocol: &'static dyn Protocol,
    /// Whether a refusal led to the fallback protocol.
    uses_fallback: bool,
    /// `None` in prompt mode.
    constraint: Option<SentSchema>,
    refused_schema: Option<u64>,
    pub limits: TokenLimits,
    pub has_new_names: bool,
    /// Whether earlier replies are sent back as text, without their signed thinking.
    pub drops_thinking: bool,
    pub log_probabilities: bool,
    refuses_log_probabilities: bool,
    pub cache_options: CacheOptions,
}

/// A schema in the server's dialect, and the mode that it is sent in.
#[derive(Clone)]
struct SentSchema {
    mode: Mode,
    strict: Arc<StrictSchema>,
}

impl ServerProfile {
    pub fn quirks(&self) -> MutexGuard<'_, ServerQuirks> {
        self.quirks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Client {
    pub(super) async fn plan(&self, request: &Request) -> Result<CallPlan, ModelError> {
        let constraint = self.constraint(request)?;
        let uses_fallback = self.profile.quirks().uses_fallback;
        let fallback = self.service.fallback;
        let fallback =
            fallback.filter(|fallback| uses_fallback || (fallback.is_needed_for)(request));
        let protocol = fallback.map_or(self.service.protocol, |fallback| fallback.protocol);
        let limits = self.limits(request, protocol).await;

        let quirks = self.profile.quirks();
        Ok(CallPlan {
            protocol,
            uses_fallback,
            constraint,
            refused_schema: None,
            limits,
            has_new_names: quirks.has_new_names,
            drops_thinking: false,
            log_probabilities: request.log_probabilities && !quirks.refuses_log_probabilities,
            refuses_log_probabilities: false,
            cache_options: quirks.cache_options,
        })
    }

    fn constraint(&self, request: &Request) -> Result<Option<SentSchema>, ModelError> {
        let schema = &request.schema;
        let decoder = (self.service.decoder)(self.target());
        let in_mode = |mode| {
            let purpose = match mode {
                Mode::Tool => Purpose::RecordByTool,
                _ => Purpose::Record,
            };
            let strict = Arc::new(decoder.write(schema, purpose)?);
            Ok(SentSchema { mode, strict })
        };
        match self.mode {
            Some(Mode::Prompt) => Ok(None),
            Some(mode) => in_mode(mode).map(Some).map_err(|UnsupportedSchema { obstacle, .. }| {
                let (model, schema) = (&self.name, schema.name());
                let message = format!(
                    "{model} cannot be held to {schema} in {mode} mode, because it has {obstacle}; \
                     use the default mode or Mode::Prompt"
                );
                ModelError::new(Fault::UnsupportedSchema, message)
            }),
            None if (self.service.ignores_schemas)(self.target()) => Ok(None),
            None => Ok(in_mode(Mode::Native).ok().filter(|constraint| {
                let refused = &self.profile.quirks().refused_schemas;
                refused.is_empty() || !refused.contains(&digest(constraint))
            })),
        }
    }

    /// The next plan to try after an error, if there is one. Each revision gives up an option, so
    /// there is a last one.
    pub(super) fn revise(
        &self,
        old: &CallPlan,
        request: &Request,
        error: &ModelError,
    ) -> Option<CallPlan> {
        // After a 200, pieces of the answer may have been handed on.
        error.status().filter(|&status| status >= 400)?;
        let message = error.message().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let is_invalid = error.fault() == Fault::InvalidRequest;
        let is_vague = says(self.service.vague_refusals);
        let blames_constraint = is_invalid && says(&CONSTRAINT_WORDS);
        let fallback = self.service.fallback.filter(|_| !old.uses_fallback);

        let mut plan = old.clone();
        if let Some(fallback) = fallback.filter(|fallback| (fallback.is_needed_after)(error)) {
            plan.protocol = fallback.protocol;
            plan.uses_fallback = true;
            plan.limits.leave_window_to_server();
        } else if let Some(limits) = self.revised_limits(&plan.limits, request, error) {
            plan.limits = limits;
        } else if !plan.has_new_names && is_invalid && says(plan.protocol.asks_for_new_names()) {
            plan.has_new_names = true;
        } else if plan.cache_options != CacheOptions::Refused && says(&["prompt_cache"]) {
            plan.cache_options = CacheOptions::Refused;
        } else if !plan.drops_thinking && is_invalid && says(&THINKING_WORDS) {
            plan.drops_thinking = true;
        } else if plan.log_probabilities
            && (says(&["logprob"]) || is_vague || (is_invalid && !blames_constraint))
        {
            plan.log_probabilities = false;
            plan.refuses_log_probabilities = true;
        } else if self.mode.is_none() && (blames_constraint || is_vague) {
            plan.refused_schema = Some(digest(&plan.constraint.take()?));
            // Log-probabilities may have been dropped for an error that was about the schema.
            plan.log_probabilities |= std::mem::take(&mut plan.refuses_log_probabilities);
        } else {
            return None;
        }
        Some(plan)
    }

    /// Remembers a plan that worked. A revision that did not help teaches nothing.
    pub(super) fn learn(&self, plan: &CallPlan, usage: Usage) {
        let mut quirks = self.profile.quirks();
        quirks.refused_schemas.extend(plan.refused_schema);
        quirks.uses_fallback |= plan.uses_fallback;
        quirks.has_new_names |= plan.has_new_names;
        quirks.refuses_log_probabilities |= plan.refuses_log_probabilities;
        quirks.cache_options = match (quirks.cache_options, plan.cache_options) {
            (_, CacheOptions::Refused) => CacheOptions::Refused,
            (CacheOptions::Unknown, _) if usage.cache_write_tokens > 0 => CacheOptions::Needed,
            (known, _) => known,
        };
        quirks.known_limits.learn(&plan.limits);
    }

    pub(super) fn release_window(&self, plan: &CallPlan) {
        self.profile.quirks().known_limits.release(&plan.limits);
    }
}

impl CallPlan {
    /// How the call enforces the schema. Only a whole record is written to it.
    pub fn enforcement(&self, expects: Expects) -> Enforcement<'_> {
        let Some(SentSchema { mode, strict }) = &self.constraint else {
            return Enforcement::Prompt;
        };
        let schema = &strict.schema.0;
        let tool = |may_call| Enforcement::Tool { schema, may_call };
        match (mode, expects) {
            (Mode::Tool, Expects::Record) => tool(true),
            // Only a patch continues a conversation in which the tool was called.
            (Mode::Tool, Expects::Patch) => tool(false),
            (_, Expects::Record) => Enforcement::Native(schema),
            _ => Enforcement::Prompt,
        }
    }

    pub fn is_wrapped(&self) -> bool {
        self.constraint
            .as_ref()
            .is_some_and(|it| it.strict.is_wrapped)
    }
}

fn digest(constraint: &SentSchema) -> u64 {
    let mut hasher = DefaultHasher::new();
    constraint.strict.schema.to_string().hash(&mut hasher);
    hasher.finish()
}
