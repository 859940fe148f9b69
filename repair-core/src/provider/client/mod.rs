//! One client for every built-in provider.

mod api;
mod call;
mod cloud;
mod environment;
mod exchange;
mod plan;
mod relay;
mod secrets;
mod token_limits;
mod transport;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use reqwest::Url;
use serde_json::Value;

use super::wire::{ModelTarget, Service};
use super::{Fault, ModelError};
use crate::message::Mode;
pub(crate) use api::ApiPath;
pub(super) use api::{ApiCall, ResponseLines};
use cloud::TokenSource;
use plan::ServerProfile;
pub(crate) use relay::{PlainResponse, Relay};
use transport::Transport;

/// A model behind the HTTP API of Anthropic, OpenAI, Azure, Gemini, Bedrock, Vertex AI, Ollama or
/// OpenRouter, or behind any server that speaks one of them.
///
/// It needs the feature `http`.
///
/// ```no_run
/// use repair_core::Mode;
/// use repair_core::provider::Client;
///
/// let hosted = Client::from_env("anthropic/claude-sonnet-5-5")?.mode(Mode::Tool);
/// let local = Client::new("openai/qwen3")?
///     .base_url("http://localhost:8000/v1")?
///     .body_field("temperature", 0);
/// # Ok::<(), repair_core::provider::ModelError>(())
/// ```
///
/// There is no table of what each model supports. When a server refuses an option, such as a schema,
/// log-probabilities or a high `max_tokens`, the client asks again without it, and remembers that.
///
/// A failed reply goes back as the provider sent it, with its signed thinking, and each of its tool
/// calls gets the feedback as a result. It goes back as plain text if it came from another model, if
/// the history before it was shortened, or if it is a tool call with broken arguments.
///
/// # Secrets
///
/// Keys, tokens, header values, and a URL's password and query values become `[hidden]` in all that a
/// server says, also when they are escaped or split between the pieces of a stream.
///
/// - In errors, refusals, ids and traces, that is each value of 6 bytes or more.
/// - In the model's answer, it is each value that is shaped like a key and is not in the request: one
///   with no space, and with 16 bytes, or 8 of letters and other characters. Such a reply loses its
///   thinking and its log-probabilities.
///
/// A redirect is followed only if it is a 307 or 308 within the same origin. The usual proxy
/// variables apply, except to loopback addresses.
///
/// # Providers
///
/// - **Anthropic** is sent API version `2023-06-01`. In tool mode Claude is told to call the tool but
///   not forced, which current models refuse. It has no log-probabilities.
/// - **OpenAI** is asked through chat completions, and through Responses once a refusal points there.
///   `reasoning_effort`, `verbosity` and a cap among the body fields move with it. Responses is always
///   sent `store: false`. Tool calls have no log-probabilities.
/// - **GPT from 5.6 on** charges extra for caching a whole request, which a single document never
///   earns back, so the client turns that off.
/// - **Azure** is asked at `/openai/v1`, and takes a PDF through Responses. For a dated `api-version`,
///   use `openai` with the deployment's URL as the base URL and the key as the header `api-key`.
/// - **Bedrock** is asked through Converse, which has no log-probabilities. Sampling options go in the
///   body field `inferenceConfig`, and a model's own in `additionalModelRequestFields`.
/// - **Vertex AI** takes a model whose name starts with `claude` as Anthropic's, and any other as
///   Google's. Claude is sent `anthropic_version` `2026-10-21`, which refuses `temperature`.
/// - **OpenRouter** is told not to compress the prompt, and in native mode to use only endpoints that
///   take the schema.
/// - **Ollama** takes body fields by its own names (`options`, `think`) or by those of chat
///   completions (`temperature`, `seed`). It takes no PDFs, cannot force a tool call or hold one to the
///   schema, and passes a call's numbers through 64-bit floats. Its cloud ignores schemas, so the
///   default mode there is the prompt.
#[derive(Clone)]
pub struct Client {
    name: String,
    model: String,
    service: &'static Service,
    transport: Transport,
    /// Whether a base URL was set, which a region then leaves alone.
    has_users_url: bool,
    region: Option<String>,
    project: Option<String>,
    key_variable: &'static str,
    token_source: Option<TokenSource>,
    mode: Option<Mode>,
    body_fields: Vec<(String, Value)>,
    caches_prompt: bool,
    window: Option<u32>,
    profile: Arc<ServerProfile>,
    /// Makes the round trips of calls to the model, in place of the transport.
    relay: Option<Arc<dyn Relay>>,
}

impl Client {
    /// A client for `provider/model` at the provider's usual address, with no key. It reads none of
    /// the provider's environment variables.
    ///
    /// The providers are `anthropic`, `openai`, `openai-responses`, `gemini`, `ollama` and
    /// `openrouter`; `azure`, which needs a [base URL](Self::base_url); and `bedrock` and `vertex`,
    /// which need a [region](Self::region).
    pub fn new(name: &str) -> Result<Self, ModelError> {
        let name = name.trim();
        let (service, model) = Service::parse(name).map_err(misconfigured)?;
        let root = service.default_url.and_then(|url| service.api_root(url));
        Ok(Self {
            name: name.to_owned(),
            model: model.to_owned(),
            service,
            transport: Transport::new(root, service.headers),
            has_users_url: false,
            region: None,
            project: None,
            key_variable: service.key_variables[0].0,
            token_source: None,
            mode: None,
            body_fields: Vec::new(),
            caches_prompt: false,
            window: None,
            profile: Arc::default(),
            relay: None,
        })
    }

    /// Sets the key. It is sent in the provider's header, and kept out of errors, replies and
    /// `Debug`.
    pub fn api_key(mut self, key: &str) -> Result<Self, ModelError> {
        let (_, header) = self.service.key_variables[0];
        self.transport.set_key("the API key", header, key)?;
        self.token_source = None;
        Ok(self)
    }

    /// Sets the address, in the form of the provider's own variable: with `/v1` for `openai` and
    /// `openrouter`, and with or without the version for the others. A query is kept.
    pub fn base_url(mut self, url: &str) -> Result<Self, ModelError> {
        self.set_base_url("the base URL", url)?;
        Ok(self)
    }

    /// Sends a header with every request, in place of any other of that name. Its value is guarded
    /// like a key.
    pub fn header(mut self, name: &str, value: &str) -> Result<Self, ModelError> {
        self.transport.set_header(name, value)?;
        Ok(self)
    }

    /// Adds a field to every request body. An object is merged into the one that is there, and null
    /// removes a field.
    #[must_use]
    pub fn body_field(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.body_fields.push((name.into(), value.into()));
        self
    }

    /// Always uses this mode, so that a schema it cannot express is an error.
    ///
    /// The default is [`Mode::Native`], and [`Mode::Prompt`] for a schema that passes the provider's
    /// limits or that the server refuses.
    #[must_use]
    pub fn mode(mut self, mode: Mode) -> Self {
        self.mode = Some(mode);
        self
    }

    /// Asks the provider to cache the system prompt, with its schema and examples. This matters for
    /// Claude and for GPT from 5.6 on, where writing to the cache costs extra. Other models cache
    /// without being asked.
    #[must_use]
    pub fn cache_prompt(mut self, caches: bool) -> Self {
        self.caches_prompt = caches;
        self
    }

    /// Says how many tokens a request and its reply may have together, so that the server is not
    /// asked. Ollama is run with exactly this window.
    ///
    /// By default Ollama keeps the window that the model is loaded with, if that holds the prompt and
    /// the reply. Otherwise it gets the next power of two, up to the size that the model was trained
    /// for. Each change loads the model anew, so a client never goes back to a smaller one.
    #[must_use]
    pub fn window(mut self, tokens: u32) -> Self {
        self.window = Some(tokens.max(1));
        self
    }

    /// The longest that one call may take, to its last byte. The default is 10 minutes.
    ///
    /// Connecting gets 10 seconds, and a stream from Anthropic or Vertex AI's Claude may be silent for
    /// 5 minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.transport.timeout = timeout;
        self
    }

    /// The largest response that is read, streamed or not. The default is 32 MiB.
    #[must_use]
    pub fn max_response_bytes(mut self, bytes: usize) -> Self {
        self.transport.max_response_bytes = bytes;
        self
    }

    /// Uses your own HTTP client, for its proxy, certificates or pool settings.
    ///
    /// Its redirect policy is then yours. Build it with `redirect(Policy::none())`: reqwest's
    /// default would carry Anthropic's or Gemini's key, and your headers, to whichever host a
    /// redirect names.
    #[must_use]
    pub fn http_client(mut self, client: reqwest::Client) -> Self {
        self.transport.users_client = Some(client);
        self
    }

    fn set_base_url(&mut self, what: &str, url: &str) -> Result<(), ModelError> {
        self.has_users_url = true;
        self.set_root(what, url)
    }

    fn set_root(&mut self, what: &str, url: &str) -> Result<(), ModelError> {
        // The URL is not quoted, since it may hold a password.
        let problem = "is not a URL that starts with http:// or https://";
        let refusal = || misconfigured(format!("{what} {problem}"));
        let root = self.service.api_root(url).ok_or_else(refusal)?;
        self.transport.set_root(root);
        self.profile = Arc::default();
        Ok(())
    }

    fn target(&self) -> ModelTarget<'_> {
        let host = self.transport.root().and_then(Url::host_str);
        ModelTarget {
            model: &self.model,
            region: self.region.as_deref(),
            project: self.project.as_deref(),
            is_at_own_host: host.is_some_and(|host| host.ends_with(self.service.own_host)),
        }
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("name", &self.name)
            .field("address", &self.transport.address())
            .field("mode", &self.mode)
            .finish_non_exhaustive()
    }
}

fn misconfigured(message: impl fmt::Display) -> ModelError {
    ModelError::new(Fault::Configuration, message)
}
