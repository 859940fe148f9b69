//! One call: the choice of mode, and the way from a request to a reply.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::exchange::Exchange;
use super::service::Service;
use super::{Client, ollama};
use crate::message::{Mode, Reply};
use crate::provider::dialect::{self, Constraint, StreamUnwrapper};
use crate::provider::wire::{Call, Conversation, Hold, OnText, TOOL_ORDER};
use crate::provider::{BoxFuture, Fault, Model, ModelError};
use crate::repair::{Expects, Request};

/// Words by which a server's 400 blames the constraint.
const CONSTRAINT_WORDS: [&str; 5] = [
    "schema",
    "response_format",
    "output_config",
    "structured output",
    "grammar",
];

/// What the server has refused, kept in place of a table of models.
#[derive(Default)]
pub(super) struct Learned {
    /// By name.
    refused_schemas: Mutex<HashSet<String>>,
    has_renamed_cap: AtomicBool,
}

impl Learned {
    fn refused_schemas(&self) -> MutexGuard<'_, HashSet<String>> {
        let schemas = self.refused_schemas.lock();
        schemas.unwrap_or_else(PoisonError::into_inner)
    }
}

/// The parts of a call that a refusal can change.
struct Plan {
    /// `None` in prompt mode.
    constraint: Option<(Mode, Constraint)>,
    has_renamed_cap: bool,
}

impl Model for Client {
    fn name(&self) -> &str {
        &self.name
    }

    fn complete<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(self.call(request, None))
    }

    fn stream<'a>(
        &'a self,
        request: &'a Request,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(self.call(request, Some(on_text)))
    }
}

impl Client {
    async fn call(
        &self,
        request: &Request,
        mut on_text: Option<&mut OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        let mut plan = self.plan(request)?;
        let mut is_schema_refused = false;
        loop {
            let error = match self.send(request, &plan, on_text.as_deref_mut()).await {
                Err(error) => error,
                Ok(reply) => {
                    if is_schema_refused {
                        let name = request.schema.name().to_owned();
                        self.learned.refused_schemas().insert(name);
                    }
                    return Ok(reply);
                }
            };
            if !plan.has_renamed_cap && blames(&error, &["max_completion_tokens"]) {
                plan.has_renamed_cap = true;
                self.learned.has_renamed_cap.store(true, Ordering::Relaxed);
            } else if self.mode.is_none()
                && blames(&error, &CONSTRAINT_WORDS)
                && plan.constraint.take().is_some()
            {
                is_schema_refused = true;
            } else {
                return Err(error);
            }
        }
    }

    fn plan(&self, request: &Request) -> Result<Plan, ModelError> {
        if self.service == Service::Ollama {
            ollama::check_parts(request)?;
        }
        let schema = &request.schema;
        let in_mode = |mode| Ok((mode, self.service.dialect().constraint(schema, mode)?));
        let constraint = match self.mode {
            Some(Mode::Prompt) => None,
            Some(mode) => Some(in_mode(mode).map_err(|obstacle: String| {
                let (model, schema) = (&self.name, schema.name());
                let message = format!(
                    "{model} cannot be held to {schema} in {mode} mode, because it has {obstacle}; \
                     use the default mode or Mode::Prompt"
                );
                ModelError::new(Fault::UnsupportedSchema, message)
            })?),
            None if self.learned.refused_schemas().contains(schema.name()) => None,
            None => in_mode(Mode::Native).ok(),
        };
        Ok(Plan {
            constraint,
            has_renamed_cap: self.is_at_openai()
                || self.learned.has_renamed_cap.load(Ordering::Relaxed),
        })
    }

    async fn send(
        &self,
        request: &Request,
        plan: &Plan,
        on_text: Option<&mut OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        let (mode, hold) = plan.hold(request.expects);
        let system = match hold {
            Hold::Tool { .. } => Cow::Owned(format!("{}\n\n{TOOL_ORDER}", request.system)),
            _ => Cow::Borrowed(&request.system),
        };
        let conversation = Conversation::new(&self.name, &system, &request.turns);
        let call = Call {
            model: &self.model,
            conversation: &conversation,
            hold,
            max_tokens: request.max_tokens,
            has_renamed_cap: plan.has_renamed_cap,
            is_streamed: on_text.is_some(),
            caches_prompt: self.caches_prompt,
        };
        let protocol = self.service.protocol();
        let body = self.body(&call);
        let response = self.transport.post(protocol.endpoint(&call), body).await?;

        let is_wrapped = matches!(&plan.constraint, Some((_, constraint)) if constraint.is_wrapped);
        let mut preview = on_text.map(|on_text| preview(on_text, is_wrapped));
        let on_text = preview.as_mut().map(|preview| preview as &mut OnText<'_>);
        let exchange = Exchange::new(&self.transport, protocol, response);
        let (answer, usage) = exchange.read(on_text).await?;
        if self.service == Service::Ollama {
            ollama::check_all_was_read(request, conversation.earlier_usage, usage)?;
        }

        // Several calls become several values, which the reader finds ambiguous if they differ.
        let values = match answer.arguments.as_slice() {
            [] => std::slice::from_ref(&answer.prose),
            arguments => arguments,
        };
        let values = values.iter().cloned();
        let values = values.map(|text| {
            if is_wrapped {
                dialect::unwrap(text)
            } else {
                text
            }
        });
        Ok(Reply {
            text: values.collect::<Vec<_>>().join("\n"),
            stop: answer.stop.clone(),
            usage,
            mode,
            model: Some(self.name.clone()),
            id: answer.id.clone(),
            opaque: conversation.keep(answer),
            tokens: Vec::new(),
            origin: crate::message::Origin::default(),
        })
    }

    fn body(&self, call: &Call<'_>) -> String {
        let mut body = self.service.protocol().body(call);
        for (name, value) in &self.body_fields {
            body.merge(name, value);
        }
        body.to_string()
    }
}

impl Plan {
    /// The mode that the reply will have been written in, and how the call asks for it.
    fn hold(&self, expects: Expects) -> (Mode, Hold<'_>) {
        let Some((mode, Constraint { schema, .. })) = &self.constraint else {
            return (Mode::Prompt, Hold::Prompt);
        };
        let tool = |may_call| Hold::Tool { schema, may_call };
        match (mode, expects) {
            (Mode::Tool, Expects::Record) => (Mode::Tool, tool(true)),
            (Mode::Tool, Expects::Patch) => (Mode::Prompt, tool(false)),
            (_, Expects::Record) => (Mode::Native, Hold::Native(schema)),
            (_, Expects::Patch | Expects::SecondReading) => (Mode::Prompt, Hold::Prompt),
        }
    }
}

/// Passes on the pieces of a stream that belong to the record.
fn preview(on_text: &mut OnText<'_>, is_wrapped: bool) -> impl FnMut(&str) + Send {
    let mut unwrapper = is_wrapped.then(StreamUnwrapper::default);
    move |piece| {
        let inner = unwrapper.as_mut().map(|unwrapper| unwrapper.take(piece));
        match inner.as_deref().unwrap_or(piece) {
            "" => {}
            text => on_text(text),
        }
    }
}

/// Whether the server refused the request outright, with one of `words` in its message.
fn blames(error: &ModelError, words: &[&str]) -> bool {
    let message = error.message().to_lowercase();
    error.fault() == Fault::InvalidRequest
        && error.status().is_some_and(|status| status >= 400)
        && words.iter().any(|word| message.contains(word))
}
