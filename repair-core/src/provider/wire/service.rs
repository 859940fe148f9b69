//! What describes a provider that `provider/model` can name.

use std::time::Duration;

use reqwest::Url;

use super::{
    Endpoint, Protocol, anthropic, azure, bedrock, gemini, ollama, openai, openrouter, vertex,
};
use crate::issue::excerpt;
use crate::message::Usage;
use crate::prompt::dialect::{Decoder, Dialect};
use crate::provider::ModelError;
use crate::repair::Request;

const ALL: [&Service; 10] = [
    &anthropic::SERVICE,
    &openai::SERVICE,
    &gemini::SERVICE,
    &ollama::SERVICE,
    &openrouter::SERVICE,
    &openai::RESPONSES_SERVICE,
    &azure::SERVICE,
    &bedrock::SERVICE,
    &vertex::CLAUDE_SERVICE,
    &vertex::GEMINI_SERVICE,
];

pub(in crate::provider) struct Service {
    pub name: &'static str,
    /// Of several services of one name, a model gets the first that serves it.
    pub serves: fn(&str) -> bool,
    pub default_url: Option<&'static str>,
    pub url_variable: &'static str,
    pub read_url: fn(&str) -> Option<Url>,
    /// The end of the API's path, which a base URL may have or lack.
    pub version: &'static str,
    /// How the names of the provider's own hosts end.
    pub own_host: &'static str,
    pub cloud: Option<Cloud>,
    /// The first variable that is set is used. A key given in code goes in the first header.
    pub key_variables: &'static [(&'static str, KeyHeader)],
    pub needs_key: NeedsKey,
    /// Further variables, each with the header that it fills.
    pub header_variables: &'static [(&'static str, &'static str)],
    pub headers: &'static [(&'static str, &'static str)],

    pub protocol: &'static dyn Protocol,
    pub fallback: Option<FallbackProtocol>,
    pub decoder: fn(ModelTarget<'_>) -> Decoder,
    /// Whether a schema would be taken and not enforced.
    pub ignores_schemas: fn(ModelTarget<'_>) -> bool,
    /// Messages, in lower case, that refuse a schema or another option without naming it.
    pub vague_refusals: &'static [&'static str],
    /// How long a stream that has begun may be silent.
    pub longest_silence: Option<Duration>,
    /// The endpoints that may report the model's window.
    pub lookups: fn(ModelTarget<'_>) -> Vec<WindowLookup>,

    /// Refuses a request of which the server would silently drop a part.
    pub check_request: fn(&Request) -> Result<(), ModelError>,
    /// Detects a dropped part after the call, from its usage and that of the call which it continues.
    pub check_usage: fn(&Request, Usage, Option<Usage>) -> Result<(), ModelError>,
}

/// A provider whose address depends on a region. Of each list of variables, the first that is set is
/// used.
#[derive(Clone, Copy)]
pub(in crate::provider) struct Cloud {
    pub region_variables: &'static [&'static str],
    /// Empty if a request names no project.
    pub project_variables: &'static [&'static str],
    /// The base URL in a region.
    pub url_in: fn(&str) -> String,
}

/// The model that a client asks, and where.
#[derive(Clone, Copy)]
pub(in crate::provider) struct ModelTarget<'a> {
    pub model: &'a str,
    pub region: Option<&'a str>,
    pub project: Option<&'a str>,
    /// False at a gateway or a compatible server.
    pub is_at_own_host: bool,
}

/// The header that carries a key.
#[derive(Clone, Copy)]
pub(in crate::provider) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

#[derive(Clone, Copy)]
pub(in crate::provider) enum NeedsKey {
    Always,
    AtOwnHost,
    Never,
}

/// A second protocol, for what the first cannot do.
#[derive(Clone, Copy)]
pub(in crate::provider) struct FallbackProtocol {
    pub protocol: &'static dyn Protocol,
    pub is_needed_for: fn(&Request) -> bool,
    pub is_needed_after: fn(&ModelError) -> bool,
}

/// A request for a model's window.
pub(in crate::provider) struct WindowLookup {
    pub endpoint: Endpoint,
    /// Without a body, the request is a GET.
    pub body: Option<String>,
    /// Reads the response, given the model's name.
    pub read: fn(&str, &str) -> Option<ContextWindow>,
}

/// A model's window, in tokens.
#[derive(Clone, Copy, Default)]
pub(in crate::provider) struct ContextWindow {
    pub largest: Option<u32>,
    /// What the server runs the model with, where a request may ask for more.
    pub configured: Option<u32>,
}

impl Service {
    /// The defaults, for `..Service::USUAL`.
    pub(super) const USUAL: Self = Self {
        name: "",
        serves: |_| true,
        default_url: None,
        url_variable: "",
        read_url: |url| Url::parse(url).ok(),
        version: "",
        own_host: "",
        cloud: None,
        key_variables: &[],
        needs_key: NeedsKey::Always,
        header_variables: &[],
        headers: &[],
        protocol: &openai::Completions,
        fallback: None,
        decoder: |_| Dialect::OpenAi.decoder(),
        ignores_schemas: |_| false,
        vague_refusals: &[],
        longest_silence: None,
        lookups: |_| Vec::new(),
        check_request: |_| Ok(()),
        check_usage: |_, _, _| Ok(()),
    };

    /// The service and the model that `provider/model` names. The model may have slashes too.
    pub fn parse(name: &str) -> Result<(&'static Self, &str), String> {
        let refusal = |problem: String| {
            let mut known = ALL.map(|service| service.name).to_vec();
            known.dedup();
            format!("{problem}; the providers are {}", known.join(", "))
        };
        let parts = name.split_once('/');
        let Some((provider, model)) = parts.filter(|(_, model)| !model.is_empty()) else {
            let name = excerpt(name);
            return Err(refusal(format!(
                "`{name}` is not of the form provider/model"
            )));
        };
        let mut serving = ALL.into_iter().filter(|service| (service.serves)(model));
        match serving.find(|service| service.name.eq_ignore_ascii_case(provider)) {
            Some(service) => Ok((service, model)),
            None => Err(refusal(format!("unknown provider `{}`", excerpt(provider)))),
        }
    }

    /// The URL that endpoints are added to, from a base URL as the provider's own tools take it.
    pub fn api_root(&self, base_url: &str) -> Option<Url> {
        let url = (self.read_url)(base_url.trim());
        let mut url = url.filter(|url| matches!(url.scheme(), "http" | "https"))?;
        let mut path = url.path().trim_end_matches('/');
        for segment in self.version.rsplit('/') {
            path = match path.rsplit_once('/') {
                Some((before, last)) if last == segment => before,
                _ => path,
            };
        }
        url.set_path(&format!("{path}{}", self.version));
        Some(url)
    }
}

impl WindowLookup {
    pub(super) fn get(endpoint: Endpoint, read: fn(&str, &str) -> Option<ContextWindow>) -> Self {
        Self {
            endpoint,
            body: None,
            read,
        }
    }
}

impl ContextWindow {
    pub(super) fn of(largest: u32) -> Option<Self> {
        (largest > 0).then_some(Self {
            largest: Some(largest),
            configured: None,
        })
    }
}
