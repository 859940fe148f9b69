//! One client for every built-in provider.

mod call;
mod exchange;
mod ollama;
mod service;
mod transport;

use std::sync::Arc;
use std::time::Duration;
use std::{env, fmt};

use serde_json::Value;

use super::{Fault, ModelError};
use crate::message::Mode;
use call::Learned;
use service::Service;
use transport::Transport;

/// A model behind the HTTP API of Anthropic, OpenAI, Gemini, Ollama or OpenRouter, or behind any
/// server that speaks one of them.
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
    service: Service,
    transport: Transport,
    mode: Option<Mode>,
    body_fields: Vec<(String, Value)>,
    caches_prompt: bool,
    learned: Arc<Learned>,
}

impl Client {
    /// A client for `provider/model` at the provider's usual address, with no key. It reads none of
    /// the provider's environment variables.
    ///
    /// The providers are `anthropic`, `openai`, `gemini`, `ollama` and `openrouter`.
    pub fn new(name: &str) -> Result<Self, ModelError> {
        let name = name.trim();
        let (service, model) = Service::parse(name)?;
        let root = service.api_root(service.default_url());
        let client = Self {
            name: name.to_owned(),
            model: model.to_owned(),
            service,
            transport: Transport::new(root.map_err(misconfigured)?),
            mode: None,
            body_fields: Vec::new(),
            caches_prompt: false,
            learned: Arc::default(),
        };
        match service {
            // The later version refuses `temperature` even on the models that have it.
            Service::Anthropic => client.header("anthropic-version", "2023-06-01"),
            // Left out, it is 1.0 whatever the model was set up with.
            Service::Ollama => Ok(client.body_field("temperature", 0)),
            _ => Ok(client),
        }
    }

    /// A client for `provider/model`, set up by the provider's usual environment variables.
    ///
    /// | Provider | Key | Address |
    /// | --- | --- | --- |
    /// | `anthropic` | `ANTHROPIC_API_KEY` or `ANTHROPIC_AUTH_TOKEN` | `ANTHROPIC_BASE_URL` |
    /// | `openai` | `OPENAI_API_KEY`, optional if the address is set | `OPENAI_BASE_URL` |
    /// | `gemini` | `GOOGLE_API_KEY` or `GEMINI_API_KEY` | `GOOGLE_GEMINI_BASE_URL` |
    /// | `ollama` | `OLLAMA_API_KEY`, optional | `OLLAMA_HOST` |
    /// | `openrouter` | `OPENROUTER_API_KEY` | `OPENROUTER_BASE_URL` |
    pub fn from_env(name: &str) -> Result<Self, ModelError> {
        let mut client = Self::new(name)?;
        let service = client.service;
        if let Some(url) = variable(service.url_variable()) {
            client.set_base_url(service.url_variable(), &url)?;
        }
        for (name, header) in service.header_variables() {
            if let Some(value) = variable(name) {
                client = client.header(header, &value)?;
            }
        }
        let keys = service.key_variables();
        let key = keys
            .iter()
            .find_map(|&(name, header)| Some((name, header, variable(name)?)));
        match (key, service) {
            (Some((name, header, key)), _) => client.transport.set_key(name, header, &key)?,
            (None, Service::Ollama) => {}
            (None, Service::OpenAi) if !client.is_at_openai() => {}
            (None, _) => {
                let names: Vec<_> = keys.iter().map(|&(name, _)| name).collect();
                let (model, names) = (&client.name, names.join(" or "));
                return Err(misconfigured(format!(
                    "no API key for {model}: set {names}"
                )));
            }
        }
        Ok(client)
    }

    /// Sets the key. It is sent in the provider's header, and kept out of errors and `Debug`.
    pub fn api_key(mut self, key: &str) -> Result<Self, ModelError> {
        let (_, header) = self.service.key_variables()[0];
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

    /// Asks Anthropic to cache the system prompt, with its schema and examples.
    /// Other providers cache unasked.
    #[must_use]
    pub fn cache_prompt(mut self, caches: bool) -> Self {
        self.caches_prompt = caches;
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
        let refusal = |problem| misconfigured(format!("{what} {problem}"));
        let root = self.service.api_root(url).map_err(refusal)?;
        self.transport.set_root(root);
        self.learned = Arc::default();
        Ok(())
    }

    fn is_at_openai(&self) -> bool {
        let host = self.transport.root().host_str().unwrap_or_default();
        host.ends_with("api.openai.com")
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
