//! The services and their protocols: a request body out, an answer back. Nothing here does I/O.
//!
//! A provider is a file with a [`Service`], and with a [`Protocol`] if it speaks its own.

mod answer;
mod anthropic;
mod azure;
mod bedrock;
mod cap;
mod chat;
mod conversation;
mod converse;
mod event_stream;
mod failure;
mod gemini;
mod json;
mod ollama;
mod openai;
mod openrouter;
mod responses;
mod service;
mod vertex;

use serde_json::{Value, json};

pub(super) use answer::{WireAnswer, unreadable};
pub(super) use cap::RefusedCap;
pub(super) use conversation::Conversation;
pub(super) use event_stream::EventStreamParser;
pub(super) use failure::ErrorResponse;
pub(super) use json::merged;
pub(super) use service::{ContextWindow, KeyHeader, ModelTarget, NeedsKey, Service, WindowLookup};

use self::service::Cloud;
use super::ModelError;
use crate::json::Ordered;
use crate::message::{Mode, Usage};

/// How many alternatives are asked for with each token.
const ALTERNATIVES: u8 = 5;

pub(super) type OnText<'a> = dyn FnMut(&str) + Send + 'a;

pub(super) trait Protocol: Sync {
    /// A reply's original content is sent back only in a protocol of the same name.
    fn name(&self) -> &'static str;

    fn endpoint(&self, call: &WireRequest<'_>) -> Endpoint;

    fn body(&self, call: &WireRequest<'_>) -> serde_json::Result<String>;

    fn reader(&self, call: &WireRequest<'_>) -> Box<dyn ResponseReader>;

    /// The merge patch that a user's body field stands for.
    fn patch(&self, name: &str, value: &Value) -> Value {
        json!({ name: value })
    }

    /// The words by which a server asks for [`WireRequest::has_new_names`].
    fn asks_for_new_names(&self) -> &'static [&'static str] {
        &[]
    }

    fn has_log_probabilities(&self) -> bool {
        true
    }

    /// Whether a request says how large a window it needs.
    fn sets_window(&self) -> bool {
        false
    }

    /// The window that a user's body field sets.
    fn window_in(&self, _name: &str, _value: &Value) -> Option<u32> {
        None
    }

    fn framing(&self) -> Framing {
        Framing::Events
    }
}

/// Builds an answer from a whole response, or from the events of a stream.
pub(super) trait ResponseReader: Send {
    fn take_whole(&mut self, json: &str) -> serde_json::Result<()>;

    fn take_event(&mut self, json: &str, on_text: &mut OnText<'_>) -> serde_json::Result<()>;

    fn stream_state(&self) -> StreamState;

    /// Separate from the answer, because a response that has none may still be billed.
    fn usage(&self) -> Usage;

    fn answer(self: Box<Self>) -> Result<WireAnswer, ModelError>;
}

/// How far a stream has come.
#[derive(Clone, Copy, Default)]
pub(super) struct StreamState {
    /// Whether the model has given its stop reason. A stream that ends before that was interrupted.
    pub has_stopped: bool,
    /// Whether the protocol's last event has come.
    pub is_over: bool,
}

/// How a stream is divided.
#[derive(Clone, Copy)]
pub(super) enum Framing {
    /// Server-sent events.
    Events,
    /// AWS's binary frames.
    AwsEvents,
    /// A JSON value a line.
    Lines,
}

/// An address, relative to the API's root.
pub(super) struct Endpoint {
    pub segments: Vec<String>,
    pub query: Option<&'static str>,
    /// Whether the segments take the place of the root's closing `/v1`.
    pub is_unversioned: bool,
}

/// All that goes into a request body.
#[expect(clippy::struct_excessive_bools, reason = "each is a switch of its own")]
pub(super) struct WireRequest<'a> {
    pub target: ModelTarget<'a>,
    pub conversation: Conversation<'a>,
    pub enforcement: Enforcement<'a>,
    pub max_tokens: u32,
    /// The window to ask for, in a protocol whose requests set one.
    pub window: Option<u32>,
    /// Whether to send the successor of a deprecated field that the server has refused.
    pub has_new_names: bool,
    pub is_streamed: bool,
    pub log_probabilities: bool,
    pub caches_prompt: bool,
    pub cache_options: CacheOptions,
}

/// How a call holds the model to a schema.
#[derive(Clone, Copy)]
pub(super) enum Enforcement<'a> {
    Prompt,
    Native(&'a Ordered),
    /// The tool stays declared when it may not be called, or earlier calls to it would be refused.
    Tool {
        schema: &'a Ordered,
        may_call: bool,
    },
}

/// Whether a server needs `prompt_cache_options`, as far as its responses have shown.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum CacheOptions {
    #[default]
    Unknown,
    /// It has charged for writing to its cache.
    Needed,
    Refused,
}

impl Endpoint {
    fn new<const N: usize>(segments: [&str; N]) -> Self {
        Self {
            segments: segments.map(str::to_owned).into(),
            query: None,
            is_unversioned: false,
        }
    }

    fn unversioned<const N: usize>(segments: [&str; N]) -> Self {
        Self {
            is_unversioned: true,
            ..Self::new(segments)
        }
    }
}

impl<'a> Enforcement<'a> {
    /// The mode that the reply is written in.
    pub fn mode(self) -> Mode {
        match self {
            Self::Native(_) => Mode::Native,
            Self::Tool { may_call: true, .. } => Mode::Tool,
            Self::Prompt | Self::Tool { .. } => Mode::Prompt,
        }
    }

    fn format(self) -> Option<&'a Ordered> {
        match self {
            Self::Native(schema) => Some(schema),
            Self::Prompt | Self::Tool { .. } => None,
        }
    }

    /// The tool's schema, and whether it may be called.
    fn tool(self) -> Option<(&'a Ordered, bool)> {
        match self {
            Self::Tool { schema, may_call } => Some((schema, may_call)),
            Self::Prompt | Self::Native(_) => None,
        }
    }
}

fn base64(data: &[u8]) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    BASE64_STANDARD.encode(data)
}

fn data_url(media_type: &str, data: &[u8]) -> String {
    format!("data:{media_type};base64,{}", base64(data))
}
