//! How a request is put to a server, and what changes when the server refuses it.
//!
//! A client keeps what its server has refused, in place of a table of models.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Client;
use super::room::{Room, Sizes};
use crate::message::{Mode, Usage};
use crate::prompt::dialect::{Purpose, StrictSchema, UnsupportedSchema};
use crate::provider::wire::{CacheOptions, Hold, Protocol, Window};
use crate::provider::{Fault, ModelError};
use crate::repair::{Expects, Request};

/// Words by which a server blames the constraint.
const CONSTRAINT_WORDS: [&str; 5] = [
    "schema",
    "response_format",
    "output_config",
    "structured output",
    "grammar",
];

/// Shared by a client's clones.
#[derive(Default)]
pub(super) struct Learned {
    lessons: Mutex<Lessons>,
    /// The server's answer when it was asked.
    pub window: OnceLock<Window>,
}

#[derive(Default)]
pub(super) struct Lessons {
    /// Digests of what the server was sent, since two types may have one name.
    refused_schemas: HashSet<u64>,
    takes_detour: bool,
    has_new_names: bool,
    refuses_log_probabilities: bool,
    cache_options: CacheOptions,
    pub sizes: Sizes,
}

/// The parts of a call that a refusal can change.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub(super) struct Plan {
    pub protocol: &'static dyn Protocol,
    /// Whether a refusal has led to that protocol.
    takes_detour: bool,
    /// `None` in prompt mode.
    constraint: Option<(Mode, Arc<StrictSchema>)>,
    refused_schema: Option<u64>,
    pub room: Room,
    pub has_new_names: bool,
    pub log_probabilities: bool,
    refuses_log_probabilities: bool,
    pub cache_options: CacheOptions,
}

impl Learned {
    pub fn lessons(&self) -> MutexGuard<'_, Lessons> {
        self.lessons.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Client {
    pub(super) async fn plan(&self, request: &Request) -> Result<Plan, ModelError> {
        let constraint = self.constraint(request)?;
        let takes_detour = self.learned.lessons().takes_detour;
        let detour = self.service.detour;
        let detour = detour.filter(|detour| takes_detour || (detour.is_needed_for)(request));
        let protocol = detour.map_or(self.service.protocol, |detour| detour.protocol);
        let room = self.room(request, protocol).await;

        let lessons = self.learned.lessons();
        Ok(Plan {
            protocol,
            takes_detour,
            constraint: constraint.map(|(mode, constraint)| (mode, Arc::new(constraint))),
            refused_schema: None,
            room,
            has_new_names: lessons.has_new_names,
            log_probabilities: request.log_probabilities && !lessons.refuses_log_probabilities,
            refuses_log_probabilities: false,
            cache_options: lessons.cache_options,
        })
    }

    fn constraint(&self, request: &Request) -> Result<Option<(Mode, StrictSchema)>, ModelError> {
        let (schema, dialect) = (&request.schema, (self.service.dialect)(self.target()));
        let in_mode = |mode| {
            let purpose = match mode {
                Mode::Tool => Purpose::RecordByTool,
                _ => Purpose::Record,
            };
            Ok((mode, dialect.decoder().write(schema, purpose)?))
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
            None => Ok(in_mode(Mode::Native).ok().filter(|(_, constraint)| {
                let refused = &self.learned.lessons().refused_schemas;
                refused.is_empty() || !refused.contains(&digest(constraint))
            })),
        }
    }

    /// The next plan to try after an error, if there is one. Each gives something up, so they end.
    pub(super) fn revise(&self, old: &Plan, request: &Request, error: &ModelError) -> Option<Plan> {
        // After a 200, pieces of the answer may have been handed on.
        error.status().filter(|&status| status >= 400)?;
        let message = error.message().to_lowercase();
        let says = |words: &[&str]| words.iter().any(|word| message.contains(word));
        let is_invalid = error.fault() == Fault::InvalidRequest;
        let is_vague = says(self.service.vague_refusals);
        let blames_constraint = is_invalid && says(&CONSTRAINT_WORDS);
        let detour = self.service.detour.filter(|_| !old.takes_detour);

        let mut plan = old.clone();
        if let Some(detour) = detour.filter(|detour| (detour.is_needed_after)(error)) {
            (plan.protocol, plan.takes_detour) = (detour.protocol, true);
            plan.room.leave_window_to_server();
        } else if let Some(room) = self.other_room(&plan.room, request, error) {
            plan.room = room;
        } else if !plan.has_new_names && is_invalid && says(plan.protocol.asks_for_new_names()) {
            plan.has_new_names = true;
        } else if plan.cache_options != CacheOptions::Refused && says(&["prompt_cache"]) {
            plan.cache_options = CacheOptions::Refused;
        } else if plan.log_probabilities
            && (says(&["logprob"]) || is_vague || (is_invalid && !blames_constraint))
        {
            (plan.log_probabilities, plan.refuses_log_probabilities) = (false, true);
        } else if self.mode.is_none() && (blames_constraint || is_vague) {
            plan.refused_schema = Some(digest(&plan.constraint.take()?.1));
            // They may have been given up for a refusal that was about the schema.
            plan.log_probabilities |= std::mem::take(&mut plan.refuses_log_probabilities);
        } else {
            return None;
        }
        Some(plan)
    }

    /// Only a plan that worked shows that the changes to it were the right ones.
    pub(super) fn learn(&self, plan: &Plan, usage: Usage) {
        let mut lessons = self.learned.lessons();
        lessons.refused_schemas.extend(plan.refused_schema);
        lessons.takes_detour |= plan.takes_detour;
        lessons.has_new_names |= plan.has_new_names;
        lessons.refuses_log_probabilities |= plan.refuses_log_probabilities;
        lessons.cache_options = match (lessons.cache_options, plan.cache_options) {
            (_, CacheOptions::Refused) => CacheOptions::Refused,
            (CacheOptions::Unknown, _) if usage.cache_write_tokens > 0 => CacheOptions::Needed,
            (known, _) => known,
        };
        lessons.sizes.learn(&plan.room);
    }

    pub(super) fn give_up(&self, plan: &Plan) {
        self.learned.lessons().sizes.release(&plan.room);
    }
}

impl Plan {
    /// The mode that the reply will have been written in, and how the call asks for it.
    pub fn hold(&self, expects: Expects) -> (Mode, Hold<'_>) {
        let Some((mode, constraint)) = &self.constraint else {
            return (Mode::Prompt, Hold::Prompt);
        };
        let schema = &constraint.schema.0;
        let tool = |may_call| Hold::Tool { schema, may_call };
        match (mode, expects == Expects::Record) {
            (Mode::Tool, true) => (Mode::Tool, tool(true)),
            // Only a patch continues a conversation in which the tool was called.
            (Mode::Tool, false) if expects == Expects::Patch => (Mode::Prompt, tool(false)),
            (_, true) => (Mode::Native, Hold::Native(schema)),
            (_, false) => (Mode::Prompt, Hold::Prompt),
        }
    }

    pub fn is_wrapped(&self) -> bool {
        matches!(&self.constraint, Some((_, constraint)) if constraint.is_wrapped)
    }
}

fn digest(constraint: &StrictSchema) -> u64 {
    let mut hasher = DefaultHasher::new();
    constraint.schema.to_string().hash(&mut hasher);
    hasher.finish()
}
