//! One call: the way from a request to a reply.

use std::borrow::Cow;

use tracing::Span;

use super::exchange::Exchange;
use super::plan::CallPlan;
use super::secrets::Scrubber;
use super::{Client, misconfigured};
use crate::message::Reply;
use crate::prompt::dialect::{self, StreamUnwrapper};
use crate::prompt::tool;
use crate::provider::wire::{Conversation, Enforcement, OnText, WireRequest, merged};
use crate::provider::{BoxFuture, Model, ModelError};
use crate::repair::Request;

struct Completed {
    reply: Reply,
    /// The server's name for the model that wrote the reply.
    answered_by: Option<String>,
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

    fn context_window(&self) -> BoxFuture<'_, Option<u32>> {
        Box::pin(self.largest_window())
    }

    fn has_log_probabilities(&self) -> bool {
        self.service.protocol.has_log_probabilities()
    }

    fn as_client(&self) -> Option<&Client> {
        Some(self)
    }
}

impl Client {
    /// Every reply and error leaves the client through here, so this is where secrets are scrubbed.
    async fn call(
        &self,
        request: &Request,
        on_text: Option<&mut OnText<'_>>,
    ) -> Result<Reply, ModelError> {
        let client = self.authorized().await?;
        let scrubber = Scrubber::new(&client.transport.secrets, request);
        let result = match on_text {
            None => client.negotiate(request, None).await,
            Some(on_text) => {
                let mut stream = scrubber.stream(on_text);
                let mut on_text = |piece: &str| stream.take(piece);
                let result = client.negotiate(request, Some(&mut on_text)).await;
                result.inspect(|_| stream.finish())
            }
        };
        let answered_by = result
            .as_ref()
            .ok()
            .and_then(|it| it.answered_by.as_deref());
        self.trace(answered_by.map(|model| scrubber.message(model)).as_deref());
        match result {
            Ok(completed) => Ok(scrubber.reply(completed.reply)),
            Err(error) => Err(scrubber.error(error)),
        }
    }

    /// Sends the request, and again with a revised plan while the server's error suggests one.
    async fn negotiate(
        &self,
        request: &Request,
        mut on_text: Option<&mut OnText<'_>>,
    ) -> Result<Completed, ModelError> {
        if let Some((what, _)) = self.missing_location() {
            return Err(misconfigured(format!("no {what}: set the client's {what}")));
        }
        (self.service.check_request)(request)?;
        let is_streamed = on_text.is_some();
        let body =
            |plan: &CallPlan| self.body(plan, &self.wire_request(request, plan, is_streamed));
        let mut plan = self.plan(request).await?;
        loop {
            let error = match self.send(request, &plan, on_text.as_deref_mut()).await {
                Err(error) => error,
                Ok(completed) => {
                    self.learn(&plan, completed.reply.usage);
                    return Ok(completed);
                }
            };
            // The user's body fields may overrule the change.
            match self.revise(&plan, request, &error) {
                Some(revised) if body(&revised)? != body(&plan)? => plan = revised,
                _ => {
                    self.release_window(&plan);
                    return Err(error);
                }
            }
        }
    }

    async fn send(
        &self,
        request: &Request,
        plan: &CallPlan,
        on_text: Option<&mut OnText<'_>>,
    ) -> Result<Completed, ModelError> {
        let call = self.wire_request(request, plan, on_text.is_some());
        let endpoint = plan.protocol.endpoint(&call);
        let body = self.body(plan, &call)?;
        let timeout = self.transport.timeout;
        let response = match &self.relay {
            Some(relay) => relay
                .respond(endpoint.segments, body)
                .await?
                .into_response()?,
            None => self.transport.send(endpoint, Some(body), timeout).await?,
        };

        let is_wrapped = plan.is_wrapped();
        let mut preview = on_text.map(|on_text| preview(on_text, is_wrapped));
        let on_text = preview.as_mut().map(|preview| preview as &mut OnText<'_>);
        let exchange = Exchange::new(self, plan.protocol, &call, response);
        let (answer, usage) = exchange.read(on_text).await?;
        (self.service.check_usage)(request, usage, call.conversation.earlier_usage)?;

        let was_wrapped = is_wrapped && dialect::unwrap(&answer.prose).is_some();
        let opaque = call.conversation.opaque(&answer, was_wrapped);
        let values = match answer.arguments {
            arguments if arguments.is_empty() => vec![answer.prose],
            arguments => arguments,
        };
        let values = values.into_iter().map(|text| {
            let record = is_wrapped.then(|| dialect::unwrap(&text)).flatten();
            record.map(str::to_owned).unwrap_or(text)
        });
        // Several calls become several values, which the reader finds ambiguous if they differ.
        let text = values.reduce(|all, next| all + "\n" + &next);
        let reply = Reply {
            text: text.unwrap_or_default(),
            stop: plan.limits.refine_stop(answer.stop, usage),
            usage,
            mode: call.enforcement.mode(),
            model: Some(self.name.clone()),
            id: answer.id,
            opaque,
            tokens: answer.tokens,
            ..Reply::default()
        };
        Ok(Completed {
            reply,
            answered_by: answer.model,
        })
    }

    fn wire_request<'a>(
        &'a self,
        request: &'a Request,
        plan: &'a CallPlan,
        is_streamed: bool,
    ) -> WireRequest<'a> {
        let enforcement = plan.enforcement(request.expects);
        let system = match enforcement {
            Enforcement::Tool { .. } => {
                Cow::Owned(format!("{}\n\n{}", request.system, tool::ORDER))
            }
            _ => Cow::Borrowed(&*request.system),
        };
        // A reply's original content goes back only to the recipient that it came from.
        let recipient = (&self.name, plan.protocol.name(), plan.drops_thinking);
        WireRequest {
            target: self.target(),
            conversation: Conversation::new(recipient, system, &request.turns),
            enforcement,
            max_tokens: plan.limits.max_tokens,
            window: plan.limits.window,
            has_new_names: plan.has_new_names,
            is_streamed,
            log_probabilities: plan.log_probabilities,
            caches_prompt: self.caches_prompt,
            cache_options: plan.cache_options,
        }
    }

    fn body(&self, plan: &CallPlan, call: &WireRequest<'_>) -> Result<String, ModelError> {
        let body = plan.protocol.body(call).and_then(|mut body| {
            for (name, value) in &self.body_fields {
                let patch = plan.protocol.patch(name, value);
                body = Box::<str>::from(merged(&body, &patch)?).into();
            }
            Ok(body)
        });
        body.map_err(|error| misconfigured(format!("the request cannot be written: {error}")))
    }

    /// Records the server and its model on the extractor's `chat` span. A user's span is left alone.
    fn trace(&self, answered_by: Option<&str>) {
        let span = Span::current();
        let is_ours = span.metadata().is_some_and(|metadata| {
            metadata.name() == "chat" && metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
        });
        if let Some(root) = self.transport.root().filter(|_| is_ours) {
            span.record("server.address", root.host_str());
            span.record("server.port", root.port_or_known_default().map(i64::from));
            span.record("gen_ai.response.model", answered_by);
        }
    }
}

/// Passes on the pieces of a stream that belong to the record.
fn preview(on_text: &mut OnText<'_>, is_wrapped: bool) -> impl FnMut(&str) + Send {
    let mut unwrapper = is_wrapped.then(StreamUnwrapper::default);
    move |piece| {
        let inner = unwrapper.as_mut().map(|unwrapper| unwrapper.take(piece));
        on_text(inner.as_deref().unwrap_or(piece));
    }
}
