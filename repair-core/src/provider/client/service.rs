//! The providers that `provider/model` can name.

use reqwest::Url;

use super::misconfigured;
use crate::issue::excerpt;
use crate::provider::ModelError;
use crate::provider::dialect::Dialect;
use crate::provider::wire::{Anthropic, Gemini, OpenAi, Protocol};

const OLLAMA_PORT: u16 = 11434;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Service {
    Anthropic,
    OpenAi,
    Gemini,
    Ollama,
    OpenRouter,
}

/// The header that carries a key.
#[derive(Clone, Copy)]
pub(super) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

impl Service {
    const NAMED: [(&str, Self); 5] = [
        ("anthropic", Self::Anthropic),
        ("openai", Self::OpenAi),
        ("gemini", Self::Gemini),
        ("ollama", Self::Ollama),
        ("openrouter", Self::OpenRouter),
    ];

    /// The service and the model that `provider/model` names. The model may have slashes too.
    pub fn parse(name: &str) -> Result<(Self, &str), ModelError> {
        let refusal = |problem: String| {
            let known = Self::NAMED.map(|(name, _)| name).join(", ");
            misconfigured(format!("{problem}; the providers are {known}"))
        };
        let parts = name.split_once('/');
        let Some((provider, model)) = parts.filter(|(_, model)| !model.is_empty()) else {
            let name = excerpt(name);
            return Err(refusal(format!(
                "`{name}` is not of the form provider/model"
            )));
        };
        let mut named = Self::NAMED.into_iter();
        match named.find(|(name, _)| name.eq_ignore_ascii_case(provider)) {
            Some((_, service)) => Ok((service, model)),
            None => Err(refusal(format!("unknown provider `{}`", excerpt(provider)))),
        }
    }

    pub fn protocol(self) -> &'static dyn Protocol {
        match self {
            Self::Anthropic => &Anthropic,
            Self::Gemini => &Gemini,
            Self::OpenAi | Self::Ollama | Self::OpenRouter => &OpenAi,
        }
    }

    pub fn dialect(self) -> &'static Dialect {
        match self {
            Self::Anthropic => &Dialect::ANTHROPIC,
            Self::OpenAi => &Dialect::OPENAI,
            Self::Gemini => &Dialect::GEMINI,
            Self::Ollama => &Dialect::OLLAMA,
            Self::OpenRouter => &Dialect::OPENROUTER,
        }
    }

    pub fn default_url(self) -> &'static str {
        match self {
            Self::Anthropic => "https://api.anthropic.com",
            Self::OpenAi => "https://api.openai.com/v1",
            Self::Gemini => "https://generativelanguage.googleapis.com",
            Self::Ollama => "http://127.0.0.1:11434",
            Self::OpenRouter => "https://openrouter.ai/api/v1",
        }
    }

    pub fn url_variable(self) -> &'static str {
        match self {
            Self::Anthropic => "ANTHROPIC_BASE_URL",
            Self::OpenAi => "OPENAI_BASE_URL",
            Self::Gemini => "GOOGLE_GEMINI_BASE_URL",
            Self::Ollama => "OLLAMA_HOST",
            Self::OpenRouter => "OPENROUTER_BASE_URL",
        }
    }

    /// The first that is set wins. The first of all has the header of a key given in code.
    pub fn key_variables(self) -> &'static [(&'static str, KeyHeader)] {
        use KeyHeader::{Bearer, Named};
        match self {
            Self::Anthropic => &[
                ("ANTHROPIC_API_KEY", Named("x-api-key")),
                ("ANTHROPIC_AUTH_TOKEN", Bearer),
            ],
            Self::OpenAi => &[("OPENAI_API_KEY", Bearer)],
            Self::Gemini => &[
                ("GOOGLE_API_KEY", Named("x-goog-api-key")),
                ("GEMINI_API_KEY", Named("x-goog-api-key")),
            ],
            Self::Ollama => &[("OLLAMA_API_KEY", Bearer)],
            Self::OpenRouter => &[("OPENROUTER_API_KEY", Bearer)],
        }
    }

    /// Further variables, each with the header that it fills.
    pub fn header_variables(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::OpenAi => &[
                ("OPENAI_ORG_ID", "openai-organization"),
                ("OPENAI_PROJECT_ID", "openai-project"),
            ],
            _ => &[],
        }
    }

    /// The URL that endpoints are added to, from a base URL as the provider's own tools take it.
    pub fn api_root(self, base_url: &str) -> Result<Url, String> {
        let base_url = base_url.trim();
        let mut url = match self {
            Self::Ollama if !base_url.contains("://") => ollama_host(base_url),
            _ => Url::parse(base_url).ok(),
        }
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or("is not a URL that starts with http:// or https://")?;

        let version = match self {
            Self::Anthropic | Self::Ollama => "/v1",
            Self::Gemini => "/v1beta",
            Self::OpenAi | Self::OpenRouter => "",
        };
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix(version).unwrap_or(path).to_owned() + version;
        url.set_path(&path);
        Ok(url)
    }
}

/// `OLLAMA_HOST` also sets where the server listens, so it may be `0.0.0.0`, `:8000` or `box`.
fn ollama_host(host: &str) -> Option<Url> {
    let host = match host.strip_prefix("0.0.0.0").unwrap_or(host) {
        rest if rest.is_empty() || rest.starts_with(':') => format!("127.0.0.1{rest}"),
        _ => host.to_owned(),
    };
    // Under a scheme with no usual port, `:80` is not taken for no port at all.
    let port = Url::parse(&format!("ollama://{host}")).ok()?.port();
    let mut url = Url::parse(&format!("http://{host}")).ok()?;
    url.set_port(port.or(Some(OLLAMA_PORT))).ok()?;
    Some(url)
}
