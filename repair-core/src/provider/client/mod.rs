//! One client for every built-in provider.

mod call;
mod exchange;
mod plan;

mod secrets;
mod token_limits;
mod transport;

use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use reqwest::Url;
use serde_json::Value;

use super::wire::{ModelTarget, NeedsKey, Service};
use super::{Fault, ModelError};
use crate::message::Mode;
use plan::ServerProfile;
use transport::Transport;

/// A model behind the HTTP API of Anthropic, OpenAI, Azure, Gemini, Ollama or OpenRouter, or behind
/// any server that speaks one of them.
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
#[derive(Clone)]
pub struct Client {
    name: String,
    model: String,
    service: &'static Service,
    transport: Transport,
    mode: Option<Mode>,
    body_fields: Vec<(String, Value)>,
    caches_prompt: bool,
    window: Option<u32>,
    profile: Arc<ServerProfile>,
}

impl Client {
    /// A client for `provider/model` at the provider's usual address, with no key. It reads none of
    /// the provider's environment variables.
    ///
    /// The providers are `anthropic`, `openai`, `openai-responses`, `gemini`, `ollama`,
    /// `openrouter` and `azure`, which has no usual address.
    pub fn new(name: &str) -> Result<Self, ModelError> {
        let name = name.trim();
        let (service, model) = Service::parse(name).map_err(misconfigured)?;
        let root = service.default_url.and_then(|url| service.api_root(url));
        Ok(Self {
            name: name.to_owned(),
            model: model.to_owned(),
            service,
            transport: Transport::new(root, service.headers),
            mode: None,
            body_fields: Vec::new(),
            caches_prompt: false,
            window: None,
            profile: Arc::default(),
        })
    }

    /// A client for `provider/model`, set up by the provider's usual environment variables.
    ///
    /// | Provider | Key | Address |
    /// | --- | --- | --- |
    /// | `anthropic` | `ANTHROPIC_API_KEY` or `ANTHROPIC_AUTH_TOKEN` | `ANTHROPIC_BASE_URL` |
    /// | `openai`, `openai-responses` | `OPENAI_API_KEY`, optional if the address is set | `OPENAI_BASE_URL` |
    /// | `gemini` | `GOOGLE_API_KEY` or `GEMINI_API_KEY` | `GOOGLE_GEMINI_BASE_URL` |
    /// | `ollama` | `OLLAMA_API_KEY`, optional | `OLLAMA_HOST` |
    /// | `openrouter` | `OPENROUTER_API_KEY` | `OPENROUTER_BASE_URL` |
    /// | `azure` | `AZURE_OPENAI_API_KEY` or `AZURE_OPENAI_AD_TOKEN` | `AZURE_OPENAI_ENDPOINT` |
    ///
    /// `ANTHROPIC_WORKSPACE_ID`, `OPENAI_ORG_ID` and `OPENAI_PROJECT_ID` are sent as their headers.
    pub fn from_env(name: &str) -> Result<Self, ModelError> {
        let mut client = Self::new(name)?;
        let service = client.service;
        let unset = |what, names: &str| {
            let model = name.trim();
            Err(misconfigured(format!("no {what} for {model}: set {names}")))
        };
        match variable(service.url_variable) {
            Some(url) => client.set_base_url(service.url_variable, &url)?,
            None if service.default_url.is_none() => return unset("address", service.url_variable),
            None => {}
        }
        for (name, header) in service.header_variables {
            if let Some(value) = variable(name) {
                client = client.header(header, &value)?;
            }
        }
        let mut keys = service.key_variables.iter();
        let key = keys.find_map(|&(name, header)| Some((name, header, variable(name)?)));
        match (key, service.needs_key) {
            (Some((name, header, key)), _) => client.transport.set_key(name, header, &key)?,
            (None, NeedsKey::Never) => {}
            (None, NeedsKey::AtOwnHost) if !client.target().is_at_own_host => {}
            (None, _) => {
                let names = service.key_variables.iter().map(|&(name, _)| name);
                return unset("API key", &names.collect::<Vec<_>>().join(" or "));
            }
        }
        Ok(client)
    }

    /// Sets the key. It is sent in the provider's header, and kept out of errors, replies and
    /// `Debug`.
    pub fn api_key(mut self, key: &str) -> Result<Self, ModelError> {
        let (_, header) = self.service.key_variables[0];
        self.transport.set_key("the API key", header, key)?;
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
    #[must_use]
    pub fn window(mut self, tokens: u32) -> Self {
        self.window = Some(tokens.max(1));
        self
    }

    /// The longest that one call may take, to its last byte. The default is 10 minutes.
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

/// A blank variable counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?.to_string_lossy().into_owned();
    Some(value).filter(|value| !value.trim().is_empty())
}

fn misconfigured(message: impl fmt::Display) -> ModelError {
    ModelError::new(Fault::Configuration, message)
}
